"""How a file was read: each column's kind and role, and all that was left out."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np

from engine.arrays import Ints
from engine.data.loading import load_table, require_classes, to_dataset
from engine.data.roles import Assignment, assign_roles, choose_task
from engine.data.summary import Summary, summarise
from engine.data.tables.table import Table
from engine.errors import InputError
from engine.labs.common import knobs
from engine.labs.common.lab import Lab, Snapshot
from engine.labs.common.source import Source

_PREVIEW_CELLS, _FEWEST_SHOWN, _MOST_SHOWN = 10_000, 10, 50  # the last two are rows


@dataclass(frozen=True)
class Settings(Source):
    data: str = knobs.DATA.at("playtennis")
    missing: str = knobs.MISSING.at("impute")


@dataclass(frozen=True, eq=False, kw_only=True)
class Run(Snapshot):
    settings: Settings
    rows: int
    reading: Mapping[str, str]
    columns: tuple[Summary, ...]
    roles: tuple[str, ...]
    left_out: Mapping[str, str]  # column name -> why
    preview: tuple[tuple[str, ...], ...]  # each column's first cells, as they were understood
    preview_rows: Ints  # their places in the file
    usable_rows: int
    classes: Mapping[str, int]  # how many usable rows each has
    problem: str | None  # why no model could be trained with these roles
    in_doubt: bool  # whether that is because a column's values cannot be trusted

    def results(self) -> dict[str, Any]:
        return {
            "rows": self.rows,
            "usable_rows": self.usable_rows,
            "target": self.settings.target,
            "task": self.settings.task,
            "classes": self.classes,
            "problem": self.problem,
            "reading": self.reading,
            "columns": self._records(),
        }

    def table(self) -> dict[str, Any]:
        records = self._records()
        return {key: [record[key] for record in records] for key in records[0]}

    def _records(self) -> list[dict[str, Any]]:
        if self.in_doubt:  # a person is shown the table, to settle it; a program gets no guesses
            raise InputError(self.problem)
        return [
            {
                "name": column.name,
                "kind": column.kind,
                "role": role,
                "missing": column.missing,
                "distinct": column.distinct,
                "mean": column.mean,
                "median": column.median,
                "deviation": column.deviation,
                "unit": column.unit or None,
                "left_out": self.left_out.get(column.name),
            }
            for column, role in zip(self.columns, self.roles, strict=True)
        ]


def run(settings: Settings) -> Iterator[Run]:
    table = load_table(settings.data, settings.hints)
    assigned = assign_roles(table, settings.roles)
    task, _ = choose_task(assigned.target, settings.task)
    usable, classes, notes, problem = 0, {}, table.notes, None
    try:  # a table is shown even if it cannot be learned from, so that its roles can be mended
        data = to_dataset(table, settings.roles)
        usable, notes = len(data), data.notes
        if data.classes:
            counts = np.bincount(data.y, minlength=len(data.classes)).tolist()
            classes = dict(zip(data.classes, counts, strict=True))
        require_classes(data)
    except InputError as error:
        problem = str(error)
    columns, preview = _describe(table)
    remarks = (note for column in table.columns for note in column.notes)
    yield Run(
        settings=replace(settings, task=task, **_spelled(settings, table, assigned)),
        notes=tuple(dict.fromkeys([*notes, *remarks])),
        rows=len(table),
        reading=table.reading,
        columns=columns,
        roles=tuple(map(assigned.role, table.columns)),
        left_out=assigned.left_out,
        preview=preview,
        preview_rows=table.row_numbers[: len(preview[0])],
        usable_rows=usable,
        classes=classes,
        problem=problem,
        in_doubt=assigned.problem is not None,
    )


def _spelled(settings: Settings, table: Table, assigned: Assignment) -> dict[str, Any]:
    """The settings that name columns, with each name as the file spells it."""
    single = {"target": assigned.target, "group": assigned.group, "time": assigned.time}
    lists = {"features": settings.features, "ignore": settings.ignore}
    return {role: column and column.name for role, column in single.items()} | {
        role: tuple(column.name for column in table.columns_named(names))
        for role, names in lists.items()
    }


@lru_cache(maxsize=1)
def _describe(table: Table) -> tuple[tuple[Summary, ...], tuple[tuple[str, ...], ...]]:
    """The part that no change of roles affects."""
    shown = min(max(_PREVIEW_CELLS // len(table.columns), _FEWEST_SHOWN), _MOST_SHOWN)
    preview = tuple(tuple(map(column.show, column.values[:shown])) for column in table.columns)
    return tuple(map(summarise, table.columns)), preview


LAB = Lab("data", Settings(), run)
