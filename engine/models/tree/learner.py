"""The decision tree as a learner."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from numbers import Integral

import numpy as np

from engine.arrays import Floats, Ints
from engine.data.dataset import Dataset
from engine.errors import InputError
from engine.models.learner import Fold, in_batches
from engine.models.tree.flat_trees import Cases, FlatTrees
from engine.models.tree.gains import Columns, SplitScorer
from engine.models.tree.growing import Grower, Watcher
from engine.models.tree.pruning import Cuts, PessimisticPruner, prune_log_loss, prune_reduced_error
from engine.models.tree.rules import leaf_rules, post_prune, predict_by_rules
from engine.models.tree.segments import blocks

ALGORITHMS = ("c4.5", "id3")
PRUNINGS = ("pessimistic", "reduced-error", "log-loss")
BATCH = 2**22  # input values, over all the trees that are grown or pruned together
_LEAST_WIDTH = 32  # values: a row costs this much however few its inputs


@dataclass(frozen=True)
class Tree:
    """A decision tree. The defaults are C4.5's, and grow the same tree as Weka's J48.

    algorithm: "c4.5", or "id3" for plain information gain.
    lam: the pruning strength. 0 does not prune, 1 is C4.5's confidence 0.25, 10 leaves little.
    min_cases: a split needs two branches this large. By default 2 for C4.5 and 1 for ID3.
    pruning: "pessimistic"; "reduced-error", on a third of the training rows, set aside; or
        "log-loss", which goes by the leaves' chances, as a rare class needs.
    raising: whether pessimistic pruning may put a subtree's largest branch in its place.
    rules: predict by the tree's post-pruned rule list.
    seed: picks the rows that reduced-error pruning sets aside.
    depth: the most tests on the way to a leaf. By default there is no limit.
    """

    algorithm: str = "c4.5"
    lam: float = 1.0
    min_cases: int | None = None
    pruning: str = "pessimistic"
    raising: bool = True
    rules: bool = False
    seed: int = 0
    depth: int | None = None

    def __post_init__(self) -> None:
        if self.algorithm not in ALGORITHMS:
            raise InputError(f"The algorithm is c4.5 or id3, not {self.algorithm!r}.")
        if self.pruning not in PRUNINGS:
            raise InputError(
                f"Pruning is pessimistic, reduced-error or log-loss, not {self.pruning!r}."
            )
        if not 0 <= self.lam < np.inf:
            raise InputError(f"Lambda is a finite number from 0 up, not {self.lam!r}.")
        if self.min_cases is not None and not self.min_cases >= 1:
            raise InputError(f"The minimum number of cases is 1 or more, not {self.min_cases!r}.")
        if self.depth is not None and not (isinstance(self.depth, Integral) and self.depth >= 0):
            raise InputError(f"The depth is a whole number from 0 up, not {self.depth!r}.")

    @property
    def stages(self) -> Sequence[int]:
        return (0,)

    def split_scorer(self, data: Dataset) -> SplitScorer:
        if data.task == "regression":
            raise InputError(
                f"A tree predicts classes, but {data.target!r} holds numbers. Choose another"
                " --target, or give --task classification if the numbers name classes."
            )
        if data.task == "multilabel":
            raise InputError("A tree predicts one class for each row: give one column of labels.")
        c45 = self.algorithm == "c4.5"
        return SplitScorer(Columns(data), self.min_cases or (2 if c45 else 1), c45)

    def divide(self, data: Dataset, rows: Ints, start: int = 0) -> tuple[Ints, Ints]:
        """The training rows that a tree is grown on, and those that it is pruned on."""
        if not len(rows):
            raise InputError("A tree needs at least one training row.")
        if self.pruning != "reduced-error" or len(rows) < 3:
            return rows, rows
        rng = np.random.default_rng([self.seed, start])
        if data.time is not None:
            aside = data.time[rows] > np.quantile(data.time[rows], 2 / 3)
        elif data.groups is not None:
            names, group = np.unique(data.groups[rows], return_inverse=True)
            aside = rng.permutation(len(names))[group] % 3 == 1
        else:
            aside = np.lexsort([rng.random(len(rows)), data.y[rows]]).argsort() % 3 == 1
        return rows[~aside], rows[aside] if aside.any() else rows

    def prune(
        self, trees: FlatTrees, data: Dataset, rows: Sequence[Ints], lambdas: Floats
    ) -> Iterator[Cuts]:
        """Prune each tree in place, on its own rows and at its own lambda, round by round."""
        if self.pruning == "log-loss":
            return prune_log_loss(trees, data, lambdas)
        cases = Cases.at_roots(rows)
        if self.pruning == "reduced-error":
            return prune_reduced_error(trees, data, cases, lambdas)
        return PessimisticPruner(trees, data, lambdas, self.raising).prune(cases)

    def grower(
        self, scorer: SplitScorer, rows: Sequence[Ints], watch: Watcher | None = None
    ) -> Grower:
        return Grower(scorer, rows, watch, self.depth, collapse=self.pruning != "log-loss")

    def grow_each(self, scorer: SplitScorer, rows: Sequence[Ints]) -> FlatTrees:
        """An unpruned tree for each set of rows."""
        return self.grower(scorer, rows).grow()

    def grow(self, data: Dataset) -> FlatTrees:
        """The pruned tree for all of the rows."""
        scorer, (growing, pruning) = (
            self.split_scorer(data),
            self.divide(data, np.arange(len(data))),
        )
        trees = self.grow_each(scorer, [growing])
        return self._pruned(trees, data, np.zeros(1, int), [pruning], np.array([self.lam], float))

    def predict_folds(self, data: Dataset, folds: Iterable[Fold]) -> Iterator[Floats]:
        scorer = self.split_scorer(data)
        for batch in in_batches(folds, lambda fold: _size(fold, data), BATCH):
            parts = [self.divide(data, fold.train, fold.start) for fold in batch]
            grown = self.grow_each(scorer, [growing for growing, _ in parts])
            answers = self._answers(grown, data, batch, [pruning for _, pruning in parts])
            for fold in batch:
                yield np.array([next(answers) for _ in fold.lambdas])[:, None]

    def _answers(
        self, grown: FlatTrees, data: Dataset, folds: list[Fold], pruning: list[Ints]
    ) -> Iterator[Floats]:
        """(test rows, classes) for each lambda of each fold."""
        fold_of = np.arange(len(folds)).repeat([len(fold.lambdas) for fold in folds])
        lambdas = np.concatenate([fold.lambdas for fold in folds], dtype=float)
        for some in blocks(np.array([_size(fold, data) for fold in folds])[fold_of], BATCH):
            roots = fold_of[some]
            trees = self._pruned(grown, data, roots, [pruning[i] for i in roots], lambdas[some])
            if not self.rules:
                yield from trees.predict(data.X, [folds[i].test for i in roots])
                continue
            for root, (i, lam) in enumerate(zip(roots, lambdas[some], strict=True)):
                rules = leaf_rules(trees.copies(np.array([root])))
                rules = post_prune(rules, data.take(folds[i].train), lam)
                yield predict_by_rules(rules, data.X[folds[i].test])

    def _pruned(
        self, grown: FlatTrees, data: Dataset, roots: Ints, rows: Sequence[Ints], lambdas: Floats
    ) -> FlatTrees:
        """Pruned copies of the trees at `roots`."""
        trees = grown.copies(roots)
        if not lambdas.any():
            return trees
        deque(self.prune(trees, data, rows, lambdas), maxlen=0)
        return trees.copies(np.arange(trees.n_trees))


def _size(fold: Fold, data: Dataset) -> int:
    width = max(len(data.features), data.outputs, _LEAST_WIDTH)
    return (len(fold.train) + len(fold.test)) * width
