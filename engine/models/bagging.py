"""Bagging: the mean prediction of several models, each fitted to a bootstrap sample of the rows."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from engine.arrays import Floats, Ints
from engine.data.dataset import Dataset
from engine.models.learner import Fold, Learner, in_batches

_AT_ONCE = 64  # folds
_STREAM = 1 << 23  # apart from the streams that draw samples and starting weights


def bootstrap(rows: Ints, seed: int, index: int) -> Ints:
    """As many rows again, drawn with replacement."""
    return np.sort(np.random.default_rng([seed, _STREAM, index]).choice(rows, len(rows)))


@dataclass(frozen=True)
class Bagged:
    learner: Learner
    members: int
    seed: int = 0

    @property
    def lam(self) -> float:
        return self.learner.lam

    @property
    def stages(self) -> Sequence[int]:
        return self.learner.stages

    def predict_folds(self, data: Dataset, folds: Iterable[Fold]) -> Iterator[Floats]:
        for batch in in_batches(folds, lambda fold: 1, _AT_ONCE):
            totals: Sequence[Any] = [0] * len(batch)
            for member in range(self.members):
                answers = self.learner.predict_folds(data, (self._of(f, member) for f in batch))
                totals = [total + new for total, new in zip(totals, answers, strict=True)]
            yield from (total / self.members for total in totals)

    def _of(self, fold: Fold, member: int) -> Fold:
        """Each member has its own rows, and its own random start."""
        start = fold.start * self.members + member
        return Fold(bootstrap(fold.train, self.seed, start), fold.test, fold.lambdas, start)
