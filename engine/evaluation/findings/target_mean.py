"""A column that holds the target's mean for each shop or city, taken over all rows.

An honest rate misses the mean of its own rows by as much as luck makes it. This one does not.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from engine.arrays import ROUNDING, Floats, Ints
from engine.data.dataset import Dataset
from engine.data.tables.table import Column
from engine.evaluation.findings.finding import Finding, leaking, option
from engine.evaluation.findings.target_leakage import codes, spread_within

_ROWS, _COLUMNS, _KEYS, _CLASSES = 10_000, 60, 8, 10  # that are looked at
_FEWEST_CELLS, _LARGEST_CELL = 5, 1000  # a row has next to no part in the mean of a larger one
_CLOSE = 0.3  # of the squared misses that luck would make
_DOUBT = 12  # nats: luck comes so close about once in 160,000 tries
_OPPOSED = -0.5  # the correlation within cells of a target and the mean of the other rows


def target_means(
    data: Dataset, inputs: Sequence[Column], unused: Sequence[Column]
) -> Iterator[Finding]:
    numbers = [c for c in inputs if c.kind == "number" and c.distinct > 2][:_COLUMNS]
    labels = sorted((c for c in (*inputs, *unused) if c.levels or c.whole), key=lambda c: c.whole)
    keys = [c for c in labels if c.distinct >= _FEWEST_CELLS][:_KEYS]
    # Where the labels were dropped after encoding, the column's own values still mark the cells.
    for key in dict.fromkeys([*keys, *numbers]):
        rows = _in_cells(key)
        cell = codes(key.values[rows])
        for column in [c for c in numbers if key in keys or c is key] if len(rows) else ():
            if _is_mean(data, rows, cell, column.values[rows]):
                numbers.remove(column)
                yield _finding(data, column, key)


def _in_cells(key: Column) -> Ints:
    """Rows that share their value with others, a whole cell at a time."""
    _, cell, sizes = np.unique(key.values, return_inverse=True, return_counts=True)
    is_cell = (sizes > 1) & (sizes <= _LARGEST_CELL)
    is_cell &= np.cumsum(np.where(is_cell, sizes, 0)) <= _ROWS
    rows = np.flatnonzero(is_cell[cell] & ~key.missing)
    return rows if is_cell.sum() >= _FEWEST_CELLS else rows[:0]


def _is_mean(data: Dataset, rows: Ints, cell: Ints, x: Floats) -> bool:
    if np.isnan(x).any():
        return False
    y = data.y[rows].astype(float)
    mean_x, mean_y = (_means(cell, each)[cell] for each in (x, y))
    if np.abs(x - mean_x).max() <= ROUNDING * np.abs(x).max():
        if not data.classes and _is_median(cell, x, y):
            return True
        classes = range(min(data.outputs, _CLASSES)) if data.outputs > 2 else ()
        targets = [y, *((y == k).astype(float) for k in classes)]
    elif _correlation(x - mean_x, y - mean_y) < _OPPOSED and _correlation(mean_x, mean_y) > 0:
        targets = [y]
    else:
        return False
    return any(_too_close(cell, x, each) for each in targets) and not _is_planned(
        data.X[rows], cell
    )


def _too_close(cell: Ints, x: Floats, y: Floats) -> bool:
    """Whether the cells' means of y follow from those of x, far more closely than luck allows."""
    n, mean_x, mean_y = np.bincount(cell), _means(cell, x), _means(cell, y)
    luck = np.bincount(cell, np.square(y - mean_y[cell])) / (n - 1)  # n × the mean's variance
    if not np.ptp(x) or luck.sum() <= ROUNDING * y.var():
        return False
    # A mean that was pulled toward the overall one, and a total, are both straight in these.
    scaled = (mean_x - x.mean()) / x.std()
    terms = np.column_stack([np.ones(len(n)), scaled, scaled / n, 1 / n])
    weights, _, rank, _ = np.linalg.lstsq(terms * np.sqrt(n)[:, None], mean_y * np.sqrt(n))
    cells = 1 / np.square(luck / luck.sum()).sum()  # those whose targets vary, in effect
    for fit, free in ((mean_x, cells), (terms @ weights, cells - rank)):
        misses = n @ np.square(mean_y - fit)
        share = max(misses / luck.sum() * cells / max(free, 1), ROUNDING)
        explains = misses < n @ np.square(mean_y - y.mean()) / 2
        if explains and share < _CLOSE and free * (share - 1 - math.log(share)) > 2 * _DOUBT:
            return True
    return False


def _is_median(cell: Ints, x: Floats, y: Floats) -> bool:
    """Whether x is in the very middle of every cell's targets, and not just their usual value."""
    above, below = (np.bincount(cell, side) for side in (y > x, y < x))
    n, are_split = np.bincount(cell), (above > 0) & (below > 0)
    is_middle = bool((2 * np.maximum(above, below) <= n).all())
    return is_middle and are_split.sum() > 2 * _DOUBT and bool(np.mean(x == y) < 1 / 2)


def _is_planned(X: Floats, cell: Ints) -> bool:
    """In a planned design or a panel, the cells hold like rows, and their means need no luck."""
    least = 1 + (1 - _CLOSE / 3) * cell.max() / (len(cell) - cell.max() - 1)
    return any(spread_within(cell, z) > least for z in np.nan_to_num(X[:, :_COLUMNS]).T)


def _means(cell: Ints, values: Floats) -> Floats:
    return np.bincount(cell, values) / np.bincount(cell)


def _correlation(a: Floats, b: Floats) -> float:
    return float(np.corrcoef(a, b)[0, 1]) if a.std() and b.std() else 0


def _finding(data: Dataset, column: Column, key: Column) -> Finding:
    cell = "that share its value" if key is column else f"with the same {key.name!r}"
    message = (
        f"{column.name!r} was computed from {data.target!r} in this very file, as a mean, a "
        f"median or a total over the rows {cell}. So it holds part of each row's answer. Use "
        f"{option('ignore', column.name)}: given the labels themselves, the report takes such "
        "means from training rows alone."
    )
    return replace(leaking("target-mean", [column.name], ""), message=message)
