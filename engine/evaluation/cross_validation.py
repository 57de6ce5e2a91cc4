"""Cross-validation of one learner, at every lambda and stage at once."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from engine.arrays import Floats, Ints
from engine.data.coerce import as_dataset
from engine.data.dataset import Dataset
from engine.errors import InputError
from engine.evaluation.folds import fold_notes, split_rows
from engine.evaluation.metrics import row_errors
from engine.evaluation.splitters import Split
from engine.models.learner import Fold, Learner

Measure = Callable[[Dataset, Floats], Floats]  # as row_errors is

_BATCH = 1 << 16  # predictions that are scored together, since small folds cost mostly calls


@dataclass(frozen=True, eq=False)
class Scores:
    """Held-out error in each fold, at each lambda and stage."""

    fold_curves: Floats  # (folds, lambdas, stages)
    fold_sizes: Ints  # (folds,): test rows
    repeats: float = 1.0  # how often each tested row was tested

    @property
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
    classes: tuple[str, ...] = ()  # the outputs' names
    notes: tuple[str, ...] = ()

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

    def __repr__(self) -> str:
        return f"CrossValidation(lambdas={self.lambdas}, errors={self.errors}, notes={self.notes})"


def cross_validate(
    model: Any,
    X: Any,
    y: Any,
    cv: Any = 5,
    lambdas: Any = None,
    groups: Any = None,
    *,
    time: Any = None,
    task: str | None = None,
    seed: int = 0,
) -> CrossValidation:
    """Estimate a model's error at each lambda (by default, its own) on rows that it has not seen.

    `cv` is a splitter, or else a number of folds or "loo"; those two keep `groups` whole, run
    forward in `time`, stratify classes, and shuffle by `seed`.
    """
    data = as_dataset(X, y, groups, task, time)
    result = validate(model, data, splits_of(cv, data, seed), lambdas)
    return replace(result, notes=data.notes + notes_of(cv, data))


def validate(
    learner: Learner,
    data: Dataset,
    splits: Iterable[Split],
    lambdas: Any = None,
    measure: Measure = row_errors,
) -> CrossValidation:
    """Cross-validate on these splits."""
    lambdas = as_lambdas(learner, lambdas)
    answered = predict_each(learner, data, (Fold(train, test, lambdas) for train, test in splits))
    targets = replace(data, X=data.X[:, :0])  # so that taking rows copies no inputs
    summed, tested = np.zeros((len(data), len(lambdas), data.outputs)), np.zeros(len(data))
    totals, sizes = [], []
    for tests, answers in _batches(answered):
        rows, predictions = np.concatenate(tests), np.concatenate(answers, axis=-2)
        starts = np.cumsum([0, *map(len, tests[:-1])])
        totals.append(np.add.reduceat(measure(targets.take(rows), predictions), starts, axis=-1))
        sizes += map(len, tests)
        _add_rows(summed, tested, rows, predictions[:, -1].swapaxes(0, 1))
    if not sizes:
        raise InputError("cv made no splits. Pass a splitter, such as KFold(5).")
    return CrossValidation(
        np.moveaxis(np.concatenate(totals, axis=-1) / sizes, -1, 0),
        np.array(sizes),
        sum(sizes) / np.count_nonzero(tested),
        lambdas=lambdas,
        stages=np.array(learner.stages),
        predictions=summed.swapaxes(0, 1) / np.where(tested, tested, np.nan)[:, None],
        classes=data.classes,
    )


def predict_each(
    learner: Learner, data: Dataset, folds: Iterable[Fold]
) -> Iterator[tuple[Fold, Floats]]:
    """Each fold with its predictions. Only the folds that the learner is working on are held."""
    waiting: deque[Fold] = deque()

    def handed_over() -> Iterator[Fold]:
        for fold in folds:
            waiting.append(fold)
            yield fold

    for predictions in learner.predict_folds(data, handed_over()):
        yield waiting.popleft(), predictions


def as_lambdas(learner: Learner, given: Any) -> Floats:
    if not hasattr(learner, "predict_folds") or isinstance(learner, type):
        raise InputError(f"The model is a learner such as MLP() or Linear(), not {learner!r}.")
    try:
        lambdas = np.array(learner.lam if given is None else given, float, ndmin=1)
    except (TypeError, ValueError):
        lambdas = np.array([])
    if lambdas.ndim > 1 or not lambdas.size or not (np.isfinite(lambdas) & (lambdas >= 0)).all():
        raise InputError(f"Lambdas are one or more finite numbers, 0 or above, not {given!r}.")
    return lambdas


def splits_of(cv: Any, data: Dataset, seed: int) -> Iterator[Split]:
    """The splits that `cv` stands for. Those made by others are checked for leaks."""
    if isinstance(cv, int | np.integer | str):
        return split_rows(data, cv, seed)  # type: ignore[arg-type]
    if isinstance(cv, type) or not (hasattr(cv, "split") or isinstance(cv, Iterable)):
        raise InputError(f"cv is a number of folds, 'loo' or a splitter like KFold(5), not {cv!r}.")
    side = data.groups if data.time is None else data.time
    splits = cv.split(data.X, data.y, side) if hasattr(cv, "split") else cv
    return (_checked(data, np.asarray(train), np.asarray(test)) for train, test in splits)


def notes_of(cv: Any, data: Dataset) -> tuple[str, ...]:
    folds = cv if isinstance(cv, int | str) else getattr(cv, "n_splits", None)
    return fold_notes(data, folds or "loo")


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


def _batches(answered: Iterator[tuple[Fold, Floats]]) -> Iterator[tuple[list[Ints], list[Floats]]]:
    tests, answers, size = [], [], 0
    for fold, predictions in answered:
        tests.append(fold.test)
        answers.append(predictions)
        size += predictions.size
        if size >= _BATCH:
            yield tests, answers
            tests, answers, size = [], [], 0
    if tests:
        yield tests, answers


def _add_rows(summed: Floats, tested: Floats, rows: Ints, predictions: Floats) -> None:
    counts = np.bincount(rows, minlength=len(tested))
    tested += counts
    if counts.max() == 1:  # the usual case, and many times faster
        summed[rows] += predictions
    else:
        np.add.at(summed, rows, predictions)
