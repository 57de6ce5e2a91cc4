"""The engine's learners as scikit-learn estimators, for pipelines, searches, joblib and Dask."""

from dataclasses import replace
from numbers import Integral, Real
from typing import Any, Self

import numpy as np

from engine.arrays import Floats
from engine.data.dataset import Dataset, Feature
from engine.models.mlp import MLP
from engine.models.tree import Tree
from engine.models.tree.rules import leaf_rules, post_prune, predict_by_rules

try:
    from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
    from sklearn.utils import _safe_indexing, check_array, check_random_state
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import check_is_fitted, validate_data
except ImportError as error:
    raise ImportError(
        "engine.sklearn needs scikit-learn 1.6 or later: pip install 'overfit-tui[sklearn]'"
    ) from error

__all__ = ["C45Classifier", "MLPClassifier", "MLPRegressor"]


class _Estimator(BaseEstimator):
    """Its parameters are those of the engine's learner, with `random_state` for `seed`."""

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
        tags.input_tags.allow_nan = True
        return tags


class _Classifier(ClassifierMixin):
    def predict(self, X: Any) -> Any:
        chances = self.predict_proba(X)
        return self.classes_[chances.argmax(1)]

    def _examples(self, X: Floats, y: Any, features: tuple[Feature, ...]) -> Dataset:
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        return Dataset(X, codes, features, "classification", tuple(map(str, self.classes_)))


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
        random_state: Any = MLP.seed,
    ) -> None:
        self._keep(locals())

    def _checked(self, *arrays: Any, **options: Any) -> Any:
        return validate_data(self, *arrays, dtype=float, ensure_all_finite="allow-nan", **options)

    def _train(self, data: Dataset) -> Self:
        network = MLP(**self._settings()).fit(data)
        if network.diverged:
            raise ValueError(f"Training diverged at rate {self.rate}: use a lower rate.")
        self.network_, self._form = network, data.take(np.arange(0))
        return self

    def _outputs(self, X: Any) -> Floats:
        check_is_fitted(self)
        return self.network_.predict(replace(self._form, X=self._checked(X, reset=False)))


class MLPClassifier(_Classifier, _MLP):
    """`engine.MLP` for classes. The fitted network is `network_`.

    >>> X, y = [[0, 0], [0, 1], [1, 0], [1, 1]], ["same", "differ", "differ", "same"]
    >>> MLPClassifier(activation="tanh").fit(X, y).predict([[0, 1], [1, 1]]).tolist()
    ['differ', 'same']
    """

    def fit(self, X: Any, y: Any) -> Self:
        X, y = self._checked(X, y)
        data = self._examples(X, y, _numbers(X))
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
        X, y = self._checked(X, y, y_numeric=True)
        return self._train(Dataset(X, y.astype(float), _numbers(X), "regression"))

    def predict(self, X: Any) -> Floats:
        return self._outputs(X)[:, 0]


class C45Classifier(_Classifier, _Estimator):
    """`engine.Tree`. Text and categorical columns get a branch for each value, with no encoder.

    NaN and None are missing, and so is a category that training did not see. `rules_` has a rule
    for each leaf or, with `rules=True`, the post-pruned list that then predicts.

    >>> X = [["sun", 30], ["sun", 25], ["rain", 28], ["rain", 12], ["sun", None]] * 2
    >>> tree = C45Classifier().fit(X, ["go", "go", "stay", "stay", "go"] * 2)
    >>> tree.predict([["rain", 20]]).tolist()
    ['stay']
    >>> print(tree.describe())
    if x1 = rain then stay
    if x1 = sun then go
    """

    def __init__(
        self,
        lam: float = Tree.lam,
        *,
        min_cases: int = 2,
        pruning: str = Tree.pruning,
        raising: bool = Tree.raising,
        rules: bool = Tree.rules,
        random_state: Any = Tree.seed,
    ) -> None:
        self._keep(locals())

    def fit(self, X: Any, y: Any) -> Self:
        X, tree = _keeping_types(X), Tree(**self._settings())
        table, y = validate_data(self, X, y, dtype=None, ensure_all_finite=False)
        declared = {i for i, kind in enumerate(getattr(X, "dtypes", ())) if str(kind) == "category"}
        self.categories_ = {
            i: sorted({v for v in column if isinstance(v, str | Real) and v == v}, key=str)
            for i, column in enumerate(table.T)
            if i in declared or _holds_text(column)
        }
        features = list(_numbers(table, getattr(self, "feature_names_in_", None)))
        for i, levels in self.categories_.items():
            features[i] = Feature(features[i].name, tuple(map(str, levels)))
        data = self._examples(self._coded(X, table), y, tuple(features))
        self.tree_, self._features, self._by_rules = tree.grow(data), data.features, tree.rules
        rules = leaf_rules(self.tree_)
        self.rules_ = post_prune(rules, data, tree.lam) if tree.rules else rules
        return self

    def predict_proba(self, X: Any) -> Floats:
        check_is_fitted(self)
        X = _keeping_types(X)
        X = self._coded(X, validate_data(self, X, reset=False, dtype=None, ensure_all_finite=False))
        if self._by_rules:
            return predict_by_rules(self.rules_, X)
        return self.tree_.answer(X)

    def describe(self) -> str:
        """The rules, one to a line."""
        check_is_fitted(self)
        return "\n".join(rule.show(self._features, self.classes_.tolist()) for rule in self.rules_)

    def _coded(self, X: Any, table: Any) -> Floats:
        coded = np.empty(table.shape)
        for i, levels in self.categories_.items():
            codes = {level: code for code, level in enumerate(levels)}
            coded[:, i] = [codes.get(value, np.nan) for value in table[:, i]]
        if numeric := [i for i in range(table.shape[1]) if i not in self.categories_]:
            # A data frame's own columns say what its missing numbers look like.
            numbers = _safe_indexing(X if hasattr(X, "dtypes") else table, numeric, axis=1)
            coded[:, numeric] = check_array(numbers, dtype=float, ensure_all_finite="allow-nan")
        return coded


def _numbers(X: Any, names: Any = None) -> tuple[Feature, ...]:
    numbered = (f"x{i + 1}" for i in range(X.shape[1]))
    return tuple(map(Feature, numbered if names is None else names))


def _keeping_types(X: Any) -> Any:
    """Numpy would turn the numbers in a list of mixed rows into text."""
    return np.array(X, object) if isinstance(X, list | tuple) else X


def _holds_text(column: Any) -> bool:
    return column.dtype.kind in "OU" and any(isinstance(value, str) for value in column)
