"""A widget that shows ready-made lines, and sends the terminal only the cells that changed."""

from collections.abc import Iterator
from itertools import zip_longest

from rich.cells import cell_len
from rich.segment import Segment
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from tuiapp.drawing.inks import Look, style
from tuiapp.drawing.text import Span

_WORTH_A_JUMP = 6  # unchanged cells that cost more to resend than to move the cursor over


class Surface(Widget):
    ALLOW_SELECT = False

    def __init__(self) -> None:
        super().__init__()
        self.lines: list[list[Span]] = []
        self._look = Look()

    def show(self, lines: list[list[Span]], look: Look) -> None:
        before = self.lines if look == self._look else []
        self.lines, self._look = lines, look
        regions = [
            Region(start, y, stop - start, 1)
            for y, (old, new) in enumerate(zip_longest(before, lines, fillvalue=[]))
            if old != new
            for start, stop in _changes(old, new)
        ]
        if regions:
            self.refresh(*regions)

    def render_line(self, y: int) -> Strip:
        line = self.lines[y] if y < len(self.lines) else []
        strip = Strip([Segment(span.text, style(span.ink, self._look)) for span in line])
        return strip.simplify().adjust_cell_length(self.size.width, style("", self._look))


def _cells(line: list[Span]) -> list[tuple[str, str]]:
    if all(len(span.text) == cell_len(span.text) for span in line):
        return [(character, span.ink) for span in line for character in span.text]
    return [(span.text, span.ink) for span in line for _ in range(cell_len(span.text))]


def _changes(old: list[Span], new: list[Span]) -> Iterator[tuple[int, int]]:
    """The stretches of cells in which two lines differ."""
    changed = [x for x, (a, b) in enumerate(zip_longest(_cells(old), _cells(new))) if a != b]
    start = 0
    for index, (x, following) in enumerate(zip_longest(changed, changed[1:])):
        if following is None or following - x > _WORTH_A_JUMP:
            yield changed[start], x + 1
            start = index + 1
