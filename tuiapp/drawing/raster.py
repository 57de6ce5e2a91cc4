"""The one place that calls plotext, which aborts the process on a NaN or a far-off point."""

from functools import lru_cache
from threading import Lock
from typing import Any

import numpy as np

from engine.arrays import Floats

Cell = tuple[int, int, str]  # column, row, character

_one_figure = Lock()  # plotext has only one, and a hand-in is drawn while the screen plays


def curve_cells(x: Floats, y: Floats, width: int, height: int, marker: str) -> list[Cell]:
    """The cells of a curve through points of the unit square. It has gaps where it leaves."""
    x, y = _thin(x, y, 2 * width)
    pieces = (_turning_points(piece, 4 * height) for piece in _pieces_inside(x, y))
    with _one_figure:
        return [cell for piece in pieces for cell in _plot(piece, width, height, marker)]


def _turning_points(points: Floats, dot_rows: int) -> tuple[tuple[float, ...], ...]:
    """Without those in the middle of a level stretch, since plotext is slow for each point."""
    steps = np.diff((points[1] * dot_rows).astype(int)) != 0
    kept = np.r_[True, steps] | np.r_[steps, True]
    return tuple(map(tuple, points[:, kept].round(4).tolist()))


def _thin(x: Floats, y: Floats, most: int) -> tuple[Floats, Floats]:
    if len(x) <= most:
        return x, y
    # Even spacing along the axis serves a log scale; even spacing by index, an unsorted curve.
    if (np.diff(x) >= 0).all():
        kept = np.searchsorted(x, np.linspace(max(x[0], 0), min(x[-1], 1), most))
        kept = np.unique(np.r_[0, kept, len(x) - 1].clip(max=len(x) - 1))
    else:
        kept = np.linspace(0, len(x) - 1, most).astype(int)
    return x[kept], y[kept]


def _pieces_inside(x: Floats, y: Floats) -> list[Floats]:
    """Unbroken stretches, each (2, points), drawn on to where the curve crosses the edge."""
    points = np.array([x, y])
    known = np.r_[np.isfinite(points).all(0), False]  # the last stands for both ends
    inside = np.flatnonzero((np.abs(points - 0.5) <= 0.5001).all(0))
    pieces = []
    for run in filter(len, np.split(inside, np.flatnonzero(np.diff(inside) > 1) + 1)):
        entry, leaving = (
            [_crossing(points[:, end], points[:, beyond])] if known[beyond] else []
            for end, beyond in ((run[0], run[0] - 1), (run[-1], run[-1] + 1))
        )
        pieces.append(np.column_stack([*entry, points[:, run], *leaving]).clip(0.0001, 0.9999))
    return pieces


def _crossing(inside: Floats, outside: Floats) -> Floats:
    """Where the line between two points leaves the unit square."""
    way, allowed = outside - inside, outside.clip(0, 1) - inside
    shares = [each / whole for each, whole in zip(allowed, way, strict=True) if whole]
    return inside + max(min(shares), 0) * way


@lru_cache(maxsize=256)
def _plot(
    points: tuple[tuple[float, ...], ...], width: int, height: int, marker: str
) -> list[Cell]:
    figure = _figure(width, height)
    figure.clear.data()
    figure.draw(figure.signal(*map(list, points), marker=marker).lines())
    rows = figure.build().string(colorless=True).splitlines()
    return [
        (column, row, character)
        for row, text in enumerate(rows[:height])
        for column, character in enumerate(text[:width])
        if character not in " \u2800"
    ]


@lru_cache(maxsize=1)  # plotext has one figure, which keeps its settings from curve to curve
def _figure(width: int, height: int) -> Any:
    import plotext  # slow to import, and the first frame can do without it

    plotext.terminal.limit(False, False)
    figure = plotext.figure
    figure.clear()
    figure.plot_size(width, height)
    figure.axes(False)
    for name in "xy":
        figure.ruler(name).lim(0, 1).frequency(0).alignment(lim="edge")
    return figure
