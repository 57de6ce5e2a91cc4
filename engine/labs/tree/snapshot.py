"""The tree lab's snapshot."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from engine.arrays import Floats, Mask
from engine.evaluation.metrics import row_errors
from engine.evaluation.overfitting import Verdict
from engine.labs.common.lab import Snapshot
from engine.labs.common.sample import Sample
from engine.labs.common.trace import Trace
from engine.labs.common.weight_options import PRUNES
from engine.labs.tree.history import Cut, History
from engine.labs.tree.scores import Curves, Errors
from engine.labs.tree.settings import Settings
from engine.models.tree.flat_trees import Cases, FlatTrees, entropy, mistakes
from engine.models.tree.pessimistic_error import confidence_of
from engine.models.tree.rules import Rule, branches, leaf_rules
from engine.models.tree.thresholds import Thresholds


@dataclass(frozen=True, eq=False, kw_only=True)
class Run(Snapshot):
    settings: Settings
    sample: Sample
    history: History
    curves: Curves
    trace: Trace  # empty if there are no folds
    verdicts: tuple[Verdict, ...] = ()  # on each scored step, once there are held-out errors
    rule_list: tuple[Rule, ...] = ()  # post-pruned, the default rule last
    rule_errors: Errors | None = None

    @property
    def lambda_meaning(self) -> str:
        return PRUNES

    @cached_property
    def tree(self) -> FlatTrees:
        return self.history.tree_at(self.history.last)

    @cached_property
    def rules(self) -> list[Rule]:
        return leaf_rules(self.tree)

    @cached_property
    def thresholds(self) -> Thresholds:
        return Thresholds(self.sample.train)

    @cached_property
    def chances(self) -> Floats:
        """(training rows, classes)"""
        return self.tree.answer(self.sample.train.X)

    @cached_property
    def wrong(self) -> Mask:
        return row_errors(self.sample.train, self.chances) > 0

    @property
    def confidence(self) -> float | None:
        lam = self.settings.lam
        return confidence_of(lam) if lam and self.settings.pruning == "pessimistic" else None

    def path(self, row: int) -> dict[int, float]:
        """The nodes that a training row passes, and how much of it passes each."""
        cases, sizes = Cases.at_roots([np.array([row])]), self.tree.counts.sum(1)
        passed: dict[int, float] = {}
        while len(cases):
            passed |= dict(zip(cases.node.tolist(), cases.weight.tolist(), strict=True))
            inner = cases[self.tree.width[cases.node] > 0]
            cases = self.tree.descend(self.sample.train.X, inner, sizes)
        return passed

    def verdict(self, step: int) -> Verdict | None:
        return self.verdicts[self.curves.index(step)] if self.verdicts else None

    def table(self) -> dict[str, Any]:
        names = ("step", "size", "train", "validation", "true")
        return {name: getattr(self.curves, name) for name in names}

    def results(self) -> dict[str, Any]:
        tree, data, verdict = self.tree, self.sample.train, self.verdict(self.history.last)
        unknown = {} if self.sample.world else {"true": None}
        return {
            "root": data.features[tree.feature[0]].name if tree.width[0] else None,
            "leaves": len(self.rules),
            "size": self.curves.size[-1],
            "depth": sum(1 for _ in tree.levels()) - 1,
            "unpruned_size": len(self.history.order),
            "train_errors": self.wrong.sum(),
            "confidence": self.confidence,
            "entropy": entropy(tree.counts[0]),
            "gains": self._gains(),
            "classes": data.classes,
            "nodes": self._nodes(),
            "rules": [self._rule(rule) for rule in self.rules],
            "rule_list": self.rule_errors
            and {"errors": self.rule_errors._asdict(), "rules": [*map(self._rule, self.rule_list)]},
            "cuts": [self._cut(cut) for cut in self.history.cuts],
            "curves": self.table() | unknown,
            "verdict": verdict and verdict.results(),
            "loo": self.trace.results() if self.trace else None,
        }

    def _gains(self) -> list[dict[str, Any]]:
        grown, features = self.history.grown, self.sample.train.features
        return [
            {"attribute": features[feature].name, "threshold": at, "gain": gain, "ratio": ratio}
            for feature, at, gain, ratio, _ in (
                self.history.candidates(grown, 0) if grown.width[0] else ()
            )
        ]

    def _nodes(self) -> list[dict[str, Any]]:
        """A flat list, since a deep tree would nest further than JSON readers go."""
        tree, data = self.tree.copies(np.array([0])), self.sample.train
        inner, labels = tree.width.nonzero()[0].tolist(), tree.chances().argmax(1).tolist()
        ways = {c: (n, way.show(data.features)) for n in inner for c, way in branches(tree, n)}
        return [
            dict(zip(("parent", "condition"), ways.get(node, (None, None)), strict=True))
            | {"leaf": not tree.width[node], "class": data.classes[label], "counts": counts}
            | {"errors": mistakes(counts)}
            for node, (label, counts) in enumerate(zip(labels, tree.counts, strict=True))
        ]

    def _rule(self, rule: Rule) -> dict[str, Any]:
        data = self.sample.train
        return {
            "conditions": [condition.show(data.features) for condition in rule.conditions],
            "class": data.classes[rule.label],
            "coverage": rule.coverage,
            "accuracy": rule.accuracy,
        }

    def _cut(self, cut: Cut) -> dict[str, Any]:
        kind = "leaf" if cut.raised < 0 else "raise"
        return {"kind": kind, "errors_before": cut.before, "errors_after": cut.after}
