"""A doubt about how the rows were split, which is settled by splitting them the other way too."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from engine.arrays import TINY, Ints
from engine.data.dataset import Dataset
from engine.errors import InputError
from engine.evaluation.findings.finding import Finding
from engine.evaluation.folds import most_folds, split_rows
from engine.evaluation.reliance import change, compare
from engine.evaluation.scoring import Metric
from engine.evaluation.splitters import Split
from engine.evaluation.tested import Tested
from engine.models.families.sizing import width_of

# Of five forward folds the last three learn from two thirds of the rows on average, as do three
# shuffled folds. Only they are compared, or having fewer rows would pass for a leak.
_FOLDS, _FORWARD, _COMPARED = 3, 5, 3
_FEWEST_ROWS = 30
_CELLS, _ROWS, _RUN = 200_000, (2000, 9000), 50  # a larger table is sampled, in runs of rows
_WORSE, _FAR_WORSE = 1.15, 1.4  # times the RMSE or the Brier score
_SLIGHT = 0.01  # of a guess's squared error, which no rise has to be judged by


@dataclass(frozen=True, eq=False)
class Doubt:
    kind: str
    column: str | None
    evidence: str
    advice: str
    other: Dataset  # the same rows, with the groups or the times that split them the other way
    ways: tuple[str, str]  # in words: the report's own, and the other
    remedy: Mapping[str, Any]  # none, if a difference would be no cause for suspicion
    waiver: Mapping[str, Any]

    def finding(self, measured: "BothWays | None" = None) -> Finding:
        said = ""
        if measured:
            said = f"{measured.sentence} "
            if self.remedy and not measured.is_clear:
                said += "The difference is small, or could be luck. "
        message = f"{self.evidence} {said}{self.advice}"
        suspect = bool(measured and measured.is_clear and self.remedy)
        cause = (self.column or "the rows' order") if suspect else ""
        return Finding(self.kind, self.column, message, suspect, cause, self.remedy, self.waiver)


@dataclass(frozen=True)
class BothWays:
    kind: str
    column: str | None
    error: float  # when the rows are split the other way, as is the next
    score: float
    is_worse: bool  # by enough to matter, and by more than the rows' luck
    is_clear: bool  # and not just by the luck of a few groups, or stretches of time
    sentence: str


def both_ways(
    data: Dataset,
    doubt: Doubt,
    estimate: Callable[[Dataset, list[Split]], Tested],
    found: Tested,
    metric: Metric,
    seed: int,
) -> BothWays | None:
    """None if the rows are too few to split. `found` is the report's own, which is more exact."""
    rows = _some_runs(data, doubt.other, seed)
    own, other = data.take(rows), doubt.other.take(rows)
    folds = _FOLDS if other.time is None else _FORWARD
    if len(rows) < _FEWEST_ROWS or min(most_folds(own), most_folds(other)) < _FOLDS:
        return None
    try:
        before = estimate(own, [*split_rows(own, _FOLDS, seed)])
        after = estimate(other, [*split_rows(other, min(folds, most_folds(other)), seed)])
    except InputError:  # forward in time, a group may have no other group before it
        return None
    if np.isnan([each.score(metric).value for each in (found, before, after)]).any():
        metric = Metric("error")  # no fold holds two classes to rank
    shown, judged = change(found, before, after, metric), after
    if other.time is not None:
        is_late = after.fold_numbers > after.fold_numbers.max() - _COMPARED
        judged = replace(after, fold_numbers=np.where(is_late, after.fold_numbers, -1))
    here, there = (figure(data, each) for each in (found.score(metric).value, shown.score))
    sentence = f"The {metric.words} is {here} {doubt.ways[0]}, and about {there} {doubt.ways[1]}."
    return BothWays(
        doubt.kind, doubt.column, shown.error, shown.score, *_judged(before, judged), sentence
    )


def figure(data: Dataset, value: float) -> str:
    return f"{value:.3f}" if data.classes else f"{float(f'{value:.3g}'):,.10g}"


def _judged(before: Tested, after: Tested) -> tuple[bool, bool]:
    """Whether the rows fare worse; and if so, whether by far or in most groups or stretches."""
    losses, apart = compare(before, after), replace(after.labels, groups=None, time=None)
    times = losses.after / max(losses.before, TINY)
    times = times if after.labels.classes else math.sqrt(times)  # in the target's own units
    if times < _WORSE or losses.rise < _SLIGHT * losses.guess:
        return False, False
    is_worse = losses.is_clear or compare(before, replace(after, labels=apart)).is_clear
    return is_worse, losses.is_clear or (is_worse and times >= _FAR_WORSE)


def _some_runs(data: Dataset, other: Dataset, seed: int) -> Ints:
    """Rows drawn one by one would lose their neighbours, and with them the leak."""
    count = int(np.clip(_CELLS // (width_of(data) * max(data.outputs - 1, 1)), *_ROWS))
    key = next(each for each in (other.time, other.groups, data.groups) if each is not None)
    run = np.arange(len(data)) // _RUN
    draw = np.random.default_rng([seed, 8]).random(run[-1] + 1)[run]
    return np.sort(key.argsort(kind="stable")[draw.argsort(kind="stable")[:count]])
