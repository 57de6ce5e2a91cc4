"""Whether held-out predictions show that the inputs say anything about the target."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from engine.arrays import Floats, Ints
from engine.data.dataset import Dataset
from engine.evaluation.intervals import Interval, Z, clusters, error_interval, paired_interval
from engine.evaluation.metrics import row_errors
from engine.evaluation.ranking import ranks
from engine.evaluation.tested import Tested
from engine.models.baseline import best_constant

_RESOLUTION = 0.22  # "no signal" needs rows enough to know the constant's error to this share
_HINT = 0.6  # of the way to being clear


@dataclass(frozen=True)
class Signal:
    kind: Literal["signal", "no-signal", "cannot-tell"]
    gain: Interval  # the error of the best constant, less that of the predictions

    @property
    def lowers_error(self) -> bool:
        """A signal may only rank the rows: with a rare class, too few ever become likely."""
        return self.gain.low > 0


def find_signal(data: Dataset, found: Tested) -> Signal:
    """The rival is the best constant in hindsight, since bad luck can spoil a fitted one."""
    tested = found.fold_numbers >= 0
    constant = np.tile(best_constant(data, data.y[tested]), (len(data), 1))
    baseline = row_errors(data, constant)
    gain = paired_interval(
        baseline, found.row_errors, found.fold_numbers, clusters(data), data.task
    )
    # Two things that merely drift rank each other well within any stretch of time.
    order = _order(data, found.predictions, found.fold_numbers)
    if gain.low > 0 or (data.time is None and order.low > 0):
        return Signal("signal", gain)
    known = error_interval(np.where(tested, baseline, np.nan), None, clusters(data), data.task)
    enough = known.low >= (1 - _RESOLUTION) * known.error > 0
    hinted = max(_lean(gain), _lean(order)) > _HINT
    return Signal("no-signal" if enough and not hinted else "cannot-tell", gain)


def _order(data: Dataset, predictions: Floats, folds: Ints) -> Interval:
    """Above 0 if, within each fold, the rows that are ranked higher have the higher targets."""
    agreement, by_luck = np.full(len(data), np.nan), 0.0
    for rows in (np.flatnonzero(folds == fold) for fold in np.unique(folds[folds >= 0])):
        predicted = np.column_stack([ranks(column) for column in predictions[rows].T])
        y = data.y[rows, None]
        truth = y == np.arange(data.outputs) if data.classes else ranks(y[:, 0])[:, None]
        truth = truth - truth.mean(0)
        agreement[rows] = (predicted * truth).sum(1)
        by_luck += ((predicted.T @ predicted) * (truth.T @ truth)).sum() / max(len(rows) - 1, 1)
    with_it, against = np.maximum(agreement, 0), np.maximum(-agreement, 0)
    found = paired_interval(with_it, against, folds, clusters(data), "regression")
    # The rows of a tiny fold agree or disagree together, and show no spread. So the interval is at
    # least as wide as shuffling each fold would make it, with the variance doubled for shared rows.
    reach = Z * math.sqrt(2 * by_luck) / np.count_nonzero(folds >= 0)
    return found._replace(low=min(found.low, found.error - reach))


def _lean(gain: Interval) -> float:
    """How far a gain has come toward being clear, which it is at 1."""
    return gain.error / (gain.error - gain.low) if gain.error > max(gain.low, 0) else 0
