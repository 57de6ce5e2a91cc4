"""The last step before the terminal, in ASCII mode."""

from rich.segment import Segment
from textual.color import Color
from textual.filter import LineFilter

from tuiapp.drawing.ascii import to_ascii


class AsciiFilter(LineFilter):
    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [Segment(to_ascii(text), style, control) for text, style, control in segments]
