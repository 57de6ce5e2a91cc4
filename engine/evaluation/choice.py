"""Choosing a learner, its lambda and its stopping step from held-out scores."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.arrays import ROUNDING, Floats, Ints
from engine.data.dataset import Dataset
from engine.errors import InputError
from engine.evaluation.cross_validation import Scores
from engine.models.learner import Fold, Learner

RULES = ("minimum", "one-se")


@dataclass(frozen=True, eq=False)
class Candidate:
    """A learner, to be tried at each of these lambdas and each of its stages."""

    name: str
    learner: Learner
    lambdas: Floats


@dataclass(frozen=True)
class Choice:
    candidate: Candidate
    cell: tuple[int, int]  # its place among the candidate's lambdas and stages

    @property
    def name(self) -> str:
        return self.candidate.name

    @property
    def lam(self) -> float:
        return float(self.candidate.lambdas[self.cell[0]])

    @property
    def step(self) -> int:
        return int(self.candidate.learner.stages[self.cell[1]])

    def fold(self, train: Ints, test: Ints) -> Fold:
        return Fold(train, test, np.array([self.lam]))

    def predict(self, data: Dataset, train: Ints, test: Ints) -> Floats:
        """(test rows, outputs), from the chosen model refitted on `train`."""
        (predictions,) = self.candidate.learner.predict_folds(data, [self.fold(train, test)])
        return predictions[0, self.cell[1]]

    def __repr__(self) -> str:
        return f"Choice({self.name!r}, lam={self.lam:g}, step={self.step})"


def choose(
    candidates: Sequence[Candidate], scores: Sequence[Scores], rule: str = "minimum"
) -> Choice:
    """The lowest score; or with "one-se", the simplest model within a standard error of it.

    Simpler means an earlier candidate, then a larger lambda, then an earlier step. A tie goes to
    the simpler model.
    """
    check_rule(rule)
    curves = [np.nan_to_num(each.curves, nan=np.inf, posinf=np.inf) for each in scores]
    lowest = min(each.min() for each in curves)
    best = _simplest(candidates, [each <= lowest * (1 + ROUNDING) for each in curves])
    if rule == "minimum":
        return best
    margin = scores[candidates.index(best.candidate)].curve_standard_errors[best.cell]
    limit = (lowest + np.nan_to_num(margin)) * (1 + ROUNDING)
    pairs = zip(candidates, curves, strict=True)
    return _simplest(candidates, [(c <= limit) & _no_more_complex(one, best) for one, c in pairs])


def check_rule(rule: str) -> None:
    if rule not in RULES:
        raise InputError(f"The rule is 'minimum' or 'one-se', not {rule!r}.")


def _simplest(candidates: Sequence[Candidate], allowed: Sequence[np.ndarray]) -> Choice:
    candidate, cells = next(pair for pair in zip(candidates, allowed, strict=True) if pair[1].any())
    row = int(np.where(cells.any(1), candidate.lambdas, -np.inf).argmax())
    return Choice(candidate, (row, int(cells[row].argmax())))


def _no_more_complex(candidate: Candidate, best: Choice) -> np.ndarray | bool:
    """Within one kind of learner, being simpler in one way may not buy complexity in another."""
    if type(candidate.learner) is not type(best.candidate.learner):
        return True
    stages = np.array(candidate.learner.stages)
    cells = (candidate.lambdas[:, None] >= best.lam) & (stages <= best.step)
    return cells if cells.any() else True
