"""Counting the networks that diverge, whose predictions alone do not show it."""

from collections.abc import Iterable, Iterator, Sequence

from engine.arrays import Floats
from engine.data.dataset import Dataset
from engine.models.learner import Fold, Learner
from engine.models.mlp import MLP


class Watched:
    """A learner that does what another does, and keeps the count."""

    def __init__(self, learner: Learner) -> None:
        self._learner, self._trained, self._diverged = learner, 0, 0

    @property
    def lam(self) -> float:
        return self._learner.lam

    @property
    def stages(self) -> Sequence[int]:
        return self._learner.stages

    def predict_folds(self, data: Dataset, folds: Iterable[Fold]) -> Iterator[Floats]:
        if not isinstance(self._learner, MLP):
            yield from self._learner.predict_folds(data, folds)
            return
        for predictions, diverged in self._learner.train_folds(data, folds):
            self._trained += len(diverged)
            self._diverged += int(diverged.sum())
            yield predictions

    def notes(self) -> tuple[str, ...]:
        note = (
            f"{self._diverged} of {self._trained} networks diverged, and were scored as they stood "
            "before that. Use a lower rate."
        )
        return (note,) if self._diverged else ()
