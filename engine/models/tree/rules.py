"""Rules: one for each leaf of a tree, then post-pruned into an ordered list that predicts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Floats, Ints, Mask
from engine.data.dataset import Dataset, Feature
from engine.models.tree.flat_trees import FlatTrees
from engine.models.tree.pessimistic_error import PessimisticError
from engine.models.tree.segments import blocks

Bits = NDArray[np.uint64]  # sets of rows, 64 to a word
_BLOCK = 2**17  # words handled at a time, so that the work stays in the cache


class Condition(NamedTuple):
    feature: int
    relation: Literal["=", "<=", ">"]
    value: float

    def holds(self, X: Floats) -> Mask:
        """A missing value meets no condition."""
        compare = {"=": np.equal, "<=": np.less_equal, ">": np.greater}[self.relation]
        return compare(X[:, self.feature], self.value)

    def show(self, features: Sequence[Feature]) -> str:
        feature = features[self.feature]
        value = feature.show(self.value) if self.relation == "=" else f"{self.value:.15g}"
        return f"{feature.name} {self.relation} {value}"


@dataclass(frozen=True, eq=False)
class Rule:
    conditions: tuple[Condition, ...]
    chances: Floats  # (classes,)
    coverage: float  # training cases

    @property
    def label(self) -> int:
        return int(self.chances.argmax())

    @property
    def accuracy(self) -> float:
        """On the cases that it covers; NaN if there are none."""
        return float(self.chances.max()) if self.coverage else np.nan

    def show(self, features: Sequence[Feature], classes: Sequence[str]) -> str:
        tests = " and ".join(condition.show(features) for condition in self.conditions)
        return f"{f'if {tests} then' if tests else 'otherwise'} {classes[self.label]}"


def branches(tree: FlatTrees, node: int) -> Iterator[tuple[int, Condition]]:
    """Each child of a node, with the condition that leads to it."""
    feature, threshold = int(tree.feature[node]), float(tree.threshold[node])
    for branch in range(tree.width[node]):
        child = int(tree.first[node]) + branch
        if np.isnan(threshold):
            yield child, Condition(feature, "=", branch)
        else:
            yield child, Condition(feature, ">" if branch else "<=", threshold)


def leaf_rules(tree: FlatTrees) -> list[Rule]:
    """The rules of a single tree, from its first leaf to its last."""
    chances, sizes = tree.chances(), tree.counts.sum(1).tolist()
    rules: list[Rule] = []
    stack: list[tuple[int, tuple[Condition, ...]]] = [(0, ())]
    while stack:
        node, path = stack.pop()
        if not tree.width[node]:
            rules.append(Rule(path, chances[node], sizes[node]))
        for child, condition in reversed(list(branches(tree, node))):
            # A later bound on the same side of the same number is always the tighter.
            rest = (earlier for earlier in path if earlier[:2] != condition[:2])
            stack.append((child, (*rest, condition)))
    return rules


def post_prune(rules: Sequence[Rule], data: Dataset, lam: float) -> list[Rule]:
    """Shorten each rule, put the most accurate first, and end with a default rule.

    Accuracy is estimated pessimistically on `data`. A rule that no row reaches is dropped.
    """
    estimate = PessimisticError.of(np.array([lam], float))
    classes = _pack(data.y == np.arange(data.outputs)[:, None])
    rules = [rule for rule in rules if rule.conditions and rule.coverage]
    conditions, table = _tabulate(rules)
    everyone, X = np.bitwise_or.reduce(classes), np.asfortranarray(data.X)  # read by the column
    sets = np.array([everyone, *(_pack(condition.holds(X)) for condition in conditions)])
    right = classes[[rule.label for rule in rules]]
    counts = np.zeros((len(rules), data.outputs))
    for some in blocks(np.full(len(rules), table.shape[1] * len(everyone)), _BLOCK):
        if lam > 0:
            _drop_conditions(table[some], sets, right[some], estimate)
        counts[some] = _count(np.bitwise_and.reduce(sets[table[some]], 1)[:, None] & classes)
    covered = counts.sum(1)
    error = estimate.errors(covered - counts.max(1), covered) / covered.clip(1)
    listed, left = [], everyone
    for i in error.argsort(kind="stable"):
        if (caught := np.bitwise_and.reduce(sets[table[i]]) & left).any():
            kept = tuple(conditions[c - 1] for c in table[i] if c)
            listed.append(Rule(kept, counts[i] / covered[i], covered[i]))
            left = left ^ caught
    rest = _count(classes & left if left.any() else classes)
    return [*listed, Rule((), rest / rest.sum(), float(_count(left)))]


def first_match(rules: Sequence[Rule], X: Floats) -> Ints:
    """(rows,): the first rule whose conditions each row meets."""
    fired, left = np.zeros(len(X), np.intp), np.ones(len(X), bool)
    X = np.asfortranarray(X)
    for i, rule in enumerate(rules):
        caught = left.copy()
        for condition in rule.conditions:
            caught &= condition.holds(X)
        fired[caught] = i
        left ^= caught
    return fired


def predict_by_rules(rules: Sequence[Rule], X: Floats) -> Floats:
    return np.array([rule.chances for rule in rules])[first_match(rules, X)]


def _tabulate(rules: Sequence[Rule]) -> tuple[list[Condition], Ints]:
    """The distinct conditions, and (rules, longest rule): their numbers from 1, or 0 for none."""
    numbers: dict[Condition, int] = {}
    table = np.zeros((len(rules), max((len(r.conditions) for r in rules), default=0)), np.intp)
    for row, rule in zip(table, rules, strict=True):
        row[: len(rule.conditions)] = [
            numbers.setdefault(condition, len(numbers) + 1) for condition in rule.conditions
        ]
    return list(numbers), table


def _drop_conditions(table: Ints, sets: Bits, right: Bits, estimate: PessimisticError) -> None:
    """Remove each rule's least useful condition while its estimated error does not rise."""
    active = ((table > 0).sum(1) > 1).nonzero()[0]
    while len(active):
        used = table[active] > 0
        once = np.zeros_like(right[active])  # rows that fail a condition, and that fail two
        twice, fails = once.copy(), sets[table[active].T] ^ sets[0]
        for failed in fails:
            twice |= once & failed
            once |= failed
        added = np.concatenate([[once ^ sets[0]], fails & ~twice])  # as it is; without each
        cases, wrong = _count(added), _count(added & ~right[active])
        cases[1:] += cases[0]
        wrong[1:] += wrong[0]
        error = estimate.errors(wrong, cases) / cases.clip(1)
        without = np.where(used.T, error[1:], np.inf)
        drop = without.min(0) <= error[0]
        table[active[drop], without.argmin(0)[drop]] = 0
        active = active[drop & (used.sum(1) > 2)]


def _pack(rows: Mask) -> Bits:
    words = np.zeros((*rows.shape[:-1], -(-rows.shape[-1] // 64) * 8), np.uint8)
    packed = np.packbits(rows, -1)
    words[..., : packed.shape[-1]] = packed
    return words.view(np.uint64)


def _count(sets: Bits) -> Floats:
    return np.bitwise_count(sets).sum(-1, dtype=np.uint32).astype(float)
