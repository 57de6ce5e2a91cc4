"""Delimited text and ARFF."""

import csv
import re

import numpy as np

from engine.data.tables.table import Column, Table, fold

MISSING = {"", "?", "na", "n/a", "nan", "null", "unknown"}


def _number(cell: str) -> float | None:
    try:
        return np.nan if fold(cell) in MISSING else float(re.sub("[£$€,]", "", cell))
    except ValueError:
        return None


def _column(name: str, cells: tuple[str, ...], declared: list[str] | None = None) -> Column:
    numbers = [_number(cell) for cell in cells]
    if declared is None and None not in numbers:
        return Column(name, "number", np.array(numbers))
    levels = declared or sorted({cell for cell in cells if fold(cell) not in MISSING})
    codes = {level: float(i) for i, level in enumerate(levels)}
    values = np.array([codes.get(cell, np.nan) for cell in cells])
    loose = not declared and len(levels) > max(20, (~np.isnan(values)).sum() / 2)
    return Column(name, "text" if loose else "category", values, tuple(levels), bool(declared))


def _values(line: str) -> list[str]:
    return [cell.strip().strip("'\"") for cell in line.split(",")]


def read_text(text: str) -> Table:
    lines = [line for line in text.splitlines() if line.strip() and line[0] != "%"]
    if lines[0].lower().startswith("@relation"):
        pattern = r"(?i)@attribute\s+('[^']*'|\S+)\s+(?:\{(.*)\})?"
        heads = [m.groups() for line in lines if (m := re.match(pattern, line))]
        body = zip(*(_values(line) for line in lines if line[0] != "@"), strict=True)
        pairs = zip(heads, body, strict=True)
        return Table(tuple(_column(n.strip("'"), c, v and _values(v)) for (n, v), c in pairs))
    separator = max(",;\t| ", key=lambda s: lines[0].count(s) if s != " " else 0.5)
    cells = csv.reader(
        map(str.strip, lines) if separator == " " else lines,
        delimiter=separator,
        skipinitialspace=True,
    )
    rows = [[cell.strip() for cell in row] for row in cells]
    named = all(not cell or _number(cell) is None for cell in rows[0])
    names = rows.pop(0) if named else [str(i + 1) for i in range(len(rows[0]))]
    columns = zip(names, zip(*rows, strict=True), strict=True)
    return Table(tuple(_column(name, cells) for name, cells in columns if name), named)
