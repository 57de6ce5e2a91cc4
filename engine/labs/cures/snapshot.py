"""The cures that have been tried so far, and how they compare."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from engine.arrays import ROUNDING, Floats, Ints
from engine.evaluation.intervals import Interval, clusters, paired_interval, sample_interval
from engine.evaluation.overfitting import MARGIN, RELATIVE_MARGIN
from engine.labs.common.lab import Snapshot
from engine.labs.common.repeats import Sketch
from engine.labs.cures.measuring import Outcome
from engine.labs.cures.remedies import MORE_DATA, NONE
from engine.labs.cures.settings import Settings


@dataclass(frozen=True, eq=False, kw_only=True)
class Run(Snapshot):
    settings: Settings
    sketch: Sketch
    steps: tuple[int, ...]  # that the curves run over
    names: tuple[str, ...]  # of all the cures, in the order in which they are tried
    outcomes: tuple[Outcome, ...] = ()  # the first is no cure's
    guess: Floats  # as an outcome's errors, for the best answer that ignores the inputs
    folds: Ints  # of each held-out row, on a file
    file_rows: int  # used or not

    @cached_property
    def ranking(self) -> list[Outcome]:
        return sorted(self.outcomes, key=lambda each: each.error)

    @cached_property
    def best(self) -> Outcome | None:
        """Of the cures that need no new data."""
        return next((each for each in self.ranking if each.name not in (NONE, MORE_DATA)), None)

    @property
    def has_little_to_cure(self) -> bool:
        """Neither the best cure nor the best step would gain the margin that a verdict takes."""
        none = self.outcomes[0]
        least = min(none.test_curve.min(), (self.best or none).error)
        margin = MARGIN if self.sketch.train.classes else RELATIVE_MARGIN * none.error
        return bool(none.error - least < margin)

    def gap(self, errors: Floats, others: Floats) -> Interval:
        """The first less the second, paired by sample or by held-out row."""
        if self.sketch.world:
            return sample_interval(errors - others)
        tested = self.sketch.tested
        by_row = paired_interval(errors, others, self.folds, clusters(tested), tested.task)
        if len(tested) <= len(self.sketch.train):
            return by_row
        # Rows to spare shrink the luck of testing, but not that of training. The folds show both.
        gaps = np.bincount(self.folds, errors - others) / np.bincount(self.folds)
        _, low, high = sample_interval(gaps, are_folds=True)
        return Interval(by_row.error, min(by_row.low, low), max(by_row.high, high))

    def gain(self, cure: Outcome) -> Interval:
        """The error that it saves."""
        none = self.outcomes[0]
        return Interval(0.0, 0.0, 0.0) if cure is none else self.gap(none.errors, cure.errors)

    def effect(self, cure: Outcome) -> str:
        return {1: "helps", 0: "cannot-tell", -1: "hurts"}[self._sign(self.gain(cure))]

    def ties(self, cure: Outcome) -> list[Outcome]:
        """The other cures that it cannot be told from, best first."""
        others = (each for each in self.ranking if each is not cure and each.name != NONE)
        return [each for each in others if not self._sign(self.gap(each.errors, cure.errors))]

    def beats_guessing(self, cure: Outcome) -> bool:
        return self._sign(self.gap(self.guess, cure.errors)) > 0

    def _sign(self, gap: Interval) -> int:
        """1 or -1 if it is clearly above or below zero, and else 0."""
        rounding = ROUNDING * self.outcomes[0].error
        return 1 if gap.low > rounding else -1 if gap.high < -rounding else 0

    def table(self) -> dict[str, Any]:
        gains = np.array([self.gain(each) for each in self.ranking]).reshape(-1, 3).T
        return {
            "cure": [each.name for each in self.ranking],
            "error": [each.error for each in self.ranking],
            **dict(zip(("gain", "gain_low", "gain_high"), gains, strict=True)),
        }

    def results(self) -> dict[str, Any]:
        world = self.sketch.world
        return {
            "cures": [self._results_of(each) for each in self.ranking],
            "best": self.best and self.best.name,
            "baseline_error": self.guess.mean(),
            "noise_floor": world.floor if world else None,
            "steps": self.steps,
        }

    def _results_of(self, cure: Outcome) -> dict[str, Any]:
        return {
            "name": cure.name,
            "error": cure.error,
            "gain": self.gain(cure)._asdict(),
            "effect": None if cure.name == NONE else self.effect(cure),
            "ties": [each.name for each in self.ties(cure)],
            "beats_guessing": self.beats_guessing(cure),
            "setting": cure.setting or None,
            "strengths": cure.strengths,
            "curves": {
                "train": cure.train_curve,
                "true" if self.sketch.world else "validation": cure.test_curve,
            },
        }
