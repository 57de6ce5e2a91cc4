"""Each row's prediction by a model that had not seen it, and what those come to."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.arrays import Floats, Ints
from engine.data.dataset import Dataset
from engine.evaluation.intervals import Interval, cv_interval
from engine.evaluation.metrics import row_errors
from engine.evaluation.scoring import OF_ANSWERS, Metric, Score


@dataclass(frozen=True, eq=False)
class Tested:
    labels: Dataset
    predictions: Floats  # (rows, outputs); NaN for a row never tested
    fold_numbers: Ints  # (rows,): from 0, or -1 for a row never tested
    favour: Floats | None = None  # (folds, classes), if the likeliest class is not the one named
    refit_gain: float | None = None  # the share of the error that refitting on all rows should save

    @property
    def rows(self) -> Ints:
        """Those that were tested."""
        return np.flatnonzero(self.fold_numbers >= 0)

    @property
    def votes(self) -> Floats:
        """As `predictions`, but the largest is that of the class which is named."""
        if self.favour is None:
            return self.predictions
        return self.predictions * self.favour[self.fold_numbers]

    @property
    def row_errors(self) -> Floats:
        return np.where(self.fold_numbers >= 0, row_errors(self.labels, self.votes), np.nan)

    @cached_property
    def estimate(self) -> Interval:
        return cv_interval(self.labels, self.row_errors, self.fold_numbers, self.refit_gain)

    def score(self, metric: Metric) -> Score:
        rows = self.rows
        judged = self._judged_by(metric)[rows]
        return metric.score(
            self.labels.take(rows), judged, self.fold_numbers[rows], self.refit_gain
        )

    def by_fold(self, metric: Metric) -> Floats:
        judged = self._judged_by(metric)
        folds = (np.flatnonzero(self.fold_numbers == i) for i in range(self.fold_numbers.max() + 1))
        return np.array([metric.value(self.labels.take(rows), judged[rows]) for rows in folds])

    def _judged_by(self, metric: Metric) -> Floats:
        return self.votes if metric.name in OF_ANSWERS else self.predictions
