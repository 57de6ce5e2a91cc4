"""A widget for lines of styled text, which repaints only those that have changed."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest

from rich.segment import Segment
from rich.style import Style
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from tuiapp.drawing.inks import Look, style
from tuiapp.drawing.text import Line, spans


class Lines(Widget):
    """It is as tall as its lines. A click on a span runs the span's action."""

    ALLOW_SELECT = False

    def __init__(self, id: str) -> None:
        super().__init__(id=id)
        self.auto_links = False  # or Textual would underline whatever can be clicked
        self._strips: list[Strip] = []

    def show(self, lines: Sequence[Line], look: Look) -> None:
        old, self._strips = self._strips, [as_strip(line, look) for line in lines]
        self.styles.height = len(lines)
        if changed := list(changed_rows(old, self._strips, self.app.size.width)):
            self.refresh(*changed)

    def render_line(self, y: int) -> Strip:
        return self._strips[y] if y < len(self._strips) else Strip([])


def as_strip(line: Line, look: Look) -> Strip:
    segments = []
    for span in spans(line):
        clickable = Style(meta={"@click": span.action}) if span.action else None
        segments.append(Segment(span.text, style(span.ink, look) + clickable))
    return Strip(segments).simplify()


def changed_rows(old: Sequence[Strip], new: Sequence[Strip], width: int) -> Iterator[Region]:
    for y, (before, after) in enumerate(zip_longest(old, new)):
        if before is None or after is None or before != after:
            yield Region(0, y, width, 1)
