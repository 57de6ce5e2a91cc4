"""The metrics that a user can ask for, each with its interval."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from engine.arrays import Floats, Ints
from engine.data.dataset import Dataset
from engine.errors import InputError, suggest
from engine.evaluation.intervals import Folding, Interval, cv_interval, mean_interval, wilson
from engine.evaluation.metrics import (
    auc,
    average_precision,
    balanced_accuracy,
    row_errors,
    row_losses,
)

METRICS = {  # each with its name in a sentence
    "error": "error rate",
    "balanced-error": "balanced error",
    "auc": "AUC",
    "pr-auc": "PR-AUC",
    "log-loss": "log loss",
    "brier": "Brier score",
    "mse": "mean squared error",
    "rmse": "RMSE",
    "mae": "mean absolute error",
}
FITTING = {
    "classification": ("error", "balanced-error", "auc", "pr-auc", "log-loss", "brier"),
    "regression": ("rmse", "mae", "mse"),
    "multilabel": ("error", "log-loss", "brier"),
}
RANKINGS = ("auc", "pr-auc")  # the only ones for which higher is better
BY_CLASS = (*RANKINGS, "balanced-error")  # these are no mean over rows, and need two classes
OF_ANSWERS = ("error", "balanced-error")  # these judge the class that is named, not its chance
_NORMAL_SIZES = math.pi / 2 - 1  # the variance of normal residuals' sizes, relative to their mean
_LEAST_SPREAD = 0.4  # the same of chances' losses, whose few large ones a small sample can miss
_YES = ("yes", "y", "true", "1", "positive")
_MOST_FOR_YES = 2 / 3  # of the rows: where more say yes, it is the no that is of interest


class Score(NamedTuple):
    """NaN where the metric is undefined, as AUC is if no fold tests two classes."""

    metric: str
    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Metric:
    name: str
    positive: int | None = None  # a class. Without one, a ranking is averaged over them all

    @classmethod
    def of(cls, data: Dataset, name: Any, positive: Any = None) -> "Metric":
        """Checked against the target. Of two classes, one is always the positive one."""
        if (name := str(name).casefold()) not in METRICS:
            raise InputError(f"There is no metric {name!r}. {suggest(name, METRICS)}")
        if name not in FITTING[data.task]:
            holds = "classes" if data.classes else "numbers"
            raise InputError(
                f"The metric {name} does not fit {data.task}, and {data.target!r} is read as "
                f"{holds}. Choose from {', '.join(FITTING[data.task])}, or set the task."
            )
        return cls(name, _usual_positive(data) if positive is None else _class(data, positive))

    @classmethod
    def squared(cls, data: Dataset) -> "Metric":
        """What choices go by, unless the user says otherwise."""
        return cls("brier" if data.classes else "mse")

    @property
    def words(self) -> str:
        return METRICS[self.name]

    def value(self, data: Dataset, predictions: Floats, folds: Ints | None = None) -> float:
        """Of (rows, outputs) predictions."""
        if self.name == "auc":
            found = auc(data, predictions, folds, self.positive).value
        elif self.name == "pr-auc":
            found = average_precision(data, predictions, self.positive).value
        elif self.name == "balanced-error":
            right = balanced_accuracy(data, predictions).value
            found = None if right is None else 1 - right
        else:
            mean = float(self.row_losses(data, predictions).mean())
            found = math.sqrt(mean) if self.name == "rmse" else mean
        return math.nan if found is None else found

    def losses(self, data: Dataset, predictions: Floats, folds: Ints | None = None) -> Floats:
        """(...,), of (..., rows, outputs) predictions: lower is better, and none is below 0."""
        if self.name not in BY_CLASS:
            return self.row_losses(data, predictions).mean(-1)
        stack = predictions.reshape(-1, *predictions.shape[-2:])
        values = np.reshape([self.value(data, p, folds) for p in stack], predictions.shape[:-2])
        return self.loss_of(values)

    def loss_of(self, value: Any) -> Any:
        return 1 - value if self.name in RANKINGS else value

    def score(
        self, data: Dataset, predictions: Floats, folds: Ints, refit_gain: float | None = None
    ) -> Score:
        """With a 95% interval, for predictions that were held out in these folds."""
        value = self.value(data, predictions, folds)
        if not math.isfinite(value):
            return Score(self.name, value, value, value)
        _, low, high = self._interval(data, predictions, Folding.of(data, folds, refit_gain))
        return Score(self.name, value, *sorted([self.loss_of(low), self.loss_of(high)]))

    def _interval(self, data: Dataset, predictions: Floats, held: Folding) -> Interval:
        """For the loss, which for a ranking is what it lacks of 1."""
        if self.name in BY_CLASS:
            around = partial(self._around_share, data.without_inputs(), predictions, held.folds)
            found = held.interval(around, row_losses(data, predictions, "squared"))
            return found._replace(high=min(found.high, 1))
        losses = self.row_losses(data, predictions)
        if self.name == "mae":
            return mean_interval(losses, held, _NORMAL_SIZES)
        if self.name in ("log-loss", "brier"):
            return mean_interval(losses, held, _LEAST_SPREAD, of_numbers=False)
        found = cv_interval(data, losses, held.folds, held.refit_gain)
        return Interval(*map(math.sqrt, found)) if self.name == "rmse" else found

    def _around_share(
        self, data: Dataset, predictions: Floats, folds: Ints, rows: Ints
    ) -> Callable[[float], Interval]:
        some = data.take(rows)
        value = self.value(some, predictions[rows], folds[rows])
        if math.isnan(value):
            return lambda _: Interval(value, value, value)
        return lambda worth: wilson(self.loss_of(value), worth * self._worth(some, value))

    def row_losses(self, data: Dataset, predictions: Floats) -> Floats:
        if self.name == "mae":
            return np.abs(predictions[..., 0] - data.y)
        if self.name == "error":
            return row_errors(data, predictions)
        return row_losses(data, predictions, "log" if self.name == "log-loss" else "squared")

    def _worth(self, data: Dataset, value: float) -> float:
        """How many independent rows would give a plain share as much spread as this one has."""
        counts = np.bincount(data.y, minlength=data.outputs)
        every = self.positive is None or self.name == "balanced-error"
        members = counts[counts > 0] if every else counts[[self.positive or 0]]
        rows = members.astype(float)  # for PR-AUC, as Boyd, Eng and Page found
        if self.name == "auc":  # Hanley and McNeil's variance, in Newcombe's even form
            shared = (1 - value) / (2 - value) + value / (1 + value)
            rows = rows * (len(data) - rows) / (1 + (len(data) / 2 - 1) * shared)
        return float(len(rows) ** 2 / (1 / rows).sum())


def score_of_folds(
    metric: Metric,
    data: Dataset,
    tests: Sequence[Ints],
    predictions: Floats,
    refit_gain: float | None = None,
) -> Score:
    """From each fold's test rows, and their predictions in turn. A row may be tested again."""
    rows, folds = np.concatenate(tests), np.arange(len(tests)).repeat([*map(len, tests)])
    held = data.take(rows)
    if held.groups is None and len(np.unique(rows)) < len(rows):
        held = replace(held, groups=rows)  # repeats add no evidence
    return metric.score(held, predictions, folds, refit_gain)


def _class(data: Dataset, label: Any) -> int:
    if data.task != "classification":
        raise InputError(
            f"A positive label is for one column of classes, and {data.target!r} is not read so. "
            "Leave it out, or set the task to classification."
        )
    for spell in (str, lambda text: str(text).strip().casefold().removesuffix(".0")):
        if spell(label) in (spelled := [spell(each) for each in data.classes]):
            return spelled.index(spell(label))
    known = ", ".join(map(repr, data.classes[:12]))
    raise InputError(
        f"{data.target!r} has no label {str(label)!r} to be the positive one. Choose from {known}."
    )


def _usual_positive(data: Dataset) -> int | None:
    """Of two classes, the one that says yes, or else the rarer."""
    if data.task != "classification" or data.outputs != 2:
        return None
    shares = np.bincount(data.y, minlength=2) / len(data)
    for index, label in enumerate(data.classes):
        if label.casefold() in _YES and shares[index] <= _MOST_FOR_YES:
            return index
    return 0 if shares[0] < shares[1] else 1
