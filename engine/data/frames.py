"""A data frame as the cells of a file, so that it gives what its CSV would."""

from typing import Any

import numpy as np

from engine.data.python_values import as_array, as_times, frame_columns, is_categorical, missing
from engine.data.tables.grid import Cells, Declared, Grid
from engine.data.tables.hints import Hints
from engine.data.tables.layout import with_tidy_columns
from engine.data.tables.limits import check_size
from engine.data.tables.text import clean
from engine.errors import InputError


def frame_grid(frame: Any, hints: Hints) -> Grid:
    if (columns := frame_columns(frame)) is None:
        raise InputError(
            "A table is a path, or a data frame of pandas, polars or Arrow, and not "
            f"{type(frame).__name__!r}."
        )
    if hints.sheet or hints.header or hints.skip:
        raise InputError("sheet, header and skip apply to files, and this is a data frame.")
    if not columns or not len(frame):
        raise InputError("The data frame is empty.")
    check_size(lines=len(frame), columns=len(columns), cells=len(frame) * len(columns))
    rows = np.arange(len(frame))
    cells = [
        Cells(_one_line(name), _text(name, column), rows + 1, _declared(column))
        for name, column in columns
    ]
    return with_tidy_columns(Grid(cells, rows, reading={"format": "data frame"}), hints)


def _text(name: str, column: Any) -> str:
    values = as_array(column, f"Column {name!r}")
    known = ~missing(values)
    present, cells = values[known], np.full(len(values), "", object)
    if values.dtype.kind == "f":  # a whole number that a gap has made a float is written whole
        cells[known] = [text.removesuffix(".0") for text in present.astype(str).tolist()]
    elif (times := as_times(present, f"Column {name!r}")) is None:
        cells[known] = [_one_line(str(value)) for value in present.tolist()]
    elif times.dtype.kind == "M":
        cells[known] = np.datetime_as_string(times, "auto")
    else:
        cells[known] = (times / np.timedelta64(1, "D")).astype(str)
    return "\n".join(cells)


def _one_line(text: str) -> str:
    return text if text.isascii() and text.isprintable() else " ".join(clean(text).split())


def _declared(column: Any) -> Declared:
    return Declared("category") if is_categorical(column) else Declared()
