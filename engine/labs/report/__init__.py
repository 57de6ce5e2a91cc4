"""An honest verdict on a table: look for traps, then nest every choice, the model's included."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

from engine.data.encoding import Training
from engine.errors import listed
from engine.evaluation.findings.drift import drift, persistence
from engine.evaluation.findings.finding import Finding
from engine.evaluation.findings.fitted import grid_edges, heavy_tails, lopsided_folds
from engine.evaluation.findings.second_file import is_unexpected
from engine.evaluation.learning_curve import LearningCurve, learning_curve
from engine.evaluation.nesting import ALL_ROWS
from engine.evaluation.reliance import leading
from engine.evaluation.scoring import FITTING
from engine.evaluation.signal import find_signal
from engine.evaluation.stacking import Chosen, Stacking
from engine.labs.common.lab import Lab
from engine.labs.report.audit import Audit, audit
from engine.labs.report.fitted import FittedModel
from engine.labs.report.outcome import ModelScores, Outcome, judged
from engine.labs.report.plan import Plan, make_plan, needed
from engine.labs.report.reruns import Reruns
from engine.labs.report.script import script
from engine.labs.report.settings import Settings
from engine.labs.report.snapshot import VERDICTS, Report
from engine.models.families.model import Model
from engine.models.families.own import ModelError, Own
from engine.models.families.recipe import BLEND, Recipe

# Rough shares of the work: of each model among them all, and of the stages after them.
_COSTS = {"baseline": 1, "network": 8, "forest": 12, "boosted": 12, "own": 16}
_NESTED, _EXPLAINED = 0.65, 0.88
_WORTH_A_MODEL = 0.01  # of the loss: with no clear signal and less gain, new rows get the guess


def run(asked: Settings) -> Iterator[Report]:
    audited = audit(asked)
    work = _Work(asked, audited, make_plan(audited.data, asked))
    yield work.report
    most = 0.0
    for progress in chain(work.score_models(), work.finish()):
        most = max(most, round(progress, 4))
        yield replace(work.report, progress=most)


class _Work:
    """Each stage adds to the report, and yields the share of all the work that is done."""

    stacking: Stacking
    found: Chosen
    reruns: Reruns

    def __init__(self, asked: Settings, audited: Audit, plan: Plan) -> None:
        self.audited, self.data, self.plan, self.seed = audited, audited.data, plan, asked.seed
        self.singles: list[Chosen] = []
        self.report = _opening(asked, audited, plan)

    def score_models(self) -> Iterator[float]:
        plan, data = self.plan, self.data
        self.stacking = Stacking(data, plan.splits, plan.goal, self.seed, plan.thorough)
        models = needed(plan.models, (data.y[each.rows] for each in self.stacking.trainings))
        costs = [_COSTS.get(model.family, 2) for model in models]
        for index, model in enumerate(models):
            self._add(waiting=tuple(each.name for each in models[index:]))
            try:
                for done in self._enter(model):
                    yield _NESTED * ((sum(costs[:index]) + done * costs[index]) / sum(costs))
            except ModelError as error:
                self._find(_failure(error))
        self._add(waiting=())

    def _enter(self, model: Model) -> Iterator[float]:
        if isinstance(model, Own) and (model := model.suited_to(self.data)).encoded:
            self._note(f"{model.name} cannot take the columns as they are, so it got them encoded.")
        yield from (done for done in self.stacking.enter(model) if done < 1)
        entry = self.stacking.entries[-1]
        self.singles.append(found := self.stacking.alone(len(self.singles)))
        scores = ModelScores.of_entry(entry, found, self.plan.headline)
        self._add(entries=(*self.report.entries, scores), waiting=self.report.waiting[1:])
        if entry.is_sampled and model.family != "baseline":
            self._note(f"The {model.name} model learns from a sample of each fold's training rows.")
        yield 1

    def finish(self) -> Iterator[float]:
        """A model of the user's can still fail, on a second file say. Then go on without theirs."""
        scored = self.report
        try:
            for stage in (self._conclude, self._predict, self._explain, self._draw_curve):
                yield from stage()
        except ModelError as error:
            count = sum(1 for each in self.stacking.entries if not isinstance(each.model, Own))
            del self.stacking.entries[count:], self.singles[count:]
            self.report = replace(scored, entries=scored.entries[:count])
            self._find(_failure(error))
            yield from self.finish()

    def _conclude(self) -> Iterator[float]:
        data, metric, baseline = self.data, self.plan.headline, self.report.baseline_error
        found = self.found = self.stacking.best()
        signal = find_signal(data, replace(found.tested, favour=None))
        if not signal.is_learned and not self._beats_baseline(found):
            found = self.found = replace(found, recipe=self.singles[0].recipe)
        tests = {each.recipe.name: each.tested for each in self.singles}
        entries, every = self.report.entries, self.singles
        if len(entries) > 1:
            every = [*every, self.stacking.blend()]
            best_cv = self.stacking.unnested_error(every[-1].recipe)
            entries += (replace(ModelScores.of(BLEND, every[-1], metric), best_cv=best_cv),)
        entries = judged(entries, [each.tested for each in every])
        won = Counter(recipe.name for recipe in found.fold_recipes)
        weights = {
            m.name: w for m, w in zip(found.recipe.members, found.recipe.weights, strict=True)
        }
        entries = tuple(
            replace(
                e, folds_won=won[e.name], weight=weights.get(e.name), true=self._true(each.recipe)
            )
            for e, each in zip(entries, every, strict=True)
        )
        outcome = Outcome.of(data, found, signal, tests, metric)
        scores = replace(outcome.scores, true=self._true(found.recipe))
        self.reruns = Reruns(self.audited, self.plan, found, self.seed)
        findings, both_ways = self.reruns.settle(self.report.findings, baseline)
        self._add(findings=findings, both_ways=both_ways)
        self._add(entries=entries, outcome=replace(outcome, scores=scores))
        self._find(*heavy_tails(found.tested))
        self._find(*drift(data, found.tested), *persistence(found.tested, signal))
        self._find(*lopsided_folds(data, outcome.tested, tests["baseline"], baseline))
        self._find(*self._grid_edges(weights))
        yield _NESTED

    def _grid_edges(self, weights: dict[str, float]) -> Iterator[Finding]:
        """Of the better model that has knobs, if it counts or the lambdas are the user's own."""
        own = bool(self.report.settings.lambdas)
        entries = [
            each for each in self.stacking.entries if each.model.name in ("linear", "network")
        ]
        entry = min(entries, key=lambda each: each.errors.min(), default=None)
        if entry and (own or weights.get(entry.model.name, 0) > 1 / 2):
            baseline = self.report.baseline_error
            yield from grid_edges(entry.model, entry.cells[ALL_ROWS], entry.errors, baseline, own)

    def _beats_baseline(self, found: Chosen) -> bool:
        metric = self.plan.goal.metric
        ours, guess = (each.tested.score(metric).value for each in (found, self.singles[0]))
        return bool(metric.loss_of(ours) < (1 - _WORTH_A_MODEL) * metric.loss_of(guess))

    def _true(self, recipe: Recipe) -> float | None:
        if (world := self.audited.world) is None:
            return None
        predict = recipe.fit(Training.of(self.data, np.arange(len(self.data))))
        return float(world.true_error(recipe.votes(predict(world.population))))

    def _predict(self) -> Iterator[float]:
        if self.audited.new_rows is None:
            return
        model = FittedModel(self.found.recipe, self.data, self.audited.table, self.report.settings)
        new_rows = model.answer(self.audited.new_rows)
        # Doing better than expected is a worry only where something else is amiss with the file.
        amiss = any(each.kind in ("overlap", "shift") for each in self.report.findings)
        matters = amiss or (new_rows.error or 0) > self.found.tested.estimate.error
        unexpected = matters and is_unexpected(self.found.tested, new_rows.errors, self.seed)
        self._add(new_rows=new_rows, is_unexpected=unexpected)
        if unexpected:
            self._find(_unexpected(self.report))
        yield _NESTED

    def _explain(self) -> Iterator[float]:
        reruns, found = self.reruns, []
        self._add(influence=reruns.influence)
        for column in (columns := leading(reruns.influence)):
            found.append(reruns.reliance(column))
            yield _NESTED + (_EXPLAINED - _NESTED) * len(found) / (len(columns) + 1)
        reliance = tuple(sorted(found, key=lambda each: -each.error_without))
        self._add(reliance=reliance, lean=reruns.lean(self.report))
        yield _EXPLAINED

    def _draw_curve(self) -> Iterator[float]:
        outcome = self.report.outcome
        assert outcome
        whole = float(np.mean([len(train) for train, _ in self.plan.splits]))
        splits = self.plan.side_splits(self.data)
        for step in learning_curve(self.data, splits, self.found, whole, self.seed):
            if not isinstance(step, LearningCurve):
                yield _EXPLAINED + (0.99 - _EXPLAINED) * step
            # A flat curve says nothing while the model has found nothing.
            elif step.more_data == "little" and not outcome.signal.is_learned:
                self._add(curve=replace(step, more_data="cannot-tell"))
            else:
                self._add(curve=step)
        yield 1

    def _add(self, **parts: Any) -> None:
        self.report = replace(self.report, **parts)

    def _find(self, *findings: Finding) -> None:
        self._add(findings=(*self.report.findings, *findings))

    def _note(self, note: str) -> None:
        self._add(notes=(*self.report.notes, note))


def _opening(asked: Settings, audited: Audit, plan: Plan) -> Report:
    data, world, new = audited.data, audited.world, audited.new_rows
    settings = replace(
        asked,
        target=None if world else data.target,
        task=data.task,
        group=audited.group,
        n=len(data) if world else asked.n,
        noise=world.noise if world else None,
        folds=plan.folds,
        steps=plan.steps,
    )
    return Report(
        settings=settings,
        progress=0,
        notes=(*data.notes, *(new.data.notes if new else ()), *plan.notes),
        stops={"metric": ("auto", *FITTING[data.task])},
        labels=data.without_inputs(),
        inputs=tuple(feature.name for feature in data.features),
        metric=plan.headline,
        chosen_by=plan.goal.metric,
        waiting=tuple(model.name for model in plan.models if model.family != "log-linear"),
        findings=audited.findings,
        floor=world.floor if world else None,
    )


def _failure(error: ModelError) -> Finding:
    return Finding("model", None, f"{error} The other models' results stand.")


def _unexpected(report: Report) -> Finding:
    assert report.outcome and report.new_rows and report.new_rows.error is not None
    errors = np.array([report.new_rows.error, *report.outcome.estimate[1:]])
    error, low, high = (f"{each:.3f}" for each in errors)
    if not report.labels.classes:
        error, low, high = (f"{float(f'{each:.3g}'):,.10g}" for each in np.sqrt(errors))
    moved = [repr(each.column) for each in report.findings if each.kind == "shift" and each.column]
    cause = "No input moved by itself, so the target's own rule may have changed."
    if any(each.kind == "overlap" for each in report.findings):
        cause = "It shares rows with the training file."
    message = (
        f"On the rows to predict, the {'error rate' if report.labels.classes else 'RMSE'} is "
        f"{error}, outside the interval of {low} to {high}. "
        f"{f'These columns moved: {listed(moved, 4)}.' if moved else cause}"
    )
    return Finding("shift", None, message)


LAB = Lab("report", Settings(), run, VERDICTS, script)
