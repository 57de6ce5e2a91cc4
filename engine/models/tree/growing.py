"""Growing many trees together, one level at a time."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.arrays import Floats, Ints, Mask
from engine.models.tree.flat_trees import Cases, FlatTrees, mistakes
from engine.models.tree.gains import Gains, SplitScorer
from engine.models.tree.segments import EPSILON, first_best, stable_order

RESOLUTION = 1e-5  # C4.5 makes no cut between values this close
SLACK = 1e-3  # and allows this much when it compares gains with their average, or errors
MANY_VALUES = 0.3  # for each row: C4.5 leaves such a category out of the average gain
_ERASED = 0.9  # a column with this share of its gaps under the resolution is in very small units

# Told of each level: which of its nodes were scored, their gains, and the eligible attributes.
Watcher = Callable[[Ints, Gains, Mask], None]


@dataclass(frozen=True, eq=False)
class Grower:
    """Grows one tree on each set of rows."""

    scorer: SplitScorer
    rows: Sequence[Ints]
    watch: Watcher | None = None
    depth: int | None = None  # the most tests on the way to a leaf
    collapse: bool = True  # whether C4.5 then removes the subtrees that mend no training error

    def grow(self) -> FlatTrees:
        data = self.scorer.columns.data
        cases, tree = Cases.at_roots(self.rows), np.arange(len(self.rows))
        levels, owners, done = list[FlatTrees](), [], 0
        while len(tree):
            is_last = len(levels) == self.depth
            level = self._split(cases, tree, cases.tally(data, len(tree)), done, is_last)
            done += len(level)
            levels.append(level)
            owners.append(tree)
            tree = tree.repeat(level.width)
            cases = cases[level.width[cases.node] > 0]
            cases = _next_level(level, data.X, cases)
        trees = _stack(levels)
        if self.scorer.c45:
            if self.collapse:
                _collapse(trees)
            self._snap_thresholds(trees, np.concatenate(owners))
        return trees

    def gains_at(self, cases: Cases, tree: Ints) -> tuple[Gains, Mask]:
        """The gains at nodes of these trees, and which attributes are eligible."""
        gains = self.scorer.gains_at(cases, self._resolution[tree])
        usable = np.isfinite(gains.gain)
        if not self.scorer.c45:
            return gains, usable
        counted = usable & self._counted[tree]
        voters = counted.sum(1, keepdims=True)
        average = gains.gain.sum(1, keepdims=True, where=counted) / voters.clip(1)
        return gains, (voters > 0) & (gains.gain >= average - SLACK) & (gains.ratio > EPSILON)

    def _split(
        self, cases: Cases, tree: Ints, counts: Floats, done: int, is_last: bool
    ) -> FlatTrees:
        """One level's nodes with their tests. `done` nodes precede it; children count from 0."""
        levels, nodes = self.scorer.columns.levels, len(tree)
        feature, width = np.zeros((2, nodes), np.intp)
        threshold = np.full(nodes, np.nan)
        large = counts.sum(1) > 2 * self.scorer.min_cases - EPSILON
        impure = large & (mistakes(counts) > EPSILON)
        if impure.any() and len(levels) and not is_last:
            cases = cases[impure[cases.node]]
            gains, eligible = self.gains_at(
                cases.at((impure.cumsum() - 1)[cases.node]), tree[impure]
            )
            if self.watch:
                self.watch(done + impure.nonzero()[0], gains, eligible)
            scores = np.where(eligible, gains.ratio if self.scorer.c45 else gains.gain, -np.inf)
            best = first_best(scores.ravel(), np.full(len(scores), len(levels)))
            feature[impure], threshold[impure] = best % len(levels), gains.threshold.take(best)
            branches = np.where(levels, levels, 2)[feature[impure]]
            width[impure] = np.where(eligible.take(best), branches, 0)
        return FlatTrees(nodes, feature, threshold, width.cumsum() - width, width, counts)

    @cached_property
    def _counted(self) -> Mask:
        """(trees, features): the attributes whose gains make up the average."""
        sizes = np.array([len(rows) for rows in self.rows])[:, None]
        few = self.scorer.columns.levels < MANY_VALUES * sizes - EPSILON
        return few | ~few.any(1, keepdims=True)

    @cached_property
    def _resolution(self) -> Floats:
        """(trees, numbers): C4.5's least gap, waived for a column that it would all but erase."""
        columns = self.scorer.columns
        gap = RESOLUTION if self.scorer.c45 else 0.0
        resolution = np.full((len(self.rows), len(columns.numbers)), gap)
        fine = _share_of_fine_gaps(columns.sorted).nonzero()[0]
        every, order = columns.sorted[fine], columns.order[fine]
        for tree, rows in enumerate(self.rows if len(fine) else ()):
            used = np.bincount(rows, minlength=len(columns.data)) > 0
            values = every[used[order]].reshape(len(fine), -1)
            resolution[tree, fine[_share_of_fine_gaps(values) > _ERASED]] = 0
        return resolution

    def _snap_thresholds(self, trees: FlatTrees, tree: Ints) -> None:
        """Lower each threshold to a value that occurs in its tree's training rows."""
        columns, cases = self.scorer.columns, Cases.at_roots(self.rows)
        rows, tested = len(columns.data), np.where(trees.width > 0, trees.feature, -1)
        for number in np.isin(columns.numbers, tested).nonzero()[0]:
            nodes, values = (tested == columns.numbers[number]).nonzero()[0], columns.sorted[number]
            middle = trees.threshold[nodes]
            near = np.where(self._resolution[tree[nodes], number], _just_above(middle), middle)
            seen = cases.node * rows + columns.ranks[number].take(cases.row)
            seen = seen[stable_order(seen, trees.n_trees * rows)]
            beyond = tree[nodes] * rows + values.searchsorted(near, "right")
            trees.threshold[nodes] = values[seen[seen.searchsorted(beyond) - 1] % rows]


def _just_above(values: Floats) -> Floats:
    """The largest numbers less than EPSILON higher: 0.2 must count as midway from 0.1 to 0.3."""
    above = values + EPSILON
    return np.where(above - values < EPSILON, above, np.nextafter(above, -np.inf))


def _share_of_fine_gaps(values: Floats) -> Floats:
    distinct = values[:, :-1] < values[:, 1:]
    fine = distinct & (values[:, :-1] + RESOLUTION >= values[:, 1:])
    return fine.sum(1) / distinct.sum(1).clip(1)


def _next_level(level: FlatTrees, X: Floats, cases: Cases) -> Cases:
    cases = level.descend(X, cases)
    return cases[stable_order(cases.node, level.width.sum())]


def _stack(levels: list[FlatTrees]) -> FlatTrees:
    columns = zip(*((f.feature, f.threshold, f.width, f.counts) for f in levels), strict=True)
    feature, threshold, width, counts = map(np.concatenate, columns)
    roots = len(levels[0])
    return FlatTrees(roots, feature, threshold, roots + width.cumsum() - width, width, counts)


def _collapse(trees: FlatTrees) -> None:
    """Remove the subtrees that get no more training cases right than a leaf would."""
    errors = mistakes(trees.counts)
    trees.width[trees.summed(errors) >= errors - SLACK] = 0
