"""The information gained by each attribute at many nodes at once."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Floats, Ints
from engine.data.dataset import Dataset
from engine.models.tree.flat_trees import Cases
from engine.models.tree.segments import (
    EPSILON,
    add_up,
    blocks,
    first_best,
    running_sums,
    stable_order,
    xlogx,
)

BLOCK = 2**16  # values handled at a time, so that the work stays in the cache
# C4.5 wants this share of a node's cases, per class, on each side of a cut; but never more than:
_LEAST_SIDE, _MOST_REQUIRED = 0.1, 25


@dataclass(frozen=True, eq=False)
class Columns:
    """A data set's inputs, laid out for growing. Ranks only sort: no tree learns from them."""

    data: Dataset

    @cached_property
    def levels(self) -> Ints:
        """(features,): how many values a category has; 0 for a number."""
        features = self.data.features
        return np.array([0 if f.levels is None else max(len(f.levels), 1) for f in features], int)

    @cached_property
    def numbers(self) -> Ints:
        return (self.levels == 0).nonzero()[0]

    @cached_property
    def categories(self) -> Ints:
        return self.levels.nonzero()[0]

    @cached_property
    def values(self) -> Floats:
        """(numbers, rows)"""
        return np.ascontiguousarray(self.data.X.T[self.numbers], float)

    @cached_property
    def order(self) -> Ints:
        """(numbers, rows): the rows by rising value, with missing values last."""
        return self.values.argsort(1)

    @cached_property
    def ranks(self) -> Ints:
        """(numbers, rows): each row's place in `order`."""
        ranks = np.empty_like(self.order)
        np.put_along_axis(ranks, self.order, np.arange(len(self.data)), 1)
        return ranks

    @cached_property
    def sorted(self) -> Floats:
        """(numbers, rows): the values in `order`."""
        return _along(self.values, self.order)

    @cached_property
    def codes(self) -> Ints:
        """(rows, categories): each value's place among all levels. Missing is one past them."""
        values, levels = self.data.X[:, self.categories], self.levels[self.categories]
        codes = np.where(np.isnan(values), levels.sum(), values + levels.cumsum() - levels)
        return codes.astype(np.intp, order="C")

    @cached_property
    def labels(self) -> Ints:
        """Classes in the smallest type, which numpy sorts by radix."""
        return self.data.y.astype(np.min_scalar_type(self.data.outputs))


@dataclass(frozen=True, eq=False)
class Gains:
    """Each array is (nodes, features). Information is in bits per case."""

    gain: Floats  # -inf where the attribute offers no split
    split_information: Floats  # the entropy of the branches themselves
    threshold: Floats  # midway between two values; NaN for a category

    @property
    def ratio(self) -> Floats:
        return self.gain / self.split_information.clip(EPSILON**2)


@dataclass(frozen=True, eq=False)
class SplitScorer:
    """Scores the attributes. Cases come sorted by node, and the nodes are numbered from 0."""

    columns: Columns
    min_cases: int
    c45: bool

    def gains_at(self, cases: Cases, resolution: Floats) -> Gains:
        """`resolution` is (nodes, numbers): the gap that two values need for a cut between them."""
        columns, lengths = self.columns, np.bincount(cases.node)
        numbers, categories = columns.numbers, columns.categories
        table = np.full((3, len(lengths), len(columns.levels)), np.nan)
        costs = lengths * len(columns.levels) + columns.levels.sum() * columns.data.outputs
        bounds = np.append(0, lengths.cumsum())
        for nodes in blocks(costs, 4 * BLOCK):
            part = cases[bounds[nodes.start] : bounds[nodes.stop]]
            part = part.at(part.node - nodes.start)
            if len(categories):
                table[:2, nodes, categories] = self._categories(part, nodes.stop - nodes.start)
            for some in blocks(np.full(len(numbers), len(part)), BLOCK):
                cuts = self._numbers(part, lengths[nodes], some, resolution[nodes, some].T)
                table[:, nodes, numbers[some]] = cuts.transpose(0, 2, 1)
        return Gains(*table)

    def _categories(self, cases: Cases, nodes: int) -> Floats:
        """(2, nodes, categories): gain and split information, with one branch for each value."""
        columns, classes = self.columns, self.columns.data.outputs
        levels = columns.levels[columns.categories]
        starts, slots = levels.cumsum() - levels, levels.sum() + 1
        cells = columns.codes[cases.row]
        cells += ((columns.data.y[cases.row] * nodes + cases.node) * slots)[:, None]
        counts = add_up(cells.ravel(), cases.weight.repeat(len(levels)), classes * nodes * slots)
        counts = counts.reshape(classes, nodes, slots)[..., :-1]
        branches, by_class = counts.sum(0), np.add.reduceat(counts, starts, 2)
        known, total = by_class.sum(0), add_up(cases.node, cases.weight)[:, None]
        sizes = np.add.reduceat(xlogx(branches), starts, 1)
        before = xlogx(known) - xlogx(by_class).sum(0)
        after = sizes - np.add.reduceat(xlogx(counts).sum(0), starts, 1)
        large = np.add.reduceat(branches > self.min_cases - EPSILON, starts, 1, dtype=int)
        gain = np.where(large >= 2, (before - after) / total, -np.inf)
        return np.array([gain, (xlogx(total) - sizes - xlogx(total - known)) / total])

    def _numbers(self, cases: Cases, lengths: Ints, some: slice, resolution: Floats) -> Floats:
        """(3, some numbers, nodes): gain, split information and threshold of the best cut."""
        values, order = self._sort(cases, some)
        starts = lengths.cumsum() - lengths
        lacking = np.isnan(values[:, starts + lengths - 1]).any()
        if lacking or cases.weight.min() < 1:
            weights = cases.weight.take(order) * ~np.isnan(values)
        else:  # all that depends on weights alone is then worked out once for all features
            weights = cases.weight[None]
        below, known = running_sums(weights, lengths)
        above = known.repeat(lengths, 1) - below
        bits = self._purity(cases, order, weights)
        bits += xlogx(known).repeat(lengths, 1) - xlogx(below) - xlogx(above)

        least = np.full_like(known, self.min_cases)
        if self.c45:
            share = _LEAST_SIDE * known / self.columns.data.outputs
            least = np.maximum(least, np.minimum(share, _MOST_REQUIRED))
        allowed = np.zeros(values.shape, bool)
        gap = resolution[:, :1]
        if np.ptp(resolution, 1).any():  # it differs from tree to tree
            gap = resolution.repeat(lengths, 1)[:, :-1]
        np.less(values[:, :-1] + gap, values[:, 1:], out=allowed[:, :-1])
        allowed &= np.minimum(below, above) > least.repeat(lengths, 1) - EPSILON

        total = np.add.reduceat(cases.weight, starts)
        bits /= total.repeat(lengths)
        scores = np.where(allowed, bits, -np.inf).ravel()
        best = first_best(scores, np.tile(lengths, len(values))).reshape(len(values), -1)
        gain = scores[best]
        if self.c45:  # naming one of several thresholds costs bits too
            gain -= np.log2(np.add.reduceat(allowed, starts, 1, dtype=int).clip(1)) / total
            gain[gain < EPSILON] = -np.inf
        left = below.take(best, mode="wrap")
        split_information = xlogx(total) - xlogx(left) - xlogx(known - left) - xlogx(total - known)
        low, high = values.take(best), values.take(best + 1, mode="clip")
        middle = low / 2 + high / 2
        return np.array([gain, split_information / total, np.where(middle < high, middle, low)])

    def _sort(self, cases: Cases, some: slice) -> tuple[Floats, Ints]:
        """(some numbers, cases): each node's values in rising order, and whose they are."""
        rows = len(self.columns.data)
        ranks = self.columns.ranks[some].take(cases.row, 1)
        order = stable_order(ranks + cases.node * rows, (cases.node[-1] + 1) * rows)
        return _along(self.columns.sorted[some], _along(ranks, order)), order

    def _purity(self, cases: Cases, order: Ints, weights: Floats) -> Floats:
        """After each case, how much a cut adds to Σ w·log w over the classes of the branches.

        Moving one case across the cut changes only its own class's terms, so the cost does not
        grow with the number of classes. A node's changes add up to 0, so one sum serves all nodes.
        """
        labels = self.columns.labels[cases.row]
        by_class = labels.take(order).argsort(1, kind="stable")
        by_class += np.arange(len(order))[:, None] * len(cases)
        lengths = np.bincount(labels * (cases.node[-1:] + 1) + cases.node)
        lengths = lengths[lengths > 0]
        below, known = running_sums(weights.take(by_class[: len(weights)]), lengths)
        terms = xlogx(below) + xlogx(known.repeat(lengths, 1) - below)
        terms -= xlogx(known).repeat(lengths, 1)
        changes = np.empty(order.shape)
        changes.ravel()[by_class] = np.diff(terms, prepend=0)
        return changes.cumsum(1)


def _along(table: NDArray[Any], places: Ints) -> NDArray[Any]:
    """As `np.take_along_axis` on the last of two axes, at a fraction of its cost."""
    return table.take(places + np.arange(len(table))[:, None] * table.shape[1])
