"""Which rows train and score each model of a nested cross-validation."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from engine.arrays import Ints
from engine.data.dataset import Dataset
from engine.errors import InputError
from engine.evaluation.folds import most_folds, split_rows
from engine.evaluation.splitters import Split

ALL_ROWS = -1  # stands for an outer fold's number, where the final choice is meant
_INNER_FOLDS = 5
# Outer folds that can serve as inner ones: two leave nothing to train on, and many make many pairs.
_SHARED_FOLDS = range(3, 11)


@dataclass(frozen=True, eq=False)
class Trial:
    """One set of training rows, and for each choice that it serves, the rows that score it."""

    train: Ints
    tests: dict[int, Ints]  # by outer fold


class NestedSplits:
    """The outer splits, drawn once, and the trials that follow from them.

    With 3 to 10 outer folds and no `inner`, each fold's inner folds are the other outer folds.
    A model trained without folds i and j then serves twice: its score on j goes to fold i's
    choice, and its score on i to fold j's. That halves the work, and leaks nothing.
    """

    def __init__(
        self,
        data: Dataset,
        splits: Iterable[Split],
        inner: int | str | None = None,
        most_rows: int | None = None,
        seed: int = 0,
    ) -> None:
        self.tests: list[Ints] = []
        self._trains: list[Ints | None] = []  # None for all other rows, which keeps memory flat
        for train, test in splits:
            self.tests.append(test)
            self._trains.append(None if len(train) + len(test) == len(data) else train)
        if not self.tests:
            raise InputError("cv made no splits. Pass a splitter, such as KFold(5).")
        self.data, self._inner, self._most_rows, self._seed = data, inner, most_rows, seed
        self._priority = np.random.default_rng([seed, 1]).random(len(data))
        times_tested = np.bincount(np.concatenate(self.tests), minlength=len(data))
        self.repeats = float(times_tested.sum() / np.count_nonzero(times_tested))
        self._is_partition = (times_tested == 1).all() and all(t is None for t in self._trains)
        self._shares = inner is None and len(self.tests) in _SHARED_FOLDS and self._is_partition
        if data.time is None:
            self._detect_time_order()

    def train(self, fold: int) -> Ints:
        kept = self._trains[fold]
        return self._without(fold) if kept is None else kept

    def trials(self) -> Iterator[Trial]:
        """Those of the final choice first, then those of the outer folds."""
        for trial in self._whole_trials():
            tests = {fold: self._subsample(rows) for fold, rows in trial.tests.items()}
            yield Trial(self._subsample(trial.train), tests)

    def shared_trials(self, thorough: bool) -> Iterator[Trial]:
        """As few as will do, for models that are slow to fit: each fold's own, and then others.

        A trial serves every fold that trains on all of its rows. Unless `thorough`, a fold makes
        do with one trial or two. Only the rows that are scored are a sample.
        """
        trials = [Trial(self.train(i), {ALL_ROWS: test}) for i, test in enumerate(self.tests)]
        if self._is_partition and len(self.tests) > 2:
            trials += self._pairs_of_lots(thorough)
        else:
            for fold in range(len(self.tests)):
                trials += self._earlier_or_inner(fold, trials, thorough)
        for trial in trials:
            yield Trial(trial.train, {i: self._subsample(rows) for i, rows in trial.tests.items()})

    def _pairs_of_lots(self, thorough: bool) -> Iterator[Trial]:
        """Many folds are dealt into a few lots, and the folds of a lot choose alike."""
        count = min(len(self.tests), _INNER_FOLDS)
        lots = [range(first, len(self.tests), count) for first in range(count)]
        rows = [np.sort(np.concatenate([self.tests[fold] for fold in lot])) for lot in lots]
        few = [(a, (a + 1) % count) for a in range(0, count, 2)]
        for a, b in combinations(range(count), 2) if thorough else few:
            tests = dict.fromkeys(lots[a], rows[b]) | dict.fromkeys(lots[b], rows[a])
            yield Trial(self._without(*lots[a], *lots[b]), tests)

    def _earlier_or_inner(self, fold: int, trials: list[Trial], thorough: bool) -> list[Trial]:
        """Forward in time, the folds before this one serve it. Any other needs new trials."""
        rows = trials[fold].train
        for earlier in trials[max(fold + 1 - _INNER_FOLDS, 0) : fold]:
            if np.isin(np.append(earlier.train, earlier.tests[ALL_ROWS]), rows).all():
                earlier.tests[fold] = earlier.tests[ALL_ROWS]
        if any(fold in earlier.tests for earlier in trials[:fold]):
            return []
        # In time, two long steps are more like the fold's own step than five short ones are.
        folds = _INNER_FOLDS if self.data.time is None else 2
        splits = [*self._inner_splits(self.data.without_inputs().take(rows), folds)]
        wanted = splits[-3:] if thorough else splits[-1:]
        return [Trial(rows[train], {fold: rows[test]}) for train, test in wanted]

    def count_trials(self) -> int:
        k = len(self.tests)
        return k + (k * (k - 1) // 2 if self._shares else sum(1 for _ in self._inner_trials()))

    def _whole_trials(self) -> Iterator[Trial]:
        for fold, test in enumerate(self.tests):
            yield Trial(self.train(fold), {ALL_ROWS: test})
        if self._shares:
            for i, j in combinations(range(len(self.tests)), 2):
                yield Trial(self._without(i, j), {i: self.tests[j], j: self.tests[i]})
        else:
            yield from self._inner_trials()

    def _inner_trials(self) -> Iterator[Trial]:
        labels = self.data.without_inputs()
        for fold in range(len(self.tests)):
            rows = self.train(fold)
            for train, test in self._inner_splits(labels.take(rows)):
                yield Trial(rows[train], {fold: rows[test]})

    def _inner_splits(self, part: Dataset, usual: int = _INNER_FOLDS) -> Iterator[Split]:
        if part.time is not None and np.ptp(part.time) == 0:
            part = replace(part, time=None)  # one moment has no future to leak
        most = most_folds(part)
        if most < 2 and part.time is None:
            unit = "row" if part.groups is None else "group"
            raise InputError(
                f"A fold trains on a single {unit}, which leaves nothing to choose with. "
                f"Use more {unit}s, or another number of folds."
            )
        folds = usual if self._inner is None else self._inner
        return split_rows(part, folds if isinstance(folds, str) else min(folds, most), self._seed)

    def _detect_time_order(self) -> None:
        """Outer splits that run forward, through rows or groups, mean that inner ones must too."""
        order = np.arange(len(self.data)) if self.data.groups is None else self.data.groups
        pairs = ((self.train(fold), test) for fold, test in enumerate(self.tests))
        if all(order[train].max() < order[test].min() for train, test in pairs):
            self.data = replace(self.data, time=order.astype(float), groups=None)

    def _without(self, *folds: int) -> Ints:
        return np.delete(np.arange(len(self.data)), np.concatenate([self.tests[i] for i in folds]))

    def _subsample(self, rows: Ints) -> Ints:
        if self._most_rows is None or len(rows) <= self._most_rows:
            return rows
        return np.sort(rows[self._priority[rows].argpartition(self._most_rows)[: self._most_rows]])
