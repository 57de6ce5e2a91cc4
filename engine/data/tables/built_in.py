"""Tables that load by name."""

from functools import cache

import numpy as np

from engine.arrays import Floats
from engine.data import mystery
from engine.data.dataset import Dataset
from engine.data.playtennis import playtennis
from engine.data.tables.columns import to_table
from engine.data.tables.grid import Cells, Declared, Grid
from engine.data.tables.hints import NO_HINTS, Hints
from engine.data.tables.table import Column, Table
from engine.data.worlds import WORLDS
from engine.errors import InputError

SAMPLE_ROWS = 300
# The data sets inside scikit-learn, and what each one's target is.
_SKLEARN = {
    "iris": "species",
    "wine": "cultivar",
    "breast-cancer": "diagnosis",
    "digits": "digit",
    "diabetes": "progression",
}
NAMES = (*WORLDS, "playtennis", mystery.NAME, *_SKLEARN)


def built_in(name: str, hints: Hints) -> Table:
    """One of NAMES. If the user says anything of it, it is read again as a file would be."""
    table = _table(name)
    if hints == NO_HINTS:
        return table
    if hints.sheet or hints.header or hints.skip:
        raise InputError(f"{name} is built in: --sheet, --header and --skip apply to files.")
    rows = table.row_numbers
    columns = [
        Cells(
            c.name,
            "\n".join(map(c.show, c.values)),
            rows + 1,
            Declared(c.kind, c.levels if c.declared else None),
        )
        for c in table.columns
    ]
    return to_table(Grid(columns, rows, reading=dict(table.reading)), hints)


@cache
def _table(name: str) -> Table:
    """A world gives a sample, always the same one."""
    if name == "playtennis":
        return playtennis()
    if name == mystery.NAME:
        return _sample(mystery.known_rows())
    if name in WORLDS:
        return _sample(WORLDS[name].sample(SAMPLE_ROWS, seed=0))
    return _from_sklearn(name)


def _sample(data: Dataset) -> Table:
    inputs = [_column(f.name, x, f.levels) for f, x in zip(data.features, data.X.T, strict=True)]
    target = _column(data.target, data.y, data.classes)
    return Table((*inputs, target), reading={"format": "a sample of a built-in world"})


def _from_sklearn(name: str) -> Table:
    from sklearn import datasets

    options = {"scaled": False} if name == "diabetes" else {}
    data = getattr(datasets, f"load_{name.replace('-', '_')}")(**options)
    inputs = map(_column, map(str, data.feature_names), data.data.T)
    classes = tuple(map(str, data.get("target_names", ())))
    target = _column(_SKLEARN[name], data.target, classes)
    return Table((*inputs, target), reading={"format": "scikit-learn's copy"})


def _column(name: str, values: Floats, levels: tuple[str, ...] | None = None) -> Column:
    values = np.array(values, float)
    if levels:
        return Column(name, "category", values, levels, declared=True)
    return Column(name, "number", values)
