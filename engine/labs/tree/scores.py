"""Training, held-out and true error along a tree's history, and the verdict on each tree."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from engine.arrays import Floats, Ints
from engine.data.dataset import Dataset
from engine.evaluation.cross_validation import validate
from engine.evaluation.folds import split_rows
from engine.evaluation.metrics import row_errors
from engine.evaluation.overfitting import Verdict, judge, judge_held_out
from engine.labs.common.sample import Sample
from engine.labs.tree.history import History, best_first, partly_grown
from engine.labs.tree.settings import widened
from engine.models.tree import Tree
from engine.models.tree.forest import Forest
from engine.models.tree.growing import Grower

_PREDICTIONS = 1_000_000  # for the whole curve; beyond that, only some steps are scored


class Errors(NamedTuple):
    """Error rates; NaN where unknown."""

    train: float
    validation: float
    true: float


@dataclass(frozen=True, eq=False)
class Curves:
    """Each array is (scored steps,). On a file, validation error may be cross-validated."""

    step: Ints
    size: Ints
    train: Floats
    validation: Floats
    true: Floats
    verdicts: tuple[Verdict | None, ...]
    held_out: int  # rows behind the validation error

    def index(self, step: int) -> int:
        """The last scored step up to this one."""
        return int(self.step.searchsorted(step, "right")) - 1


class Scorer:
    """Scores any function from inputs to chances on all of a sample's rows."""

    def __init__(self, sample: Sample) -> None:
        self.sample, world = sample, sample.world
        parts = [sample.train.X, sample.validation.X]
        self.edges = np.cumsum([len(part) for part in parts])
        self.X = np.vstack(
            [*parts, *([widened(world.population.X, sample.train)] if world else [])]
        )

    def __call__(self, predict: Callable[[Floats], Floats]) -> tuple[Errors, Floats]:
        """The error rates, and the error on each validation row."""
        sample = self.sample
        train, held, population = np.split(predict(self.X), self.edges)
        rows = row_errors(sample.validation, held)
        true = float(sample.world.true_error(population)) if sample.world else np.nan
        validation = rows.mean() if len(rows) else np.nan
        return Errors(row_errors(sample.train, train).mean(), validation, true), rows


def score_history(history: History, score: Scorer) -> Curves:
    steps, sample = _scored_steps(history, len(score.X)), score.sample
    sizes, scores = [], []
    for forest in map(history.tree_at, steps.tolist()):
        sizes.append(len(forest.reached()))
        scores.append(score(forest.answer))
    errors, rows = map(np.array, zip(*scores, strict=True))
    train, validation, true = errors.T
    verdicts: list[Verdict | None] = [None] * len(steps)
    if sample.world:
        verdicts = [judge(i, train, true, "classification") for i in range(len(steps))]
    elif len(sample.validation):
        verdicts = [judge_held_out(i, train, rows, sample.validation) for i in range(len(steps))]
    held_out = len(sample.validation)
    return Curves(steps, np.array(sizes), train, validation, true, tuple(verdicts), held_out)


def cross_validated(
    curves: Curves, history: History, tree: Tree, data: Dataset, folds: int
) -> Curves:
    """The curves with held-out errors from other trees, one for each fold.

    While growing, each has made the same share of its own splits. Pruning is scored at its end.
    """
    train, tests = zip(*split_rows(data, folds, tree.seed), strict=True)
    growing, pruning = zip(*(tree.divide(data, rows) for rows in train), strict=True)
    grown, roots = Grower(tree.scales(data), growing).grow(), np.arange(len(tests))
    orders, held = (
        [best_first(grown, root) for root in roots.tolist()],
        data.take(np.concatenate(tests)),
    )

    def errors_of(forest: Forest) -> Floats:
        return row_errors(held, np.vstack(forest.predict(data.X, tests)))

    early = curves.step[curves.step <= len(history.splits)]
    errors = []
    for share in early / len(history.splits) if len(history.splits) else [1.0]:
        splits = np.concatenate([order[: int(np.ceil(share * len(order)))] for order in orders])
        errors.append(errors_of(partly_grown(grown, splits)))
    errors.append(
        errors_of(tree.pruned(grown, data, roots, pruning, np.full(len(roots), tree.lam)))
    )

    known, rows = np.append(np.arange(len(early)), len(curves.step) - 1), np.array(errors)
    validation, verdicts = curves.validation.copy(), list(curves.verdicts)
    validation[known] = rows.mean(1)
    for i, place in enumerate(known):
        verdict = judge_held_out(i, curves.train[known], rows, held)
        verdicts[place] = replace(verdict, rival=int(known[verdict.rival]))
    return replace(curves, validation=validation, verdicts=tuple(verdicts), held_out=len(held))


def cross_validated_error(tree: Tree, data: Dataset, folds: int) -> float:
    return float(validate(tree, data, split_rows(data, folds, tree.seed)).errors[0])


def _scored_steps(history: History, rows: int) -> Ints:
    """Every step if there is time; else early splits closely, and the rest more sparsely."""
    most, grown = min(max(_PREDICTIONS // rows, 8), 300), len(history.splits)
    if history.last < most:
        return np.arange(history.last + 1)
    growing = np.linspace(0, 1, most * 2 // 3) ** 2 * grown
    pruning = np.linspace(grown, history.last, most // 3)
    return np.unique(np.ceil(np.append(growing, pruning)).astype(int))
