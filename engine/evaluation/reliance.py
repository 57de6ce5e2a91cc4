"""Which columns a model relies on, what its error would be without them, and what they do."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from engine.arrays import TINY, Floats
from engine.data.dataset import Dataset, Feature
from engine.evaluation.intervals import Interval, clusters, paired_interval
from engine.evaluation.metrics import row_losses
from engine.evaluation.scoring import BY_CLASS, Metric
from engine.evaluation.tested import Tested
from engine.models.baseline import best_constant
from engine.models.families.model import Predictor

_MOST_SHUFFLED = 40  # columns: of more, those that go most closely with the predictions
_SHUFFLED_ROWS, _EFFECT_ROWS = 8000, 100  # in all columns together; and at each value of one
_FEWEST_LEADING, MOST_LEADING = 3, 5
_LEADING = 0.08  # of all the influence
_POINTS, _BINS = 12, 8
# A result hangs on columns if, without them, it loses so much of its gain on a guess or its squared
# error grows so many times; and if each of them costs so many times what any other column does.
_LOST, _MULTIPLIED, _STANDS_OUT = 0.25, 3, 1.5
_PLAIN = 10  # times the squared error: no luck, although a long tail may fail the test


@dataclass(frozen=True, eq=False)
class Effect:
    """The mean prediction when every row is given one value of a column: its partial dependence."""

    feature: Feature
    values: Floats
    predictions: Floats  # (values, outputs)


@dataclass(frozen=True)
class Losses:
    """The squared error or Brier score of two quick estimates, and of a guess, on the same rows."""

    before: float
    after: float
    guess: float
    is_clear: bool  # whether it rose by more than luck

    @property
    def rise(self) -> float:
        return self.after - self.before

    @property
    def share_lost(self) -> float:
        """Of the gain on a guess."""
        return self.rise / max(self.guess - self.before, TINY)


@dataclass(frozen=True)
class Change:
    """What the report's figures would be if its table, or its folds, were changed."""

    error: float
    score: float
    rise: Interval  # of the error
    losses: Losses


@dataclass(frozen=True)
class Lean:
    """The few columns that a result hangs on, and the result without them."""

    columns: tuple[str, ...]
    error_without: float
    score_without: float


@dataclass(frozen=True, eq=False)
class Reliance:
    column: str
    error_without: float
    score_without: float
    rise: Interval  # of the error
    is_clear: bool  # whether the stated chances or numbers are worse by more than luck
    effect: Effect | None  # a text has none

    def results(self) -> dict[str, Any]:
        effect = None
        if self.effect:
            feature, values = self.effect.feature, self.effect.values
            shown = [*map(feature.show, values)] if feature.levels or feature.is_date else values
            effect = {"values": shown, "predictions": self.effect.predictions}
        return vars(self) | {"rise": self.rise._asdict(), "effect": effect}


def influences(predict: Predictor, rows: Dataset, seed: int) -> dict[str, float]:
    """Each column's share of how far predictions move when it is shuffled, the largest first.

    The model has not seen these rows, so what it has merely memorised counts for little.
    """
    random = np.random.default_rng([seed, 11])
    rows = rows.take(random.permutation(len(rows))[:_SHUFFLED_ROWS])
    usual, columns = predict(rows), np.arange(len(rows.features))
    if len(columns) > _MOST_SHUFFLED:
        closeness = np.array([_closeness(values, usual) for values in rows.X.T])
        columns = np.argsort(-closeness, kind="stable")[:_MOST_SHUFFLED]
    some = np.arange(min(_SHUFFLED_ROWS // len(columns), 4 * len(rows))) % len(rows)
    copies, others = rows.take(np.tile(some, len(columns))), random.choice(len(rows), len(some))
    for j, block in zip(columns, np.split(copies.X, len(columns)), strict=True):
        block[:, j] = rows.X[others, j]
    moved = predict(copies).reshape(len(columns), len(some), -1) - usual[some]
    sizes = np.square(moved).sum((1, 2))
    ranked = (at for at in np.argsort(-sizes, kind="stable") if sizes[at] > 0)
    return {rows.features[columns[at]].name: float(sizes[at] / sizes.sum()) for at in ranked}


def _closeness(values: Floats, predictions: Floats) -> float:
    """The spread of the mean prediction over a few ranges of a column."""
    values = np.nan_to_num(values, nan=-np.inf)
    ordered = np.sort(values)
    cell = np.searchsorted(np.unique(ordered[:: len(values) // _BINS + 1]), values)
    counts, centred = np.bincount(cell) + TINY, predictions - predictions.mean(0)
    return float(sum((np.square(np.bincount(cell, each)) / counts).sum() for each in centred.T))


def leading(influence: dict[str, float]) -> list[str]:
    count = sum(1 for share in influence.values() if share >= _LEADING)
    return [*influence][: min(max(count, _FEWEST_LEADING), MOST_LEADING)]


def effect_of(predict: Predictor, rows: Dataset, data: Dataset, column: str) -> Effect | None:
    """At a category's commonest levels in `data`, or along a number's quantiles."""
    j = [feature.name for feature in data.features].index(column)
    feature, known = data.features[j], data.X[~np.isnan(data.X[:, j]), j]
    if feature.is_text or not len(known):
        return None
    values, counts = np.unique(known, return_counts=True)
    if feature.levels:
        values = values[np.sort(np.argsort(-counts, kind="stable")[:_POINTS])]
    elif len(values) > 2 * _POINTS:
        values = np.unique(np.quantile(known, np.linspace(0.02, 0.98, _POINTS), method="nearest"))
    some = np.arange(len(rows))[:: len(rows) // _EFFECT_ROWS + 1]
    copies = rows.take(np.tile(some, len(values)))
    copies.X[:, j] = values.repeat(len(some))
    if feature.levels:  # a snapshot need not carry a million names
        feature = replace(feature, levels=tuple(map(feature.show, values)), common=None)
        values = np.arange(len(values), dtype=float)
    return Effect(feature, values, predict(copies).reshape(len(values), len(some), -1).mean(1))


def compare(before: Tested, after: Tested) -> Losses:
    data, tested = after.labels, (after.fold_numbers >= 0) & (before.fold_numbers >= 0)
    guess = np.tile(best_constant(data, data.y[tested]), (len(data), 1))
    old, new, guessed = (
        np.where(tested, row_losses(data, predictions, "squared"), np.nan)
        for predictions in (before.predictions, after.predictions, guess)
    )
    is_clear = paired_interval(new, old, after.fold_numbers, clusters(data), "regression").low > 0
    means = np.nanmean([old, new, guessed], 1).tolist()
    return Losses(means[0], means[1], means[2], is_clear)


def change(found: Tested, before: Tested, after: Tested, metric: Metric) -> Change:
    """The report's own error and score, moved by as much as a quick estimate's are."""
    data, three = after.labels, (found, before, after)
    together = after.fold_numbers, clusters(data)
    rise = paired_interval(after.row_errors, before.row_errors, *together, data.task)
    error = _moved(*(each.estimate.error for each in three))
    loss = _moved(*(metric.loss_of(each.score(metric).value) for each in three))
    if metric.name in (*BY_CLASS, "error"):
        loss = min(loss, 1)
    score = error**0.5 if metric.name == "rmse" else metric.loss_of(loss)
    return Change(min(error, 1) if data.classes else error, score, rise, compare(before, after))


def _moved(own: float, before: float, after: float) -> float:
    """A rise is added. A fall is taken in proportion, so that it cannot pass 0."""
    return own * after / before if after < before else own + after - before


def hangs_on(without: Losses, count: int, others: Sequence[Losses]) -> bool:
    """Whether a result hangs on `count` columns, given what it loses without each other one."""
    is_large = without.share_lost >= count * _LOST or without.after >= _MULTIPLIED * without.before
    stands_out = all(without.rise / count >= _STANDS_OUT * each.rise for each in others)
    is_clear = without.is_clear or without.after >= _PLAIN * without.before
    return is_clear and is_large and stands_out
