"""Trees as flat arrays, and the way that cases travel down them. Nothing here recurses."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from engine.arrays import TINY, Floats, Ints, Mask
from engine.data.dataset import Dataset
from engine.models.tree.segments import EPSILON, add_up, spans, xlogx

_ROUTED = 2**22  # values, of the rows that go down the trees together
_LEAST = 64  # rows at a time, and values that a row counts as


@dataclass(frozen=True, eq=False)
class Cases:
    """Rows at nodes. A row that lacks a tested value goes on as several cases of less weight."""

    row: Ints
    node: Ints
    weight: Floats

    @classmethod
    def at_roots(cls, rows: Sequence[Ints]) -> Self:
        """Whole cases: the i-th set of rows at the root of the i-th tree."""
        row = np.concatenate(rows).astype(np.intp, copy=False)
        return cls(row, np.arange(len(rows)).repeat([len(r) for r in rows]), np.ones(len(row)))

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        columns = zip(*[(part.row, part.node, part.weight) for part in parts], strict=True)
        return cls(*map(np.concatenate, columns))

    def __len__(self) -> int:
        return len(self.row)

    def __getitem__(self, which: Ints | Mask | slice) -> "Cases":
        if isinstance(which, np.ndarray) and which.dtype == bool:
            which = which.nonzero()[0]  # once, where a mask would be searched for each column
        return Cases(self.row[which], self.node[which], self.weight[which])

    def at(self, node: Ints) -> "Cases":
        return Cases(self.row, node, self.weight)

    def tally(self, data: Dataset, nodes: int) -> Floats:
        """(nodes, classes): the weight of each class at each node."""
        cells = self.node * data.outputs + data.y[self.row]
        counts = add_up(cells, self.weight, nodes * data.outputs)
        return counts.reshape(nodes, data.outputs)


@dataclass(frozen=True, eq=False)
class FlatTrees:
    """Any number of trees. The first nodes are their roots, and siblings lie side by side."""

    n_trees: int
    feature: Ints  # (nodes,): what a node tests
    threshold: Floats  # (nodes,): values up to it take the first branch; NaN for a category
    first: Ints  # (nodes,): the first child
    width: Ints  # (nodes,): the number of children, 0 at a leaf
    counts: Floats  # (nodes, classes): the training cases that arrive

    def __len__(self) -> int:
        return len(self.width)

    def children(self, nodes: Ints) -> Ints:
        return spans(self.first[nodes], self.width[nodes])

    def levels(self, tops: Ints | None = None) -> Iterator[Ints]:
        """The nodes at each depth, from the roots or from `tops`. Pruned nodes are not reached."""
        nodes = np.arange(self.n_trees) if tops is None else tops
        while len(nodes):
            yield nodes
            nodes = self.children(nodes)

    def reached(self, tops: Ints | None = None) -> Ints:
        return np.concatenate(list(self.levels(tops)))

    def parents(self) -> Ints:
        """(nodes,): the parent of each node that can be reached. A root is its own."""
        parent, nodes = np.arange(len(self)), self.reached()
        parent[nodes[self.n_trees :]] = nodes.repeat(self.width[nodes])
        return parent

    def summed(self, values: Floats) -> Floats:
        """(nodes,): the sum of `values` over the leaves under each node."""
        sums = values.astype(float)
        for nodes in reversed(list(self.levels())):
            inner = nodes[self.width[nodes] > 0]
            sums[inner] = self.over_children(sums, inner)
        return sums

    def over_children(self, values: Floats, inner: Ints) -> Floats:
        widths = self.width[inner]
        return np.add.reduceat(values[self.children(inner)], widths.cumsum() - widths)

    def copies(self, roots: Ints) -> "FlatTrees":
        """These trees, repeats included, without the nodes that were pruned."""
        nodes = self.reached(roots)
        width = self.width[nodes]
        first = len(roots) + width.cumsum() - width
        tests = self.feature[nodes], self.threshold[nodes]
        return FlatTrees(len(roots), *tests, first, width, self.counts[nodes])

    def lift(self, nodes: Ints, children: Ints) -> None:
        """Put each child's test and branches in its parent's place."""
        for column in (self.feature, self.threshold, self.first, self.width):
            column[nodes] = column[children]

    def descend(self, X: Floats, cases: Cases, sizes: Floats | None = None) -> Cases:
        """Move cases from inner nodes to their children.

        A case without the tested value is shared among the branches in proportion to `sizes`,
        or else to the weight of the cases here that have it.
        """
        values = X[cases.row, self.feature[cases.node]]
        threshold, lacking = self.threshold[cases.node], np.isnan(values)
        branch = np.where(np.isnan(threshold), values, values > threshold)
        moved = cases.at(self.first[cases.node] + np.fmax(branch, 0).astype(np.intp))
        if not lacking.any():
            return moved
        known, unknown = moved[~lacking], cases[lacking]
        if sizes is None:
            sizes = add_up(known.node, known.weight, (self.first + self.width).max())
        widths, children = self.width[unknown.node], self.children(unknown.node)
        whose, share = np.arange(len(unknown)).repeat(widths), sizes[children]
        share /= np.maximum(add_up(whose, share), TINY)[whose]
        parts = Cases(unknown.row[whose], children, unknown.weight[whose] * share)
        return Cases.join([known, parts[share > EPSILON]])

    def route(self, X: Floats, cases: Cases, sizes: Floats | None = None) -> Cases:
        """Move cases all the way down to leaves."""
        arrived = []
        while (inner := self.width[cases.node] > 0).any():
            arrived.append(cases[~inner])
            cases = self.descend(X, cases[inner], sizes)
        return Cases.join([*arrived, cases])

    def recount(self, data: Dataset, cases: Cases, tops: Ints) -> Cases:
        """Make `cases`, now at `tops`, the training cases of those subtrees, and route them."""
        arrived = self.route(data.X, cases)
        tallies = arrived.tally(data, len(self))
        for nodes in reversed(list(self.levels(tops))):
            inner = nodes[self.width[nodes] > 0]
            self.counts[nodes] = tallies[nodes]
            self.counts[inner] = self.over_children(self.counts, inner)
        return arrived

    def chances(self) -> Floats:
        """(nodes, classes): what each node predicts. An empty one answers as its parent does."""
        empty = self.counts.sum(1, keepdims=True) < EPSILON
        counts = self.counts
        if empty.any():
            counts = np.where(empty, counts[self.parents()], counts)
        return counts / np.maximum(counts.sum(1, keepdims=True), TINY)

    def predict(self, X: Floats, rows: Sequence[Ints]) -> list[Floats]:
        """For each tree, (rows, classes): the chance of each class for its own rows of X."""
        cases, chances, sizes = Cases.at_roots(rows), self.chances(), self.counts.sum(1)
        answers = np.empty((len(cases), chances.shape[1]))
        # A row takes room for its values and, if some are missing, for each leaf that it reaches.
        room = max(X.shape[1], _LEAST, len(self) // self.n_trees // 4 if np.isnan(X).any() else 0)
        step = max(_ROUTED // room, _LEAST)
        for start in range(0, len(cases), step):
            part = cases[start : start + step]
            asked = Cases(np.arange(len(part)), part.node, part.weight)
            ends = self.route(X[part.row], asked, sizes)
            for k, chance in enumerate(chances.T):
                votes = ends.weight * chance[ends.node]
                answers[start : start + step, k] = add_up(ends.row, votes, len(part))
        return np.split(answers, np.cumsum([len(each) for each in rows[:-1]], dtype=int))

    def answer(self, X: Floats) -> Floats:
        """(rows, classes): what the first tree predicts."""
        return self.predict(X, [np.arange(len(X))])[0]


def mistakes(counts: Floats) -> Floats:
    """The weight outside the commonest class, along the last axis."""
    return counts.sum(-1) - counts.max(-1)


def entropy(counts: Floats) -> Floats:
    """Bits for each case, along the last axis."""
    return np.abs(xlogx(counts / counts.sum(-1, keepdims=True).clip(TINY)).sum(-1))
