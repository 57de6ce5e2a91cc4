"""Dates and sorted rows, which hint that shuffled folds answer the wrong question."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from engine.data.dataset import Dataset
from engine.data.tables.table import Column
from engine.data.tables.text import name_words
from engine.evaluation.findings.finding import Finding, option
from engine.evaluation.ranking import ranks

_TIME_WORDS = {"date", "datetime", "time", "timestamp", "year", "month", "week", "day"}
_WANDERS, _DRIFTS, _RUNS = 0.9, 0.7, 0.3  # likeness of neighbours
_INPUTS, _TIMES = 20, 3  # columns that are looked at
_MEASURED = 10  # values: with fewer, a column can be sorted or steady by luck
_FEWEST_ROWS = 10
_CLEAR = 3.3  # standard errors: luck reaches this in one table of 2,000


def dates(data: Dataset, columns: Sequence[Column], seed: int) -> Iterator[Finding]:
    """Columns of dates, and rising numbers that are named as times."""
    shuffled = np.random.default_rng([seed, 4]).permutation(len(data))
    for column in [c for c in columns if _is_time(c)][:_TIMES]:
        rows = shuffled[~column.missing[shuffled]]
        drifts = _likeness(data, rows[column.values[rows].argsort(kind="stable")]) >= _DRIFTS
        evidence = f"{column.name!r} holds {'dates' if column.kind == 'date' else 'times'}"
        if drifts:
            evidence += f", and rows close in time are alike in {data.target!r}"
        message = (
            f"{evidence}. Shuffled folds let a model learn from the future. "
            "If new rows will come later, "
            f"use {option('time', column.name)}; if not, {option('trust', column.name)}."
        )
        yield Finding("date", column.name, message, suspect=drifts and column.kind == "date")


def sorted_rows(data: Dataset, inputs: Sequence[Column]) -> Iterator[Finding]:
    changes = np.count_nonzero(np.diff(data.y))
    in_blocks = changes < len(np.unique(data.y)) if data.classes else _monotone(data.y)
    if in_blocks and _likeness(data, np.arange(len(data))):
        message = (
            f"The rows are sorted by {data.target!r}. The folds here are shuffled, so the estimate "
            "stands; shuffle before you split this file anywhere else."
        )
        yield Finding("sorted", data.target, message)
        return
    keys = [c for c in inputs if _is_measurement(c) and _monotone(c.known)]
    if keys and not any(map(_is_time, keys)):
        name = keys[0].name
        message = (
            f"The rows are sorted by {name!r}. The folds here are shuffled; if that is an order in "
            f"time and new rows will come later, use {option('time', name)}."
        )
        yield Finding("sorted", name, message)
    elif not keys and _wanders(data, inputs):
        message = (
            f"Each row is much like the next, in {data.target!r} and in its inputs, as in a series "
            "over time. Shuffled folds let a model look up a row's neighbours. Number the rows in "
            "a column and name it with --time; if their order means nothing, shuffle the file."
        )
        yield Finding("sorted", None, message, suspect=True)
    elif not keys and _likeness(data, np.arange(len(data))) >= _RUNS:
        message = (
            f"Neighbouring rows are alike in {data.target!r}, as if they came in batches or in "
            "time order. If so, the estimate may be too low: name that column with --group or "
            "--time."
        )
        yield Finding("sorted", None, message)


def _wanders(data: Dataset, inputs: Sequence[Column]) -> bool:
    """Whether the target and most measurements, of two or more, barely move from row to row."""
    measured = [c for c in inputs[:_INPUTS] if _is_measurement(c)]
    smooth = sum(_steadiness(column.known) >= _WANDERS for column in measured)
    steady = _likeness(data, np.arange(len(data))) >= (_DRIFTS if data.classes else _WANDERS)
    return steady and smooth >= max(len(measured) / 2, 2)


def _is_measurement(column: Column) -> bool:
    return column.levels is None and column.distinct >= _MEASURED


def _steadiness(values: np.ndarray) -> float:
    """About 1 if each value is close to the next, and 0 if they are shuffled."""
    places = ranks(values)
    return float(1 - np.square(np.diff(places)).mean() / (2 * places.var()))


def _is_time(column: Column) -> bool:
    if column.kind == "date" or column.distinct < 2:
        return column.distinct > 1
    named = not _TIME_WORDS.isdisjoint(name_words(column.name)[-1:])
    return named and column.kind == "number" and column.distinct > 3 and _monotone(column.known)


def _monotone(values: np.ndarray) -> bool:
    steps = np.diff(values)
    return bool((steps >= 0).all() or (steps <= 0).all())


def _likeness(data: Dataset, order: np.ndarray) -> float:
    """Of each target and the next: 1 if equal, and 0 if no closer than luck might make them."""
    y = data.y[order]
    if len(y) < _FEWEST_ROWS or np.ptp(y) == 0:
        return 0
    sizes = np.unique(y, return_counts=True)[1]
    free = len(y) - sizes.max() <= 3  # so few rows can meet by luck in any table
    if data.classes:
        likeness = float(1 - (y[1:] != y[:-1]).mean() / (1 - np.square(sizes / len(y)).sum()))
    else:
        likeness = _steadiness(y)
    return likeness if likeness > _CLEAR / math.sqrt(len(y)) and not free else 0
