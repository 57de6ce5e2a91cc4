"""What the faces lab has found so far."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from engine.arrays import Floats, Ints
from engine.data.images.image_set import Pixels
from engine.data.images.sources import Progress
from engine.evaluation.intervals import Interval
from engine.labs.common.lab import Snapshot
from engine.labs.common.weight_options import describe_penalty
from engine.labs.faces.settings import Settings


@dataclass(frozen=True, eq=False)
class Problem:
    classes: tuple[str, ...]
    shape: tuple[int, int]  # of a picture: height, width
    sizes: dict[str, int]  # the pictures in train, validation and test
    examples: Pixels  # a few training pictures, of each class in turn
    example_classes: Ints
    average: Floats  # (height, width): of the training pictures


_NO_PROBLEM = Problem(
    (), (0, 0), {}, np.zeros((0, 0, 0), np.uint8), np.zeros(0, int), np.zeros((0, 0))
)


@dataclass(frozen=True, eq=False)
class Frame:
    """The weights after a step. Those from pixels apply after any standardising."""

    step: int
    from_pixels: Floats  # (units, height, width)
    to_classes: Floats  # (units, classes)


@dataclass(frozen=True, eq=False)
class Training:
    steps: Ints
    train: Floats  # the error after each of those steps
    validation: Floats
    frames: tuple[Frame, ...]  # a few of the steps, and only the first units
    kept: Frame  # of the step with the least validation error
    strong: float  # few of the kept weights from pixels are larger than this


@dataclass(frozen=True, eq=False)
class Mistake:
    name: str
    label: int
    predicted: int
    chances: Floats  # (classes,)
    pixels: Pixels | None  # left out when there are very many mistakes


@dataclass(frozen=True, eq=False)
class Score:
    """How the kept weights did on the test set."""

    accuracy: Interval
    baseline: float  # the accuracy of always naming the commonest training class
    confusion: Ints  # (true, predicted)
    mistakes: tuple[Mistake, ...]  # the most confident first


@dataclass(frozen=True, eq=False)
class UnseenGroups:
    """Every group held out in its turn, beside the usual split that ignores groups."""

    accuracy: Interval
    usual: Interval
    by_group: dict[str, float]
    tested: tuple[str, ...]  # the groups in this run's own test set


@dataclass(frozen=True, eq=False, kw_only=True)
class Run(Snapshot):
    settings: Settings
    waiting: Progress | None = None  # until the pictures are here
    problem: Problem = _NO_PROBLEM
    training: Training | None = None
    score: Score | None = None
    unseen: UnseenGroups | None = None

    @property
    def lambda_meaning(self) -> str:
        return describe_penalty(self.settings.penalty, self.settings.penalty_version)

    def results(self) -> dict[str, Any]:
        if not (self.training and self.score):
            return {"test_accuracy": None, "curves": self.table()}
        score, kept, classes = self.score, self.training.kept, self.problem.classes
        return {
            "test_accuracy": score.accuracy.error,
            "test_interval": {"low": score.accuracy.low, "high": score.accuracy.high},
            "baseline_accuracy": score.baseline,
            "usual_accuracy": (self.unseen.usual if self.unseen else score.accuracy).error,
            "strangers": self.unseen and _unseen_groups(self.unseen),
            "classes": classes,
            "picture": dict(zip(("height", "width"), self.problem.shape, strict=True)),
            "sizes": self.problem.sizes,
            "best_step": kept.step,
            "curves": self.table(),
            "confusion": score.confusion,
            "mistakes": [
                {
                    "name": each.name,
                    "label": classes[each.label],
                    "predicted": classes[each.predicted],
                    "chance": each.chances[each.predicted],
                }
                for each in score.mistakes
            ],
            "hidden_units": [
                {"weights": pixels.astype(float).round(6), "output_weights": outputs}
                for pixels, outputs in zip(kept.from_pixels, kept.to_classes, strict=True)
            ],
        }

    def table(self) -> dict[str, Any]:
        run = self.training
        return {"step": run.steps, "train": run.train, "validation": run.validation} if run else {}


def _unseen_groups(found: UnseenGroups) -> dict[str, Any]:
    return {
        **dict(zip(("accuracy", "low", "high"), found.accuracy, strict=True)),
        "by_group": found.by_group,
        "test_groups": found.tested,
    }
