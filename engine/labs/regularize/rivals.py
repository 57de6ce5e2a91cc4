"""The polynomials of other degrees that a fit is judged against."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from engine.arrays import Ints
from engine.errors import InputError
from engine.evaluation.folds import count_splits, split_rows
from engine.evaluation.rivals import Hypothesis, Tried
from engine.labs.regularize import plan
from engine.labs.regularize.path import Path
from engine.models.linear import Linear

DEGREES = (1, 2, 3, 5, 8)  # besides the next above the fit's own
# In the units of `plan.work`. The next degree says most, so it is tried at some cost.
_QUICK, _SLOW, _TOO_SLOW = plan.QUICK / 4, 3 * plan.QUICK, 12 * plan.QUICK
_FEWEST_ROWS = 1000  # to fit a rival to, where all would take too long
_FOLDS = 5  # for a rival, where the fit's own would take too long


@dataclass(frozen=True)
class Rival:
    """One degree, and how thoroughly it is tried."""

    model: Linear
    lambdas: Sequence[float]
    folds: int | str
    rows: int  # the most that it is fitted to
    work: float


def planned(path: Path) -> list[Rival]:
    own, rivals = path.settings.model(), []
    sizes = {len(own.terms(path.data))}
    for degree in sorted({*DEGREES, own.degree + 1}):
        model, is_next = replace(own, degree=degree), degree == own.degree + 1 <= DEGREES[-1]
        if (size := len(model.terms(path.data))) in sizes:
            continue
        sizes.add(size)
        if rival := _affordable(path, model, is_wanted=is_next or degree == 1):
            rivals.append(rival)
    return rivals


@lru_cache(maxsize=2)
def other_degrees(path: Path) -> tuple[Tried, ...]:
    """Turning lambda finds them here again."""
    tried = []
    for rival in planned(path):
        with suppress(InputError):  # as too many weights, or raw powers that are too alike
            tried.append(_tried(path, rival))
    return tuple(tried)


def _affordable(path: Path, model: Linear, is_wanted: bool) -> Rival | None:
    """Tried in full if that is quick; else on fewer folds, then lambdas, then rows."""
    data, stops, folds = path.data, path.stops["lam"], path.settings.folds or "loo"

    def rival(lambdas: Sequence[float], folds: int | str, rows: int = len(data)) -> Rival:
        fits = 1 if path.contest.world else 1 + count_splits(data, folds)
        return Rival(model, lambdas, folds, rows, fits * plan.work(model, data, len(lambdas), rows))

    # Other folds of rows in time order would test other rows.
    fewer = _FOLDS if data.time is None and count_splits(data, folds) > _FOLDS else folds
    plans = [
        rival(stops, folds),
        *(rival(each, fewer) for each in (stops, stops[1::2], stops[1::3])),
    ]
    quick = next((each for each in plans if each.work < _QUICK), None)
    if quick or not is_wanted:
        return quick
    least = plans[-1]
    while least.work > _SLOW and least.rows > _FEWEST_ROWS:
        least = rival(least.lambdas, fewer, max(round(least.rows // 2, -2), _FEWEST_ROWS))
    return least if least.work < _TOO_SLOW else None


def _tried(path: Path, rival: Rival) -> Tried:
    data, degree, seed = path.data, rival.model.degree, path.settings.seed
    own, its = (model.terms(data) for model in (path.settings.model(), rival.model))
    adds = "products of inputs" if its.has_products and not own.has_products else ""
    note = f"To be quick, degree {degree} was tried on {rival.rows:,} rows."
    named = [
        Hypothesis(
            f"degree {degree} with lambda {lam:g}",
            {"degree": degree, "lam": lam},
            adds,
            note if rival.rows < len(data) else "",
        )
        for lam in rival.lambdas
    ]
    priority = np.random.default_rng(seed).permutation(len(data))

    def some(rows: Ints) -> Ints:
        return np.sort(rows[priority[rows].argsort()[: rival.rows]])

    everything = some(np.arange(len(data)))
    if path.contest.world:
        return path.contest.fit(rival.model, named, everything)
    splits = ((some(train), test) for train, test in split_rows(data, rival.folds, seed))
    return path.contest.cross_validate(rival.model, named, splits, everything)
