"""The leave-one-out error at one lambda, in about the same time on a table of any size.

A formula gives each row's error: exactly for ridge, and otherwise approximately. Then rows are
refitted, those that the formula serves worst first, for as long as that is quick. On a small table
that is every row, and nothing of the approximation is left.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from engine.arrays import Floats, Ints
from engine.data.dataset import Dataset
from engine.evaluation.cross_validation import predict_each
from engine.evaluation.folds import count_splits, split_rows, times_or_groups
from engine.evaluation.metrics import row_errors
from engine.evaluation.splitters import Split
from engine.labs.regularize import plan
from engine.labs.regularize.snapshot import Run
from engine.models.learner import Fold
from engine.models.linear import Fits, Linear
from engine.models.linear.approximate_loo import newton_steps
from engine.models.linear.leave_one_out import Ridge, has_shortcut
from engine.models.linear.ridge import threads_for

HIGH_LEVERAGE = 0.5  # such a row moves the fit too far for one Newton step to follow
_REFITS_A_REPORT = 20
_MANY_ROWS = 10_000  # on fewer, the formula is too quick to keep the picture waiting


@dataclass(frozen=True, eq=False)
class _Start:
    method: str
    errors: Floats  # (rows,): by the formula; NaN where there is none
    splits: Iterator[Split]  # to be refitted
    count: int


def with_leave_one_out(run: Run, model: Linear, data: Dataset) -> Iterator[Run]:
    ridge = None
    if not data.classes and not (model.prior.r and model.lam):
        ridge = Ridge.of(model, data)
        (shortcut,) = ridge.fixed_design_errors(np.array([model.lam]))
        run = replace(run, fixed_design_loo=float(shortcut))
    if run.settings.folds == "loo":
        yield replace(run, loo=run.point.cv, loo_method="refitting")
        return
    if len(data) > _MANY_ROWS:
        yield replace(run, progress=0)
    quick = plan.quick_refits(model, data, bool(run.point.fit.converged.all()))
    start = _start(model, data, run.point.fit, ridge, int(quick))
    if start.count > plan.MOST_REFITS * quick:
        note = (
            f"Leave-one-out would take {start.count:,} fits, so it waits for --folds loo. "
            f"The held-out errors are from {run.settings.folds} folds."
        )
        yield replace(run, notes=(*run.notes, note))
        return
    if start.method == "approximation":
        note = (
            f"Leave-one-out is an approximation: {start.count:,} of {len(data):,} rows were "
            "refitted, and one Newton step stands in for each of the others."
        )
        run = replace(run, notes=(*run.notes, note))
    yield replace(run, progress=0)
    errors, labels, lambdas = start.errors, data.without_inputs(), np.array([model.lam])
    requests = ((test, Fold(train, test, lambdas)) for train, test in start.splits)
    for done, (test, predictions) in enumerate(predict_each(model, data, requests), 1):
        errors[test] = row_errors(labels.take(test), predictions[0, 0])
        if done % _REFITS_A_REPORT == 0:
            yield replace(run, progress=done / (start.count + 1))
    yield replace(run, loo=float(np.nanmean(errors)), loo_method=start.method)


def _start(model: Linear, data: Dataset, fit: Fits, ridge: Ridge | None, quick: int) -> _Start:
    if ridge and has_shortcut(model, data):
        errors = np.square(ridge.residuals())
        return _refitting(np.flatnonzero(np.isnan(errors)), "closed form", errors)
    if times_or_groups(data) is None and quick < len(data) and plan.can_approximate(model, data):
        with threads_for(len(data), len(fit.basis.terms)):
            steps = newton_steps(model, data, fit)
        needed = steps.leverage > HIGH_LEVERAGE
        rows = np.argsort(-np.where(needed, np.inf, steps.doubt))[: max(quick, needed.sum())]
        method = "approximation" if len(rows) < len(data) else "refitting"
        return _refitting(rows, method, row_errors(data, steps.predictions))
    unknown = np.full(len(data), np.nan)
    return _Start("refitting", unknown, split_rows(data, "loo"), count_splits(data, "loo"))


def _refitting(rows: Ints, method: str, errors: Floats) -> _Start:
    every = np.arange(len(errors))
    return _Start(
        method, errors, ((np.delete(every, row), every[[row]]) for row in rows), len(rows)
    )
