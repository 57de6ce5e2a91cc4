"""The training rows: each fold's own scaled copy, and the order in which minibatches take them.

A held-out row is never copied, so it cannot influence the fold's networks and costs no time.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, islice, repeat
from typing import Self

import numpy as np

from engine.arrays import Floats, Ints, transposed
from engine.data.dataset import Dataset
from engine.data.scaling import Scaler
from engine.models.learner import Fold
from engine.models.network.network import Architecture, Scaling
from engine.models.network.settings import Settings
from engine.threads import check_cancelled

_AT_ONCE = 50_000  # numbers that are scaled together: few enough to stay in the cache
_SHUFFLED_AT_ONCE = 4096  # row numbers, so that the passes over a tiny table share one call


@dataclass(frozen=True, eq=False)
class Examples:
    """The rows that folds name, and the architecture that is to learn them."""

    architecture: Architecture
    x: Floats  # (inputs, rows), unscaled
    y: Floats

    @classmethod
    def of(cls, net: Settings, data: Dataset) -> Self:
        return cls(Architecture.of(net, data), transposed(data.design()), data.y)

    @property
    def columns(self) -> int:
        """The numbers in a training row: inputs, a 1 for the bias, late inputs, and targets."""
        return self.architecture.inputs + 1 + self.architecture.output_units

    def fill(self, table: Floats, folds: Sequence[Fold]) -> list[tuple[slice, Scaling]]:
        """Copy the folds' training rows into (columns, folds, rows).

        Returns the scaling of each run of folds that have equally many training and test rows.
        """
        at, scalings = slice(0, 0), []
        for (n, _), alike in groupby(folds, lambda fold: (len(fold.train), len(fold.test))):
            while some := list(islice(alike, max(1, _AT_ONCE // n))):
                at = slice(at.stop, at.stop + len(some))
                train, own = np.array([fold.train for fold in some]), table[:, at, :n]
                scaling = Scaling(self._fill_inputs(own, train), *self._fill_targets(own, train))
                scalings.append((at, scaling))
        return scalings

    def _fill_inputs(self, table: Floats, train: Ints) -> Scaler:
        net, inputs = self.architecture.net, self.architecture.inputs
        bias, width, scalers = inputs - net.late_inputs, max(1, _AT_ONCE // train.size), []
        columns = np.delete(np.arange(inputs + 1), bias)
        table[bias] = 1
        for i in range(0, max(inputs, 1), width):
            check_cancelled()
            X = self.x[i : i + width].take(train, 1).transpose(1, 2, 0)
            scalers.append(Scaler.fit(X, net.scale))
            table[columns[i : i + width]] = scalers[-1](X).transpose(2, 0, 1)
        return Scaler(*np.concatenate([(s.mean, s.centre, s.factor) for s in scalers], -1))

    def _fill_targets(self, table: Floats, train: Ints) -> tuple[Floats, Floats]:
        y, mean, spread = self.y[train], np.zeros((len(train), 1)), np.ones((len(train), 1))
        if self.architecture.task == "regression":
            mean, spread = y.mean(1, keepdims=True), y.std(1, keepdims=True)
            y = (y - mean) / np.where(spread > 0, spread, 1)
        table[self.architecture.inputs + 1 :] = self.architecture.targets(y)
        return mean[..., None], spread[..., None]


def deal(net: Settings, n: int) -> Iterator[Ints]:
    """Without end, (batches, size) row numbers for a few passes at a time. n stands for no row.

    Rows are shuffled and dealt round like cards, so batches differ in size by one row at most.
    """
    batches, size = net.batches(n), net.batch_size(n)
    random, passes = np.random.default_rng([net.seed, 1 << 20]), max(1, _SHUFFLED_AT_ONCE // n)
    order = np.full((passes, size * batches), n)
    while True:
        order[:, :n] = random.permuted(np.tile(np.arange(n), (passes, 1)), axis=1)
        yield order.reshape(passes, size, batches).mT.reshape(-1, size)


def batch_rows(net: Settings, n: int) -> Iterator[Ints]:
    """Without end, the rows of each batch. A batch of all the rows is not shuffled."""
    if net.batches(n) == 1:
        return repeat(np.arange(n))
    return (rows[rows < n] for batches in deal(net, n) for rows in batches)
