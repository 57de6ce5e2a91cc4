"""Linear, polynomial and logistic fits along the whole path of lambdas."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from engine.data.loading import load_table
from engine.errors import InputError
from engine.evaluation.overfitting import Verdict, judge, judge_held_out
from engine.labs.common.lab import Lab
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
    path, at = path.including(lam)
    settings, data = replace(path.settings, lam=lam), path.data
    shown = np.random.default_rng(0).permutation(len(data))[:_MOST_SHOWN]
    latest = Run(
        settings=settings,
        notes=(*_warnings(path, at, rule), *path.notes),
        stops=path.stops,
        world=settings.world(),
        shown=data.take(np.sort(shown)),
        points=path.points,
        at=at,
        rule=rule,
        learned=path.learned,
        verdict=_verdict(path, at),
        tested=int(np.isfinite(path.held_out[at]).sum()),
        translation=translate(settings.model(), data, path.points[at].fit, path.collinear),
    )
    yield from with_leave_one_out(latest, settings.model(), data)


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


def _verdict(path: Path, at: int) -> Verdict:
    train, true = np.array([(point.train, point.true) for point in path.points]).T
    if world := path.settings.world():
        return judge(at, train, true, world)
    tested = np.flatnonzero(np.isfinite(path.held_out[at]))
    rows = path.data.without_inputs().take(tested)
    return judge_held_out(at, train, np.array(path.held_out)[:, tested], rows)


LAB = Lab("regularize", Settings(), run)
