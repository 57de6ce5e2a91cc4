"""A student's way through a lesson: look, predict, watch the experiment, read the explanation."""

import time

from engine.errors import InputError
from engine.labs.common.knob import Settings
from engine.labs.common.lab import Snapshot
from tuiapp.drawing.text import Line, Span, joined
from tuiapp.lessons.answers import AnswerSheet, answer_sheet
from tuiapp.lessons.lesson import Lesson, Outcome, Step
from tuiapp.saving.state import Answer
from tuiapp.session import Session


class Course:
    def __init__(self, lesson: Lesson, session: Session, resumed: list[Answer], index: int) -> None:
        self.lesson, self.session, self._resumed = lesson, session, resumed
        session.is_guided = True
        self.given: list[Answer] = []  # in this copy of the app
        self.sheet: AnswerSheet = answer_sheet(lesson, resumed)
        self.go(index)

    @property
    def step(self) -> Step:
        return self.lesson.steps[self.index]

    @property
    def answer(self) -> Answer | None:
        return self.sheet.latest.get(self.step.title)

    @property
    def is_last(self) -> bool:
        return self.index == len(self.lesson.steps) - 1

    def go(self, index: int) -> None:
        """Open a step. One that has been answered runs again as the student had it."""
        self.index = index
        self._before: Snapshot | None = None
        self.outcome: Outcome | None = None
        self.session.open(self.step.lab, self._first_settings(), self.step.place)
        self.keep_up()

    def predict(self, prediction: str, draft: bool = False) -> None:
        """The first prediction stands. The knobs go back to the step's own, but for the seed."""
        if self.answer:
            return
        step, experiment = self.step, self.session.experiment
        seed = step.personal(experiment.accepted)
        self.given = [each for each in self.given if each.title != step.title]  # its draft
        self.given.append(Answer(step.title, step.question, prediction, seed, time.time(), draft))
        self.sheet = answer_sheet(self.lesson, [*self._resumed, *self.given])
        if not draft:
            experiment.locked = frozenset()
            experiment.change(vars(self._first_settings()))

    def keep_up(self) -> None:
        """Take the experiment as far as the finished runs allow."""
        experiment = self.session.experiment
        if self.answer and not self.outcome and experiment.run and not experiment.busy:
            if self._before is None:
                self._before, experiment.locked = experiment.run, frozenset()
                experiment.change(self.step.experiment)
            if not experiment.busy:
                self.outcome = self._explained(self._before, experiment.run)
                self.session.viewpoint.playback.skip_to_result()
        every = frozenset(knob.flag for knob in experiment.settings.knobs().values())
        experiment.locked = every if self.answer and not self.outcome else self.step.locked

    def words(self) -> Line:
        """What is said in place of the lab's sentence: nothing, once the knobs have moved on."""
        step = self.step
        if not self.answer:
            title = f"{step.title}." if step.title[-1].isalnum() else step.title
            return joined([Span(title, "bold"), step.text], " ")
        if not self.outcome:
            return Span("Running the experiment…", "faint")
        if self.session.experiment.settings != self.outcome.settings:
            return ""
        ink = "good bold" if self.answer.prediction == step.answer else "bad bold"
        return joined([Span(step.mark(self.answer.prediction), ink), self.outcome.explanation], " ")

    def _first_settings(self) -> Settings:
        return self.step.settings.changed(self.answer.settings if self.answer else {})

    def _explained(self, before: Snapshot, after: Snapshot) -> Outcome:
        experiment = self.session.experiment
        try:
            if experiment.settings != self._first_settings().changed(self.step.experiment):
                raise InputError(f"The experiment could not run. {experiment.refusal}")
            return self.step.outcome(before, after, experiment.settings)
        except InputError as error:
            return Outcome(str(error), False, experiment.settings, after)
