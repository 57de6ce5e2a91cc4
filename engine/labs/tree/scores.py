"""Training, held-out and true error along a tree's history, and the verdict on each tree."""

from collections.abc import Callable, Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass, field, replace
from itertools import chain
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
from engine.labs.tree.settings import with_blank_identifier
from engine.models.tree import Tree
from engine.models.tree.flat_trees import FlatTrees
from engine.models.tree.gains import SplitScorer

_MOVES = 15_000_000  # of a row down a level, for the whole curve
_LEVEL = 3000  # what a level costs in itself, in rows
_FEWEST_SCORED, _MOST_SCORED = 8, 300  # steps: enough for a curve, and more than a chart can show


@dataclass(frozen=True)
class CachingTree(Tree):
    """Keeps the last trees that it grew, for one data set.

    The curves, the rule list and the trace often ask for the same folds in turn.
    """

    kept: dict[tuple[bytes, ...], FlatTrees] = field(default_factory=dict, compare=False)

    def grow_each(self, scorer: SplitScorer, rows: Sequence[Ints]) -> FlatTrees:
        if (key := tuple(each.tobytes() for each in rows)) not in self.kept:
            self.kept.clear()
            self.kept[key] = super().grow_each(scorer, rows)
        return self.kept[key]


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
            [*parts, *([with_blank_identifier(world.population.X, sample.train)] if world else [])]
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
    for tree in map(history.tree_at, steps.tolist()):
        sizes.append(len(tree.reached()))
        scores.append(score(tree.answer))
    errors, rows = map(np.array, zip(*scores, strict=True))
    train, validation, true = errors.T
    verdicts: list[Verdict | None] = [None] * len(steps)
    if sample.world:
        verdicts = [judge(i, train, true, sample.world) for i in range(len(steps))]
    elif len(sample.validation):
        verdicts = [judge_held_out(i, train, rows, sample.validation) for i in range(len(steps))]
    held_out = len(sample.validation)
    return Curves(steps, np.array(sizes), train, validation, true, tuple(verdicts), held_out)


def cross_validated(
    curves: Curves, history: History, learner: Tree, data: Dataset, folds: int
) -> Curves:
    """The curves with held-out errors from other trees, one for each fold.

    At each step, those trees have made the same share of their own splits or cuts.
    """
    train, tests = zip(*split_rows(data, folds, learner.seed), strict=True)
    growing, pruning = zip(*(learner.divide(data, rows) for rows in train), strict=True)
    grown, held = (
        learner.grow_each(learner.split_scorer(data), growing),
        data.take(np.concatenate(tests)),
    )
    splits, cuts = len(history.splits), history.last - len(history.splits)
    early, late = np.split(curves.step, [curves.index(splits) + 1])
    stages = chain(
        _growing(grown, early / splits if splits else np.ones(1)),
        _pruning(learner, grown, data, pruning, (late - splits) / max(cuts - 1, 1)),
    )
    rows = np.array([row_errors(held, np.vstack(f.predict(data.X, tests))) for f in stages])
    verdicts = tuple(judge_held_out(i, curves.train, rows, held) for i in range(len(rows)))
    return replace(curves, validation=rows.mean(1), verdicts=verdicts, held_out=len(held))


def _growing(grown: FlatTrees, shares: Floats) -> Iterator[FlatTrees]:
    orders = [best_first(grown, root) for root in range(grown.n_trees)]
    for share in shares:
        splits = [order[: int(np.ceil(share * len(order)))] for order in orders]
        yield partly_grown(grown, np.concatenate(splits))


def _pruning(
    learner: Tree, grown: FlatTrees, data: Dataset, rows: Sequence[Ints], shares: Floats
) -> Iterator[FlatTrees]:
    """The trees as they stand after each share of their cuts. A trial run counts them."""
    lambdas, trees = np.full(grown.n_trees, learner.lam), deepcopy(grown)
    total = sum(len(cuts.node) for cuts in learner.prune(deepcopy(grown), data, rows, lambdas))
    rounds, made = learner.prune(trees, data, rows, lambdas), 0
    for share in shares:
        while made < min(share, 1) * total:
            made += len(next(rounds).node)
        yield trees


def cross_validated_error(learner: Tree, data: Dataset, folds: int) -> float:
    return float(validate(learner, data, split_rows(data, folds, learner.seed)).errors[0])


def _scored_steps(history: History, rows: int) -> Ints:
    """Every step if there is time; else early splits closely, and the rest more sparsely."""
    depth, grown = sum(1 for _ in history.grown.levels()), len(history.splits)
    most = min(max(_MOVES // (depth * (rows + _LEVEL)), _FEWEST_SCORED), _MOST_SCORED)
    if history.last < most:
        return np.arange(history.last + 1)
    growing = np.linspace(0, 1, most * 2 // 3) ** 2 * grown
    pruning = np.linspace(grown, history.last, most // 3)
    return np.unique(np.ceil(np.append(growing, pruning)).astype(int))
