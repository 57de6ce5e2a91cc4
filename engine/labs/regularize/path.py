"""Everything that does not depend on which lambda is chosen: the whole path, fitted and scored."""

from bisect import bisect_left
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np

from engine.arrays import Floats, Mask
from engine.data.dataset import Dataset
from engine.evaluation.calibration import Reliability, reliability
from engine.evaluation.choice import Candidate, choose
from engine.evaluation.cross_validation import CrossValidation, Scores, validate
from engine.evaluation.folds import fold_notes, split_rows
from engine.evaluation.metrics import row_errors, row_losses, true_loss
from engine.evaluation.rivals import Contest, Hypothesis, Tried
from engine.labs.common import knobs
from engine.labs.common.edits import edited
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
    cv_worst_share: float  # of the held-out error, that one row causes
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
    unedited: Dataset
    contest: Contest
    code: Code
    learned: dict[str, float]  # the lambda that each rule chooses
    stops: dict[str, Any]
    notes: tuple[str, ...]
    collinear: bool  # whether some terms repeat what others say
    points: tuple[Point, ...] = ()  # by rising lambda, from 0
    tried: tuple[Tried, ...] = ()  # the same fits, as a verdict compares them

    def including(self, lam: float) -> tuple["Path", int]:
        """The path with exactly this lambda on it, and its place there."""
        lambdas = [point.lam for point in self.points]
        path = self if lam in lambdas else self.extended(_validate(self.settings, self.data, [lam]))
        return path, bisect_left(lambdas, lam)

    def extended(self, scores: CrossValidation) -> "Path":
        """With a point at each of the lambdas that were cross-validated."""
        data, world, lambdas = self.data, self.contest.world, scores.lambdas.tolist()
        fits = self.settings.model().fit(data, scores.lambdas)
        (fitted,) = fits.predict(data.design())
        if world:
            (answers,) = fits.predict(world.population.design())
        else:
            answers = scores.predictions[:, scores.fold_numbers >= 0]
        rest = zip(lambdas, fitted, scores.predictions, answers, strict=True)
        points = (
            self._point(fits[i], scores.errors[i], scores.standard_errors[i], *each)
            for i, each in enumerate(rest)
        )
        degree = self.settings.degree
        named = [Hypothesis(f"lambda {lam:g}", {"degree": degree, "lam": lam}) for lam in lambdas]
        return replace(
            self,
            points=tuple(sorted([*self.points, *points], key=lambda point: point.lam)),
            tried=(*self.tried, self.contest.score(named, fitted, answers)),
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
        data, world, loss = self.data, self.contest.world, str(self.settings.loss)
        prior = self.settings.model().prior
        summed, loss_term = prior.summed(lam, len(data)), _summed_loss(fit, data, fitted, loss)
        confidence, held_errors = None, row_errors(data, held)
        if data.classes:
            chances = (_chances_of_the_label(data, each) for each in (fitted, held))
            confidence = Confidence(reliability(data, held), *chances)
        return Point(
            lam=lam,
            fit=fit,
            train=float(row_errors(data, fitted).mean()),
            cv=float(cv),
            cv_standard_error=float(spread),
            cv_worst_share=float(np.nanmax(held_errors) / (np.nansum(held_errors) or 1)),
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
    settings, unedited, n_stops = draw_rows(settings)
    model, data, world = settings.model(), edited(unedited, settings.edits), settings.world()
    plan.check_size(model, data)
    Z, y = model.centred(data)
    grid, evidence = plan.path_lambdas(model, data, Z, y), {}
    if not data.classes and not model.prior.r:
        evidence["evidence"] = min(likeliest_lambda(model, Z, y), knobs.LAMBDA.high)
    folds = plan.choose_folds(model, data, len(grid), settings.folds)
    settings = replace(settings, folds=folds)
    scores = _validate(settings, data, np.union1d(grid, [*evidence.values()]))
    learned = _learned_lambdas(settings, scores, np.isin(scores.lambdas, grid)) | evidence
    tested = data.without_inputs().take(np.flatnonzero(scores.fold_numbers >= 0))
    collinear, rank = collinear_terms(Z)
    return Path(
        settings,
        data,
        unedited,
        Contest(data, world.population if world else tested, world),
        _code(settings, data, Z, scores),
        learned,
        {"lam": plan.stops(grid, learned["cv"]), "n": n_stops},
        (*data.notes, *fold_notes(data, folds), *diagnostics(model, data, Z, collinear, rank)),
        bool(collinear.any()),
    ).extended(scores)


def _learned_lambdas(settings: Settings, scores: CrossValidation, among: Mask) -> dict[str, float]:
    """By the held-out loss, a proper score: with a rare class, all lambdas have the same error."""
    tested = np.flatnonzero(scores.fold_numbers >= 0)
    rows, fold = scores.labels.take(tested), scores.fold_numbers[tested]
    held, loss = scores.predictions[among][:, tested], str(settings.loss)
    losses = row_errors(rows, held) if settings.by_error else row_losses(rows, held, loss)
    sums = np.array([np.bincount(fold, each) for each in losses])  # (lambdas, folds)
    by_fold = [Scores((sums / scores.fold_sizes).T[..., None], scores.fold_sizes)]
    candidates = [Candidate("linear", settings.model(), scores.lambdas[among])]
    return {
        "cv": choose(candidates, by_fold).lam,
        "one-se": choose(candidates, by_fold, "one-se").lam,
    }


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
