"""An axis: where values fall along it, and which of them get a tick."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from engine.arrays import Floats
from tuiapp.drawing.text import number

_MARGIN = 0.08  # of the range, on each side: a curve along the edge looks cut off


@dataclass(frozen=True)
class Axis:
    """Limits left out are fitted to the data. Give them while animating, to keep the axes still."""

    label: str = ""
    low: float | None = None
    high: float | None = None
    log: bool = False  # zero, which has no logarithm, is drawn at the low end
    ticks: Mapping[float, str] | None = None
    tight: bool = False  # keep to the limits, though the ticks may then be unevenly spaced

    @property
    def title(self) -> str:
        return f"{self.label} (log)" if self.log and self.label else self.label

    @classmethod
    def around(cls, label: str, *values: ArrayLike) -> "Axis":
        """Close around some values, so that their differences fill the plot."""
        scale = cls().fitted(values)
        margin = _MARGIN * (scale.high - scale.low)
        low = scale.low - margin
        return cls(label, low if scale.low < 0 else max(low, 0), scale.high + margin, tight=True)

    def fitted(self, values: Iterable[ArrayLike]) -> "Scale":
        known = np.concatenate([[], *(np.ravel(each) for each in values)])
        known = known[np.isfinite(known) & (np.abs(known) < 1e300) & ((known > 0) | (not self.log))]
        low = _given(self.low, self.log, known.min() if known.size else float(self.log))
        high = _given(self.high, self.log, known.max() if known.size else low)
        if high - low <= 1e-12 * abs(low):
            high = low * 10 if self.log else low + max(abs(low) / 10, 1)
        return Scale(replace(self, low=low, high=high), float(low), float(high))


@dataclass(frozen=True)
class Scale:
    axis: Axis
    low: float
    high: float

    def place(self, values: ArrayLike) -> Floats:
        """0 at the low limit and 1 at the high one."""
        at = np.asarray(values, dtype=float)
        with np.errstate(over="ignore"):
            if self.axis.log:
                low, high = math.log(self.low), math.log(self.high)  # their ratio could overflow
                return (np.log(np.maximum(at, self.low)) - low) / (high - low)
            return (at - self.low) / (self.high - self.low)

    def value(self, places: ArrayLike) -> Floats:
        """The inverse of `place`."""
        if self.axis.log:
            return self.low * (self.high / self.low) ** np.asarray(places)
        return self.low + np.asarray(places) * (self.high - self.low)

    def ticks(self, most: int) -> dict[float, str]:
        if self.axis.ticks is not None:
            return {
                at: text
                for at, text in self.axis.ticks.items()
                if -1e-9 <= self.place(at) <= 1 + 1e-9
            }
        if self.axis.log and self.high / self.low >= 10:
            return {at: number(at) for at in self._decades(max(most, 2))}
        return self._multiples(round_up((self.high - self.low) / max(most, 2)))

    def _multiples(self, step: float) -> dict[float, str]:
        first, last = math.ceil(self.low / step - 1e-9), math.floor(self.high / step + 1e-9)
        digits = max(3, math.ceil(math.log10(max(abs(first), abs(last), 1) * 10)))
        return {i * step: number(i * step, digits) for i in range(first, last + 1)}

    def aligned(self, cells: int, most: int) -> "Scale":
        """With a little more range, if that spaces the ticks evenly and centres them in cells."""
        if self.axis.log or self.axis.ticks is not None:
            return self
        if self.axis.tight:
            fewest = min(most, max(cells // 2, 2))  # and more, until two give the axis a scale
            tried = map(self.ticks, range(fewest, fewest + 4))
            ticks = next((each for each in tried if len(each) > 1), {})
            # A tick is drawn in mid-cell, so one at a limit needs half a cell beyond it.
            half, places = (self.high - self.low) / (2 * max(cells - 1, 1)), self.place([*ticks])
            below, above = (half if np.isclose(places, end).any() else 0 for end in (0, 1))
            return Scale(self.axis, self.low - below, self.high + above)._with_ticks(ticks)
        for ticks in map(self.ticks, range(most, 1, -1)):
            if len(ticks) < 3:
                break
            first, second, *_ = ticks
            apart = int((cells - 1) * (second - first) / (self.high - self.low) + 1e-9)
            cell = (second - first) / max(apart, 1)
            low = first - (math.ceil((first - self.low) / cell - 0.5) + 0.5) * cell
            if self.high <= low + cells * cell <= low + 1.4 * (self.high - self.low):
                wider = Scale(self.axis, low, low + cells * cell)
                return wider._with_ticks(wider._multiples(second - first))
        sparse = self.ticks(min(most, (cells - 1) // 2))
        return self._with_ticks(sparse if len(sparse) > 1 else self.ticks(max(most, 3)))

    def _with_ticks(self, ticks: Mapping[float, str]) -> "Scale":
        return replace(self, axis=replace(self.axis, ticks=ticks))

    def _decades(self, most: int) -> list[float]:
        first = math.ceil(math.log10(self.low) - 1e-9)
        powers = range(first, math.floor(math.log10(self.high) + 1e-9) + 1)
        if len(powers) == 1:  # one tick would give no scale
            around = (step * 10.0**first for step in (0.2, 0.5, 1, 2, 5))
            return [at for at in around if self.low <= at <= self.high]
        return [10.0**power for power in powers[:: math.ceil(len(powers) / most) or 1]]


def round_up(value: float, steps: tuple[float, ...] = (1, 2, 5, 10)) -> float:
    """The least of `steps` times a power of ten that reaches the value."""
    if not 0 < value < math.inf:
        return 1.0
    power = 10.0 ** math.floor(math.log10(value))
    return next(step * power for step in steps if step * power >= value * (1 - 1e-9))


def ceiling(value: float) -> float:
    """A round upper limit close above the value."""
    return round_up(value, (1, 1.5, 2, 3, 4, 5, 6, 8, 10))


def _given(limit: float | None, log: bool, otherwise: float) -> float:
    usable = limit is not None and abs(limit) < 1e300 and (limit > 0 or not log)
    return limit if usable and limit is not None else otherwise
