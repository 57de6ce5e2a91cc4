"""Ranks, which no outlier can dominate."""

import numpy as np

from engine.arrays import Floats


def ranks(values: np.ndarray) -> Floats:
    """Each value's place from -0.5 to 0.5, with mean 0. Equal values share their mean place.

    >>> ranks(np.array([7, 1000, 7, 3])).tolist()
    [0.0, 0.375, 0.0, -0.375]
    """
    _, code, sizes = np.unique(values, return_inverse=True, return_counts=True)
    return ((sizes.cumsum() - sizes / 2) / len(values) - 0.5)[code]
