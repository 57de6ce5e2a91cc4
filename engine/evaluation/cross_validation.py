"""Cross-validation of one learner, at every lambda and stage at once."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from engine.arrays import Floats, Ints
from engine.data.coerce import as_dataset
from engine.data.dataset import Dataset
from engine.data.python_values import as_array, count_rows, unmasked
from engine.errors import InputError
from engine.evaluation.folds import fold_notes, split_rows, times_or_groups
from engine.evaluation.intervals import Interval, cv_interval
from engine.evaluation.metrics import row_errors
from engine.evaluation.scoring import Metric, Score, score_of_folds
from engine.evaluation.splitters import Split
from engine.models.adapter import SklearnAdapter, as_learner
from engine.models.learner import Fold, Learner, in_batches
from engine.models.watched import Watched

T = TypeVar("T")

_BATCH = 1 << 16  # predictions that are scored together, since small folds cost mostly calls


@dataclass(frozen=True, eq=False)
class Scores:
    """Held-out error in each fold, at each lambda and stage."""

    fold_curves: Floats  # (folds, lambdas, stages)
    fold_sizes: Ints  # (folds,): test rows
    repeats: float = 1.0  # how often each tested row was tested

    @cached_property
    def curves(self) -> Floats:
        """(lambdas, stages), pooled: every test row counts the same."""
        return np.average(self.fold_curves, axis=0, weights=self.fold_sizes)

    @property
    def curve_standard_errors(self) -> Floats:
        """(lambdas, stages), from the spread of the folds. Repeats add no rows, so do not count."""
        spread = np.square(self.fold_curves - self.curves)
        others = len(self.fold_sizes) - 1 or np.nan  # one fold has no spread
        return np.sqrt(np.average(spread, axis=0, weights=self.fold_sizes) * self.repeats / others)


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class CrossValidation(Scores):
    """What `cross_validate` found."""

    lambdas: Floats
    stages: Ints  # the steps that `curves` runs over
    predictions: Floats  # (lambdas, rows, outputs), held out; NaN for a row never tested
    row_errors: Floats  # (lambdas, rows), likewise
    fold_numbers: Ints  # (rows,): the last fold that tested each, from 0; or -1
    labels: Dataset
    scores: tuple[Score, ...] = ()  # (lambdas,), if a metric was asked for
    notes: tuple[str, ...] = ()

    @property
    def classes(self) -> tuple[str, ...]:
        """The names of the outputs."""
        return self.labels.classes

    @property
    def errors(self) -> Floats:
        """(lambdas,): held-out error after the last step, pooled over the folds."""
        return self.curves[:, -1]

    @property
    def fold_errors(self) -> Floats:
        """(folds, lambdas)"""
        return self.fold_curves[..., -1]

    @property
    def standard_errors(self) -> Floats:
        """(lambdas,): for comparing lambdas. It is too small to make an interval from."""
        return self.curve_standard_errors[:, -1]

    @property
    def intervals(self) -> list[Interval]:
        """For each lambda, if it was fixed beforehand. For the best of them, see `select`."""
        return [cv_interval(self.labels, errors, self.fold_numbers) for errors in self.row_errors]

    def __repr__(self) -> str:
        scores = f" scores={self.scores}," if self.scores else ""
        found = f"errors={self.errors},{scores} notes={self.notes}"
        return f"CrossValidation(lambdas={self.lambdas}, {found})"


class HeldOut:
    """Each row's held-out prediction and error, averaged over the times that it was tested."""

    def __init__(self, rows: int, lambdas: int, outputs: int) -> None:
        self.counts, self.fold_numbers, self.sizes = np.zeros(rows), np.full(rows, -1), list[int]()
        self._predictions = np.zeros((rows, lambdas, outputs))
        self._errors = np.zeros((rows, lambdas))

    def add(self, tests: Sequence[Ints], predictions: Floats, errors: Floats) -> None:
        """The next folds' test rows, and (lambdas, those rows in turn, ...)."""
        rows, sizes = np.concatenate(tests), [*map(len, tests)]
        self.fold_numbers[rows] = len(self.sizes) + np.arange(len(tests)).repeat(sizes)
        self.sizes += sizes
        np.add.at(self.counts, rows, 1.0)
        for sums, new in (self._predictions, predictions), (self._errors, errors):
            if self.counts[rows].max(initial=1) == 1:  # the usual case, and many times faster
                sums[rows] = new.swapaxes(0, 1)
            else:
                np.add.at(sums, rows, new.swapaxes(0, 1))

    @property
    def predictions(self) -> Floats:
        return self._means(self._predictions)

    @property
    def errors(self) -> Floats:
        return self._means(self._errors)

    def _means(self, sums: Floats) -> Floats:
        if (self.counts != 1).any():
            sums = (sums.T / np.where(self.counts, self.counts, np.nan)).T
        return sums.swapaxes(0, 1)


def cross_validate(
    model: Any,
    X: Any,
    y: Any,
    cv: Any = 5,
    lambdas: Any = None,
    groups: Any = None,
    *,
    metric: str | None = None,
    positive: Any = None,
    time: Any = None,
    task: str | None = None,
    seed: int = 0,
) -> CrossValidation:
    """Estimate a model's error at each lambda (by default, its own) on rows that it has not seen.

    `cv` is a splitter, or else a number of folds or "loo"; those two keep `groups` whole, run
    forward in `time`, stratify classes, and shuffle by `seed`. The model may also be a
    scikit-learn estimator, or a function from lambda to one. A `metric`, such as "auc" with its
    `positive` label, is reported in `scores`.

    >>> from engine import KFold, Linear
    >>> X = np.linspace(0, 1, 40)[:, None]
    >>> cross_validate(Linear(), X, 3 * X[:, 0], cv=KFold(10), lambdas=[0, 100]).errors.round(1)
    array([0. , 0.5])
    """
    learner = as_learner(model, X, y)
    data = dataset_for([learner], X, y, groups, task, time)
    splits = splits_of(cv, data, seed, (X, y, groups if time is None else time))
    result = validate(learner, data, splits, lambdas, metric_for(data, metric, positive))
    return replace(result, notes=data.notes + notes_of(cv, data) + result.notes)


def validate(
    learner: Learner,
    data: Dataset,
    splits: Iterable[Split],
    lambdas: Any = None,
    metric: Metric | None = None,
) -> CrossValidation:
    """Cross-validate on these splits."""
    lambdas = as_lambdas(learner, lambdas)
    requests = ((test, Fold(train, test, lambdas)) for train, test in splits)
    labels, held = data.without_inputs(), HeldOut(len(data), len(lambdas), data.outputs)
    totals, watched, tested, finals = [], Watched(learner), list[Ints](), []
    for batch in in_batches(predict_each(watched, data, requests), lambda at: at[1].size, _BATCH):
        tests, answers = zip(*batch, strict=True)
        rows = np.concatenate(tests)
        predictions = np.concatenate(answers, axis=-2) if answers[1:] else answers[0]
        errors = row_errors(labels.take(rows), predictions)
        totals.append(np.add.reduceat(errors, np.cumsum([0, *map(len, tests[:-1])]), axis=-1))
        held.add(tests, predictions[:, -1], errors[:, -1])
        if metric:
            tested += tests
            finals.append(predictions[:, -1].copy())
    if not (sizes := held.sizes):
        raise InputError("cv made no splits. Pass a splitter, such as KFold(5).")
    by_lambda = np.hstack(finals) if finals else ()
    return CrossValidation(
        np.moveaxis(np.concatenate(totals, axis=-1) / sizes, -1, 0),
        np.array(sizes),
        sum(sizes) / np.count_nonzero(held.counts),
        lambdas=lambdas,
        stages=np.array(learner.stages),
        predictions=held.predictions,
        row_errors=held.errors,
        fold_numbers=held.fold_numbers,
        labels=labels,
        scores=tuple(score_of_folds(metric, labels, tested, each) for each in by_lambda if metric),
        notes=watched.notes(),
    )


def predict_each(
    learner: Learner, data: Dataset, requests: Iterable[tuple[T, Fold]]
) -> Iterator[tuple[T, Floats]]:
    """The predictions for each fold, beside the tag that it came with. Folds are read lazily."""
    tags: deque[T] = deque()

    def folds() -> Iterator[Fold]:
        for tag, fold in requests:
            tags.append(tag)
            yield fold

    for predictions in learner.predict_folds(data, folds()):
        yield tags.popleft(), predictions


def dataset_for(
    learners: Sequence[Learner], X: Any, y: Any, groups: Any, task: str | None, time: Any
) -> Dataset:
    """The data as these learners take them. The log loss makes labels of whole numbers.

    scikit-learn's estimators say what the task is, and read any X that they can themselves.
    """
    adapters = [learner for learner in learners if isinstance(learner, SklearnAdapter)]
    tasks = [learner.task() for learner in adapters]
    if 0 < len([each for each in adapters if each.pairwise]) < len(learners):
        raise InputError(
            "X cannot be a precomputed kernel for one model and a table of inputs for another. "
            "Compare them in separate calls."
        )
    if len(adapters) == len(learners):
        X = np.zeros((count_rows(X), 1))
    task = task or next(filter(None, tasks), None)
    log_loss = any(getattr(learner, "loss", None) == "log" for learner in learners)
    return as_dataset(X, y, groups, task, time, expect_classes=log_loss)


def metric_for(data: Dataset, name: str | None, positive: Any) -> Metric | None:
    if name is None and positive is not None:
        raise InputError("positive= is for a metric, such as metric='pr-auc'. Pass one.")
    return None if name is None else Metric.of(data, name, positive)


def as_lambdas(learner: Learner, given: Any) -> Floats:
    try:
        lambdas = np.array(learner.lam if given is None else unmasked(given), float, ndmin=1)
    except (TypeError, ValueError):
        lambdas = np.array([])
    if lambdas.ndim > 1 or not lambdas.size or not (np.isfinite(lambdas) & (lambdas >= 0)).all():
        raise InputError(f"Lambdas are one or more finite numbers, 0 or above, not {given!r}.")
    return lambdas


def splits_of(cv: Any, data: Dataset, seed: int, given: Sequence[Any] = ()) -> Iterator[Split]:
    """The splits that `cv` stands for. Those made by others are checked for leaks.

    A splitter is handed what the user has `given`: X, y, and the times or else the groups.
    """
    if isinstance(cv, int | np.integer | str):
        return split_rows(data, cv, seed)  # type: ignore[arg-type]
    if isinstance(cv, type) or not (hasattr(cv, "split") or isinstance(cv, Iterable)):
        raise InputError(f"cv is a number of folds, 'loo' or a splitter like KFold(5), not {cv!r}.")
    arguments = map(_for_splitter, given or (data.X, data.y, times_or_groups(data)))
    splits = cv.split(*arguments) if hasattr(cv, "split") else cv
    return (_checked(data, np.asarray(train), np.asarray(test)) for train, test in splits)


def notes_of(cv: Any, data: Dataset) -> tuple[str, ...]:
    folds = cv if isinstance(cv, int | str) else getattr(cv, "n_splits", None)
    return fold_notes(data, folds or "loo")


def _for_splitter(values: Any) -> Any:
    """A list as an array, where its rows allow that, since splitters count on `shape`."""
    if isinstance(values, list | tuple | range):
        with suppress(InputError):
            return as_array(values, "X")
    return unmasked(values)


def _checked(data: Dataset, train: Ints, test: Ints) -> Split:
    if not len(train) or not len(test):
        raise InputError("cv made a split with no training rows or no test rows.")
    if train.dtype == bool:
        train, test = train.nonzero()[0], test.nonzero()[0]
    seen = np.zeros(len(data), bool)
    try:
        seen[train] = True
        leaks = np.count_nonzero(seen[test])
    except IndexError:
        raise InputError(f"cv must give row indices, from 0 to {len(data) - 1}.") from None
    if leaks:
        raise InputError("cv made a split that tests some of its own training rows.")
    if data.groups is not None and np.isin(data.groups[test], data.groups[train]).any():
        raise InputError("cv puts a group on both sides of a split. Use GroupKFold, or a number.")
    if data.time is not None and data.time[train].max() >= data.time[test].min():
        raise InputError("cv trains on rows as late as it tests. Use ForwardSplit, or a number.")
    return train, test
