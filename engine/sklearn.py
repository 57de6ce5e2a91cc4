"""The engine's learners as scikit-learn estimators, for pipelines, searches, joblib and Dask."""

from dataclasses import replace
from numbers import Integral
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import check_array, check_random_state, check_X_y
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from engine.arrays import Floats
from engine.data.coerce import check_levels, read_inputs
from engine.data.dataset import Dataset
from engine.data.python_values import as_array, as_times, days, frame_columns, missing, unmasked
from engine.models.mlp import MLP
from engine.models.tree import Tree
from engine.models.tree.rules import leaf_rules, post_prune, predict_by_rules
from engine.models.tree.thresholds import Thresholds

__all__ = ["C45Classifier", "MLPClassifier", "MLPRegressor"]


class _Estimator(BaseEstimator):
    """Its parameters are those of the engine's learner, with `random_state` for `seed`.

    It reads X as `engine.cross_validate` does. A category that training did not see is missing.
    """

    _digits_are_codes = False

    def _keep(self, arguments: dict[str, Any]) -> None:
        for name in self._get_param_names():
            setattr(self, name, arguments[name])

    def _settings(self) -> dict[str, Any]:
        settings = self.get_params()
        state = settings.pop("random_state")
        seed = state if isinstance(state, Integral) else check_random_state(state).randint(2**31)
        return settings | {"seed": seed}

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def _training_rows(self, X: Any, y: Any) -> Dataset:
        """With y as it was given: a classifier has yet to make classes of it."""
        table = self._table(X, reset=True)
        X, features, self._levels = read_inputs(table, digits_are_codes=self._digits_are_codes)
        if y is not None and missing(np.asarray(unmasked(y)).ravel()).any():
            raise ValueError("Input y contains NaN or a masked value. Leave those rows out.")
        X, y = check_X_y(X, y, ensure_all_finite="allow-nan", estimator=self)
        return Dataset(X, y, features, "regression")

    def _new_rows(self, X: Any) -> Floats:
        check_is_fitted(self)
        return read_inputs(self._table(X, reset=False), self._levels)[0]

    def _table(self, X: Any, reset: bool) -> Any:
        """X with its shape and its names checked, and each column still of its own kind."""
        if frame_columns(X) is None:
            X = as_array(X, "X") if isinstance(X, list | tuple) else unmasked(X)
            X = check_array(X, dtype=None, ensure_all_finite=False, estimator=self)
        return validate_data(self, X, reset=reset, skip_check_array=True)


class _Classifier(ClassifierMixin):
    def predict(self, X: Any) -> Any:
        chances = self.predict_proba(X)
        return self.classes_[chances.argmax(1)]

    def _labelled(self, rows: Dataset) -> Dataset:
        check_classification_targets(rows.y)
        self.classes_, codes = np.unique(rows.y, return_inverse=True)
        return replace(rows, y=codes, task="classification", classes=tuple(map(str, self.classes_)))


class _MLP(_Estimator):
    def __init__(
        self,
        hidden: int | tuple[int, ...] = MLP.hidden,
        *,
        activation: str = MLP.activation,
        loss: str | None = MLP.loss,
        steps: int = MLP.steps,
        rate: float = MLP.rate,
        momentum: float = MLP.momentum,
        batch: int | None = MLP.batch,
        lam: float = MLP.lam,
        penalty: str = MLP.penalty,
        prior_mean: float = MLP.prior_mean,
        penalty_version: int = MLP.penalty_version,
        l1_share: float = MLP.l1_share,
        scale: bool = MLP.scale,
        dropout: float = MLP.dropout,
        input_noise: float = MLP.input_noise,
        random_state: Any = MLP.seed,
    ) -> None:
        self._keep(locals())

    def _train(self, data: Dataset) -> Self:
        check_levels(data.features)
        network = MLP(**self._settings()).fit(data)
        if network.diverged:
            raise ValueError(f"Training diverged at rate {self.rate}: use a lower rate.")
        self.network_, self._form = network, data.take(np.arange(0))
        return self

    def _outputs(self, X: Any) -> Floats:
        X = self._new_rows(X)
        return self.network_.predict(replace(self._form, X=X))


class MLPClassifier(_Classifier, _MLP):
    """`engine.MLP` for classes. The fitted network is `network_`.

    >>> X, y = [[0, 0], [0, 1], [1, 0], [1, 1]], ["same", "differ", "differ", "same"]
    >>> MLPClassifier(activation="tanh").fit(X, y).predict([[0, 1], [1, 1]]).tolist()
    ['differ', 'same']
    """

    def fit(self, X: Any, y: Any) -> Self:
        data = self._labelled(self._training_rows(X, y))
        if data.outputs < 2:
            raise ValueError("y holds one class, so there is nothing to tell apart.")
        return self._train(data)

    def predict_proba(self, X: Any) -> Floats:
        return self._outputs(X)


class MLPRegressor(RegressorMixin, _MLP):
    """`engine.MLP` for one number. The fitted network is `network_`.

    >>> X = np.linspace(-1, 1, 50)[:, None]
    >>> MLPRegressor(activation="tanh").fit(X, X[:, 0] ** 2).score(X, X[:, 0] ** 2) > 0.95
    True
    """

    def fit(self, X: Any, y: Any) -> Self:
        rows = self._training_rows(X, y)
        times = as_times(rows.y, "y")
        return self._train(replace(rows, y=rows.y.astype(float) if times is None else days(times)))

    def predict(self, X: Any) -> Floats:
        return self._outputs(X)[:, 0]


class C45Classifier(_Classifier, _Estimator):
    """`engine.Tree`. Text and categorical columns get a branch for each value, with no encoder.

    `rules_` has a rule for each leaf or, with `rules=True`, the post-pruned list that predicts.

    >>> X = [["sun", 30], ["sun", 25], ["rain", 28], ["rain", 12], ["sun", None]] * 2
    >>> tree = C45Classifier().fit(X, ["go", "go", "stay", "stay", "go"] * 2)
    >>> tree.predict([["rain", 20]]).tolist()
    ['stay']
    >>> print(tree.describe())
    if x1 = rain then stay
    if x1 = sun then go
    """

    _digits_are_codes = True

    def __init__(
        self,
        lam: float = Tree.lam,
        *,
        min_cases: int = 2,
        pruning: str = Tree.pruning,
        raising: bool = Tree.raising,
        rules: bool = Tree.rules,
        depth: int | None = Tree.depth,
        random_state: Any = Tree.seed,
    ) -> None:
        self._keep(locals())

    def fit(self, X: Any, y: Any) -> Self:
        tree, data = Tree(**self._settings()), self._labelled(self._training_rows(X, y))
        self.tree_, self._features, self._by_rules = tree.grow(data), data.features, tree.rules
        rules = leaf_rules(self.tree_)
        self.rules_ = post_prune(rules, data, tree.lam) if tree.rules else rules
        tests, thresholds = {c for rule in rules for c in rule.conditions}, Thresholds(data)
        self._rounded = {test: thresholds.rounded(test) for test in tests}
        return self

    def predict_proba(self, X: Any) -> Floats:
        X = self._new_rows(X)
        if self._by_rules:
            return predict_by_rules(self.rules_, X)
        return self.tree_.answer(X)

    def describe(self) -> str:
        """The rules, one to a line."""
        check_is_fitted(self)
        short = (
            replace(r, conditions=tuple(self._rounded[c] for c in r.conditions))
            for r in self.rules_
        )
        return "\n".join(rule.show(self._features, self.classes_.tolist()) for rule in short)
