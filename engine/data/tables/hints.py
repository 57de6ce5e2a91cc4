"""What the user says about a table, and all else that is known of a column before it is read."""

import re
import shlex
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, Self

from engine.data.tables.table import MOST_COMMAS_IN_NAME, Column, Kind, Names
from engine.errors import InputError, suggest

DECIMAL_MARKS = {"decimal-point": ".", "decimal-comma": ","}
CLOCKS = ("h:mm", "mm:ss")
ORDERS = ("day-first", "month-first", "year-first")
CENTURIES = {"1900s": 1900, "2000s": 2000}
CASES = ("exact", "any-case")
# Each kind, and the styles in which it may be written.
STYLES: dict[Kind, tuple[str, ...]] = {
    "number": (*DECIMAL_MARKS, *CLOCKS),
    "category": CASES,
    "date": (*ORDERS, *CENTURIES),
    "text": (),
}
KIND_OF = {word: kind for kind, styles in STYLES.items() for word in (kind, *styles)}
LISTS = ("kinds", "na", "not_na", "skip")

Entries = Sequence[Any] | Mapping[str, Any]


@dataclass(frozen=True, kw_only=True)
class Hints:
    """An entry of `kinds`, `na` or `not_na` is COLUMN=VALUE, or a value alone for every column."""

    kinds: Entries = ()
    na: Entries = ()
    not_na: Entries = ()
    sheet: str | None = None
    header: int | str | None = None  # a line, or "none"
    skip: Entries = ()  # lines, such as 3, 10-20 and 50-

    def __post_init__(self) -> None:
        for name in LISTS:
            object.__setattr__(self, name, as_entries(getattr(self, name)))

    @classmethod
    def of(cls, settings: object) -> Self:
        return cls(**{each.name: getattr(settings, each.name) for each in fields(cls)})

    def skips(self, line: int) -> bool:
        above_header = isinstance(self.header, int) and line < self.header
        return above_header or any(first <= line <= last for first, last in self._skipped)

    @property
    def skips_any(self) -> bool:
        return bool(self.skip) or isinstance(self.header, int)

    @cached_property
    def _skipped(self) -> list[tuple[int, float]]:
        spans = []
        for entry in self.skip:
            if not re.fullmatch(r"\d{1,9}(-\d{0,9})?", entry):
                raise InputError(f"--skip takes lines, as in 3 or 10-20 or 50-, not {entry!r}.")
            ends = entry.split("-")
            spans.append((int(ends[0]), float(ends[-1] or "inf")))
        return spans


@dataclass(frozen=True)
class Context:
    """What is known of one column, apart from its cells."""

    kind: Kind | None = None
    stated: tuple[str, ...] = ()  # the styles that the user gave it
    usual: tuple[str, ...] = ()  # the styles that hold where its cells leave a doubt
    na: tuple[str, ...] = ()
    not_na: tuple[str, ...] = ()
    separator: str = "comma"
    marks_gaps: Callable[[str], bool] = lambda word: False  # whether it stands among numbers too
    first: Column | None = None  # the same column of the table that a model was trained on

    def style(self, choices: Collection[str], shown: str | None = None) -> str | None:
        """One of these styles: as stated, or else as the cells show, or else as is usual."""
        return next((s for s in (*self.stated, shown, *self.usual) if s in choices), None)


def as_entries(given: Any) -> tuple[str, ...]:
    """Entries as they are typed, from Python's {"age": [98, 99]}, [-9999] or "age=99,-9999"."""
    if given is None:
        return ()
    if isinstance(given, Mapping):
        lists = {name: v if isinstance(v, list | tuple | set) else [v] for name, v in given.items()}
        return tuple(f"{name}={value}" for name, values in lists.items() for value in values)
    parts = given if isinstance(given, list | tuple | set | range) else str(given).split(",")
    return tuple(filter(None, (str(part).strip() for part in parts)))


NO_HINTS = Hints()


def by_column(entries: Entries, names: Names) -> list[tuple[str | None, str]]:
    """Each entry's column, if it names one, and its value. A name may have been split at commas."""
    pairs: list[tuple[str | None, str]] = []
    for entry in entries:
        name, equals, value = entry.partition("=")
        if not equals or name in ("", "<", ">"):
            pairs.append((None, entry))
            continue
        while "=" in value and not names.find(name):  # the name holds a = too
            more, _, value = value.partition("=")
            name += f"={more}"
        for count in range(min(len(pairs), MOST_COMMAS_IN_NAME), 0, -1):
            if names.find(longer := ",".join([*(piece for _, piece in pairs[-count:]), name])):
                name, pairs = longer, pairs[:-count]
                break
        pairs.append((names.get(name), value.strip()))
    return pairs


def kind_word(given: str) -> str:
    if (word := given.casefold()) not in KIND_OF:
        hint = suggest(word, KIND_OF, most=len(KIND_OF))
        raise InputError(f"--kinds takes COLUMN=KIND, and {given!r} is not a kind. {hint}")
    return word


def option(flag: str, column: str, value: str) -> str:
    """An option as a message offers it, ready to paste into a shell."""
    return f"--{flag} {shlex.quote(f'{column}={value}')}"
