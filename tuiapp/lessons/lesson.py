"""A lesson and its steps, and what a step says once its experiment has run."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from engine.labs import find_lab
from engine.labs.common.knob import Settings
from engine.labs.common.lab import Snapshot
from tuiapp.command import asked_for
from tuiapp.lessons.quoting import filled, holds

_EXCEPTION = "This sample went against the usual result, as some do."


@dataclass(frozen=True)
class Outcome:
    explanation: str
    as_claimed: bool
    settings: Settings
    run: Snapshot


@dataclass(frozen=True)
class Step:
    title: str
    lab: str
    settings: Settings
    experiment: Mapping[str, Any]  # the settings that change once a prediction is made
    locked: frozenset[str]  # flags
    place: str
    hidden: bool  # until the prediction is made
    text: str
    question: str
    choices: tuple[str, ...]  # none for a question that is answered in words
    answer: str | None  # the right choice, if there is one
    explanation: str
    claims: tuple[str, ...]

    @property
    def after(self) -> Settings:
        return self.settings.changed(self.experiment)

    def outcome(self, before: Snapshot, after: Snapshot, settings: Settings) -> Outcome:
        lab = find_lab(self.lab)
        runs = {"before": lab.as_json(before), "after": lab.as_json(after)}
        results = [holds(claim, runs) for claim in self.claims]
        text = filled(self.explanation, runs)
        return Outcome(
            text if all(results) else f"{_EXCEPTION} {text}", all(results), settings, after
        )

    def perform(self, changes: Mapping[str, Any] | None = None) -> Outcome:
        """Run the step here and now, from its own settings with any changes."""
        lab, first = find_lab(self.lab), self.settings.changed(changes or {})
        before, second = lab.finish(first), first.changed(self.experiment)
        return self.outcome(before, before if second == first else lab.finish(second), second)

    def personal(self, settings: Settings) -> dict[str, str | None]:
        """What a student may bring to the experiment. Any other knob could falsify its words."""
        turned = asked_for(settings, self.settings)
        return {"seed": turned["seed"]} if "seed" in turned else {}

    def mark(self, prediction: str) -> str:
        """What to say of a prediction."""
        if self.answer is None:
            return ""
        return (
            "You predicted right." if prediction == self.answer else f"The answer: {self.answer}."
        )


@dataclass(frozen=True)
class Lesson:
    title: str
    source: str  # a path, or "" for the built-in course
    steps: tuple[Step, ...]

    @property
    def outline(self) -> tuple[tuple[str, str], ...]:
        return tuple((step.title, step.question) for step in self.steps)

    def index_of(self, title: str) -> int:
        """Of the step with this title, or else of the first."""
        return next((i for i, step in enumerate(self.steps) if step.title == title), 0)

    def inputs(self) -> list[str]:
        """The lesson's own file, and all the data that its steps name."""
        runs = (run for step in self.steps for run in (step.settings, step.after))
        return [self.source, *(name for run in runs for name in run.inputs().values())]
