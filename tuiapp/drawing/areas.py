"""Areas that are stacked on one another, as the backdrop of a chart."""

from collections.abc import Sequence

import numpy as np

from engine.arrays import Floats
from tuiapp.drawing.chart import Backdrop
from tuiapp.drawing.inks import Look, colours
from tuiapp.drawing.text import Span

_EIGHTHS = " ▁▂▃▄▅▆▇█"
_TEXTURES = ".:#"  # stand in for the colours, from the bottom up


def swatch(layer: int, ink: str, look: Look) -> Span:
    """A cell of an area."""
    return Span(" ", ink) if look.colour else Span(_TEXTURES[layer % len(_TEXTURES)], "faint")


def stacked(x: Floats, layers: Sequence[Floats], inks: Sequence[str], look: Look) -> Backdrop:
    """The first layer stands on zero. x rises, and the inks are backgrounds."""
    fills = [*(swatch(layer, ink, look) for layer, ink in enumerate(inks)), Span(" ")]

    def cell(tops: Floats) -> Span:
        """`tops` is where each layer ends, from 0 at the cell's foot to 1 at its head."""
        lower, middle, upper = np.searchsorted(tops, [1 / 16, 1 / 2, 15 / 16]).tolist()
        if lower == upper or look.ascii or not look.colour:
            return fills[middle]
        # A cell has two colours, so of three layers the middle one gives way.
        edge = (tops[lower] + tops[upper - 1]) / 2
        ink = f"{fills[upper].ink} {colours(fills[lower].ink, look)[1]}"
        return Span(_EIGHTHS[round(8 * edge)], ink)

    def backdrop(xs: Floats, ys: Floats) -> list[list[Span]]:
        tops = np.array([np.interp(xs, x, top, 0, 0) for top in np.cumsum(layers, 0)]).T
        height = abs(ys[0] - ys[-1]) / max(len(ys) - 1, 1) or 1
        tops[tops < height / 16] = -np.inf  # or an empty layer would fill what lies below zero
        return [[*map(cell, (tops - y) / height + 0.5)] for y in ys]

    return backdrop
