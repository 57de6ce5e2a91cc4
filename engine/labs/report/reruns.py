"""The estimate made again under each doubt: without some columns, or split another way."""

from collections.abc import Iterator
from functools import cached_property, partial

import numpy as np

from engine.data.dataset import Dataset
from engine.data.encoding import Training
from engine.evaluation.findings.doubts import BothWays, both_ways
from engine.evaluation.findings.finding import Finding, blamed, leaking, named
from engine.evaluation.findings.formula import EXACT
from engine.evaluation.quick import quick_estimate, rough_loss
from engine.evaluation.ranking import first_rows, sampling_order
from engine.evaluation.reliance import (
    MOST_LEADING,
    Change,
    Lean,
    Reliance,
    change,
    effect_of,
    hangs_on,
    influences,
    leading,
)
from engine.evaluation.stacking import Chosen
from engine.evaluation.tested import Tested
from engine.labs.report.audit import Audit
from engine.labs.report.plan import Plan
from engine.labs.report.snapshot import Report
from engine.models.families.model import Predictor

_STRAIGHT = ("baseline", "linear", "log-linear", "lasso")
_QUICK_ROWS, _ROUGH_ROWS = 20_000, 1500  # that each of those estimates trains on, or tests
_IN_FORMULA = 1e-4  # of the sway
_MOST = 0.5  # of the gain: a column that costs more leaves no room for a second as large
_PAIR_SWAY = 0.6  # that the first two columns must have, for a pair to be tried


class Reruns:
    def __init__(self, audited: Audit, plan: Plan, found: Chosen, seed: int) -> None:
        self.audited, self.data, self.found, self.seed = audited, audited.data, found, seed
        self.metric, self.splits = plan.headline, [*plan.side_splits(audited.data).values()]
        self.trees = any(model.name not in _STRAIGHT for model in plan.models)
        self._quick = partial(quick_estimate, seed=seed, goal=plan.goal, trees=self.trees)
        self._changes: dict[frozenset[str], Change] = {}

    def settle(
        self, before: tuple[Finding, ...], baseline: float
    ) -> tuple[tuple[Finding, ...], tuple[BothWays, ...]]:
        """The findings, with each doubt measured. Beside a leaking column, no doubt would show."""
        findings, measured = [*before], list[BothWays]()
        if not blamed(before):
            findings += self._too_exact(baseline)
        for doubt in () if blamed(findings) else self.audited.doubts:
            # One cause is enough, unless the user must answer for a date as well.
            if doubt.kind != "date" and any(each.is_clear for each in measured):
                findings.remove(doubt.finding())
                continue
            tested = self.found.tested
            if ways := both_ways(self.data, doubt, self._quick, tested, self.metric, self.seed):
                measured.append(ways)
                findings[findings.index(doubt.finding())] = doubt.finding(ways)
        if any(each.suspect and each.kind in ("group", "date", "sorted") for each in findings):
            findings = [each for each in findings if each.kind != "near-duplicates"]
        return tuple(findings), tuple(measured)

    def _too_exact(self, baseline: float) -> Iterator[Finding]:
        """A formula that no search found, but a model did."""
        if self.data.classes or self.found.tested.estimate.error >= EXACT * baseline:
            return
        names = [name for name, sway in self.influence.items() if sway >= _IN_FORMULA]
        if names and self.audited.trusted.isdisjoint(names):
            evidence = f"{self.data.target!r} follows almost exactly from {named(names)}."
            yield leaking("formula", names, evidence)

    @cached_property
    def _model(self) -> tuple[Predictor, Dataset]:
        """The chosen model, and rows that it has not seen."""
        train, test = self.splits[-1]
        return self.found.recipe.fit(Training.of(self.data, train)), self.data.take(test)

    @cached_property
    def influence(self) -> dict[str, float]:
        return influences(*self._model, self.seed)

    def reliance(self, column: str) -> Reliance:
        less, effect = self._without(column), effect_of(*self._model, self.data, column)
        return Reliance(column, less.error, less.score, less.rise, less.losses.is_clear, effect)

    def lean(self, report: Report) -> Lean | None:
        """On the suspected columns, if any; or else on the one or two that stand out."""
        columns = blamed(report.findings)
        has_signal = report.outcome and report.outcome.signal.kind == "signal"
        if not columns and has_signal and not self.audited.world:
            columns = self._standing_out()
        if self.audited.trusted.issuperset(columns):
            return None
        less = self._without(*columns)
        return Lean(columns, less.error, less.score)

    def _standing_out(self) -> tuple[str, ...]:
        singly = {name: self._without(name).losses for name in leading(self.influence)}
        if not singly:
            return ()

        def if_hangs(*columns: str) -> tuple[str, ...]:
            others = [losses for name, losses in singly.items() if name not in columns]
            are_some = len(columns) < len(self.data.features)
            hangs = are_some and hangs_on(self._without(*columns).losses, len(columns), others)
            return columns if hangs else ()

        first = max(singly, key=lambda name: singly[name].rise)
        one, sways = if_hangs(first), [*self.influence.values()]
        is_enough = one and singly[first].share_lost > _MOST
        if is_enough or len(sways) < 2 or sum(sways[:2]) < _PAIR_SWAY:
            return one
        second = self._stand_in(first)
        if one and self._without(first, second).losses.rise < 2 * singly[first].rise:
            return one  # the second costs less than the first
        return if_hangs(first, second) or one

    def _stand_in(self, column: str) -> str:
        """The leading column that would be missed most, once this one is gone."""
        train, test = (first_rows(rows, self._order, _ROUGH_ROWS) for rows in self.splits[-1])

        def loss(other: str) -> float:
            less = self.data.without([column, other])
            return rough_loss(less, train, test, self.seed, self.trees)

        return max((name for name in [*self.influence][:MOST_LEADING] if name != column), key=loss)

    def _without(self, *columns: str) -> Change:
        if (key := frozenset(columns)) not in self._changes:
            less = self._estimate(self.data.without(key))
            self._changes[key] = change(self.found.tested, self._whole, less, self.metric)
        return self._changes[key]

    @cached_property
    def _whole(self) -> Tested:
        return self._estimate(self.data)

    @cached_property
    def _order(self) -> np.ndarray:
        return sampling_order(self.data, np.random.default_rng([self.seed, 5]))

    def _estimate(self, data: Dataset) -> Tested:
        few = partial(first_rows, order=self._order, count=_QUICK_ROWS)
        return self._quick(data, [(few(train), few(test)) for train, test in self.splits])
