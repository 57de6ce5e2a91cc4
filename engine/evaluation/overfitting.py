"""Whether a hypothesis overfits: some rival is worse on the training set and better in truth.

The bare definition has no margin and would condemn nearly everything, so a rival counts only if
it saves a margin of true error. One that is better in training as well shows underfitting.
"""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from engine.arrays import Floats
from engine.data.dataset import Dataset
from engine.evaluation.intervals import clusters, paired_interval

MARGIN = 0.03  # of the error rate
RELATIVE_MARGIN = 0.1  # of a mean squared error, which has no scale of its own


@dataclass(frozen=True)
class Verdict:
    """`error` is the true error on a world, and the held-out error on a file."""

    kind: Literal["overfit", "underfit", "fits", "cannot-tell"]
    train: float
    error: float
    rival: int  # the index of the best other hypothesis; the judged one's own if there is none
    rival_train: float
    rival_error: float

    def results(self, rival_name: str) -> dict[str, Any]:
        return vars(self) | {"rival": rival_name}


def judge(index: int, train: Floats, true: Floats, task: str) -> Verdict:
    """Judge one of several hypotheses, given each one's training error and true error."""
    rival = _best_rival(index, train, true)
    beaten = true[index] - true[rival] >= _margin(true[index], task) and rival != index
    return _verdict(_fault(train, index, rival) if beaten else "fits", index, rival, train, true)


def judge_held_out(index: int, train: Floats, errors: Floats, held_out: Dataset) -> Verdict:
    """Judge without the truth, from (hypotheses, rows) errors on the same held-out rows."""
    means = errors.mean(-1, dtype=float)
    rival, margin = _best_rival(index, train, means), _margin(means[index], held_out.task)
    loss = paired_interval(errors[index], errors[rival], None, clusters(held_out), held_out.task)
    if loss.low > 0 and loss.error >= margin:
        return _verdict(_fault(train, index, rival), index, rival, train, means)
    return _verdict("fits" if loss.high < margin else "cannot-tell", index, rival, train, means)


def _best_rival(index: int, train: Floats, errors: Floats) -> int:
    # A hypothesis with the very same training error shows neither fault.
    rivals = np.flatnonzero(train != train[index])
    return int(rivals[errors[rivals].argmin()]) if rivals.size else index


def _margin(error: float, task: str) -> float:
    return RELATIVE_MARGIN * error if task == "regression" else MARGIN


def _fault(train: Floats, index: int, rival: int) -> Literal["overfit", "underfit"]:
    return "overfit" if train[rival] > train[index] else "underfit"


def _verdict(kind: Any, index: int, rival: int, train: Floats, errors: Floats) -> Verdict:
    own, other = ((float(train[i]), float(errors[i])) for i in (index, rival))
    return Verdict(kind, *own, rival, *other)
