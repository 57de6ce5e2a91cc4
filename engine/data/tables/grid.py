"""A rectangle of cells that are still text: what every format is first read into."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from engine.arrays import Ints
from engine.data.tables.limits import check_size
from engine.data.tables.table import Kind
from engine.errors import InputError

Row = tuple[int, list[str]]  # a line number, and cells without line breaks


class Declared(NamedTuple):
    """What a file says that a column holds."""

    kind: Kind
    levels: tuple[str, ...] | None = None


@dataclass(frozen=True, eq=False)
class Cells:
    """One column. Its cells are the lines of one string, a tenth of the size of a list of them."""

    name: str
    text: str
    lines: Ints  # (rows,): where each cell is in the file
    declared: Declared | None = None

    def head(self, count: int) -> list[str]:
        return self.text.split("\n", count)[:count]

    def at(self, rows: Ints) -> list[str]:
        return list(map(self.text.split("\n").__getitem__, rows.tolist())) if len(rows) else []

    def without_last(self) -> "Cells":
        return replace(self, text=self.text.rpartition("\n")[0], lines=self.lines[:-1])

    def sample(self) -> Iterator[str]:
        """A few cells from all along the column."""
        yield from self.head(8)
        for start in range(0, len(self.text), len(self.text) // 8 + 1):
            yield from self.text[start : start + 200].split("\n")[1:-1][:2]


@dataclass(frozen=True, eq=False)
class Grid:
    columns: list[Cells]
    named: bool = True
    reading: dict[str, str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()


def gather(rows: Iterable[Row], width: int) -> tuple[list[str], Ints]:
    """The text of each column, and the rows' line numbers."""
    check_size(columns=width)
    rows = iter(rows)
    blocks: list[list[str]] = []
    lines: list[int] = []
    while block := list(islice(rows, 256)):  # few enough to stay in the cache
        numbers, cells = zip(*block, strict=True)
        lines += numbers
        check_size(cells=len(lines) * width)
        blocks.append(list(map("\n".join, zip(*cells, strict=True))))
    if not lines:
        raise InputError("The file has column names but no rows of data. Add some rows.")
    return list(map("\n".join, zip(*blocks, strict=True))), np.array(lines)
