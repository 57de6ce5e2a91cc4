"""What the capacity lab has found so far, size by size."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from engine.arrays import Floats
from engine.evaluation.intervals import Interval
from engine.evaluation.metrics import true_loss
from engine.evaluation.overfitting import MARGIN, RELATIVE_MARGIN, Verdict
from engine.labs.capacity.measuring import Point
from engine.labs.capacity.settings import Settings
from engine.labs.common.lab import Snapshot
from engine.labs.common.repeats import Sketch
from engine.labs.common.weight_options import PRUNES, describe_penalty

_PEAK = 1.3  # times the squared error on both sides: anything lower is only a hump
_FAULTS = ("overfit", "underfit")


class Descent(NamedTuple):
    """Places among the sizes."""

    first: int  # the best of those with too few weights to fit every row
    peak: int  # the worst after that
    far: int  # the best from the peak on, of those with enough weights
    has_peak: bool
    far_wins: bool


@dataclass(frozen=True, eq=False, kw_only=True)
class Run(Snapshot):
    """Sizes run from the simplest model to the most flexible. `points` fills in along them."""

    settings: Settings
    sketch: Sketch
    unit: str
    sizes: tuple[int, ...]
    names: tuple[str, ...]
    weights: tuple[int, ...]  # of each size, in a family that can show double descent
    rows: int  # that the models of the `telling` curve were fitted to
    opening: int  # the place at which the cursor starts
    points: tuple[Point, ...] = ()
    intervals: tuple[Interval, ...] = ()  # on a file, of each held-out error
    verdicts: tuple[Verdict, ...] = ()

    @property
    def lambda_meaning(self) -> str:
        model, classes = self.settings.model, self.sketch.train.classes
        if model == "neighbours":
            return "Lambda counts imagined neighbours that have the mean of all the examples."
        if model == "tree":
            return PRUNES if classes else "Lambda pulls each node toward its parent's answer."
        return describe_penalty()

    def each(self, name: str) -> Floats:
        """(sizes so far,): the mean over the samples of one of a point's fields."""
        return np.array([np.mean(getattr(point, name)) for point in self.points])

    def medians(self, name: str) -> Floats:
        return np.array([np.median(getattr(point, name)) for point in self.points])

    def typical(self, name: str) -> Floats:
        """A few wild fits can rule a mean squared error, so for a number this is the median."""
        return self.each(name) if self.sketch.train.classes else self.medians(name)

    @cached_property
    def telling(self) -> Floats:
        """The curve that sizes are judged by."""
        return self.typical("true" if self.sketch.world else "held_out")

    @cached_property
    def noise(self) -> float | None:
        """The squared error of the best possible answers."""
        world = self.sketch.world
        return float(true_loss(world, world.truth, "squared")) if world else None

    @property
    def can_fit_all(self) -> int | None:
        """The place of the first size with a weight for every row, if there are sizes before it."""
        return next((at for at, count in enumerate(self.weights) if count >= self.rows), 0) or None

    @cached_property
    def descent(self) -> Descent | None:
        errors, exact = self.telling, self.can_fit_all
        if exact is None or len(errors) < len(self.sizes):
            return None
        first = int(errors[:exact].argmin())
        peak = first + 1 + int(errors[first + 1 :].argmax())
        far = max(peak, exact) + int(errors[max(peak, exact) :].argmin())
        sides = max(errors[first], errors[far])
        if self.sketch.train.classes:
            peak_from, wins_below = sides + MARGIN, errors[first] - MARGIN
        else:
            peak_from, wins_below = _PEAK * sides, (1 - RELATIVE_MARGIN) * errors[first]
        has_peak, far_wins = errors[peak] > peak_from, errors[far] < wins_below
        if not self.sketch.world:  # held-out rows must show each gap to be more than luck
            faulty = [at for at, each in enumerate(self.verdicts) if each.kind in _FAULTS]
            has_peak, far_wins = has_peak and peak in faulty, far_wins and first in faulty
        return Descent(first, peak, far, bool(has_peak), bool(far_wins))

    def table(self) -> dict[str, Any]:
        """In rising order of size."""
        columns: dict[str, Any] = {"sizes": self.sizes[: len(self.points)]}
        columns |= {"train": self.each("train"), "validation": self.each("held_out")}
        if self.sketch.world:
            columns |= {
                "true": self.each("true"),
                "median_train": self.medians("train"),
                "median_validation": self.medians("held_out"),
                "median_true": self.medians("true"),
                "true_loss": self.each("bias2") + self.each("variance") + (self.noise or 0),
                "bias2": self.each("bias2"),
            }
        else:
            columns["validation_low"] = [each.low for each in self.intervals]
            columns["validation_high"] = [each.high for each in self.intervals]
        columns["variance"] = self.each("variance")
        order = np.argsort(columns["sizes"])
        return {name: np.asarray(values)[order] for name, values in columns.items()}

    def results(self) -> dict[str, Any]:
        unknown = dict.fromkeys(["true", "median_true", "true_loss", "bias2"])
        found, sizes = self.descent, self.sizes
        return (unknown | self.table()) | {
            "noise": self.noise,
            "best_size": sizes[self.telling.argmin()],
            "verdicts": [self.verdicts[at].kind for at in np.argsort(sizes)]
            if self.verdicts
            else None,
            "double_descent": found
            and {
                "first_minimum": sizes[found.first],
                "peak": sizes[found.peak] if found.has_peak else None,
                "far_minimum": sizes[found.far],
                "far_wins": found.far_wins,
            },
        }
