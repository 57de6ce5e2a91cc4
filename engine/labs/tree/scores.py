"""Training, held-out and true error along a tree's history."""

from collections.abc import Callable, Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import NamedTuple

import numpy as np

from engine.arrays import Floats, Ints
from engine.data.dataset import Dataset
from engine.evaluation.metrics import row_errors
from engine.evaluation.rivals import Contest, Hypothesis, Tried
from engine.evaluation.splitters import Split
from engine.labs.common.sample import Sample
from engine.labs.tree.history import History, best_first, partly_grown
from engine.labs.tree.rivals import settings_of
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

    def index(self, step: int) -> int:
        """The last scored step up to this one."""
        return int(self.step.searchsorted(step, "right")) - 1


class Scorer:
    """Scores any function from inputs to chances on all of a sample's rows."""

    def __init__(self, sample: Sample) -> None:
        self.sample, world = sample, sample.world
        parts = [sample.train, sample.validation]
        if world:
            X = with_blank_identifier(world.population.X, sample.train)
            parts.append(replace(world.population, X=X))
        self.X = np.vstack([part.X for part in parts])
        self.contest = Contest(sample.train, parts[-1], world)

    def predictions(self, predict: Callable[[Floats], Floats]) -> list[Floats]:
        """For the training rows, the validation rows and the world's population."""
        sizes = len(self.sample.train), len(self.sample.validation)
        return np.split(predict(self.X), np.cumsum(sizes))

    def errors(self, train: Floats, held: Floats, population: Floats) -> Errors:
        sample = self.sample
        return Errors(
            row_errors(sample.train, train).mean(),
            row_errors(sample.validation, held).mean() if len(held) else np.nan,
            float(sample.world.true_error(population)) if sample.world else np.nan,
        )


def score_history(history: History, score: Scorer, learner: Tree) -> tuple[Curves, list[Tried]]:
    """The curves and, if any rows are held out, the same trees as a verdict compares them."""
    steps, sizes, errors, tried = _scored_steps(history, len(score.X)), [], [], []
    for step in steps.tolist():
        tree = history.tree_at(step)
        train, held, population = score.predictions(tree.answer)
        sizes.append(len(tree.reached()))
        errors.append(score.errors(train, held, population))
        if len(answers := population if score.sample.world else held):
            named = [_hypothesis(history, learner, step, sizes[-1])]
            tried.append(score.contest.score(named, train[None], answers[None]))
    return Curves(steps, np.array(sizes), *np.array(errors).T), tried


def cross_validated(
    curves: Curves, history: History, learner: Tree, contest: Contest, splits: Sequence[Split]
) -> tuple[Curves, list[Tried]]:
    """The same with held-out errors from other trees, one for each fold.

    At each step, those trees have made the same share of their own splits or cuts.
    """
    data, (train, tests) = contest.train, zip(*splits, strict=True)
    growing, pruning = zip(*(learner.divide(data, rows) for rows in train), strict=True)
    grown = learner.grow_each(learner.split_scorer(data), growing)
    top, cuts = len(history.splits), len(history.cuts)
    early, late = np.split(curves.step, [curves.index(top) + 1])
    stages = chain(
        _growing(grown, early / top if top else np.ones(1)),
        _pruning(learner, grown, data, pruning, (late - top) / max(cuts, 1)),
    )
    in_order, tried = np.concatenate(tests).argsort(), []
    for step, size, trees in zip(curves.step.tolist(), curves.size, stages, strict=True):
        fitted, answers = history.tree_at(step).answer(data.X), trees.predict(data.X, tests)
        named = [_hypothesis(history, learner, step, size)]
        tried.append(contest.score(named, fitted[None], np.vstack(answers)[None, in_order]))
    return replace(curves, validation=np.array([each.errors.mean() for each in tried])), tried


def _hypothesis(history: History, learner: Tree, step: int, size: int) -> Hypothesis:
    pruned = "pruned " if step > len(history.splits) else ""
    name = "a single leaf" if size == 1 else f"the {pruned}{size:,}-node tree"
    return Hypothesis(name, settings_of(learner) | {"step": step})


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


def _scored_steps(history: History, rows: int) -> Ints:
    """Every step if there is time; else early splits closely, and the rest more sparsely."""
    depth, grown = history.depth + 1, len(history.splits)
    most = min(max(_MOVES // (depth * (rows + _LEVEL)), _FEWEST_SCORED), _MOST_SCORED)
    if history.last < most:
        return np.arange(history.last + 1)
    growing = np.linspace(0, 1, most * 2 // 3) ** 2 * grown
    pruning = np.linspace(grown, history.last, most // 3)
    return np.unique(np.ceil(np.append(growing, pruning)).astype(int))
