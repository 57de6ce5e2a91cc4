"""Error against the number of training rows: would more data help?"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

import numpy as np

from engine.arrays import Floats, Ints
from engine.data.dataset import Dataset
from engine.data.encoding import Training
from engine.evaluation.fitting import each_result
from engine.evaluation.intervals import Interval, clusters, paired_interval
from engine.evaluation.metrics import row_errors
from engine.evaluation.ranking import first_rows, sampling_order
from engine.evaluation.splitters import Split
from engine.evaluation.stacking import Chosen
from engine.evaluation.tested import Tested
from engine.models.families.own import ModelError
from engine.models.families.recipe import Recipe

SHARES = (1 / 8, 1 / 4, 1 / 2)
FEWEST_ROWS = 8
_OWN_ROWS = 1000  # on which the training error is measured
WORTHWHILE = 0.1  # of the error: a smaller gain would not repay twice the data
_LEAST_WORTHWHILE = 0.01  # of the rows, however low an error rate already is


@dataclass(frozen=True, eq=False)
class LearningCurve:
    rows: Floats  # (points,): the mean number of training rows in a fold
    train: Floats  # (points,)
    held_out: Floats  # (points,)
    gain: Interval | None  # the error saved by the last step up in size
    more_data: Literal["helps", "little", "cannot-tell"]

    def results(self) -> dict[str, Any]:
        return vars(self) | {"gain": self.gain and self.gain._asdict()}


def learning_curve(
    data: Dataset, splits: Mapping[int, Split], found: Chosen, whole: float, seed: int
) -> Iterator[LearningCurve | float]:
    """The share done, again and again, and at last the curve.

    Each of these folds refits its own choice on parts of its own training rows. The last point is
    the nested error, at the `whole` number of rows that a fold trains on. The others are above it
    by as much as they are on these folds.
    """
    shares = [share for share in SHARES if share * whole >= FEWEST_ROWS]
    order = sampling_order(data, np.random.default_rng([seed, 5]))
    tasks = [
        (found.fold_recipes[fold], first_rows(train, order, round(share * whole)), test)
        for share in shares
        for fold, (train, test) in splits.items()
    ]
    threads, results = all(recipe.in_threads for recipe, _, _ in tasks), []
    for result in each_result(partial(_errors, data), tasks, data, threads):
        results.append(result)
        yield len(results) / len(tasks)
    held_out = np.full((len(shares) + 1, len(data)), np.nan)
    rows, train = np.zeros((2, len(shares), len(splits)))
    for index, ((_, part, test), (own, held)) in enumerate(zip(tasks, results, strict=True)):
        rows.flat[index], train.flat[index], held_out[index // len(splits), test] = (
            len(part),
            own,
            held,
        )
    tested = np.concatenate([test for _, test in splits.values()])
    held_out[-1, tested] = found.tested.row_errors[tested]
    means = held_out[:, tested].mean(1)
    known = ~np.isnan(means)
    yield LearningCurve(
        np.append(rows.mean(1), whole)[known],
        np.append(train.mean(1), found.train_error)[known],
        np.maximum(means - means[-1] + found.tested.estimate.error, 0)[known],
        *_trend(data, held_out[known], found.tested),
    )


def _errors(data: Dataset, task: tuple[Recipe, Ints, Ints]) -> tuple[float, Floats]:
    """The training error, and each test row's."""
    recipe, train, test = task
    own = train[:: len(train) // _OWN_ROWS + 1]
    rows = data.take(np.append(own, test))
    try:
        errors = row_errors(rows, recipe.votes(recipe.fit(Training.of(data, train))(rows)))
    except ModelError:  # the user's model may need more rows than these
        errors = np.full(len(rows), np.nan)
    return float(errors[: len(own)].mean()), errors[len(own) :]


def _trend(data: Dataset, errors: Floats, found: Tested) -> tuple[Interval | None, Any]:
    """From (points, rows) held-out errors. A fall must be clear, and must not have ended."""
    if len(errors) < 2 or np.isinf(errors[-3:]).any():
        return None, "cannot-tell"
    last, longer = (
        paired_interval(before, errors[-1], found.fold_numbers, clusters(data), data.task)
        for before in (errors[-2], errors[max(len(errors) - 3, 0)])
    )
    worthwhile = max(WORTHWHILE * found.estimate.error, _LEAST_WORTHWHILE if data.classes else 0)
    if max(last.low, longer.low) > 0 and last.error >= worthwhile / 2:
        return last, "helps"
    is_spent = last.high < WORTHWHILE * found.estimate.error or not np.nansum(errors[-2:])
    return last, "little" if is_spent else "cannot-tell"
