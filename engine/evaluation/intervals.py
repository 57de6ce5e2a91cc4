"""95% intervals for an error, and for the difference between two errors on the same rows."""

import math
from typing import Any, NamedTuple

import numpy as np

from engine.arrays import Floats, Ints
from engine.data.coerce import as_codes
from engine.data.dataset import Dataset
from engine.errors import InputError

Z = 1.959963984540054  # 95% of a normal distribution lies within this many deviations


class Interval(NamedTuple):
    error: float
    low: float
    high: float

    def covers(self, value: float) -> bool:
        return self.low <= value <= self.high


def wilson(share: float, n: float) -> Interval:
    """Wilson's interval for a share of n independent rows."""
    pseudo = Z * Z / n
    centre = (share + pseudo / 2) / (1 + pseudo)
    half = math.sqrt(pseudo * share * (1 - share) + pseudo**2 / 4) / (1 + pseudo)
    return Interval(share, min(max(centre - half, 0), share), max(min(centre + half, 1), share))


def error_interval(
    errors: Any, folds: int | None = None, groups: Any = None, task: str | None = None
) -> Interval:
    """The mean of each held-out row's error, with a 95% interval for the true error.

    Leave `folds` out for an untouched test set. With `folds`, the interval is for the model
    refitted on all rows. Errors that are all 0 or 1 count as classes, unless `task` is given.

    >>> [round(end, 2) for end in error_interval([0] * 20)]
    [0.0, 0.0, 0.16]
    >>> [round(end, 2) for end in error_interval([0] * 80 + [1] * 20, folds=10)]
    [0.2, 0.11, 0.33]
    """
    (values,), codes = _tested([errors], groups)
    mean, n = float(values.mean()), _effective_rows(values, folds, codes)
    if not _is_regression(values, task) or mean == 0:
        return wilson(mean, n)
    # Squared errors are skewed, and a small sample tends to miss their tail. So the interval is
    # made for the logarithm, and never assumes less spread than normal residuals would have.
    spread = max(float(np.var(values / mean)), 2.0)
    reach = _student(max(len(values) - 1, 1)) * math.sqrt(spread / n)
    lift = spread / n / 2  # the logarithm of a mean runs low by this much
    return Interval(mean, mean * math.exp(-reach), mean * math.exp(min(reach + lift, 50)))


def paired_interval(
    errors: Any, others: Any, folds: int | None = None, groups: Any = None, task: str | None = None
) -> Interval:
    """`errors` minus `others`, row by row. An interval that holds 0 means "cannot tell".

    >>> [round(end, 2) for end in paired_interval([0] * 90 + [1] * 10, [0] * 70 + [1] * 30)]
    [-0.2, -0.28, -0.11]
    """
    both, codes = _tested([errors, others], groups)
    gaps = both[0] - both[1]
    # One imagined row in favour of each side, so that a few lucky rows prove nothing.
    typical = (float(both.mean()) or 1.0) if _is_regression(both, task) else 1.0
    padded = np.append(gaps / typical, [-1, 1])
    n = _effective_rows(gaps, folds, codes) * len(padded) / len(gaps)
    mean, centre = float(gaps.mean()), typical * float(padded.mean())
    half = typical * _student(len(padded) - 1) * math.sqrt(padded.var() / n)
    return Interval(mean, min(centre - half, mean), max(centre + half, mean))


def cv_interval(data: Dataset, errors: Floats, folds: float) -> Interval:
    """`error_interval` for the rows of a data set. A model that diverged has none."""
    if np.isinf(errors).any() or np.isnan(errors).all():
        return Interval(math.inf, math.inf, math.inf)
    return error_interval(errors, round(folds) if folds >= 2 else None, clusters(data), data.task)


def clusters(data: Dataset) -> Ints | None:
    """Rows whose errors go together: those of one group, or of one stretch of time."""
    if data.groups is not None or data.time is None:
        return data.groups
    earlier = np.searchsorted(np.sort(data.time), data.time)
    return earlier // math.isqrt(len(data))


def _tested(columns: list[Any], groups: Any) -> tuple[Floats, Ints | None]:
    """(columns, rows) and the rows' groups, without the rows that NaN marks as never tested."""
    try:
        values = np.array(columns, float)
    except (TypeError, ValueError):
        raise InputError("Errors are numbers, one for each row, on the same rows.") from None
    if values.ndim != 2 or np.isinf(values).any() or (values < 0).any():
        raise InputError("Errors are one finite number for each row, 0 or above.")
    tested = ~np.isnan(values).any(0)
    if not tested.any():
        raise InputError("There are no tested rows to make an interval from.")
    codes = None if groups is None else as_codes(groups, "groups", len(tested))[tested]
    return values[:, tested], codes


def _is_regression(values: Floats, task: str | None) -> bool:
    return task == "regression" if task else not np.isin(values, (0, 1)).all()


def _effective_rows(values: Floats, folds: int | None, groups: Ints | None) -> float:
    """How many independent rows of an untouched test set these rows are worth."""
    if folds is not None and folds < 2:
        raise InputError(f"Folds are 2 or more, not {folds}. Leave them out for one test set.")
    # Each row also trains the other folds' models, which about doubles the variance.
    n = len(values) / (1 if folds is None else 1 + folds / (folds - 1))
    if groups is None:
        return n
    sizes, centred = np.bincount(groups), values - values.mean()
    count = int(np.count_nonzero(sizes))
    if count == 1 or np.ptp(values) == 0:  # no telling how alike a group's rows are
        return n * len(values) / np.square(sizes).sum()
    centred /= np.abs(centred).max()
    between = np.square(np.bincount(groups, centred)).sum() * count / (count - 1)
    return n / max(between / np.square(centred).sum(), 1) * (Z / _student(count - 1)) ** 2


def _student(df: int) -> float:
    """What Z is for Student's t, by the Cornish-Fisher series: within 0.2% from 3 degrees on."""
    if df < 3:
        return (12.706, 4.303)[df - 1]
    return Z + 2.37227 / df + 2.8225 / df**2 + 2.55585 / df**3 + 1.58953 / df**4
