"""Whether the inputs say anything about the target: by held-out predictions, or directly."""

import math
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from engine.arrays import Floats, Ints
from engine.data.dataset import Dataset
from engine.evaluation.association import association
from engine.evaluation.intervals import Interval, Z, clusters, cv_interval, paired_interval
from engine.evaluation.metrics import row_errors
from engine.evaluation.ranking import ranks
from engine.evaluation.tested import Tested
from engine.models.baseline import best_constant

_BEYOND_LUCK = 0.01  # a p-value. The held-out tests' false alarms add to it, and 5% are allowed
# "No signal" needs a p-value above this over the rows: the fewer they are, the larger the signal
# that a faint hint could stand for. So it is never said of so few rows.
_BLANK_ROWS = 75
_SURELY_SEEN = 4  # standard errors of a correlation, which would have left at least a hint
_HINT = 0.75  # of the way to being clear


@dataclass(frozen=True)
class Signal:
    kind: Literal["signal", "no-signal", "cannot-tell"]
    gain: Interval  # the error of the best constant, less that of the predictions
    is_learned: bool = False  # whether the models show the signal, and not only the table
    is_walk: bool = False  # whether the target wanders, and nothing foresees its next move

    @property
    def lowers_error(self) -> bool:
        """A signal may only rank the rows: with a rare class, too few ever become likely."""
        return self.gain.low > 0


def find_signal(data: Dataset, found: Tested) -> Signal:
    """The rival is the best constant in hindsight, since bad luck can spoil a fitted one."""
    folds, rows = found.fold_numbers, found.rows
    constant = np.tile(best_constant(data, data.y[rows]), (len(data), 1))
    baseline = np.where(folds >= 0, row_errors(data, constant), np.nan)
    gain = paired_interval(baseline, found.row_errors, folds, clusters(data), data.task)
    if _is_walk(found, float(baseline[rows].mean())):
        return Signal("cannot-tell", gain, is_walk=True)
    # Two things that merely drift go together, and rank each other well, in any stretch of time.
    order, is_timeless = _order(data, found.predictions, folds), data.time is None
    if gain.low > 0 or (is_timeless and order.low > 0):
        return Signal("signal", gain, is_learned=True)
    direct = association(data)
    bounded = gain._replace(high=max(gain.high, _unseen_gain(data, baseline, folds, direct.rows)))
    if is_timeless and direct.p <= _BEYOND_LUCK:
        return Signal("signal", bounded)
    is_blank = direct.p * direct.rows > _BLANK_ROWS and max(_lean(gain), _lean(order)) <= _HINT
    return Signal("no-signal" if is_blank else "cannot-tell", bounded)


def _unseen_gain(data: Dataset, baseline: Floats, folds: Ints, rows: float) -> float:
    """What so few rows could hide. Models that fell back on the constant seem to rule out all."""
    known = cv_interval(replace(data, time=None), baseline, folds, refit_gain=0)
    if data.classes:
        return known.error - known.low
    return known.error * min(_SURELY_SEEN**2 / rows, 1)


def last_value_error(found: Tested) -> float | None:
    """For a number in time: the error of repeating the target of the row before."""
    if (before := _target_before(found.labels)) is None:
        return None
    return float(np.square(found.labels.y - before)[found.rows].mean())


def _target_before(data: Dataset) -> Floats | None:
    """The first row has none, and is never tested."""
    if data.time is None or data.classes:
        return None
    order, before = data.time.argsort(kind="stable"), np.empty(len(data))
    before[order] = np.roll(data.y[order], 1)
    return before


def _is_walk(found: Tested, constant_error: float) -> bool:
    """Any model that follows a random walk beats a constant. None can tell which way it goes."""
    data, before, error = found.labels, _target_before(found.labels), last_value_error(found)
    if before is None or error is None or error >= constant_error / 2:
        return False
    foreseen = (data.y - before) * np.sign(found.predictions[:, 0] - before)
    return mean_agreement(data, foreseen, found.fold_numbers).low <= 0


def mean_agreement(data: Dataset, agreement: Floats, folds: Ints | None) -> Interval:
    """Of a number for each row that may have either sign; NaN for a row that was not tested."""
    with_it, against = np.maximum(agreement, 0), np.maximum(-agreement, 0)
    return paired_interval(with_it, against, folds, clusters(data), "regression")


def _order(data: Dataset, predictions: Floats, folds: Ints) -> Interval:
    """Above 0 if, within each fold, the rows that are ranked higher have the higher targets."""
    agreement, by_luck = np.full(len(data), np.nan), 0.0
    for rows in (np.flatnonzero(folds == fold) for fold in np.unique(folds[folds >= 0])):
        predicted = np.column_stack([ranks(column) for column in predictions[rows].T])
        y = data.y[rows, None]
        truth = y == np.arange(data.outputs) if data.classes else ranks(y[:, 0])[:, None]
        truth = truth - truth.mean(0)
        agreement[rows] = (predicted * truth).sum(1)
        units = [np.arange(len(rows)), *([] if data.groups is None else [data.groups[rows]])]
        by_luck += max(_shuffled_variance(predicted, truth, each) for each in units)
    found = mean_agreement(data, agreement, folds)
    # The rows of a tiny fold agree or disagree together, and show no spread. So the interval is at
    # least as wide as shuffling each fold would make it, with the variance doubled for shared rows.
    reach = Z * math.sqrt(2 * by_luck) / np.count_nonzero(folds >= 0)
    return found._replace(low=min(found.low, found.error - reach))


def _shuffled_variance(predicted: Floats, truth: Floats, units: Ints) -> float:
    """Of the sum of these centred (rows, outputs) columns' products, were the units shuffled."""
    _, unit, sizes = np.unique(units, return_inverse=True, return_counts=True)
    p, t = (
        np.array([np.bincount(unit, column) for column in each.T]) / np.sqrt(sizes)
        for each in (predicted, truth)
    )
    return float(((p @ p.T) * (t @ t.T)).sum() / max(len(sizes) - 1, 1))


def _lean(gain: Interval) -> float:
    """How far a gain has come toward being clear, which it is at 1."""
    return gain.error / (gain.error - gain.low) if gain.error > max(gain.low, 0) else 0
