"""A step put to the test: its two runs, what its words then say, and whether an answer is right.

The screen, the hand-in and the marking all judge here, so they cannot disagree.
"""

import math
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from typing import Any, Self, cast

from engine.data.mystery import sealed_rows
from engine.errors import InputError
from engine.evaluation.metrics import row_errors
from engine.labs import find_lab
from engine.labs.common.knob import Settings
from engine.labs.common.lab import Snapshot
from tuiapp.lessons.lesson import Step
from tuiapp.lessons.quoting import evaluate, filled, holds
from tuiapp.saving.state import Answer

Compute = Callable[[str, Settings], Snapshot]  # runs a lab to its end

MET, NOT_MET, TESTED = "Goal met", "Goal not met", "Tested"  # as an answer records them
_ROUNDING = 1e-9  # so that a number at the very edge of its tolerance is within it


def finish(lab: str, settings: Settings) -> Snapshot:
    return find_lab(lab).finish(settings)


class Trial:
    """Each run is computed when it is first needed."""

    def __init__(
        self, step: Step, first: Settings, last: Settings, compute: Compute, sealed: bool = False
    ) -> None:
        """While a challenge is `sealed`, its runs have no test error."""
        self.step, self.first, self.last = step, first, last
        self._compute, self._sealed = compute, sealed
        self._figures: dict[Settings, Mapping[str, Any]] = {}

    @classmethod
    def of(cls, step: Step, answer: Answer | None = None, compute: Compute = finish) -> Self:
        """With a student's answer or, without one, as the key has it."""
        if answer and step.goal:
            return cls(step, step.settings, step.turned(answer.settings), compute)
        seed = answer.settings.get("seed") if answer and not step.is_hands_on else None
        first = step.turned({"seed": seed} if seed and "seed" in step.free else {})
        return cls(step, first, first.changed(step.solution or step.experiment), compute)

    @classmethod
    def opening(cls, step: Step, compute: Compute = finish) -> Self:
        """The step as it stands before anything is done."""
        return cls(step, step.settings, step.settings, compute, sealed=True)

    @property
    def run(self) -> Snapshot:
        return self._compute(self.step.lab, self.last)

    def figures(self, name: str) -> Mapping[str, Any]:
        settings = self.first if name == "before" else self.last
        if settings not in self._figures:
            run = self._compute(self.step.lab, settings)
            found = find_lab(self.step.lab).as_json(run)
            if self.step.kind == "challenge" and not self._sealed:
                found["test_error"] = _test_error(run)
            self._figures[settings] = found
        return self._figures[settings]

    @property
    def as_claimed(self) -> bool:
        return not self.false_claims

    @property
    def false_claims(self) -> list[str]:
        return [claim for claim in self.step.claims if not holds(claim, self.figures)]

    @property
    def meets_goal(self) -> bool:
        return all(holds(each, self.figures) for each in self.step.goal)

    @property
    def number(self) -> float:
        """The one that is to be found."""
        value = evaluate(str(self.step.answer), self.figures)
        if not isinstance(value, int | float):
            raise InputError(f"The answer, {self.step.answer}, is not a number in this run.")
        return value

    @property
    def explanation(self) -> str:
        text = filled(self.step.explanation, self.figures)
        if self.as_claimed or not text:
            return text
        if self.step.format == 1:  # for any seed, since a lab may have changed under the lesson
            return f"This run does not bear out the lesson, which says: {text}"
        return f"This sample went against the usual result, as some do. {text}"

    def is_right(self, answer: Answer) -> bool | None:
        """None if the key cannot say. What the answer itself says of a goal is never believed."""
        step = self.step
        if step.goal:
            return self.meets_goal
        if step.answer is None:
            return None
        if step.kind != "number":
            return answer.text == step.answer
        allowed = float(step.tolerance.removesuffix("%"))
        if step.tolerance.endswith("%"):
            allowed *= abs(self.number) / 100
        return any(abs(each - self.number) <= allowed + _ROUNDING for each in readings(answer.text))


def can_be_met(step: Step, compute: Compute = finish) -> bool:
    """Whether the goal is met by the solution, or by a stop of any one knob that is free."""
    for changes in _ways(step, compute):
        with suppress(InputError):
            if Trial(step, step.settings, step.settings.changed(changes), compute).meets_goal:
                return True
    return False


def _ways(step: Step, compute: Compute) -> Iterator[Mapping[str, Any]]:
    yield step.solution or {}
    offered = compute(step.lab, step.settings).stops
    for name, knob in step.settings.knobs().items():
        if knob.flag in step.free:
            yield from ({knob.flag: stop} for stop in offered.get(name) or knob.stops or knob.words)


def readings(text: str) -> list[float]:
    """What a typed number may mean: 15% is 0.15 or 15, and 1,200 is 1200 or 1.2."""
    text = "".join(text.split()).replace("−", "-")
    digits = text.removesuffix("%")
    spellings = [digits.replace(",", ".")]
    if re.fullmatch(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?", digits):
        spellings.append(digits.replace(",", ""))
    found: list[float] = []
    for spelling in spellings:
        with suppress(ValueError):
            found.append(float(spelling))
    found = [each for each in found if math.isfinite(each)]
    return [*(each / 100 for each in found), *found] if text.endswith("%") else found


def _test_error(run: Snapshot) -> float:
    """Of the network with which a run of the train lab ends."""
    rows, network = sealed_rows(), cast(Any, run).networks[-1]
    return float(row_errors(rows, network.predict(rows)).mean())
