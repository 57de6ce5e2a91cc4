"""What forward folds show: an error that changes with time, or a target that hardly does."""

import math
from collections.abc import Iterator

import numpy as np

from engine.arrays import Floats
from engine.data.dataset import Dataset
from engine.evaluation.findings.doubts import figure
from engine.evaluation.findings.finding import Finding
from engine.evaluation.intervals import Z, without_trend
from engine.evaluation.metrics import row_losses
from engine.evaluation.ranking import ranks
from engine.evaluation.signal import Signal, last_value_error, mean_agreement
from engine.evaluation.tested import Tested

_STRETCHES = 5
# Times the error of the first two stretches. On a large table, less can be clear and not matter.
_RISE, _FALL = 1.1, 0.7
_FAR_BETTER = 0.7  # times the error otherwise
_CLEAR_TREND, _CLEAR_CHANGE = 1.6, 3.2  # standard errors: of the error, and of any of many columns
_LEAST_CHANGE = 0.08  # as a correlation with time
_MOST_ROWS, _MOST_COLUMNS = 4000, 50


def drift(data: Dataset, found: Tested) -> Iterator[Finding]:
    rows = found.rows
    if data.time is None or len(np.unique(data.time[rows])) < _STRETCHES:
        return
    # Chances show a trend sooner than mistakes do, and a root keeps wild misses from hiding it.
    losses = row_losses(data, found.predictions, "squared")[rows]
    trend = _trend(found.labels.take(rows), losses if data.classes else np.sqrt(losses))
    stretches = np.array_split(rows[data.time[rows].argsort(kind="stable")], _STRETCHES)
    errors = [float(found.row_errors[each].mean()) for each in stretches]
    name = "error rate" if data.classes else "RMSE"
    figures = ", ".join(_written(data, each) for each in errors)
    by_fifths = f"by fifths of the tested rows, the {name} is {figures}"
    column = _changing_column(data)
    if column or (trend > _CLEAR_TREND and errors[-1] > _RISE * min(errors[:2])):
        what = f"The target's link with {column!r} changes" if column else "The error rises"
        message = (
            f"{what} with time: {by_fifths}. The estimate is their mean, and the next stretch "
            "may well be worse. Refit often, and try leaving out the oldest rows."
        )
        yield Finding("drift", column, message)
    elif trend < -Z and errors[-1] < _FALL * min(errors[:2]):
        message = (
            f"The error falls with time: {by_fifths}. Later models had more rows, or later rows "
            "are easier. The estimate is their mean, so the next stretch may well be better."
        )
        yield Finding("improving", None, message)


def _changing_column(data: Dataset) -> str | None:
    """The column of numbers whose rank correlation with the target changes most, if clearly."""
    data = data.take(slice(None, None, len(data) // _MOST_ROWS + 1))
    target = data.y == np.bincount(data.y).argmax() if data.classes else ranks(data.y)
    numbers = [j for j, each in enumerate(data.features) if not (each.levels or each.is_date)]
    labels, centred = data.without_inputs(), target - target.mean()
    changes = {
        data.features[j].name: abs(_trend(labels, ranks(data.X[:, j]) * centred))
        for j in numbers[:_MOST_COLUMNS]
    }
    least = max(_CLEAR_CHANGE, _LEAST_CHANGE * math.sqrt(len(data)))
    clear = (name for name, change in changes.items() if change > least)
    return max(clear, key=changes.__getitem__, default=None)


def _trend(data: Dataset, values: Floats) -> float:
    """How clearly they rise with time, in standard errors."""
    assert data.time is not None
    when, centred = ranks(data.time), values - values.mean()
    # The trend itself is no part of the luck.
    agreement = np.mean(when * centred) + when * without_trend(centred, data.time)
    rise, low, high = mean_agreement(data, agreement, None)
    return 2 * Z * rise / (high - low)


def persistence(found: Tested, signal: Signal) -> Iterator[Finding]:
    error, target = last_value_error(found), found.labels.target
    best = found.estimate.error + min(signal.gain.error, 0)  # of the models and a constant
    if error is not None and (signal.is_walk or error < _FAR_BETTER * best):
        advice = "If that value is known in time, add it as an input."
        if signal.is_walk:
            advice = "Like a random walk, its moves were not foreseen. Try predicting its change."
        theirs, ours = (_written(found.labels, each) for each in (error, found.estimate.error))
        message = (
            f"Repeating the last value of {target!r} has an RMSE of {theirs}, and the models have "
            f"{ours}. {advice}"
        )
        yield Finding("persistence", target, message)


def _written(data: Dataset, error: float) -> str:
    return figure(data, error if data.classes else math.sqrt(error))
