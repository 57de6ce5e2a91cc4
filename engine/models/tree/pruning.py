"""Pruning from the leaves up, for all the trees of a forest together and in place."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats, Ints, Mask
from engine.data.dataset import Dataset
from engine.models.tree.forest import Cases, Forest, mistakes
from engine.models.tree.pessimism import Pessimism
from engine.models.tree.runs import EPSILON, add_up

MARGIN = 0.1 + EPSILON  # C4.5 takes the simpler choice unless it is this many errors worse


@dataclass(frozen=True, eq=False)
class Cuts:
    """Subtrees that went in one round, with the errors that decided it. Arrays are (cuts,)."""

    node: Ints
    raised: Ints  # the child that took the node's place, or -1 where the node became a leaf
    before: Floats
    after: Floats


def prune_reduced_error(
    forest: Forest, data: Dataset, held_out: Cases, lambdas: Floats
) -> Iterator[Cuts]:
    """Make a leaf of each subtree that does no better than one on the held-out cases.

    Each leaf is charged (λ − 1)/2 errors, so λ = 1 is the textbook's rule.
    """
    arrived = forest.route(data.X, held_out, forest.counts.sum(1)).tally(data, len(forest))
    label, lam = forest.chances().argmax(1), lambdas[_owners(forest)]
    cost = np.zeros(len(forest))
    for nodes in reversed(list(forest.levels())):
        inner = nodes[forest.width[nodes] > 0]
        arrived[inner] = forest.over_children(arrived, inner)
        cost[nodes] = arrived[nodes].sum(1) - arrived[nodes, label[nodes]] + (lam[nodes] - 1) / 2
        as_leaf, as_is = cost[inner], forest.over_children(cost, inner)
        cut = (as_leaf < as_is + EPSILON) & (lam[inner] > 0)
        cost[inner] = np.where(cut, as_leaf, as_is)
        forest.width[inner[cut]] = 0
        yield Cuts(inner[cut], np.full(cut.sum(), -1), as_is[cut], as_leaf[cut])


class PessimisticPruner:
    """C4.5's pruning: a subtree stays, becomes a leaf, or gives way to its largest branch.

    A node is judged once its children have been, and their cases then move up to it. A raised
    branch gets new cases, so it is judged again.
    """

    def __init__(self, forest: Forest, data: Dataset, lambdas: Floats, raising: bool) -> None:
        self.forest, self.data, self.raising = forest, data, raising
        self.pessimism, self.tree = Pessimism.of(lambdas), _owners(forest)
        self.parent = forest.parents()
        self.waiting = (forest.width > 0) & (self.tree >= 0) & (lambdas[self.tree] > 0)
        self.cost = self._as_leaf(forest.counts, np.arange(len(forest)))
        self.incomplete = np.isnan(data.X).sum(1) > 0

    def prune(self, training: Cases) -> Iterator[Cuts]:
        forest = self.forest
        cases = forest.route(self.data.X, training[self.waiting[training.node] & self.raising])
        while len(waiting := self.waiting.nonzero()[0]):
            ready = self.waiting.copy()
            ready[self.parent[waiting[waiting >= forest.trees]]] = False
            nodes = ready.nonzero()[0]
            as_leaf = self._as_leaf(forest.counts[nodes], nodes)
            as_is, largest = forest.over_children(self.cost, nodes), self._largest_child(nodes)
            moving = ready[self.parent[cases.node]]
            below, cases = cases[moving], cases[~moving]
            here = self._move_up(below)
            as_branch = self._as_branch(nodes, largest, below, here, as_leaf)
            cut = as_leaf < np.minimum(as_is, as_branch) + MARGIN
            lifted = ~cut & (as_branch < as_is + MARGIN)
            self.cost[nodes], self.waiting[nodes] = np.where(cut, as_leaf, as_is), False
            forest.width[nodes[cut]] = 0
            if lifted.any():
                here = self._raise(nodes[lifted], largest[lifted], here)
            cases = Cases.join([cases, here[self.waiting[self.parent[here.node]]]])
            gone, after = cut | lifted, np.where(cut, as_leaf, as_branch)
            yield Cuts(nodes[gone], np.where(cut, -1, largest)[gone], as_is[gone], after[gone])

    def _as_leaf(self, counts: Floats, nodes: Ints) -> Floats:
        return self.pessimism.errors(mistakes(counts), counts.sum(1), self.tree[nodes])

    def _largest_child(self, nodes: Ints) -> Ints:
        """Of equals, the last."""
        widths, children = self.forest.width[nodes], self.forest.children(nodes)
        starts, sizes = widths.cumsum() - widths, self.forest.counts[children].sum(1)
        large = sizes > np.maximum.reduceat(sizes, starts).repeat(widths) - EPSILON
        return np.maximum.reduceat(children * large, starts)

    def _move_up(self, cases: Cases) -> Cases:
        """The cases at their parents, where the parts of a divided row come together again."""
        cases, divided = cases.at(self.parent[cases.node]), cases.weight < 1
        if not divided.any():
            return cases
        parts, rows = cases[divided], len(self.data)
        keys, which = np.unique(parts.node * rows + parts.row, return_inverse=True)
        merged = Cases(keys % rows, keys // rows, add_up(which, parts.weight))
        return Cases.join([cases[~divided], merged])

    def _as_branch(
        self, nodes: Ints, largest: Ints, below: Cases, here: Cases, as_leaf: Floats
    ) -> Floats:
        """The estimate for each node if its largest child took all of its cases."""
        forest, size = self.forest, len(self.forest)
        tried = forest.width[largest] > 0
        if not self.raising or not tried.any():
            return as_leaf if self.raising else np.full(len(nodes), np.inf)
        heir: Ints = np.full(size, -1)
        heir[nodes[tried]] = largest[tried]
        # The heir's own cases stay where they are, unless missing values must be shared anew.
        anew = np.zeros(size, bool)
        anew[here.node[self.incomplete[here.row]]] = True
        parent = self.parent[below.node]
        strangers: Mask = heir[parent] != below.node
        others = below.at(parent)[strangers & ~anew[parent]]
        sent = Cases.join([others, here[anew[here.node]]])
        sent = sent[heir[sent.node] >= 0]
        arrived = forest.route(self.data.X, sent.at(heir[sent.node]))
        tallies = arrived.tally(self.data, size)
        leaves = np.bincount(arrived.node, minlength=size).nonzero()[0]
        top = self._top(leaves, heir >= 0)
        kept = ~anew[top]
        counts = tallies[leaves] + forest.counts[leaves] * kept[:, None]
        change = add_up(top, self._as_leaf(counts, leaves) - self.cost[leaves] * kept, size)
        return np.where(tried, self.cost[largest] * ~anew[nodes] + change[nodes], as_leaf)

    def _top(self, nodes: Ints, marked: Mask) -> Ints:
        """The marked ancestor of each node."""
        while not (found := marked[nodes]).all():
            nodes = np.where(found, nodes, self.parent[nodes])
        return nodes

    def _raise(self, nodes: Ints, heirs: Ints, cases: Cases) -> Cases:
        """Put the heirs in the nodes' places, and send the nodes' cases down them."""
        forest = self.forest
        forest.lift(nodes, heirs)
        self.parent[forest.children(nodes)] = nodes.repeat(forest.width[nodes])
        sent = np.isin(cases.node, nodes)
        arrived = forest.recount(self.data, cases[sent], nodes)
        changed = forest.reached(nodes)
        self.cost[changed] = self._as_leaf(forest.counts[changed], changed)
        self.waiting[changed] = forest.width[changed] > 0
        return Cases.join([cases[~sent], arrived])


def _owners(forest: Forest) -> Ints:
    """(nodes,): the tree that each node belongs to, or -1 if it has been cut off."""
    owner, tree = np.full(len(forest), -1), np.arange(forest.trees)
    for nodes in forest.levels():
        owner[nodes], tree = tree, tree.repeat(forest.width[nodes])
    return owner
