"""Reading a second file in the terms of a first, so that a model of the first can predict it."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.data.tables import units
from engine.data.tables.columns import contexts_of, read_column
from engine.data.tables.durations import HOURS_IN
from engine.data.tables.grid import Cells, Declared, Grid
from engine.data.tables.hints import CLOCKS, Context, Hints, option
from engine.data.tables.labels import key_among
from engine.data.tables.missing import GAPS
from engine.data.tables.shapes import is_money
from engine.data.tables.table import Column, Table
from engine.data.tables.text import normalise, quoted
from engine.errors import InputError, counted

_MOST_NAMED = 10  # absent columns in a message


def match_columns(
    grid: Grid, first: Table, inputs: Sequence[str], target: str, hints: Hints
) -> Table:
    """These columns of the grid, with the first table's kinds, levels, units and styles.

    The target comes last, and is all missing if the grid lacks it.
    """
    found = columns_by_name(grid, first, target)
    if absent := [name for name in inputs if name not in found]:
        raise InputError(
            f"The new rows lack {counted(len(absent), 'column')} that the model needs: "
            f"{', '.join(absent[:_MOST_NAMED])}. Train without them, by naming them in --ignore."
        )
    lines, names = grid.columns[0].lines, [*inputs, target]
    found.setdefault(target, Cells(target, "\n".join("?" * len(lines)), lines))
    # A file that is separated by commas has decimal points, whatever one with semicolons had.
    points = grid.reading.get("separator") == "comma" != first.reading.get("separator")
    columns = []
    for name, context in zip(names, contexts_of(grid, hints, first.names, names), strict=True):
        model = first.column(name)
        styles = () if not model.style or (points and model.kind == "number") else (model.style,)
        context = replace(context, kind=model.kind, first=model, usual=(*context.usual, *styles))
        cells = replace(found[name], name=name, declared=Declared())
        column = _like(cells, model, context)
        if name != target:
            _check(column, cells, context)
        columns.append(column)
    return Table(tuple(columns), grid.named, grid.reading, grid.notes, grid.source_rows)


def columns_by_name(grid: Grid, first: Table, target: str) -> dict[str, Cells]:
    """The grid's columns under the first table's names; by position if either has no header."""
    names = [column.name for column in first.columns]
    if grid.named and first.named:
        loosely = {normalise(cells.name): cells for cells in grid.columns}
        exactly = {cells.name: cells for cells in grid.columns}
        return {n: cells for n in names if (cells := exactly.get(n) or loosely.get(normalise(n)))}
    if len(grid.columns) == len(names) - 1:
        names.remove(target)
    if len(grid.columns) != len(names):
        raise InputError(
            f"The new rows have {counted(len(grid.columns), 'column')}. Without a header they "
            f"need the first table's {len(names)}, in the same order, with or without the target."
        )
    return dict(zip(names, grid.columns, strict=True))


def _like(cells: Cells, first: Column, context: Context) -> Column:
    column = read_column(cells, context)
    if first.levels is not None:
        return _recoded(column, cells, first, context)
    if column.problem and not column.missing.all():
        raise InputError(column.problem)
    if (factor := _factor(column, first)) == 1:
        return column
    note = f"In {first.name}, multiplied the new rows by {factor:.4g} to match the first table."
    return replace(column, values=units.scaled(column.values, factor), notes=(*column.notes, note))


def _check(column: Column, cells: Cells, context: Context) -> None:
    """Refuse an input that cannot be trusted, or whose cells are mostly of another kind."""
    if column.problem:
        raise InputError(column.problem)
    earlier = context.first.gaps if context.first else {}
    words = {
        cell: count
        for cell, count in column.gaps.items()
        if normalise(cell) not in GAPS and cell not in (*context.na, *earlier)
    }
    if column.levels is None and sum(words.values()) > max(len(column.known), 1):
        cell = next(iter(words))
        raise InputError(
            f"In the new rows, most of {column.name} cannot be read as a {column.kind}, such as "
            f"{cells.locate(cell)}. If that means missing, use {option('na', column.name, cell)}."
        )


def _factor(column: Column, first: Column) -> float:
    """What turns the new numbers into the first table's unit."""
    new, old = column.unit, first.unit
    if is_money(new) != is_money(old):  # a sum of money is a bare number, beside 1.2B
        new, old = ("" if is_money(unit) else unit for unit in (new, old))
    timed = [each.style in CLOCKS for each in (column, first)]
    if new and old:
        if factor := units.conversion(new, old):
            return factor
        raise InputError(
            f"The new rows give {first.name} in {new}, but the first table gave it in {old}. "
            "Train without it, by naming it in --ignore."
        )
    if new == old and all(timed):
        return 1
    factors = [units.worth(new) / units.worth(old)]
    if any(timed):
        factors = [*HOURS_IN, *(1 / hours for hours in HOURS_IN)]
    return units.likeliest_factor(column.values, first.values, factors)


def _recoded(column: Column, cells: Cells, first: Column, context: Context) -> Column:
    """Each cell as the first table's label: as it is written, or else loosely, if that is clear.

    Any other label becomes a level after the first table's.
    """
    levels, texts = first.levels or (), cells.all()
    key = key_among(levels)
    codes = {text: np.nan for text in set(texts) if text.strip() not in context.na}
    for spell in (lambda text: _as_number(key(text)), key, str.strip):
        shared = Counter(map(spell, levels))
        index = {spell(level): i for i, level in enumerate(levels) if shared[spell(level)] == 1}
        codes |= {text: index[spell(text)] for text in codes if spell(text) in index}
    values = np.array([codes.get(text, np.nan) for text in texts], float)
    unseen = [
        row
        for row in np.flatnonzero(np.isnan(values) & ~column.missing).tolist()
        if texts[row].strip() not in first.gaps
    ]
    written = {row: " ".join(texts[row].split()) for row in unseen}
    new = {label: code for code, label in enumerate(dict.fromkeys(written.values()), len(levels))}
    values[unseen] = [new[label] for label in written.values()]
    notes = []
    if unseen and first.kind != "text":
        notes.append(
            f"In {column.name}, the first table lacks {counted(len(unseen), 'value')}, "
            f"such as {quoted(texts[unseen[0]])} on line {cells.lines[unseen[0]]}."
        )
    return replace(column, values=values, levels=(*levels, *new), notes=tuple(notes))


def _as_number(code: str) -> str:
    """00101 as a spreadsheet or a data frame would have saved it: 101, or 101.0."""
    return re.sub(r"^0*(\d+)(\.0+)?$", r"\1", code)
