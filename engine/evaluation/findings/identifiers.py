"""Columns that say whose row it is. A model can recognise a person, and learn nothing else."""

import math
from collections.abc import Container, Iterator, Sequence
from dataclasses import replace

import numpy as np

from engine.arrays import ROUNDING, Floats, Ints
from engine.data.dataset import Dataset
from engine.data.encoding import LONG
from engine.data.tables.table import Column
from engine.data.tables.text import name_words
from engine.evaluation.findings.doubts import Doubt
from engine.evaluation.findings.finding import option
from engine.evaluation.findings.target_leakage import codes, spread_within

FEWEST = 10  # values; a column with fewer is a category
_INDIVIDUALS = {
    *("patient", "subject", "person", "participant", "user", "customer", "client", "speaker"),
    *("student", "donor", "respondent", "employee", "player", "animal", "mouse", "mrn", "pid"),
}
_SUFFIXES = {"id", "name", "no", "nr", "num", "number", "code", "key", "ref"}
_ROWS, _INPUTS, _COLUMNS = 20_000, 20, 200  # that are looked at
_FEWEST_IF_NAMED = 5  # values, for a column whose name says that it is an identifier
# The share of variance that lies between a column's values: of the target, for it to be worth
# measuring; and of the other inputs, for a column of few values to be more than a category.
_TELLING, _ALIKE = 0.08, 0.4
_CLEAR = 3  # standard errors
_FEWEST_REPEATS = 20  # rows that repeat a value, to judge that share by


def repeating_identifier(columns: Sequence[Column], known: Container[str]) -> Column | None:
    """A column whose values repeat, and that is `known` as an identifier or is named as one."""
    named = [c for c in columns if c.name in known or _says_identifier(c)]
    named = [c for c in named if _repeats(c, _FEWEST_IF_NAMED)]
    return max(named, key=lambda c: (_says_individual(c), _shared(c)), default=None)


def likely_groups(
    data: Dataset, columns: Sequence[Column], leaks: Container[str], trusted: Sequence[Column]
) -> Iterator[Doubt]:
    """The column, whatever its name, whose rows are most alike in the target.

    One that `leaks` the target must look like a person's name in every way: it may be the target's.
    What is fixed for a `trusted` person will come again with that person.
    """
    likely, people = [], [group_codes(column) for column in trusted if _repeats(column)]
    for column in [c for c in columns if _repeats(c)][:_COLUMNS]:
        if any(spread_within(each, np.nan_to_num(column.values)) < ROUNDING for each in people):
            continue
        target, inputs = _likeness(data, column)
        signs = inputs >= _ALIKE, column.distinct > max(LONG, 2 * data.outputs)
        if target and (all(signs) and column.levels if column.name in leaks else any(signs)):
            likely.append((column, target, inputs))
    # Whatever is fixed for a person groups the rows too, so of equals the finest comes first.
    likely.sort(key=lambda each: (-round(each[1], 1), -each[0].distinct))
    for column, _, inputs in likely[:1]:
        name, groups = column.name, group_codes(column)
        less = data.without([name]) if len(data.features) > 1 else data
        also = " and in their other inputs" if inputs >= _ALIKE else ""
        yield Doubt(
            "group",
            name,
            f"Rows with the same {name!r} ({column.distinct:,} values) are alike in "
            f"{data.target!r}{also}, and fall on both sides of a split.",
            f"If new rows will have new values of it, use {option('group', name)}; if not, "
            f"{option('trust', name)}.",
            replace(less, groups=groups if data.groups is None else merged(data.groups, groups)),
            (f"for values of {name} seen before", "for new ones"),
            {"group": name},
            {"trust": (name,)},
        )


def kept_together(data: Dataset, column: Column) -> Doubt:
    """About an identifier that the report groups by unasked. `data` is not yet grouped."""
    name = column.name
    return Doubt(
        "group",
        name,
        f"{name!r} is an identifier that repeats: {column.distinct:,} values in {len(data):,} "
        f"rows. Rows that share one were kept in one fold, as {option('group', name)} does, so "
        "the estimate is for values not seen before.",
        f"If new rows will have the same ones, use {option('trust', name)}.",
        data,
        ("for new values", "for those seen before"),
        {},
        {"trust": (name,)},
    )


def group_codes(column: Column) -> Ints:
    """(rows,): a row without a value is a group of its own."""
    return np.unique(column.values, return_inverse=True, equal_nan=False)[1]


def merged(a: Ints, b: Ints) -> Ints:
    """The finest groups that keep those of both whole."""
    label = np.arange(len(a))
    while True:
        before = label
        for each in (a, b):
            least = np.full(each.max() + 1, len(a))
            np.minimum.at(least, each, label)
            label = label[least[each]]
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
    between = 1 - spread_within(cell, y)
    luck = _CLEAR * math.sqrt(2 * cell.max() / len(rows) / repeats)
    if between < luck or between * _shared(column) / len(data) < _TELLING:
        return 0, 0
    others = [j for j, f in enumerate(data.features) if f.name != column.name][:_INPUTS]
    shares = [_between(cell, data.X[rows, j], column) for j in others]
    inputs = float(np.mean(shares or 0))
    is_name = inputs >= _ALIKE or _between(cell, y, column) >= between / 2
    return (between, inputs) if is_name else (0, 0)


def _between(cell: Ints, values: Floats, column: Column) -> float:
    """A quantity is not a name, so what neighbouring numbers have in common does not count."""
    known = ~np.isnan(values)
    cell, values = codes(cell[known]), values[known]
    share = 1 - spread_within(cell, values)
    if column.levels or share <= 0 or not cell.any():
        return share
    sizes, values = np.bincount(cell), values / np.ptp(values)
    means, weights = (
        np.bincount(cell, values - values.mean()) / sizes,
        np.minimum(sizes[1:], sizes[:-1]),
    )
    return share - max(float(np.average(means[1:] * means[:-1], weights=weights) / values.var()), 0)
