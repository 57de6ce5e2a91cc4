"""What every learner offers, so that one piece of code can evaluate them all."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol, TypeVar

from engine.arrays import Floats, Ints
from engine.data.dataset import Dataset

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Fold:
    """One request to a learner: fit these rows at each lambda, then predict those rows.

    `test` is any rows: held-out ones, the training rows again, or rows joined on to be predicted.
    """

    train: Ints
    test: Ints
    lambdas: Floats  # larger is simpler, for every learner
    start: int = 0  # which random start to use, for learners that have one


class Learner(Protocol):
    @property
    def lam(self) -> float:
        """The lambda to use when none is asked for."""

    @property
    def stages(self) -> Sequence[int]:
        """The steps after which predictions are recorded; (0,) for a learner without steps."""

    def predict_folds(self, data: Dataset, folds: Iterable[Fold]) -> Iterator[Floats]:
        """For each fold in turn, (lambdas, stages, test rows, data.outputs).

        Nothing outside a fold's training rows influences its models, and the folds are read
        as they are needed, so memory does not grow with their number.
        """


def in_batches(items: Iterable[T], size: Callable[[T], int], budget: int) -> Iterator[list[T]]:
    """Consecutive items, as many at a time as it takes for their sizes to reach the budget."""
    batch, total = [], 0
    for item in items:
        batch.append(item)
        total += size(item)
        if total >= budget:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch
