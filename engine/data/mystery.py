"""The world of the course's challenge. Labs get only a table of its rows, so none has its truth."""

from functools import cache

import numpy as np

from engine.arrays import Floats
from engine.data.dataset import Dataset
from engine.data.worlds import plane_world, two_classes

NAME = "mystery"
ROWS = 160  # few enough to overfit
TEST_ROWS = 2000  # which know an error rate to within about two points


def _rule(X: Floats) -> Floats:
    return two_classes(X[:, 1] > 0.6 * np.sin(4.5 * X[:, 0] + 0.7) - 0.25 * X[:, 0])


_WORLD = plane_world(NAME, _rule).with_noise(0.15)


def known_rows() -> Dataset:
    return _WORLD.sample(ROWS, seed=0)


@cache
def sealed_rows() -> Dataset:
    """The test set, which no lab reads."""
    return _WORLD.sample(TEST_ROWS, seed=0, stream=1)
