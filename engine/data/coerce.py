"""From what people hold in Python (lists, arrays, data frames) to a Dataset."""

import re
from collections.abc import Sequence
from numbers import Real
from typing import Any, get_args

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Floats, Ints
from engine.data.dataset import Dataset, Feature, Task
from engine.data.python_values import (
    as_array,
    as_numbers,
    as_times,
    days,
    frame_columns,
    is_categorical,
    missing,
)
from engine.errors import InputError

_FEW_CLASSES = 20  # up to this many whole numbers are labels without question
_LABELS_REPEAT, _AMOUNTS_REPEAT = 2, 3  # rows a value: labels have as many, and amounts fewer
_MOST_LEVELS = 1000  # a column with more says who a row is, and would become as many inputs
_DIGITS, _LEADING_ZERO = re.compile(r"\d+"), re.compile(r"0\d+")

Levels = Sequence[Any] | None  # a category's values, in order; None for a column of numbers


def as_dataset(
    X: Any,
    y: Any,
    groups: Any = None,
    task: str | None = None,
    time: Any = None,
    *,
    expect_classes: bool = False,
) -> Dataset:
    """Text and categorical columns become categories. None, NaN and masked values are missing.

    Without a task, whole numbers in y are labels if they look it, or if `expect_classes`.

    >>> data = as_dataset([[1.5, "red"], [None, "blue"]], ["yes", "no"])
    >>> data.X.tolist(), data.features[1].levels, data.classes
    ([[1.5, 1.0], [nan, 0.0]], ('blue', 'red'), ('no', 'yes'))
    """
    inputs, features, _ = read_inputs(X)
    n = len(inputs)
    check_levels(features)
    if not inputs.size:
        raise InputError(f"X has {n} rows and {inputs.shape[1]} columns: it needs some of each.")
    targets, kind, classes, notes = _targets(y, n, task, expect_classes)
    return Dataset(
        inputs,
        targets,
        features,
        kind,
        classes,
        groups=None if groups is None else as_codes(groups, "groups", n),
        time=None if time is None else as_moments(time, n).astype(float),
        notes=notes,
    )


def read_inputs(
    X: Any, levels: Sequence[Levels] | None = None, digits_are_codes: bool = False
) -> tuple[Floats, tuple[Feature, ...], Sequence[Levels]]:
    """(rows, columns) of numbers and category codes, the features, and each column's levels.

    Given the `levels` of an earlier table, this one is read as that was; a new level is missing.
    Text of digits alone is a category in a data frame, and elsewhere if `digits_are_codes`.
    """
    columns = frame_columns(X)
    if columns is not None:
        digits_are_codes = True
    elif (table := as_array(X, "X")).ndim > 2:
        raise InputError(f"X has the shape {table.shape}. Flatten it: X.reshape(len(X), -1).")
    elif table.ndim == 1:
        columns = [("x1", X)]
    else:
        columns = [(f"x{i + 1}", column) for i, column in enumerate(table.T)]
        plain = table.dtype.kind in "biuf" and not np.isinf(table).any()
        if plain and all(each is None for each in levels or ()):
            features = tuple(Feature(name) for name, _ in columns)
            return table.astype(float, copy=False), features, [None] * len(columns)

    inputs, found = np.full((len(X), len(columns)), np.nan), []
    for i, (name, given) in enumerate(columns):
        where = f"Column {name!r}"
        values = as_array(given, where)
        known = ~missing(values)
        if levels is not None:
            own, inputs[known, i] = levels[i], _as_before(values[known], where, levels[i])
        elif is_categorical(given):
            own, inputs[known, i] = _distinct(values[known])
        else:
            own, inputs[known, i] = _numbers_or_categories(values[known], where, digits_are_codes)
        if np.isinf(inputs[:, i]).any():
            raise InputError(f"{where} holds infinity. Use NaN for a missing value.")
        found.append(own)
    features = tuple(
        Feature(name, None if own is None else tuple(map(_label, own)))
        for (name, _), own in zip(columns, found, strict=True)
    )
    return inputs, features, found


def check_levels(features: Sequence[Feature]) -> None:
    for feature in features:
        if (count := len(feature.levels or ())) > _MOST_LEVELS:
            raise InputError(
                f"Column {feature.name!r} has {count:,} categories, and the limit is "
                f"{_MOST_LEVELS:,}. Leave it out; if it says who a row belongs to, "
                "pass it as groups=."
            )


def as_codes(values: Any, name: str, rows: int | None = None) -> Ints:
    """(rows,): each value's place among the distinct values, in their own order."""
    return _distinct(_column(values, name, rows))[1]


def as_moments(times: Any, rows: int) -> Ints:
    """(rows,): each time's place in order. Text must be ISO dates, since others sort wrongly."""
    values = _column(times, "time", rows)
    if (dates := as_times(values, "time", read_text=True)) is not None:
        return _distinct(dates)[1]
    if values.dtype == object and any(isinstance(value, str) for value in values):
        numbers = as_numbers(values, "time")
        try:
            values = values.astype(str).astype("datetime64") if numbers is None else numbers
        except ValueError:
            raise InputError("Times are numbers, dates, or text such as 2024-03-01.") from None
    return _distinct(values)[1]


def _column(values: Any, name: str, rows: int | None) -> NDArray[Any]:
    """One value for each row, with none missing."""
    array = as_array(values, name)
    if array.shape[1:] not in ((), (1,)):
        raise InputError(f"{name} has one value for each row, not the shape {array.shape}.")
    _check_length(array, name, rows)
    array = array.reshape(len(array))
    if (gaps := missing(array)).any():
        raise InputError(
            f"{name} is missing in {gaps.sum()} of the rows, first at index {gaps.argmax()}. "
            "Leave those rows out, or fill them in."
        )
    return array


def _check_length(array: NDArray[Any], name: str, rows: int | None) -> None:
    if rows is not None and len(array) != rows:
        raise InputError(f"X has {rows} rows but {name} has {len(array)}: they must match.")


def _distinct(values: NDArray[Any]) -> tuple[list[Any], Ints]:
    if values.dtype != object:
        distinct, codes = np.unique(values, return_inverse=True)
        return list(distinct) if values.dtype.kind in "mM" else distinct.tolist(), codes
    try:
        seen = set(values)
    except TypeError:
        raise InputError("A cell holds a list or the like. Give each cell one value.") from None
    try:
        ordered = sorted(seen)
    except TypeError:  # values of several kinds have no order of their own
        ordered = sorted(seen, key=repr)
    place = {value: i for i, value in enumerate(ordered)}
    return ordered, np.fromiter(map(place.get, values), int, len(values))


def _amounts(values: NDArray[Any], where: str) -> Floats | None:
    """An input's values as numbers, if they are numbers or dates, or text that spells them."""
    times = as_times(values, where, read_text=True)
    return as_numbers(values, where) if times is None else days(times)


def _numbers_or_categories(
    values: NDArray[Any], where: str, digits_are_codes: bool
) -> tuple[Levels, Floats | Ints]:
    numbers = _amounts(values, where)
    if numbers is not None and not _are_codes(values, digits_are_codes):
        return None, numbers
    words = [value for value in values if not isinstance(value, Real)]
    if 0 < len(words) < len(values):
        raise InputError(
            f"{where} mixes numbers with text such as {words[0]!r}. "
            "Use None for a missing value, or make it all text."
        )
    return _distinct(values)


def _are_codes(values: NDArray[Any], digits_are_codes: bool) -> bool:
    """Whether text that spells numbers names things. Nobody writes an amount as 007."""
    if not len(values) or not all(isinstance(v, str) and _DIGITS.fullmatch(v) for v in values):
        return False
    return digits_are_codes or any(map(_LEADING_ZERO.fullmatch, values))


def _as_before(values: NDArray[Any], where: str, levels: Levels) -> Floats:
    if levels is None:
        if (numbers := _amounts(values, where)) is None:
            raise InputError(f"{where} held numbers in training, and now holds text.")
        return numbers
    # By label, so that the categories 1, 1.0 and "1" are one, whichever library holds them.
    place = {_label(level): code for code, level in enumerate(levels)}
    distinct, codes = _distinct(values)
    return np.array([place.get(_label(value), np.nan) for value in distinct])[codes]


def _label(value: Any) -> str:
    if isinstance(value, np.datetime64):
        return str(np.datetime_as_string(value, "auto"))
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def _targets(
    y: Any, rows: int, task: Any, expect_classes: bool
) -> tuple[NDArray[Any], Task, tuple[str, ...], tuple[str, ...]]:
    """The targets, the task, the names of the classes, and notes."""
    if task not in (None, *get_args(Task)):
        raise InputError(f"The task is classification, regression or multilabel, not {task!r}.")
    array, columns = as_array(y, "y"), frame_columns(y)
    if (array.ndim > 1 and array.shape[1:] != (1,)) or task == "multilabel":
        targets = _zeros_and_ones(array, rows, task)
        names = [name for name, _ in columns] if columns else range(1, targets.shape[1] + 1)
        return targets, "multilabel", tuple(map(str, names)), ()
    values = _column(array, "y", rows)
    guessed = task is None
    if guessed:
        declared = is_categorical(columns[0][1] if columns else y)
        task = "classification" if declared else _guess_task(values, expect_classes)
    if task == "regression":
        numbers = as_numbers(values, "y")
        if numbers is None or np.isinf(numbers).any():
            raise InputError("For regression, every value of y must be a finite number.")
        return numbers, task, (), ()
    labels, codes = _distinct(values)
    if len(labels) < 2:
        raise InputError(f"y is {labels[0]!r} in every row: there is nothing to tell apart.")
    note = f"y was taken as {len(labels)} classes; task= says otherwise."
    notes = (note,) if guessed and len(labels) > _FEW_CLASSES else ()
    return codes, task, tuple(map(_label, labels)), notes


def _zeros_and_ones(array: NDArray[Any], rows: int, task: str | None) -> Floats:
    _check_length(array, "y", rows)
    targets = as_numbers(array.ravel(), "y")
    if targets is None or array.ndim != 2 or not array.size or not np.isin(targets, (0, 1)).all():
        raise InputError("y is one column, or else a 2-D array that holds only 0 and 1.")
    if task not in (None, "multilabel"):
        raise InputError(f"For {task}, y is one column, not {array.shape[1]}.")
    return targets.reshape(array.shape)


def _guess_task(values: NDArray[Any], expect_classes: bool) -> Task:
    """Whole numbers may be labels or amounts. Where their pattern does not tell, ask."""
    if as_times(values, "y") is not None:
        return "regression"
    numbers = as_numbers(values, "y")
    if numbers is None or isinstance(values[0], str | bytes):
        return "classification"
    if (numbers != numbers.round()).any() or np.isinf(numbers).any():
        return "regression"
    if expect_classes:
        return "classification"
    labels, counts = np.unique(numbers, return_counts=True)
    rows_each = len(values) / len(labels)
    numbered = labels[0] in (0, 1) and labels[-1] - labels[0] == len(labels) - 1
    if len(labels) <= _FEW_CLASSES and (numbered or rows_each >= _LABELS_REPEAT):
        return "classification"
    if numbered and counts.min() > 1:
        return "classification"
    if rows_each < _AMOUNTS_REPEAT:
        return "regression" if len(labels) > 2 else "classification"
    raise InputError(
        f"y holds {len(labels)} different whole numbers, which may be labels or amounts. "
        "Pass task='classification' or task='regression'."
    )
