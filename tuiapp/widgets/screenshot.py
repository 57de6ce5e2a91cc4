"""What a screen shows, as lines of styled text."""

from typing import Any

from rich.style import Style
from textual.screen import Screen

from tuiapp.drawing.canvas import Canvas
from tuiapp.drawing.text import Span


def screen_lines(screen: Screen[Any]) -> list[list[Span]]:
    canvas = Canvas(*screen.size)
    widgets = list(screen.query("*"))
    widgets += [each.vertical_scrollbar for each in widgets if each.show_vertical_scrollbar]
    for widget in widgets:
        if widget.is_on_screen and not widget.is_container:
            region = widget.region
            for y, strip in enumerate(widget.render_lines(region.reset_offset), region.y):
                x = region.x
                for segment in strip:
                    canvas.put(x, y, segment.text, _ink(segment.style or Style()))
                    x += segment.cell_length
    return canvas.lines()


def _ink(style: Style) -> str:
    words = [word for word in ("bold", "reverse") if getattr(style, word)]
    for colour, before in ((style.color, ""), (style.bgcolor, "on ")):
        if colour and not colour.is_default:
            words.append(before + colour.get_truecolor().hex)
    return " ".join(words)
