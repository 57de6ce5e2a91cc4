"""Least squares on so many features that it can fit every row, as double descent needs.

Of the weights that fit best it takes the shortest, and lambda adds an L2 penalty. The features are
not standardised, since their sizes decide which exact fit is shortest. Classes are fitted as 0/1
targets, and the answers are clipped to chances.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby

import numpy as np
from numpy.polynomial.legendre import legvander

from engine.arrays import Floats, Ints
from engine.data.dataset import Dataset
from engine.data.scaling import Scaler
from engine.models.learner import Fold, in_batches
from engine.models.linear.basis import Terms
from engine.models.linear.ridge import PrincipalAxes

_BATCH = 200_000  # features, over all the rows of the folds that are fitted together
_LARGEST = 1e12  # any polynomial is held level before it passes this, so that nothing overflows
_STREAM = 1 << 24  # apart from the streams that draw samples

Expand = Callable[[Floats], Floats]  # (folds, rows, inputs) -> (folds, rows, features)
Prepare = Callable[[Floats, Sequence[int]], Expand]  # from the folds' training rows and starts


class _LeastNorm:
    stages = (0,)

    def count(self, data: Dataset) -> int:
        """The number of features. With the bias, there is one weight more."""
        raise NotImplementedError

    def _features(self, data: Dataset) -> Prepare:
        raise NotImplementedError

    def predict_folds(self, data: Dataset, folds: Iterable[Fold]) -> Iterator[Floats]:
        X, targets, prepare = data.design(), data.targets(), self._features(data)
        width = self.count(data) + X.shape[1] + data.outputs
        for batch in in_batches(folds, lambda f: (len(f.train) + len(f.test)) * width, _BATCH):
            answers: dict[Fold, Floats] = {}
            for _, group in groupby(sorted(batch, key=_shape), _shape):
                alike = list(group)
                train, test, lambdas, starts = map(np.array, zip(*map(_parts, alike), strict=True))
                predict = _fit(
                    prepare(X[train], starts.tolist()), X[train], targets[train], lambdas
                )
                parts = np.array_split(test, 1 + test.size * width // (2 * _BATCH), axis=1)
                found = np.concatenate([predict(X[rows]) for rows in parts], 2)
                if data.classes:
                    found = found.clip(0) / found.clip(0).sum(-1, keepdims=True).clip(1)
                answers |= dict(zip(alike, found, strict=True))
            yield from (answers[fold][:, None] for fold in batch)


def _shape(fold: Fold) -> tuple[int, int, int]:
    return len(fold.train), len(fold.test), len(fold.lambdas)


def _parts(fold: Fold) -> tuple[Ints, Ints, Floats, int]:
    return fold.train, fold.test, fold.lambdas, fold.start


def _fit(expand: Expand, X: Floats, Y: Floats, lambdas: Floats) -> Callable[[Floats], Floats]:
    """A function from (folds, rows, inputs) to (folds, lambdas, rows, outputs)."""
    Z = expand(X)
    centre, mean = Z.mean(1, keepdims=True), Y.mean(1, keepdims=True)
    Z -= centre  # which leaves the bias free of the penalty
    axes = PrincipalAxes.of(Z, Y[..., 0])
    along = (Z @ axes.V).mT @ (Y - mean)  # (folds, axes, outputs)
    shrunk = along[:, None] / (axes.squares[:, None] + lambdas[..., None])[..., None]
    weights = axes.V[:, None] @ shrunk  # (folds, lambdas, features, outputs)
    bias = mean[:, None] - centre[:, None] @ weights
    return lambda new: expand(new)[:, None] @ weights + bias


@dataclass(frozen=True)
class Legendre(_LeastNorm):
    """A polynomial with the terms of `Linear`, in which each power is a Legendre polynomial.

    These need inputs from -1 to 1, and `scale` stretches the training rows' range to that. Beyond
    it they soar, so an exact fit is held level there.
    """

    degree: int
    lam: float = 0.0
    scale: bool = True

    def count(self, data: Dataset) -> int:
        return len(Terms.of(data, self.degree))

    def _features(self, data: Dataset) -> Prepare:
        terms = Terms.of(data, self.degree)
        factors = [[*Counter(term).items()] for term in terms]  # each an input and its power
        most = max(map(len, factors))
        inputs, powers = np.array([each + [(0, 0)] * (most - len(each)) for each in factors]).T

        def expand(impute: Scaler, low: Floats, high: Floats, reach: float, X: Floats) -> Floats:
            x = impute(X)
            if self.scale:
                x = (2 * x - low - high) / np.where(high > low, high - low, np.inf)
                x = x.clip(-reach, reach)
            # (powers, inputs, folds, rows)
            legendre = np.moveaxis(legvander(np.moveaxis(x, -1, 0), powers.max()), -1, 0)
            Z = legendre[powers[0], inputs[0]]
            for power, of in zip(powers[1:], inputs[1:], strict=True):
                Z *= legendre[power, of]
            return np.moveaxis(Z, 0, -1)

        def prepare(X: Floats, starts: Sequence[int]) -> Expand:
            x = (impute := Scaler.fit(X, scale=False))(X)
            is_exact = len(terms) + 1 >= X.shape[1]
            reach = 1 if is_exact else np.cosh(np.log(_LARGEST) / terms.degree)
            return partial(expand, impute, x.min(1, keepdims=True), x.max(1, keepdims=True), reach)

        return prepare


@dataclass(frozen=True)
class RandomFeatures(_LeastNorm):
    """A layer of ReLU units on standardised inputs, whose weights are random and never trained.

    One more unit leaves the others as they were.
    """

    units: int
    lam: float = 0.0
    seed: int = 0

    def count(self, data: Dataset) -> int:
        return self.units

    def _features(self, data: Dataset) -> Prepare:
        def expand(scaler: Scaler, w: Floats, X: Floats) -> Floats:
            net = scaler(X) @ w[:, :-1]
            net += w[:, -1:]
            return np.maximum(net, 0, out=net)

        def prepare(X: Floats, starts: Sequence[int]) -> Expand:
            inputs = X.shape[2]
            drawn = (np.random.default_rng([self.seed, _STREAM, start]) for start in starts)
            w = np.array([random.standard_normal((self.units, inputs + 1)) for random in drawn]).mT
            w[:, :-1] /= np.sqrt(inputs)  # so that the inputs together weigh as much as the bias
            w /= np.sqrt(self.units)  # and a lambda means about the same at any size
            return partial(expand, Scaler.fit(X), w)

        return prepare
