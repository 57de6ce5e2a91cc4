"""Reading a second file in the terms of a first, so that a model of the first can predict it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.data.tables.columns import Habits, read_column
from engine.data.tables.grid import Cells, Grid
from engine.data.tables.labels import key_among
from engine.data.tables.table import Column, Table
from engine.data.tables.text import fold, quoted
from engine.errors import InputError, counted


def match_columns(grid: Grid, first: Table, inputs: Sequence[str], target: str) -> Table:
    """These columns of the grid, with the first table's kinds, levels and conventions.

    The target comes last, and is all missing if the grid lacks it.
    """
    found, habits = _by_name(grid, first, target), Habits.of(grid)
    if absent := [name for name in inputs if name not in found]:
        raise InputError(
            f"The new rows lack {counted(len(absent), 'column')} that the model needs: "
            f"{', '.join(absent[:10])}. Add them, or train again with them in --ignore."
        )
    columns = [_like(found[name], first.column(name), habits) for name in inputs]
    blank = np.full(len(grid.columns[0].lines), np.nan)
    wanted = first.column(target)
    columns.append(
        _like(found[target], wanted, habits)
        if target in found
        else replace(wanted, values=blank, notes=())
    )
    return Table(tuple(columns), grid.named, grid.reading, grid.notes)


def _by_name(grid: Grid, first: Table, target: str) -> dict[str, Cells]:
    """The grid's columns under the first table's names; by position if either has no header."""
    names = [column.name for column in first.columns]
    if grid.named and first.named:
        loosely = {fold(cells.name): cells for cells in grid.columns}
        exactly = {cells.name: cells for cells in grid.columns}
        return {n: cells for n in names if (cells := exactly.get(n) or loosely.get(fold(n)))}
    if len(grid.columns) == len(names) - 1:
        names.remove(target)
    if len(grid.columns) != len(names):
        raise InputError(
            f"The new rows have {counted(len(grid.columns), 'column')}. Without a header they "
            f"need the first table's {len(names)}, in the same order, with or without the target."
        )
    return dict(zip(names, grid.columns, strict=True))


def _like(cells: Cells, first: Column, habits: Habits) -> Column:
    style = first.style
    habits = replace(
        habits,
        decimal=habits.decimal or style.decimal,
        day_first=style.day_first if habits.day_first is None else habits.day_first,
    )
    column = read_column(replace(cells, name=first.name, declared=None), habits, first.kind)
    if column.doubt:
        raise InputError(f"{column.doubt}.")
    if style.unit and column.style.unit not in ("", style.unit):
        raise InputError(
            f"The new rows give {first.name} in {column.style.unit}, but the first table gave it "
            f"in {style.unit}. Convert one of them."
        )
    return column if first.levels is None else _recoded(column, cells, first.levels)


def _recoded(column: Column, cells: Cells, levels: tuple[str, ...]) -> Column:
    exactly = {level: index for index, level in enumerate(levels)}
    texts = cells.text.split("\n")
    key = key_among(levels)
    loosely = {key(level): index for level, index in exactly.items()}
    codes = {t: exactly.get(t.strip(), loosely.get(key(t), np.nan)) for t in set(texts)}
    values = np.array([codes[text] for text in texts], float)
    unseen, notes = np.flatnonzero(np.isnan(values) & ~column.missing), []
    if len(unseen):
        notes.append(
            f"In {column.name}, read {counted(len(unseen), 'value')} that the first table lacks "
            f"as missing, such as {quoted(texts[unseen[0]])} on line {cells.lines[unseen[0]]}."
        )
    return replace(column, values=values, levels=levels, notes=tuple(notes))
