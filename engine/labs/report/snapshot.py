"""The report's snapshot. It holds no inputs, so that a large table's is still quick to send."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from engine.data.dataset import Dataset
from engine.evaluation.findings.doubts import BothWays
from engine.evaluation.findings.finding import Finding
from engine.evaluation.learning_curve import LearningCurve
from engine.evaluation.reliance import Lean, Reliance
from engine.evaluation.scoring import Metric
from engine.labs.common.lab import Snapshot
from engine.labs.report.fitted import Predictions, answers, where
from engine.labs.report.outcome import ModelScores, Outcome
from engine.labs.report.settings import Settings

VERDICTS = ("signal", "no-signal", "cannot-tell", "suspected-leak")


@dataclass(frozen=True, eq=False, kw_only=True)
class Report(Snapshot):
    settings: Settings
    labels: Dataset
    inputs: tuple[str, ...]
    metric: Metric  # of the headline
    chosen_by: Metric
    waiting: tuple[str, ...]  # the names of the models that are yet to be scored
    findings: tuple[Finding, ...]
    floor: float | None  # a world's least possible error
    entries: tuple[ModelScores, ...] = ()  # the baseline first, and at last the blend
    outcome: Outcome | None = None
    new_rows: Predictions | None = None
    is_unexpected: bool = False  # whether the second file's error is outside the interval
    influence: dict[str, float] | None = None
    reliance: tuple[Reliance, ...] | None = None  # the most relied on first
    lean: Lean | None = None
    both_ways: tuple[BothWays, ...] = ()
    curve: LearningCurve | None = None

    @property
    def lambda_meaning(self) -> str:
        return "Each penalty on weights is version 0, which charges lambda once."

    @property
    def suspects(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.suspect]

    @property
    def verdict(self) -> str | None:
        if self.suspects:
            return "suspected-leak"
        return self.outcome.signal.kind if self.outcome else None

    @property
    def baseline_error(self) -> float:
        return self.entries[0].nested.error

    @property
    def best_cv(self) -> float:
        return min(entry.best_cv for entry in self.entries if entry.best_cv is not None)

    @property
    def positive(self) -> str | None:
        return None if self.metric.positive is None else self.labels.classes[self.metric.positive]

    def table(self) -> dict[str, Any]:
        return self.new_rows.table() if self.new_rows else self._held_out()

    def results(self) -> dict[str, Any]:
        outcome, data, new_rows = self.outcome, self.labels, self.new_rows
        assert outcome and self.curve
        tested, worst = outcome.tested, outcome.worst_rows
        every = np.ones(len(worst), bool)
        undefined = {name: f.reason for name, f in outcome.figures.items() if f.value is None}
        return {
            "target": data.target,
            "task": data.task,
            "classes": data.classes,
            "positive": self.positive,
            "rows": len(data),
            "inputs": self.inputs,
            "estimate": outcome.estimate._asdict(),
            "score": outcome.scores.score._asdict(),
            "baseline_error": self.baseline_error,
            "verdict": self.verdict,
            "findings": [asdict(finding) for finding in self.findings],
            "gain": outcome.signal.gain._asdict(),
            "best_cv_error": self.best_cv,
            "true_error": outcome.scores.true,
            "noise_floor": self.floor,
            "model": outcome.recipe.name,
            "chosen_by": self.chosen_by.name,
            "as_good": outcome.as_good,
            "recipe": outcome.recipe.described(),
            "models": [entry.results() for entry in self.entries],
            "folds": self._folds(outcome),
            "threshold": outcome.alarms and outcome.alarms.results(),
            "reliance": [each.results() for each in self.reliance or ()],
            "hangs_on": self.lean and asdict(self.lean),
            "both_ways": [asdict(each) for each in self.both_ways],
            "influence": self.influence,
            **{name: figure.value for name, figure in outcome.figures.items()},
            "r2_against": None if data.classes else outcome.r2_against,
            "undefined": undefined,
            "confusion": outcome.confusion,
            "calibration": outcome.reliability and outcome.reliability.results(),
            "learning_curve": self.curve.results(),
            "worst_rows": {"row": outcome.worst.row_numbers + 1}
            | answers(outcome.worst, every, tested.predictions[worst], tested.votes[worst], every),
            "held_out": self._held_out(),
            "predictions": new_rows and new_rows.table(),
            "predictions_error": new_rows and new_rows.error,
        }

    def _folds(self, outcome: Outcome) -> list[dict[str, Any]]:
        sizes = np.bincount(outcome.tested.fold_numbers + 1)[1:]
        each = zip(
            sizes,
            outcome.scores.fold_errors,
            outcome.fold_scores,
            outcome.fold_choices,
            strict=True,
        )
        return [dict(zip(("rows", "error", "score", "model"), fold, strict=True)) for fold in each]

    def _held_out(self) -> dict[str, Any]:
        rows = {"row": self.labels.row_numbers + 1}
        if self.outcome is None:
            return rows
        tested, every = self.outcome.tested, np.ones(len(self.labels), bool)
        known = tested.fold_numbers >= 0
        columns = answers(self.labels, every, tested.predictions, tested.votes, known)
        return rows | {"fold": where(known, tested.fold_numbers + 1)} | columns
