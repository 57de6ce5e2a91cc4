"""A table of typed columns, before anyone has said what the columns are for."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cached_property
from typing import Literal

import numpy as np

from engine.arrays import Floats, Ints, Mask
from engine.data.tables.text import clean, normalise
from engine.errors import InputError, suggest

Kind = Literal["number", "category", "date", "text"]
EPOCH, YEAR = datetime(1970, 1, 1), timedelta(days=365.2425)
MOST_COMMAS_IN_NAME = 3


@dataclass(frozen=True, eq=False)
class Column:
    """Text is a category whose values seldom repeat. A date is in years: 2010.5 is early July."""

    name: str
    kind: Kind
    values: Floats  # (rows,): numbers, or indices into `levels`; NaN where missing
    levels: tuple[str, ...] | None = None
    declared: bool = False  # the file itself lists the levels, in this order
    stated: bool = False  # the user gave its kind
    marked: str | None = None  # "target" or "ignored", if the file itself says so
    unit: str = ""
    style: str | None = None  # how its cells are written, such as "day-first"
    gaps: Mapping[str, int] = field(default_factory=dict)  # the cells read as missing, counted
    notes: tuple[str, ...] = ()
    problem: str | None = None  # why the values cannot be trusted, and what would settle it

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


class Names:
    """The names of a table's columns, which users may type in any letter case."""

    def __init__(self, names: Iterable[str], in_header: bool) -> None:
        self._all, self._in_header = list(names), in_header
        self._spelled = {_loosely(name): name for name in reversed(self._all)}
        self._spelled |= {name: name for name in self._all}

    def find(self, typed: str) -> str | None:
        return self._spelled.get(typed) or self._spelled.get(_loosely(typed))

    def get(self, typed: str) -> str:
        if name := self.find(typed):
            return name
        why = "" if self._in_header else " The file has no header, so its columns are numbered."
        raise InputError(f"There is no column {typed!r}.{why} {suggest(typed, self._all)}")


@dataclass(frozen=True, eq=False)
class Table:
    columns: tuple[Column, ...]
    named: bool = True  # False if the file has no header, and the names are 1, 2, ...
    reading: Mapping[str, str] = field(default_factory=dict)  # format, separator, encoding, ...
    notes: tuple[str, ...] = ()
    source_rows: Ints | None = None  # (rows,): places under the header, where empty rows count too

    def __len__(self) -> int:
        return len(self.columns[0].values)

    @property
    def row_numbers(self) -> Ints:
        return np.arange(len(self)) if self.source_rows is None else self.source_rows

    @cached_property
    def names(self) -> Names:
        return Names(self._by_name, self.named)

    def column(self, name: str) -> Column:
        """The column of this name, in any letter case."""
        return self._by_name[self.names.get(name)]

    def find(self, name: str) -> Column | None:
        return self.column(name) if self.names.find(name) else None

    def columns_named(self, names: Sequence[str]) -> list[Column]:
        """The columns in a list that was split at commas, although a name may hold commas too."""
        columns, start = [], 0
        while start < len(names):
            ends = range(start + 1, min(start + 1 + MOST_COMMAS_IN_NAME, len(names)) + 1)
            end = next((e for e in ends if self.find(",".join(names[start:e]))), start + 1)
            columns.append(self.column(",".join(names[start:end])))
            start = end
        return columns

    @cached_property
    def _by_name(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}


def seconds_since_epoch(years: Floats | float) -> Floats:
    return np.round(np.subtract(years, EPOCH.year) * YEAR.total_seconds())


def show_date(years: float) -> str:
    seconds = float(seconds_since_epoch(years))
    return (EPOCH + timedelta(seconds=seconds)).isoformat(" ").removesuffix(" 00:00:00")


def _loosely(name: str) -> str:
    return normalise(clean(name)).replace(", ", ",")
