"""Ways to divide rows into training and test rows. Each works as `cv=` in scikit-learn too.

A splitter makes its splits one at a time, and makes the same ones whenever it is asked.
"""

import heapq
from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass
from typing import Any, Protocol

import numpy as np

from engine.arrays import Ints
from engine.data.coerce import as_codes, as_moments
from engine.data.python_values import count_rows
from engine.errors import InputError

Split = tuple[Ints, Ints]  # training rows and test rows, each in rising order


class Splitter(Protocol):
    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[Split]: ...

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int: ...


class _UsesGroups:
    def get_metadata_routing(self) -> Any:
        """With metadata routing on, scikit-learn passes `groups` only to a splitter that asks."""
        from sklearn.utils.metadata_routing import MetadataRequest

        request = MetadataRequest(owner=type(self).__name__)
        request.split.add_request(param="groups", alias=True)
        return request


@dataclass(frozen=True)
class Holdout:
    """One split, which tests a random share of the rows.

    >>> [(len(train), len(test)) for train, test in Holdout(0.25).split(range(8))]
    [(6, 2)]
    """

    test_share: float = 0.25
    _: KW_ONLY
    seed: int = 0

    def __post_init__(self) -> None:
        _check_whole("The seed", self.seed, least=0)
        if not isinstance(self.test_share, float | np.floating) or not 0 < self.test_share < 1:
            raise InputError(f"The test share is between 0 and 1, not {self.test_share!r}.")

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[Split]:
        n = _enough(count_rows(X), 2, "rows")
        tested = min(max(round(self.test_share * n), 1), n - 1)
        return _each_fold(np.random.default_rng(self.seed).permutation(n) >= tested, 1)

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        return 1


@dataclass(frozen=True)
class _Folds:
    n_splits: int = 5
    _: KW_ONLY
    seed: int = 0

    def __post_init__(self) -> None:
        _check_whole("The number of folds", self.n_splits, least=2)
        _check_whole("The seed", self.seed, least=0)

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        return self.n_splits


@dataclass(frozen=True, kw_only=True)
class KFold(_Folds):
    """Folds of nearly equal size. The rows are shuffled, because tables are so often sorted.

    >>> [test.tolist() for _, test in KFold(3, shuffle=False).split(range(7))]
    [[0, 1, 2], [3, 4], [5, 6]]
    """

    shuffle: bool = True

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[Split]:
        fold = _deal(np.zeros(count_rows(X), int), self.n_splits, self.seed)
        return _each_fold(fold if self.shuffle else np.sort(fold), self.n_splits)


@dataclass(frozen=True)
class StratifiedKFold(_Folds):
    """Shuffled folds that each hold their share of every class, to within one row.

    >>> y = list("aabbbb")
    >>> [[y[row] for row in test] for _, test in StratifiedKFold(2).split(y, y)]
    [['a', 'b', 'b'], ['a', 'b', 'b']]
    """

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[Split]:
        fold = _deal(_strata(X, y, stratify=True), self.n_splits, self.seed)
        return _each_fold(fold, self.n_splits)


@dataclass(frozen=True)
class RepeatedKFold(_Folds):
    """K-fold several times over, shuffled anew each time.

    >>> RepeatedKFold(5, n_repeats=3).get_n_splits()
    15
    """

    n_repeats: int = 10
    _: KW_ONLY
    stratify: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        _check_whole("The number of repeats", self.n_repeats, least=1)

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[Split]:
        strata, random = _strata(X, y, self.stratify), np.random.default_rng(self.seed)
        for _ in range(self.n_repeats):
            yield from _each_fold(_deal(strata, self.n_splits, random), self.n_splits)

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        return self.n_splits * self.n_repeats


@dataclass(frozen=True, kw_only=True)
class GroupKFold(_Folds, _UsesGroups):
    """Folds of like size that keep each group whole; `stratify` evens out the classes too.

    >>> who = ["ann", "bob", "ann", "ann", "cy"]
    >>> [test.tolist() for _, test in GroupKFold(2).split(who, groups=who)]
    [[0, 2, 3], [1, 4]]
    """

    stratify: bool = False

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[Split]:
        if groups is None:
            raise InputError("GroupKFold needs to know each row's group: pass groups=.")
        group = as_codes(groups, "groups", count_rows(X))
        sizes = np.bincount(group)
        _enough(len(sizes), self.n_splits, "groups")
        kinds = _commonest(_strata(X, y, self.stratify), group)
        order = np.lexsort((np.random.default_rng(self.seed).random(len(sizes)), -sizes, kinds))
        fold, loads = np.empty_like(sizes), [0] * self.n_splits
        for alike in np.split(order, np.flatnonzero(np.diff(kinds[order])) + 1):
            fold[alike] = _pack(sizes[alike].tolist(), loads)
        return _each_fold(fold[group], self.n_splits)


@dataclass(frozen=True)
class LeaveOneOut(_UsesGroups):
    """Each row is tested in turn; or each group, if there are groups.

    >>> [train.tolist() for train, _ in LeaveOneOut().split("abc")]
    [[1, 2], [0, 2], [0, 1]]
    """

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[Split]:
        n = count_rows(X)
        fold = np.arange(n) if groups is None else as_codes(groups, "groups", n)
        count = int(fold.max(initial=-1)) + 1
        return _each_fold(fold, _enough(count, 2, "rows" if groups is None else "groups"))

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        return count_rows(X) if groups is None else int(as_codes(groups, "groups").max()) + 1


@dataclass(frozen=True)
class ForwardSplit(_UsesGroups):
    """Train on the past and test on the block of rows that comes next, moving forward.

    Pass each row's time as `groups`, or else the rows are taken to be in order. Equal times stay
    on one side. With `n_splits=None`, each time in the later half is a block of its own.

    >>> [(train.tolist(), test.tolist()) for train, test in ForwardSplit(2).split(range(6))]
    [([0, 1], [2, 3]), ([0, 1, 2, 3], [4, 5])]
    """

    n_splits: int | None = 5

    def __post_init__(self) -> None:
        if self.n_splits is not None:
            _check_whole("The number of folds", self.n_splits, least=1)

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[Split]:
        block = self._blocks(count_rows(X), groups)
        later = range(1, int(block.max()) + 1)
        return (((block < i).nonzero()[0], (block == i).nonzero()[0]) for i in later)

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        return self.n_splits or int(self._blocks(count_rows(X), groups).max())

    def _blocks(self, n: int, times: Any) -> Ints:
        moment = np.arange(n) if times is None else as_moments(times, n)
        ends, k = np.bincount(moment).cumsum(), self.n_splits or 1
        if len(ends) <= k:
            raise InputError(
                f"Forward splits need more distinct times than folds ({k}), and there are "
                f"{len(ends)}. Use fewer folds, or a finer time."
            )
        if self.n_splits is None:
            return np.maximum(moment - (len(ends) - 1) // 2, 0)
        steps = np.arange(k)
        last = np.searchsorted(ends, (steps + 1) * n / (k + 1))  # each block's last time
        last = steps + np.maximum.accumulate(last - steps).clip(0, len(ends) - k - 1)  # none empty
        return np.searchsorted(last, moment)


def _each_fold(fold: np.ndarray, count: int) -> Iterator[Split]:
    for i in range(count):
        tested = fold == i
        yield (~tested).nonzero()[0], tested.nonzero()[0]


def _strata(X: Any, y: Any, stratify: bool) -> Ints:
    if stratify and y is None:
        raise InputError("Stratified folds need each row's class: pass y.")
    return as_codes(y, "y", count_rows(X)) if stratify else np.zeros(count_rows(X), int)


def _deal(strata: Ints, folds: int, seed: "int | np.random.Generator") -> Ints:
    """Each row's fold, when the strata are shuffled and then dealt out like cards."""
    n = _enough(len(strata), folds, "rows")
    shuffled = np.random.default_rng(seed).permutation(n)
    fold = np.empty(n, int)
    fold[shuffled[strata[shuffled].argsort(kind="stable")]] = np.arange(n) % folds
    return fold


def _commonest(strata: Ints, group: Ints) -> Ints:
    """(groups,): the stratum that most rows of each group are in."""
    width = strata.max() + 1
    pairs, counts = np.unique(group * width + strata, return_counts=True)
    pairs = pairs[np.lexsort((-counts, pairs // width))]
    return pairs[np.unique(pairs // width, return_index=True)[1]] % width


def _pack(sizes: list[int], loads: list[int]) -> list[int]:
    """Give each group to the fold with the least of these so far, and add it to `loads`."""
    heap, chosen = sorted((0, load, fold) for fold, load in enumerate(loads)), []
    for size in sizes:
        own, _, fold = heap[0]
        loads[fold] += size
        heapq.heapreplace(heap, (own + size, loads[fold], fold))
        chosen.append(fold)
    return chosen


def _enough(count: int, folds: int, things: str) -> int:
    if count < folds:
        remedy = f"Use {count} folds or fewer." if count > 1 else f"Add more {things}."
        raise InputError(f"Too few {things} ({count}) for {folds} folds. {remedy}")
    return count


def _check_whole(name: str, value: Any, least: int) -> None:
    if isinstance(value, bool) or not isinstance(value, int | np.integer) or value < least:
        raise InputError(f"{name} is a whole number, {least} or more, not {value!r}.")
