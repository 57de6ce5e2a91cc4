"""From a name to a table, and from a table to examples."""

import os
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from difflib import get_close_matches
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from engine.arrays import Floats, Ints
from engine.data.catalogue import is_path
from engine.data.dataset import Dataset, Feature
from engine.data.frames import frame_grid
from engine.data.roles import Assignment, Roles, assign_roles, choose_task
from engine.data.tables.built_in import NAMES, built_in
from engine.data.tables.columns import to_table
from engine.data.tables.files import read_bytes, read_grid
from engine.data.tables.grid import Grid
from engine.data.tables.hints import NO_HINTS, Hints, option
from engine.data.tables.table import Column, Table
from engine.errors import InputError, counted, suggest
from engine.given import Given, name_of

MOST_CLASSES = 200
MOST_CODED = 64  # 0/1 columns for one category
_SENTENCE = 4  # words: labels as long as this are read as text too, however often they repeat


def load_dataset(name: Any, roles: Roles | None = None) -> Dataset:
    """The examples in a table: see `load_table` and `to_dataset`."""
    roles = roles or Roles()
    return to_dataset(load_table(name, roles), roles)


def load_table(name: Any, hints: Hints = NO_HINTS) -> Table:
    """The table in a file or a data frame, on standard input (-), or built in.

    An unchanged file is read once.
    """
    name = name_of(name, "data frame")
    return _table(name, _version(_path(name)), Hints.of(hints))


def load_grid(name: str, hints: Hints, known: Sequence[str] | None = None) -> Grid:
    """A table's cells, as text. `known` is the header to expect."""
    if isinstance(name, Given):
        return frame_grid(name.value, hints)
    return read_grid(contents(name), hints, known)


def built_in_name(name: str) -> str | None:
    """The built-in data that a name means, if it means any."""
    short = name.casefold().replace("_", "-")
    return short if short in NAMES and not is_path(name) else None


def to_dataset(table: Table, roles: Roles, encoded: bool = False) -> Dataset:
    """The table's usable rows and columns. The notes name all the others.

    Rows that are to be `encoded`, as encoding.py does, keep their free text.
    """
    assigned = assign_roles(table, roles, words=encoded)
    target, inputs, time = assigned.target, assigned.inputs, assigned.time
    if assigned.problem:
        raise InputError(assigned.problem)
    if time and time.levels and not time.declared:
        raise InputError(
            f"--time needs numbers or dates, but {time.name!r} holds labels such as "
            f"{time.levels[0]!r}. Choose another column, or use "
            f"{option('kinds', time.name, 'date')}."
        )
    rows, set_aside = _usable_rows(assigned, drop=roles.missing == "drop")
    task, doubts = choose_task(target, roles.task)
    y, classes = (target.values[rows], ()) if task == "regression" else _classes(target, rows)
    if not inputs:
        cause = [f"No column is left to predict {target.name!r} from.", *_left_out(assigned)]
        causes = (note for name in assigned.left_out for note in table.column(name).notes)
        raise InputError(" ".join([*cause, *causes, "Name inputs with --features."]))
    remarks = [*_remarks(table, assigned), *(() if encoded else _simplified(inputs))]
    return Dataset(
        X=np.array([column.values for column in inputs]).T[rows],
        y=y,
        features=tuple(map(_feature, inputs)),
        task=task,
        classes=classes,
        target=target.name,
        groups=None if assigned.group is None else _codes(assigned.group.values[rows]),
        time=None if time is None else time.values[rows],
        source_rows=table.row_numbers[rows],
        notes=(*_left_out(assigned), *set_aside, *doubts, *table.notes, *remarks),
    )


def require_classes(data: Dataset) -> Dataset:
    """The same data, unless its target never varies."""
    first = data.y[0]
    if data.task == "multilabel" or (data.y != first).any():
        return data
    only = f"one class, {data.classes[first]!r}" if data.classes else f"one value, {first:g}"
    raise InputError(
        f"The target {data.target!r} has only {only}, so there is nothing to learn. "
        "Choose another column with --target."
    )


def _path(name: str) -> Path:
    return Path(os.path.expanduser(name))  # unlike Path's own method, it accepts ~draft.csv


def _version(path: Path) -> tuple[int, ...]:
    """What changes when a file does. A pipe is read once, and so has only one version."""
    try:
        status = path.stat()
    except OSError:
        return ()
    return (status.st_ino, status.st_size, status.st_mtime_ns) if path.is_file() else ()


@lru_cache(maxsize=2)
def _table(name: str, version: tuple[int, ...], hints: Hints) -> Table:
    if short := built_in_name(name):
        return built_in(short, hints)
    return to_table(load_grid(name, hints), hints)


def contents(name: str) -> bytes:
    """The bytes of a file, a pipe or standard input."""
    path = _path(name)
    try:
        return _read(path) if name != "-" and path.is_file() else _drain(name)
    except FileNotFoundError:
        raise InputError(f"There is no file or built-in data {name!r}. {_nearest(name)}") from None
    except OSError as error:
        raise InputError(f"Cannot read {name!r}: {error.strerror}. Name a table's file.") from None


def _nearest(name: str) -> str:
    """A sentence that offers a file in the same folder, or else a built-in name."""
    path = _path(name)
    beside = {each.stem.casefold(): each.name for each in sorted(path.parent.glob("*.*"))}
    if near := get_close_matches(path.stem.casefold(), beside, n=1, cutoff=0.8):
        return f"Did you mean {str(Path(name).with_name(beside[near[0]]))!r}?"
    return suggest(path.stem, NAMES, most=len(NAMES))


def _read(path: Path) -> bytes:
    with path.open("rb") as stream:
        return read_bytes(stream)


@cache
def _drain(name: str) -> bytes:
    if name != "-":
        return _read(_path(name))
    if sys.stdin is None or sys.stdin.isatty():
        raise InputError("- stands for standard input, but nothing is piped in. Name a file.")
    return read_bytes(sys.stdin.buffer)


def _usable_rows(assigned: Assignment, drop: bool) -> tuple[Ints, list[str]]:
    needed = [
        (column.name, column.missing, f"Choose another --{assigned.role(column)}.")
        for column in (assigned.target, assigned.group, assigned.time)
        if column
    ]
    if drop and assigned.inputs:
        incomplete = np.any([column.missing for column in assigned.inputs], 0)
        needed.append(("some input", incomplete, "Use --missing impute."))
    usable, notes = np.ones(len(assigned.target.values), bool), []
    for what, missing, remedy in needed:
        if count := int((usable & missing).sum()):
            notes.append(f"Set aside {counted(count, 'row')} with no value for {what}.")
        usable &= ~missing
        if not usable.any():
            raise InputError(f"No row is left: each lacks a value for {what}. {remedy}")
    return np.flatnonzero(usable), notes


def _left_out(assigned: Assignment) -> list[str]:
    names = defaultdict(list)
    for name, why in assigned.left_out.items():
        names[why].append(name)
    lists = "; ".join(f"{', '.join(each)} ({why})" for why, each in names.items())
    return [f"Left out: {lists}."] if lists else []


def _remarks(table: Table, assigned: Assignment) -> Iterator[str]:
    for column in map(table.column, assigned.left_out):  # how it was read may be the reason
        yield from [column.problem] if column.problem else column.notes
    for column in assigned.used:
        yield from column.notes


def _simplified(inputs: Sequence[Column]) -> Iterator[str]:
    for column in inputs:
        if column.kind == "date":
            yield f"The dates in {column.name} count as a number of years."
        elif len(column.levels or ()) > MOST_CODED:
            yield (
                f"{column.name} has {len(column.levels or ()):,} values: networks and linear "
                f"models tell only the {MOST_CODED} commonest apart."
            )


def _classes(target: Column, rows: Ints) -> tuple[Ints, tuple[str, ...]]:
    if target.declared and target.levels:
        return target.values[rows].astype(int), target.levels
    values, y = np.unique(target.values[rows], return_inverse=True)
    if len(values) > MOST_CLASSES or target.kind == "text":
        numbers = option("kinds", target.name, "number") if target.levels else "--task regression"
        raise InputError(
            f"The target {target.name!r} has {len(values):,} different values in {len(rows):,} "
            f"rows, too many for classes. Choose another column with --target, or use {numbers}."
        )
    return y, tuple(map(target.show, values))


def _feature(column: Column) -> Feature:
    levels = column.levels or ()
    sentences = sum(level.count(" ") + 1 >= _SENTENCE for level in levels) > len(levels) / 2
    is_text = column.kind == "text" or (sentences and len(levels) > MOST_CODED)
    feature = Feature(column.name, column.levels, is_date=column.kind == "date", is_text=is_text)
    if len(levels) <= MOST_CODED:
        return feature
    counts = np.bincount(column.known.astype(int), minlength=MOST_CODED)
    commonest = np.argsort(-counts, kind="stable")[:MOST_CODED]
    return replace(feature, common=tuple(sorted(commonest.tolist())))


def _codes(values: Floats) -> Ints:
    return np.unique(values, return_inverse=True)[1]
