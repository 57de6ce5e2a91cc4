"""Deciding what each column holds: numbers, dates, categories or text."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from engine.arrays import Floats
from engine.data.tables import dates
from engine.data.tables.decimals import plain_numbers
from engine.data.tables.grid import Cells, Grid
from engine.data.tables.labels import read_labels
from engine.data.tables.missing import BLANKS, GAPS
from engine.data.tables.numbers import Numerals, is_money, shape_of
from engine.data.tables.table import Column, Kind, Style, Table
from engine.data.tables.text import fold, quoted
from engine.errors import counted

_SAMPLE = 200


@dataclass(frozen=True)
class Habits:
    """How the rest of the file writes things, for a column that does not show it itself."""

    decimal: str | None = None
    day_first: bool | None = None
    separator: str = "comma"

    @property
    def european(self) -> bool:
        """Whether a point might mark thousands."""
        return self.decimal == "," if self.decimal else self.separator == "semicolon"

    @classmethod
    def of(cls, grid: Grid) -> "Habits":
        separator = grid.reading.get("separator", "comma")
        matters = separator == "semicolon" or any("," in cells.text for cells in grid.columns)
        marks = set(filter(None, map(_mark_shown, grid.columns if matters else ())))
        dated = (c.text.split("\n") for c in grid.columns if dates.unordered(c.head(5)))
        orders = set(map(dates.day_comes_first, dated)) - {None}
        return cls(
            marks.pop() if len(marks) == 1 else None,
            orders.pop() if len(orders) == 1 else None,
            separator,
        )


def to_table(grid: Grid) -> Table:
    habits = Habits.of(grid)
    columns = tuple(read_column(cells, habits) for cells in grid.columns)
    return Table(columns, grid.named, grid.reading, grid.notes)


def read_column(cells: Cells, habits: Habits, kind: Kind | None = None) -> Column:
    """The column as the first kind that nearly all its cells fit, or as the kind given."""
    if cells.declared and cells.declared.levels is not None:
        codes = {level: i for i, level in enumerate(cells.declared.levels)}
        values = np.array([codes.get(cell, np.nan) for cell in cells.text.split("\n")], float)
        return Column(cells.name, "category", values, cells.declared.levels, declared=True)
    kind = kind or (cells.declared.kind if cells.declared else None)
    notes: tuple[str, ...] = ()
    for reader in _readers(cells, kind):
        column = reader(cells, habits)
        strays = _strays(cells, column.values)
        words = {cell: count for cell, count in strays.items() if fold(cell) not in GAPS}
        if kind or _are_slips(sum(words.values()), column):
            if kind or not _are_serial_numbers(cells, column):
                return replace(column, notes=_gap_notes(cells, strays, words))
        elif len(column.known) > sum(words.values()):
            where = _locate(cells, next(iter(words)))
            notes = (f"{cells.name} is read as labels: {where} is not a {column.kind}.",)
    return _labels(cells, notes)


def _readers(cells: Cells, kind: Kind | None) -> Iterator[Callable[[Cells, Habits], Column]]:
    """Those worth trying. A look at some cells saves much work on columns of words."""
    sample = cells.sample()
    for own, reader, fits in (("number", _numbers, shape_of), ("date", _dates, dates.is_date)):
        if kind == own if kind else any(map(fits, sample)) or {*map(fold, sample)} <= GAPS:
            yield reader


def _numbers(cells: Cells, habits: Habits) -> Column:
    text, style, doubt = cells.text, Style(), None
    if habits.decimal == "," and "," in text:
        text, style = text.replace(",", "."), Style(decimal=",")
    values = None if habits.european and "." in cells.text else plain_numbers(text)
    if values is None:
        numerals = Numerals(cells.text)
        mark = _decimal_mark(numerals, habits)
        if mark is None:
            cell = next(c for c in cells.text.split("\n") if (s := shape_of(c)) and s.separated)
            doubt = (
                f"In {cells.name}, {_locate(cells, cell)} may have decimals or thousands. "
                "Save the column without thousands separators, or with another number of decimals"
            )
        values = numerals.read(mark or ".")
        style = Style(decimal=mark if numerals.separators() else None, unit=numerals.unit)
    values[np.abs(values) > 1e150] = np.nan  # infinite, or so large that its square would be
    return Column(cells.name, "number", values + 0.0, style=style, doubt=doubt)


def _decimal_mark(numerals: Numerals, habits: Habits) -> str | None:
    if len(marks := numerals.marks()) == 1:
        return marks
    if len(used := numerals.separators()) > 1:
        return None
    if habits.decimal:
        return habits.decimal
    if used == ".":
        return None if habits.european and numerals.has_bare_hundreds() else "."
    english = habits.separator == "comma" or (is_money(numerals.unit) and numerals.unit != "€")
    return "." if english or numerals.has_bare_hundreds() else None


def _mark_shown(cells: Cells) -> str | None:
    head = cells.head(_SAMPLE)
    numeric = [shape_of(cell) is not None for cell in head[:20] if fold(cell) not in GAPS]
    if sum(numeric) < len(numeric) / 2:
        return None
    numerals = Numerals("\n".join(head))
    return marks if numerals.separators() and len(marks := numerals.marks()) == 1 else None


def _dates(cells: Cells, habits: Habits) -> Column:
    texts = cells.text.split("\n")
    distinct = dict.fromkeys(texts)
    day_first, doubt = None, None
    if unordered := dates.unordered(distinct):
        day_first = dates.day_comes_first(unordered)
        day_first = habits.day_first if day_first is None else day_first
        cell = next((cell for cell, parts in unordered.items() if parts[0] != parts[1]), None)
        if day_first is None and cell:
            doubt = (
                f"In {cells.name}, {_locate(cells, cell)} may have the day or the month first. "
                "Write the dates as 2024-01-31"
            )
    years = {cell: dates.read_date(cell, day_first is not False) for cell in distinct}
    values = np.array([years[cell] for cell in texts], float)
    return Column(cells.name, "date", values, style=Style(day_first=day_first), doubt=doubt)


def _labels(cells: Cells, notes: tuple[str, ...]) -> Column:
    values, levels, merged = read_labels(cells.text.split("\n"))
    if merged:
        more = f", and {len(merged) - 3:,} more spellings" * (len(merged) > 3)
        notes += (f"In {cells.name}, read {', '.join(merged[:3])}{more}.",)
    seldom_repeat = len(levels) > max(20, np.isfinite(values).sum() / 2)
    return Column(cells.name, "text" if seldom_repeat else "category", values, levels, notes=notes)


def _strays(cells: Cells, values: Floats) -> Counter[str]:
    """The cells that got no value although they are not blank."""
    counts = Counter(cells.at(np.flatnonzero(np.isnan(values))))
    return Counter({cell: count for cell, count in counts.items() if fold(cell) not in BLANKS})


def _are_slips(words: int, column: Column) -> bool:
    """Whether so few words are typing slips among numbers, and not labels as in 1, 2, 3+."""
    known = len(column.known)
    if words == 0:
        return known > 0
    if words == 1:
        return known >= 4
    return words <= known / (10 if column.distinct > 10 else 100)


def _are_serial_numbers(cells: Cells, column: Column) -> bool:
    """Whether the cells are codes with more digits than a float can tell apart."""
    return bool((column.values >= 2**53).any()) and not re.search("[.,eE]", cells.text)


def _gap_notes(cells: Cells, strays: Iterable[str], words: dict[str, int]) -> tuple[str, ...]:
    if words:
        others = sum(words.values()) - 1
        more = f" and {counted(others, 'more cell')}" * (others > 0)
        return (f"In {cells.name}, read {_locate(cells, next(iter(words)))}{more} as missing.",)
    marks = ", ".join(sorted(set(map(quoted, strays))))
    return (f"In {cells.name}, read {marks} as missing.",) if marks else ()


def _locate(cells: Cells, cell: str) -> str:
    row = [text.strip() for text in cells.text.split("\n")].index(cell.strip())
    return f"{quoted(cell)} on line {cells.lines[row]}"
