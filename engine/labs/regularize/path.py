"""Everything that does not depend on which lambda is chosen: the whole path, fitted and scored."""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np

from engine.arrays import Floats
from engine.data.dataset import Dataset
from engine.evaluation.calibration import Reliability, reliability
from engine.evaluation.choice import Candidate, choose
from engine.evaluation.cross_validation import CrossValidation, validate
from engine.evaluation.folds import fold_notes, split_rows
from engine.evaluation.metrics import row_errors, row_losses, true_loss
from engine.labs.common import knobs
from engine.labs.regularize import plan
from engine.labs.regularize.diagnostics import collinear_terms, diagnostics
from engine.labs.regularize.settings import Settings, draw_rows
from engine.models.linear import Fits
from engine.models.linear.description import Code, Description, likeliest_lambda

CHANCE_EDGES = np.linspace(0, 1, 11)
_LEAST_NOISE = 1e-9  # of the target's deviation, so that an exact fit takes a finite number of bits


@dataclass(frozen=True, eq=False)
class Confidence:
    """What a classifier's chances are worth."""

    held_out: Reliability
    train_chances: Floats  # (bins,): shares of rows, by the chance given to their own class
    held_out_chances: Floats


@dataclass(frozen=True, eq=False)
class Point:
    """The fit to all rows at one lambda. Errors and losses are means; true ones NaN on a file."""

    lam: float
    fit: Fits
    train: float
    cv: float
    cv_standard_error: float
    true: float
    train_loss: float
    cv_loss: float
    true_loss: float
    loss_term: float  # the objective is the sum of these two
    penalty_term: float
    bits: Description
    confidence: Confidence | None


@dataclass(frozen=True, eq=False)
class Path:
    settings: Settings  # with all but lambda filled in
    data: Dataset
    code: Code
    points: tuple[Point, ...]  # by rising lambda, from 0
    held_out: tuple[Floats, ...]  # for each point, each row's held-out error; NaN if never tested
    learned: dict[str, float]  # the lambda that each rule chooses
    stops: dict[str, Any]
    notes: tuple[str, ...]
    collinear: bool  # whether some terms repeat what others say

    def including(self, lam: float) -> tuple["Path", int]:
        """The path with exactly this lambda on it, and its place there."""
        lambdas = [point.lam for point in self.points]
        if lam in lambdas:
            return self, lambdas.index(lam)
        at, scores = int(np.searchsorted(lambdas, lam)), _validate(self.settings, self.data, [lam])
        points = (*self.points[:at], *self.scored(scores), *self.points[at:])
        held_out = (*self.held_out[:at], *scores.row_errors, *self.held_out[at:])
        return replace(self, points=points, held_out=held_out), at

    def scored(self, scores: CrossValidation) -> tuple[Point, ...]:
        fits = self.settings.model().fit(self.data, scores.lambdas)
        (fitted,) = fits.predict(self.data.design())
        world = self.settings.world()
        truly = fits.predict(world.population.design())[0] if world else [None] * len(fitted)
        rest = zip(scores.lambdas.tolist(), fitted, scores.predictions, truly, strict=True)
        return tuple(
            self._point(fits[i], scores.errors[i], scores.standard_errors[i], *each)
            for i, each in enumerate(rest)
        )

    def _point(
        self,
        fit: Fits,
        cv: float,
        spread: float,
        lam: float,
        fitted: Floats,
        held: Floats,
        truly: Any,
    ) -> Point:
        data, world, loss = self.data, self.settings.world(), str(self.settings.loss)
        prior = self.settings.model().prior
        summed, loss_term = prior.summed(lam, len(data)), _summed_loss(fit, data, fitted, loss)
        confidence = None
        if data.classes:
            chances = (_chances_of_the_label(data, each) for each in (fitted, held))
            confidence = Confidence(reliability(data, held), *chances)
        return Point(
            lam=lam,
            fit=fit,
            train=float(row_errors(data, fitted).mean()),
            cv=float(cv),
            cv_standard_error=float(spread),
            true=float(world.true_error(truly)) if world else np.nan,
            train_loss=float(row_losses(data, fitted, loss).mean()),
            cv_loss=float(np.nanmean(row_losses(data, held, loss))),
            true_loss=float(true_loss(world, truly, loss)) if world else np.nan,
            loss_term=loss_term,
            penalty_term=summed * float(prior.cost(fit.weights).sum()),
            bits=self.code.describe(loss_term, fit.weights, summed, prior),
            confidence=confidence,
        )


@lru_cache(maxsize=2)
def find_path(settings: Settings, source: object) -> Path:
    """Turning lambda finds the path here again. `source` tells apart the versions of a file."""
    settings, data, n_stops = draw_rows(settings)
    model = settings.model()
    plan.check_size(model, data)
    lambdas = plan.path_lambdas(model, data)
    folds = plan.choose_folds(model, data, len(lambdas), settings.folds)
    settings = replace(settings, folds=folds)
    scores = _validate(settings, data, lambdas)
    candidates = [Candidate("linear", model, lambdas)]
    learned = {
        "cv": choose(candidates, [scores]).lam,
        "one-se": choose(candidates, [scores], "one-se").lam,
    }
    if not data.classes and not model.prior.r:
        learned["evidence"] = min(likeliest_lambda(model, data), knobs.LAMBDA.high)
    Z = model.centred(data)[0]
    collinear, rank = collinear_terms(Z)
    path = Path(
        settings,
        data,
        _code(settings, data, Z, scores),
        (),
        tuple(scores.row_errors),
        learned,
        {"lam": plan.stops(lambdas, learned["cv"]), "n": n_stops},
        (*data.notes, *fold_notes(data, folds), *diagnostics(model, data, Z, collinear, rank)),
        bool(collinear.any()),
    )
    path = replace(path, points=path.scored(scores))
    return path.including(learned.get("evidence", 0.0))[0]


def _validate(settings: Settings, data: Dataset, lambdas: Any) -> CrossValidation:
    splits = split_rows(data, settings.folds or "loo", settings.seed)
    return validate(settings.model(), data, splits, lambdas)


def _code(settings: Settings, data: Dataset, Z: Floats, scores: CrossValidation) -> Code:
    """Under the squared loss, the noise is taken to be what the best lambda leaves unexplained."""
    units, noise = data.outputs if data.outputs > 2 else 1, None
    if settings.loss == "squared":
        variance = np.nanmean(row_losses(data, scores.predictions, "squared"), -1).min() / units
        noise = max(float(variance) ** 0.5, _LEAST_NOISE * (data.y.std() or 1))
    return Code.of(Z, units, noise, sigmoid=bool(data.classes))


def _summed_loss(fit: Fits, data: Dataset, fitted: Floats, loss: str) -> float:
    if fit.link == "shares":  # the loss is on each sigmoid, before they are made to sum to 1
        fitted = replace(fit, link="sigmoids").predict(data.design())[0, 0]
    return float(row_losses(data, fitted, loss).sum())


def _chances_of_the_label(data: Dataset, predictions: Floats) -> Floats:
    chances = predictions[np.arange(len(data)), data.y]
    counts = np.histogram(chances[~np.isnan(chances)], CHANCE_EDGES)[0]
    return counts / counts.sum()
