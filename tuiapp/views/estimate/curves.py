"""Axes for curves that run from a loose fit to a close one."""

from dataclasses import replace

import numpy as np

from engine.arrays import Floats
from engine.labs.estimate.snapshot import Run
from tuiapp.drawing.axis import Axis
from tuiapp.drawing.text import number
from tuiapp.views.estimate.words import unit_name

_LEAST_FALL = 0.4  # of the way down is kept in sight, so that a curve shows where it came from


def along_stages(run: Run) -> tuple[Floats, Axis]:
    """Where each stage is drawn. Lambda falls to the right, so that there too fits get closer."""
    if run.unit == "step":
        return run.stages, Axis("step", log=True)
    ticks: dict[float, str] = dict(enumerate(map(number, run.stages)))
    return np.arange(len(ticks), dtype=float), Axis("lambda, falling", ticks=ticks)


def around_the_dip(run: Run, *curves: Floats) -> tuple[Axis, Axis]:
    """Axes that leave out the curves' high start."""
    kept = [each[each.argmin() :] for each in curves]
    falls = [each.min() + _LEAST_FALL * (each[0] - each.min()) for each in curves]
    up, (x, across) = Axis.around(unit_name(run), *kept, falls), along_stages(run)
    first_seen = (np.min(curves, axis=0) <= up.fitted([]).high).argmax()
    return replace(across, low=x[max(first_seen - 1, 0)]), up
