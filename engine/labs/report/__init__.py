"""An honest verdict on a table: look for traps, then nest every choice, the model's included."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from engine.arrays import Floats
from engine.data.dataset import Dataset, join
from engine.evaluation.choice import Choice
from engine.evaluation.cross_validation import Scores
from engine.evaluation.findings.fitted import grid_edges, lopsided_folds, residuals
from engine.evaluation.folds import split_rows
from engine.evaluation.learning_curve import LearningCurve, learning_curve
from engine.evaluation.metrics import row_errors, row_losses
from engine.evaluation.selection import Selection, nest
from engine.labs.common.lab import Lab
from engine.labs.report.audit import Audit, audit
from engine.labs.report.candidates import Plan, make_plan, without_rare_levels
from engine.labs.report.outcome import ModelScores, Outcome, judged
from engine.labs.report.settings import Settings
from engine.labs.report.snapshot import NewRows, Report

_NESTED, _REFITTED = 0.7, 0.85  # rough shares of the work


def run(asked: Settings) -> Iterator[Report]:
    audited = audit(asked)
    audited = replace(audited, data=without_rare_levels(audited.data))
    data, plan = audited.data, make_plan(audited.data, asked)
    report = _opening(asked, audited, plan)
    # Squared loss on the chances tells models apart where errors tie, as with a rare class.
    nesting = nest(
        data,
        plan.candidates,
        plan.folds,
        loss="squared",
        most_inner_rows=plan.choosing_rows,
        seed=asked.seed,
    )
    for so_far in nesting:
        if len(so_far.by_model) > len(report.entries):
            scored = so_far.by_model.items()
            entries = (ModelScores.of(own, so_far.scores[name], data) for name, own in scored)
            report = replace(report, entries=tuple(entries))
        yield replace(report, progress=_NESTED * so_far.progress)
    found = so_far.result
    assert found
    report = _concluded(report, data, found, so_far.scores[found.choice.name])
    yield replace(report, progress=_NESTED)

    for done, entry in enumerate(report.entries, 1):
        report = _refitted(report, entry, audited, found.by_model[entry.name].choice)
        yield replace(report, progress=_NESTED + (_REFITTED - _NESTED) * done / len(report.names))
    report = replace(report, entries=judged(report.entries, found, report.labels))

    splits = list(split_rows(data, plan.folds, asked.seed))
    for step in learning_curve(data, splits, found, plan.curve_rows, asked.seed):
        if isinstance(step, LearningCurve):
            # A flat curve says nothing while the model has found nothing.
            found_nothing = step.more_data == "little" and report.verdict in (
                "no-signal",
                "cannot-tell",
            )
            yield replace(
                report, curve=replace(step, more_data="cannot-tell") if found_nothing else step
            )
        else:
            yield replace(report, progress=_REFITTED + (0.99 - _REFITTED) * step)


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
        notes=(*data.notes, *(new.notes if new is not None else ()), *plan.notes),
        labels=data.without_inputs(),
        inputs=tuple(feature.name for feature in data.features),
        names=tuple(candidate.name for candidate in plan.candidates),
        findings=audited.findings,
        floor=world.floor if world else None,
    )


def _concluded(report: Report, data: Dataset, found: Selection, scores: Scores) -> Report:
    won = Counter(choice.name for choice in found.fold_choices)
    report = replace(
        report,
        entries=tuple(replace(entry, folds_won=won[entry.name]) for entry in report.entries),
        outcome=Outcome.of(data, found, report.baseline_error),
        notes=report.notes + found.notes,
    )
    baseline = report.baseline_error
    late = [*residuals(data, found, baseline), *lopsided_folds(data, found, baseline)]
    if found.choice.name in ("linear", "network"):  # whose grids have knobs
        own = bool(report.settings.lambdas)
        late += grid_edges(found.choice, scores, baseline, own)
    return replace(report, findings=(*report.findings, *late))


def _refitted(report: Report, entry: ModelScores, audited: Audit, choice: Choice) -> Report:
    """With one model fitted to all rows: its training error, and what it says of other rows."""
    world, chosen = audited.world, entry.name == report.chosen.name
    others = world.population if world else audited.new_rows if chosen else None
    own, predictions = _fit_all(choice, audited.data, others)
    train = float(row_errors(report.labels, own).mean())
    done = replace(entry, train=train, true=float(world.true_error(predictions)) if world else None)
    done = replace(done, train_loss=float(row_losses(report.labels, own, "squared").mean()))
    if others is not None and audited.labelled is not None:
        new_rows = NewRows(others.without_inputs(), audited.labelled, predictions)
        report = replace(report, new_rows=new_rows)
    return replace(report, entries=tuple(done if e is entry else e for e in report.entries))


def _fit_all(choice: Choice, data: Dataset, others: Dataset | None) -> list[Floats]:
    both = data if others is None else join([data, others])
    return np.split(choice.predict(both, np.arange(len(data)), np.arange(len(both))), [len(data)])


LAB = Lab("report", Settings(), run)
