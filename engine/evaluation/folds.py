"""The folds that suit a data set: forward in time, by group, or stratified by class."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from engine.arrays import Ints
from engine.data.dataset import Dataset
from engine.errors import InputError, listed
from engine.evaluation.splitters import (
    ForwardSplit,
    GroupKFold,
    KFold,
    LeaveOneOut,
    Split,
    Splitter,
    StratifiedKFold,
)

_MOST_NAMED = 8


def split_rows(data: Dataset, folds: int | str, seed: int = 0) -> Iterator[Split]:
    """Training and test rows, for a number of folds or for "loo".

    No group is on both sides of a split, and no training row is as late as a test row.
    """
    splits = _splitter(data, folds, seed).split(data.X, data.y, times_or_groups(data))
    if data.time is None or data.groups is None:
        return splits
    return without_tested_groups(splits, data.groups, seed)


def count_splits(data: Dataset, folds: int | str, seed: int = 0) -> int:
    """How many splits `split_rows` makes."""
    if data.time is not None and data.groups is not None:
        return sum(1 for _ in split_rows(data, folds, seed))
    return _splitter(data, folds, seed).get_n_splits(data.X, data.y, times_or_groups(data))


def most_folds(data: Dataset) -> int:
    """The largest number of folds that the rows allow."""
    if data.time is not None:
        return len(np.unique(data.time)) - 1  # the earliest is never tested
    return len(data) if data.groups is None else len(np.unique(data.groups))


def fold_notes(data: Dataset, folds: int | str) -> tuple[str, ...]:
    """What the user should know about these folds."""
    notes = [_small_classes(data, folds)] if data.task == "classification" else []
    if data.time is not None:
        notes.append("Folds run forward in time, so the earliest rows are never tested.")
        if data.groups is not None:
            notes.append("Each test row is predicted from earlier rows of other groups only.")
    return tuple(filter(None, notes))


def times_or_groups(data: Dataset) -> Any:
    """What a splitter takes as `groups`."""
    return data.groups if data.time is None else data.time


def _splitter(data: Dataset, folds: Any, seed: int) -> Splitter:
    if isinstance(folds, str) and folds != "loo":
        raise InputError(f"Folds are a number or 'loo', not {folds!r}.")
    if data.time is not None:
        return ForwardSplit(None if folds == "loo" else folds)
    if folds == "loo":
        return LeaveOneOut()
    stratify = data.task == "classification"
    if data.groups is not None:
        return GroupKFold(folds, seed=seed, stratify=stratify)
    return (StratifiedKFold if stratify else KFold)(folds, seed=seed)


def without_tested_groups(splits: Iterable[Split], groups: Ints, seed: int) -> Iterator[Split]:
    """Forward splits without the tested groups' own past.

    Where that is most of the past, as in a panel, the groups are tested half at a time.
    """
    random = np.random.default_rng(seed)
    for train, test in splits:
        tested = random.permutation(np.unique(groups[test]))
        halve = len(tested) > 1 and np.isin(groups[train], tested).mean() > 1 / 2
        for some in np.array_split(tested, 2 if halve else 1):
            past = train[~np.isin(groups[train], some)]
            if not len(past):
                raise InputError(
                    "Some rows have no earlier rows of another group to be predicted from. "
                    "Use fewer folds, or only one of group and time."
                )
            yield past, test[np.isin(groups[test], some)]


def _small_classes(data: Dataset, folds: int | str) -> str:
    counts = np.bincount(data.y, minlength=len(data.classes))
    small = np.flatnonzero((counts > 0) & (counts < (2 if isinstance(folds, str) else folds)))
    if not len(small):
        return ""
    names = listed([f"{data.classes[i]!r} ({counts[i]})" for i in small], _MOST_NAMED)
    note = f"Classes with too few rows to be in every fold, all kept: {names}."
    if 1 in counts:
        note += " A class of one row cannot be learned while that row is tested."
    return note
