"""Columns that say whose row it is. A model can recognise a person, and learn nothing else."""

from collections.abc import Container, Iterator, Sequence

import numpy as np

from engine.arrays import Floats, Ints
from engine.data.dataset import Dataset
from engine.data.tables.table import Column
from engine.data.tables.text import name_words
from engine.evaluation.findings.finding import Finding, option
from engine.evaluation.findings.target_leakage import spread_within

FEWEST = 10  # values; a column with fewer is a category
_INDIVIDUALS = {
    *("patient", "subject", "person", "participant", "user", "customer", "client", "speaker"),
    *("student", "donor", "respondent", "employee", "player", "animal", "mouse", "mrn", "pid"),
}
_SUFFIXES = {"id", "name", "no", "nr", "num", "number", "code", "key", "ref"}
_ROWS, _INPUTS, _COLUMNS = 20_000, 20, 200  # that are looked at
_FEWEST_IF_NAMED = 5  # values, for a column whose name says that it is an identifier
# The share of variance that lies between a column's values, when its rows are:
_ALIKE, _MUCH_ALIKE, _THE_SAME = 0.4, 0.7, 0.98
_FEWEST_REPEATS = 20  # rows that repeat a value, to judge that share by


def repeating_identifier(columns: Sequence[Column], known: Container[str]) -> Column | None:
    """A column whose values repeat, and that is `known` as an identifier or is named as one."""
    named = [c for c in columns if c.name in known or _says_identifier(c)]
    named = [c for c in named if _repeats(c, _FEWEST_IF_NAMED)]
    return max(named, key=lambda c: (_says_individual(c), _shared(c)), default=None)


def likely_groups(data: Dataset, columns: Sequence[Column]) -> Iterator[Finding]:
    """The column, whatever its name, whose rows are most alike in target and in other inputs."""
    scored = [(_likeness(data, c), c) for c in [c for c in columns if _repeats(c)][:_COLUMNS]]
    # Whatever is fixed for a person groups the rows too, so of equals the finest is taken.
    if likely := [(both, c) for both, c in scored if min(both) >= _ALIKE or both[0] >= _THE_SAME]:
        (target, inputs), column = max(likely, key=lambda p: (round(p[0][0], 1), p[1].distinct))
        also = " and in their other inputs" if inputs >= _ALIKE else ""
        message = (
            f"Rows with the same {column.name!r} ({column.distinct:,} values) are alike in "
            f"{data.target!r}{also}, and fall on both sides of a split. If new rows will have new "
            f"values of it, use {option('group', column.name)}; if not, "
            f"{option('trust', column.name)}."
        )
        strong = target >= _THE_SAME or min(target, inputs) >= _MUCH_ALIKE
        yield Finding("group", column.name, message, strong and 2 * column.distinct <= len(data))


def group_codes(column: Column) -> Ints:
    """(rows,): a row without a value is a group of its own."""
    return np.unique(column.values, return_inverse=True, equal_nan=False)[1]


def merged(a: Ints, b: Ints) -> Ints:
    """The finest groups that keep those of both whole."""
    label = np.arange(len(a))
    while True:
        before = label
        for codes in (a, b):
            least = np.full(codes.max() + 1, len(a))
            np.minimum.at(least, codes, label)
            label = label[least[codes]]
        if (label == before).all():
            return np.unique(label, return_inverse=True)[1]


def _repeats(column: Column, fewest: int = FEWEST) -> bool:
    discrete = column.whole or column.levels is not None
    if not discrete or not fewest <= column.distinct < len(column.known):
        return False
    return bool(2 * _sizes(column).max() <= len(column.values))


def _sizes(column: Column) -> Ints:
    return np.unique(column.known, return_counts=True)[1]


def _shared(column: Column) -> int:
    return len(column.known) - column.distinct


def _says_individual(column: Column) -> bool:
    words = name_words(column.name)
    joined = "".join(word for word in words if word not in _SUFFIXES).rstrip("0123456789")
    return joined in _INDIVIDUALS or joined.removesuffix("id") in _INDIVIDUALS


def _says_identifier(column: Column) -> bool:
    words = name_words(column.name)
    if "id" in words:
        return len(words) == 1 or _says_individual(column)
    # Not the subject of a lesson, which has few values, nor a number of customers.
    return _says_individual(column) and column.distinct >= FEWEST and words[0] not in _SUFFIXES


def _likeness(data: Dataset, column: Column) -> tuple[float, float]:
    """The share of variance between its values: of the target, and of the other inputs."""
    rows = np.flatnonzero(~column.missing)
    rows = rows[column.values[rows].argsort(kind="stable")][:_ROWS]
    cell = np.unique(column.values[rows], return_inverse=True)[1]
    repeated = np.bincount(cell)[cell] > 1
    rows, cell = rows[repeated], np.unique(cell[repeated], return_inverse=True)[1]
    repeats = len(rows) - cell.max(initial=0)
    if len(rows) < min(len(data), _ROWS) / 5 or repeats <= _FEWEST_REPEATS:
        return 0, 0
    y = data.y[rows]
    if data.classes:
        y = (y == np.abs(np.bincount(y) - len(y) / 2).argmin()).astype(float)
    # A quantity is not a name: its neighbouring values have like targets too.
    if (within := spread_within(cell, y)) > 1 - _ALIKE or (not column.levels and _smooth(cell, y)):
        return 0, 0
    others = [j for j, f in enumerate(data.features) if f.name != column.name][:_INPUTS]
    spreads = [_known_spread(cell, data.X[rows, j]) for j in others]
    return 1 - within, 1 - float(np.mean(spreads or 1))


def _known_spread(cell: Ints, values: Floats) -> float:
    known = ~np.isnan(values)
    return spread_within(cell[known], values[known])


def _smooth(cell: Ints, y: Floats) -> bool:
    means = np.bincount(cell, y / np.ptp(y)) / np.bincount(cell)
    return bool(np.square(np.diff(means)).mean() < means.var())
