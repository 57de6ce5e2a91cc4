from dataclasses import replace

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import engine
from engine import InputError
from engine.data.worlds import WORLDS
from engine.evaluation.folds import count_splits, fold_notes, split_rows

codes = st.lists(st.integers(0, 9), min_size=8, max_size=60).map(np.array)
folds, seeds = st.integers(2, 6), st.integers(0, 1000)


def assert_partition(splits, n):
    assert sorted(np.concatenate([test for _, test in splits])) == list(range(n))
    for train, test in splits:
        assert len(test)
        assert sorted([*train, *test]) == list(range(n))


@given(codes, folds, seeds, st.sampled_from([engine.KFold, engine.StratifiedKFold]))
def test_folds_test_each_row_once_and_differ_by_one_row_at_most(y, k, seed, kind):
    splits = list(kind(k, seed=seed).split(y, y))
    assert_partition(splits, len(y))
    assert len(splits) == k
    assert np.ptp([len(test) for _, test in splits]) <= 1


@given(codes, folds, seeds)
def test_stratified_folds_share_out_every_class(y, k, seed):
    splits = engine.StratifiedKFold(k, seed=seed).split(y, y)
    assert np.ptp([np.bincount(y[test], minlength=10) for _, test in splits], axis=0).max() <= 1


@given(codes, folds, seeds, st.booleans())
def test_groups_stay_whole(groups, k, seed, stratify):
    assume(len(set(groups)) >= k)
    y = np.arange(len(groups)) % 3
    splits = list(engine.GroupKFold(k, seed=seed, stratify=stratify).split(y, y, groups))
    assert_partition(splits, len(y))
    assert all(set(groups[train]).isdisjoint(groups[test]) for train, test in splits)


def test_groups_of_one_row_are_stratified_like_rows():
    y = np.repeat([0, 1], [95, 5])
    splits = engine.GroupKFold(5, stratify=True).split(y, y, np.arange(100))
    assert [np.bincount(y[test]).tolist() for _, test in splits] == [[19, 1]] * 5


@given(codes, st.none() | folds)
def test_forward_splits_never_see_the_present(times, k):
    assume(len(set(times)) > (k or 1))
    splitter = engine.ForwardSplit(k)
    splits = list(splitter.split(times, groups=times))
    assert len(splits) == splitter.get_n_splits(times, groups=times)
    assert all(times[train].max() < times[test].min() for train, test in splits)
    rows = np.concatenate([splits[0][0], *(test for _, test in splits)])
    assert sorted(rows) == list(range(len(times)))


def test_times_as_text_are_ordered_as_dates_or_refused():
    times = ["2024-10-01", "2024-02-01", "2023-12-31"]
    assert [t.tolist() for _, t in engine.ForwardSplit(2).split(times, groups=times)] == [[1], [0]]
    with pytest.raises(InputError, match="2024-03-01"):
        engine.ForwardSplit(1).split(times, groups=["1/10/24", "1/2/24", "31/12/23"])


def test_a_seed_repeats_and_repeats_differ():
    def tests(seed):
        return [tuple(t) for _, t in engine.RepeatedKFold(3, 2, seed=seed).split(range(30))]

    assert tests(1) == tests(1) != tests(2)
    assert len(set(tests(1))) == 6


def test_splits_are_made_one_at_a_time():
    train, test = next(engine.LeaveOneOut().split(range(1_000_000)))
    assert (len(train), test.tolist()) == (999_999, [0])


@pytest.mark.parametrize(
    "name", ["Holdout", "KFold", "StratifiedKFold", "RepeatedKFold", "GroupKFold", "ForwardSplit"]
)
def test_scikit_learn_takes_each_splitter(name):
    from sklearn.model_selection import GridSearchCV
    from sklearn.tree import DecisionTreeClassifier

    data, cv = WORLDS["xor"].sample(40, 0), getattr(engine, name)()
    search = GridSearchCV(DecisionTreeClassifier(), {"max_depth": [2]}, cv=cv, error_score="raise")
    assert search.fit(data.X, data.y, groups=np.arange(40) // 2).n_splits_ == cv.get_n_splits()


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: engine.KFold(1), "2 or more"),
        (lambda: engine.KFold(2.5), "whole number"),
        (lambda: engine.Holdout(20), "between 0 and 1"),
        (lambda: engine.KFold(5).split("abc"), r"rows \(3\) for 5 folds"),
        (lambda: engine.GroupKFold(3).split("abcd", groups=[1, 1, 2, 2]), r"groups \(2\) for 3"),
        (lambda: engine.GroupKFold(3).split("abcd"), "groups="),
        (lambda: engine.StratifiedKFold(2).split("abcd"), "pass y"),
        (lambda: engine.ForwardSplit(2).split("abcd", groups=[1, 1, 2, 2]), "distinct times"),
    ],
)
def test_bad_splits_are_named(make, message):
    with pytest.raises(InputError, match=message):
        make()


def test_leave_one_out_leaves_a_group_out():
    data = replace(WORLDS["xor"].sample(12, 0), groups=np.arange(12) // 4)
    assert [len(test) for _, test in split_rows(data, "loo")] == [4, 4, 4]


@pytest.mark.parametrize("groups", [np.arange(120) % 10, np.arange(120) // 7])
@pytest.mark.parametrize("k", [3, "loo"])
def test_groups_and_time_are_respected_together(groups, k):
    data = replace(WORLDS["xor"].sample(120, 0), groups=groups, time=np.arange(120) // 10)
    splits = list(split_rows(data, k))
    assert len(splits) == count_splits(data, k)
    for train, test in splits:
        assert data.time[train].max() < data.time[test].min()
        assert set(groups[train]).isdisjoint(groups[test])
    assert set(range(60, 120)) <= set(np.concatenate([test for _, test in splits]))


def test_a_small_class_is_named_and_kept():
    data = replace(WORLDS["xor"].sample(20, 0), y=np.repeat([0, 1], [18, 2]), classes=("a", "rare"))
    assert "'rare' (2)" in fold_notes(data, 5)[0]
    assert fold_notes(data, 2) == ()
    assert_partition(list(split_rows(data, 5)), 20)
