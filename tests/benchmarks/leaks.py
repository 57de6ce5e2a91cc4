"""How many planted leaks the report catches, and how many honest tables it suspects.

`python -m tests.benchmarks.leaks [WORD ...]` runs the tables whose names hold a word, or all.
"""

import os
import sys
import tempfile
from pathlib import Path

import numpy as np

from tests.engine import planted, traps

SAMPLES = int(os.environ.get("SAMPLES", 20))
QUICK = {"only": "linear,forest"}  # the checks are the same whichever models then compete
MOST_REMEDIES = 3


def outcome(folder, table, kinds):
    """Whether it is suspected for one of these causes, and whether the remedies then end that."""
    run = traps.estimated(folder, table, **QUICK)
    if not kinds or kinds.isdisjoint(each.kind for each in run.suspects):
        if os.environ.get("DBG") and (kinds or run.suspects):
            print("  ", [(f.suspect, f.message[:200]) for f in run.findings])
        return bool(run.suspects and not kinds), False
    settings = {}
    for _ in range(MOST_REMEDIES):
        if not run.suspects or not run.suspects[0].remedy:
            break
        for flag, value in run.suspects[0].remedy.items():
            settings[flag] = (*settings.get(flag, ()), *value) if flag == "ignore" else value
        run = traps.estimated(folder, table, **QUICK, **settings)
    return True, not run.suspects


def counted(folder, tables):
    for name, (make, kinds) in tables.items():
        if not sys.argv[1:] or any(word in name for word in sys.argv[1:]):
            samples = (make(np.random.default_rng(seed)) for seed in range(SAMPLES))
            yield name, *np.sum([outcome(folder, table, kinds) for table in samples], 0).tolist()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        for tables in (
            planted.TUNED_LEAKS,
            {k: (v, None) for k, v in planted.TUNED_HONEST.items()},
        ):
            for row in counted(Path(name), tables):
                print(row, flush=True)
