"""Near-duplicates are found, and rows that are merely close are not, over many seeds."""

import numpy as np
import pytest

from engine.labs.report.audit import audit
from engine.labs.report.settings import Settings
from tests.engine import traps
from tests.engine.traps import with_column


def share_with_duplicates(folder, make):
    def found(seed):
        path = traps.write(folder / f"{seed}.csv", make(np.random.default_rng(seed)))
        return any(each.kind == "near-duplicates" for each in audit(Settings(data=path)).findings)

    return np.mean([found(seed) for seed in range(20)])


def jittered(random, share, spread):
    table = traps.take(traps.noise(random), random.permutation(int(200 + 200 * share)) % 200)
    return {k: x if k == "y" else x + random.normal(0, spread, len(x)) for k, x in table.items()}


DUPLICATES = {
    "of some rows only": lambda r: jittered(r, 0.4, 0.01),
    "that differ by rounding": lambda r: jittered(r, 1, 1e-7),
    "that are loose": lambda r: traps.patients(r, 70, 3, 0.15)[0],
    "among exact copies": lambda r: traps.take(traps.patients(r)[0], np.arange(270) % 240),
    "that differ in a count": lambda r: with_column(
        traps.patients(r, 70, 3, 0)[0], "visit", r.integers(9, size=210)
    ),
}


@pytest.mark.parametrize("table", DUPLICATES)
def test_duplicates_of_every_kind_are_found(tmp_path, table):
    assert share_with_duplicates(tmp_path, DUPLICATES[table]) >= 0.9


@pytest.mark.parametrize(("n", "count"), [(50, 1), (50, 2), (60, 2), (300, 3)])
def test_neighbours_on_a_smooth_surface_are_no_duplicates(tmp_path, n, count):
    def make(random):
        table = traps.inputs(random, n, count)
        return table | {"y": sum(np.sin(3 * x) for x in table.values())}

    assert share_with_duplicates(tmp_path, make) <= 0.05
