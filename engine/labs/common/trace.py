"""Leave-one-out, one held-out example at a time."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from engine.arrays import Floats, Ints
from engine.data.dataset import Dataset
from engine.evaluation.cross_validation import predict_each
from engine.evaluation.folds import count_splits, fold_notes, most_folds, split_rows
from engine.evaluation.metrics import row_errors
from engine.models.learner import Fold, Learner

MOST_FOR_LOO = 500  # rows: its work grows with their square
USUAL_FOLDS = 10


@dataclass(frozen=True, eq=False)
class Trace:
    """The examples held out so far, in order, and what the learner said without each."""

    data: Dataset
    folds: int | str
    rows: Ints  # (held,): indices into data
    fold: Ints  # (held,)
    answers: Floats  # (stages, held): the class or number predicted
    chances: Floats  # (stages, held): the probability given to that class
    errors: Floats  # (stages, held)
    progress: float

    def __len__(self) -> int:
        return len(self.rows)

    def running_errors(self, stage: int = -1) -> Floats:
        """(held,): e, the errors counted up to and including each example."""
        return self.errors[stage].cumsum(dtype=float)

    def results(self, stage: int = -1) -> dict[str, Any]:
        data, errors = self.data, self.errors[stage].tolist()
        answers, labels = self.answers[stage].tolist(), data.y[self.rows].tolist()
        if data.classes:
            answers, labels = ([data.classes[int(i)] for i in each] for each in (answers, labels))
        wrong = [error > 0 if data.classes else None for error in errors]
        columns = {
            "row": (data.row_numbers[self.rows] + 1).tolist(),
            "fold": (self.fold + 1).tolist(),
        }
        columns |= {"prediction": answers, "label": labels, "wrong": wrong, "error": errors}
        return {
            "method": "leave-one-out" if self.folds == "loo" else f"{self.folds}-fold",
            "error": self.running_errors(stage)[-1] / len(self),
            "folds": [
                dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)
            ],
        }


def choose_folds(data: Dataset, asked: int | str | None) -> tuple[int | str, tuple[str, ...]]:
    """Leave-one-out unless that would be slow or would leak, and the notes that go with it."""
    folds, notes = asked or "loo", []
    if asked is None and (data.groups is not None or data.time is not None):
        folds = max(min(USUAL_FOLDS, most_folds(data)), 2)
    elif asked is None and len(data) > MOST_FOR_LOO:
        folds = USUAL_FOLDS
        notes.append(
            f"Past {MOST_FOR_LOO} rows the trace is {folds}-fold; --folds loo leaves out each row."
        )
    count_splits(data, folds)  # refuses more folds than rows before any training
    return folds, (*notes, *fold_notes(data, folds))


def trace_folds(learner: Learner, data: Dataset, folds: int | str, seed: int) -> Iterator[Trace]:
    """The trace before any fold, and after each."""
    rows, fold = np.zeros((2, len(data)), int)
    answers, errors = np.zeros((2, len(learner.stages), len(data)), "f" if data.classes else "d")
    chances = np.zeros_like(answers, np.float32)

    def so_far(held: int, progress: float) -> Trace:
        known = (each[..., :held] for each in (rows, fold, answers, chances, errors))
        return Trace(data, folds, *known, progress)  # type: ignore[call-arg, arg-type]

    yield so_far(held := 0, 0)
    total, lambdas = count_splits(data, folds, seed), np.array([learner.lam])
    splits = split_rows(data, folds, seed)
    requests = ((test, Fold(train, test, lambdas)) for train, test in splits)
    for index, (test, (predictions,)) in enumerate(predict_each(learner, data, requests)):
        new = slice(held, held := held + len(test))
        rows[new], fold[new], chances[:, new] = test, index, predictions.max(-1).clip(0, 1)
        answers[:, new] = predictions.argmax(-1) if data.classes else predictions[..., 0]
        errors[:, new] = row_errors(data.take(test), predictions)
        yield so_far(held, (index + 1) / total)
