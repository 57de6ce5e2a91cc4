"""From a name to a table, and from a table to examples."""

from functools import lru_cache
from pathlib import Path

import numpy as np

from engine.arrays import Floats, Ints
from engine.data.dataset import Dataset, Feature
from engine.data.playtennis import playtennis
from engine.data.roles import Casting, Roles, cast, choose_task
from engine.data.tables.first import read_text
from engine.data.tables.table import Column, Table
from engine.data.worlds import WORLDS
from engine.errors import InputError, suggest

MOST_CLASSES = 200
MOST_CODED = 64  # 0/1 columns for one category


def load_table(name: str) -> Table:
    """The table in a file."""
    path = Path(name).expanduser()
    if name.casefold() == "playtennis" and not path.is_file():
        return playtennis()
    if not path.is_file():
        hint = suggest(name, [*WORLDS, "playtennis"])
        raise InputError(f"There is no file or built-in data {name!r}. {hint}")
    return _read(path.resolve(), path.stat().st_size, path.stat().st_mtime_ns)


@lru_cache(maxsize=2)
def _read(path: Path, size: int, changed: int) -> Table:
    return read_text(path.read_text("utf-8-sig"))


def load_dataset(name: str, roles: Roles | None = None) -> Dataset:
    return to_dataset(load_table(name), roles or Roles())


def to_dataset(table: Table, roles: Roles) -> Dataset:
    """The table's usable rows and columns. The notes name all the others."""
    casting = cast(table, roles)
    target, inputs = casting.target, casting.inputs
    rows, set_aside = _usable_rows(casting, roles.missing == "drop")
    task, doubts = choose_task(target, roles.task)
    y, classes = (target.values[rows], ()) if task == "regression" else _classes(target, rows)
    return Dataset(
        X=np.stack([column.values[rows] for column in inputs], 1)
        if inputs
        else np.empty((len(rows), 0)),
        y=y,
        features=tuple(_feature(column) for column in inputs),
        task=task,
        classes=classes,
        target=target.name,
        groups=None if casting.group is None else _codes(casting.group.values[rows]),
        time=None if casting.time is None else casting.time.values[rows],
        source_rows=rows,
        notes=(*table.notes, *_left_out(casting), *set_aside, *doubts),
    )


def require_classes(data: Dataset) -> Dataset:
    """The same data, unless its target never varies."""
    if data.task == "multilabel" or (data.y != data.y[0]).any():
        return data
    only = (
        f"one class, {data.classes[data.y[0]]!r}" if data.classes else f"one value, {data.y[0]:g}"
    )
    raise InputError(
        f"The target {data.target!r} has only {only}, so there is nothing to learn. "
        "Choose another column with --target."
    )


def _usable_rows(casting: Casting, drop: bool) -> tuple[Ints, list[str]]:
    needed = {c.name: c.missing for c in (casting.target, casting.group, casting.time) if c}
    if drop and casting.inputs:
        needed["some input"] = np.any([column.missing for column in casting.inputs], 0)
    usable, notes = np.ones(len(casting.target.values), bool), []
    for what, missing in needed.items():
        if count := int((usable & missing).sum()):
            notes.append(f"Set aside {count:,} row{'s' * (count > 1)} with no value for {what}.")
        usable &= ~missing
        if not usable.any():
            raise InputError(f"No row is left: all lack a value for {what}.")
    return np.flatnonzero(usable), notes


def _left_out(casting: Casting) -> list[str]:
    names = ", ".join(f"{name} ({why})" for name, why in casting.left_out.items())
    return [f"Left out: {names}."] if names else []


def _classes(target: Column, rows: Ints) -> tuple[Ints, tuple[str, ...]]:
    if target.declared and target.levels:
        return target.values[rows].astype(int), target.levels
    values, y = np.unique(target.values[rows], return_inverse=True)
    if len(values) > MOST_CLASSES:
        raise InputError(
            f"The target {target.name!r} has {len(values):,} different values, too many for "
            "classes. Choose another column with --target."
        )
    return y, tuple(map(target.show, values))


def _feature(column: Column) -> Feature:
    if len(column.levels or ()) <= MOST_CODED:
        return Feature(column.name, column.levels)
    commonest = np.argsort(-np.bincount(column.known.astype(int)), kind="stable")[:MOST_CODED]
    return Feature(column.name, column.levels, tuple(sorted(commonest.tolist())))


def _codes(values: Floats) -> Ints:
    return np.unique(values, return_inverse=True)[1]
