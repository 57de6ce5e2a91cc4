"""What the nested predictions come to: each model's scores, and the winner's mistakes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from engine.arrays import Floats, Ints
from engine.data.dataset import Dataset
from engine.evaluation.calibration import Reliability, reliability
from engine.evaluation.cross_validation import Scores
from engine.evaluation.intervals import Interval, cv_interval
from engine.evaluation.metrics import Figure, auc, balanced_accuracy, confusion, row_losses
from engine.evaluation.overfitting import Verdict, judge
from engine.evaluation.rivals import Contest, Hypothesis
from engine.evaluation.selection import Selection
from engine.evaluation.signal import Signal, find_signal
from engine.models.linear.screening import lambda_unit

WORST_ROWS = 20


@dataclass(frozen=True, eq=False)
class ModelScores:
    """One model, with its lambda and stopping step chosen as if it had no rivals."""

    name: str
    lam: float | None
    step: int | None
    best_cv: float
    nested: Interval
    folds_won: int | None = None
    train: float | None = None  # after refitting on all rows, as are the next
    train_loss: float | None = None
    true: float | None = None
    fit: Verdict | None = None
    rival: str = ""
    lambdas: Floats | None = None
    by_lambda: Floats | None = None  # plain cross-validation error, at each one's best step

    @classmethod
    def of(cls, found: Selection, scores: Scores, data: Dataset) -> "ModelScores":
        choice = found.choice
        entry = cls(choice.name, None, choice.step or None, found.best_cv_error, found.estimate)
        if choice.name == "baseline":
            return entry._as_commonest(found, data) if data.classes and data.time is None else entry
        unit = lambda_unit(data) if choice.name == "lasso" else 1
        lambdas, curve = unit * choice.candidate.lambdas, np.fmin.reduce(scores.curves, 1)
        return replace(entry, lam=unit * choice.lam, lambdas=lambdas, by_lambda=curve)

    def _as_commonest(self, found: Selection, data: Dataset) -> "ModelScores":
        """Holding rows out makes their class rarer, so a refitted guess can be wrong every time."""
        errors = (data.y != np.bincount(data.y).argmax()).astype(float)
        nested = cv_interval(data, errors, found.fold_numbers)
        return replace(self, best_cv=nested.error, nested=nested)

    def results(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "train_error": self.train,
            "best_cv_error": self.best_cv,
            "nested_error": self.nested.error,
            "low": self.nested.low,
            "high": self.nested.high,
            "true_error": self.true,
            "lambda": self.lam,
            "step": self.step,
            "folds_won": self.folds_won,
            "fit": self.fit and self.fit.results(),
            "lambdas": self.lambdas,
            "cv_errors": self.by_lambda,
        }


def judged(
    entries: Sequence[ModelScores], found: Selection, labels: Dataset
) -> tuple[ModelScores, ...]:
    """Each model against the others, on the same held-out rows. The baseline is only a rival."""
    tested = np.flatnonzero(found.fold_numbers >= 0)
    answers = np.array([found.by_model[entry.name].predictions[tested] for entry in entries])
    train, losses = np.array([(entry.train, entry.train_loss) for entry in entries]).T
    contest = Contest(labels, labels.take(tested))
    tried = contest.tried([Hypothesis(e.name, {}) for e in entries], train, losses, answers)
    pairs = zip(entries[1:], judge(contest, tried, range(1, len(entries))), strict=True)
    return entries[0], *(replace(e, fit=fit, rival=fit.rival.name) for e, fit in pairs)


@dataclass(frozen=True, eq=False)
class Outcome:
    """The whole procedure, which chooses the model too, as scored on rows that it had not seen."""

    model: str
    estimate: Interval
    best_cv: float
    signal: Signal
    predictions: Floats  # (rows, outputs); NaN for a row never tested
    folds: Ints  # (rows,); -1 for a row never tested
    figures: dict[str, Figure]
    worst: Dataset
    worst_predictions: Floats
    confusion: Ints | None
    reliability: Reliability | None

    @classmethod
    def of(cls, data: Dataset, found: Selection, baseline: float) -> "Outcome":
        tested = np.flatnonzero(found.fold_numbers >= 0)
        held, predicted = data.without_inputs().take(tested), found.predictions[tested]
        losses = row_losses(held, predicted, "squared")
        worst = np.argsort(-losses, kind="stable")[:WORST_ROWS]
        worst = tested[worst[found.row_errors[tested[worst]] > 0]]
        return cls(
            found.choice.name,
            found.estimate,
            found.best_cv_error,
            find_signal(data.without_inputs(), found),
            found.predictions,
            found.fold_numbers,
            _figures(held, predicted, found.fold_numbers[tested], baseline),
            data.take(worst),
            found.predictions[worst],
            confusion(held, predicted) if data.classes else None,
            reliability(held, predicted) if data.classes else None,
        )


def _figures(held: Dataset, predicted: Floats, folds: Ints, baseline: float) -> dict[str, Figure]:
    if held.classes:
        return {
            "balanced_accuracy": balanced_accuracy(held, predicted),
            "auc": auc(held, predicted, folds),
        }
    misses = np.abs(predicted[:, 0] - held.y)
    error = float(np.square(misses).mean())
    constant = Figure(None, "the target never varies")
    return {
        "rmse": Figure(error**0.5),
        "median_absolute_error": Figure(float(np.median(misses))),
        "r2": Figure(1 - error / baseline) if baseline else constant,
    }
