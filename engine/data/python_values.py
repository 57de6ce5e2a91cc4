"""What people hold in Python, as plain numpy arrays.

Lists, masked arrays and the columns of pandas, polars and Arrow each have their own way to say
"missing", "date" and "category". Only this file knows those ways, and it imports none of the three.
"""

import re
from collections.abc import Callable, Sequence
from datetime import UTC, date, datetime, time, timedelta
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Floats, Mask
from engine.errors import InputError

_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_TIMES = (date, time, timedelta, np.datetime64, np.timedelta64)  # pandas's own derive from these


def count_rows(X: Any) -> int:
    try:
        return int(X.shape[0]) if hasattr(X, "shape") else len(X)
    except (TypeError, IndexError):
        raise InputError(f"X is a table with one row an example, not {_kind(X)}.") from None


def frame_columns(table: Any) -> list[tuple[str, Any]] | None:
    """The names and columns of a data frame or an Arrow table. None for anything else."""
    if hasattr(table, "column_names"):  # Arrow
        return list(zip(table.column_names, table.columns, strict=True))
    if hasattr(table, "iter_columns"):  # polars
        return [(column.name, column) for column in table.iter_columns()]
    if hasattr(table, "iloc") and table.ndim == 2:  # pandas
        return [(str(name), column) for name, column in table.items()]
    return None


def is_categorical(column: Any) -> bool:
    """Whether its library was told that it holds categories, whatever they look like."""
    kind = getattr(column, "dtype", getattr(column, "type", ""))
    return str(kind).casefold().startswith(("categor", "enum", "dictionary"))


def unmasked(values: Any) -> Any:
    """With a gap for each masked value, which numpy and scikit-learn would simply uncover."""
    if isinstance(values, list | tuple) and any(map(np.ma.isMaskedArray, values)):
        return [unmasked(row) for row in values]
    if not np.ma.isMaskedArray(values):
        return values
    if values.dtype.names or not values.mask.any():
        return values.data
    if values.dtype.kind in "biuf":
        return np.where(values.mask, np.nan, values.data)[()]
    if values.dtype.kind in "mM":
        return values.filled(values.dtype.type("NaT"))
    return np.where(values.mask, np.array(None), values.data.astype(object))


def as_array(values: Any, name: str) -> NDArray[Any]:
    """Text comes as Python's own strings, in an array of objects."""
    if hasattr(values, "toarray"):
        raise InputError(f"{name} is a sparse matrix. Pass {name}.toarray().")
    values = unmasked(values)
    try:
        array = np.asarray(values)
    except ValueError:
        raise InputError(f"The rows of {name} differ in length. Use None for a gap.") from None
    if not array.ndim:
        raise InputError(f"{name} is a list, an array or a data frame, not {_kind(values)}.")
    if array.dtype.kind in "cV":
        raise InputError(f"{name} holds {array.dtype} values. Use real numbers or text.")
    # Among text, numpy would turn a list's NaN into the word "nan"; among durations, 3 into 3 days.
    mixed = array.dtype.kind == "m" and isinstance(values, list | tuple)
    return np.asarray(values, dtype=object) if array.dtype.kind in "UST" or mixed else array


def missing(values: NDArray[Any]) -> Mask:
    if values.dtype != object:
        return values != values
    return np.fromiter(map(_is_missing, values), bool, len(values))


def as_times(values: NDArray[Any], name: str, read_text: bool = False) -> NDArray[Any] | None:
    """A column without gaps as numpy's dates or durations. None if it holds neither.

    A date with a zone is taken in UTC, a period at its start, and a time of day from midnight.
    """
    if values.dtype != object:
        return values if values.dtype.kind in "mM" else None
    kinds = set(map(type, values))
    if not any(map(_is_time, kinds)):
        return _each(_read_date, values) if read_text and len(values) else None
    times = _each(_numpy_time, values)
    if times is None:
        raise InputError(f"{name} mixes dates or durations with other values. Make them one kind.")
    return times


def as_numbers(values: NDArray[Any], name: str) -> Floats | None:
    """A column without gaps as numbers, if it can be. Dates and durations count days."""
    if (times := as_times(values, name)) is not None:
        return days(times)
    try:
        return values.astype(float, copy=False)
    except (TypeError, ValueError):
        return None


def days(times: NDArray[Any]) -> Floats:
    """The length of each duration, or the time from the start of 1970 to each date."""
    if times.dtype.kind == "M":
        times = times - np.datetime64(0, "D")
    elif np.datetime_data(times.dtype)[0] in ("Y", "M"):  # which take their mean length
        times = times.astype("timedelta64[s]")
    return times / np.timedelta64(1, "D")


def as_labels(classes: Sequence[str]) -> NDArray[Any]:
    """Classes as Python would hold them: as whole numbers or booleans, if they all are."""
    if all(re.fullmatch(r"0|-?[1-9]\d{0,17}", name) for name in classes):
        return np.array([*map(int, classes)], int)
    if set(classes) <= {"True", "False"}:
        return np.array(classes) == "True"
    return np.array(classes, object)


def _kind(value: Any) -> str:
    return "None" if value is None else f"a {type(value).__name__}"


def _is_missing(value: Any) -> bool:
    if isinstance(value, str | np.ndarray):
        return value is np.ma.masked
    # pandas's NA is known by name, because it refuses to be compared.
    return value is None or type(value).__name__ == "NAType" or value != value


def _is_time(kind: type) -> bool:
    return issubclass(kind, _TIMES) or hasattr(kind, "start_time")  # pandas's Period


def _each(convert: Callable[[Any], Any], values: NDArray[Any]) -> NDArray[Any] | None:
    """The converted values, if they all come out as dates or all as durations."""
    try:
        times = [convert(value) for value in values]
    except ValueError:
        return None
    return np.array(times) if len(set(map(type, times))) == 1 else None


def _read_date(text: Any) -> Any:
    if not isinstance(text, str) or not _ISO_DATE.match(text):
        raise ValueError("not a date")
    return _numpy_time(datetime.fromisoformat(text))


def _numpy_time(value: Any) -> Any:
    value = getattr(value, "start_time", value)
    if isinstance(value, np.datetime64 | np.timedelta64):
        return value
    if isinstance(value, _TIMES) and hasattr(value, "to_numpy"):  # pandas keeps nanoseconds
        return value.to_numpy()
    if isinstance(value, datetime) and value.tzinfo:
        return np.datetime64(value.astimezone(UTC).replace(tzinfo=None))
    if isinstance(value, date):
        return np.datetime64(value)
    if isinstance(value, time):
        return np.timedelta64(datetime.combine(date.min, value, None) - datetime.min)
    if isinstance(value, timedelta):
        return np.timedelta64(value)
    raise ValueError("not a time")
