"""The learner that ignores every input."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats
from engine.data.dataset import Dataset
from engine.models.learner import Fold


@dataclass(frozen=True)
class Baseline:
    """It predicts the training rows' mean, or each class with the share that it has among them."""

    lam: float = 0.0
    stages: tuple[int, ...] = (0,)

    def predict_folds(self, data: Dataset, folds: Iterable[Fold]) -> Iterator[Floats]:
        for fold in folds:
            shape = (len(fold.lambdas), 1, len(fold.test), data.outputs)
            yield np.full(shape, best_constant(data, data.y[fold.train]))


def best_constant(data: Dataset, y: np.ndarray) -> Floats:
    """(outputs,): the one prediction that suits these targets best."""
    if data.task == "classification":
        return np.bincount(y, minlength=data.outputs) / len(y)
    return np.atleast_1d(y.mean(0))
