"""Dates and sorted rows, which hint that shuffled folds answer the wrong question."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from engine.arrays import ROUNDING, Ints
from engine.data.dataset import Dataset
from engine.data.tables.table import Column
from engine.data.tables.text import name_words
from engine.evaluation.findings.doubts import Doubt
from engine.evaluation.findings.finding import Finding, option
from engine.evaluation.findings.target_leakage import codes
from engine.evaluation.ranking import ranks

_MOMENTS = {"date", "datetime", "timestamp"}
_PERIODS = {"t", "time", "step", "period", "year", "quarter", "month", "week", "day", "hour"}
_BIRTHS = {"birth", "birthday", "birthdate", "born", "dob"}  # these give an age, not a row's time
_WANDERS = 0.9  # likeness of neighbours
_INPUTS = 20  # columns that are looked at
_BREAKS = 0.25  # of those that a shuffled target has, in one that is mostly sorted
_OWN_ORDER = 0.3  # likeness of an input's neighbours, beyond what sorting by the target gives
_MEASURED = 10  # values: with fewer, a column can be sorted or steady by luck
_FEWEST_ROWS = 10
_CLEAR = 3.3  # standard errors: luck reaches this in one table of 2,000
_STRETCHES, _DRIFT = 8, 26  # as it does this chi-square


def dates(data: Dataset, columns: Sequence[Column]) -> Iterator[Doubt]:
    """The first column of dates, or of rising numbers that are named as times."""
    for column in [c for c in columns if is_time(c)][:1]:
        name, earliest = column.name, column.known.min()
        yield Doubt(
            "date",
            name,
            f"{name!r} holds {'dates' if column.kind == 'date' else 'times'}, and shuffled folds "
            "let a model learn from the future.",
            f"If new rows will come later, use {option('time', name)}; if not, "
            f"{option('trust', name)}.",
            replace(data, time=np.nan_to_num(column.values, nan=earliest)),
            ("shuffled", f"going forward in {name}"),
            {"time": name},
            {"trust": (name,)},
        )


def sorted_by_target(data: Dataset, inputs: Sequence[Column]) -> Iterator[Finding]:
    """Wholly; or mostly, or in several parts, while the inputs have no order of their own."""
    steps, sizes = np.diff(data.y), np.unique(data.y, return_counts=True)[1]
    if len(data) < _FEWEST_ROWS or len(data) - sizes.max() < _FEWEST_ROWS / 2:
        return
    if data.classes:
        breaks = int(np.count_nonzero(steps)) - (len(sizes) - 1)
        by_luck = float(len(data) - sizes @ sizes / len(data))
    else:
        breaks, by_luck = sorted([int((steps > 0).sum()), int((steps < 0).sum())])
    resorted = np.lexsort((np.random.default_rng(0).random(len(data)), data.y))
    measured = (np.nan_to_num(c.values) for c in inputs[:_INPUTS] if _is_measurement(c))
    own_order = (_steadiness(x) - _steadiness(x[resorted]) > _OWN_ORDER for x in measured)
    if not breaks or (breaks <= _BREAKS * by_luck and not any(own_order)):
        message = (
            f"The rows are sorted by {data.target!r}{', in parts' if breaks else ''}. The folds "
            "here are shuffled, so the estimate stands; shuffle before you split this file "
            "anywhere else."
        )
        yield Finding("sorted", data.target, message)


def neighbours_alike(data: Dataset, columns: Sequence[Column]) -> bool:
    """In the target, from row to row or from stretch to stretch, beyond what a label explains."""
    if len(data) < _FEWEST_ROWS or not np.ptp(data.y):
        return False
    y = ranks(data.y)
    if data.classes:
        y = ranks(data.y == np.abs(np.bincount(data.y) - len(y) / 2).argmin())
    # A file that is sorted by country has like neighbours, and is in no order of time.
    cell = _blocks(columns, len(y))
    y = y - (np.bincount(cell, y) / np.bincount(cell))[cell]
    if np.count_nonzero(np.abs(y - np.median(y)) > ROUNDING) < _FEWEST_ROWS / 2:
        return False  # so few rows can meet by luck in any table
    stretch = np.arange(len(y)) * _STRETCHES // len(y)
    drift = np.square(np.bincount(stretch, y)) @ (1 / np.bincount(stretch)) / y.var()
    return bool(drift > _DRIFT or y[1:] @ y[:-1] / (y @ y) > _CLEAR / math.sqrt(len(y)))


def row_order(data: Dataset, inputs: Sequence[Column]) -> Doubt:
    doubt = Doubt(
        "sorted",
        None,
        f"Neighbouring rows are alike in {data.target!r}, as if they came in time order or in "
        "batches.",
        "If new rows will come later, use --in-order; if the order means nothing, --any-order.",
        replace(data, time=data.row_numbers.astype(float)),
        ("shuffled", "going forward"),
        {"in-order": True},
        {"any-order": True},
    )
    # Going forward along an input means going beyond its range, which is hard in any table.
    keys = [c.name for c in inputs if _is_measurement(c) and _monotone(c.known)]
    if keys and not _wanders(inputs):
        return replace(
            doubt, column=keys[0], evidence=f"The rows are sorted by {keys[0]!r}.", remedy={}
        )
    return doubt


def _blocks(columns: Sequence[Column], count: int) -> Ints:
    """(rows,): the runs that come of sorting by one label, and within it perhaps by others."""
    cell = np.zeros(count, int)
    discrete = (c.values for c in columns if (c.levels or c.whole) and c.distinct < count / 2)
    labels = [codes(each) for each in discrete if np.count_nonzero(np.diff(each)) < count / 2]
    for label in sorted(labels, key=lambda each: np.count_nonzero(np.diff(each)))[:_INPUTS]:
        finer = codes(cell * count + label)
        if np.count_nonzero(np.diff(finer)) == finer.max() < count / 2:
            cell = finer
    return cell


def _wanders(inputs: Sequence[Column]) -> bool:
    """Whether most measurements, of two or more, barely move from row to row."""
    measured = [c for c in inputs[:_INPUTS] if _is_measurement(c) and not _monotone(c.known)]
    smooth = [c for c in measured if _steadiness(c.known) >= _WANDERS]
    return len(smooth) >= max(len(measured) / 2, 2)


def _is_measurement(column: Column) -> bool:
    return column.levels is None and column.distinct >= _MEASURED


def _steadiness(values: np.ndarray) -> float:
    """About 1 if each value is close to the next, and 0 if they are shuffled."""
    places = ranks(values)
    return float(1 - np.square(np.diff(places)).mean() / (2 * places.var() or 1))


def is_time(column: Column) -> bool:
    words = name_words(column.name)
    if column.distinct <= 3 or 2 * len(column.known) < len(column.values) or _BIRTHS & {*words}:
        return False
    if column.kind != "number":
        return column.kind == "date"
    last = words[-1] if words else ""
    return last in _MOMENTS or (last in _PERIODS and _monotone(column.known))


def _monotone(values: np.ndarray) -> bool:
    steps = np.diff(values)
    return bool((steps >= 0).all() or (steps <= 0).all())
