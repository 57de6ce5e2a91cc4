"""Hypotheses that are fitted to the same rows and scored in the same way, so as to be compared."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from engine.arrays import TINY, Floats, Ints
from engine.data.dataset import Dataset, join
from engine.data.worlds import World
from engine.evaluation.cross_validation import validate
from engine.evaluation.intervals import clusters
from engine.evaluation.metrics import row_errors, row_losses
from engine.evaluation.splitters import Split
from engine.models.baseline import best_constant
from engine.models.learner import Fold, Learner

_HEDGE = 0.05  # of each chance goes to the guess's, so that one sure mistake is not endless


class Hypothesis(NamedTuple):
    name: str  # as a sentence calls it
    settings: Mapping[str, Any]  # that give it, by the names of their knobs or cursors
    adds: str = ""  # what it has that the judged one cannot, if that can be named
    note: str = ""  # for the user, if it is named but was not tried in full


@dataclass(frozen=True, eq=False)
class Tried:
    """Hypotheses and their scores. A loss is the squared one: for classes, the Brier score."""

    hypotheses: tuple[Hypothesis, ...]
    train: Floats  # (hypotheses,)
    train_loss: Floats
    errors: Floats  # (hypotheses, held-out rows); on a world, one column of true errors
    losses: Floats  # likewise, but NaN on a world
    evidence: Floats  # (hypotheses,): the log of how much likelier than a guess it makes those rows

    def __len__(self) -> int:
        return len(self.hypotheses)

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        arrays = (np.concatenate([getattr(p, f.name) for p in parts]) for f in fields(cls)[1:])
        return cls(tuple(each for part in parts for each in part.hypotheses), *arrays)

    def rivals_of(self, lam: float, capacity: str, size: float) -> "Tried":
        """Those that have something to say of a hypothesis with this lambda and this size.

        A smaller model counts only with as much lambda or more, so that it is simpler in every
        way. One that is both smaller and freer would blur which of the two faults is shown.
        """
        kept = [
            at
            for at, (_, its, *_) in enumerate(self.hypotheses)
            if (its["lam"], its[capacity]) != (lam, size)
            and (its[capacity] >= size or its["lam"] >= lam)
        ]
        arrays = (getattr(self, f.name)[kept] for f in fields(self)[1:])
        return Tried(tuple(self.hypotheses[at] for at in kept), *arrays)


@dataclass(frozen=True, eq=False)
class Contest:
    """The rows that every hypothesis learns from, and those that it is judged on."""

    train: Dataset
    test: Dataset  # a world's population, or held-out rows
    world: World | None = None

    @cached_property
    def guess(self) -> Floats:
        """(test rows, outputs): the best answer that ignores the inputs, with hindsight."""
        return np.tile(best_constant(self.test, self.test.y), (len(self.test), 1))

    def score(self, hypotheses: Sequence[Hypothesis], fitted: Floats, answers: Floats) -> Tried:
        """From (hypotheses, rows, outputs) predictions of the training and the test rows."""
        train = row_errors(self.train, fitted).mean(-1)
        train_loss = row_losses(self.train, fitted, "squared").mean(-1)
        return self.tried(hypotheses, train, train_loss, answers)

    def tried(
        self, hypotheses: Sequence[Hypothesis], train: Floats, train_loss: Floats, answers: Floats
    ) -> Tried:
        """As `score`, where the training rows have been scored already."""
        if self.world:
            true = self.world.true_error(answers)[:, None]
            unknown = np.full_like(true, np.nan)
            return Tried(tuple(hypotheses), train, train_loss, true, unknown, unknown[:, 0])
        errors, losses = row_errors(self.test, answers), row_losses(self.test, answers, "squared")
        return Tried(tuple(hypotheses), train, train_loss, errors, losses, self._evidence(answers))

    def fit(
        self, learner: Learner, hypotheses: Sequence[Hypothesis], rows: Ints | None = None
    ) -> Tried:
        """Fit hypotheses that differ in `lam` to the training rows, or to these, and score them."""
        both, n = join([self.train, self.test]), len(self.train)
        fold = Fold(
            np.arange(n) if rows is None else rows, np.arange(len(both)), _lambdas(hypotheses)
        )
        (predictions,) = learner.predict_folds(both, [fold])
        return self.score(hypotheses, predictions[:, -1, :n], predictions[:, -1, n:])

    def cross_validate(
        self,
        learner: Learner,
        hypotheses: Sequence[Hypothesis],
        splits: Iterable[Split],
        rows: Ints | None = None,
    ) -> Tried:
        """As `fit`, where the test rows are those that these splits of the training rows test."""
        lambdas, every = _lambdas(hypotheses), np.arange(len(self.train))
        found = validate(learner, self.train, splits, lambdas)
        fold = Fold(every if rows is None else rows, every, lambdas)
        (fitted,) = learner.predict_folds(self.train, [fold])
        return self.score(hypotheses, fitted[:, -1], found.predictions[:, found.fold_numbers >= 0])

    def _evidence(self, answers: Floats) -> Floats:
        """The log likelihood ratio against the guess. Rows that go together count as one."""
        test, together = self.test, clusters(self.test)
        rows = len(test) if together is None else len(np.unique(together))
        if test.classes:
            own = np.arange(len(test)), test.y
            ratios = answers[:, *own] / self.guess[own]
            return rows * np.log(_HEDGE + (1 - _HEDGE) * ratios).mean(-1, dtype=float)
        left = row_errors(test, answers).mean(-1)  # under normal noise of that variance
        return rows / 2 * (np.log(test.y.var() + TINY) - np.log(left + TINY))


def _lambdas(hypotheses: Sequence[Hypothesis]) -> Floats:
    return np.array([each.settings["lam"] for each in hypotheses], float)
