"""Columns that line up."""

from collections.abc import Sequence
from dataclasses import dataclass

from tuiapp.drawing.text import Drawn, Line, fit, inked, joined, measure


@dataclass(frozen=True, eq=False)
class Table:
    rows: Sequence[Sequence[Line]]  # the header first
    sides: str


def table(
    header: Sequence[Line],
    rows: Sequence[Sequence[Line]],
    width: int,
    align: str = "",
    gap: int = 2,
) -> list[Line]:
    """The header, then the rows. `align` has <, ^ or > for each column; the widest give way."""
    widths = [max(map(measure, column)) for column in zip(header, *rows, strict=True)]
    room = width - gap * (len(widths) - 1)
    widths = [min(each, max(room, 3)) for each in widths]
    while sum(widths) > room and max(widths) > 3:
        widths[widths.index(max(widths))] -= 1
    sides = align.ljust(len(widths), "<")

    def line(cells: Sequence[Line]) -> Line:
        return joined(map(fit, cells, widths, sides), " " * gap)

    whole, lines = Table([header, *rows], sides), [inked(line(header), "faint"), *map(line, rows)]
    return [Drawn(each, whole, place) for place, each in enumerate(lines)]
