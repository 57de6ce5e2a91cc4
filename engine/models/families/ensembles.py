"""Boosted trees and a forest, from scikit-learn, which is imported only when one is fitted."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from threadpoolctl import get_cached_controller

from engine.arrays import Floats, Ints
from engine.data.dataset import Dataset
from engine.data.scaling import Scaler
from engine.models.families.model import Model, OnNumbers, strongest_inputs, suits_logarithms
from engine.threads import check_cancelled

_MOST_BOOSTED_INPUTS = 150  # each costs time at every split, whether or not it is used
_LEAF, _LEAF_SHARE = 10, 0.05  # a boosted tree's smallest leaf: rows, or less in a tiny table
_ROWS_A_TREE = 30_000  # in a larger table, each tree of the forest gets a sample of its own
_FOREST_BYTES, _NODE_BYTES = 100e6, 64
_PRIOR_VOTE = 0.25  # of a tree's, for the classes' shares: it keeps every chance above 0
_FARTHEST = 1e30  # within the range of float32


@dataclass(frozen=True, kw_only=True)
class Boosted(Model):
    """Histogram gradient boosting. A step adds a tree, or one for each of many classes."""

    leaves: int = 14
    rate: float = 0.2
    median: bool = False  # whether to predict the typical target, and not the mean

    family, for_trees, most_numbers = "boosted", True, 25_000_000
    needs = ("sklearn.ensemble",)

    def _fit(self, train: Dataset) -> OnNumbers:
        import sklearn
        from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

        kind = HistGradientBoostingClassifier if train.classes else HistGradientBoostingRegressor
        model = kind(
            loss=self._loss(train),
            max_iter=self.steps[-1],
            learning_rate=self.rate,
            max_leaf_nodes=self.leaves,
            min_samples_leaf=min(_LEAF, int(_LEAF_SHARE * len(train)) + 1),
            # Without any penalty, a leaf of a rare class can take a step without bound.
            l2_regularization=0.001 if train.classes else 0,
            max_features=0.5,
            early_stopping=False,  # it would split the rows without regard to groups or time
            random_state=self.seed % 2**32,
        )
        kept = strongest_inputs(train, _MOST_BOOSTED_INPUTS)
        unit = 1 if train.classes else train.y.std()  # its gradients are float32
        with _one_thread(), sklearn.config_context(skip_parameter_validation=True):
            model.fit(train.X[:, kept], train.y if train.classes else train.y / unit)
        return partial(_staged, model, kept, self.steps, unit, len(train.classes))

    def _loss(self, train: Dataset) -> str:
        if train.classes:
            return "log_loss"
        if self.median:
            return "absolute_error"
        return "poisson" if suits_logarithms(train.y) else "squared_error"


def _one_thread() -> Any:
    """The pool has a thread for each core already."""
    return get_cached_controller().select(user_api="openmp").limit(limits=1)


def _staged(
    model: Any, kept: Ints, steps: tuple[int, ...], unit: float, classes: int, X: Floats
) -> Floats:
    with _one_thread():
        if len(steps) == 1:
            answers = [(model.predict_proba if classes else model.predict)(X[:, kept])]
        else:
            stages = (model.staged_predict_proba if classes else model.staged_predict)(X[:, kept])
            answers = [each for step, each in enumerate(stages, 1) if step in steps]
    if not classes:
        return unit * np.array(answers)[..., None]
    chances = np.zeros((len(steps), len(X), classes))  # a class may have had no training row
    chances[..., model.classes_] = answers
    return chances


@dataclass(frozen=True, kw_only=True)
class Forest(Model):
    """Extremely randomised trees, grown in full. For classes, each predicts their 0/1 columns."""

    trees: int = 40

    family, for_trees = "forest", True
    needs = ("sklearn.tree",)

    def _fit(self, train: Dataset) -> OnNumbers:
        import sklearn
        from sklearn.tree import ExtraTreeRegressor

        targets = np.eye(train.outputs)[train.y] if train.classes else train.y[:, None]
        mean, unit = targets.mean(0), 1 if train.classes else train.y.std()
        targets = (targets[:, 1:] - mean[1:] if train.outputs == 2 else targets - mean) / unit
        scaler, rows = Scaler.fit(train.X), min(len(train), _ROWS_A_TREE)
        X, random = _single(scaler, train.X), np.random.RandomState(self.seed % 2**32)
        size = self.trees * 2 * rows * (_NODE_BYTES + 8 * targets.shape[1])
        options = {
            "max_features": 0.5 if train.classes else 1.0,
            "min_samples_split": 2 + int(2 * size / _FOREST_BYTES),
            "random_state": random,
        }
        # The library's forest would take twice as long on a small table, in checking each tree.
        trees = []
        with sklearn.config_context(skip_parameter_validation=True):
            for _ in range(self.trees):
                check_cancelled()
                some = np.sort(random.permutation(len(X))[:rows]) if rows < len(X) else slice(None)
                tree = ExtraTreeRegressor(**options).fit(X[some], targets[some], check_input=False)
                trees.append(tree.tree_)
        votes = self.trees + _PRIOR_VOTE if train.classes else self.trees
        return partial(_averaged, trees, scaler, mean, unit / votes)


def _single(scaler: Scaler, X: Floats) -> Floats:
    """Trees work in float32, which would lose the hours of a date that was not centred."""
    return np.ascontiguousarray(scaler(X).clip(-_FARTHEST, _FARTHEST), np.float32)


def _averaged(trees: list[Any], scaler: Scaler, mean: Floats, share: float, X: Floats) -> Floats:
    X = _single(scaler, X)
    moves = share * sum(tree.predict(X).reshape(len(X), -1) for tree in trees)
    return (mean + (np.hstack([-moves, moves]) if len(mean) == 2 else moves))[None]
