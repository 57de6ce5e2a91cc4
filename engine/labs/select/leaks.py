"""Three ways to find a signal in pure noise, each beside the right way. The truth is 0.5."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from engine.arrays import Floats, Ints
from engine.data.dataset import Dataset, Feature
from engine.evaluation.choice import Candidate
from engine.evaluation.cross_validation import validate
from engine.evaluation.folds import split_rows
from engine.evaluation.selection import nested
from engine.models.learner import Fold

LEAKS = ("best_score", "feature_choice", "repeated_rows")
MODELS, FEATURES, KEPT = 100, 1000, 20
TRUE_ERROR = 0.5  # of every model, since the labels are coin flips
_NOISE = tuple(Feature(f"x{i + 1}") for i in range(FEATURES))


def one_sample(n: int, folds: int | str, seed: int, sample: int) -> Floats:
    """(leaks, 2): the error reported by the wrong way and by the right way."""
    random = np.random.default_rng([seed, sample])
    y = random.integers(2, size=n)
    data = Dataset(random.normal(size=(n, FEATURES)), y, _NOISE, "classification", ("0", "1"))

    def error(learner: _TwoClassLearner, rows: Dataset) -> float:
        return float(validate(learner, rows, split_rows(rows, folds, sample)).errors[0])

    models = Candidate("one input each", _OneInput(), np.arange(float(MODELS)))
    found = nested(data, [models], folds, seed=sample)
    peeked = replace(data, X=data.X[:, _best_inputs(data.X, y)], features=_NOISE[:KEPT])
    copies = np.arange(n) // 2
    repeated = replace(data, X=data.X[:, :KEPT], features=_NOISE[:KEPT]).take(copies)
    return np.array(
        [
            [found.best_cv_error, found.nested_error],
            [error(_NearestMean(), peeked), error(_NearestMean(), data)],
            [error(_Neighbour(), repeated), error(_Neighbour(), replace(repeated, groups=copies))],
        ]
    )


@dataclass(frozen=True)
class _TwoClassLearner:
    """A learner without steps, for two classes."""

    lam: float = 0.0
    stages: tuple[int, ...] = (0,)

    def predict_folds(self, data: Dataset, folds: Iterable[Fold]) -> Iterator[Floats]:
        for fold in folds:
            predicted = self.predict(data.X, data.y[fold.train], fold)
            yield np.eye(2)[predicted.astype(int)].reshape(len(fold.lambdas), 1, -1, 2)

    def predict(self, X: Floats, y: Ints, fold: Fold) -> np.ndarray:
        raise NotImplementedError


class _OneInput(_TwoClassLearner):
    """The class whose mean is nearer on a single input. Its "lambda" is that input's number."""

    def predict(self, X: Floats, y: Ints, fold: Fold) -> np.ndarray:
        X = X[:, fold.lambdas.astype(int)]
        return _margins(X[fold.train], y, X[fold.test]).T > 0


class _NearestMean(_TwoClassLearner):
    """The class whose mean is nearer, on the inputs that tell most in the training rows."""

    def predict(self, X: Floats, y: Ints, fold: Fold) -> np.ndarray:
        X = X[:, _best_inputs(X[fold.train], y)]
        return _margins(X[fold.train], y, X[fold.test]).sum(1) > 0


class _Neighbour(_TwoClassLearner):
    """The class of the nearest training row."""

    def predict(self, X: Floats, y: Ints, fold: Fold) -> np.ndarray:
        known = X[fold.train]
        return y[(np.square(known).sum(1) - 2 * X[fold.test] @ known.T).argmin(1)]


def _class_means(X: Floats, y: Ints) -> Floats:
    members = np.eye(2)[y].T
    return members @ X / np.maximum(members.sum(1, keepdims=True), 1)


def _best_inputs(X: Floats, y: Ints) -> Ints:
    first, second = _class_means(X, y)
    return np.abs(second - first).argsort()[-KEPT:]


def _margins(X: Floats, y: Ints, new: Floats) -> Floats:
    """(new rows, inputs): positive where an input lies nearer the second class's mean."""
    first, second = _class_means(X, y)
    return (new - (first + second) / 2) * (second - first)
