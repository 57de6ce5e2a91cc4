"""Lines as a picture that needs no font of ours: dots and blocks are drawn, the rest is text."""

import re
from collections.abc import Iterator, Sequence
from html import escape

from rich.cells import cell_len

from tuiapp.drawing.inks import THEMES, Look, colours, style
from tuiapp.drawing.text import Line, measure, spans

_WIDE, _TALL = 9, 18  # one cell
_DOTS = [(0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (1, 2), (0, 3), (1, 3)]  # by Braille's bits
# The part of its cell that each block fills: left, top, right and bottom, in eighths.
_BLOCKS = {chr(0x2580 + i): (0, 8 - i, 8, 8) for i in range(1, 9)} | {"▀": (0, 0, 8, 4)}
_BLOCKS |= {chr(0x2590 - i): (0, 0, i, 8) for i in range(1, 8)}
_SHAPES = re.compile("([⠀-⣿▀-▏])")


def svg(lines: Sequence[Line], theme: str = "dark") -> str:
    return sheet(lines, [shapes(line, row, theme) for row, line in enumerate(lines)], theme)


def sheet(lines: Sequence[Line], elements: Sequence[str], theme: str = "dark") -> str:
    """A picture of the size that these lines need, which holds these elements."""
    width, height = (max(map(measure, lines), default=0) + 2) * _WIDE, (len(lines) + 1) * _TALL
    drawn = "\n".join(elements)
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}" '
        'font-family="DejaVu Sans Mono, Menlo, Consolas, monospace" font-size="15">\n'
        f'<rect width="100%" height="100%" rx="6" fill="{THEMES[theme]["paper"]}"/>\n'
        f'<g transform="translate({_WIDE} {_TALL // 2})">\n{drawn}\n</g></svg>\n'
    )


def shapes(line: Line, row: int, theme: str = "dark") -> str:
    return "".join(_row(line, row * _TALL, theme))


def _row(line: Line, y: int, theme: str) -> Iterator[str]:
    x = 0
    for span in spans(line):
        look = Look(theme=theme)
        ink, paper = colours(span.ink, look)
        if paper != THEMES[theme]["paper"]:
            yield _box(x, y, cell_len(span.text) * _WIDE, _TALL, paper)
        for piece in _SHAPES.split(span.text):
            yield _piece(piece, x, y, ink, bool(style(span.ink, look).bold))
            x += cell_len(piece) * _WIDE


def _piece(text: str, x: int, y: int, ink: str, bold: bool) -> str:
    if text in _BLOCKS:
        left, top, right, bottom = (eighths / 8 for eighths in _BLOCKS[text])
        return _box(
            x + left * _WIDE, y + top * _TALL, (right - left) * _WIDE, (bottom - top) * _TALL, ink
        )
    if _SHAPES.fullmatch(text):
        dots = (dot for bit, dot in enumerate(_DOTS) if ord(text) >> bit & 1)
        path = "".join(
            f"M{x + 2 + across * 4.5:g} {y + 2 + down * 4.5:g}h0" for across, down in dots
        )
        return f'<path d="{path}" stroke="{ink}" stroke-width="2.8" stroke-linecap="round"/>'
    if not text.strip():
        return ""
    weight = ' font-weight="bold"' * bold
    return (
        f'<text x="{x}" y="{y + 14}" textLength="{cell_len(text) * _WIDE}" fill="{ink}"{weight} '
        f'xml:space="preserve">{escape(text)}</text>'
    )


def _box(x: float, y: float, width: float, height: float, fill: str) -> str:
    size = f'width="{width:g}" height="{height:g}"'
    return f'<rect x="{x:g}" y="{y:g}" {size} fill="{fill}" shape-rendering="crispEdges"/>'
