"""Train on three fifths of the pictures, stop by one fifth, and test once on the last."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats, Ints
from engine.data.dataset import Dataset
from engine.evaluation.folds import most_folds, split_rows
from engine.evaluation.metrics import row_errors, row_losses
from engine.models.learner import Fold
from engine.models.mlp import MLP

FOLDS = 5


@dataclass(frozen=True, eq=False)
class Parts:
    train: Ints
    validation: Ints
    test: Ints


def divisions(data: Dataset, n: int | None, seed: int) -> list[Parts]:
    """Divisions in which each row is tested once. A small n begins a larger one."""
    folds = [test for _, test in split_rows(data, min(FOLDS, most_folds(data)), seed)]
    rng = np.random.default_rng([seed, 1])
    folds = [folds[i] for i in rng.permutation(len(folds))]
    turns = (folds[i:] + folds[:i] for i in range(len(folds)))
    return [
        Parts(rng.permutation(np.concatenate(rest))[:n], validation, test)
        for test, validation, *rest in turns
    ]


def stopping_score(validation: Dataset, predictions: Floats) -> tuple[float, float]:
    """Keep the weights with the least: the fewest errors, and among those the least loss."""
    errors, losses = row_errors(validation, predictions), row_losses(validation, predictions, "log")
    return float(errors.mean()), float(losses.mean())


def held_out_errors(net: MLP, data: Dataset, each: list[Parts]) -> Iterator[Floats]:
    """For each division, its test rows' errors at the step that its validation rows choose."""
    folds = (Fold(p.train, np.r_[p.validation, p.test], np.array([net.lam])) for p in each)
    for parts, (stages,) in zip(each, net.predict_folds(data, folds), strict=True):
        validation, count = data.take(parts.validation), len(parts.validation)
        kept = min(stages, key=lambda stage: stopping_score(validation, stage[:count]))
        yield row_errors(data.take(parts.test), kept[count:])
