"""The update: a step with momentum, and then the penalty's proximal step.

    ahead = w + momentum · move − rate · gradient
    new   = Penalty.pull(ahead)
    move  = new − w

The move includes the penalty's part, or momentum would weaken lambda by 1 − momentum.
All the weights of a stack lie in one flat array, so this takes a few calls however many there are.
"""

from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np

from engine.arrays import Floats
from engine.models.network.calls import Calls
from engine.models.network.weights import Layout
from engine.models.penalty import Penalty


@dataclass(frozen=True, eq=False)
class Pull:
    """The penalty's step, for each weight. It is all zeros for a bias."""

    m: Floats
    l1: Floats  # how far toward m the weight is moved
    l2: Floats  # the share of what distance remains that is then taken off

    @classmethod
    def of(cls, prior: Penalty, strength: Floats, layout: Layout, scale: Floats) -> Self:
        """`Penalty.pull` at (lambdas, folds) strengths, for weights that are held times `scale`."""
        parts = prior.m, prior.r * strength, 1 - 1 / (1 + 2 * (1 - prior.r) * strength)
        m, l1, l2 = (layout.spread(part, biases=False) for part in parts)
        return cls(m * scale, l1 * scale, l2)


def update(state: Floats, rate: Floats, momentum: float, pull: Pull) -> Calls:
    """`state` is (3, weights): the gradient, which this overwrites, the last move, the weights."""
    gradient, move, w = state
    kept = 1 if pull.l1.any() else 1 - pull.l2  # L2 is linear, so it folds into the factors
    if momentum:
        factors = np.stack([-rate * kept, np.full_like(rate, momentum) * kept])
        yield partial(np.multiply, state[:2], factors, state[:2])
        yield partial(np.add, move, gradient, move)
    else:
        yield partial(np.multiply, gradient, -rate * kept, move)
    if pull.l1.any():
        yield from _land(gradient, move, w, pull)
        return
    if pull.l2.any():
        yield from _shrink(gradient, move, w, pull)
    yield partial(np.add, w, move, w)


def _shrink(spare: Floats, move: Floats, w: Floats, pull: Pull) -> Calls:
    """Add L2's part to the move, where float32 keeps a pull too faint to show in 1 − l2."""
    if pull.m.any():
        yield partial(np.subtract, w, pull.m, spare)
    yield partial(np.multiply, spare if pull.m.any() else w, pull.l2, spare)
    yield partial(np.subtract, move, spare, move)


def _land(new: Floats, move: Floats, w: Floats, pull: Pull) -> Calls:
    """Compute the new weights themselves, not the move to them, so that L1 lands exactly on m."""
    yield partial(np.add, move, w, move)
    if pull.m.any():
        yield partial(np.subtract, move, pull.m, move)
    yield partial(np.minimum, move, pull.l1, out=new)
    yield partial(np.maximum, new, -pull.l1, out=new)
    yield partial(np.subtract, move, new, new)
    if pull.l2.any():
        yield partial(np.multiply, new, 1 - pull.l2, new)
    if pull.m.any():
        yield partial(np.add, new, pull.m, new)
    yield partial(np.subtract, new, w, move)
    yield partial(np.copyto, w, new)
