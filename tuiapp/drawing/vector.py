"""A chart as a smooth picture for a web page, from the description that the terminal draws."""

from collections.abc import Iterator
from dataclasses import dataclass
from html import escape
from itertools import groupby
from typing import Any

import numpy as np

from engine.arrays import Floats
from tuiapp.drawing.axis import Scale
from tuiapp.drawing.chart import Backdrop, Plot, Rule, Series
from tuiapp.drawing.inks import Look, colours
from tuiapp.drawing.text import measure, plain

_WIDTH, _LINE = 860, 18  # pixels: of the picture, and for each line that a terminal would take
_TOP, _RIGHT, _BOTTOM = 12, 24, 46  # margins
_LETTER = 7.5  # about the width of a digit
_PATCH = 3  # the side of a backdrop's squares
_MARKERS_APART = 150  # along a curve
_FAR = 100  # times the plot's size: a line to a point beyond this leaves at the same place anyway


@dataclass(frozen=True)
class _Frame:
    across: Scale
    up: Scale
    width: float
    height: float
    look: Look

    def x(self, values: Any) -> Floats:
        return np.atleast_1d(self.across.place(values)).clip(-_FAR, _FAR) * self.width

    def y(self, values: Any) -> Floats:
        return (1 - np.atleast_1d(self.up.place(values)).clip(-_FAR, _FAR)) * self.height

    def holds(self, x: Floats, y: Floats) -> np.ndarray:
        return (np.abs(x / self.width - 0.5) <= 0.5001) & (np.abs(y / self.height - 0.5) <= 0.5001)

    def ink(self, name: str) -> str:
        return colours(name, self.look)[0]

    def text(self, x: float, y: float, words: str, ink: str = "faint", more: str = "") -> str:
        place = f'x="{x:.1f}" y="{y:.1f}" fill="{self.ink(ink)}"'
        return f"<text {place} {more}>{escape(plain(words))}</text>" if words else ""


def vector_chart(plot: Plot, look: Look) -> str:
    series, height = plot.series, max(plot.lines * _LINE, 3 * _LINE) + _TOP + 16
    across, up = plot.x.fitted(s.x for s in series), plot.y.fitted(s.y for s in series)
    y_ticks = up.ticks(min(max(plot.lines // 2, 2), 7))
    left = 40 + _LETTER * max(map(measure, y_ticks.values()), default=0)
    frame = _Frame(across, up, _WIDTH - left - _RIGHT, height - _TOP - _BOTTOM, look)
    inside = [
        *(_backdrop(frame, plot.backdrop) if plot.backdrop else ()),
        *(_line(frame, 0, y, frame.width, y, "ghost", 0.3) for y in frame.y([*y_ticks])),
        *(_bars(frame, each) for each in series if each.style == "bars"),
        *(_curve(frame, each) for each in series if each.style == "line"),
    ]
    over = [
        *_axes(frame, y_ticks, left),
        *(part for turn, rule in enumerate(plot.rules) for part in _rule(frame, rule, turn)),
        *(part for turn, each in enumerate(series) for part in _markers(frame, each, turn)),
    ]
    about = escape(plain(f"{plot.y.label} against {plot.x.label}"))
    return (
        f'<svg class="chart" viewBox="0 0 {_WIDTH} {height}" role="img" aria-label="{about}" '
        f'font-size="13" text-anchor="middle"><g transform="translate({left:g} {_TOP})">\n'
        f'<svg width="{frame.width:g}" height="{frame.height:g}">{"".join(inside)}</svg>\n'
        f"{''.join(over)}</g></svg>"
    )


def _axes(frame: _Frame, y_ticks: dict[float, str], left: float) -> Iterator[str]:
    yield _line(frame, 0, 0, 0, frame.height, "ghost")
    yield _line(frame, 0, frame.height, frame.width, frame.height, "ghost")
    for y, text in zip(frame.y([*y_ticks]), y_ticks.values(), strict=True):
        yield frame.text(-8, y + 4, text, more='text-anchor="end"')
    x_ticks, free_from = frame.across.ticks(8), -np.inf
    for x, text in sorted(zip(frame.x([*x_ticks]), x_ticks.values(), strict=True)):
        if x - (half := _LETTER * (measure(text) + 1) / 2) >= free_from:
            free_from = x + half
            yield _line(frame, x, frame.height, x, frame.height + 5, "ghost")
            yield frame.text(x, frame.height + 19, text)
    yield frame.text(frame.width / 2, frame.height + 38, frame.across.axis.title, "")
    upright = 'transform="rotate(-90)"'
    yield frame.text(-frame.height / 2, 20 - left, frame.up.axis.title, "", upright)


def _line(
    frame: _Frame, x: float, y: float, to_x: float, to_y: float, ink: str, strength: float = 1
) -> str:
    path = f"M{x:.1f} {y:.1f}L{to_x:.1f} {to_y:.1f}"
    return f'<path d="{path}" stroke="{frame.ink(ink)}" opacity="{strength:g}"/>'


def _rule(frame: _Frame, rule: Rule, turn: int) -> Iterator[str]:
    upright = rule.x is not None
    x, y = (frame.x(rule.x), np.zeros(1)) if upright else (np.zeros(1), frame.y(rule.y))
    if not frame.holds(x, y).all():
        return
    if rule.line:
        to_x, to_y = (x[0], frame.height) if upright else (frame.width, y[0])
        yield f'<g stroke-dasharray="5 4">{_line(frame, x[0], y[0], to_x, to_y, rule.ink)}</g>'
    leftward = x[0] > 0.8 * frame.width if upright else not rule.line
    if upright:  # each a line lower than the last, so that near ones can all be read
        at = x[0] + (-5 if leftward else 5), 12 + 15 * (turn % 3)
    else:
        at = frame.width - 5 if leftward else 5, y[0] + (15 if y[0] < 15 else -5)
    yield frame.text(*at, rule.label, rule.ink, f'text-anchor="{"end" if leftward else "start"}"')


def _curve(frame: _Frame, series: Series) -> str:
    x, y = frame.x(series.x), frame.y(series.y)
    known = np.isfinite(x) & np.isfinite(y)
    moves = np.where(np.append(False, known[:-1]), "L", "M")  # a gap lifts the pen
    points = (
        f"{m}{a:.1f} {b:.1f}" for m, a, b in zip(moves[known], x[known], y[known], strict=True)
    )
    path = "".join(point for point, _ in groupby(points))
    stroke = f'stroke="{frame.ink(series.ink)}" stroke-width="{1 if series.ink == "ghost" else 2}"'
    return f'<path d="{path}" fill="none" {stroke} stroke-linejoin="round"/>'


def _bars(frame: _Frame, series: Series) -> str:
    x, y = frame.x(series.x), frame.y(series.y).clip(0, frame.height)
    known = np.isfinite(x) & np.isfinite(y)
    width = max(np.diff(np.unique(x[known])).min(initial=frame.width / 5) - 2, 1)
    path = "".join(
        f"M{a - width / 2:.1f} {frame.height:g}V{b:.1f}h{width:.1f}V{frame.height:g}"
        for a, b in zip(x[known], y[known], strict=True)
    )
    return f'<path d="{path}" fill="{frame.ink(series.ink)}" opacity="0.7"/>'


def _markers(frame: _Frame, series: Series, turn: int) -> Iterator[str]:
    """Every point; or along a curve a few markers, which name it without colour."""
    if series.style == "bars" or (series.style == "line" and not series.symbol):
        return
    x, y = np.broadcast_arrays(frame.x(series.x), frame.y(series.y))
    points = np.column_stack([x, y])[frame.holds(x, y)]
    # Of points that would cover each other one is enough, so a page does not grow with its rows.
    stretch = (
        points // 3 if series.style != "line" else (points[:, :1] + 40 * turn) // _MARKERS_APART
    )
    points = points[np.unique(stretch, axis=0, return_index=True)[1]]
    ink, paper = colours(series.ink, frame.look)
    if series.symbol in ("", "•", "●"):
        size = 2 if not series.symbol else 3.5 if len(points) > 500 else 7
        path = "".join(f"M{a:.1f} {b:.1f}h0" for a, b in points)
        yield f'<path d="{path}" stroke="{ink}" stroke-width="{size}" stroke-linecap="round"/>'
        return
    yield f'<g stroke="{paper}" stroke-width="4" paint-order="stroke" font-size="16">'
    centred = 'dominant-baseline="central" font-weight="bold"'
    yield from (frame.text(a, b, series.symbol, series.ink, centred) for a, b in points)
    yield "</g>"


def _backdrop(frame: _Frame, backdrop: Backdrop) -> Iterator[str]:
    columns, rows = (np.arange(0, side, _PATCH) for side in (frame.width, frame.height))
    xs = frame.across.value((columns + _PATCH / 2) / frame.width)
    ys = frame.up.value(1 - (rows + _PATCH / 2) / frame.height)
    paths: dict[str, str] = {}
    for top, cells in zip(rows, backdrop(xs, ys), strict=True):
        left = 0
        for ink, run in groupby(cell.ink for cell in cells):
            width = _PATCH * len(list(run))
            paths[ink] = f"{paths.get(ink, '')}M{left} {top:g}h{width}v{_PATCH}h-{width}"
            left += width
    for ink, path in paths.items():
        paper = colours(ink, frame.look)[1]
        yield f'<path d="{path}" fill="{paper}" shape-rendering="crispEdges"/>'
