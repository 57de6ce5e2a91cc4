"""Histograms: one as a series, or several over one axis with words beside each."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import Any

from engine.arrays import Floats, Ints
from tuiapp.drawing.axis import Axis
from tuiapp.drawing.chart import Rule, Series, chart
from tuiapp.drawing.text import Line, fit
from tuiapp.views.common.view import Scene


@dataclass(frozen=True, eq=False)
class Histogram:
    words: Sequence[Line]  # the most important first, since a low window drops the last
    counts: Floats
    ink: str
    heading: Line = ""  # on a line of its own above


def binned(edges: Floats, heights: Floats | Ints, ink: str, label: str = "") -> Series:
    """A bar for each bin."""
    return Series((edges[1:] + edges[:-1]) / 2, heights, ink, label, style="bars")


def histograms(
    scene: Scene[Any], each: Sequence[Histogram], edges: Floats, x: str, rule: Rule, margin: int
) -> list[Line]:
    """Lines that fill the scene. `margin` is the width of the words."""
    headings = len([one for one in each if one.heading])
    height, spare = divmod(max(scene.height - 2 - headings, len(each)), len(each))
    room = replace(scene, width=scene.width - margin, height=height + 2)
    across = Axis(x, edges[0], edges[-1])
    lines: list[Line] = []
    bare = replace(rule, label="")
    for one in each:
        up = Axis("samples", 0, (one.counts.max() or 1) * (1 + 0.4 / height), ticks={})
        bars = binned(edges, one.counts, one.ink)
        drawn = chart(room, [bars], across, up, [rule if one is each[0] else bare])
        if lines and (spare := spare - 1) >= 0:  # rows left over become gaps
            lines.append("")
        if one.heading:
            lines.append(one.heading)
        rows = drawn if one is each[-1] else drawn[:height]
        words = [*[""] * max((height - len(one.words) + 1) // 2, 0), *one.words][:height]
        lines += [[fit(left, margin), row] for left, row in zip_longest(words, rows, fillvalue="")]
    return lines
