"""Each fold's own copy of its training rows, scaled on those rows alone.

A held-out row is never copied, so it cannot influence the fold's networks and costs no time.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, islice

import numpy as np

from engine.arrays import Floats, Ints
from engine.data.scaling import Scaler
from engine.models.learner import Fold
from engine.models.network.job import Job
from engine.models.network.network import Frame

_AT_ONCE = 250_000  # inputs that are scaled together


@dataclass(frozen=True, eq=False)
class Peers:
    """Neighbouring folds with equally many rows, which are scaled and tested together."""

    at: slice  # among the stack's folds
    frame: Frame
    test: Floats  # (folds, inputs, test rows)


def gather(job: Job, folds: Sequence[Fold], table: Floats) -> Iterator[Peers]:
    """Fill the (columns, folds, rows) table with inputs, a 1, late inputs and then targets."""
    inputs, early, at = job.X.shape[1], job.shapes[0][1] - 1, slice(0, 0)
    for (n, _), alike in groupby(folds, lambda fold: (len(fold.train), len(fold.test))):
        while some := list(islice(alike, max(1, _AT_ONCE // (n * job.columns)))):
            at = slice(at.stop, at.stop + len(some))
            frame, x, t = _scaled(job, np.array([fold.train for fold in some]))
            own = table[:, at, :n]
            own[:early], own[early], own[early + 1 : inputs + 1] = x[:early], 1, x[early:]
            own[inputs + 1 :] = t
            test = job.X.take(np.array([fold.test for fold in some], int), 0)
            yield Peers(at, frame, frame.read(test))


def _scaled(job: Job, train: Ints) -> tuple[Frame, Floats, Floats]:
    """For (folds, rows): their frame, and their inputs and targets as (columns, folds, rows)."""
    X = np.ascontiguousarray(job.X.take(train, 0).mT, float).mT  # sums then run along the memory
    scaler, y = Scaler.fit(X, job.net.scale), job.y[train]
    mean, spread = np.zeros((len(train), 1)), np.ones((len(train), 1))
    if job.output.standardised:
        mean, spread = y.mean(1, keepdims=True), y.std(1, keepdims=True)
        y = (y - mean) / np.where(spread > 0, spread, 1)
    frame = Frame(scaler, mean[..., None], spread[..., None])
    return frame, scaler(X).transpose(2, 0, 1), job.output.targets(y)
