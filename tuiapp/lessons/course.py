"""A student's way through a lesson: look, predict, watch the experiment, read the explanation."""

from engine.errors import InputError
from engine.labs.common.lab import Snapshot
from tuiapp.drawing.text import Span, joined
from tuiapp.keeping.command import asked_for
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
        settings = self.step.settings.changed(self.answer.settings if self.answer else {})
        self.bench.open(self.step.lab, settings, self.step.page, may_return=False)
        self.keep_up()

    def predict(self, prediction: str) -> None:
        """The first prediction stands, with any knobs that were turned before it."""
        session = self.bench.session
        turned = asked_for(session.accepted, self.step.settings)
        self.answers.setdefault(self.step.title, Answer(prediction, turned))
        session.settings = session.accepted

    def keep_up(self) -> None:
        """Take the experiment as far as the finished runs allow, and say where it stands."""
        session, step = self.bench.session, self.step
        self.bench.keep_up()
        if self.answer and not self._outcome and session.run and not session.busy:
            if self._before is None:
                self._before = session.run
                session.locked = frozenset()
                session.change(step.experiment)
                self.bench.keep_up()
            if not session.busy:
                self._outcome = self._explained(self._before, session.run)
        running = self.answer and not self._outcome
        every = frozenset(knob.flag for knob in session.settings.knobs().values())
        session.locked = every if running else step.locked
        session.guidance = self._guidance()

    def _explained(self, before: Snapshot, after: Snapshot) -> Outcome:
        settings = self.bench.session.settings
        try:
            return self.step.outcome(before, after, settings)
        except InputError as error:  # the student's own settings can take a quoted number away
            return Outcome(str(error), False, settings, after)

    def _guidance(self) -> Guidance:
        step, session = self.step, self.bench.session
        if not self.answer:
            words = joined([Span(f"{step.title}.", "bold"), step.text], " ")
            return Guidance(self.place, words, "predict", hidden=not step.experiment)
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
