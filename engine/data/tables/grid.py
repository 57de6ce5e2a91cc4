"""A rectangle of cells that are still text: what every format is first read into."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress, islice
from typing import NamedTuple

import numpy as np

from engine.arrays import Ints, Mask
from engine.data.tables.limits import check_size
from engine.data.tables.table import Kind
from engine.data.tables.text import quoted
from engine.errors import InputError

Row = tuple[int, list[str]]  # a line number, and cells without line breaks
_BLOCK = 256  # rows that are turned into columns at once: few enough to stay in the cache
_SAMPLED = 8  # cells from a column's head, and places along it


class Declared(NamedTuple):
    """What a file itself says about a column."""

    kind: Kind | None = None
    levels: tuple[str, ...] | None = None
    role: str | None = None  # "target" or "ignored"
    problem: str | None = None


@dataclass(frozen=True, eq=False)
class Cells:
    """One column. Its cells are the lines of one string, a tenth of the size of a list of them."""

    name: str
    text: str
    lines: Ints  # (rows,): where each cell is in the file
    declared: Declared = field(default_factory=Declared)

    def all(self) -> list[str]:
        return self.text.split("\n")

    def head(self, count: int) -> list[str]:
        return self.text.split("\n", count)[:count]

    def counted_where(self, chosen: Mask) -> Counter[str]:
        """The cells in these rows, without their padding, and how often each occurs."""
        cells = compress(self.all(), chosen.tolist()) if chosen.any() else ()
        return Counter(map(str.strip, cells))

    def locate(self, cell: str) -> str:
        """The cell and its first line, for a message."""
        row = [text.strip() for text in self.all()].index(cell.strip())
        return f"{quoted(cell)} on line {self.lines[row]}"

    def without_last(self) -> "Cells":
        return replace(self, text=self.text.rpartition("\n")[0], lines=self.lines[:-1])

    @cached_property
    def sample(self) -> list[str]:
        """A few cells from all along the column."""
        starts = range(0, len(self.text), len(self.text) // _SAMPLED + 1)
        pieces = (self.text[start : start + 200].split("\n")[1:-1] for start in starts)
        return self.head(_SAMPLED) + [cell for piece in pieces for cell in piece[:2]]


@dataclass(frozen=True, eq=False)
class Grid:
    columns: list[Cells]
    source_rows: Ints  # (rows,): each row's place under the header, where empty rows count too
    named: bool = True
    reading: dict[str, str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()


def gather(rows: Iterable[Row], width: int) -> tuple[list[str], Ints]:
    """The text of each column, and the rows' line numbers."""
    check_size(columns=width)
    rows = iter(rows)
    blocks: list[list[str]] = []
    lines: list[int] = []
    while block := list(islice(rows, _BLOCK)):
        numbers, cells = zip(*block, strict=True)
        lines += numbers
        check_size(cells=len(lines) * width)
        blocks.append(list(map("\n".join, zip(*cells, strict=True))))
    if not lines:
        raise InputError(
            "The file has column names but no rows of data. If they are data, use --header none."
        )
    return list(map("\n".join, zip(*blocks, strict=True))), np.array(lines)
