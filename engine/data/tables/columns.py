"""Deciding what each column holds: numbers, dates, categories or text."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from engine.data.tables import dates
from engine.data.tables.codes import are_codes
from engine.data.tables.days import UNORDERED, is_date
from engine.data.tables.durations import parse_duration
from engine.data.tables.grid import Cells, Grid
from engine.data.tables.hints import KIND_OF, STYLES, Context, Hints, by_column, kind_word, option
from engine.data.tables.labels import read_labels
from engine.data.tables.missing import BLANKS, GAPS, UNCALCULATED
from engine.data.tables.numbers import FEW_VALUES, read_numbers
from engine.data.tables.sentinels import value_of, without_sentinels
from engine.data.tables.shapes import ShapedCells, shape_of
from engine.data.tables.table import Column, Kind, Names, Table
from engine.data.tables.text import normalise, quoted
from engine.errors import counted

_HEAD = 200  # rows that are enough to show a column's decimal mark
_MOST_REMARKS = 3  # different words, such as "refused", that may often stand among amounts


def to_table(grid: Grid, hints: Hints) -> Table:
    names = Names((cells.name for cells in grid.columns), grid.named)
    contexts = contexts_of(grid, hints, names, [cells.name for cells in grid.columns])
    columns = tuple(map(read_column, grid.columns, contexts))
    rows, notes = grid.source_rows, grid.notes
    if _end_in_totals(columns):
        notes += (f"Skipped line {grid.columns[0].lines[-1]}, which adds up the rows above it.",)
        columns = tuple(map(read_column, map(Cells.without_last, grid.columns), contexts))
        rows = rows[:-1]
    for name, value in by_column(hints.na, names):
        gaps = (gap for column in columns if name in (None, column.name) for gap in column.gaps)
        if value_of(value) not in map(value_of, gaps):
            notes += (f"--na names {value!r}, but no cell of {name or 'the table'} holds it.",)
    return Table(columns, grid.named, grid.reading, notes, rows)


def contexts_of(grid: Grid, hints: Hints, names: Names, wanted: Sequence[str]) -> list[Context]:
    """What the user and the rest of the file say about each of these columns."""
    kinds = [(name, kind_word(word)) for name, word in by_column(hints.kinds, names)][::-1]
    na, not_na = by_column(hints.na, names), by_column(hints.not_na, names)
    everywhere = [word for name, word in kinds if name is None]
    usual = (*everywhere, *_styles_shown(grid))

    @cache
    def marks_gaps(word: str) -> bool:
        return any(f"\n{word}\n" in f"\n{c.text}\n" for c in grid.columns if _is_numeric(c))

    def context(column: str) -> Context:
        stated = tuple(word for name, word in kinds if name == column)
        words = [*stated, *(word for word in everywhere if word in STYLES)]
        real = {value for name, value in not_na if name == column}
        if any(normalise(value) in GAPS for value in real):  # since NA is no number
            words.append("category")
        return Context(
            kind=KIND_OF[words[0]] if words else None,
            stated=stated,
            usual=usual,
            na=tuple(v for name, v in na if name == column or (name is None and v not in real)),
            not_na=tuple(value for name, value in not_na if name in (column, None)),
            separator=grid.reading.get("separator", "comma"),
            marks_gaps=marks_gaps,
        )

    return list(map(context, wanted))


def read_column(written: Cells, context: Context) -> Column:
    cells = written
    if any(value in cells.text for value in context.na):
        blanked = ("?" if text.strip() in context.na else text for text in cells.all())
        cells = replace(cells, text="\n".join(blanked))
    column = _typed(cells, context)
    if column.levels is None and not column.problem:
        column = without_sentinels(column, cells, context)
    gaps, notes = column.gaps, column.notes
    if cells is not written or sum(gaps.values()) < column.missing.sum():
        gaps = written.counted_where(column.missing)
    told = set(map(value_of, context.na))
    if told and (named := [quoted(gap) for gap in gaps if value_of(gap) in told]):
        notes += (f"In {cells.name}, read {', '.join(named)} as missing, as --na says.",)
    problem = _uncalculated(cells) or cells.declared.problem or column.problem
    stated, marked = context.kind is not None, cells.declared.role
    return replace(column, gaps=gaps, notes=notes, problem=problem, stated=stated, marked=marked)


def _uncalculated(cells: Cells) -> str | None:
    if "#" not in cells.text or UNCALCULATED not in (texts := cells.all()):
        return None
    return (
        f"In {cells.name}, the formulas were never calculated, as on line "
        f"{cells.lines[texts.index(UNCALCULATED)]}. Have a spreadsheet recalculate "
        f"the workbook, or read them as missing with {option('na', cells.name, UNCALCULATED)}."
    )


def _typed(cells: Cells, context: Context) -> Column:
    """The column as the kind that is known, or else as the first that nearly all its cells fit."""
    levels, kind = cells.declared.levels, context.kind or cells.declared.kind
    if levels is not None and kind == "category":
        levels = tuple(level for level in levels if level not in context.na)
        codes = {level: index for index, level in enumerate(levels)}
        values = np.array([codes.get(cell, np.nan) for cell in cells.all()], float)
        return Column(cells.name, "category", values, levels, declared=True)
    notes: tuple[str, ...] = ()
    for reader in _readers(cells, kind):
        column = reader(cells, context)
        unread = cells.counted_where(column.missing)
        words = {cell: count for cell, count in unread.items() if normalise(cell) not in GAPS}
        remedy = f"use {option('kinds', cells.name, column.kind)}."
        if not kind and not _are_few(words, column):
            if words and 3 * len(column.known) >= sum(words.values()):  # a quarter or more fit
                what = f"{column.kind} in {column.unit}" if column.unit else column.kind
                cause = f"{cells.locate(next(iter(words)))} is not a {what}"
                notes = (f"{cells.name} is read as labels: {cause}. If the rest are, {remedy}",)
        elif not kind and dates.are_numbered_days(column):
            return _typed(cells, replace(context, kind="date"))
        elif not kind and are_codes(cells, column):
            cause = "its numbers look like codes"
            notes = (f"{cells.name} is read as labels: {cause}. If they are amounts, {remedy}",)
        else:
            notes = (*column.notes, *_gap_notes(cells, unread, words))
            return replace(column, gaps=unread, notes=notes) if unread else column
    column = read_labels(cells, context)
    return replace(column, kind=context.kind or column.kind, notes=(*notes, *column.notes))


def _readers(cells: Cells, kind: Kind | None) -> Iterator[Callable[[Cells, Context], Column]]:
    """Those worth trying. A look at some cells saves much work on columns of words."""
    blank = not kind and all(normalise(cell) in GAPS for cell in cells.sample)
    if (
        kind == "number"
        if kind
        else blank or any(shape_of(c) or parse_duration(c) for c in cells.sample)
    ):
        yield read_numbers
    if kind == "date" if kind else blank or any(map(is_date, cells.sample)):
        yield dates.read_dates


def _are_few(words: dict[str, int], column: Column) -> bool:
    """Whether so few words are typing errors or remarks, and not labels as in 1, 2, more."""
    count, known = sum(words.values()), len(column.known)
    if count <= 1:
        return known >= (4 if count else 1)
    if column.distinct <= FEW_VALUES:
        return count <= known / 100
    return count <= known / 10 or (len(words) <= _MOST_REMARKS and column.distinct > 2 * FEW_VALUES)


def _gap_notes(cells: Cells, unread: Counter[str], words: dict[str, int]) -> tuple[str, ...]:
    if words:
        others = sum(words.values()) - 1
        more = f" and {counted(others, 'more cell')}" if others else ""
        return (f"In {cells.name}, read {cells.locate(next(iter(words)))}{more} as missing.",)
    marks = ", ".join(sorted({quoted(cell) for cell in unread if normalise(cell) not in BLANKS}))
    return (f"In {cells.name}, read {marks} as missing.",) if marks else ()


def _styles_shown(grid: Grid) -> Iterator[str]:
    """The decimal mark and the order of dates, where the columns that show one all agree."""
    if grid.reading.get("separator") == "semicolon" or any("," in c.text for c in grid.columns):
        heads = ("\n".join(cells.head(_HEAD)) for cells in grid.columns if _is_numeric(cells))
        # A spreadsheet keeps 1.5K as it was typed, whatever mark it gives its own numbers.
        shaped = (each for each in map(ShapedCells, heads) if each.tally("suffix").keys() <= {"%"})
        marks = {each.shown_mark() for each in shaped} - {None}
        if len(marks) == 1:
            yield "decimal-comma" if "," in marks else "decimal-point"
    dated = (cells for cells in grid.columns if UNORDERED.search("\n".join(cells.head(5))))
    orders = set(filter(None, (dates.shown_order(set(cells.all())) for cells in dated)))
    if len(orders) == 1:
        yield from orders


def _is_numeric(cells: Cells) -> bool:
    known = [cell for cell in cells.sample if normalise(cell) not in GAPS]
    return sum(shape_of(cell) is not None for cell in known) > len(known) / 2


def _end_in_totals(columns: tuple[Column, ...]) -> bool:
    """Whether the last row's numbers are sums, whatever it is called. One may be so by chance."""
    has_gap, sums = False, 0
    for column in columns:
        above, last = column.values[:-1], column.values[-1]
        if np.isnan(last):
            has_gap = True
        elif column.declared or (column.levels and last in above):
            return False
        elif column.kind == "number":
            if not np.isclose(np.nansum(above), last, rtol=1e-4, atol=0):
                return False
            if abs(last) > np.nanmax(abs(above), initial=0) and (above > 0).sum() > 2:
                sums += 1
    return sums >= (1 if has_gap else 2)
