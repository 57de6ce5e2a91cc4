"""Rows with equal inputs: copies, or what a table with few possible rows has by nature?

Copies are far more common than the columns' variety explains. Related columns explain more than
shuffling suggests, but then rows that differ in just one column are common too, and about as alike
in their targets.
"""

import math
from functools import partial

import numpy as np

from engine.arrays import Floats, Ints, Mask
from engine.data.dataset import Dataset

_CELLS = 1 << 20  # that are hashed at once
_MOST_COPIES, _TIMES_USUAL = 20, 10  # a row that is commoner than both is a state, like all zeros
_FEWEST_DRAWN = 5  # distinct rows of a class, for them to have been drawn again and again
_AS_LARGE = 0.8  # of an oversampled class's rows, which some other class has
_MOSTLY, _SELDOM = 0.6, 0.3  # of that class's distinct rows are single; and this, of that share
_FEWEST_COUNTS = 30  # so many do not share a factor by luck
_MORE, _FAR_MORE = 1.5, 20  # times the equal pairs that shuffled columns have
_CLEAR = 3  # standard errors
# Differences in the target: rows one column apart must have some, and copies far less than they.
_NEAR_GAP, _COPY_GAP = 0.3, 0.4


def equal_rows(X: Floats) -> Ints:
    """(rows,): a code that rows with equal inputs share."""
    return np.unique(_row_keys(X), return_inverse=True)[1]


def copied_rows(data: Dataset, seed: int) -> Ints | None:
    """(rows,): a code that copies share. None if rows do not repeat, or repeat naturally."""
    keys = _row_keys(data.X)
    _, code, sizes = np.unique(keys, return_inverse=True, return_counts=True)
    if sizes.max() == 1:
        return None
    common = sizes > max(_MOST_COPIES, _TIMES_USUAL * np.median(sizes))
    padded = _is_oversampled(data, code)
    kept = padded | ~common[code]
    rest = data if kept.all() else data.take(np.flatnonzero(kept))
    if not (padded.any() or _multiplied(data, keys) or _too_many(rest, keys[kept], seed)):
        return None
    apart = len(sizes) + np.arange(len(code))
    return np.unique(np.where(kept, code, apart), return_inverse=True)[1]


def _is_oversampled(data: Dataset, code: Ints) -> Mask:
    """(rows,). Natural repeats are of a few common rows, and leave the many rare ones single."""
    if not data.classes:
        return np.zeros(len(data), bool)
    pairs, sizes = np.unique(code * data.outputs + data.y, return_counts=True)
    count = partial(np.bincount, pairs % data.outputs, minlength=data.outputs)
    distinct, rows = count(), count(sizes)  # (classes,)
    single = count(sizes == 1) / np.maximum(distinct, 1)
    is_rival = (rows >= _AS_LARGE * rows[:, None]) & (single >= _MOSTLY)  # (classes, classes)
    is_seldom_single = single < _SELDOM * np.where(is_rival, single, 0).max(1)
    return np.asarray(is_seldom_single & (distinct >= _FEWEST_DRAWN))[data.y]


def _multiplied(data: Dataset, keys: Ints) -> bool:
    """Whether the counts of whole rows share a factor. Equal counts may be a planned design."""
    whole = keys + _cell_keys(data.y[:, None], data.X.shape[1])[:, 0]
    counts = np.unique(whole, return_counts=True)[1]
    return bool(len(counts) >= _FEWEST_COUNTS and np.gcd.reduce(counts) > 1 and np.ptp(counts))


def _too_many(data: Dataset, keys: Ints, seed: int) -> bool:
    y = data.y if data.classes else (data.y - data.y.mean()) / (np.ptp(data.y) or 1)
    equal, equal_gaps = _pairs(keys, y)
    shuffled = np.random.default_rng([seed, 3]).permuted(data.X, axis=0)
    expected = _pairs(_row_keys(shuffled), y)[0]
    if equal <= _MORE * expected + _CLEAR * math.sqrt(expected):
        return False
    near = near_gaps = 0.0
    for j in range(data.X.shape[1]):
        pairs, gaps = _pairs(keys - _cell_keys(data.X[:, j : j + 1], j)[:, 0], y)
        near, near_gaps = near + pairs - equal, near_gaps + gaps - equal_gaps
    if equal > _FAR_MORE * expected and equal > 2 * near:
        return True
    every, every_gaps = _pairs(np.zeros_like(keys), y)
    if not near or near_gaps / near < _NEAR_GAP * every_gaps / every:
        return False
    gaps_if_natural = equal * near_gaps / near
    return (
        gaps_if_natural > _CLEAR * every_gaps / every and equal_gaps < _COPY_GAP * gaps_if_natural
    )


def _pairs(keys: Ints, y: np.ndarray) -> tuple[float, float]:
    """How many pairs of rows share a key, and the sum of their targets' squared differences."""
    _, code, sizes = np.unique(keys, return_inverse=True, return_counts=True)
    pairs = float(sizes @ (sizes - 1) / 2)
    if y.dtype.kind == "f":
        return pairs, float(
            sizes @ np.bincount(code, y * y) - np.square(np.bincount(code, y)).sum()
        )
    alike = np.unique(code * (y.max() + 1) + y, return_counts=True)[1]
    return pairs, pairs - float(alike @ (alike - 1) / 2)


def _row_keys(X: Floats) -> Ints:
    blocks = np.array_split(X, X.size // _CELLS + 1)
    return np.concatenate([_cell_keys(block, 0).sum(1) for block in blocks])


def _cell_keys(X: Floats, first_column: int) -> Ints:
    """64 well-mixed bits for each value and its column. Their sum stands for the row."""
    keys = np.where(np.isnan(X), np.inf, X + 0.0).astype(float).view(np.uint64)
    columns = np.arange(first_column, first_column + X.shape[1], dtype=np.uint64)
    for _ in range(3):
        keys = (keys ^ (keys >> np.uint64(32))) * np.uint64(0x9E3779B97F4A7C15) + columns
    return keys
