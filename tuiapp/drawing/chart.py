"""Charts: curves, points and bars between labelled axes."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Literal, Protocol

import numpy as np
from numpy.typing import ArrayLike

from engine.arrays import Floats, Ints, Mask
from tuiapp.drawing.axis import Axis, Scale
from tuiapp.drawing.canvas import Canvas
from tuiapp.drawing.dots import is_dots, put_dots
from tuiapp.drawing.inks import MARKERS, Look
from tuiapp.drawing.raster import curve_cells
from tuiapp.drawing.text import Drawn, Line, Span, fit, joined, measure

_EIGHTHS = " ▁▂▃▄▅▆▇█"
_CURVES = "".join(map(chr, range(0x2800, 0x2900))) + ".┊"
_BY_THE_AXIS = 12  # columns: a label further out would seem to name a curve or a rule
_LABEL_GAPS = 4, 1  # columns from a label on the same line: enough to read as two, or to not touch
_LEAST_SQUARE = 12  # rows: a lower plot needs all its width

# Given the x of each column's centre and the y of each row's, the rows of cells behind the data.
Backdrop = Callable[[Floats, Floats], Sequence[Sequence[Span]]]


class Room(Protocol):
    @property
    def width(self) -> int: ...
    @property
    def height(self) -> int: ...
    @property
    def look(self) -> Look: ...


@dataclass(frozen=True, eq=False)
class Series:
    """Any values will do: those that are not finite, or are off the chart, are left out."""

    x: ArrayLike
    y: ArrayLike
    ink: str = ""
    label: str = ""  # for the legend
    marker: str = ""  # train, validation and true have their own
    style: Literal["line", "points", "dots", "bars"] = "line"

    @property
    def symbol(self) -> str:
        usual = {"line": MARKERS.get(self.ink, ""), "points": "●", "dots": "", "bars": "█"}
        return self.marker or usual[self.style]


@dataclass(frozen=True)
class Rule:
    """A labelled line across the chart, at an x or at a y."""

    label: str = ""
    x: float | None = None
    y: float | None = None
    ink: str = "faint"
    line: bool = True  # without one, it only labels that level, toward the right


@dataclass(frozen=True, eq=False)
class Plot:
    """What a chart shows, apart from how it is drawn."""

    series: Sequence[Series]
    x: Axis
    y: Axis
    rules: Sequence[Rule]
    backdrop: Backdrop | None
    lines: int  # that it takes in a terminal


class Chart(list[Line]):
    """A chart's lines, which can also say what is under the mouse."""

    def __init__(self, lines: list[Line], across: Scale, up: Scale, gutter: int, plot: Canvas):
        super().__init__(lines)
        self._across, self._up, self._left, self._plot = across, up, gutter + 1, plot

    def nearest_x(self, column: int, xs: ArrayLike) -> int:
        """The index of the x that is drawn nearest to a column."""
        here = (column - self._left + 0.5) / self._plot.width
        return int(np.abs(self._across.place(xs) - here).argmin())

    def point_at(self, column: int, line: int) -> tuple[float, float] | None:
        """The x and y at the centre of a cell, if that is within the plot."""
        across = (column - self._left + 0.5) / self._plot.width
        up = 1 - (line + 0.5) / self._plot.height
        if not (0 < across < 1 and 0 < up < 1):
            return None
        return float(self._across.value(across)), float(self._up.value(up))

    def is_in_cell(self, xs: Floats, ys: Floats, column: int, line: int) -> Mask:
        columns = self._left + _cell(np.nan_to_num(self._across.place(xs)), self._plot.width)
        rows = _cell(np.nan_to_num(self._up.place(ys)), self._plot.height)
        return (columns == column) & (self._plot.height - 1 - rows == line)


def legend(series: Iterable[Series]) -> Line:
    return joined(Span(f"{s.symbol or '·'} {s.label}", s.ink) for s in series if s.label)


def band(x: Floats, low: Floats, high: Floats, ink: str) -> Backdrop:
    """Shades the cells above one curve and below another, over rising x."""

    def backdrop(xs: Floats, ys: Floats) -> list[list[Span]]:
        lows, highs = (np.interp(xs, x, y, np.nan, np.nan) for y in (low, high))
        inside = (lows <= ys[:, None]) & (ys[:, None] <= highs)
        return [[Span(" ", ink if cell else "") for cell in row] for row in inside.tolist()]

    return backdrop


def chart(
    room: Room,
    series: Sequence[Series],
    x: Axis,
    y: Axis,
    rules: Sequence[Rule] = (),
    backdrop: Backdrop | None = None,
    square: bool = False,
) -> Chart:
    """Lines that fill the room. Later series are drawn over earlier ones."""
    height = max(room.height - 2, 1)
    across, up = x.fitted(s.x for s in series), y.fitted(s.y for s in series)
    fills_plot = backdrop or any(s.style == "bars" for s in series)
    if y.tight or not fills_plot:
        up = up.aligned(height, _most_ticks(height))
    y_ticks = {
        height - 1 - int(_cell(up.place(at), height)): text
        for at, text in up.ticks(_most_ticks(height)).items()
    }
    gutter = max(map(measure, y_ticks.values()), default=0)
    width = max(room.width - gutter - 1, 1)
    if square and _LEAST_SQUARE <= height < width / 2:  # a cell is twice as tall as it is wide
        gutter, width = gutter + width // 2 - height, 2 * height
    canvas = Canvas(width, height)
    for rule in (each for each in rules if each.line):
        _draw_rule(canvas, rule, across, up)
    gap = max(canvas.width // 5, 10, 4 * sum(bool(s.symbol) for s in series))  # between markers
    for turn, each in enumerate(series):
        xs, ys = np.atleast_1d(across.place(each.x), up.place(each.y))
        if each.style == "bars":
            _draw_bars(canvas, xs, ys, each.ink)
        elif each.style == "points":
            _draw_points(canvas, xs, ys, each)
        elif each.style == "dots":
            stand_in = ":" if room.look.ascii else ""
            put_dots(canvas, xs * canvas.width, (1 - ys) * canvas.height, each.ink, stand_in)
        elif room.look.ascii:
            _draw_plain_curve(canvas, xs, ys, each, turn)
        else:
            _draw_curve(canvas, xs, ys, each, turn, gap)
    if y.label:
        top = [(column, 0) for column in range(_BY_THE_AXIS)]
        _write(canvas, top, f"↑ {y.title}", "faint", over=" ╌┊")
    for rule in rules:
        _label_rule(canvas, rule, across, up)
    if backdrop:
        _lay_behind(canvas, backdrop, across, up)
    body: list[Line] = [
        [
            fit(Span(y_ticks.get(row, ""), "faint"), gutter, ">"),
            Span("┤" if row in y_ticks else "│", "ghost"),
            line,
        ]
        for row, line in enumerate(canvas.lines())
    ]
    body += _foot(across, gutter, width)
    plot = Plot(series, x, y, rules, backdrop, len(body))
    return Chart([Drawn(line, plot) for line in body], across, up, gutter, canvas)


def _most_ticks(height: int) -> int:
    return min(height * 3 // 5, 8)


def _cell(place: Floats, cells: int) -> Ints:
    return (place.clip(0, 1) * cells).astype(int).clip(max=cells - 1)


def _inside(place: Floats) -> np.ndarray:
    return np.abs(place - 0.5) <= 0.5001


def _draw_points(canvas: Canvas, x: Floats, y: Floats, series: Series) -> None:
    shown = _inside(x) & _inside(y)
    cells = _cell(y[shown], canvas.height) * canvas.width + _cell(x[shown], canvas.width)
    for row, column in (divmod(cell, canvas.width) for cell in np.unique(cells).tolist()):
        canvas.put(column, canvas.height - 1 - row, series.symbol, series.ink)


def _draw_curve(canvas: Canvas, x: Floats, y: Floats, series: Series, turn: int, gap: int) -> None:
    """Fine dots give the shape; a marker every so often names the curve without colour."""
    marked = set()
    for column, row, dots in curve_cells(x, y, canvas.width, canvas.height, "braille"):
        under, ghostly = canvas.text[row][column], canvas.inks[row][column] == "ghost"
        is_by_label = row == 0 and column < canvas.width / 2
        is_free = (ghostly or under in " ╌┊" or is_dots(under)) and not is_by_label
        if series.symbol and (column - 3 * turn) % gap == 4 and column not in marked and is_free:
            marked.add(column)
            canvas.put(column, row, series.symbol, series.ink)
        elif is_dots(under) and not ghostly:  # where curves cross, keep the dots of both
            # Where they run together they take turns with the colour, so that neither is hidden.
            ink = series.ink if (column + turn) % 2 else canvas.inks[row][column]
            canvas.put(column, row, chr(ord(under) | ord(dots)), ink)
        elif ghostly or under in " ╌┊" or under in _EIGHTHS:
            canvas.put(column, row, dots, series.ink)


def _draw_plain_curve(canvas: Canvas, x: Floats, y: Floats, series: Series, turn: int) -> None:
    for column, row, _ in curve_cells(x, y, canvas.width, canvas.height, "*"):
        is_shared = canvas.text[row][column] in MARKERS.values()
        if not is_shared or (column + turn) % 2:
            canvas.put(column, row, series.symbol or ".", series.ink)


def _draw_bars(canvas: Canvas, x: Floats, y: Floats, ink: str) -> None:
    """Bars that stand on the axis, centred on x, all equally wide."""
    known = np.isfinite(x) & np.isfinite(y)
    x, y = x[known], y[known].clip(0, 1)
    half = np.diff(np.unique(x)).min(initial=0.2) / 2
    # Nudged, so that an edge in mid-cell goes the same way for every bar.
    lefts = np.rint((x - half).clip(0, 1) * canvas.width + 1e-6).astype(int)
    width = max(int(2 * half * canvas.width + 1e-6) - 1, 1)  # a gap keeps them from merging
    for bar in np.argsort(y):
        eighths = int(np.ceil(y[bar] * canvas.height * 8 - 1e-9))
        for row in range(-(-eighths // 8)):
            blocks = _EIGHTHS[min(eighths - 8 * row, 8)] * width
            canvas.put(min(lefts[bar], canvas.width - 1), canvas.height - 1 - row, blocks, ink)


def _rule_cell(
    canvas: Canvas, rule: Rule, across: Scale, up: Scale
) -> tuple[int | None, int | None]:
    if rule.x is not None and _inside(across.place(rule.x)):
        return int(_cell(across.place(rule.x), canvas.width)), None
    if rule.y is not None and _inside(up.place(rule.y)):
        return None, canvas.height - 1 - int(_cell(up.place(rule.y), canvas.height))
    return None, None


def _draw_rule(canvas: Canvas, rule: Rule, across: Scale, up: Scale) -> None:
    column, row = _rule_cell(canvas, rule, across, up)
    if row is not None:
        canvas.put(0, row, "╌" * canvas.width, "ghost" if rule.ink == "faint" else rule.ink)
    if column is not None:
        for row in range(canvas.height):
            canvas.put(column, row, "┊", rule.ink)


def _label_rule(canvas: Canvas, rule: Rule, across: Scale, up: Scale) -> None:
    column, row = _rule_cell(canvas, rule, across, up)
    size = measure(rule.label)
    if column is not None:
        rows = [r for r in range(canvas.height) if canvas.text[r][column] == "┊"]
        places = [(c, r) for r in rows or range(canvas.height) for c in (column + 1, column - size)]
        _write(canvas, places, rule.label, rule.ink, over=" ")
    elif row is not None:
        columns = range(1, canvas.width - size)[:: 1 if rule.line else -1]
        places = [(c, r) for r in (row, row + 1, row - 1) for c in columns]
        if not rule.line:
            places = [(c, r) for c in columns[:4] for r in (row - 1, row + 1)]
        _write(canvas, places, rule.label, rule.ink, over=" ╌", gaps=_LABEL_GAPS)


def _write(
    canvas: Canvas,
    places: list[tuple[int, int]],
    text: str,
    ink: str,
    over: str,
    gaps: Sequence[int] = (1,),
) -> None:
    """At the first place where it hides no data or, failing that, only part of a curve or bar."""
    size = measure(text)
    covers = over, over + _CURVES + _EIGHTHS + "".join(MARKERS.values())
    for blanks, gap, (column, row) in product(covers, gaps, places):
        if canvas.is_blank(column, row, size, blanks):
            around = canvas.text[row][max(column - gap, 0) : column + size + gap]
            if not any(cell.isalnum() for cell in around):
                return canvas.put(column, row, text, ink)
    return None


def _lay_behind(canvas: Canvas, backdrop: Backdrop, across: Scale, up: Scale) -> None:
    def centres(scale: Scale, cells: int) -> Floats:
        return scale.value((np.arange(cells) + 0.5) / cells)

    rows = backdrop(centres(across, canvas.width), centres(up, canvas.height)[::-1])
    for texts, inks, cells in zip(canvas.text, canvas.inks, rows, strict=True):
        for column, cell in enumerate(cells):
            if texts[column] == " ":
                texts[column], inks[column] = cell.text, cell.ink
            else:
                inks[column] = f"{cell.ink} {inks[column]}"


def _foot(across: Scale, gutter: int, width: int) -> list[Line]:
    """The x axis, which carries its label, and the row of ticks below it."""
    foot = Canvas(gutter + 1 + width, 2)
    foot.put(gutter, 0, "└" + "─" * width, "ghost")
    for at, text in across.ticks(min(max(width // 7, 4), 10)).items():
        column, size = gutter + 1 + int(_cell(across.place(at), width)), measure(text)
        left = min(max(column - size // 2, 1), foot.width - size)
        if foot.is_blank(left - 1, 1, size + 1):
            foot.put(column, 0, "┬", "ghost")
            foot.put(left, 1, text, "faint")
    x_label = f" {across.axis.title} →" if across.axis.label else ""
    foot.put(max(foot.width - measure(x_label), 0), 0, x_label, "faint")
    return [*foot.lines()]
