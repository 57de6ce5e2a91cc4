"""Columns that give the target away, by their values or by being missing.

Each column is scored by what is *left*: the share of the baseline's error that remains under the
best simple rule on that column alone. A strong honest input also leaves little, but it tends to be
a measurement, and to have others nearly as strong beside it.
"""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from engine.arrays import Floats, Ints, Mask
from engine.data.dataset import Dataset
from engine.data.tables.table import Column
from engine.evaluation.findings.finding import Finding, leaking
from engine.evaluation.ranking import ranks

ROWS = 4000  # are enough to see a leak
FEW_VALUES = 10  # up to here, numbers are treated as labels
FALSE_ALARMS = 0.01  # the chance that any column of pure noise passes
# The most that a leak leaves: in any company, and if no other column comes near it.
LIMITS = {"labels": (0.055, 0.15), "measurements": (0.03, 0.05), "numeric target": (0.003, 0.003)}
NEAR = 2  # times the second limit
GAPS_LIMIT = 0.2  # no honest measurement says this much by its absence
_EXACT = 1e-9  # left by rounding alone
_BANDS_LIMIT = 0.01  # what ranges of the target may leave of a column that only bins it
_PURE, _MINORITY = 0.99, 0.7  # of the gaps lie in one class, which has at most this share of rows
_ROUGHLY = 0.1  # what the ranks may leave, for a straight line to be tried
_SCATTERED = 0.9  # of the changes of class that shuffled rows would have


def target_leaks(
    data: Dataset, inputs: Sequence[Column], unused: Sequence[Column]
) -> Iterator[Finding]:
    """The columns hold the rows of `data`. Those that no model sees are only checked for gaps."""
    test = _Test(data, math.log(max(len(inputs), 1) / FALSE_ALARMS))
    left = np.array([test.left(column) for column in inputs])
    limits = np.array([LIMITS[test.kind(column)] for column in inputs]).reshape(-1, 2)
    always, if_alone = (left[:, None] <= limits).T
    leaks = always | (if_alone & (min(left[~if_alone], default=0) >= NEAR * limits[:, 1]))
    for i in np.argsort(left, kind="stable").tolist():
        name = inputs[i].name
        if leaks[i]:
            how = "exactly"
            if left[i] >= _EXACT:
                how = f"with {min(1 - left[i], 0.999):.1%} less error than a blind guess"
            yield leaking("leak", [name], f"{name!r} alone predicts {data.target!r} {how}.")
        elif test.bands(inputs[i]):
            yield leaking(
                "leak", [name], f"{name!r} only says which range {data.target!r} lies in."
            )
        elif test.gaps_tell(inputs[i].missing):
            yield leaking(
                "leak", [name], f"Whether {name!r} is missing gives {data.target!r} away."
            )
    for column in unused:
        if test.gaps_tell(column.missing):
            message = (
                f"Whether {column.name!r} is missing gives {data.target!r} away. No model here "
                "uses that column; keep it out of any other, unless it is known beforehand."
            )
            yield Finding("unused-leak", column.name, message)


def telling_rows(data: Dataset, seed: int) -> Ints:
    """Shuffled rows that keep the rare classes. A group with a single target counts once."""
    rows = np.random.default_rng([seed, 2]).permutation(len(data))
    if data.groups is not None:
        _, first, group = np.unique(data.groups[rows], return_index=True, return_inverse=True)
        if (data.y[rows] == data.y[rows[first]][group]).all():
            rows = rows[np.sort(first)]
    if not data.classes or len(rows) <= ROWS:
        return rows[:ROWS]
    y = data.y[rows]
    return np.concatenate([rows[y == k][: ROWS // data.outputs] for k in range(data.outputs)])


class _Test:
    """Rules for one target. One that luck could explain, at `doubt` nats, leaves everything."""

    def __init__(self, data: Dataset, doubt: float) -> None:
        self.y, self.classes, self.doubt = data.y, len(data.classes), doubt

    def kind(self, column: Column) -> str:
        if not self.classes:
            return "numeric target"
        return "labels" if self._labels(column) else "measurements"

    def left(self, column: Column) -> float:
        known = ~column.missing
        x, y = column.values[known], self.y[known]
        if len(y) < 4 or np.ptp(y) == 0 or np.ptp(x) == 0:
            return 1.0
        if self.classes:
            return self._classes_left(x, y, ordered=not self._labels(column))
        by_label = self._spread_left(x, y) if self._labels(column) else 1.0
        return by_label if column.levels else min(by_label, self._curve_left(x, y))

    def bands(self, column: Column) -> bool:
        """Whether it cuts a numeric target into ranges."""
        if self.classes or not 2 <= column.distinct <= 2 * FEW_VALUES:
            return False
        y, band = self.y[~column.missing], codes(column.known)
        return self._classes_left(y, band, ordered=True) <= _BANDS_LIMIT and touching(y, band)

    def gaps_tell(self, missing: Mask) -> bool:
        if missing.all() or not missing.any():
            return False
        gap = missing.astype(int)
        if self._classes_left(self.y, gap, not self.classes, balanced=False) <= GAPS_LIMIT:
            return True
        if not self.classes:
            return False
        return self._classes_left(gap, self.y, False) <= GAPS_LIMIT or self._one_sided(gap)

    def _one_sided(self, gap: Ints) -> bool:
        """Whether the gaps, or the values, belong to one class, and mark half of it or more."""
        counts = _tabulate(gap, self.y)
        sizes = np.maximum(counts.sum(0), 1)
        pure = (counts >= _PURE * counts.sum(1, keepdims=True)) & (2 * counts >= sizes)
        surprise = counts * np.log(len(gap) / sizes)
        return bool((pure & (sizes <= _MINORITY * len(gap)) & (surprise > 2 * self.doubt)).any())

    def _labels(self, column: Column) -> bool:
        return column.levels is not None or column.distinct <= max(FEW_VALUES, self.classes)

    def _classes_left(self, x: Floats, y: Ints, ordered: bool, balanced: bool = True) -> float:
        """Under one class for each value of x or, if it is ordered, for each of a few ranges."""
        cell = codes(x)
        counts = _tabulate(cell, y)
        sizes = counts.sum(0)
        cells, k = len(counts), int(np.count_nonzero(sizes))
        weights = counts / (np.maximum(sizes, 5) if balanced else 1)
        total, baseline = weights.sum(), weights.sum(0).max()
        if not ordered:
            right, cost = weights.max(1).sum(), cells * math.log(k)
        elif _scattered(y[cell.argsort(kind="stable")], sizes):
            return 1.0
        else:
            right, cost = _best_ranges(weights, k), (k - 1) * math.log(cells) + k * math.log(k)
        left = max(float((total - right) / (total - baseline)), 0)
        return left if _evidence(sizes, left) - cost > self.doubt else 1.0

    def _spread_left(self, x: Floats, y: Floats) -> float:
        """Under one mean for each value of x. Ranks must agree, or an outlier could decide."""
        cell = codes(x)
        left = max(spread_within(cell, y), spread_within(cell, ranks(y)))
        return self._unless_luck(y, left, cost=(cell.max() + 1) * math.log(len(y)))

    def _curve_left(self, x: Floats, y: Floats) -> float:
        """Under any curve that only rises or only falls; or a line, if the ranks agree roughly."""
        left = 1 - np.corrcoef(ranks(x), ranks(y))[0, 1] ** 2
        if left < _ROUGHLY:
            left = min(left, 1 - np.corrcoef(x / np.ptp(x), y / np.ptp(y))[0, 1] ** 2)
        return self._unless_luck(y, max(float(left), 0), cost=1)

    def _unless_luck(self, y: Floats, left: float, cost: float) -> float:
        sizes = np.unique(y, return_counts=True)[1]
        return left if _evidence(sizes, math.sqrt(left)) - cost > self.doubt else 1.0


def touching(values: Floats, band: np.ndarray) -> bool:
    """Whether the bands were cut from one range of values. Honest clusters have room between."""
    order = values.argsort()
    steps = np.diff(values[order])
    usual = np.quantile(steps[steps > 0], 0.9)
    return bool(np.median(steps[np.diff(band[order]) != 0]) <= 3 * usual)


def spread_within(cell: Ints, values: Floats) -> float:
    """The variance within cells, as a share of the whole: about 1 if cells mean nothing."""
    sizes = np.bincount(cell)
    free = len(cell) - np.count_nonzero(sizes)
    if not free or np.ptp(values) == 0:
        return 1.0
    values = (values - values.mean()) / np.ptp(values)
    means = np.bincount(cell, values) / np.maximum(sizes, 1)
    return float(np.square(values - means[cell]).sum() / free / values.var(ddof=1))


def _evidence(sizes: Ints, left: float) -> float:
    """Roughly, minus the logarithm of the chance that a fixed rule leaves so little by luck."""
    sizes = sizes[sizes > 0]
    surprise = -np.log(np.maximum(sizes / sizes.sum(), left))
    return float(sizes @ surprise * (1 - math.sqrt(left)))


def _best_ranges(weights: Floats, ranges: int) -> float:
    """The most weight in (cells, classes) that is right, with one class for each run of cells."""
    so_far = np.pad(weights.T, ((0, 0), (1, 0))).cumsum(1)
    best = so_far.max(0)
    for _ in range(ranges - 1):
        best = (so_far + np.maximum.accumulate(best - so_far, 1)).max(0)
    return float(best[-1])


def _scattered(y: Ints, sizes: Ints) -> bool:
    """Whether neighbours differ nearly as often as any two rows do, which rules out any ranges."""
    return bool((y[1:] != y[:-1]).mean() > _SCATTERED * (1 - np.square(sizes / len(y)).sum()))


def _tabulate(cell: Ints, y: Ints) -> Ints:
    k = int(y.max()) + 1
    return np.bincount(cell * k + y, minlength=(cell.max() + 1) * k).reshape(-1, k)


def codes(values: np.ndarray) -> Ints:
    return np.unique(values, return_inverse=True)[1]
