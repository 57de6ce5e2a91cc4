"""The lectures' models: linear ones, the decision tree and the network."""

from collections import deque
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from engine.arrays import Floats, Ints
from engine.data.dataset import Dataset
from engine.data.encoding import with_inputs
from engine.models.families.model import Model, OnNumbers, strongest_inputs, suits_logarithms
from engine.models.linear import Linear
from engine.models.linear.model import Fits
from engine.models.mlp import MLP, Network
from engine.models.tree import Tree
from engine.models.tree.flat_trees import FlatTrees

_LASSO_WEIGHTS = 500
_FOR_ZERO = 0.1  # of the mean, added to a target that can be 0 before its logarithm is taken
_BEYOND = 0.5  # how far a predicted logarithm may pass the largest that was seen
_SMALLEST_LEAF = 1e-4  # of the rows: on noise, growing smaller leaves would be most of the work
_STABLE_UNITS = 64  # the curvature grows with the units, so past these a number's rate must fall


@dataclass(frozen=True, kw_only=True)
class Ridge(Model):
    """Least squares or logistic regression, with an L2 penalty."""

    family = "linear"

    def _fit(self, train: Dataset) -> OnNumbers:
        return partial(_linear, Linear().fit(train, np.array(self.lambdas, float)), slice(None))


@dataclass(frozen=True, kw_only=True)
class LogRidge(Ridge):
    """The same for the logarithm of a long-tailed target. Any other target is left as it is."""

    median: bool = False  # whether to predict the typical target, and not the mean

    family = "log-linear"

    def _fit(self, train: Dataset) -> OnNumbers:
        if not suits_logarithms(train.y):
            return super()._fit(train)
        shift = 0 if train.y.min() else _FOR_ZERO * train.y.mean()
        logs = np.log(train.y + shift)
        inverse = partial(_exponential, super()._fit(replace(train, y=logs)), logs.max() + _BEYOND)
        if self.median:
            return partial(inverse, 1, shift)
        # The exponential of a mean logarithm falls short of the mean, by about a constant factor.
        factors = (train.y.mean() + shift) / inverse(1, 0, train.X).mean(1, keepdims=True)
        return partial(inverse, factors, shift)


@dataclass(frozen=True, kw_only=True)
class Lasso(Model):
    """For a number, lambda counts in deviations of the training rows' target."""

    family = "lasso"

    def _fit(self, train: Dataset) -> OnNumbers:
        kept = strongest_inputs(train, short_list(train))
        lambdas = np.array(self.lambdas, float) * lambda_unit(train)
        fits = Linear(penalty="l1").fit(with_inputs(train, train.X[:, kept]), lambdas)
        return partial(_linear, fits, kept)


def short_list(data: Dataset) -> int:
    """How many inputs the lasso starts from."""
    return max(_LASSO_WEIGHTS // (data.outputs if data.outputs > 2 else 1), 1)


def lambda_unit(data: Dataset) -> float:
    return 1.0 if data.classes else float(data.y.std()) or 1.0


def _linear(fits: Fits, columns: Ints | slice, X: Floats) -> Floats:
    return fits.predict(X[:, columns])[0]


def _exponential(
    logs: OnNumbers, most: float, factors: Floats | float, shift: float, X: Floats
) -> Floats:
    return np.exp(logs(X).clip(max=most)) * factors - shift


@dataclass(frozen=True, kw_only=True)
class DecisionTree(Model):
    """C4.5, where lambda is the strength of pruning."""

    family, for_trees, most_numbers = "tree", True, 500_000

    def _fit(self, train: Dataset) -> OnNumbers:
        tree = Tree(min_cases=max(int(_SMALLEST_LEAF * len(train)), 2))
        rows, count = [np.arange(len(train))], len(self.lambdas)
        trees = tree.grow_each(tree.split_scorer(train), rows).copies(np.zeros(count, int))
        deque(tree.prune(trees, train, rows * count, np.array(self.lambdas, float)), maxlen=0)
        return partial(_trees, trees.copies(np.arange(count)))


def _trees(trees: FlatTrees, X: Floats) -> Floats:
    return np.array(trees.predict(X, [np.arange(len(X))] * trees.n_trees))


@dataclass(frozen=True, kw_only=True)
class NeuralNetwork(Model):
    hidden: int = 16
    batch: int | None = None

    family, most_numbers = "network", 2_000_000

    def learner(self, task: str) -> MLP:
        rate = 0.05 * min(_STABLE_UNITS / self.hidden, 1) if task == "regression" else 0.3
        return MLP(
            self.hidden,
            "tanh",
            steps=self.steps[-1],
            rate=rate / 2 if self.batch else rate,
            batch=self.batch,
            seed=self.seed,
            record=self.steps,
        )

    def _fit(self, train: Dataset) -> OnNumbers:
        low, centre, high = np.percentile(train.X, [10, 50, 90], axis=0)
        spread = np.where(high > low, (high - low) / 2, train.X.std(0))
        squash = partial(_squashed, centre, np.where(spread > 0, spread, 1))
        train = replace(train, X=squash(train.X))
        by_step = self.learner(train.task).train_each(train, self.lambdas)
        networks = [each for steps in zip(*by_step, strict=True) for each in steps]
        return partial(_networks, networks, squash, train.take(np.arange(0)))


def _squashed(centre: Floats, spread: Floats, X: Floats) -> Floats:
    """Straight in the middle and logarithmic in the tails, so outliers do not set the scale."""
    return np.arcsinh((X - centre) / spread)


def _networks(networks: list[Network], squash: OnNumbers, form: Dataset, X: Floats) -> Floats:
    rows = replace(form, X=squash(X))
    return np.array([network.predict(rows) for network in networks])
