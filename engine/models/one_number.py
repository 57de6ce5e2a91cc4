"""Regularization with no inputs: one number p, fitted to values d and pulled toward m."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats
from engine.errors import InputError
from engine.models.penalty import Penalty

LOSSES = ("squared", "log", "absolute")
FOR_CHANCES = ("entropy", "logit")  # penalties that suit only the log loss


@dataclass(frozen=True)
class Objective:
    """Σ_e loss(p, d_e) + λ·penalty(p, m). For version 1, pass n·λ.

    >>> round(Objective(m=0.5).minimum(np.array([1, 1, 1, 0]), lam=2), 6)
    0.666667
    """

    m: float
    loss: str = "squared"
    penalty: str = "l2"
    l1_share: float = 0.5

    @property
    def mixes(self) -> bool:
        """Whether the minimum is (λm + k)/(λ + n)."""
        return (self.loss, self.penalty) in (("squared", "l2"), ("log", "entropy"))

    def problem(self, values: Floats) -> str:
        """Why these values cannot be fitted; empty if they can."""
        if self.loss != "log":
            needs_log = self.penalty in FOR_CHANCES
            return f"The {self.penalty} penalty needs --loss log." if needs_log else ""
        if not (values.min() >= 0 and values.max() <= 1 and 0 <= self.m <= 1):
            return "The log loss needs the values and the prior mean to be from 0 to 1."
        if self.penalty == "logit" and self.m in (0, 1):
            return "The logit penalty needs a prior mean strictly between 0 and 1."
        return ""

    def minimum(self, values: Floats, lam: float) -> float:
        if problem := self.problem(values):
            raise InputError(problem)
        n, k = len(values), float(values.sum())
        if self.mixes:
            return (lam * self.m + k) / (lam + n)
        if self.loss == "squared":
            return float(self.shrunk(np.array(k / n), lam / n))
        low, high = min(float(values.min()), self.m), max(float(values.max()), self.m)
        if self.loss == "log":
            return _root(
                lambda p: (n * p - k) / (p * (1 - p)) + lam * self._penalty_slope(p), low, high
            )
        ordered = np.sort(values)
        return _root(
            lambda p: 2 * ordered.searchsorted(p) - n + lam * self._penalty_slope(p), low, high
        )

    def shrunk(self, means: Floats, per_example: float) -> Floats:
        """The minimum under the squared loss, for data with each of these means."""
        p = means.astype(float)
        Penalty(self.penalty, self.m, 0, self.l1_share).pull(p, per_example / 2)
        return p

    def _penalty_slope(self, p: float) -> float:
        """The penalty's slope."""
        if self.penalty == "logit":
            return 2 * (_logit(p) - _logit(self.m)) / (p * (1 - p))
        r = Penalty(self.penalty, l1_share=self.l1_share).r
        return math.copysign(r, p - self.m) + 2 * (1 - r) * (p - self.m)


def _logit(p: float) -> float:
    return math.log(p / (1 - p))


def _root(slope: Callable[[float], float], low: float, high: float) -> float:
    """Where a rising slope crosses zero; the middle, if it is zero along a stretch."""

    least = 1e-17 * (high - low)  # a root at 0 could be approached for a thousand halvings

    def bisected(below: Callable[[float], bool]) -> float:
        left, right = low, high
        while left < (middle := (left + right) / 2) < right and right - left > least:
            left, right = (middle, right) if below(middle) else (left, middle)
        return middle

    middle = (bisected(lambda p: slope(p) < 0) + bisected(lambda p: slope(p) <= 0)) / 2
    # To 14 figures, so that a root on m or on a value is that number exactly.
    return round(middle, 14 - math.ceil(math.log10(max(abs(low), abs(high)) or 1)))


@dataclass(frozen=True)
class Procedure:
    """The lecture's Learn0 and Learn1, for the squared loss and the L2 penalty.

    Both start at m and do p ← p − η(p − d) for each example. Learn1 does p ← p − ηλ(p − m) after
    every example, and Learn0 once a pass.
    """

    version: int
    m: float
    lam: float
    rate: float

    def trace(self, values: Floats, passes: int) -> Floats:
        """(passes, examples, 2): p after each example, and after the pull that may follow it."""
        p, path, data = self.m, [], values.tolist()
        for _ in range(passes):
            for seen, d in enumerate(data, 1):
                path.append(p := p - self.rate * (p - d))
                if self.version or seen == len(data):
                    p -= self.rate * self.lam * (p - self.m)
                path.append(p)
        return np.reshape(path, (passes, -1, 2))

    def factor(self, n: int) -> float:
        """What a pass multiplies the distance from the settling point by."""
        a, b = self._keeps
        if not b:  # the pull lands on m, however far p had gone
            return 0.0
        with np.errstate(over="ignore"):
            return float(np.power(a * b, n) if self.version else b * np.power(a, n))

    def settling_point(self, values: Floats) -> float | None:
        """Where the passes end in the long run, or None if they never settle."""
        if not abs(self.factor(len(values))) < 1:
            return None
        a, b = self._keeps
        if not b:
            return self.m
        recency = (a * b if self.version else a) ** np.arange(len(values))[::-1]
        count = 1 if self.version else recency.sum()
        total = recency @ values / (recency.sum() if self.version else 1)
        return float((self.lam * self.m + b * total) / (self.lam + b * count))

    @property
    def _keeps(self) -> tuple[float, float]:
        """The share of p that survives an example's update, and a pull."""
        return 1 - self.rate, 1 - self.rate * self.lam


def expected_error(bias: float, variance: float, n: Floats, lam: Floats | float) -> Floats:
    """The mean squared distance of (λm + k)/(λ + n) from a true mean that is `bias` from m."""
    return ((lam * bias) ** 2 + n * variance) / (lam + n) ** 2


def best_lambda(bias: float, variance: float) -> float:
    """The version 0 lambda with the least expected error. It is the same for every n."""
    return variance / bias**2 if bias**2 else math.inf
