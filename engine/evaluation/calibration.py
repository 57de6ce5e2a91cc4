"""Whether a model is right as often as it says. Overfitting shows first as overconfidence."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from engine.arrays import Floats
from engine.data.dataset import Dataset
from engine.data.worlds import World

BINS = 5  # few enough for a small sample to fill
_LEAST_GAP = 0.03  # a smaller one, however sure, is not worth naming
_CLEAR = 2  # standard errors


@dataclass(frozen=True, eq=False)
class Reliability:
    """Predictions binned by the chance that the model gives to its own answer."""

    edges: Floats  # (bins + 1,), from a blind guess up to 1
    share: Floats  # (..., bins): the share of the predictions that falls in each bin
    confidence: Floats  # (..., bins): their mean stated chance; NaN in an empty bin
    accuracy: Floats  # (..., bins): the share of them that is right; NaN in an empty bin
    rows: int | None  # how many predictions there are; None for a world's whole population

    def __getitem__(self, at: Any) -> "Reliability":
        """One model of a stack."""
        parts = self.share[at], self.confidence[at], self.accuracy[at]
        return Reliability(self.edges, *parts, self.rows)

    @property
    def mean_confidence(self) -> Floats:
        return self._mean(self.confidence)

    @property
    def mean_accuracy(self) -> Floats:
        return self._mean(self.accuracy)

    @property
    def calibration_error(self) -> Floats:
        """The mean gap, in either direction, between a bin's confidence and its accuracy."""
        return self._mean(np.abs(self.confidence - self.accuracy))

    @property
    def verdict(self) -> str:
        """For one model: "overconfident", "underconfident", or "" if no gap stands out."""
        gap = self.mean_confidence - self.mean_accuracy
        # Were the stated chances true, the accuracy would vary by this much from luck alone.
        variance = self._mean(self.confidence * (1 - self.confidence)) / (self.rows or np.inf)
        if abs(gap) <= max(_CLEAR * np.sqrt(variance), _LEAST_GAP):
            return ""
        return "overconfident" if gap > 0 else "underconfident"

    def results(self) -> dict[str, Any]:
        """The fields of one model, for JSON."""
        names = ("edges", "share", "confidence", "accuracy", "rows")
        totals = ("mean_confidence", "mean_accuracy", "calibration_error")
        return {name: getattr(self, name) for name in (*names, *totals)}

    def _mean(self, binned: Floats) -> Floats:
        return np.nansum(binned * self.share, -1)


def reliability(data: Dataset, predictions: Floats, bins: int = BINS) -> Reliability:
    """Of (..., rows, outputs) held-out chances. Rows that were never tested (NaN) do not count."""
    tested = ~np.isnan(predictions.reshape(-1, *predictions.shape[-2:])[0, :, 0])
    predictions, y = predictions[..., tested, :], data.y[tested]
    if data.task == "multilabel":  # each target is a yes-or-no question of its own
        yes = predictions.reshape(*predictions.shape[:-2], -1)
        predictions, y = np.stack([1 - yes, yes], -1), y.ravel()
    return _binned(predictions, predictions.argmax(-1) == y, bins, len(y))


def true_reliability(world: World, predictions: Floats, bins: int = BINS) -> Reliability:
    """Of (..., points, outputs) chances on the world's population, so free of sampling noise."""
    right = world.truth[np.arange(len(world.truth)), predictions.argmax(-1)]
    return _binned(predictions, right, bins, None)


def _binned(predictions: Floats, right: np.ndarray, bins: int, rows: int | None) -> Reliability:
    edges = np.linspace(1 / max(predictions.shape[-1], 2), 1, bins + 1)
    stated = np.maximum.reduce(list(np.moveaxis(predictions, -1, 0)))
    models = np.arange(stated[..., 0].size).reshape(*stated.shape[:-1], 1)
    cell = (models * bins + np.searchsorted(edges[1:-1], stated, "right")).ravel()
    count, confidence, accuracy = (
        np.bincount(cell, weights, models.size * bins).reshape(*stated.shape[:-1], bins)
        for weights in (None, stated.ravel(), right.ravel())
    )
    known = np.where(count, count, np.nan)
    return Reliability(edges, count / stated.shape[-1], confidence / known, accuracy / known, rows)
