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

_AT_ONCE = 50_000  # numbers that are scaled together: few enough to stay in the cache


@dataclass(frozen=True, eq=False)
class Peers:
    """Neighbouring folds with equally many rows, which are scaled and tested together."""

    at: slice  # among the stack's folds
    frame: Frame
    test: Floats  # (folds, inputs, test rows)


def gather(job: Job, folds: Sequence[Fold], table: Floats) -> Iterator[Peers]:
    """Fill the (columns, folds, rows) table with inputs, a 1, late inputs and then targets."""
    at = slice(0, 0)
    for (n, _), alike in groupby(folds, lambda fold: (len(fold.train), len(fold.test))):
        while some := list(islice(alike, max(1, _AT_ONCE // n))):
            at = slice(at.stop, at.stop + len(some))
            train = np.array([fold.train for fold in some])
            test = np.array([fold.test for fold in some], int)
            own = table[:, at, :n]
            frame = Frame(_fill_inputs(job, train, own), *_fill_targets(job, train, own))
            yield Peers(at, frame, frame.read(job.by_input.take(test, 1).transpose(1, 2, 0)))


def _fill_inputs(job: Job, train: Ints, own: Floats) -> Scaler:
    early, width, scalers = job.shapes[0][1] - 1, max(1, _AT_ONCE // train.size), []
    columns = np.delete(np.arange(job.inputs + 1), early)
    own[early] = 1
    for i in range(0, max(job.inputs, 1), width):
        X = job.by_input[i : i + width].take(train, 1).transpose(1, 2, 0)
        scalers.append(Scaler.fit(X, job.net.scale))
        own[columns[i : i + width]] = scalers[-1](X).transpose(2, 0, 1)
    return Scaler(*np.concatenate([(s.mean, s.centre, s.gain) for s in scalers], -1))


def _fill_targets(job: Job, train: Ints, own: Floats) -> tuple[Floats, Floats]:
    y, mean, spread = job.y[train], np.zeros((len(train), 1)), np.ones((len(train), 1))
    if job.output.standardised:
        mean, spread = y.mean(1, keepdims=True), y.std(1, keepdims=True)
        y = (y - mean) / np.where(spread > 0, spread, 1)
    own[job.inputs + 1 :] = job.output.targets(y)
    return mean[..., None], spread[..., None]
