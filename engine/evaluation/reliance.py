"""Which columns a model relies on, what its error would be without them, and what they do."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from engine.arrays import TINY, Floats
from engine.data.dataset import Dataset, Feature
from engine.evaluation.intervals import Interval, clusters, paired_interval
from engine.evaluation.metrics import row_losses
from engine.evaluation.scoring import BY_CLASS, Metric
from engine.evaluation.tested import Tested
from engine.models.families.model import Predictor

_MOST_SHUFFLED = 40  # columns: of more, those that go most closely with the predictions
_SHUFFLED_ROWS, _EFFECT_ROWS = 8000, 100  # in all columns together; and at each value of one
_FEWEST_LEADING, MOST_LEADING = 3, 5
_LEADING = 0.08  # of all the influence
_POINTS, _BINS = 12, 8


@dataclass(frozen=True, eq=False)
class Effect:
    """The mean prediction when every row is given one value of a column: its partial dependence."""

    feature: Feature
    values: Floats
    predictions: Floats  # (values, outputs)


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


def without_each(
    data: Dataset,
    columns: Sequence[str],
    estimate: Callable[[Dataset], Tested],
    found: Tested,
    metric: Metric,
) -> Iterator[Reliance]:
    """The report's own error and score, plus what a quick `estimate` loses without each column."""
    if not columns:
        return
    whole = estimate(data)
    handicap = whole.score(metric).value - found.score(metric).value
    for column in columns:
        less = estimate(data.without([column]))
        errors, together = (less.row_errors, whole.row_errors), (whole.fold_numbers, clusters(data))
        rise = paired_interval(*errors, *together, data.task)
        after, before = (row_losses(data, each.predictions, "squared") for each in (less, whole))
        is_clear = paired_interval(after, before, *together, "regression").low > 0
        error = np.clip(found.estimate.error + rise.error, 0, 1 if data.classes else np.inf)
        score = error**0.5 if metric.name == "rmse" else less.score(metric).value - handicap
        most = 1 if metric.name in BY_CLASS else np.inf
        yield Reliance(column, float(error), float(np.clip(score, 0, most)), rise, is_clear, None)
