"""The axis of sizes, and an axis of errors that a huge peak does not flatten."""

import math
from bisect import bisect
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from engine.arrays import Floats
from engine.labs.capacity.snapshot import Run
from tuiapp.drawing.axis import Axis, round_up
from tuiapp.drawing.chart import Rule
from tuiapp.drawing.text import number
from tuiapp.views.common.view import Scene

SIZE = "size"
_HEADROOM = 1.15
_LEAST_HEIGHT = 2.5  # times the lowest error, so that the curve's rise is in sight
_FITS_ANYWAY = 2  # times that height: a curve that goes no higher is simply drawn whole
_SHORT_OF_EXACT, _FEWEST_SIZES = 2 / 3, 9  # weights for each row; sizes
_GUTTER = 6  # columns, for the ticks at the left


def top_of(*curves: Floats) -> float:
    """The height that shows the U of these curves: their start and their lowest point."""
    top = max(max(each[0], _LEAST_HEIGHT * each.min()) for each in curves)
    highest = max(each.max() for each in curves)
    return _HEADROOM * float(highest if highest < _FITS_ANYWAY * top else top) or 1.0


def first_sizes(scene: Scene[Run]) -> int:
    """How many sizes the plain U takes: those well short of an exact fit, or the cursor's."""
    run = scene.run
    count = max(bisect(run.weights, _SHORT_OF_EXACT * run.rows), _FEWEST_SIZES)
    is_whole = run.can_fit_all is None or scene.at[SIZE] >= count
    return len(run.sizes) if is_whole else min(count, len(run.sizes))


def columns_a_size(scene: Scene[Run], count: int) -> float:
    """About how many columns lie from one size to the next."""
    return max(scene.width - _GUTTER, 1) / max(count - 1, 1)


def size_axis(scene: Scene[Run], count: int) -> Axis:
    """The sizes are evenly spaced, whatever their values, so that each arrow moves as far."""
    run, ticks, columns = scene.run, dict[float, str](), columns_a_size(scene, count)
    for at in filter(count.__gt__, [count - 1, run.can_fit_all or 0, *range(count)]):
        text = str(run.sizes[at])
        if all(abs(at - o) * columns >= len(text) / 2 + len(ticks[o]) + 1 for o in ticks):
            ticks[at] = text
    return Axis(run.unit, 0, count - 1, ticks=ticks)


def before_along(
    scene: Scene[Run], values: Callable[[Run], Floats]
) -> tuple[Floats, Floats] | None:
    """A curve of the run before, with the places of its sizes along this run's axis."""
    if not (ghost := ghost_of(scene)):
        return None
    sizes, order = np.array(scene.run.sizes), np.argsort(scene.run.sizes)
    places = np.interp(ghost.sizes[: len(ghost.points)], sizes[order], order, np.nan, np.nan)
    return places, values(ghost)


def ghost_of(scene: Scene[Run]) -> Run | None:
    ghost = scene.ghost
    is_alike = ghost and ghost.points and ghost.settings.model == scene.run.settings.model
    return ghost if is_alike else None


@dataclass(frozen=True)
class Heights:
    """Linear up to the knee and, if `highest` is above that, logarithmic over as much again."""

    knee: float
    highest: float = 0

    @property
    def decades(self) -> float:
        return math.log10(self.highest / self.knee) if self.highest > self.knee else 0

    def __call__(self, errors: ArrayLike) -> Floats:
        values = np.asarray(errors, float)
        if not self.decades:
            return values
        above = np.log10(np.maximum(values / self.knee, 1)) / self.decades
        return np.minimum(values, self.knee) + self.knee * above

    def axis(self, label: str, rows: int) -> Axis:
        if not self.decades:
            return Axis(label, 0, self.knee, tight=True)
        step, power = round_up(self.knee / max(rows // 5, 1.5)), math.log10(self.knee)
        marks = [step * i for i in range(math.ceil(self.knee / step))]
        every = math.ceil(self.decades / max(rows // 5, 1))
        last = math.floor(math.log10(self.highest))
        marks += [10.0**p for p in range(last, math.floor(power + self.decades / 5), -every)]
        ticks = {float(self(mark)): _short(mark) for mark in marks}
        return Axis(label, 0, 1.03 * float(self(self.highest)), ticks=ticks, tight=True)

    @property
    def rules(self) -> list[Rule]:
        return [Rule("log scale above", y=self.knee)] if self.decades else []


def _short(mark: float) -> str:
    """As 1e6, if that is shorter than 1,000,000."""
    return min(
        number(mark),
        f"{mark:.1e}".replace(".0e", "e").replace("e+0", "e").replace("+", ""),
        key=len,
    )
