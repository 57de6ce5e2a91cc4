"""Grow a tree and prune it, score it at every size, read its rules, then leave each example out."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from engine.data.dataset import Dataset
from engine.evaluation.cross_validation import validate
from engine.evaluation.folds import most_folds, split_rows
from engine.evaluation.overfitting import judge
from engine.evaluation.rivals import Contest, Tried
from engine.labs.common.lab import Lab
from engine.labs.common.trace import choose_folds, trace_folds
from engine.labs.tree.history import History
from engine.labs.tree.rivals import rivals
from engine.labs.tree.scores import (
    CachingTree,
    Scorer,
    cross_validated,
    score_history,
)
from engine.labs.tree.settings import Settings
from engine.labs.tree.snapshot import Run
from engine.models.tree import Tree
from engine.models.tree.pessimistic_error import lambda_of
from engine.models.tree.rules import post_prune, predict_by_rules

CURVE_FOLDS = 10
# Cross-validation and the rule list each cost several times as much as the tree itself. So that
# fewer rows never take much longer than more, the folds grow fewer as the table grows.
ROWS_FOR_FOLDS = 40_000  # in all the trees together
ROWS_FOR_RULES = 10_000
_ROWS_FOR_RIVALS = 1000  # up to here, other lambdas and the other algorithm are tried too
_VALUES_A_ROW = 100  # a wider row counts as several
_VALUES_FOR_LOO = 2_000_000  # in all of its trees: about a third of a second
_GROWN, _SCORED = 0.1, 0.5  # rough shares of the work


def run(asked: Settings) -> Iterator[Run]:
    sample, chosen = asked.sample()
    learner = CachingTree(**vars(asked.learner(data := sample.train)))
    min_cases = learner.split_scorer(data).min_cases
    rows = max(len(data), data.X.size // _VALUES_A_ROW)
    affordable = min(ROWS_FOR_FOLDS // rows, CURVE_FOLDS)
    folds, notes = _folds(data, asked.folds, affordable)
    with_rules = asked.rules or rows <= ROWS_FOR_RULES
    traces = trace_folds(learner, data, folds or "loo", asked.seed)
    history, score = History.of(learner, data), Scorer(sample)
    curves, steps = score_history(history, score, learner)
    chosen |= {"lam": learner.lam, "pruning": learner.pruning, "min_cases": min_cases}
    latest = Run(
        settings=replace(asked, folds=folds, depth=asked.depth or max(history.depth, 1), **chosen),
        trace=next(traces),
        sample=sample,
        history=history,
        curves=curves,
        notes=(*sample.notes, *notes, *_notes(asked, learner, folds, with_rules)),
        stops=sample.stops,
        progress=_GROWN,
    )
    yield latest

    # With no validation rows, held-out errors come from folds.
    contest, splits = score.contest, []
    if folds and not len(sample.validation):
        count = min(CURVE_FOLDS if asked.folds else affordable, most_folds(data))
        splits = list(split_rows(data, count, asked.seed))
        tested = np.sort(np.concatenate([test for _, test in splits]))
        contest = Contest(data, data.without_inputs().take(tested))
        curves, steps = cross_validated(curves, history, learner, contest, splits)
        yield (latest := replace(latest, curves=curves))
    if steps:
        others = (
            contest.cross_validate(tree, named, splits) if splits else contest.fit(tree, named)
            for tree, named in rivals(learner, data, is_small=rows <= _ROWS_FOR_RIVALS)
        )
        verdicts = judge(contest, Tried.join([*steps, *others]), range(len(steps)))
        yield (latest := replace(latest, verdicts=verdicts))
    if with_rules:
        listed = post_prune(latest.rules, data, learner.lam)
        errors = score.errors(*score.predictions(partial(predict_by_rules, listed)))
        if splits:
            held_out = validate(replace(learner, rules=True), data, splits).errors[0]
            errors = errors._replace(validation=float(held_out))
        latest = replace(latest, rule_list=tuple(listed), rule_errors=errors)
    if folds is None:
        yield replace(latest, progress=1)
        return
    for trace in traces:
        yield replace(latest, trace=trace, progress=1 - (1 - _SCORED) * (1 - trace.progress))


def _folds(
    data: Dataset, asked: int | str | None, affordable: int
) -> tuple[int | str | None, tuple[str, ...]]:
    """The folds for the trace, if any, and the notes that go with them."""
    if asked is None and affordable < 2:
        return None, ()
    if asked is None and affordable < min(CURVE_FOLDS, most_folds(data)):
        folds, notes = choose_folds(data, affordable)
        return folds, (f"On this much data there are {folds} folds; --folds sets more.", *notes)
    folds, notes = choose_folds(data, asked)
    if asked or folds != "loo" or len(data) ** 2 * _row_cost(data) <= _VALUES_FOR_LOO:
        return folds, notes
    folds, notes = choose_folds(data, min(CURVE_FOLDS, len(data)))
    return folds, (f"With so many inputs the trace is {folds}-fold, unless --folds loo.", *notes)


def _row_cost(data: Dataset) -> float:
    """In numbers. A category needs no sorting, and takes about a quarter of the time."""
    return sum(1 if feature.levels is None else 1 / 4 for feature in data.features)


def _notes(
    asked: Settings, learner: Tree, folds: int | str | None, with_rules: bool
) -> Iterator[str]:
    if asked.pruning == "reduced-error":
        yield "A third of the training rows is set aside to prune on."
    if learner.pruning == "log-loss" and not asked.pruning:
        yield "A class is rare, so pruning goes by log loss. --pruning pessimistic is C4.5's own."
    if asked.confidence and asked.lam not in (None, lambda_of(asked.confidence)):
        yield f"Lambda {asked.lam:g} is used in place of confidence {asked.confidence:g}."
    extras = {
        "cross-validation takes --folds 10": folds,
        "the rule list takes --rules": with_rules,
    }
    if skipped := [extra for extra, on in extras.items() if not on]:
        yield f"On this much data, {' and '.join(skipped)}."


LAB = Lab("tree", Settings(), run)
