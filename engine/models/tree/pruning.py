"""Pruning from the leaves up, for many trees together and in place."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats, Ints, Mask
from engine.data.dataset import Dataset
from engine.models.tree.flat_trees import Cases, FlatTrees, entropy, mistakes
from engine.models.tree.pessimistic_error import PessimisticError
from engine.models.tree.segments import EPSILON, add_up

MARGIN = 0.1 + EPSILON  # C4.5 takes the simpler choice unless it is this many errors worse


@dataclass(frozen=True, eq=False)
class Cuts:
    """Subtrees that went in one round, with the costs that decided it. Arrays are (cuts,)."""

    node: Ints
    raised: Ints  # the child that took the node's place, or -1 where the node became a leaf
    before: Floats
    after: Floats


def prune_reduced_error(
    trees: FlatTrees, data: Dataset, held_out: Cases, lambdas: Floats
) -> Iterator[Cuts]:
    """Make a leaf of each subtree that does no better than one on the held-out cases.

    Each leaf is charged (λ − 1)/2 errors, so λ = 1 is the textbook's rule.
    """
    arrived = trees.route(data.X, held_out, trees.counts.sum(1)).tally(data, len(trees))
    for nodes in reversed(list(trees.levels())):
        inner = nodes[trees.width[nodes] > 0]
        arrived[inner] = trees.over_children(arrived, inner)
    right, lam = arrived[np.arange(len(trees)), trees.chances().argmax(1)], lambdas[_owners(trees)]
    return _prune_by_cost(trees, arrived.sum(1) - right + (lam - 1) / 2, lam)


def prune_log_loss(trees: FlatTrees, data: Dataset, lambdas: Floats) -> Iterator[Cuts]:
    """Keep the subtrees that save more bits of log loss than their leaves cost.

    A leaf costs λ times the bits that name a test and state the leaf's chances. Unlike the error
    rate, this values a split that finds where a rare class is less rare.
    """
    owner, sizes = _owners(trees), trees.counts.sum(1)
    charge = np.log2(len(data.features) or 1) + data.outputs / 2 * np.log2(sizes[owner].clip(1))
    bits = sizes * entropy(trees.counts) + lambdas[owner] * charge
    return _prune_by_cost(trees, bits, lambdas[owner])


def _prune_by_cost(trees: FlatTrees, cost: Floats, lam: Floats) -> Iterator[Cuts]:
    """`cost` is each node's as a leaf, and is used up. A tree whose λ is 0 is left whole."""
    for nodes in reversed(list(trees.levels())):
        inner = nodes[trees.width[nodes] > 0]
        as_leaf, as_is = cost[inner], trees.over_children(cost, inner)
        cut = (as_leaf < as_is + EPSILON) & (lam[inner] > 0)
        cost[inner] = np.where(cut, as_leaf, as_is)
        trees.width[inner[cut]] = 0
        yield Cuts(inner[cut], np.full(cut.sum(), -1), as_is[cut], as_leaf[cut])


class PessimisticPruner:
    """C4.5's pruning: a subtree stays, becomes a leaf, or gives way to its largest branch.

    A node is judged once its children have been, and their cases then move up to it. A raised
    branch gets new cases, so it is judged again.
    """

    def __init__(self, trees: FlatTrees, data: Dataset, lambdas: Floats, raising: bool) -> None:
        self.trees, self.data, self.raising = trees, data, raising
        self.estimate, self.tree = PessimisticError.of(lambdas), _owners(trees)
        self.parent = trees.parents()
        self.waiting = (trees.width > 0) & (self.tree >= 0) & (lambdas[self.tree] > 0)
        self.cost = self._as_leaf(trees.counts, np.arange(len(trees)))
        self.incomplete = np.isnan(data.X).sum(1) > 0

    def prune(self, training: Cases) -> Iterator[Cuts]:
        trees = self.trees
        cases = trees.route(self.data.X, training[self.waiting[training.node] & self.raising])
        while len(waiting := self.waiting.nonzero()[0]):
            ready = self.waiting.copy()
            ready[self.parent[waiting[waiting >= trees.n_trees]]] = False
            nodes = ready.nonzero()[0]
            as_leaf = self._as_leaf(trees.counts[nodes], nodes)
            as_is, largest = trees.over_children(self.cost, nodes), self._largest_child(nodes)
            moving = ready[self.parent[cases.node]]
            below, cases = cases[moving], cases[~moving]
            here = self._move_up(below)
            as_branch = self._as_branch(nodes, largest, below, here, as_leaf)
            cut = as_leaf < np.minimum(as_is, as_branch) + MARGIN
            lifted = ~cut & (as_branch < as_is + MARGIN)
            self.cost[nodes], self.waiting[nodes] = np.where(cut, as_leaf, as_is), False
            trees.width[nodes[cut]] = 0
            if lifted.any():
                here = self._raise(nodes[lifted], largest[lifted], here)
            cases = Cases.join([cases, here[self.waiting[self.parent[here.node]]]])
            gone, after = cut | lifted, np.where(cut, as_leaf, as_branch)
            yield Cuts(nodes[gone], np.where(cut, -1, largest)[gone], as_is[gone], after[gone])

    def _as_leaf(self, counts: Floats, nodes: Ints) -> Floats:
        return self.estimate.errors(mistakes(counts), counts.sum(1), self.tree[nodes])

    def _largest_child(self, nodes: Ints) -> Ints:
        """Of equals, the last."""
        widths, children = self.trees.width[nodes], self.trees.children(nodes)
        starts, sizes = widths.cumsum() - widths, self.trees.counts[children].sum(1)
        large = sizes > np.maximum.reduceat(sizes, starts).repeat(widths) - EPSILON
        return np.maximum.reduceat(np.where(large, children, 0), starts)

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
        trees, size = self.trees, len(self.trees)
        tried = trees.width[largest] > 0
        if not self.raising or not tried.any():
            return as_leaf if self.raising else np.full(len(nodes), np.inf)
        raised: Ints = np.full(size, -1)
        raised[nodes[tried]] = largest[tried]
        # The raised branch's own cases stay put, unless missing values must be shared anew.
        anew = np.zeros(size, bool)
        anew[here.node[self.incomplete[here.row]]] = True
        parent = self.parent[below.node]
        from_siblings: Mask = raised[parent] != below.node
        others = below.at(parent)[from_siblings & ~anew[parent]]
        sent = Cases.join([others, here[anew[here.node]]])
        sent = sent[raised[sent.node] >= 0]
        arrived = trees.route(self.data.X, sent.at(raised[sent.node]))
        tallies = arrived.tally(self.data, size)
        leaves = np.bincount(arrived.node, minlength=size).nonzero()[0]
        top = self._top(leaves, raised >= 0)
        kept = ~anew[top]
        counts = tallies[leaves] + np.where(kept[:, None], trees.counts[leaves], 0)
        rise = self._as_leaf(counts, leaves) - np.where(kept, self.cost[leaves], 0)
        as_raised = np.where(anew[nodes], 0, self.cost[largest]) + add_up(top, rise, size)[nodes]
        return np.where(tried, as_raised, as_leaf)

    def _top(self, nodes: Ints, marked: Mask) -> Ints:
        """The marked ancestor of each node."""
        while not (found := marked[nodes]).all():
            nodes = np.where(found, nodes, self.parent[nodes])
        return nodes

    def _raise(self, nodes: Ints, raised: Ints, cases: Cases) -> Cases:
        """Put the raised branches in the nodes' places, and send the nodes' cases down them."""
        trees = self.trees
        trees.lift(nodes, raised)
        self.parent[trees.children(nodes)] = nodes.repeat(trees.width[nodes])
        sent = np.isin(cases.node, nodes)
        arrived = trees.recount(self.data, cases[sent], nodes)
        changed = trees.reached(nodes)
        self.cost[changed] = self._as_leaf(trees.counts[changed], changed)
        self.waiting[changed] = trees.width[changed] > 0
        return Cases.join([cases[~sent], arrived])


def _owners(trees: FlatTrees) -> Ints:
    """(nodes,): the tree that each node belongs to, or -1 if it has been cut off."""
    owner, tree = np.full(len(trees), -1), np.arange(trees.n_trees)
    for nodes in trees.levels():
        owner[nodes], tree = tree, tree.repeat(trees.width[nodes])
    return owner
