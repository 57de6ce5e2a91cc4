"""The findings that need fitted models."""

from collections.abc import Iterator

import numpy as np

from engine.arrays import Floats
from engine.data.dataset import Dataset
from engine.evaluation.findings.finding import Finding
from engine.evaluation.tested import Tested
from engine.models.families.model import Model

_FALLING = 0.8  # of the error at the neighbouring setting
_LEAST_FALL = 0.02  # of the baseline's error, so that a tiny error's fall does not count
_LOPSIDED = 0.1  # of the rows
_HEAVY = 3.5  # the squared errors' variance, relative to their mean. Normal residuals give 2
_SKEWED = 1  # the residuals' skewness
_UNSTEADY = 0.1  # the relative standard error, below which there are rows enough for any tail


def heavy_tails(found: Tested) -> Iterator[Finding]:
    """The samples that mislead show only a little of their tail, so a little is enough."""
    if found.labels.classes:
        return
    misses = (found.labels.y - found.predictions[:, 0])[found.rows]
    scaled = (misses - misses.mean()) / (misses.std() or 1)
    errors, spread, skewness = np.sort(misses**2), np.var(scaled**2), np.mean(scaled**3)
    if (spread > _HEAVY or abs(skewness) > _SKEWED) and spread > _UNSTEADY**2 * len(errors):
        top = np.searchsorted(errors[::-1].cumsum(), errors.sum() / 2) + 1
        message = (
            f"Half of the squared error comes from {top:,} of {len(errors):,} rows. New rows may "
            "hold worse, so the estimate may be too low, and even its interval. Check those rows "
            "for slips, or predict the target's logarithm."
        )
        yield Finding("heavy-tails", found.labels.target, message)


def lopsided_folds(
    data: Dataset, found: Tested, guess: Tested, baseline: float
) -> Iterator[Finding]:
    """Folds that cannot hold each class in proportion count against a model that only guesses."""
    refitted = guess.estimate.error
    if data.classes and min(refitted, found.estimate.error) > baseline + _LOPSIDED:
        message = (
            "Each fold takes away more of one class than of another, so a guess learned from the "
            f"other rows is wrong {refitted:.0%} of the time, not {baseline:.0%}. The estimate may "
            "be too high for the same reason. Use fewer --folds."
        )
        yield Finding("lopsided-folds", None, message)


def grid_edges(
    model: Model, cell: int, curves: Floats, baseline: float, own: bool
) -> Iterator[Finding]:
    """An edge counts if the error is still falling there, or if the lambdas are the user's own."""
    lambdas, (row, stage) = model.lambdas, divmod(cell, len(model.steps))
    lam, step = lambdas[row], model.steps[stage]

    def falling(before: float) -> bool:
        return bool(curves[row, stage] < min(_FALLING * before, before - _LEAST_FALL * baseline))

    if 0 < stage == curves.shape[1] - 1 and falling(curves[row, stage - 1]):
        message = (
            f"The network was still improving at its last step, {step:,}, so it may do "
            f"better with more. Try --steps {4 * step}."
        )
        yield Finding("grid-edge", None, message)
    elif len(lambdas) > 1 and row in (0, len(lambdas) - 1) and lam:
        inner, side, factor = (-2, "largest", 10) if row else (1, "smallest", 0.1)
        if own or falling(np.fmin.reduce(curves[inner])):
            wider = ",".join(f"{lam * factor**power:g}" for power in range(-1, 3))
            message = (
                f"The {model.name} model did best at the {side} lambda tried, {lam:g}, so "
                f"one beyond it may be better still. Try --lambdas {wider}."
            )
            yield Finding("grid-edge", None, message)
