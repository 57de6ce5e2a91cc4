"""Lines as HTML. Charts, tables and paragraphs become real ones, and the rest keeps its cells."""

import re
from collections.abc import Iterator, Sequence
from html import escape
from itertools import groupby

from tuiapp.drawing.chart import Plot
from tuiapp.drawing.inks import Look, colours, style
from tuiapp.drawing.svg import svg
from tuiapp.drawing.table import Table
from tuiapp.drawing.text import Drawn, Line, Paragraph, Span, crop, plain, spans
from tuiapp.drawing.vector import vector_chart

_DRAWING = re.compile("[─-▟]")  # lines and blocks, which need letters of one width
_SIDES = {"<": "", ">": ' class="right"', "^": ' class="centre"'}


def blocks(lines: Sequence[Line], width: int, look: Look) -> Iterator[str]:
    for source, run in groupby(lines, _source):
        some = list(run)
        if isinstance(source, Plot) and len(some) == source.lines:
            yield vector_chart(source, look)
        elif isinstance(source, Table):
            yield _table(source, [line.place for line in some if isinstance(line, Drawn)], look)
        elif isinstance(source, Paragraph):
            yield f"<p>{inline(source.line, look)}</p>" if plain(source.line).strip() else ""
        elif plain(some).strip():
            yield svg([crop(line, width) for line in some], look.theme)


def inline(line: Line, look: Look) -> str:
    return "".join(_span(span, look) for span in spans(line))


def _source(line: Line) -> object:
    return line.source if isinstance(line, Drawn) else None


def _span(span: Span, look: Look) -> str:
    (ink, paper), usual = colours(span.ink, look), colours("", look)
    rules = [
        f"color:{ink}" if ink != usual[0] else "",
        f"background:{paper}" if paper != usual[1] else "",
        "font-weight:600" if style(span.ink, look).bold else "",
    ]
    text, css = escape(span.text), ";".join(filter(None, rules))
    if _DRAWING.search(text):
        return f'<span class="cells" style="{css}">{text}</span>'
    return f'<span style="{css}">{text}</span>' if css else text


def _table(table: Table, shown: list[int], look: Look) -> str:
    def row(index: int) -> str:
        tag = "td" if index else "th"
        cells = zip(table.rows[index], table.sides, strict=False)
        return "".join(f"<{tag}{_SIDES[side]}>{inline(c, look)}</{tag}>" for c, side in cells)

    return "<table>\n" + "".join(f"<tr>{row(index)}</tr>\n" for index in shown) + "</table>"
