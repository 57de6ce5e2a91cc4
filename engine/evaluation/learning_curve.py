"""Error against the number of training rows: would more data help?"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from engine.arrays import Floats, Ints
from engine.data.dataset import Dataset
from engine.evaluation.cross_validation import predict_each
from engine.evaluation.intervals import Interval, clusters, paired_interval
from engine.evaluation.metrics import row_errors
from engine.evaluation.ranking import sampling_order
from engine.evaluation.selection import Selection
from engine.evaluation.splitters import Split

SHARES = (1 / 16, 1 / 8, 1 / 4, 1 / 2, 1)
FEWEST_ROWS = 8
WORTHWHILE = 0.1  # of the error: a smaller gain would not repay twice the data
_LEAST_WORTHWHILE = 0.01  # of the rows, however low an error rate already is


@dataclass(frozen=True, eq=False)
class LearningCurve:
    rows: Floats  # (points,): the mean number of training rows in a fold
    train: Floats  # (points,); NaN where it was not measured
    held_out: Floats  # (points,)
    gain: Interval | None  # the error saved by the last step up in size
    more_data: Literal["helps", "little", "cannot-tell"]

    def results(self) -> dict[str, Any]:
        return vars(self) | {"gain": self.gain and self.gain._asdict()}


def learning_curve(
    data: Dataset, splits: Sequence[Split], found: Selection, most_rows: int, seed: int
) -> Iterator[LearningCurve | float]:
    """The share done, again and again, and at last the curve.

    Each fold refits its own choice on parts of its own training rows, so the curve ends at the
    nested error. No part has more than `most_rows` rows, except that last.
    """
    largest = min(max(len(train) for train, _ in splits), most_rows)
    shares = [share for share in SHARES if share * largest >= FEWEST_ROWS or share == 1]
    sizes, train = np.zeros((2, len(shares), len(splits)))
    held_out = np.full((len(shares), len(data)), np.nan)
    labels, order = data.without_inputs(), sampling_order(data, np.random.default_rng([seed, 5]))
    jobs = [(point, fold) for point in range(len(shares)) for fold in range(len(splits))]

    def request(point: int, fold: int) -> tuple[tuple[int, int, Ints], Any]:
        rows, test = splits[fold]
        count = max(round(shares[point] * min(len(rows), most_rows)), min(len(rows), 2))
        part = np.sort(rows[order[rows].argsort(kind="stable")[:count]])
        return (point, fold, part), found.fold_choices[fold].fold(part, np.append(part, test))

    for candidate in dict.fromkeys(choice.candidate for choice in found.fold_choices):
        own = (request(*job) for job in jobs if found.fold_choices[job[1]].candidate is candidate)
        for (point, fold, part), answers in predict_each(candidate.learner, data, own):
            test, stage = splits[fold][1], found.fold_choices[fold].cell[1]
            errors = row_errors(labels.take(np.append(part, test)), answers[0, stage])
            sizes[point, fold], train[point, fold] = len(part), errors[: len(part)].mean()
            held_out[point, test] = errors[len(part) :]
            yield np.count_nonzero(sizes) / sizes.size
    rows, train = sizes.mean(1), train.mean(1)
    if (whole := np.mean([len(each) for each, _ in splits])) > rows[-1]:
        rows, train = np.append(rows, whole), np.append(train, np.nan)
        held_out = np.vstack([held_out, found.row_errors])
    yield LearningCurve(rows, train, np.nanmean(held_out, 1), *_trend(data, held_out, found))


def _trend(data: Dataset, errors: Floats, found: Selection) -> tuple[Interval | None, Any]:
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
    return last, "little" if min(last.high, longer.high) < 2 * worthwhile else "cannot-tell"
