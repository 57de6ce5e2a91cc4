"""The networks that this one is judged against: at other lambdas, and smaller and larger."""

import math
from dataclasses import dataclass, replace

import numpy as np

from engine.arrays import Floats
from engine.data.dataset import Dataset
from engine.evaluation.rivals import Hypothesis, Tried
from engine.labs.common.knob import log_grid
from engine.labs.train import plan
from engine.labs.train.scores import Scorer
from engine.labs.train.settings import Settings
from engine.models.learner import Fold
from engine.models.mlp import MLP

_DECADES = 5  # of lambda, below the one that flattens the network
_LIKELY_BEST = 3  # a version 0 lambda: where only a few can be tried, they are those nearest to it
_FEWEST_LAMBDAS = 2
_AMPLE, _MOST_HIDDEN = 16, 64  # units: the larger rival has at least the first, and up to the last
# A lambda visibly loosens the fit if it takes the loss this share of the way to a constant's,
# which is further off for a number or for many classes.
_VISIBLE_FOR_TWO, _VISIBLE = 0.22, 0.04


@dataclass(frozen=True, eq=False)
class Rivals:
    """None of this depends on the lambda that is asked for."""

    tried: Tried
    stops: tuple[float, ...]  # for the key that turns lambda


def lambda_grid(net: MLP, n: int) -> tuple[float, ...]:
    """From no penalty up to one that flattens the network."""
    flattens = n / net.prior.summed(1.0, n)
    return (0.0, *log_grid(flattens / 10**_DECADES, flattens))


def train_rivals(settings: Settings, score: Scorer) -> Rivals:
    """Each is the run that its settings would give, after the last step."""
    data, hidden = score.sample.train, settings.hidden or 1
    net = replace(settings.network(), record=())
    grid = lambda_grid(net, len(data))
    lambdas = sorted({*affordable_lambdas(net, data), grid[-1]})
    fold = Fold(np.arange(len(data)), np.arange(len(score.rows)), np.array(lambdas))
    (predictions,) = net.predict_folds(score.rows, [fold])
    named = [Hypothesis(f"lambda {lam:g}", {"lam": lam, "hidden": hidden}) for lam in lambdas]
    scores, tried = score(predictions[:, -1]), [score.tried(named, predictions[:, -1])]
    losses = np.interp(range(len(grid)), [*map(grid.index, lambdas)], scores.train_loss)

    for size in (hidden // 2, max(2 * hidden, _AMPLE)):
        if 0 < size <= max(hidden, _MOST_HIDDEN):
            other = replace(net, hidden=(size,) * settings.layers)
            named = [_resized(size, lam) for lam in affordable_lambdas(other, data)]
            tried.append(score.contest.fit(other, named))
    return Rivals(Tried.join(tried), _stops(grid, losses, data.outputs))


def affordable_lambdas(net: MLP, data: Dataset) -> list[float]:
    """Zero, and as many others as there is time for."""
    _, *others = lambda_grid(net, len(data))
    likely = _LIKELY_BEST / net.prior.summed(1.0, len(data))
    others.sort(key=lambda lam: abs(math.log(lam / likely)))
    count = max(int(plan.STAGE / 2 / plan.work(net, data)), _FEWEST_LAMBDAS)
    return [0.0, *sorted([*others[::2], *others[1::2]][: count - 1])]


def _resized(hidden: int, lam: float) -> Hypothesis:
    return Hypothesis(f"hidden {hidden} with lambda {lam:g}", {"hidden": hidden, "lam": lam})


def _stops(lambdas: tuple[float, ...], train_loss: Floats, outputs: int) -> tuple[float, ...]:
    """Zero, then from the first lambda that visibly loosens the fit. Held-out rows have no say."""
    visible = _VISIBLE_FOR_TWO if outputs == 2 else _VISIBLE
    loosened = train_loss - train_loss[0] > visible * (train_loss[-1] - train_loss[0])
    return (0.0, *lambdas[max(int(loosened.argmax()), 1) :])
