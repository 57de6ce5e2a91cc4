"""95% intervals for an error, and for the difference between two errors on the same rows."""

import math
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np

from engine.arrays import Floats, Ints
from engine.data.coerce import as_codes
from engine.data.dataset import Dataset
from engine.data.python_values import unmasked
from engine.errors import InputError

Z = NormalDist().inv_cdf(0.975)  # 95% of a normal distribution lies within this many deviations
_DOWNWARD = 1.5  # how much further a cross-validation interval reaches down; set by simulation
_LOTS = 5  # many folds are pooled into so many, since the best of tiny folds has no error at all
_NORMAL_SQUARES = 2.0  # the variance of squared normal residuals, relative to their mean
_NORMAL_SIZES = math.pi / 2 - 1  # the same of their absolute values
_LARGEST_EXPONENT = 50  # an interval so wide says nothing, and a wider one could overflow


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
    errors: Any, folds: Any = None, groups: Any = None, task: str | None = None
) -> Interval:
    """The mean of each held-out row's error, with a 95% interval for the true error.

    Leave `folds` out for an untouched test set. After cross-validation give each row's fold number
    (or else the number of folds), and the interval is for the model refitted on all rows. Errors
    that are all 0 or 1 count as classes, unless `task` is given.

    >>> [round(end, 2) for end in error_interval([0] * 20)]
    [0.0, 0.0, 0.16]
    >>> [round(end, 2) for end in error_interval([0] * 80 + [1] * 20, folds=10)]
    [0.2, 0.08, 0.33]
    """
    (values,), fold, group = _tested([errors], folds, groups)
    n, regression = _effective_rows(values, fold, group), _is_regression(values, task)
    found = _around(values, n, regression)
    if fold is None:
        return found
    # The refitted model has more rows to learn from than any fold's had, so it may well be better,
    # and as good as the best of them.
    lot = np.unique(fold % _LOTS, return_inverse=True)[1]
    best = float((np.bincount(lot, values) / np.bincount(lot)).min())
    return found._replace(low=min(_around(values, n / _DOWNWARD**2, regression).low, best))


def sample_interval(values: Floats, are_folds: bool = False) -> Interval:
    """Student's interval for the mean of two or more values.

    They are independent, or else one for each fold, and so get Nadeau and Bengio's correction.
    """
    mean, count = float(values.mean()), len(values)
    share = 1 / count + (1 / (count - 1) if are_folds else 0)
    half = _student(count - 1) * float(values.std(ddof=1)) * math.sqrt(share)
    return Interval(mean, mean - half, mean + half)


def paired_interval(
    errors: Any, others: Any, folds: Any = None, groups: Any = None, task: str | None = None
) -> Interval:
    """`errors` minus `others`, row by row. An interval that holds 0 means "cannot tell".

    >>> [round(end, 2) for end in paired_interval([0] * 90 + [1] * 10, [0] * 70 + [1] * 30)]
    [-0.2, -0.28, -0.11]
    """
    both, fold, group = _tested([errors, others], folds, groups)
    gaps = both[0] - both[1]
    # One imagined row in favour of each side, so that a few lucky rows prove nothing.
    typical = (float(both.mean()) or 1.0) if _is_regression(both, task) else 1.0
    padded = np.append(gaps / typical, [-1, 1])
    n = _effective_rows(gaps, fold, group) * len(padded) / len(gaps)
    mean, centre = float(gaps.mean()), typical * float(padded.mean())
    half = typical * _student(len(padded) - 1) * math.sqrt(padded.var() / n)
    return Interval(mean, min(centre - half, mean), max(centre + half, mean))


def cv_interval(data: Dataset, errors: Floats, folds: Ints) -> Interval:
    """`error_interval` for the rows of a data set. A model that diverged has none."""
    if np.isinf(errors).any() or np.isnan(errors).all():
        return Interval(math.inf, math.inf, math.inf)
    return error_interval(errors, folds, clusters(data), data.task)


def mean_interval(data: Dataset, losses: Floats, folds: Ints) -> Interval:
    """For the mean of another loss than the error, with every row tested."""
    n = _effective_rows(losses, folds, clusters(data))
    least = _NORMAL_SQUARES if data.classes else _NORMAL_SIZES
    lower = _around(losses, n / _DOWNWARD**2, True, least)
    return _around(losses, n, True, least)._replace(low=lower.low)


def share_interval(
    share: float, worth: float, data: Dataset, losses: Floats, folds: Ints
) -> Interval:
    """For a score from 0 to 1 that, on an untouched test set, would be `worth` so many rows.

    The rows' `losses` show how far the folds and the groups reduce that.
    """
    return wilson(share, worth * _effective_rows(losses, folds, clusters(data)) / len(data))


def clusters(data: Dataset) -> Ints | None:
    """Rows whose errors go together: those of one group, or of one stretch of time."""
    if data.groups is not None or data.time is None:
        return data.groups
    earlier = np.searchsorted(np.sort(data.time), data.time)
    return earlier // math.isqrt(len(data))


def _around(values: Floats, n: float, regression: bool, least: float = _NORMAL_SQUARES) -> Interval:
    mean = float(values.mean())
    if not regression or mean == 0:
        return wilson(mean, n)
    # Squared errors are skewed, and a small sample tends to miss their tail. So the interval is
    # made for the logarithm, leans upward, and assumes at least the spread of normal residuals.
    variance = max(float(np.var(values / mean)), least) / n
    reach = _student(max(len(values) - 1, 1)) * math.sqrt(variance)
    upward = min(reach + variance, _LARGEST_EXPONENT)
    return Interval(mean, mean * math.exp(-reach), mean * math.exp(upward))


def _tested(columns: list[Any], folds: Any, groups: Any) -> tuple[Floats, Ints | None, Ints | None]:
    """(columns, rows), their folds and their groups, without rows that NaN marks as untested."""
    try:
        values = np.array([unmasked(column) for column in columns], float)
    except (TypeError, ValueError):
        raise InputError("Errors are numbers, one for each row, on the same rows.") from None
    if values.ndim != 2 or np.isinf(values).any() or (values < 0).any():
        raise InputError("Errors are one finite number for each row, 0 or above.")
    tested = ~np.isnan(values).any(0)
    if not tested.any():
        raise InputError("There are no tested rows to make an interval from.")
    if isinstance(folds, int | np.integer):
        if folds < 2:
            raise InputError(f"Folds are 2 or more, not {folds}. Leave them out for one test set.")
        folds = np.arange(len(tested)) % folds
    fold, group = (
        None if given is None else as_codes(given, name, len(tested))[tested]
        for given, name in ((folds, "folds"), (groups, "groups"))
    )
    return values[:, tested], fold, group


def _is_regression(values: Floats, task: str | None) -> bool:
    return task == "regression" if task else not np.isin(values, (0, 1)).all()


def _effective_rows(values: Floats, folds: Ints | None, groups: Ints | None) -> float:
    """How many independent rows of an untouched test set these rows are worth."""
    # Each row also trains the other folds' models, which about doubles the variance.
    k = 1 if folds is None else int(np.count_nonzero(np.bincount(folds)))
    n = len(values) / (1 if k == 1 else 1 + k / (k - 1))
    if groups is None:
        return n
    sizes, centred = np.bincount(groups), values - values.mean()
    count = int(np.count_nonzero(sizes))
    if count == 1 or np.ptp(values) == 0:  # no telling how alike a group's rows are
        return n * len(values) / float(np.square(sizes).sum())
    centred /= np.abs(centred).max()
    between = np.square(np.bincount(groups, centred)).sum() * count / (count - 1)
    return n / max(float(between / np.square(centred).sum()), 1) * (Z / _student(count - 1)) ** 2


def _student(df: int) -> float:
    """What Z is for Student's t, by the Cornish-Fisher series: within 0.2% from 3 degrees on.

    Importing scipy for this would delay a lab's first picture by a tenth of a second.
    """
    if df < 3:
        return (12.706, 4.303)[df - 1]
    return Z + 2.37227 / df + 2.8225 / df**2 + 2.55585 / df**3 + 1.58953 / df**4
