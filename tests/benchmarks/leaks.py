"""How many planted leaks the report catches, and how many honest tables it suspects.

`python -m tests.benchmarks.leaks [WORD ...]` runs the tables whose names hold a word, or all.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np

from tests.benchmarks.timing import print_table
from tests.engine import planted, traps

SEEDS = range(100, 110)
QUICK = {"only": "linear,forest"}  # the checks are the same whichever models then compete
MOST_REMEDIES = 3


def caught(folder, table, kinds):
    """Whether it is suspected for one of these causes, and whether the remedies then end that."""
    run, settings = traps.estimated(folder, table, **QUICK), {}
    if kinds.isdisjoint(each.kind for each in run.suspects):
        return False, False
    for _ in range(MOST_REMEDIES):
        if run.suspects:
            for flag, value in run.suspects[0].remedy.items():
                settings[flag] = (*settings.get(flag, ()), *value) if flag == "ignore" else value
            run = traps.estimated(folder, table, **QUICK, **settings)
    return True, not run.suspects


def samples(name, make):
    is_wanted = not sys.argv[1:] or any(word in name for word in sys.argv[1:])
    return [make(np.random.default_rng(seed)) for seed in SEEDS if is_wanted]


def leaks(folder, tables):
    for name, (make, kinds) in tables.items():
        if found := [caught(folder, table, kinds) for table in samples(name, make)]:
            yield name, len(found), *np.sum(found, 0).tolist()


def false_alarms(folder, tables):
    for name, make in tables.items():
        if runs := [traps.estimated(folder, table, **QUICK) for table in samples(name, make)]:
            yield name, len(runs), sum(1 for run in runs if run.suspects)


def with_total(rows):
    counts = []
    for row in rows:
        counts.append(row[1:])
        yield row
    if counts:
        yield "all", *np.sum(counts, 0).tolist()


def main(folder):
    for title, planted_leaks, honest in (
        ("that the constants were set on", planted.TUNED_LEAKS, planted.TUNED_HONEST),
        ("that they were not set on", planted.OTHER_LEAKS, planted.OTHER_HONEST),
    ):
        header = ["Table", "Samples", "Caught", "Ended by the remedy"]
        print_table(f"Leaks {title}", header, with_total(leaks(folder, planted_leaks)))
        header = ["Table", "Samples", "False alarms"]
        print_table(f"Honest tables {title}", header, with_total(false_alarms(folder, honest)))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
