"""Nearest neighbours: the mean target of the k training rows that are most like a row."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats
from engine.data.dataset import Dataset
from engine.data.scaling import Scaler
from engine.models.learner import Fold

_AT_ONCE = 50_000  # distances, which so stay in the cache
_TIE = 1e-9  # squared distances this close are equal


@dataclass(frozen=True)
class Neighbours:
    """Distance is Euclidean, on standardised inputs. Rows as near as the k-th all count.

    stages: the values of k, which share one search.
    lam: so many imagined neighbours have the mean target of all the training rows.
    """

    stages: tuple[int, ...] = (5,)
    lam: float = 0.0

    def predict_folds(self, data: Dataset, folds: Iterable[Fold]) -> Iterator[Floats]:
        X, targets = data.design(), data.targets()
        for fold in folds:
            scaler, Y = Scaler.fit(X[fold.train]), targets[fold.train]
            found = self._sums(scaler(X[fold.train]), Y, scaler(X[fold.test]))
            lam = fold.lambdas[:, None, None, None]
            yield (found[..., :-1] + lam * Y.mean(0)) / (found[..., -1:] + lam)

    def _sums(self, known: Floats, Y: Floats, asked: Floats) -> Floats:
        """(stages, asked rows, outputs + 1): the neighbours' summed targets, and their count."""
        Y, lengths = np.column_stack([Y, np.ones(len(Y))]), np.square(known).sum(1)
        sums = np.empty((len(self.stages), len(asked), Y.shape[1]))
        step = max(_AT_ONCE // len(known), 1)
        for rows in (slice(at, at + step) for at in range(0, len(asked), step)):
            distances = lengths - 2 * asked[rows] @ known.T  # squared, less a constant in each row
            in_order = np.sort(distances)
            for stage, k in enumerate(self.stages):
                reach = in_order[:, min(k, len(known)) - 1, None] + _TIE
                sums[stage, rows] = (distances <= reach) @ Y
        return sums
