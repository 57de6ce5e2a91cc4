"""A table of typed columns, before anyone has said what the columns are for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np

from engine.arrays import Floats, Mask
from engine.data.tables.dates import show_date
from engine.data.tables.text import clean, fold
from engine.errors import InputError, suggest

Kind = Literal["number", "category", "date", "text"]


@dataclass(frozen=True)
class Style:
    """How a column's cells were written, as far as they show it."""

    decimal: str | None = None
    unit: str = ""
    day_first: bool | None = None


@dataclass(frozen=True, eq=False)
class Column:
    """Text is a category whose values seldom repeat. A date is in years: 2010.5 is early July."""

    name: str
    kind: Kind
    values: Floats  # (rows,): numbers, or indices into `levels`; NaN where missing
    levels: tuple[str, ...] | None = None
    declared: bool = False  # the file itself lists the levels, in this order
    style: Style = Style()
    notes: tuple[str, ...] = ()  # cells read as missing, spellings merged
    doubt: str | None = None  # why the values cannot be trusted, and what would settle it

    @property
    def missing(self) -> Mask:
        return np.isnan(self.values)

    @property
    def known(self) -> Floats:
        return self.values[~self.missing]

    @cached_property
    def distinct(self) -> int:
        return len(np.unique(self.known))

    @cached_property
    def varies(self) -> bool:
        return bool(np.fmin.reduce(self.values) < np.fmax.reduce(self.values))

    @cached_property
    def whole(self) -> bool:
        return self.kind == "number" and not (self.values > np.floor(self.values)).any()

    def show(self, value: float) -> str:
        if np.isnan(value):
            return "?"
        if self.kind == "date":
            return show_date(value)
        return f"{value:.15g}" if self.levels is None else self.levels[int(value)]


@dataclass(frozen=True, eq=False)
class Table:
    columns: tuple[Column, ...]
    named: bool = True  # False if the file has no header, and the names are 1, 2, ...
    reading: Mapping[str, str] = field(default_factory=dict)  # format, separator, encoding, ...
    notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.columns[0].values)

    def column(self, name: str) -> Column:
        """The column of this name, in any letter case."""
        if found := self.find(name):
            return found
        hint = suggest(name, (column.name for column in self.columns))
        why = "" if self.named else " The file has no header, so its columns are numbered."
        raise InputError(f"There is no column {name!r}.{why} {hint}")

    def columns_named(self, names: Sequence[str]) -> list[Column]:
        """The columns in a list that was split at commas, although a name may hold commas too."""
        columns, start = [], 0
        while start < len(names):
            ends = range(start + 1, min(start + 4, len(names)) + 1)
            end = next((e for e in ends if self.find(",".join(names[start:e]))), start + 1)
            columns.append(self.column(",".join(names[start:end])))
            start = end
        return columns

    def find(self, name: str) -> Column | None:
        return self._by_name.get(name) or self._by_name.get(_loosely(name))

    @cached_property
    def _by_name(self) -> dict[str, Column]:
        loosely = {_loosely(column.name): column for column in reversed(self.columns)}
        return loosely | {column.name: column for column in self.columns}


def _loosely(name: str) -> str:
    return fold(clean(name)).replace(", ", ",")
