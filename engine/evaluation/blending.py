"""Choosing among models and their blend, from predictions on rows that they had not seen."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.arrays import TINY, Floats, Ints
from engine.data.dataset import Dataset
from engine.evaluation.metrics import alarms_at
from engine.evaluation.scoring import OF_ANSWERS, Metric
from engine.models.families.model import Model
from engine.models.families.recipe import Recipe

_LEAST_WEIGHT = 0.03  # a model with less is not worth fitting again
_SHARPNESS = (1.25, 1.5, 2, 3)
_SHARPENING_GAIN = 0.01  # of the loss
_HIGHEST = 0.9999  # threshold
_AS_GOOD = 0.005  # of the loss: a blend must gain more than this over a single model


@dataclass(frozen=True)
class Goal:
    """What the user wants of the predictions."""

    metric: Metric  # that the choice of a model goes by
    cost: float | None = None  # of a missed positive, in false alarms
    threshold: float | None = None  # the chance above which a row is called positive

    def proper(self, data: Dataset) -> Metric:
        """What lambdas and steps go by. A ranking or a count of mistakes ignores the chances."""
        return self.metric if self.metric.name in ("mae", "log-loss") else Metric.squared(data)

    def favour(self, rows: Dataset, predictions: Floats) -> tuple[float, ...]:
        positive = self.metric.positive
        if positive is not None and (self.cost or self.threshold):
            members, chances = rows.y == positive, predictions[:, positive]
            threshold = self.threshold or _cheapest(chances, members, self.cost or 1)
            pair = threshold, round(1 - threshold, 12)
            return pair if positive else pair[::-1]
        if self.metric.name == "balanced-error":  # each class counts the same, however rare
            counts = np.bincount(rows.y, minlength=rows.outputs)
            return tuple(_rounded(len(rows) / max(count, 1)) for count in counts.tolist())
        return ()


@dataclass(frozen=True, eq=False)
class Evidence:
    """What one choice is made from."""

    rows: Dataset
    trials: Ints  # (rows,): rows with one number were predicted by the same fits
    models: Sequence[Model]  # the simplest first, which is the baseline
    predictions: Sequence[Floats]  # for each model, (rows, outputs)

    def answers(self, recipe: Recipe) -> Floats:
        return recipe.combine([self.predictions[self.models.index(m)] for m in recipe.members])


def alone(evidence: Evidence, goal: Goal, index: int) -> Recipe:
    recipe = Recipe((evidence.models[index],))
    return _deciding(evidence, goal, recipe) if index else recipe


def blend(evidence: Evidence, goal: Goal) -> Recipe:
    """The weights, none negative and summing to 1, that leave the least squared error."""
    from scipy.optimize import nnls

    rows = evidence.rows
    targets = np.eye(rows.outputs)[rows.y] if rows.classes else rows.y[:, None]
    misses = np.array([(each - targets).ravel() for each in evidence.predictions]).T
    misses /= math.sqrt(np.square(misses).sum(0).min()) + TINY**0.25
    # A last row asks for the weights' sum. However far it falls short of 1, their ratios are best.
    wanted = np.append(np.zeros(len(misses)), 1)
    weights = nnls(np.vstack([misses, np.ones(misses.shape[1])]), wanted, maxiter=1000)[0]
    kept = np.flatnonzero(weights >= min(_LEAST_WEIGHT * weights.sum(), weights.max()))
    percents = np.diff(np.round(100 * weights[kept].cumsum() / weights[kept].sum()), prepend=0)
    recipe = Recipe(
        tuple(evidence.models[i] for i in kept.tolist()), tuple((percents / 100).tolist())
    )
    if rows.classes:
        tried = [recipe, *(replace(recipe, sharpness=power) for power in _SHARPNESS)]
        losses = np.array([goal.proper(rows).losses(rows, evidence.answers(r)) for r in tried])
        losses[0] *= 1 - _SHARPENING_GAIN
        recipe = tried[losses.argmin()]
    return _deciding(evidence, goal, recipe)


def best(evidence: Evidence, goal: Goal, recipes: Sequence[Recipe]) -> Recipe:
    """The simplest that is as good as any."""
    rows, answers = evidence.rows, [evidence.answers(recipe) for recipe in recipes]
    proper = goal.proper(rows)
    pairs = zip(recipes, answers, strict=True)
    judged = [r.votes(a) if goal.metric.name in OF_ANSWERS else a for r, a in pairs]
    standing = np.arange(len(recipes))
    for metric, each in ((goal.metric, judged), (proper, answers)):  # the second breaks ties
        losses = np.array([metric.losses(rows, each[i], evidence.trials) for i in standing])
        standing = standing[~(losses > losses.min() * (1 + _AS_GOOD))]
    return recipes[standing[0]]


def _deciding(evidence: Evidence, goal: Goal, recipe: Recipe) -> Recipe:
    return replace(recipe, favour=goal.favour(evidence.rows, evidence.answers(recipe)))


def _cheapest(chances: Floats, members: np.ndarray, cost: float) -> float:
    """Of the thresholds that cost least, give or take luck, the nearest to the ideal one.

    Were the chances true, a row would be worth an alarm from 1 / (1 + cost).
    """
    from_ideal = np.linspace(-7, 7, 141)  # in log odds
    thresholds = 1 / (1 + cost * np.exp(-from_ideal))
    caught, alarms = alarms_at(chances, members, thresholds)
    missed, false = members.sum() - caught, alarms - caught
    costs = cost * missed + false
    least = costs.argmin()
    luck = np.sqrt(cost**2 * np.abs(missed - missed[least]) + np.abs(false - false[least]))
    nearest = np.where(costs <= costs[least] + luck, np.abs(from_ideal), np.inf).argmin()
    return min(_rounded(thresholds[nearest]), _HIGHEST)


def _rounded(value: float) -> float:
    return float(f"{value:.3g}")
