"""The multilayer network. For the algorithm, read network/backprop.py."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from engine.arrays import Floats
from engine.data.dataset import Dataset
from engine.errors import InputError
from engine.models.learner import Fold
from engine.models.network.backprop import Dropout, Unit, descend
from engine.models.network.blocks import Outcome, train_folds
from engine.models.network.examples import Examples, batch_rows
from engine.models.network.network import RUNAWAY, Architecture, Network
from engine.models.network.noise import input_noise, kept_units
from engine.models.network.settings import Settings
from engine.models.network.stack import Stack

__all__ = ["MLP", "Network"]


@dataclass(frozen=True)
class MLP(Settings):
    """A multilayer network, trained by gradient descent with momentum.

    hidden           units in the hidden layer, or in each of several
    activation       "sigmoid", "tanh" or "relu"
    loss             "log" or "squared"; by default log for classes and squared for a number
    steps            passes over the training rows
    rate, momentum   for steps on the objective divided by the number of training rows
    batch            the most rows in an update: None for all, 1 for one example at a time
    lam              the strength of the penalty, which spares the biases
    penalty          "l2", "l1" or "elastic", which is `l1_share` parts L1
    prior_mean       what the penalty pulls the weights toward
    penalty_version  0 charges the penalty once, and 1 once for each example
    scale            whether to standardise the inputs on the training rows
    seed             for the starting weights and the order of minibatches
    init             weights and biases start within ±init; by default, weights suit their layer
    soft_targets     0.1 trains toward 0.1 and 0.9 in place of 0 and 1
    late_inputs      how many of the last inputs skip the first hidden layer and join the second
    record           steps at which to record the network, besides the last
    dropout          the chance that a hidden unit is left out, for one example in one update
    input_noise      the deviation of the normal noise that each update adds to the scaled inputs

    >>> from engine import cross_validate
    >>> X, y = [[0, 0], [0, 1], [1, 0], [1, 1]] * 5, ["same", "differ", "differ", "same"] * 5
    >>> cross_validate(MLP(activation="tanh"), X, y, lambdas=[0, 100]).errors
    array([0. , 0.5])
    """

    def train(self, data: Dataset, lam: float | None = None) -> Iterator[Network]:
        """Train one network on all rows, and yield it at each of `stages`."""
        net = self if lam is None else replace(self, lam=lam)
        return (networks[0] for networks in net.train_each(data, [net.lam]))

    def train_each(self, data: Dataset, lambdas: Sequence[float]) -> Iterator[list[Network]]:
        """As `train`, with a network for each lambda."""
        examples = Examples.of(self, data)
        stack = Stack(examples, [_all_rows(data, *lambdas)])
        shared = examples.architecture, stack.scalings[0][1].of_fold(0)
        for step, layers in zip(self.stages, stack.train(), strict=True):
            yield [
                Network(step, tuple(layer[i, 0] for layer in layers), bool(diverged), *shared)
                for i, (diverged,) in enumerate(stack.diverged)
            ]

    def train_plainly(self, data: Dataset) -> Iterator[Network]:
        """As `train`, but in float64, and by backprop.py alone. It is a few times slower."""
        if self.late_inputs:
            raise InputError("Plain backpropagation has no late inputs: use `train`.")
        examples, n = Examples.of(self, data), len(data)
        architecture, table = examples.architecture, np.zeros((examples.columns, 1, n))
        ((_, scaling),) = examples.fill(table, [_all_rows(data, self.lam)])
        x, t = table[: architecture.inputs, 0], table[architecture.inputs + 1 :, 0]
        batches = _batches(architecture, x, t)

        # A step is on the objective divided by n, for which each batch stands in.
        rate = self.rate * self.batches(n) / n
        pull = self.prior.proximal(self.rate * self.prior.summed(self.lam, n) / n)
        last_finite = architecture.starting_weights()
        weights = [layer.astype(float) for layer in last_finite]
        layers = architecture.layers(weights)
        updates = descend(
            layers, batches, architecture.loss, rate, self.momentum, pull if self.lam else None
        )
        diverged = False
        for last, step in pairwise([0, *self.stages]):
            with np.errstate(all="ignore"):
                for _ in range((step - last) * self.batches(n)):
                    next(updates)
            diverged = diverged or not all(np.abs(w).max() < RUNAWAY for w in weights)
            if not diverged:
                last_finite = [layer.copy() for layer in weights]
            yield Network(step, last_finite, diverged, architecture, scaling.of_fold(0))

    def fit(self, data: Dataset) -> Network:
        """Train one network on all rows."""
        return deque(self.train(data), maxlen=1).pop()

    def check_size(self, data: Dataset, lambdas: int, tested: int) -> None:
        """Refuse now what a fold of so many lambdas and test rows would be refused for later."""
        Architecture.of(self, data).check_predictions(lambdas, tested)

    def predict_folds(self, data: Dataset, folds: Iterable[Fold]) -> Iterator[Floats]:
        """For each fold in turn, (lambdas, stages, test rows, data.outputs)."""
        return (predictions for predictions, _ in self.train_folds(data, folds))

    def train_folds(self, data: Dataset, folds: Iterable[Fold]) -> Iterator[Outcome]:
        """As `predict_folds`, each with (lambdas,): which of the fold's networks diverged."""
        return train_folds(Examples.of(self, data), folds)


def _batches(
    architecture: Architecture, inputs: Floats, targets: Floats
) -> Iterator[tuple[Floats, Floats, list[Unit]]]:
    """Without end, each update's inputs, targets and kinds of unit."""
    net = architecture.net
    for update, rows in enumerate(batch_rows(net, inputs.shape[1])):
        x, (*hidden, output) = inputs[:, rows], architecture.kinds
        if net.input_noise:
            x = x + input_noise(net, update, len(rows), len(x))
        if net.dropout:
            layers = zip(hidden, kept_units(net, update, len(rows)), strict=True)
            hidden = [Dropout(unit, kept, 1 - net.dropout) for unit, kept in layers]
        yield x, targets[:, rows], [*hidden, output]


def _all_rows(data: Dataset, *lambdas: float) -> Fold:
    if not len(data):
        raise InputError("A network needs at least one training row.")
    return Fold(np.arange(len(data)), np.arange(0), np.array(lambdas))
