"""Thresholds for people to read."""

import math
from dataclasses import dataclass, field

import numpy as np

from engine.arrays import Floats
from engine.data.dataset import Dataset
from engine.models.tree.rules import Condition

_SHORT = 3  # figures: a threshold with no more than these is left as it is
_ALL_FIGURES = 15


@dataclass(frozen=True, eq=False)
class Thresholds:
    """Rounds each to the fewest decimals at which it divides the rows as it did."""

    data: Dataset
    _sorted: dict[int, Floats] = field(default_factory=dict)  # by feature

    def show(self, condition: Condition) -> str:
        return self.rounded(condition).show(self.data.features)

    def rounded(self, condition: Condition) -> Condition:
        feature, relation, exact = condition
        if relation == "=" or float(f"{exact:.{_SHORT}g}") == exact:
            return condition
        if feature not in self._sorted:
            column = self.data.X[:, feature]
            self._sorted[feature] = np.r_[-np.inf, np.unique(column[~np.isnan(column)]), np.inf]
        values = self._sorted[feature]
        above = int(values.searchsorted(exact, "right"))
        low, high = values[above - 1], values[above]
        first = max(-math.floor(math.log10(abs(exact))), 0)  # so that one figure is left
        for decimals in range(first, first + _ALL_FIGURES):
            nearest = round(exact, decimals)
            for value in (nearest, round(nearest + 10.0**-decimals, decimals)):
                if low <= value < high:
                    return condition._replace(value=value)
        return condition
