"""The sealed test set, and the count of looks at it."""

import math
from dataclasses import dataclass, replace
from zlib import crc32

import numpy as np

from engine.data.dataset import Dataset, join
from engine.evaluation.choice import Choice
from engine.evaluation.intervals import Interval, Z, clusters, error_interval
from engine.evaluation.metrics import row_errors
from engine.labs.select.settings import Settings


@dataclass(frozen=True)
class Seal:
    """A look is one set of settings scored on one test set. Any other settings find it sealed."""

    rows: int
    stamp: str  # what a look with these settings adds to the `looks` knob
    looks: int
    is_open: bool
    score: Interval | None = None
    errors: tuple[float, ...] = ()  # on each row, once it is scored

    @classmethod
    def of(cls, settings: Settings, rows: int) -> "Seal":
        # Another seed draws a world's test set afresh, but only reshuffles a file's rows.
        fresh = None if settings.noise is None else (settings.noise, settings.seed)
        rows_id = _digest((settings.data, settings.target, fresh))
        stamp = rows_id + _digest(
            replace(settings, view="test", samples=None, open=False, looks=())
        )
        looks = {look for look in settings.looks if look.startswith(rows_id)}
        looks |= {stamp} if settings.open else set()
        return cls(rows, stamp, len(looks), stamp in looks)

    @property
    def selection_bias(self) -> float:
        """About the most by which the best of the looks is expected to be too low."""
        if self.score is None:
            return math.nan
        return (self.score.high - self.score.low) / (2 * Z) * math.sqrt(2 * math.log(self.looks))

    def scored(self, choice: Choice, train: Dataset, test: Dataset) -> "Seal":
        """The learner gets the test rows' inputs to predict from, and never their labels."""
        both = join([train, replace(test, y=np.zeros_like(test.y))])
        answers = choice.predict(both, *np.split(np.arange(len(both)), [len(train)]))
        errors = row_errors(test, answers)
        score = error_interval(errors, None, clusters(test), test.task)
        return replace(self, score=score, errors=tuple(errors.tolist()))


def _digest(value: object) -> str:
    return f"{crc32(ascii(value).encode()):08x}"
