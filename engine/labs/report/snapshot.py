"""The report's snapshot. It holds no inputs, so that a large table's is still quick to send."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from engine.arrays import Floats, Mask
from engine.data.dataset import Dataset
from engine.evaluation.findings.finding import Finding
from engine.evaluation.learning_curve import LearningCurve
from engine.evaluation.metrics import row_errors
from engine.labs.common.lab import Snapshot
from engine.labs.report.outcome import ModelScores, Outcome
from engine.labs.report.settings import Settings


@dataclass(frozen=True, eq=False)
class NewRows:
    """The refitted model's predictions for a second file."""

    labels: Dataset
    labelled: Mask
    predictions: Floats

    @property
    def error(self) -> float | None:
        """On the rows that came with a target."""
        errors = row_errors(self.labels, self.predictions)[self.labelled]
        return float(errors.mean()) if errors.size else None

    def table(self) -> dict[str, Any]:
        """A line for each row of the file, so that the two can be set side by side."""
        answered = np.ones(len(self.labels), bool)
        columns = _answers(self.labels, self.labelled, self.predictions, answered)
        if not self.labelled.any():
            del columns["actual"]
        rows = self.labels.row_numbers
        spread = np.full((len(columns), rows[-1] + 1), None)  # an empty row has no prediction
        spread[:, rows] = np.array(list(columns.values()), object)
        return {"row": np.arange(rows[-1] + 1) + 1} | dict(
            zip(columns, spread.tolist(), strict=True)
        )


@dataclass(frozen=True, eq=False, kw_only=True)
class Report(Snapshot):
    settings: Settings
    labels: Dataset
    inputs: tuple[str, ...]
    names: tuple[str, ...]  # of all the models to be tried
    findings: tuple[Finding, ...]
    floor: float | None  # a world's least possible error
    entries: tuple[ModelScores, ...] = ()
    outcome: Outcome | None = None
    curve: LearningCurve | None = None
    new_rows: NewRows | None = None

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
    def chosen(self) -> ModelScores:
        assert self.outcome
        return self.entries[self.names.index(self.outcome.model)]

    def table(self) -> dict[str, Any]:
        return self.new_rows.table() if self.new_rows else self._held_out()

    def results(self) -> dict[str, Any]:
        outcome, data, new_rows = self.outcome, self.labels, self.new_rows
        assert outcome and self.curve
        worst = outcome.worst
        every = np.ones(len(worst), bool)
        undefined = {name: f.reason for name, f in outcome.figures.items() if f.value is None}
        return {
            "target": data.target,
            "task": data.task,
            "classes": data.classes,
            "rows": len(data),
            "inputs": self.inputs,
            "estimate": outcome.estimate._asdict(),
            "baseline_error": self.baseline_error,
            "verdict": self.verdict,
            "findings": [asdict(finding) for finding in self.findings],
            "gain": outcome.signal.gain._asdict(),
            "best_cv_error": outcome.best_cv,
            "true_error": self.chosen.true,
            "noise_floor": self.floor,
            "model": outcome.model,
            "models": [entry.results() for entry in self.entries],
            **{name: figure.value for name, figure in outcome.figures.items()},
            "undefined": undefined,
            "confusion": outcome.confusion,
            "calibration": outcome.reliability and outcome.reliability.results(),
            "learning_curve": self.curve.results(),
            "worst_rows": {"row": worst.row_numbers + 1}
            | _answers(worst, every, outcome.worst_predictions, every),
            "held_out": self._held_out(),
            "predictions": new_rows and new_rows.table(),
            "predictions_error": new_rows and new_rows.error,
        }

    def _held_out(self) -> dict[str, Any]:
        rows = {"row": self.labels.row_numbers + 1}
        if self.outcome is None:
            return rows
        folds, every = self.outcome.folds, np.ones(len(self.labels), bool)
        answers = _answers(self.labels, every, self.outcome.predictions, folds >= 0)
        return rows | {"fold": _where(folds >= 0, folds + 1)} | answers


def _answers(data: Dataset, labelled: Mask, predictions: Floats, answered: Mask) -> dict[str, Any]:
    """Columns of the targets, the predictions and each class's chance. None is "not known"."""
    actual, predicted, chances = data.y, predictions[:, 0], {}
    if data.classes:
        actual, predicted = np.array(data.classes, object)[[data.y, predictions.argmax(1)]]
        pairs = zip(data.classes, predictions.T, strict=True)
        chances = {f"chance_{name}": _where(answered, column) for name, column in pairs}
    return {"actual": _where(labelled, actual), "predicted": _where(answered, predicted)} | chances


def _where(known: Mask, values: np.ndarray) -> list[Any]:
    return np.where(known, values.astype(object), np.array(None)).tolist()
