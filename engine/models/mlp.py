"""The multilayer network. Its parts and its trainer are in engine.models.network."""

from collections import deque
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace

import numpy as np

from engine.arrays import Floats
from engine.data.dataset import Dataset
from engine.errors import InputError
from engine.models.learner import Fold
from engine.models.network.folds import Outcome, train_folds
from engine.models.network.job import Job
from engine.models.network.network import Network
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

    >>> from engine import cross_validate
    >>> X, y = [[0, 0], [0, 1], [1, 0], [1, 1]] * 5, ["same", "differ", "differ", "same"] * 5
    >>> cross_validate(MLP(activation="tanh"), X, y, lambdas=[0, 100]).errors
    array([0. , 0.5])
    """

    def train(self, data: Dataset, lam: float | None = None) -> Iterator[Network]:
        """Train one network on all rows, and yield it at each of `stages`."""
        net = self if lam is None else replace(self, lam=lam)
        if not len(data):
            raise InputError("A network needs at least one training row.")
        job, rows = Job.of(net, data), np.arange(len(data))
        stack = Stack(job, [Fold(rows, rows[:0], np.array([net.lam]))])
        frame = stack.peers[0].frame.of_fold(0)
        for step in stack.stages():
            layers = tuple(layer[0, 0] for layer in stack.layers())
            yield Network(step, layers, bool(stack.diverged.any()), net, job.output, frame)

    def fit(self, data: Dataset) -> Network:
        """Train one network on all rows."""
        return deque(self.train(data), maxlen=1).pop()

    def predict_folds(self, data: Dataset, folds: Iterable[Fold]) -> Iterator[Floats]:
        """For each fold in turn, (lambdas, stages, test rows, data.outputs)."""
        with closing(self.train_folds(data, folds)) as outcomes:
            yield from (predictions for predictions, _ in outcomes)

    def train_folds(self, data: Dataset, folds: Iterable[Fold]) -> Generator[Outcome, None, None]:
        """As `predict_folds`, each with (lambdas,): which of the fold's networks diverged."""
        return train_folds(Job.of(self, data), folds)
