"""Linear, polynomial and logistic fits along the whole path of lambdas."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from engine.data.dataset import Dataset, join
from engine.data.loading import load_table
from engine.errors import InputError
from engine.evaluation.overfitting import judge
from engine.evaluation.rivals import Tried
from engine.labs.common.lab import Lab
from engine.labs.regularize import plan, rivals
from engine.labs.regularize.leave_one_out import with_leave_one_out
from engine.labs.regularize.path import Path, find_path
from engine.labs.regularize.settings import SYNONYMS, Settings
from engine.labs.regularize.snapshot import Run
from engine.models.linear.basis import IllConditioned
from engine.models.linear.translation import translate

_MOST_SHOWN = 1000  # rows: more would only fill the plot in
_SEPARABLE = (
    "The classes can be separated, wholly or in part, so at lambda 0 no weights are best: larger "
    "ones always fit better. These are where the search stopped. Use a lambda above 0."
)
_UNCONVERGED = (
    "The search stopped short of the minimum. Try a larger lambda, or a prior mean near 0."
)


def run(settings: Settings) -> Iterator[Run]:
    path = _path(settings)
    if isinstance(settings.lam, str):
        rule, lam = settings.lam, path.learned.get(SYNONYMS.get(settings.lam, settings.lam))
    else:
        rule, lam = None, settings.lam
    if lam is None:
        raise InputError(
            "--lambda evidence is for a numeric target under the L2 penalty. Use --lambda cv."
        )
    base, (path, at) = path, path.including(lam)
    settings, data = replace(path.settings, lam=lam), path.data
    latest = Run(
        settings=settings,
        notes=(*_warnings(path, at, rule), *path.notes),
        stops=path.stops,
        world=settings.world(),
        shown=_shown(data, len(settings.edits)),
        extent=_extent(path),
        points=path.points,
        at=at,
        rule=rule,
        learned=path.learned,
        translation=translate(settings.model(), data, path.points[at].fit, path.collinear),
    )
    if sum(rival.work for rival in rivals.planned(base)) > plan.QUICK:
        yield replace(latest, progress=0)
    others = (
        each.rivals_of(lam, "degree", settings.model().degree)
        for each in rivals.other_degrees(base)
    )
    tried = Tried.join([*path.tried, *others])
    own = [each.settings for each in tried.hypotheses].index(
        {"degree": settings.degree, "lam": lam}
    )
    (verdict,) = judge(path.contest, tried, [own])
    latest = replace(
        latest, verdict=verdict, notes=(*latest.notes, *filter(None, [verdict.rival.note]))
    )
    yield from with_leave_one_out(latest, settings.model(), data)


def _shown(data: Dataset, edits: int) -> Dataset:
    """Some rows, which stay the same as others are edited. Those that were added come last."""
    priority = np.random.default_rng(0).random(data.row_numbers.max() + 1)[data.row_numbers]
    priority[max(len(data) - edits, 0) :] = -1
    return data.take(np.sort(priority.argsort()[: _MOST_SHOWN + edits]))


def _extent(path: Path) -> Dataset:
    world = path.contest.world
    rows = join([path.unedited, path.data, *([world.sample(_MOST_SHOWN // 5, 0)] if world else [])])
    X, y = ([np.fmin.reduce(each), np.fmax.reduce(each)] for each in (rows.X, rows.y))
    return replace(rows, X=np.array(X), y=np.array(y))


def _path(settings: Settings) -> Path:
    table = None if settings.world() else load_table(settings.data, settings.hints)
    try:
        return find_path(replace(settings, lam=0.0), table)
    except IllConditioned:
        if settings.lam != 0:
            raise
    path = find_path(replace(settings, lam=0.0, no_scale=False), table)
    note = "Raw powers are too alike, so they were standardised: at lambda 0 the fit is the same."
    return replace(path, notes=(note, *path.notes))


def _warnings(path: Path, at: int, rule: str | None) -> Iterator[str]:
    if not path.points[at].fit.converged.all():
        yield _UNCONVERGED if path.points[at].lam else _SEPARABLE
    if rule:
        yield (
            "Lambda was chosen on these same rows, so its held-out errors are a little optimistic. "
            "The report lab allows for that."
        )


LAB = Lab("regularize", Settings(), run)
