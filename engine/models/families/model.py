"""What the report's models have in common."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import ClassVar, Self

import numpy as np

from engine.arrays import Floats, Ints
from engine.data.dataset import Dataset
from engine.data.encoding import Encoder, Training
from engine.data.scaling import Scaler
from engine.models.baseline import best_constant
from engine.threads import check_cancelled, one_blas_thread

# Both give (cells, rows, outputs). A cell is one lambda at one step, and the steps run fastest.
Predictor = Callable[[Dataset], Floats]
OnNumbers = Callable[[Floats], Floats]

_AT_ONCE = 2_000_000  # numbers in the rows that are predicted together
_SKEWED = 1.0  # the skewness from which a target is long-tailed


@dataclass(frozen=True, kw_only=True)
class Model:
    """A kind of model, at each of some lambdas and steps. This one ignores the inputs."""

    lambdas: tuple[float, ...] = (0,)  # in rising order, as are the steps
    steps: tuple[int, ...] = (0,)
    seed: int = 0

    family: ClassVar[str] = "baseline"
    for_trees: ClassVar[bool] = False
    in_threads: ClassVar[bool] = True  # whether several may be fitted at once
    needs: ClassVar[tuple[str, ...]] = ()  # modules, to import before threads race for them
    most_numbers: ClassVar[int] = 8_000_000  # rows × inputs, past which it learns from a sample

    @property
    def name(self) -> str:
        return self.family

    def at(self, cell: int) -> Self:
        lam, step = divmod(cell, len(self.steps))
        return replace(self, lambdas=(self.lambdas[lam],), steps=(self.steps[step],))

    def rows_used(self, training: Training) -> Ints:
        """Places among the training rows."""
        count, width = len(training.rows), training.width(self.for_trees)
        if count * width <= self.most_numbers:
            return np.arange(count)
        return np.sort(training.order[: self.most_numbers // width])

    def fit(self, training: Training) -> Predictor:
        train = training.numbers(self.for_trees, self.rows_used(training))
        can_learn = train.X.size and np.ptp(train.y)
        with one_blas_thread():  # so that the number of cores cannot change the rounding
            predict = self._fit(train) if can_learn else Model._fit(self, train)
        never_negative = training.data.y[training.rows].min() >= 0
        size = max(_AT_ONCE // (train.X.shape[1] + self.cells * train.outputs), 1)
        return _Fitted(training.encoder, self.for_trees, predict, bool(never_negative), size)

    @property
    def cells(self) -> int:
        return len(self.lambdas) * len(self.steps)

    def _fit(self, train: Dataset) -> OnNumbers:
        """From encoded rows, whose targets vary."""
        return partial(_constant, np.tile(best_constant(train, train.y), (self.cells, 1, 1)))


@dataclass(frozen=True, eq=False)
class _Fitted:
    encoder: Encoder
    for_trees: bool
    predict: OnNumbers
    never_negative: bool
    size: int  # rows at a time

    def __call__(self, data: Dataset) -> Floats:
        parts, kind = [], np.float32 if data.classes else np.float64
        with one_blas_thread():
            for start in range(0, len(data), self.size):
                check_cancelled()
                X = self.encoder(data.take(slice(start, start + self.size)), self.for_trees)
                parts.append(self.predict(X).astype(kind))
        predictions: Floats = np.concatenate(parts, 1)
        return predictions.clip(min=0, out=predictions) if self.never_negative else predictions


def _constant(answers: Floats, X: Floats) -> Floats:
    return answers.repeat(len(X), 1)


def suits_logarithms(y: Floats) -> bool:
    """Whether these targets are never negative and have a long tail, as prices and counts do."""
    spread = y.std()
    return bool(y.min() >= 0 and spread and np.mean(((y - y.mean()) / spread) ** 3) > _SKEWED)


def strongest_inputs(train: Dataset, count: int) -> Ints:
    """The columns that are most correlated with the target, which a lasso would let in first."""
    if train.X.shape[1] <= count:
        return np.arange(train.X.shape[1])
    y = train.y[:, None]
    targets = y == np.arange(train.outputs) if train.classes else y
    pulls = np.abs((targets - targets.mean(0)).T @ Scaler.fit(train.X)(train.X)).max(0)
    return np.sort(np.argsort(-pulls, kind="stable")[:count])
