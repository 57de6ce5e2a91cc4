"""Grow a tree and prune it, score it at every size, read its rules, then leave each example out."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from engine.data.dataset import Dataset
from engine.evaluation.folds import most_folds
from engine.labs.common.lab import Lab
from engine.labs.common.trace import choose_folds, trace_folds
from engine.labs.tree.history import History
from engine.labs.tree.scores import (
    CachingTree,
    Scorer,
    cross_validated,
    cross_validated_error,
    score_history,
)
from engine.labs.tree.settings import Settings
from engine.labs.tree.snapshot import Run
from engine.models.tree.pessimistic_error import lambda_of
from engine.models.tree.rules import post_prune, predict_by_rules

# Cross-validation and the rule list each cost several times as much as the tree itself.
MOST_ROWS, MOST_VALUES = 10_000, 1_000_000
MOST_VALUES_FOR_LOO = 10_000_000  # over all of its trees
_GROWN, _SCORED = 0.1, 0.5  # rough shares of the work


def run(asked: Settings) -> Iterator[Run]:
    learner, sample = CachingTree(**vars(asked.learner())), asked.sample()
    data, scorer = sample.train, learner.split_scorer(sample.train)
    small = len(data) <= MOST_ROWS and data.X.size <= MOST_VALUES
    folds, notes = _folds(data, asked.folds) if small or asked.folds else (None, ())
    traces = trace_folds(learner, data, folds or "loo", asked.seed)
    history, score = History.of(learner, data), Scorer(sample)
    latest = Run(
        settings=replace(
            asked, lam=learner.lam, min_cases=scorer.min_cases, folds=folds, **sample.chosen
        ),
        trace=next(traces),
        sample=sample,
        history=history,
        curves=score_history(history, score),
        notes=(*sample.notes, *notes, *_notes(asked, small)),
        stops=sample.stops,
        progress=_GROWN,
    )
    yield latest

    # With no validation rows, held-out errors come from folds.
    curve_folds = min(10, most_folds(data)) if folds and not len(sample.validation) else 0
    if curve_folds:
        curves = cross_validated(latest.curves, history, learner, data, curve_folds)
        yield (latest := replace(latest, curves=curves))
    if small or asked.rules:
        listed = post_prune(latest.rules, data, learner.lam)
        errors, _ = score(partial(predict_by_rules, listed))
        if curve_folds:
            held_out = cross_validated_error(replace(learner, rules=True), data, curve_folds)
            errors = errors._replace(validation=held_out)
        latest = replace(latest, rule_list=tuple(listed), rule_errors=errors)
    if folds is None:
        yield replace(latest, progress=1)
        return
    for trace in traces:
        yield replace(latest, trace=trace, progress=1 - (1 - _SCORED) * (1 - trace.progress))


def _folds(data: Dataset, asked: int | str | None) -> tuple[int | str, tuple[str, ...]]:
    folds, notes = choose_folds(data, asked)
    if asked or folds != "loo" or len(data) * data.X.size <= MOST_VALUES_FOR_LOO:
        return folds, notes
    folds, notes = choose_folds(data, min(10, len(data)))
    return folds, (f"With so many inputs the trace is {folds}-fold, unless --folds loo.", *notes)


def _notes(asked: Settings, small: bool) -> Iterator[str]:
    if asked.pruning == "reduced-error":
        yield "A third of the training rows is set aside to prune on."
    if asked.confidence and asked.lam not in (None, lambda_of(asked.confidence)):
        yield f"Lambda {asked.lam:g} is used in place of confidence {asked.confidence:g}."
    extras = {
        "cross-validation takes --folds 10": asked.folds,
        "the rule list takes --rules": asked.rules,
    }
    if not small and (skipped := [extra for extra, on in extras.items() if not on]):
        yield f"On this much data, {' and '.join(skipped)}."


LAB = Lab("tree", Settings(), run)
