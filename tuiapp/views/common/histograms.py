"""Histograms: one as a series, or several over one axis with words beside each."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import Any

import numpy as np

from engine.arrays import ROUNDING, Floats, Ints
from tuiapp.drawing.axis import Axis
from tuiapp.drawing.chart import Rule, Series, chart
from tuiapp.drawing.text import Line, Span, fit
from tuiapp.views.common.view import Scene

AVERAGE = "▲"
_MOST_BINS = 40  # some hundreds of values would make more of them ragged
_TAIL = 0.005  # of the misses may lie beyond each end of the axis
_FARTHEST = 4  # times their upper quartile: squared errors have no bound
_LEAST_WITH_AVERAGE = 3  # rows of a histogram that can spare one to mark its average


@dataclass(frozen=True, eq=False)
class Histogram:
    words: Sequence[Line]  # the most important first, since a low window drops the last
    values: Floats
    ink: str
    heading: Line = ""  # on a line of its own above


def binned(edges: Floats, heights: Floats | Ints, ink: str, label: str = "") -> Series:
    """A bar for each bin."""
    return Series((edges[1:] + edges[:-1]) / 2, heights, ink, label, style="bars")


def histograms(
    scene: Scene[Any], each: Sequence[Histogram], x: Axis, rule: Rule, margin: int, grain: float = 0
) -> list[Line]:
    """Lines that fill the scene. The end bins take in all that lies beyond the axis.

    `margin` is the width of the words. If values are multiples of a `grain`, so are the bins.
    """
    columns = max(scene.width - margin - 2, 8)
    edges = _edges(x, rule.x or 0, min(columns // 2, _MOST_BINS), grain)
    pitch = columns // (len(edges) - 1)
    # Each edge is centred in the gap between two bars, so that no bar hides the rule.
    half_cell = (edges[1] - edges[0]) / pitch / 2
    across = replace(x, low=edges[0] - half_cell, high=edges[-1] + half_cell)
    room = replace(scene, width=pitch * (len(edges) - 1) + 2)
    free = scene.height - 2 - len([one for one in each if one.heading])
    least, spare = divmod(max(free, len(each)), len(each))
    marked = least >= _LEAST_WITH_AVERAGE
    lines: list[Line] = []
    for turn, one in enumerate(each):
        height = least + 1 if turn < spare else least
        shown = rule if one is each[0] else replace(rule, label="")
        own = replace(room, height=height)
        *rows, axis, ticks = _histogram(own, one, edges, across, shown, marked)
        above = [""] * max((height - len(one.words)) // 2, 0)
        if one.heading:
            lines.append(one.heading)
        beside = zip_longest([*above, *one.words][:height], rows, fillvalue="")
        lines += [[fit(words, margin), row] for words, row in beside]
    return [*lines, [" " * margin, axis], [" " * margin, ticks]]


def misses_histograms(
    scene: Scene[Any], each: Sequence[Histogram], every: Floats, truth: str, margin: int
) -> list[Line]:
    """Of estimates less the truth. The axis suits `every` miss, and so holds still as they play."""
    known = np.append(every[np.isfinite(every)], 0)
    first, last = np.quantile(known, [_TAIL, 1 - _TAIL])
    reach = _FARTHEST * np.quantile(np.abs(known), 0.75) or np.inf
    low, high = max(min(first, -last / 2), -reach), min(max(last, -first / 2), reach)
    scale = Axis(low=low, high=high).fitted([])
    ticks = {
        at: f"{text.lstrip('-')} {'high' if at > 0 else 'low'}" if at else "exact"
        for at, text in scale.ticks(max((scene.width - margin) // 9, 4)).items()
    }
    x = Axis("estimate", scale.low, scale.high, ticks=ticks)
    return histograms(scene, each, x, Rule(truth, x=0, ink="true"), margin)


def _edges(x: Axis, through: float, most: int, grain: float) -> Floats:
    """At most so many bins, which cover the axis and have an edge at `through`."""
    scale = x.fitted([])
    width = (scale.high - scale.low) / (most - 1)
    if grain:
        width = grain * math.ceil(width / grain)
    first, last = (scale.low - through) / width, (scale.high - through) / width
    return through + width * np.arange(math.floor(first + ROUNDING), math.ceil(last - ROUNDING) + 1)


def _histogram(
    room: Scene[Any], one: Histogram, edges: Floats, across: Axis, rule: Rule, marked: bool
) -> list[Line]:
    """The room's rows, and then the two of the axis."""
    known = one.values[np.isfinite(one.values)]
    nudged = known + ROUNDING * (edges[1] - edges[0])  # one on an edge always goes to the right
    counts = np.histogram(nudged.clip(edges[0], edges[-1]), edges)[0]
    height = room.height - 1 if marked else room.height
    up = Axis("", 0, (counts.max() or 1) * (1 + 0.3 / height), ticks={})
    bars = [binned(edges, counts, one.ink)]
    *rows, axis, ticks = chart(replace(room, height=height + 2), bars, across, up, [rule])
    if marked:
        mean = np.clip(known.mean(), edges[0], edges[-1]) if known.size else np.nan
        way = np.linspace(rule.x or 0, mean, room.width)
        marks = [
            Series(way, 0 * way, one.ink, marker="─", style="points"),
            Series([rule.x or 0], [0], rule.ink, marker="┊", style="points"),
            Series([mean], [0], "bold", marker=AVERAGE, style="points"),
        ]
        rows.append(chart(replace(room, height=3), marks, across, up)[0])
    return [*rows, axis, ticks]


def average_key(lines: int, count: int) -> Line:
    """The legend for so many histograms in so many lines."""
    return Span(f"{AVERAGE} average") if (lines - 2) // count >= _LEAST_WITH_AVERAGE else ""
