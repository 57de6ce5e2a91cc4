"""A second table, read in the terms of the first so that a model of the first can predict it."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from engine.arrays import Mask
from engine.data.dataset import Dataset
from engine.data.loading import load_grid
from engine.data.roles import Roles, assign_roles
from engine.data.tables.grid import Cells
from engine.data.tables.hints import Hints
from engine.data.tables.matching import columns_by_name, match_columns
from engine.data.tables.table import Table
from engine.errors import counted
from engine.given import name_of


@dataclass(frozen=True, eq=False)
class NewRows:
    data: Dataset  # a label that the first table lacks is a level after all of that table's
    labelled: Mask  # where the target is absent, or is a class that the first lacks, y is 0
    cells: dict[str, Cells]  # every column as it is written, by the first table's name if any


def load_new_rows(name: Any, first: Table, data: Dataset, hints: Hints) -> NewRows:
    """Every row of a second table, coded as `data` was from `first`."""
    header = tuple(column.name for column in first.columns if first.named)
    grid = load_grid(name_of(name, "data frame"), hints, header)
    table = match_columns(grid, first, [each.name for each in data.features], data.target, hints)
    *inputs, target = table.columns
    y, notes = target.values, [note for column in inputs for note in column.notes]
    if data.classes:
        codes = {label: index for index, label in enumerate(data.classes)}
        y = np.array([codes.get(target.show(value), np.nan) for value in y], float)
        if unseen := int((np.isnan(y) & ~target.missing).sum()):
            labels = counted(unseen, "unseen class label")
            notes.append(f"In {target.name}, read {labels} as missing.")
    rows = Dataset(
        np.stack([column.values for column in inputs], 1),
        np.nan_to_num(y).astype(data.y.dtype),
        tuple(replace(f, levels=c.levels) for f, c in zip(data.features, inputs, strict=True)),
        data.task,
        data.classes,
        data.target,
        source_rows=table.source_rows,
        notes=(*table.notes, *notes, *(() if data.classes else target.notes)),
    )
    names = {cells: name for name, cells in columns_by_name(grid, first, data.target).items()}
    return NewRows(rows, ~np.isnan(y), {names.get(c, c.name): c for c in grid.columns})


def identifiers(new: NewRows, first: Table, roles: Roles) -> dict[str, list[str]]:
    """The columns that say which row is which, as they are written."""
    unaided = Roles(target=new.data.target)
    reasons = assign_roles(first, unaided).left_out
    named = {name for name, why in reasons.items() if why in ("identifier", "seldom repeats")}
    named |= {first.column(name).name for name in (roles.group, roles.time) if name}
    measured = {f.name for f in new.data.features if not f.is_text} | {new.data.target}
    measured |= {c.name for c in first.columns if c.kind == "number" and not c.whole}
    found = {}
    for name, cells in new.cells.items():
        if name in named or name not in measured:
            texts = [text.strip() for text in cells.all()]
            if name in named or len(set(texts)) == len(texts):
                found[name] = texts
    return found
