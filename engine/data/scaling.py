"""Standardising and mean imputation, fitted on training rows alone."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats


@dataclass(frozen=True, eq=False)
class Scaler:
    """x becomes (x - centre) * factor, after a missing x has become the training mean."""

    mean: Floats  # (..., 1, inputs), as are the other two
    centre: Floats
    factor: Floats

    @classmethod
    def fit(cls, X: Floats, scale: bool = True) -> "Scaler":
        """Fit to (..., rows, inputs). Standardising silences an input that never varies."""
        known = ~np.isnan(X)
        count = np.maximum(known.sum(-2, keepdims=True), 1)
        mean = X.sum(-2, keepdims=True, where=known) / count
        if not scale:
            return cls(mean, np.zeros_like(mean), np.ones_like(mean))
        spread = np.sqrt(np.square(X - mean).sum(-2, keepdims=True, where=known) / count)
        varies = np.fmax.reduce(X, -2, keepdims=True) > np.fmin.reduce(X, -2, keepdims=True)
        return cls(mean, mean, np.divide(1, spread, out=np.zeros_like(spread), where=varies))

    def __call__(self, X: Floats) -> Floats:
        scaled = np.where(np.isnan(X), self.mean, X)
        scaled -= self.centre
        scaled *= self.factor
        return scaled
