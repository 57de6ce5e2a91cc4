"""A widget that fills the screen with ready-made lines."""

from rich.color import ColorSystem
from rich.console import COLOR_SYSTEMS
from rich.segment import Segment
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from tuiapp.drawing.ascii import to_ascii
from tuiapp.drawing.inks import Look, style
from tuiapp.drawing.text import Span, measure
from tuiapp.widgets.driver import SturdyDriver
from tuiapp.widgets.patch import patch


class Surface(Widget):
    ALLOW_SELECT = False

    def __init__(self, look: Look) -> None:
        super().__init__()
        self.lines: list[list[Span]] = []
        self._form = (look, 0, 0)

    @property
    def is_choked(self) -> bool:
        """Whether the terminal has stopped taking what it is sent."""
        return isinstance(self.app._driver, SturdyDriver) and self.app._driver.backlog > 3

    def show(self, lines: list[list[Span]], look: Look) -> int:
        """Show the lines, by sending only what has changed. Returns the bytes that this took."""
        if look.ascii:
            lines = [[Span(to_ascii(span.text), span.ink) for span in line] for line in lines]
        old, self.lines = self.lines, lines
        was, self._form = self._form, (look, len(lines), measure(lines[:1]))
        if was != self._form or not self.screen.is_active:
            self.refresh()
            return 0
        system = COLOR_SYSTEMS.get(self.app.console.color_system or "", ColorSystem.STANDARD)
        codes = patch(old, lines, look, system)
        if codes and self.app._driver:
            self.app._driver.write(codes)
        return len(codes.encode())

    def render_lines(self, crop: Region) -> list[Strip]:
        # In place of render_line, whose cache would not know of the patches.
        return [
            self._strip(y).crop_extend(*crop.column_span, style("", self._form[0]))
            for y in crop.line_range
        ]

    def _strip(self, y: int) -> Strip:
        look, line = self._form[0], self.lines[y] if y < len(self.lines) else []
        segments = (Segment(s.text, style(s.ink, look)) for s in line)
        return Strip(segments).simplify()
