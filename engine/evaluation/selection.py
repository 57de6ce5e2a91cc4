"""Nested cross-validation: what choosing by cross-validation is really worth.

Each outer fold makes every choice again (the learner, lambda and the stopping step) from its own
training rows, so no row has a say in the model that it scores.
"""

from collections import defaultdict, deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any

import numpy as np

from engine.arrays import Floats, Ints
from engine.data.dataset import Dataset
from engine.errors import InputError
from engine.evaluation.choice import Candidate, Choice, check_rule, choose
from engine.evaluation.cross_validation import (
    HeldOut,
    Scores,
    as_lambdas,
    dataset_for,
    metric_for,
    notes_of,
    predict_each,
    splits_of,
)
from engine.evaluation.intervals import STEEP, Interval, cv_interval
from engine.evaluation.metrics import row_errors
from engine.evaluation.nesting import ALL_ROWS, NestedSplits
from engine.evaluation.scoring import BY_CLASS, Metric, Score, score_of_folds
from engine.models.adapter import as_learner, takes_lambda
from engine.models.learner import Fold
from engine.models.watched import Watched


@dataclass(frozen=True, eq=False, repr=False)
class Selection:
    """A choice made on all rows, and the error to expect of making it that way."""

    choice: Choice
    best_cv_error: float  # the lowest error that was seen: optimistic
    estimate: Interval  # the nested error, which is not
    fold_choices: tuple[Choice, ...]
    predictions: Floats  # (rows, outputs), held out; NaN for a row never tested
    row_errors: Floats  # (rows,)
    fold_numbers: Ints  # (rows,): from 0, or -1 for a row never tested
    classes: tuple[str, ...] = ()
    score: Score | None = None  # nested, if a metric was asked for
    by_model: Mapping[str, "Selection"] = field(default_factory=dict)  # each learner on its own
    notes: tuple[str, ...] = ()

    @property
    def nested_error(self) -> float:
        return self.estimate.error

    def __repr__(self) -> str:
        error, low, high = self.estimate
        return (
            f"Selection({self.choice}, best_cv_error={self.best_cv_error:.4g}, "
            f"nested_error={error:.4g} ({low:.4g} to {high:.4g}), notes={self.notes})"
        )


@dataclass(frozen=True, eq=False)
class Nesting:
    """Nested cross-validation so far. The mappings gain the candidates one by one."""

    progress: float
    scores: Mapping[str, Scores]  # plain cross-validation on all rows, growing fold by fold
    losses: Mapping[str, Scores]  # the same, by the loss that the choice goes by
    by_model: Mapping[str, Selection]
    result: Selection | None = None  # in the last one


def select(
    models: Any,
    X: Any,
    y: Any,
    cv: Any = 5,
    lambdas: Any = None,
    groups: Any = None,
    *,
    inner: int | str | None = None,
    rule: str = "minimum",
    metric: str | None = None,
    positive: Any = None,
    time: Any = None,
    task: str | None = None,
    seed: int = 0,
) -> Selection:
    """Choose a model, lambda and stopping step, and estimate the error by nesting that choice.

    `models` is one model, a list with the simplest first, or a dict of them by name. `lambdas` is
    a list for them all, or a dict by name. The choice goes by the `metric`, which `score` then
    reports; by default, by the squared error or the Brier score.
    The rest is as in `cross_validate`.

    >>> from engine import Linear
    >>> random = np.random.default_rng(0)
    >>> X = random.normal(size=(200, 3))
    >>> found = select(Linear(), X, X[:, 0] + random.normal(size=200), lambdas=[1, 10_000])
    >>> found.choice.lam, found.estimate.covers(1.0)
    (1.0, True)
    """
    named = {name: as_learner(model, X, y) for name, model in _named(models).items()}
    data = dataset_for([*named.values()], X, y, groups, task, time)
    if isinstance(lambdas, Mapping) and (strays := [n for n in lambdas if n not in named]):
        raise InputError(f"lambdas names {strays[0]!r}, but the models are {', '.join(named)}.")
    candidates = []
    for name, learner in named.items():
        shared = lambdas if takes_lambda(learner) or len(named) == 1 else None
        own = lambdas.get(name) if isinstance(lambdas, Mapping) else shared
        candidates.append(Candidate(name, learner, as_lambdas(learner, own)))
    given = (X, y, groups if time is None else time)
    options = {"inner": inner, "rule": rule, "metric": metric_for(data, metric, positive)}
    found = nested(data, candidates, cv, seed=seed, given=given, **options)
    return replace(found, notes=data.notes + found.notes)


def nested(
    data: Dataset, candidates: Sequence[Candidate], cv: Any = 5, **options: Any
) -> Selection:
    """The result of `nest`."""
    result = deque(nest(data, candidates, cv, **options), maxlen=1)[0].result
    assert result is not None
    return result


def nest(
    data: Dataset,
    candidates: Sequence[Candidate],
    cv: Any = 5,
    *,
    inner: int | str | None = None,
    rule: str = "minimum",
    metric: Metric | None = None,
    most_inner_rows: int | None = None,
    seed: int = 0,
    given: Sequence[Any] = (),
) -> Iterator[Nesting]:
    """Nested cross-validation of candidates (simplest first), reported after every fold.

    Without a `metric`, choices go by a proper score, which judges the stated chances. The error
    rate does not: with a rare class, every model has the same and the simplest would win.
    They are made on at most `most_inner_rows` rows a fold, but the chosen model gets all rows.
    `given` is for a splitter, as in `splits_of`.
    """
    check_rule(rule)
    if not candidates:
        raise InputError("There is nothing to choose from: pass at least one model.")
    plan = NestedSplits(data, splits_of(cv, data, seed, given), inner, most_inner_rows, seed)
    work = _Work(plan, rule, metric)
    total, done = len(candidates) * (plan.count_trials() + len(plan.tests)), 0
    by_model: dict[str, Selection] = {}
    for candidate in candidates:
        for _ in chain(work.score(candidate), work.refit([candidate])):
            done += 1
            yield Nesting(done / (total + 1), dict(work.errors), dict(work.losses), by_model)
        by_model = {**by_model, candidate.name: work.selection([candidate])}
    deque(work.refit(candidates), maxlen=0)
    notes = notes_of(cv, data) + work.notes()
    if most_inner_rows is not None and len(plan.train(-1)) > most_inner_rows:
        notes += (f"Choices were made on a random {most_inner_rows:,} training rows a fold.",)
    result = replace(work.selection(candidates), by_model=by_model, notes=notes)
    yield Nesting(1.0, work.errors, work.losses, by_model, result)


class _Work:
    """The scores and held-out predictions gathered so far. Its generators pause after each fit."""

    def __init__(self, plan: NestedSplits, rule: str, metric: Metric | None) -> None:
        self.plan, self.rule, self.metric = plan, rule, metric
        self.labels = plan.data.without_inputs()
        self.errors: dict[str, Scores] = {}
        self.losses: dict[str, Scores] = {}
        self.inner_scores: dict[tuple[int, Candidate], Scores] = {}  # what each fold chooses by
        self.answers: dict[tuple[int, Choice], Floats] = {}
        self.learners: dict[Candidate, Watched] = {}

    def notes(self) -> tuple[str, ...]:
        """Which candidates' networks diverged."""
        return tuple(
            f"{candidate.name}: {note}"
            for candidate, watched in self.learners.items()
            for note in watched.notes()
        )

    def score(self, candidate: Candidate) -> Iterator[None]:
        """Run every trial of a candidate, as one stack."""
        errors: list[tuple[Floats, int]] = []
        inner_scores: dict[int, list[tuple[Floats, int]]] = defaultdict(list)
        requests = (
            (trial, Fold(trial.train, np.concatenate([*trial.tests.values()]), candidate.lambdas))
            for trial in self.plan.trials()
        )
        learner = self.learners[candidate] = Watched(candidate.learner)
        for trial, predictions in predict_each(learner, self.plan.data, requests):
            for fold, test in trial.tests.items():
                own, predictions = np.split(predictions, [len(test)], axis=-2)
                rows = self.labels.take(test)
                inner_scores[fold].append((self._losses(rows, own), len(test)))
                if fold == ALL_ROWS:
                    errors.append((row_errors(rows, own).mean(-1), len(test)))
                    self.errors[candidate.name] = _scores(errors, self.plan.repeats)
                    self.losses[candidate.name] = _scores(inner_scores[fold], self.plan.repeats)
            yield
        for fold, means in inner_scores.items():
            repeats = self.plan.repeats if fold == ALL_ROWS else 1
            self.inner_scores[fold, candidate] = _scores(means, repeats)

    def _losses(self, rows: Dataset, predictions: Floats) -> Floats:
        metric = self.metric or Metric.squared(rows)
        if metric.name in BY_CLASS and not np.ptp(rows.y):
            raise InputError(
                f"A fold tests rows of one class only, so its {metric.words} is undefined. "
                "Use fewer folds, or stratified ones, or the metric brier."
            )
        return metric.losses(rows, predictions)

    def choice(self, fold: int, among: Sequence[Candidate]) -> Choice:
        return choose(among, [self.inner_scores[fold, each] for each in among], self.rule)

    def refit(self, among: Sequence[Candidate]) -> Iterator[None]:
        """Predict each outer fold with its own choice, unless that is already done."""
        wanted = [(fold, self.choice(fold, among)) for fold in range(len(self.plan.tests))]
        for candidate in among:
            requests = (
                ((fold, choice), choice.fold(self.plan.train(fold), self.plan.tests[fold]))
                for fold, choice in wanted
                if choice.candidate is candidate and (fold, choice) not in self.answers
            )
            learner = self.learners[candidate]
            for key, predictions in predict_each(learner, self.plan.data, requests):
                self.answers[key] = predictions[0, key[1].cell[1]].copy()
                yield

    def selection(self, among: Sequence[Candidate]) -> Selection:
        data, tests = self.plan.data, self.plan.tests
        choices = tuple(self.choice(fold, among) for fold in range(len(tests)))
        answers = np.vstack([self.answers[key] for key in enumerate(choices)])[None]
        held = HeldOut(len(data), 1, data.outputs)
        held.add(tests, answers, row_errors(self.labels.take(np.concatenate(tests)), answers))
        best = float(np.fmin.reduce(np.hstack([self.errors[c.name].curves.flat for c in among])))
        error = float(np.nanmean(held.errors[0]))
        # The final choice is made from more rows, and may earn some of the luckiest score's lead.
        gain = min(1 - best / error, STEEP) if best < error else None
        return Selection(
            self.choice(ALL_ROWS, among),
            best,
            cv_interval(data, held.errors[0], held.fold_numbers, gain),
            choices,
            held.predictions[0],
            held.errors[0],
            held.fold_numbers,
            data.classes,
            score_of_folds(self.metric, self.labels, tests, answers[0], gain)
            if self.metric
            else None,
        )


def _scores(means: list[tuple[Floats, int]], repeats: float) -> Scores:
    return Scores(np.array([m for m, _ in means]), np.array([n for _, n in means]), repeats)


def _named(models: Any) -> dict[str, Any]:
    if isinstance(models, Mapping):
        return dict(models)
    listed = list(models) if isinstance(models, list | tuple) else [models]
    names = [type(model).__name__ for model in listed]
    return {
        name if names.count(name) == 1 else f"{name} {i + 1}": model
        for i, (name, model) in enumerate(zip(names, listed, strict=True))
    }
