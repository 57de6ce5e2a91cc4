"""The kinds of output layer: what each aims at, what it predicts, and its loss's derivative.

The trainer hands `error` the summed inputs z times `scale`, with units on the first axis. It leaves
there the loss's derivative by that number, divided by `factor`.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np

from engine.arrays import Floats
from engine.data.dataset import Dataset
from engine.errors import InputError
from engine.models.network.calls import Calls, buffer
from engine.models.network.settings import Settings
from engine.models.network.units import Tanh


@dataclass(frozen=True)
class Output:
    """One linear unit under the squared loss."""

    units: int = 1
    soft: float = 0.0  # how far targets stand back from 0 and 1
    exclusive: bool = False  # whether exactly one class is right

    standardised = True  # whether the target is, on the training rows
    scale = 1.0
    factor = 2.0

    @property
    def width(self) -> int:
        """Of a prediction. Two classes share one unit."""
        return max(self.units, 2) if self.exclusive else self.units

    def targets(self, y: Floats) -> Floats:
        """(units, folds, rows) from the (folds, rows[, targets]) that a data set holds."""
        return y[None]

    def predict(self, z: Floats) -> Floats:
        """(..., outputs, rows) from (..., units, rows)."""
        return z

    def error(self, z: Floats, t: Floats) -> Calls:
        yield partial(np.subtract, z, t, z)

    def _wanted(self, y: Floats) -> Floats:
        """Whether each unit should be on. Of two classes, only the second has a unit."""
        if not self.exclusive:
            return y.transpose(2, 0, 1)
        return y == (np.arange(self.units)[:, None, None] + (self.units == 1))


class Logistic(Output):
    """Sigmoid units under the log loss, trained as u = tanh(z/2) = 2p − 1."""

    standardised = False
    scale = 0.5
    factor = 1.0

    def targets(self, y: Floats) -> Floats:
        return np.where(self._wanted(y), 1 - 2 * self.soft, 2 * self.soft - 1)

    def predict(self, z: Floats) -> Floats:
        odds = np.exp(z.clip(-700, 700))
        against = 1 / (1 + odds)
        p = odds * against  # not 1 − against, which would round a small chance to 0
        if self.units < self.width:
            return np.concatenate([against, p], -2)
        return p / p.sum(-2, keepdims=True) if self.exclusive else p

    def error(self, z: Floats, t: Floats) -> Calls:
        yield partial(np.tanh, z, z)
        yield partial(np.subtract, z, t, z)


class SquaredLogistic(Logistic):
    """Sigmoid units under the squared loss, which is (u − t)²/4."""

    factor = 0.5

    def error(self, z: Floats, t: Floats) -> Calls:
        miss = buffer(*z.shape)
        yield partial(np.tanh, z, z)
        yield partial(np.subtract, z, t, miss)
        yield from Tanh().slope(z)
        yield partial(np.multiply, z, miss, z)


class Softmax(Output):
    """One unit for each of three or more classes, under the log loss."""

    standardised = False
    factor = 1.0

    def targets(self, y: Floats) -> Floats:
        return np.where(self._wanted(y), 1 - self.soft, self.soft / (self.units - 1))

    def predict(self, z: Floats) -> Floats:
        p = np.exp(z - z.max(-2, keepdims=True))
        return p / p.sum(-2, keepdims=True)

    def error(self, z: Floats, t: Floats) -> Calls:
        across = buffer(*z.shape[1:])
        yield partial(np.maximum.reduce, z, 0, None, across)
        yield partial(np.subtract, z, across, z)
        yield partial(np.exp, z, z)
        yield partial(np.add.reduce, z, 0, None, across)
        yield partial(np.divide, z, across, z)
        yield partial(np.subtract, z, t, z)


def output_for(net: Settings, data: Dataset) -> Output:
    if data.task == "regression":
        if net.loss == "log":
            raise InputError("The log loss is for classes: use the squared loss for a number.")
        return Output()
    exclusive = data.task == "classification"
    units = 1 if exclusive and data.outputs == 2 else data.outputs
    if net.loss == "squared":
        return SquaredLogistic(units, net.soft_targets, exclusive)
    return (Softmax if exclusive and units > 1 else Logistic)(units, net.soft_targets, exclusive)
