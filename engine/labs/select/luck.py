"""The whole search again on many samples, to see what its lowest error is worth on average."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain, count, islice

import numpy as np

from engine.arrays import Floats, Ints
from engine.data.dataset import Dataset, join
from engine.data.worlds import World
from engine.evaluation.folds import count_splits, most_folds, split_rows
from engine.evaluation.metrics import row_errors
from engine.evaluation.selection import nested
from engine.evaluation.splitters import Split
from engine.labs.common.sample import MOST_BY_DEFAULT, some_rows
from engine.labs.common.simulation import FEWEST_SAMPLES
from engine.labs.select.search import MOST_INNER_ROWS, affordable
from engine.labs.select.settings import Settings

_USUAL_SAMPLES = 80  # which show the default's bias at five standard errors, in a few seconds
_PARTS = 5  # of a file: each in turn stands in for the truth
_MOST_ROWS, _MOST_JUDGES = 500, 2000  # of a file's rows in one sample: to search, and to judge
_FIRST_STREAM = 2  # a world's first two give the lab's own rows and its test set
# What the default search has, for judging the cost of others. Each fit has an overhead, in rows.
_USUAL_ROWS, _USUAL_INPUTS, _USUAL_FOLDS, _USUAL_UNIT_STEPS, _OVERHEAD = 60, 8, 5, 2000, 200
_AXIS_COSTS = {"steps": 1, "hidden": 7, "degree": 2, "leaf": 2}


@dataclass(frozen=True)
class Repeat:
    """One search, on a sample of its own."""

    rows: int
    lam: float  # these two name its choice
    level: int
    lowest: float  # of the candidates' cross-validation errors
    nested: float
    true: float  # the chosen model's error: in truth or, on a file, on rows that had no say


# The rows to search, the rows to judge the choice on, and the error of predictions for those.
Draw = tuple[Dataset, Dataset, Callable[[Floats], Floats]]


def usual_samples(data: Dataset, world: World | None, settings: Settings) -> int:
    """As many as take about as long as the default, and enough to judge by if that is bearable."""
    rows = len(data) if world else min(len(data), affordable(data, _MOST_ROWS))
    cost = (rows + _OVERHEAD) / (_USUAL_ROWS + _OVERHEAD) * MOST_BY_DEFAULT / affordable(data)
    cost *= _AXIS_COSTS[str(settings.axis)]
    if settings.axis == "degree":  # Newton's method
        cost *= (len(data.design_names()) / _USUAL_INPUTS) ** 2
    cost *= max(count_splits(data, settings.folds) / _USUAL_FOLDS, 1) ** 1.2
    cost *= max((settings.steps or 0) * (settings.hidden or 4) / _USUAL_UNIT_STEPS, 1) ** 0.5
    affords = int(_USUAL_SAMPLES / max(cost, 1))
    return max(affords, FEWEST_SAMPLES if affords > 2 else 2)


def repeats(data: Dataset, world: World | None, settings: Settings) -> Iterator[Repeat]:
    """Raises InputError if a part of the file has too few rows or groups for a search."""
    candidates, levels = settings.grid(data.task)
    total, seed = settings.samples or 0, settings.seed
    draws = _from_world(world, len(data), seed) if world else _from_file(data, total, seed)
    for rows, judges, error_of in islice(draws, total):
        folds = settings.folds if settings.folds == "loo" else min(settings.folds, most_folds(rows))
        inner, rule = affordable(rows, MOST_INNER_ROWS), str(settings.rule)
        found = nested(rows, candidates, folds, rule=rule, most_inner_rows=inner, seed=seed)
        choice, both = found.choice, join([rows, judges])
        true = error_of(choice.predict(both, *np.split(np.arange(len(both)), [len(rows)])))
        level = levels[candidates.index(choice.candidate) + choice.cell[1]]
        errors = (found.best_cv_error, found.nested_error, float(true.mean()))
        yield Repeat(len(rows), choice.lam, level, *errors)


def _from_world(world: World, n: int, seed: int) -> Iterator[Draw]:
    for stream in count(_FIRST_STREAM):
        yield world.sample(n, seed, stream), world.population, world.true_error


def _from_file(data: Dataset, total: int, seed: int) -> Iterator[Draw]:
    def thinned(rows: Ints, most: int, turn: int) -> Dataset:
        return some_rows(data.take(rows), min(len(rows), most), seed + turn)

    for turn, (train, test) in enumerate(_splits(data, total, seed)):
        judges = thinned(test, _MOST_JUDGES, turn)
        yield (
            thinned(train, affordable(data, _MOST_ROWS), turn),
            judges,
            partial(row_errors, judges),
        )


def _splits(data: Dataset, total: int, seed: int) -> Iterator[Split]:
    """Shuffled anew again and again. Time has only one order, so there the present moves on."""
    if data.time is None:
        parts = min(_PARTS, most_folds(data))
        return chain.from_iterable(split_rows(data, parts, each) for each in count(seed))
    forward = list(split_rows(data, min(2 * total, most_folds(data)), seed))
    return iter(forward[len(forward) // 2 :])  # the earlier ones have too little past
