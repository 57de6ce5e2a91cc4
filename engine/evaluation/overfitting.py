"""Whether a hypothesis overfits: some rival is worse on the training set and better in truth.

The bare definition has no margin and would condemn nearly everything, so a rival counts only if
it saves a margin of true error. One that is better in training as well shows underfitting.
A hypothesis that no rival beats may still fall short, because its whole family does.
"""

from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from engine.arrays import Floats
from engine.data.dataset import Dataset
from engine.data.worlds import World
from engine.evaluation.intervals import clusters, paired_interval

MARGIN = 0.03  # of the error rate
RELATIVE_MARGIN = 0.1  # of a mean squared error, which has no scale of its own
_NEAR_BASELINE = 0.95  # of the baseline's error: above this, a hypothesis is only guessing
_FAR = 0.5  # of the way from the noise floor to the baseline


@dataclass(frozen=True)
class Verdict:
    """`error` is the true error on a world, and the held-out error on a file."""

    kind: Literal["overfit", "underfit", "falls-short", "fits", "cannot-tell"]
    train: float
    error: float
    rival: int  # the index of the best other hypothesis; the judged one's own if there is none
    rival_train: float
    rival_error: float
    baseline: float  # the error of the best guess that ignores the inputs
    floor: float | None  # the least that is possible, on a world

    @property
    def is_guessing(self) -> bool:
        """Whether neither it nor its best rival does much better than the baseline."""
        return min(self.error, self.rival_error) > _NEAR_BASELINE * self.baseline > 0

    def results(self, rival_name: str) -> dict[str, Any]:
        fields = vars(self) | {"rival": rival_name}
        return {"blind" if name == "baseline" else name: value for name, value in fields.items()}


def judge(index: int, train: Floats, true: Floats, world: World) -> Verdict:
    """Judge one of several hypotheses, given each one's training error and true error."""
    rival, margin = _best_rival(index, train, true), _margin(true[index], world.task)
    kind = "fits"
    if true[index] - true[rival] >= margin and rival != index:
        kind = _fault(train, index, rival)
    elif true[index] - world.floor > max(_FAR * (world.baseline - world.floor), margin):
        kind = "falls-short"
    return _verdict(kind, index, rival, train, true, world.baseline, world.floor)


def judge_held_out(index: int, train: Floats, errors: Floats, held_out: Dataset) -> Verdict:
    """Judge without the truth, from (hypotheses, rows) errors on the same held-out rows."""
    means, y = errors.mean(-1, dtype=float), held_out.y
    rival, margin = _best_rival(index, train, means), _margin(means[index], held_out.task)
    loss = paired_interval(errors[index], errors[rival], None, clusters(held_out), held_out.task)
    kind = "fits" if loss.high < margin else "cannot-tell"
    if loss.low > 0 and loss.error >= margin:
        kind = _fault(train, index, rival)
    baseline = 1 - np.bincount(y).max() / len(y) if held_out.classes else y.var()
    return _verdict(kind, index, rival, train, means, float(baseline), None)


def _best_rival(index: int, train: Floats, errors: Floats) -> int:
    # A hypothesis with the very same training error shows neither fault.
    rivals = np.flatnonzero(train != train[index])
    return int(rivals[errors[rivals].argmin()]) if rivals.size else index


def _margin(error: float, task: str) -> float:
    return RELATIVE_MARGIN * error if task == "regression" else MARGIN


def _fault(train: Floats, index: int, rival: int) -> Literal["overfit", "underfit"]:
    return "overfit" if train[rival] > train[index] else "underfit"


def _verdict(
    kind: Any,
    index: int,
    rival: int,
    train: Floats,
    errors: Floats,
    baseline: float,
    floor: float | None,
) -> Verdict:
    own, other = ((float(train[i]), float(errors[i])) for i in (index, rival))
    verdict = Verdict(kind, *own, rival, *other, baseline, floor)
    if verdict.is_guessing and kind != "overfit":
        return replace(verdict, kind="falls-short")
    return verdict
