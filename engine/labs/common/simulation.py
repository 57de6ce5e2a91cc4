"""For labs that repeat an experiment on many samples."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from engine.arrays import ROUNDING, Floats
from engine.labs.common.knob import Knob

SAMPLES = Knob(
    "samples",
    "How many samples to repeat it on",
    int,
    low=2,
    high=100_000,
    key="r",
    stops=(20, 50, 100, 200, 500, 1000, 2000),
)
_CLEAR = 3  # standard errors; at 2, one unbiased estimator in twenty would be called biased
FEWEST_SAMPLES = 10  # with fewer, the standard error is itself too uncertain


class Mean(NamedTuple):
    mean: float
    standard_error: float

    @classmethod
    def of(cls, values: Floats) -> "Mean":
        if len(values) < 2:
            return cls(float(values[0]) if len(values) else math.nan, math.nan)
        return cls(float(values.mean()), float(values.std(ddof=1)) / math.sqrt(len(values)))

    @property
    def sign(self) -> int:
        """1 or -1 if it is clearly above or below zero, and else 0."""
        clear = abs(self.mean) > _CLEAR * self.standard_error + ROUNDING
        return int(math.copysign(1, self.mean)) if clear else 0


@dataclass(frozen=True, eq=False)
class Estimates:
    """What one way of estimating gave on each sample, and the truth there."""

    estimated: Floats
    true: Floats
    covered: Floats | None = None  # 1 where its 95% interval held the truth

    @property
    def misses(self) -> Floats:
        return self.estimated - self.true

    @property
    def mean(self) -> float:
        return Mean.of(self.estimated).mean

    @property
    def bias(self) -> Mean:
        return Mean.of(self.misses)

    @property
    def spread(self) -> float:
        return self.bias.standard_error * math.sqrt(len(self.estimated))

    @property
    def coverage(self) -> float:
        return math.nan if self.covered is None else Mean.of(self.covered).mean

    @property
    def verdict(self) -> str:
        if len(self.misses) < FEWEST_SAMPLES:
            return "cannot tell"
        squares = np.square(self.misses)
        ruled_by_one = squares.max() > squares.sum() / 2
        unclear = "cannot tell" if ruled_by_one else "no clear bias"
        return {0: unclear, 1: "pessimistic", -1: "optimistic"}[self.bias.sign]

    def first(self, count: int) -> "Estimates":
        covered = None if self.covered is None else self.covered[:count]
        return Estimates(self.estimated[:count], self.true[:count], covered)

    def results(self) -> dict[str, Any]:
        return {
            "mean": self.mean,
            "true": Mean.of(self.true).mean,
            "bias": self.bias.mean,
            "standard_error": self.bias.standard_error,
            "spread": self.spread,
            "coverage": self.coverage,
            "verdict": self.verdict,
        }
