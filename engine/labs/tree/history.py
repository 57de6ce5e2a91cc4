"""A tree's life: its splits, most informative first, then its cuts. Any step can be rebuilt."""

import heapq
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from engine.arrays import Floats, Ints, Mask
from engine.data.dataset import Dataset
from engine.models.tree import Tree
from engine.models.tree.flat_trees import FlatTrees, entropy
from engine.models.tree.gains import Gains

MOST_LISTED = 24  # attributes in the table of gains at a node


class Candidate(NamedTuple):
    """An attribute as it was scored at a node."""

    feature: int
    threshold: float  # NaN for a category
    gain: float
    ratio: float
    eligible: bool  # C4.5 passes over an attribute of less than average gain


@dataclass(frozen=True, eq=False)
class Cut:
    node: int
    raised: int  # the child that took the node's place, or -1 if the node became a leaf
    before: float  # errors, estimated or counted on the pruning rows; or bits
    after: float
    recounted: Ints  # the nodes that a raise gave new cases
    counts: Floats


@dataclass(frozen=True, eq=False)
class History:
    """Step 0 is one leaf. Each later step is one split or one cut, and the last is the result."""

    grown: FlatTrees
    splits: Ints  # nodes, in the order shown
    cuts: tuple[Cut, ...]
    tables: dict[int, Floats]  # node -> (attributes, the fields of Candidate), best first
    limit: int | None  # of its depth

    @classmethod
    def of(cls, learner: Tree, data: Dataset) -> Self:
        tables: dict[int, Floats] = {}

        def watch(nodes: Ints, gains: Gains, eligible: Mask) -> None:
            score = gains.ratio if learner.algorithm == "c4.5" else gains.gain
            best = np.lexsort([-score.round(6), ~eligible])[:, :MOST_LISTED]
            columns = (gains.threshold, gains.gain, gains.ratio, eligible)
            table = np.stack([best, *(np.take_along_axis(c, best, 1) for c in columns)], -1)
            tables.update(zip(nodes.tolist(), table, strict=True))

        growing, pruning = learner.divide(data, np.arange(len(data)))
        grown = learner.grower(learner.split_scorer(data), [growing], watch).grow()
        splits = best_first(grown, 0)
        cuts = tuple(_cuts(learner, deepcopy(grown), data, pruning))
        return cls(
            grown, splits, cuts, {node: tables[node] for node in splits.tolist()}, learner.depth
        )

    @property
    def last(self) -> int:
        return len(self.splits) + len(self.cuts) + 1

    @property
    def depth(self) -> int:
        """Of the tree before it is pruned."""
        return sum(1 for _ in self.grown.levels()) - 1

    def split_at(self, step: int) -> int | None:
        return int(self.splits[step - 1]) if 0 < step <= len(self.splits) else None

    def cut_at(self, step: int) -> Cut | None:
        return (
            self.cuts[step - len(self.splits) - 1] if len(self.splits) < step < self.last else None
        )

    def tree_at(self, step: int) -> FlatTrees:
        """Nodes keep their numbers from step to step."""
        if step <= len(self.splits):
            return partly_grown(self.grown, self.splits[:step])
        tree = deepcopy(self.grown)
        for cut in self.cuts[: step - len(self.splits)]:
            if cut.raised < 0:
                tree.width[cut.node] = 0
            else:
                tree.lift(np.array([cut.node]), np.array([cut.raised]))
                tree.counts[cut.recounted] = cut.counts
        return tree

    def origin(self, tree: FlatTrees, node: int) -> int:
        """Where the test now at `node` was grown: further down, if it has been raised."""
        return int(self._parents[tree.first[node]])

    def candidates(self, tree: FlatTrees, node: int) -> list[Candidate]:
        """What was scored when the test now at `node` was chosen, that test first."""
        table = self.tables[self.origin(tree, node)]
        rows = [Candidate(int(f), t, g, r, bool(on)) for f, t, g, r, on in table]
        return [
            row._replace(threshold=tree.threshold[node])
            if row.feature == tree.feature[node]
            else row
            for row in sorted(rows, key=lambda row: row.feature != tree.feature[node])
            if np.isfinite(row.gain)
        ]

    @cached_property
    def order(self) -> Ints:
        """The nodes of the grown tree from top to bottom, as an outline lists them."""
        listed, stack = [], [0]
        first, width = self.grown.first.tolist(), self.grown.width.tolist()
        while stack:
            listed.append(node := stack.pop())
            stack += reversed(range(first[node], first[node] + width[node]))
        return np.array(listed)

    @cached_property
    def places(self) -> dict[int, int]:
        """Each node's place in `order`."""
        return {node: place for place, node in enumerate(self.order.tolist())}

    @cached_property
    def _parents(self) -> Ints:
        return self.grown.parents()


def best_first(tree: FlatTrees, root: int) -> Ints:
    """A tree's inner nodes. Next comes the one within reach whose split gives most information."""
    inner, bits = tree.width.nonzero()[0], entropy(tree.counts) * tree.counts.sum(1)
    bits[inner] -= tree.over_children(bits, inner)
    listed, heap = [], [(0.0, root)] if tree.width[root] else []
    while heap:
        listed.append(node := heapq.heappop(heap)[1])
        for child in range(tree.first[node], tree.first[node] + tree.width[node]):
            if tree.width[child]:
                heapq.heappush(heap, (-bits[child], child))
    return np.array(listed, int)


def partly_grown(grown: FlatTrees, splits: Ints) -> FlatTrees:
    width = np.zeros_like(grown.width)
    width[splits] = grown.width[splits]
    return replace(grown, width=width)


def _cuts(learner: Tree, tree: FlatTrees, data: Dataset, rows: Ints) -> Iterator[Cut]:
    for cuts in learner.prune(tree, data, [rows], np.array([learner.lam], float)):
        columns = (cuts.node, cuts.raised, cuts.before, cuts.after)
        for node, raised, before, after in zip(*(c.tolist() for c in columns), strict=True):
            nodes = tree.reached(np.array([node])) if raised >= 0 else rows[:0]
            yield Cut(node, raised, before, after, nodes, tree.counts[nodes])
