"""Whether the rows to predict are new, and like those that the estimate was made on.

A difference counts if luck could hardly give it and it is large enough to matter.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats, Mask
from engine.data.dataset import Dataset, Feature
from engine.data.new_rows import NewRows
from engine.data.tables.table import Column
from engine.errors import listed
from engine.evaluation.findings.duplicates import equal_rows
from engine.evaluation.findings.finding import Finding, option
from engine.evaluation.tested import Tested

_LUCK = 0.004  # the chance that one check raises a false alarm, over all of the columns
_SHIFTED = 0.15  # of the rows must move: a normal column's mean moves by 0.4 deviations
_MORE_GAPS, _MORE_NEW, _OUTSIDE = 0.05, 0.01, 0.03  # of the rows
_FAR = 0.5  # of the first table's range, beyond either end of it
_RESCALED = 1.4  # a smaller factor is called a shift
_MOST_COLUMNS = 8  # that are reported
_DRAWS, _MOST_DRAWN = 2000, 2000  # imagined files, and the rows in one


def overlap(data: Dataset, new: Dataset) -> Iterator[Finding]:
    """A table with few possible rows repeats itself too, and a second file may do so as often."""
    old, fresh = np.split(equal_rows(np.vstack([data.X, new.X])), [len(data)])
    shared, usual = np.isin(fresh, old), np.bincount(old)[old] > 1
    spread = usual.mean() * (1 - usual.mean())
    if _is_commoner(shared, usual, by=spread / 4, luck=_LUCK):
        message = (
            f"{shared.sum():,} of the {len(new):,} rows to predict have the same inputs as a "
            "training row. The model has seen them, so they are no test of it. Remove them from "
            "one of the two files."
        )
        yield Finding("overlap", None, message)


def shifts(
    data: Dataset, new: NewRows, constants: Sequence[Column], but: str | None
) -> Iterator[Finding]:
    """The columns that moved, the furthest first. `constants` were left out for never varying."""
    # Rows of one group move together, so there is only as much evidence as there are groups.
    worth = 1 if data.groups is None else len(np.unique(data.groups)) / len(data)
    moves = [
        move
        for j, feature in enumerate(new.data.features)
        if feature.name != but and (move := _Pair(data, new.data, j, feature, worth).move())
    ]
    moves += filter(None, (_no_longer_constant(c, new) for c in constants))
    moves.sort(key=lambda move: -move.size)
    yield from (Finding("shift", move.column, move.message) for move in moves[:_MOST_COLUMNS])
    if others := [repr(move.column) for move in moves[_MOST_COLUMNS:]]:
        yield Finding("shift", None, f"Other columns moved too: {listed(others, _MOST_COLUMNS)}.")


def is_unexpected(found: Tested, errors: Floats, seed: int) -> bool:
    """Whether new rows' mean error is outside the interval, by more than their number explains."""
    if not len(errors) or found.estimate.covers(errors.mean()):
        return False
    own, mean, groups = found.row_errors[found.rows], errors.mean(), found.labels.groups
    worth = len(errors) * (1 if groups is None else len(np.unique(groups)) / len(groups))
    drawn = np.random.default_rng([seed, 13]).choice(
        own, (_DRAWS, min(math.ceil(worth), _MOST_DRAWN))
    )
    low, high = np.quantile(drawn.mean(1), [_LUCK, 1 - _LUCK]) - own.mean()
    # The model's true error may be anywhere in the interval, and a file's is off that by luck.
    above, below = found.estimate.high - own.mean(), own.mean() - found.estimate.low
    return not -math.hypot(low, below) <= mean - own.mean() <= math.hypot(high, above)


@dataclass(frozen=True)
class _Move:
    column: str
    size: float  # the share of the rows that moved
    message: str


class _Pair:
    """One column in both tables."""

    def __init__(self, data: Dataset, new: Dataset, j: int, feature: Feature, worth: float) -> None:
        self.feature, self.worth, self.columns = feature, worth, len(data.features)
        self.gaps = np.isnan(data.X[:, j]), np.isnan(new.X[:, j])
        self.old, self.new = data.X[~self.gaps[0], j], new.X[~self.gaps[1], j]

    def move(self) -> _Move | None:
        old_gaps, gaps = self.gaps
        if _is_commoner(gaps, old_gaps, _MORE_GAPS, _LUCK, self.worth):
            said = (
                f"is missing in {gaps.mean():.0%} of the rows to predict, and in "
                f"{old_gaps.mean():.0%} of the training rows. The model must guess it there. Fill "
                f"it in, or see what to expect with {option('ignore', self.feature.name)}."
            )
            return self._moved(gaps.mean() - old_gaps.mean(), said)
        if self.feature.is_text or not (len(self.old) and len(self.new)):
            return None
        return self._labels() if self.feature.levels else self._numbers()

    def _labels(self) -> _Move | None:
        show, count = self.feature.show, len(self.feature.levels or ())
        old, new = (np.bincount(each.astype(int), minlength=count) for each in (self.old, self.new))
        # A label with one training row would have been new, had that row been held out.
        unseen, lone = old[self.new.astype(int)] == 0, old[self.old.astype(int)] == 1
        if _is_commoner(unseen, lone, _MORE_NEW, _LUCK, self.worth):
            names = listed([repr(show(code)) for code in np.unique(self.new[unseen])], 3)
            said = (
                f"has labels that no training row has, in {unseen.mean():.0%} of the rows to "
                f"predict: {names}. The model knows nothing of them. Check their spelling, or add "
                "training rows that have them."
            )
            return self._moved(unseen.mean(), said)
        before, after = old / old.sum(), new / new.sum()
        level = int(np.abs(after - before).argmax())
        if not self._is_clear(size := abs(after[level] - before[level]), float((old > 0).sum())):
            return None
        return self._moved(
            size,
            f"is {show(level)!r} in {after[level]:.0%} of the rows to predict, and in "
            f"{before[level]:.0%} of the training rows. The estimate is for the training mix.",
        )

    def _numbers(self) -> _Move | None:
        old, new, show = self.old, self.new, self.feature.show
        size, reach = _distance(old, new), _FAR * np.ptp(old)
        far = (new < old.min() - reach) | (new > old.max() + reach)
        is_far = far.mean() >= 1 / 2 or _is_commoner(
            far, np.zeros(len(old), bool), _OUTSIDE, _LUCK / self.columns, self.worth
        )
        if not (is_far or self._is_clear(size, 1)):
            return None
        if self.feature.is_date:
            said = (
                f"runs from {show(new.min())} to {show(new.max())} in the rows to predict, and "
                f"from {show(old.min())} to {show(old.max())} in training. To estimate the error "
                f"on later rows, use {option('time', self.feature.name)}."
            )
        elif factor := self._factor():
            times = f"{factor:.3g} times as large" if factor > 1 else f"1/{1 / factor:.3g} as large"
            said = f"is about {times} in the rows to predict as in training. Check its unit."
        else:
            said = (
                f"has moved: it is {_span(new, self.feature)} in the rows to predict, and "
                f"{_span(old, self.feature)} in training. The estimate is for rows like those."
            )
        return self._moved(max(size, far.mean()), said)

    def _factor(self) -> float | None:
        """The change of unit, if one would account for the move."""
        if not (self.old.any() and self.new.any()):
            return None
        old, new = (float(np.abs(each[each != 0]).mean()) for each in (self.old, self.new))
        if 1 / _RESCALED < (factor := new / old) < _RESCALED or len(np.unique(self.old)) < 10:
            return None
        left = _distance(self.old, self.new / factor)
        return None if self._is_clear(left, 1) else factor

    def _is_clear(self, distance: float, tries: float) -> bool:
        """By the Dvoretzky-Kiefer-Wolfowitz bound."""
        rows = self.worth / (1 / len(self.old) + 1 / len(self.new))
        luck = 2 * math.exp(-2 * rows * distance**2) * tries * self.columns
        return distance >= _SHIFTED and luck < _LUCK

    def _moved(self, size: float, said: str) -> _Move:
        return _Move(self.feature.name, float(size), f"{self.feature.name!r} {said}")


def _no_longer_constant(column: Column, new: NewRows) -> _Move | None:
    if column.name not in new.cells:
        return None
    only, texts = column.show(column.known[0]), new.cells[column.name].all()
    others = [text for text in map(str.strip, texts) if text and not _is_same(text, only)]
    if 2 * len(others) < len(texts) or column.kind == "date" or column.unit:
        return None
    message = (
        f"{column.name!r} is {only!r} in every training row, and {others[0]!r} or the like in "
        f"{len(others) / len(texts):.0%} of the rows to predict. The model cannot know what that "
        "does."
    )
    return _Move(column.name, len(others) / len(texts), message)


def _is_same(text: str, shown: str) -> bool:
    try:
        return float(text.replace(",", ".")) == float(shown)
    except ValueError:
        return text.casefold() == shown.casefold()


def _span(values: Floats, feature: Feature) -> str:
    low, high = map(feature.show, np.quantile(values, [0.1, 0.9], method="nearest"))
    return f"mostly {low}" if low == high else f"mostly {low} to {high}"


def _distance(old: Floats, new: Floats) -> float:
    """Kolmogorov's: the most that the shares below one value differ."""
    values = np.concatenate([old, new])
    before, after = (np.searchsorted(np.sort(e), values, "right") / len(e) for e in (old, new))
    return float(np.abs(before - after).max())


def _is_commoner(new: Mask, old: Mask, by: float, luck: float, worth: float = 1) -> bool:
    """Whether more of the new rows are marked: by this share, and by Fisher's exact test."""
    if new.mean() - old.mean() <= by:
        return False
    from scipy.stats import hypergeom

    marked, before, rows, earlier = (
        math.ceil(worth * each) for each in (new.sum(), old.sum(), len(new), len(old))
    )
    return bool(hypergeom.sf(marked - 1, rows + earlier, marked + before, rows) < luck)
