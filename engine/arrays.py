"""Names for the kinds of array that the engine passes around, and for the limits of a float."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]

ROUNDING = 1e-12  # results this close are equal: they differ only by the order of their arithmetic
TINY = 1e-300  # stands in for 0 in a divisor or a logarithm
_CACHED = 50_000  # numbers


def transposed(X: Floats) -> Floats:
    """A copy, made a few rows at a time so as to stay within the cache."""
    columns, size = np.empty(X.shape[::-1]), max(_CACHED // max(X.shape[1], 1), 64)
    for start in range(0, len(X), size):
        columns[:, start : start + size] = X[start : start + size].T
    return columns
