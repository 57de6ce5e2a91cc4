"""scikit-learn's estimators as learners. Nothing is imported from it until one is given."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from engine.arrays import Floats, Ints
from engine.data.dataset import Dataset
from engine.data.python_values import as_array, as_times, count_rows, unmasked
from engine.data.scaling import Scaler
from engine.errors import InputError
from engine.models.baseline import Baseline
from engine.models.learner import Fold, Learner


@dataclass(frozen=True, eq=False)
class SklearnAdapter:
    """An estimator, or a function from lambda to an estimator. Each fit is of a fresh clone.

    It sees `X` and `y` as the user gave them, so that it can name columns and classes. Without
    them it sees the data set's 0/1 coding, with gaps filled by the training rows' means.
    """

    model: Any
    X: Any = None
    y: Any = None
    lam: float = 0.0
    stages: tuple[int, ...] = (0,)

    def predict_folds(self, data: Dataset, folds: Iterable[Fold]) -> Iterator[Floats]:
        from sklearn.base import clone

        whole = self._whole(data)
        for fold in folds:
            if data.task == "classification" and not np.ptp(data.y[fold.train]):
                # Many classifiers refuse a single class, and none could answer anything else.
                yield from Baseline().predict_folds(data, [fold])
                continue
            X, y, test = self._rows(*whole, fold)
            fits = (clone(self.at(lam)).fit(X, y) for lam in fold.lambdas)
            seen = np.unique(data.y[fold.train])
            yield np.array([predictions_of(fit, test, data, seen) for fit in fits])[:, None]

    def at(self, lam: float) -> Any:
        if takes_lambda(self):
            return self.model(float(lam))
        if lam != self.lam:
            raise InputError(
                f"{type(self.model).__name__} has no lambda. Leave lambdas out, or pass a "
                "function that makes the estimator, such as lambda lam: Ridge(alpha=lam)."
            )
        return self.model

    def task(self) -> str | None:
        """What the estimator takes a single column of targets to be."""
        from sklearn.base import is_classifier, is_regressor

        estimator = self._example
        if not hasattr(estimator, "predict") or not hasattr(estimator, "__sklearn_tags__"):
            raise InputError(f"{estimator!r} is not a scikit-learn classifier or regressor.")
        if is_regressor(estimator):
            return "regression"
        return "classification" if is_classifier(estimator) and np.ndim(self.y) == 1 else None

    @cached_property
    def pairwise(self) -> bool:
        """Whether X compares each row with each other, as a precomputed kernel does."""
        from sklearn.utils import get_tags

        if not get_tags(self._example).input_tags.pairwise:
            return False
        if np.shape(self.X) != (count_rows(self.X),) * 2:
            raise InputError(
                f"A precomputed kernel or distance is a square X, not {np.shape(self.X)}."
            )
        return True

    @property
    def _example(self) -> Any:
        return self.at(1.0) if takes_lambda(self) else self.model

    def _rows(self, X: Any, y: Any, fold: Fold) -> tuple[Any, Any, Any]:
        """The training inputs, the training targets and the test inputs."""
        from sklearn.utils import _safe_indexing as take  # public, despite its name

        train, test = take(X, fold.train), take(X, fold.test)
        if self.X is None:
            impute = Scaler.fit(train, scale=False)
            train, test = impute(train), impute(test)
        elif self.pairwise:  # every row is compared with the training rows alone
            train, test = take(train, fold.train, axis=1), take(test, fold.train, axis=1)
        return train, take(y, fold.train), test

    def _whole(self, data: Dataset) -> tuple[Any, Any]:
        """X and y in a form that rows can be taken from."""
        from sklearn.utils import indexable

        if self.X is None:
            return data.design(), data.y
        X, y = indexable(self.X, self.y)
        if self.pairwise and isinstance(X, list | tuple):
            X = np.array(X)
        # Errors are in days, where an estimator would count a duration's own units.
        timed = data.task == "regression" and as_times(as_array(y, "y").ravel(), "y") is not None
        return X, data.y if timed else y


def as_learner(model: Any, X: Any = None, y: Any = None) -> Learner:
    if isinstance(model, type):
        raise InputError(f"Pass a model, not its class: {model.__name__}(), with the brackets.")
    if hasattr(model, "predict_folds"):
        return model
    if hasattr(model, "fit") or callable(model):
        return SklearnAdapter(model, unmasked(X), y, lam=0.0 if hasattr(model, "fit") else 1.0)
    raise InputError(
        f"The model is MLP(), Linear(), Tree() or a scikit-learn estimator, not {model!r}."
    )


def takes_lambda(learner: Learner) -> bool:
    return not (isinstance(learner, SklearnAdapter) and hasattr(learner.model, "fit"))


def predictions_of(fit: Any, X: Any, data: Dataset, seen: Ints) -> Floats:
    """(rows, outputs). `predict` decides the class, even where `predict_proba` disagrees.

    `seen` has the codes of the classes that it was fitted to, in its own order.
    """
    guess = np.asarray(fit.predict(X))
    if data.task != "classification":
        return guess.reshape(len(guess), -1).astype(float)
    if not hasattr(fit, "classes_"):
        raise InputError(f"{type(fit).__name__} is no classifier. Pass task='regression'.")
    certain = guess.reshape(-1, 1) == np.asarray(fit.classes_)
    chances = fit.predict_proba(X) if hasattr(fit, "predict_proba") else certain
    agrees = chances.argmax(1) == certain.argmax(1)
    predictions = np.zeros((len(guess), data.outputs))
    predictions[:, seen] = np.where(agrees[:, None], chances, certain)
    return predictions
