"""Train a network, judge it against its rivals, then leave each example out."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

from engine.data.loading import load_table
from engine.evaluation.overfitting import judge
from engine.evaluation.rivals import Hypothesis, Tried
from engine.labs.common.edits import edited
from engine.labs.common.lab import Lab
from engine.labs.common.sample import WORLD_N, Sample, draw_sample
from engine.labs.common.trace import trace_folds
from engine.labs.train import plan
from engine.labs.train.rivals import Rivals, affordable_lambdas, train_rivals
from engine.labs.train.scores import Scorer, Scores, stacked
from engine.labs.train.settings import N_BY_WORLD, OPENING_STOPS, Settings
from engine.labs.train.snapshot import Run
from engine.models.mlp import Network

_TRAINED, _JUDGED = 0.1, 0.5  # rough shares of the work


def run(asked: Settings) -> Iterator[Run]:
    settings, sample = _prepare(asked)
    learner = settings.network()
    folds, notes = plan.trace_plan(learner, sample, asked.folds)
    rival_count = len(affordable_lambdas(learner, sample.train))
    plan.check_size(learner, sample.train, folds, rival_count + 1)
    settings = replace(settings, folds=folds)
    traces = trace_folds(learner, sample.train, folds, settings.seed)
    untraced, scorer = next(traces), Scorer(sample, str(settings.loss))

    # The network itself, scored at each recorded step.
    networks: list[Network] = []
    scores: list[Scores] = []
    steps: list[Tried] = []
    train = learner.train_plainly if settings.plain else learner.train
    for network in train(sample.train):
        predictions = network.predict(scorer.rows)[None]
        knobs = {"lam": settings.lam, "hidden": settings.hidden, "step": network.step}
        networks.append(network)
        scores.append(scorer(predictions))
        steps.append(scorer.tried([Hypothesis(f"step {network.step}", knobs)], predictions))
        latest = Run(
            settings=settings,
            sample=sample,
            notes=sample.notes + notes,
            networks=tuple(networks),
            scores=stacked(scores),
            trace=untraced,
            stops=sample.stops | _opening_stops(settings),
            progress=_TRAINED * network.step / learner.steps,
        )
        yield latest
        if network.diverged:
            break

    # Its rivals, with other lambdas and sizes, and so a verdict on each step.
    table = None if sample.world else load_table(asked.data, asked.hints)
    rivals = find_rivals(replace(asked, lam=0.0, folds=None), table)
    others = rivals.tried.rivals_of(settings.lam, "hidden", learner.widths[0])
    verdicts = judge(scorer.contest, Tried.join([*steps, others]), range(len(steps)))
    stops = {"lam": rivals.stops, **latest.stops}
    latest = replace(latest, verdicts=verdicts, stops=stops, progress=_JUDGED)
    yield latest

    # Leave-one-out, an example at a time.
    for trace in traces:
        yield replace(latest, trace=trace, progress=1 - (1 - _JUDGED) * (1 - trace.progress))


@lru_cache(maxsize=2)
def find_rivals(asked: Settings, table: object) -> Rivals:
    """Turning lambda finds them in the cache. `table` is only its key, for a file that changes."""
    settings, sample = _prepare(asked)
    return train_rivals(settings, Scorer(sample, str(settings.loss)))


def _prepare(asked: Settings) -> tuple[Settings, Sample]:
    """The rows, and the settings with the values that suit them filled in."""
    world_n = N_BY_WORLD.get(asked.data.casefold(), WORLD_N)
    drawn = draw_sample(asked, asked.n, asked.validation, world_n, plan.default_rows)
    sample = replace(drawn, train=edited(drawn.train, asked.edits))
    return replace(asked, **drawn.chosen, **asked.suited(sample.train)), sample


def _opening_stops(settings: Settings) -> dict[str, tuple[float, ...]]:
    if settings.data.casefold() != Settings.data:
        return {}
    # Version 1 multiplies lambda by n, so there its stops are found as for any other data.
    return {"n": OPENING_STOPS["n"]} if settings.penalty_version else OPENING_STOPS


LAB = Lab("train", Settings(), run)
