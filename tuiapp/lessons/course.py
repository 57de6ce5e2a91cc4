"""A student's way through a lesson: look, predict, watch the experiment, read the explanation."""

from engine.errors import InputError
from engine.labs.common.knob import Settings
from engine.labs.common.lab import Snapshot
from tuiapp.drawing.text import Span, joined
from tuiapp.keeping.state import Answer
from tuiapp.lessons.lesson import Lesson, Outcome, Step
from tuiapp.session import Guidance
from tuiapp.workbench import Workbench


class Course:
    def __init__(
        self, lesson: Lesson, bench: Workbench, answers: dict[str, Answer], index: int = 0
    ) -> None:
        self.lesson, self.bench, self.answers = lesson, bench, answers
        self.go(index)

    @property
    def step(self) -> Step:
        return self.lesson.steps[self.index]

    @property
    def answer(self) -> Answer | None:
        return self.answers.get(self.step.title)

    @property
    def place(self) -> str:
        return f"Lesson {self.index + 1}/{len(self.lesson.steps)}"

    def go(self, index: int) -> None:
        """Open a step. One that has been answered runs again as the student had it."""
        self.index = index
        self._before: Snapshot | None = None
        self._outcome: Outcome | None = None
        self.bench.open(self.step.lab, self._first_settings(), self.step.place, may_return=False)
        self.keep_up()

    def predict(self, prediction: str) -> None:
        """The first prediction stands. The knobs go back to the step's own, but for the seed."""
        session = self.bench.session
        self.answers.setdefault(
            self.step.title, Answer(prediction, self.step.personal(session.accepted))
        )
        if session.settings != self._first_settings():
            session.settings = self._first_settings()

    def keep_up(self) -> None:
        """Take the experiment as far as the finished runs allow, and say where it stands."""
        session, step = self.bench.session, self.step
        self.bench.keep_up()
        if self.answer and not self._outcome and session.run and not session.busy:
            if self._before is None:
                self._before, session.locked = session.run, frozenset()
                session.change(step.experiment)
                self.bench.keep_up()
            if not session.busy:
                self._outcome = self._explained(self._before, session.run)
                session.playback.skip_to_result(session.run)
        running = self.answer and not self._outcome
        every = frozenset(knob.flag for knob in session.settings.knobs().values())
        session.locked = every if running else step.locked
        session.guidance = self._guidance()

    def _first_settings(self) -> Settings:
        return self.step.settings.changed(self.answer.settings if self.answer else {})

    def _explained(self, before: Snapshot, after: Snapshot) -> Outcome:
        settings = self.bench.session.settings
        try:
            if settings != self._first_settings().changed(self.step.experiment):
                raise InputError(f"The experiment could not run. {self.bench.session.notice}")
            return self.step.outcome(before, after, settings)
        except InputError as error:
            return Outcome(str(error), False, settings, after)

    def _guidance(self) -> Guidance:
        step, session = self.step, self.bench.session
        if not self.answer:
            words = joined(
                [Span(step.title + "." * step.title[-1].isalnum(), "bold"), step.text], " "
            )
            return Guidance(self.place, words, "predict", step.hidden)
        if not self._outcome:
            return Guidance(self.place, Span("Running the experiment…", "faint"), "wait")
        right = self.answer.prediction == step.answer
        mark = Span(step.mark(self.answer.prediction), "good bold" if right else "bad bold")
        moved_on = session.settings != self._outcome.settings
        onward = "hand in" if self.index == len(self.lesson.steps) - 1 else "next"
        return Guidance(
            self.place, "" if moved_on else joined([mark, self._outcome.explanation], " "), onward
        )

    @property
    def is_explained(self) -> bool:
        return self._outcome is not None
