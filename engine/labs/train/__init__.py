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

_TRAINED, _JUDGED = 0.1, 0.5  # rough shares of the work


def run(asked: Settings) -> Iterator[Run]:
    settings, sample = _prepare(asked)
    net, score = settings.network(), Scorer(sample, str(settings.loss))
    folds, notes = plan.trace_plan(net, sample, asked.folds)
    plan.check_size(net, sample.train, folds, len(affordable_lambdas(net, sample.train)) + 1)
    settings, stops = replace(settings, folds=folds), sample.stops | _opening_stops(settings)
    traces = trace_folds(net, sample.train, folds, settings.seed)
    fixed = {"settings": settings, "sample": sample, "notes": sample.notes + notes}
    own = {"lam": settings.lam, "hidden": settings.hidden}
    untraced, networks, steps = next(traces), [], []
    scores: list[Scores] = []
    for network in net.train(sample.train):
        networks.append(network)
        predictions = network.predict(score.rows)[None]
        scores = [stacked([*scores, score(predictions)])]
        name = Hypothesis(f"step {network.step}", own | {"step": network.step})
        steps.append(score.tried([name], predictions))
        latest = Run(
            **fixed,  # type: ignore[arg-type]
            networks=tuple(networks),
            scores=scores[0],
            trace=untraced,
            stops=stops,
            progress=_TRAINED * network.step / net.steps,
        )
        yield latest
        if network.diverged:
            break

    table = None if sample.world else load_table(asked.data, asked.hints)
    rivals = find_rivals(replace(asked, lam=0.0, folds=None), table)
    tried = Tried.join([*steps, rivals.tried.rivals_of(settings.lam, "hidden", net.widths[0])])
    verdicts, stops = judge(score.contest, tried, range(len(steps))), {"lam": rivals.stops} | stops
    yield (latest := replace(latest, verdicts=verdicts, stops=stops, progress=_JUDGED))
    for trace in traces:
        yield replace(latest, trace=trace, progress=1 - (1 - _JUDGED) * (1 - trace.progress))


@lru_cache(maxsize=2)
def find_rivals(asked: Settings, source: object) -> Rivals:
    """Turning lambda finds them here again. `source` tells apart the versions of a file."""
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
