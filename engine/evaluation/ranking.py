"""Putting values and rows in order."""

import numpy as np

from engine.arrays import Floats, Ints
from engine.data.dataset import Dataset


def ranks(values: np.ndarray) -> Floats:
    """Each value's place from -0.5 to 0.5, with mean 0. Equal values share their mean place.

    >>> ranks(np.array([7, 1000, 7, 3])).tolist()
    [0.0, 0.375, 0.0, -0.375]
    """
    _, code, sizes = np.unique(values, return_inverse=True, return_counts=True)
    return ((sizes.cumsum() - sizes / 2) / len(values) - 0.5)[code]


def sampling_order(data: Dataset, random: np.random.Generator) -> Floats:
    """Rows to draw, lowest first: the latest, whole groups, or each class in proportion."""
    if data.time is not None:
        return -data.time
    if data.groups is not None:
        return random.random(data.groups.max() + 1)[data.groups]
    rank = random.random(len(data))
    for label in range(len(data.classes)):
        rows = np.flatnonzero(data.y == label)
        rank[rows] = (random.permutation(len(rows)) + 0.5 + rank[rows] / 2) / max(len(rows), 1)
    return rank


def first_rows(rows: Ints, order: Floats, count: int) -> Ints:
    """Up to so many of these rows, drawn by a `sampling_order`, and in rising order again."""
    return np.sort(rows[order[rows].argsort(kind="stable")[:count]])
