"""From what people hold in Python (lists, arrays, data frames) to a Dataset."""

from numbers import Real
from typing import Any, get_args

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Floats, Ints, Mask
from engine.data.dataset import Dataset, Feature, Task
from engine.errors import InputError

_FEW_CLASSES = 20  # up to this many whole numbers are labels without question
_MOST_LEVELS = 1000


def as_dataset(
    X: Any,
    y: Any,
    groups: Any = None,
    task: str | None = None,
    time: Any = None,
    *,
    expect_classes: bool = False,
) -> Dataset:
    """Text and categorical columns become categories. None and NaN are missing inputs.

    Without a task, whole numbers in y are labels if they look it, or if `expect_classes`.

    >>> data = as_dataset([[1.5, "red"], [None, "blue"]], ["yes", "no"])
    >>> data.X.tolist(), data.features[1].levels, data.classes
    ([[1.5, 1.0], [nan, 0.0]], ('blue', 'red'), ('no', 'yes'))
    """
    inputs, features = _inputs(X)
    n = len(inputs)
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


def count_rows(X: Any) -> int:
    try:
        return int(X.shape[0]) if hasattr(X, "shape") else len(X)
    except (TypeError, IndexError):
        raise InputError(f"X is a table with one row an example, not {_kind(X)}.") from None


def as_codes(values: Any, name: str, rows: int | None = None) -> Ints:
    """(rows,): each value's place among the distinct values, in their own order."""
    return _distinct(_column(values, name, rows))[1]


def as_moments(times: Any, rows: int) -> Ints:
    """(rows,): each time's place in order. Text must be ISO dates, since others sort wrongly."""
    values = _column(times, "time", rows)
    if values.dtype == object and any(isinstance(value, str) for value in values):
        try:
            numbers = _numbers(values)
            values = values.astype(str).astype("datetime64") if numbers is None else numbers
        except ValueError:
            raise InputError("Times are numbers, dates, or text such as 2024-03-01.") from None
    return _distinct(values)[1]


def _kind(value: Any) -> str:
    return "None" if value is None else f"a {type(value).__name__}"


def _array(values: Any, name: str) -> NDArray[Any]:
    if hasattr(values, "toarray"):
        raise InputError(f"{name} is a sparse matrix. Pass {name}.toarray().")
    try:
        array = np.asarray(values)
    except ValueError:
        raise InputError(f"The rows of {name} differ in length. Use None for a gap.") from None
    if not array.ndim:
        raise InputError(f"{name} is a list, an array or a data frame, not {_kind(values)}.")
    if array.dtype.kind in "cV":
        raise InputError(f"{name} holds {array.dtype} values. Use real numbers or text.")
    # Among text, numpy would turn a list's NaN into the word "nan".
    return np.asarray(values, dtype=object) if array.dtype.kind in "US" else array


def _column(values: Any, name: str, rows: int | None) -> NDArray[Any]:
    """One value for each row, with none missing."""
    array = _array(values, name)
    if array.shape[1:] not in ((), (1,)):
        raise InputError(f"{name} has one value for each row, not the shape {array.shape}.")
    _check_length(array, name, rows)
    array = array.reshape(len(array))
    if (gaps := _missing(array)).any():
        raise InputError(
            f"{name} is missing in {gaps.sum()} of the rows, first at index {gaps.argmax()}. "
            "Leave those rows out, or fill them in."
        )
    return array


def _check_length(array: NDArray[Any], name: str, rows: int | None) -> None:
    if rows is not None and len(array) != rows:
        raise InputError(f"X has {rows} rows but {name} has {len(array)}: they must match.")


def _missing(values: NDArray[Any]) -> Mask:
    if values.dtype != object:
        return values != values
    return np.fromiter(map(_is_missing, values), bool, len(values))


def _is_missing(value: Any) -> bool:
    if isinstance(value, str | np.ndarray):
        return False
    # pandas's NA is known by name, because it refuses to be compared.
    return value is None or type(value).__name__ == "NAType" or value != value


def _distinct(values: NDArray[Any]) -> tuple[list[Any], Ints]:
    if values.dtype != object:
        distinct, codes = np.unique(values, return_inverse=True)
        return distinct.tolist(), codes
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


def _numbers(values: NDArray[Any]) -> Floats | None:
    """The values as numbers, if they all are. Dates count days."""
    if values.dtype.kind in "mM":
        since = values - np.datetime64(0, "D") if values.dtype.kind == "M" else values
        return since / np.timedelta64(1, "D")
    try:
        return values.astype(float, copy=False)
    except (TypeError, ValueError):
        return None


def _inputs(X: Any) -> tuple[Floats, tuple[Feature, ...]]:
    if hasattr(X, "columns"):
        series = X.items() if hasattr(X, "items") else ((name, X[name]) for name in X.columns)
        columns = [_input(str(name), values) for name, values in series]
    else:
        table = _array(X, "X")
        if table.ndim > 2:
            raise InputError(f"X has the shape {table.shape}. Flatten it: X.reshape(len(X), -1).")
        table = table[:, None] if table.ndim == 1 else table
        names = [f"x{i + 1}" for i in range(table.shape[1])]
        if table.dtype.kind in "biuf" and not np.isinf(table).any():
            return table.astype(float, copy=False), tuple(map(Feature, names))
        columns = [_input(name, values) for name, values in zip(names, table.T, strict=True)]
    inputs = np.column_stack([values for _, values in columns] or [np.empty((len(X), 0))])
    return inputs, tuple(feature for feature, _ in columns)


def _is_categorical(values: Any) -> bool:
    return str(getattr(values, "dtype", "")).casefold().startswith("categor")


def _input(name: str, given: Any) -> tuple[Feature, Floats]:
    values = _array(given, f"Column {name!r}")
    known, column = ~_missing(values), np.full(len(values), np.nan)
    numbers = None if _is_categorical(given) else _numbers(values[known])
    if numbers is not None:
        if np.isinf(numbers).any():
            raise InputError(f"Column {name!r} holds infinity. Use NaN for a missing value.")
        column[known] = numbers
        return Feature(name), column
    levels, column[known] = _distinct(values[known])
    words = [level for level in levels if not isinstance(level, Real)]
    if 0 < len(words) < len(levels) and not _is_categorical(given):
        raise InputError(
            f"Column {name!r} mixes numbers with text such as {words[0]!r}. "
            "Use None for a missing value, or make it all text."
        )
    if len(levels) > _MOST_LEVELS:
        raise InputError(
            f"Column {name!r} has {len(levels):,} categories, and the limit is {_MOST_LEVELS:,}. "
            "Leave it out; if it says who a row belongs to, pass it as groups=."
        )
    return Feature(name, tuple(map(_label, levels))), column


def _label(value: Any) -> str:
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def _targets(
    y: Any, rows: int, task: Any, expect_classes: bool
) -> tuple[NDArray[Any], Task, tuple[str, ...], tuple[str, ...]]:
    """The targets, the task, the names of the classes, and notes."""
    if task not in (None, *get_args(Task)):
        raise InputError(f"The task is classification, regression or multilabel, not {task!r}.")
    array = _array(y, "y")
    if array.ndim > 1 and array.shape[1:] != (1,) or task == "multilabel":  # noqa: RUF021
        targets = _zeros_and_ones(array, rows, task)
        names = getattr(y, "columns", range(1, targets.shape[1] + 1))
        return targets, "multilabel", tuple(map(str, names)), ()
    values = _column(array, "y", rows)
    guessed = task is None
    if guessed:
        task = "classification" if _is_categorical(y) else _guess_task(values, expect_classes)
    if task == "regression":
        numbers = _numbers(values)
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
    targets = _numbers(array)
    if targets is None or array.ndim != 2 or not array.size or not np.isin(targets, (0, 1)).all():
        raise InputError("y is one column, or else a 2-D array that holds only 0 and 1.")
    if task not in (None, "multilabel"):
        raise InputError(f"For {task}, y is one column, not {array.shape[1]}.")
    return targets


def _guess_task(values: NDArray[Any], expect_classes: bool) -> Task:
    """Whole numbers may be labels or amounts. Where their pattern does not tell, ask."""
    if values.dtype.kind not in "biuf" and not all(isinstance(v, Real) for v in values.tolist()):
        return "classification"
    numbers = values.astype(float, copy=False)
    if (numbers != numbers.round()).any() or np.isinf(numbers).any():
        return "regression"
    if expect_classes:
        return "classification"
    labels, counts = np.unique(numbers, return_counts=True)
    numbered = labels[0] in (0, 1) and labels[-1] - labels[0] == len(labels) - 1
    if len(labels) <= _FEW_CLASSES and (numbered or len(values) >= 2 * len(labels)):
        return "classification"
    if numbered and counts.min() > 1:
        return "classification"
    if len(values) < 3 * len(labels):
        return "regression" if len(labels) > 2 else "classification"
    raise InputError(
        f"y holds {len(labels)} different whole numbers, which may be labels or amounts. "
        "Pass task='classification' or task='regression'."
    )
