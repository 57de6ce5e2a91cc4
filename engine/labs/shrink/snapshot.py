"""What the shrink lab has found."""

from dataclasses import dataclass
from typing import Any

from engine.arrays import Floats
from engine.labs.common.lab import Snapshot
from engine.labs.shrink.answers import Answer
from engine.labs.shrink.settings import Settings
from engine.labs.shrink.stream import Stream


@dataclass(frozen=True, eq=False)
class Learning:
    """A procedure run literally, beside the theory of it."""

    trace: Floats  # (passes, examples, 2)
    closed_form: float  # the minimum of the objective that it is meant for
    settles: float | None
    factor: float  # what a pass multiplies the distance from there by

    def results(self) -> dict[str, Any]:
        ends = self.trace[:, -1, -1]
        return {
            "converges": self.settles is not None,
            "factor": self.factor,
            "closed_form": self.closed_form,
            "last": ends[-1],
            "passes": ends,
        }


@dataclass(frozen=True, eq=False, kw_only=True)
class Run(Snapshot):
    """Pairs are for versions 0 and 1."""

    settings: Settings
    stream: Stream
    estimates: tuple[float, ...]
    growth: tuple[Floats, ...]  # at each of the stream's sizes
    ordered: Floats  # the values as the procedures see them
    learning: tuple[Learning, ...]
    answers: dict[str, Answer]

    @property
    def lambda_meaning(self) -> str:
        return f"Penalty: {self.settings.penalty}, in both version 0 and version 1."

    @property
    def total(self) -> float:
        return float(self.ordered.sum())

    @property
    def mean(self) -> float:
        return self.total / len(self.ordered)

    def table(self) -> dict[str, Any]:
        return {"n": self.stream.sizes(), "version0": self.growth[0], "version1": self.growth[1]}

    def results(self) -> dict[str, Any]:
        return {
            **{f"version{i}": estimate for i, estimate in enumerate(self.estimates)},
            **{f"learn{i}": each.settles for i, each in enumerate(self.learning)},
            "sum": self.total,
            "mean": self.mean,
            "procedures": {f"learn{i}": each.results() for i, each in enumerate(self.learning)},
            "growth": self.table(),
            "questions": {name: answer.facts for name, answer in self.answers.items()},
        }
