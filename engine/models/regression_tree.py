"""A decision tree for a number: each split leaves the least squared error in its two halves."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from engine.arrays import Floats, Ints
from engine.data.dataset import Dataset
from engine.data.scaling import Scaler
from engine.models.learner import Fold

_TIE = 1 - 1e-9  # of a node's best gain: the first input that comes so close is taken


@dataclass(frozen=True)
class RegressionTree:
    """A category is split one value at a time, and a missing input takes the training mean.

    stages: the depths at which it predicts, which share one tree.
    lam: so many imagined rows at each node have its parent's answer.
    """

    stages: tuple[int, ...] = (3,)
    lam: float = 0.0

    def predict_folds(self, data: Dataset, folds: Iterable[Fold]) -> Iterator[Floats]:
        X = data.design()
        for fold in folds:
            impute = Scaler.fit(X[fold.train], scale=False)
            x = impute(X[np.append(fold.train, fold.test)]).T
            levels = _grow(x, data.y[fold.train], fold.lambdas[:, None])
            by_depth = np.stack([*islice(levels, max(self.stages) + 1)], 1)
            yield by_depth[:, self.stages, :, None]


def _grow(x: Floats, y: Floats, lam: Floats) -> Iterator[Floats]:
    """(lambdas, test rows) at each depth. x is (inputs, the training and then the test rows)."""
    n, rows = len(y), np.arange(x.shape[1])
    order, node = x[:, :n].argsort(kind="stable"), np.zeros(len(rows), int)
    answers = np.full((len(lam), 1), y.mean())  # (lambdas, nodes)
    while True:
        yield answers[:, node[n:]]
        feature, threshold = _best_splits(x, y, node[:n], order)
        goes_right = x[feature[node], rows] > threshold[node]
        children, node = np.unique(2 * node + goes_right, return_inverse=True)
        parent = children // 2
        shrunk = (np.bincount(node[:n], y) + lam * answers[:, parent]) / (
            np.bincount(node[:n]) + lam
        )
        answers = np.where(np.isinf(threshold[parent]), answers[:, parent], shrunk)


def _best_splits(x: Floats, y: Floats, node: Ints, order: Ints) -> tuple[Ints, Floats]:
    """Each node's input and threshold, which is infinite if no split gains anything."""
    sizes = np.bincount(node)
    firsts, residuals = sizes.cumsum() - sizes, y - (np.bincount(node, y) / sizes)[node]
    # For each input, the rows node by node, and in each node by their value.
    order = np.take_along_axis(order, node[order].argsort(kind="stable"), 1)
    values, node = np.take_along_axis(x, order, 1), np.sort(node)
    left = np.arange(1, len(y) + 1) - firsts[node]  # the rows that go left of a cut after each
    right = sizes[node] - left
    # A node's residuals sum to 0, so the running sum starts afresh in each.
    gains = np.square(residuals[order].cumsum(1)) / (left * right.clip(1))
    gains[(right == 0) | (values == np.roll(values, -1, 1))] = 0
    best = np.maximum.reduceat(gains.max(0), firsts)
    inputs, places = np.nonzero(gains >= _TIE * best[node])
    first = np.unique(node[places], return_index=True)[1]
    feature, place = inputs[first], places[first]
    below, above = values[feature, place], values[feature, (place + 1) % len(y)]
    middle = np.minimum((below + above) / 2, np.nextafter(above, below))  # even after rounding
    return feature, np.where(best > 0, middle, np.inf)
