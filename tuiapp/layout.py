"""A session laid out as a full screen of lines: title, framed panes, sentence and keys."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Any

from tuiapp.chrome import foot_lines, title_line
from tuiapp.drawing.text import Line, Span, crop, fit, inked, measure, spans, wrap
from tuiapp.session import Session
from tuiapp.views.common.view import Pane, Picture, Row

SMALLEST = (60, 18)


@dataclass(frozen=True)
class Box:
    """Where a pane was drawn, and how far it can scroll."""

    pane: Pane[Any]
    columns: range
    rows: range
    top: int
    last_top: int


def lay_out(session: Session) -> tuple[list[list[Span]], list[Box]]:
    """Exactly `session.size` cells, and the box of each pane among them."""
    width, height = session.size
    if width < SMALLEST[0] or height < SMALLEST[1]:
        need = f"This window is {width}x{height}. It needs {SMALLEST[0]}x{SMALLEST[1]} or more."
        return _filled(wrap(need, max(width, 2)), width, height), []
    foot = foot_lines(session)
    body, boxes = _body(session, width, height - 1 - len(foot))
    return [fit(title_line(session), width), *body, *(fit(line, width) for line in foot)], boxes


def _filled(lines: Sequence[Line], width: int, height: int) -> list[list[Span]]:
    return [fit(line, width) for line in [*lines, *[""] * height][:height]]


def _body(session: Session, width: int, height: int) -> tuple[list[list[Span]], list[Box]]:
    if not session.in_sight:
        words = "Predict first: press Enter." if session.run else "Starting…"
        waiting = fit(Span(words, "faint"), width, "^")
        return _filled([*[""] * (height // 2), waiting], width, height), []
    rows = [Row([session.focused])] if session.zoomed else session.rows
    lines: list[list[Span]] = [[] for _ in range(height)]
    boxes = []
    for row, band in zip(rows, _divide(height, [row.share for row in rows]), strict=True):
        for pane, columns in zip(
            row.panes, _divide(width, _widths(session, row, width)), strict=True
        ):
            picture = session.picture(pane, len(columns) - 2, len(band) - 2)
            room = max(len(band) - 2 - len(picture.header), 0)
            last_top = max(len(picture.lines) - room, 0)
            top = min(max(_top(session, pane, picture, room), 0), last_top)
            box = Box(pane, columns, range(band.start + 1, band.stop + 1), top, last_top)
            for y, line in zip(band, _framed(picture, box, pane is session.focused), strict=True):
                lines[y] += line
            boxes.append(box)
    return lines, boxes


def _divide(cells: int, shares: Sequence[float]) -> list[range]:
    edges = [round(cells * part / sum(shares)) for part in accumulate(shares, initial=0)]
    return [range(start, stop) for start, stop in pairwise(edges)]


def _widths(session: Session, row: Row[Any], width: int) -> list[float]:
    most = width / max(len(row.panes), 2)
    wanted = [min(pane.wants(session.run) + 2, most) if pane.wants else 0 for pane in row.panes]
    shares = sum(pane.share for pane in row.panes if not pane.wants)
    spare = width - sum(wanted)
    return [w or spare * pane.share / shares for w, pane in zip(wanted, row.panes, strict=True)]


def _top(session: Session, pane: Pane[Any], picture: Picture, room: int) -> int:
    """The user's scrolling stands until the line to follow moves."""
    if session.followed.get(pane) != picture.follow:
        session.followed[pane] = picture.follow
        session.scrolls.pop(pane, None)
    if pane in session.scrolls or picture.follow is None:
        return session.scrolls.get(pane, 0)
    return picture.follow - (room // 2 if pane.selects else room - 1)


def _framed(picture: Picture, box: Box, focused: bool) -> list[list[Span]]:
    width, height = len(box.columns) - 2, len(box.rows) - 2
    ink = "accent" if focused else "ghost"
    room = max(height - len(picture.header), 0)
    inside = _filled([*picture.header, *picture.lines[box.top : box.top + room]], width, height)
    title: Line = [Span("▸ " * focused, ink), inked(picture.title, "bold")]
    below = picture.legend
    if measure(below) and measure([title, below]) + 6 <= width:
        title, below = [title, Span(" ── ", ink), below], ""
    # The right border doubles as a scroll bar.
    thumb = height - room + round(box.top / box.last_top * (room - 1)) if box.last_top else None
    side, grip = Span("│", ink), Span("█", ink if focused else "faint")
    return [
        _border("╭╮", title, width, ink),
        *([side, *line, grip if y == thumb else side] for y, line in enumerate(inside)),
        _border("╰╯", below, width, ink),
    ][: len(box.rows)]


def _border(corners: str, label: Line, width: int, ink: str) -> list[Span]:
    label = spans([" ", crop(label, width - 2), " "]) if measure(label) else []
    return spans(
        [Span(corners[0], ink), label, Span("─" * (width - measure(label)) + corners[1], ink)]
    )
