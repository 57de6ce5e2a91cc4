"""C4.5's pessimistic estimate of error, and how lambda sets its confidence factor."""

import math
from dataclasses import dataclass
from statistics import NormalDist
from typing import Self

import numpy as np

from engine.arrays import Floats, Ints
from engine.models.tree.segments import EPSILON

CONFIDENCE = 0.25  # C4.5's usual factor, which lambda 1 stands for
_LEAST_LAMBDA = 1e-9
_Z = -NormalDist().inv_cdf(CONFIDENCE)  # standard deviations up, for each unit of lambda


def confidence_of(lam: float) -> float:
    """
    >>> [round(confidence_of(lam), 4) for lam in (0.1, 1, 3)]
    [0.4731, 0.25, 0.0215]
    """
    return math.erfc(lam * _Z / math.sqrt(2)) / 2


def lambda_of(confidence: float) -> float:
    """The inverse of `confidence_of`. Confidence 0.5 still prunes, so its lambda is not quite 0."""
    return max(-NormalDist().inv_cdf(confidence) / _Z, _LEAST_LAMBDA)


@dataclass(frozen=True, eq=False)
class PessimisticError:
    """One strength for each of several trees."""

    z: Floats
    confidence: Floats

    @classmethod
    def of(cls, lambdas: Floats) -> Self:
        return cls(lambdas * _Z, np.array([confidence_of(lam) for lam in lambdas.tolist()]))

    def errors(self, wrong: Floats, cases: Floats, tree: Ints | int = 0) -> Floats:
        """The upper confidence limit on the errors among as many new cases.

        It is exact with no error, normal with a continuity correction from one error up, and
        linear between.

        >>> cases = np.array([2.0, 3.0, 4.0])
        >>> (PessimisticError.of(np.ones(1)).errors(np.zeros(3), cases) / cases).round(3).tolist()
        [0.5, 0.37, 0.293]
        """
        z, n, e = self.z[tree], np.maximum(cases, EPSILON), np.maximum(wrong, 1)
        f = np.minimum(e + 0.5, n)
        normal = n * (f + z * z / 2 + z * np.sqrt(f * (n - f) / n + z * z / 4)) / (n + z * z)
        exact = n * (1 - self.confidence[tree] ** (1 / n))
        limit = exact + np.minimum(wrong, 1) * (np.maximum(normal, e) - exact)
        return np.where(cases < EPSILON, 0, limit)
