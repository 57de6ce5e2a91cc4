"""Train a network, try the other lambdas beside it, then leave each example out."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from engine.arrays import Floats
from engine.data.dataset import Dataset
from engine.errors import InputError
from engine.evaluation.folds import count_splits
from engine.labs.common.edits import edited
from engine.labs.common.knob import log_grid
from engine.labs.common.lab import Lab
from engine.labs.common.sample import WORLD_N, draw_sample
from engine.labs.common.trace import choose_folds, trace_folds
from engine.labs.train.scores import Scorer, Scores, stacked
from engine.labs.train.settings import N_BY_WORLD, OPENING_STOPS, Settings
from engine.labs.train.snapshot import Run
from engine.models.learner import Fold
from engine.models.mlp import MLP
from engine.models.network.network import Architecture

MOST_HIDDEN_VALUES = 32_000_000  # examples × hidden units, all of which the JSON lists
MOST_KEPT_WEIGHTS = 200_000_000  # over the recorded steps, which take 800 MB
_TRAINED, _RIVALS_TRIED = 0.1, 0.4  # rough shares of the work
_DECADES = 5  # of lambda, below the one that flattens the network
# A lambda visibly loosens the fit if it takes the loss this share of the way to a constant's,
# which is further off for a number or for many classes.
_VISIBLE_FOR_TWO, _VISIBLE = 0.22, 0.04


def run(asked: Settings) -> Iterator[Run]:
    world_n = N_BY_WORLD.get(asked.data.casefold(), WORLD_N)
    sample = draw_sample(asked, asked.n, asked.validation, world_n)
    chosen, sample = sample.chosen, replace(sample, train=edited(sample.train, asked.edits))
    folds, notes = choose_folds(sample.train, asked.folds)
    settings = replace(asked, folds=folds, **chosen, **asked.suited(sample.train))
    stops = sample.stops | _opening_stops(settings)
    net, score = settings.network(), Scorer(sample, str(settings.loss))
    _check_size(net, sample.train, folds)
    traces = trace_folds(net, sample.train, folds, settings.seed)
    fixed = {"settings": settings, "sample": sample, "notes": sample.notes + notes}
    untraced, networks = next(traces), []
    scores: list[Scores] = []
    for network in net.train(sample.train):
        networks.append(network)
        scores = [stacked([*scores, score(network.predict(score.rows)[None])])]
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

    lambdas, rivals = _try_lambdas(net, score)
    stops = {"lam": _stops(lambdas, rivals.train_loss, sample.train.outputs)} | stops
    latest = replace(latest, rival_lambdas=lambdas, rival_scores=rivals, stops=stops)
    for trace in traces:
        yield replace(latest, trace=trace, progress=1 - (1 - _RIVALS_TRIED) * (1 - trace.progress))


def _opening_stops(settings: Settings) -> dict[str, tuple[float, ...]]:
    if settings.data.casefold() != Settings.data:
        return {}
    # Version 1 multiplies lambda by n, so there its stops are found as for any other data.
    return {"n": OPENING_STOPS["n"]} if settings.penalty_version else OPENING_STOPS


def _check_size(net: MLP, data: Dataset, folds: int | str) -> None:
    """Refuse, before any training, a run whose results would not fit in memory."""
    n = len(data)
    if (values := n * sum(net.widths)) > MOST_HIDDEN_VALUES:
        raise InputError(
            f"{n:,} examples and {sum(net.widths):,} hidden units make {values:,} hidden values, "
            f"and the limit is {MOST_HIDDEN_VALUES:,}. Use a smaller --n, --hidden or --layers."
        )
    if (kept := len(net.stages) * Architecture.of(net, data).weights) > MOST_KEPT_WEIGHTS:
        raise InputError(
            f"Keeping this network at {len(net.stages)} steps takes {kept:,} weights, and the "
            f"limit is {MOST_KEPT_WEIGHTS:,}. Use a smaller --hidden or --layers."
        )
    net.check_size(data, 1, n // count_splits(data, folds))
    replace(net, record=()).check_size(data, len(_rival_lambdas(net, n)), n)


def _rival_lambdas(net: MLP, n: int) -> tuple[float, ...]:
    """From no penalty up to one that flattens the network."""
    flattens = n / net.prior.summed(1.0, n)
    return (0.0, *log_grid(flattens / 10**_DECADES, flattens))


def _try_lambdas(net: MLP, score: Scorer) -> tuple[tuple[float, ...], Scores]:
    """The same network from the same start, at each rival lambda."""
    n = len(score.sample.train)
    lambdas = _rival_lambdas(net, n)
    fold = Fold(np.arange(n), np.arange(len(score.rows)), np.array(lambdas))
    (predictions,) = replace(net, record=()).predict_folds(score.rows, [fold])
    return lambdas, score(predictions[:, -1])


def _stops(lambdas: tuple[float, ...], train_loss: Floats, outputs: int) -> tuple[float, ...]:
    """Zero, then from the first lambda that visibly loosens the fit. Held-out rows have no say."""
    visible = _VISIBLE_FOR_TWO if outputs == 2 else _VISIBLE
    loosened = train_loss - train_loss[0] > visible * (train_loss[-1] - train_loss[0])
    return (0.0, *lambdas[max(int(loosened.argmax()), 1) :])


LAB = Lab("train", Settings(), run)
