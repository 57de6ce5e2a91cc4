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
_POSTCODE = re.compile(r"(?i)(.*[\W_])?(zip|plz|(zip|post|postal|pin)[\W_]?code)")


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
    notes = grid.notes
    if _end_in_totals(columns):
        notes += (f"Skipped line {grid.columns[0].lines[-1]}, which adds up the rows above it.",)
        columns = tuple(read_column(cells.without_last(), habits) for cells in grid.columns)
    return Table(columns, grid.named, grid.reading, notes)


def _end_in_totals(columns: tuple[Column, ...]) -> bool:
    """Whether the last row's numbers are sums, whatever it is called. One may be so by chance."""
    gaps = signs = 0
    for column in columns:
        above, last = column.values[:-1], column.values[-1]
        if np.isnan(last):
            gaps = 1
        elif column.declared or (column.levels and last in above):
            return False
        elif column.kind == "number":
            if not np.isclose(np.nansum(above), last, rtol=1e-4, atol=0):
                return False
            signs += bool(abs(last) > np.nanmax(abs(above), initial=0) and (above > 0).sum() > 2)
    return signs + gaps > 1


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
            if kind or not _are_codes(cells, column):
                gaps = _gap_notes(cells, strays, words)
                return replace(column, notes=(*column.notes, *gaps)) if gaps else column
            notes = (f"{cells.name} is read as labels: its numbers look like codes.",)
        elif words and 3 * len(column.known) >= sum(words.values()):
            where, unit = _locate(cells, next(iter(words))), column.style.unit
            notes = (
                f"{cells.name} is read as labels: {where} is not a {column.kind}"
                f"{f' in {unit}' * bool(unit)}. If the rest are, correct such cells or write ?.",
            )
    return _labels(cells, notes)


def _readers(cells: Cells, kind: Kind | None) -> Iterator[Callable[[Cells, Habits], Column]]:
    """Those worth trying. A look at some cells saves much work on columns of words."""
    blank = all(fold(cell) in GAPS for cell in cells.sample())
    if kind in (None, "number") and ":" in cells.text and any(map(dates.read_time, cells.sample())):
        yield _times
    if kind == "number" if kind else blank or any(map(shape_of, cells.sample())):
        yield _numbers
    if kind == "date" if kind else blank or any(map(dates.is_date, cells.sample())):
        yield _dates


def _numbers(cells: Cells, habits: Habits) -> Column:
    text, style, doubt = cells.text, Style(), None
    notes: tuple[str, ...] = ()
    if habits.decimal == "," and "," in text:
        text, style = text.replace(",", "."), Style(decimal=",")
    values = None if habits.european and "." in cells.text else plain_numbers(text)
    if values is None:
        numerals = Numerals(cells.text)
        mark = "." if numerals.mixes_marks() else _decimal_mark(numerals, habits)
        if mark is None:
            cell = next(c for c in cells.text.split("\n") if (s := shape_of(c)) and s.separators)
            doubt = (
                f"In {cells.name}, {_locate(cells, cell)} may have decimals or thousands. "
                "Save the column without thousands separators, or with another number of decimals"
            )
        values = numerals.read(mark or ".")
        if numerals.mixes_marks():
            values, mark = np.fmax(values, numerals.read(",")), None
            notes = (f"In {cells.name}, read both the point and the comma as decimal marks.",)
        style = Style(decimal=mark if numerals.separators() else None, unit=numerals.unit)
    values[np.abs(values) > 1e150] = np.nan  # infinite, or so large that its square would be
    return Column(cells.name, "number", values + 0.0, style=style, notes=notes, doubt=doubt)


def _times(cells: Cells, habits: Habits) -> Column:
    texts = cells.text.split("\n")
    hours = {cell: dates.read_time(cell) for cell in set(texts)}
    note = f"In {cells.name}, read times such as 9:30 as numbers such as 9.5."
    return Column(cells.name, "number", np.array([hours[t] for t in texts], float), notes=(note,))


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
        against = dates.against_order(unordered, day_first is not False)
        if len(against) > (day_first is not None):  # one alone is a slip
            cause = f"{_locate(cells, against[0])} swaps the day and month of other rows"
            doubt = f"In {cells.name}, {cause}. Write the dates as 2024-01-31"
        elif day_first is None and cell:
            cause = f"{_locate(cells, cell)} may have the day or the month first"
            doubt = f"In {cells.name}, {cause}. Write the dates as 2024-01-31"
    order = day_first is not False
    years = {cell: dates.read_date(cell, order) for cell in distinct}
    if doubt:  # it is a column of dates all the same
        years |= {cell: dates.read_date(cell, not order) for cell in against}
    values = np.array([years[cell] for cell in texts], float)
    return Column(cells.name, "date", values, style=Style(day_first=day_first), doubt=doubt)


def _labels(cells: Cells, notes: tuple[str, ...]) -> Column:
    values, levels, merged = read_labels(cells.text.split("\n"))
    if merged:
        more = f", and {len(merged) - 3:,} more spellings" * (len(merged) > 3)
        notes += (f"In {cells.name}, read {', '.join(merged[:3])}{more}.",)
    if max(map(len, levels), default=0) == 2 and "na" in map(fold, _cells_without(cells, values)):
        notes += (f"In {cells.name}, read 'NA' as missing. If it is a label, spell it out.",)
    seldom_repeat = len(levels) > max(20, np.isfinite(values).sum() / 2)
    return Column(cells.name, "text" if seldom_repeat else "category", values, levels, notes=notes)


def _cells_without(cells: Cells, values: Floats) -> Counter[str]:
    return Counter(cells.at(np.isnan(values).nonzero()[0]))


def _strays(cells: Cells, values: Floats) -> dict[str, int]:
    """The cells that got no value although they are not blank."""
    counts = _cells_without(cells, values)
    return {cell: count for cell, count in counts.items() if fold(cell) not in BLANKS}


def _are_slips(words: int, column: Column) -> bool:
    """Whether so few words are typing slips among numbers, and not labels as in 1, 2, 3+."""
    known = len(column.known)
    if words == 0:
        return known > 0
    if words == 1:
        return known >= 4
    return words <= known / (10 if column.distinct > 10 else 100)


def _are_codes(cells: Cells, column: Column) -> bool:
    """Whether they are postcodes, or padded as 02134 is, or longer than a float can tell apart."""
    if column.kind != "number" or "." in cells.text:
        return False
    if (column.values >= 2**53).any():
        return not re.search("[,eE]", cells.text)
    postal = _POSTCODE.fullmatch(cells.name) or re.search(r"\n0\d{4}", "\n" + cells.text)
    return bool(postal and np.median(column.known) >= 1000)  # small amounts are padded too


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
