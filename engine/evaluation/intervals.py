"""95% intervals for an error, and for the difference between two errors on the same rows."""

import math
from collections.abc import Callable
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np

from engine.arrays import Floats, Ints
from engine.data.coerce import as_codes
from engine.data.dataset import Dataset
from engine.data.python_values import unmasked
from engine.errors import InputError
from engine.evaluation.ranking import ranks

Z = NormalDist().inv_cdf(0.975)  # 95% of a normal distribution lies within this many deviations

# Each row also trains the other folds' models, which adds to the variance of a held-out error. By
# how much is not known in general, so these were set by simulation (tests/benchmarks/coverage.py).
_ADDED_ABOVE, _ADDED_BELOW = 0.35, 0.8  # the refitted model has more rows, and is more often better
_ADDED_TO_A_GAP = 1  # most of a gap between two models is the luck of training them
_LONG_TAIL = 1.2  # times the variance that normal residuals would give the losses
_UNSEEN, _MOST_UNSEEN = 2.5, 8  # of the excess, and in all: the variance that a sample has missed
_FEW_GROUPS = 2  # the reach upward grows by this over the number of groups
_LAST_STRETCH, _FEWEST_RECENT = 0.2, 10  # of the rows tested forward in time; and in rows
_CARRIED_ON = 0.75  # of the last stretch's distance from the whole: a line would go on by 0.5
_UNDERSTATED = 1.5  # inner folds flatter what they chose, which hides some of what rows are worth
STEEP = 0.15  # of the loss, saved by refitting

_LOTS = 5  # many folds are pooled into so many, since the best of tiny folds has no error at all
_NORMAL_SQUARES = 2.0  # the variance of squared normal residuals, relative to their mean
_LARGEST_EXPONENT = 50  # an interval so wide says nothing, and a wider one could overflow


class Interval(NamedTuple):
    error: float
    low: float
    high: float

    def covers(self, value: float) -> bool:
        return self.low <= value <= self.high


# From some rows, to the interval for their loss on an untouched test set, given each one's worth.
Around = Callable[[Ints], Callable[[float], Interval]]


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
    [0.2, 0.11, 0.31]
    """
    (values,), fold, group = _tested([errors], folds, groups)
    regression = _is_regression(values, task)
    if fold is None:
        return _around(values, len(values) * _row_worth(values, group), regression)
    return _of_errors(values, regression, Folding(fold, group))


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
    n = len(padded) * _row_worth(gaps, group) / _inflation(fold, _ADDED_TO_A_GAP)
    mean, centre = float(gaps.mean()), typical * float(padded.mean())
    half = typical * _student(len(padded) - 1) * math.sqrt(padded.var() / n)
    return Interval(mean, min(centre - half, mean), max(centre + half, mean))


class Folding(NamedTuple):
    """How some rows were held out, which decides how far their interval must reach."""

    folds: Ints
    groups: Ints | None = None
    time: Floats | None = None
    refit_gain: float | None = None  # the share of the loss that refitting on all rows should save

    @classmethod
    def of(cls, data: Dataset, folds: Ints, refit_gain: float | None = None) -> "Folding":
        return cls(folds, clusters(data), data.time, refit_gain)

    def interval(self, around: Around, losses: Floats, skew: float = 1) -> Interval:
        """For the model refitted on all rows. The rows' losses show how alike a group's are."""
        every, worth = np.arange(len(losses)), _row_worth(losses, self.groups) / skew
        above, below = (_inflation(self.folds, added) for added in (_ADDED_ABOVE, _ADDED_BELOW))
        if self.groups is not None and self.time is None:  # a few can all be easy ones
            above *= (1 + _FEW_GROUPS / len(np.unique(self.groups))) ** 2
        whole = around(every)
        error, _, high = whole(worth / above)
        low = whole(worth / below).low * (1 - (self.refit_gain or 0))
        if self.time is None:
            return Interval(error, low, high)
        # The next stretch of time may be like the last one, and further the same way.
        share = min(max(_LAST_STRETCH, _FEWEST_RECENT / len(losses)), 1)
        recent = around(every[self.time >= np.quantile(self.time, 1 - share)])
        worth = _row_worth(without_trend(losses, self.time), self.groups)
        last, last_low, _ = recent(worth)
        last_high = recent(worth / above).high
        if last > error:
            last_high += _CARRIED_ON * (last - error)
        elif last < error:
            last_low *= (last / error) ** _CARRIED_ON
        return Interval(error, float(np.fmin(low, last_low)), float(np.fmax(high, last_high)))


def refit_gain(data: Dataset, inner: tuple[float, float], outer: tuple[float, float]) -> float:
    """The share of the loss that refitting on all rows should save, by a power law.

    `inner` and `outer` are the training rows and the loss at each level of a nested validation.
    """
    (fewer, before), (more, after) = inner, outer
    if data.time is not None or not after < before or fewer >= more:
        return 0
    further = min(math.log(len(data) / more) / math.log(more / fewer), 1)
    return float(1 - (after / before) ** (_UNDERSTATED * further))


def cv_interval(
    data: Dataset, errors: Floats, folds: Ints, refit_gain: float | None = None
) -> Interval:
    """`error_interval` for the rows of a data set. A model that diverged has none."""
    if np.isinf(errors).any() or np.isnan(errors).all():
        return Interval(math.inf, math.inf, math.inf)
    rows = np.flatnonzero(~np.isnan(errors))
    held = Folding.of(data.without_inputs().take(rows), folds[rows], refit_gain)
    return _of_errors(errors[rows].astype(float), data.task == "regression", held)


def mean_interval(losses: Floats, held: Folding, least: float, of_numbers: bool = True) -> Interval:
    """For a mean of losses, whose variance relative to it is taken to be `least` or more."""
    spread, skew = float(np.var(losses / (losses.mean() or 1))) / least, 1.0
    if of_numbers and spread > _LONG_TAIL:  # to show a little of a tail is to have missed more
        skew += min(_UNSEEN * (spread - _LONG_TAIL), _MOST_UNSEEN) / spread
    return held.interval(
        lambda rows: lambda worth: _around(losses[rows], worth * len(rows), True, least),
        losses,
        skew,
    )


def clusters(data: Dataset) -> Ints | None:
    """Rows whose errors go together: those of one group, or of one stretch of time."""
    if data.groups is not None or data.time is None:
        return data.groups
    earlier = np.searchsorted(np.sort(data.time), data.time)
    return earlier // math.isqrt(len(data))


def _of_errors(errors: Floats, regression: bool, held: Folding) -> Interval:
    if regression:
        found = mean_interval(errors, held, _NORMAL_SQUARES)
    else:
        error, low, high = held.interval(
            lambda rows: lambda worth: wilson(float(errors[rows].mean()), worth * len(rows)), errors
        )
        found = Interval(error, low, min(high, 1))
    if held.refit_gain is not None and held.refit_gain < STEEP:
        return found
    # Unless more rows are known to be worth little, the refitted model may match the best fold's.
    lot = np.unique(held.folds % _LOTS, return_inverse=True)[1]
    best = float((np.bincount(lot, errors) / np.bincount(lot)).min())
    return found._replace(low=min(found.low, best))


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


def without_trend(values: Floats, time: Floats) -> Floats:
    when = ranks(time)
    return values - when * (when @ values) / (when @ when or 1)


def _inflation(folds: Ints | None, added: float) -> float:
    """Of the variance, over that of an untouched test set. Fewer folds add more."""
    k = 1 if folds is None else int(np.count_nonzero(np.bincount(folds)))
    return 1 if k == 1 else 1 + added * k / (k - 1)


def _row_worth(values: Floats, groups: Ints | None) -> float:
    """In independent rows: less if a group's values are alike, and if there are few groups."""
    if groups is None:
        return 1
    sizes, centred = np.bincount(groups), values - values.mean()
    count = int(np.count_nonzero(sizes))
    if count == 1 or np.ptp(values) == 0:  # no telling how alike a group's rows are
        return len(values) / float(np.square(sizes).sum())
    centred /= np.abs(centred).max()
    between = np.square(np.bincount(groups, centred)).sum() * count / (count - 1)
    return (Z / _student(count - 1)) ** 2 / max(float(between / np.square(centred).sum()), 1)


def _student(df: int) -> float:
    """What Z is for Student's t, by the Cornish-Fisher series: within 0.2% from 3 degrees on.

    Importing scipy for this would delay a lab's first picture by a tenth of a second.
    """
    if df < 3:
        return (12.706, 4.303)[df - 1]
    return Z + 2.37227 / df + 2.8225 / df**2 + 2.55585 / df**3 + 1.58953 / df**4
