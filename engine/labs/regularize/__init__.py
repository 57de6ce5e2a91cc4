"""Linear, polynomial and logistic fits along the whole path of lambdas."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from engine.data.dataset import Dataset
from engine.data.loading import load_table
from engine.errors import InputError
from engine.evaluation.cross_validation import predict_each
from engine.evaluation.folds import count_splits, split_rows
from engine.evaluation.metrics import row_errors
from engine.evaluation.overfitting import Verdict, judge, judge_held_out
from engine.evaluation.splitters import Split
from engine.labs.common.lab import Lab
from engine.labs.regularize import plan
from engine.labs.regularize.path import Path, find_path
from engine.labs.regularize.settings import SYNONYMS, Settings
from engine.labs.regularize.snapshot import Run
from engine.models.learner import Fold
from engine.models.linear import Linear
from engine.models.linear.basis import TooAlike
from engine.models.linear.leave_one_out import Ridge, has_shortcut
from engine.models.linear.translation import translate

_MOST_SHOWN = 1000
_SEPARABLE = (
    "The classes can be separated, wholly or in part, so at lambda 0 no weights are best: larger "
    "ones always fit better. These are where the search stopped. Use a lambda above 0."
)
_UNSETTLED = "The search stopped short of the minimum. Try a larger lambda, or a prior mean near 0."


def explore(settings: Settings) -> Iterator[Run]:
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
    run = Run(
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
        translation=translate(settings.model(), data),
    )
    yield from _with_leave_one_out(run, settings.model(), data)


def _path(settings: Settings) -> Path:
    table = None if settings.world() else load_table(settings.data)
    try:
        return find_path(replace(settings, lam=0.0), table)
    except TooAlike:
        if settings.lam != 0:
            raise
    path = find_path(replace(settings, lam=0.0, no_scale=False), table)
    note = "Raw powers are too alike, so they were standardised: at lambda 0 the fit is the same."
    return replace(path, notes=(note, *path.notes))


def _warnings(path: Path, at: int, rule: str | None) -> Iterator[str]:
    if not path.points[at].fit.settled.all():
        yield _UNSETTLED if path.points[at].lam else _SEPARABLE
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


def _with_leave_one_out(run: Run, model: Linear, data: Dataset) -> Iterator[Run]:
    """The error of refitting without each row: by the closed form where that is exact."""
    if not data.classes and (not model.prior.r or not model.lam):
        ridge = Ridge.of(model, data)
        (shortcut,) = ridge.fixed_design_errors(np.array([model.lam]))
        run = replace(run, fixed_design_loo=float(shortcut))
    if run.settings.folds == "loo":
        yield replace(run, loo=run.point.cv, loo_method="refitting")
        return
    splits: Iterator[Split]
    if closed := has_shortcut(model, data):
        errors = np.square(ridge.residuals())
        rows, left = np.arange(len(data)), np.flatnonzero(np.isnan(errors))
        splits, count = iter((np.delete(rows, row), rows[[row]]) for row in left), len(left)
    else:
        errors = np.full(len(data), np.nan)
        splits, count = split_rows(data, "loo"), count_splits(data, "loo")
    if count * plan.work(model, data, 3) > plan.PATIENT:
        note = (
            f"Leave-one-out would take {count:,} fits, so it is left out. "
            f"The held-out errors are from {run.settings.folds} folds."
        )
        yield replace(run, notes=(*run.notes, note))
        return
    requests = ((test, Fold(train, test, np.array([model.lam]))) for train, test in splits)
    labels = data.without_inputs()
    yield replace(run, progress=0.01)
    for done, (test, predictions) in enumerate(predict_each(model, data, requests), 1):
        errors[test] = row_errors(labels.take(test), predictions[0, 0])
        if done % 20 == 0:
            yield replace(run, progress=done / (count + 1))
    method = "closed form" if closed else "refitting"
    yield replace(run, loo=float(np.nanmean(errors)), loo_method=method)


LAB = Lab("regularize", Settings(), explore)
