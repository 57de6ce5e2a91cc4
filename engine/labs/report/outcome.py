"""What the nested predictions come to: each model's scores, and the winner's mistakes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from engine.arrays import Floats, Ints
from engine.data.dataset import Dataset
from engine.evaluation.calibration import Reliability, reliability
from engine.evaluation.intervals import Interval, clusters, paired_interval
from engine.evaluation.metrics import (
    Figure,
    alarms_at,
    auc,
    balanced_accuracy,
    confusion,
    row_losses,
)
from engine.evaluation.overfitting import Verdict, judge
from engine.evaluation.rivals import Contest, Hypothesis
from engine.evaluation.scoring import RANKINGS, Metric, Score
from engine.evaluation.signal import Signal, last_value_error
from engine.evaluation.stacking import Chosen, Entry
from engine.evaluation.tested import Tested
from engine.models.families.classic import Lasso, lambda_unit
from engine.models.families.recipe import Recipe

WORST_ROWS = 20
SIMPLE = ("linear", "log-linear", "lasso", "tree")
THRESHOLDS = np.array([999, 995, *range(990, 0, -10), *range(9, 0, -1)]) / 1000  # falling
_AS_GOOD = 0.03  # of the loss


@dataclass(frozen=True, eq=False)
class ModelScores:
    """One model, with its lambda and stopping step chosen as if it had no rivals."""

    name: str
    nested: Interval
    score: Score
    fold_errors: Floats
    train: float  # on the folds' own training rows, as is the next
    train_loss: float
    best_cv: float | None = None
    lam: float | None = None
    step: int | None = None
    lambdas: Floats | None = None
    by_lambda: Floats | None = None  # plain cross-validation error, at each one's best step
    weight: float | None = None  # in the chosen model
    folds_won: int | None = None
    true: float | None = None  # after refitting on all rows
    fit: Verdict | None = None

    @classmethod
    def of(cls, name: str, found: Chosen, metric: Metric) -> "ModelScores":
        tested, train = found.tested, (found.train_error, found.train_loss)
        errors = tested.by_fold(Metric("error"))
        return cls(name, tested.estimate, tested.score(metric), errors, *train)

    @classmethod
    def of_entry(cls, entry: Entry, found: Chosen, metric: Metric) -> "ModelScores":
        (model,), labels = found.recipe.members, found.tested.labels
        scores = replace(
            cls.of(model.name, found, metric),
            best_cv=float(np.nanmin(entry.errors)),
            step=model.steps[0] or None,
        )
        if model.name == "baseline" and labels.classes:
            return scores._as_commonest(found.tested, metric)
        if entry.model.lambdas == (0,) and model.family not in ("linear", "network"):
            return scores
        unit = lambda_unit(labels) if isinstance(model, Lasso) else 1
        lambdas, curve = unit * np.array(entry.model.lambdas), np.fmin.reduce(entry.errors, 1)
        return replace(scores, lam=unit * model.lambdas[0], lambdas=lambdas, by_lambda=curve)

    def _as_commonest(self, tested: Tested, metric: Metric) -> "ModelScores":
        """Holding rows out makes their class rarer, so a refitted guess can be wrong every time."""
        data = tested.labels
        shares = np.tile(np.bincount(data.y, minlength=data.outputs) / len(data), (len(data), 1))
        guess = replace(tested, predictions=shares)
        if data.time is not None:  # the commonest class is not known ahead, but no guess can rank
            return replace(self, score=guess.score(metric)) if metric.name in RANKINGS else self
        return replace(
            self, best_cv=guess.estimate.error, nested=guess.estimate, score=guess.score(metric)
        )

    def results(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "score": self.score._asdict(),
            "train_error": self.train,
            "best_cv_error": self.best_cv,
            "nested_error": self.nested.error,
            "low": self.nested.low,
            "high": self.nested.high,
            "fold_errors": self.fold_errors,
            "true_error": self.true,
            "lambda": self.lam,
            "step": self.step,
            "weight": self.weight,
            "folds_won": self.folds_won,
            "fit": self.fit and self.fit.results(),
            "lambdas": self.lambdas,
            "cv_errors": self.by_lambda,
        }


def judged(entries: Sequence[ModelScores], tests: Sequence[Tested]) -> tuple[ModelScores, ...]:
    """Each model against the others, on the same held-out rows. The baseline is only a rival."""
    tested, labels = tests[0].rows, tests[0].labels
    answers = np.array([each.predictions[tested] for each in tests])
    train, losses = np.array([(entry.train, entry.train_loss) for entry in entries]).T
    contest = Contest(labels, labels.take(tested))
    tried = contest.tried([Hypothesis(e.name, {}) for e in entries], train, losses, answers)
    pairs = zip(entries[1:], judge(contest, tried, range(1, len(entries))), strict=True)
    return entries[0], *(replace(entry, fit=fit) for entry, fit in pairs)


def simplest_equal(tests: dict[str, Tested], best: Tested, metric: Metric) -> str | None:
    """A simple model that is within a few percent of the best, and not clearly behind it."""
    rows = best.rows
    held, folds = best.labels.take(rows), best.fold_numbers[rows]

    def is_as_good(tested: Tested) -> bool:
        ours, theirs = (row_losses(held, t.predictions[rows], "squared") for t in (tested, best))
        gap = paired_interval(ours, theirs, folds, clusters(held), "regression")
        loss, least = (metric.loss_of(each.score(metric).value) for each in (tested, best))
        is_near = ours.mean() <= (1 + _AS_GOOD) * theirs.mean() and loss <= (1 + _AS_GOOD) * least
        return bool(is_near and gap.low <= 0)

    return next((name for name in SIMPLE if name in tests and is_as_good(tests[name])), None)


@dataclass(frozen=True, eq=False)
class Alarms:
    """For two classes: the held-out rows that are called positive."""

    positives: int
    threshold: float  # for new rows
    fold_thresholds: list[float]
    caught: int  # at each fold's own threshold, as is the next
    false: int
    caught_at: Ints  # (THRESHOLDS,), as is the next
    false_at: Ints

    @classmethod
    def of(cls, found: Chosen, positive: int) -> "Alarms":
        def threshold(recipe: Recipe) -> float:
            return recipe.favour[1 - positive] / sum(recipe.favour) if recipe.favour else 0.5

        tested, rows = found.tested, found.tested.rows
        members, called = (
            tested.labels.y[rows] == positive,
            tested.votes[rows].argmax(1) == positive,
        )
        caught, alarms = alarms_at(tested.predictions[rows, positive], members, THRESHOLDS)
        return cls(
            int(members.sum()),
            threshold(found.recipe),
            [*map(threshold, found.fold_recipes)],
            int((called & members).sum()),
            int((called & ~members).sum()),
            caught,
            alarms - caught,
        )

    def results(self) -> dict[str, Any]:
        return {
            "value": self.threshold,
            "by_fold": self.fold_thresholds,
            "positives": self.positives,
            "caught": self.caught,
            "false_alarms": self.false,
            "curve": {
                "threshold": THRESHOLDS,
                "caught": self.caught_at,
                "false_alarms": self.false_at,
            },
        }


@dataclass(frozen=True, eq=False)
class Outcome:
    """The whole procedure, which chooses the model too, as scored on rows that it had not seen."""

    recipe: Recipe
    tested: Tested
    scores: ModelScores
    fold_scores: Floats
    fold_choices: list[str]
    signal: Signal
    as_good: str | None  # a simple model that would do as well
    figures: dict[str, Figure]
    worst_rows: Ints
    worst: Dataset
    confusion: Ints | None
    reliability: Reliability | None
    alarms: Alarms | None

    @classmethod
    def of(
        cls,
        data: Dataset,
        found: Chosen,
        signal: Signal,
        singles: dict[str, Tested],
        metric: Metric,
    ) -> "Outcome":
        tested, rows = found.tested, found.tested.rows
        held, predicted = tested.labels.take(rows), tested.predictions[rows]
        worst = rows[
            np.argsort(-row_losses(held, predicted, "squared"), kind="stable")[:WORST_ROWS]
        ]
        worst = worst[tested.row_errors[worst] > 0]
        positive = metric.positive if data.outputs == 2 else None
        return cls(
            found.recipe,
            tested,
            ModelScores.of(found.recipe.name, found, metric),
            tested.by_fold(metric),
            [recipe.name for recipe in found.fold_recipes],
            signal,
            simplest_equal(singles, tested, metric),
            _figures(tested, signal),
            worst,
            _only_own_levels(data.take(worst)),
            confusion(held, tested.votes[rows]) if data.classes else None,
            reliability(held, predicted) if data.classes else None,
            None if positive is None else Alarms.of(found, positive),
        )

    @property
    def estimate(self) -> Interval:
        return self.scores.nested

    @property
    def r2_against(self) -> str:
        """Against its mean, a random walk would be all but perfectly predicted."""
        return "repeating the last value" if self.signal.is_walk else "the tested rows' own mean"


def _only_own_levels(rows: Dataset) -> Dataset:
    """So that a snapshot does not carry every text of a large table."""
    X, features = rows.X.copy(), list(rows.features)
    for j, feature in enumerate(rows.features):
        if feature.levels:
            features[j] = replace(feature, levels=tuple(map(feature.show, X[:, j])), common=None)
            X[:, j] = np.arange(len(X))
    return replace(rows, X=X, features=tuple(features))


def _figures(tested: Tested, signal: Signal) -> dict[str, Figure]:
    rows = tested.rows
    held, predicted = tested.labels.take(rows), tested.predictions[rows]
    if held.classes:
        return {
            "balanced_accuracy": balanced_accuracy(held, tested.votes[rows]),
            "auc": auc(held, predicted, tested.fold_numbers[rows]),
        }
    misses = np.abs(predicted[:, 0] - held.y)
    error = float(np.square(misses).mean())
    baseline = last_value_error(tested) if signal.is_walk else float(held.y.var())
    constant = Figure(None, "the target never varies")
    return {
        "rmse": Figure(error**0.5),
        "median_absolute_error": Figure(float(np.median(misses))),
        "r2": Figure(1 - error / baseline) if baseline else constant,
    }
