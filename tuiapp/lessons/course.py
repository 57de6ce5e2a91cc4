"""A student's way through a lesson: which step is open, what has been answered, and what to run."""

import time
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, cast

from engine.errors import InputError
from engine.labs.common.knob import Settings
from engine.labs.common.lab import Snapshot
from tuiapp.command import asked_for
from tuiapp.lessons.answers import answer_sheet, answers_in, own_states
from tuiapp.lessons.lesson import Lesson, Sight, Step
from tuiapp.lessons.trial import MET, NOT_MET, TESTED, Trial, readings
from tuiapp.place import Place
from tuiapp.playback import Playback
from tuiapp.saving.state import Answer, Store
from tuiapp.session import Session
from tuiapp.worker import Worker


class Course:
    def __init__(
        self, lesson: Lesson, worker: Worker, store: Store, resume: bool, index: int | None = None
    ) -> None:
        """A fresh start keeps only the answers that are final."""
        earlier = own_states(lesson, store.states())
        saved = earlier if resume else []
        if index is None:
            index = lesson.index_of(saved[0].step if saved else "")
        self.lesson, self._store, self._resumed = lesson, store, answers_in(saved)
        self.given: list[Answer] = []  # in this copy of the app
        self.session = Session(worker, lesson.steps[index].lab, lesson.steps[index].settings)
        self.session.is_guided = True
        self._read_sheet()
        self.go(index)
        self._earlier_place = earlier[0].step if earlier else ""

    @property
    def step(self) -> Step:
        return self.lesson.steps[self.index]

    @property
    def place(self) -> str:
        """The step to resume at. A start in which nothing is done leaves that where it was."""
        return self._earlier_place if self._earlier_place and not self.given else self.step.title

    @property
    def is_last(self) -> bool:
        return self.index == len(self.lesson.steps) - 1

    @property
    def answer(self) -> Answer | None:
        """A task stays open until its goal is met or its solution is shown."""
        answer = self.sheet.standing.get(self.step.title)
        return None if answer and answer.text == NOT_MET and not self.step.solution else answer

    @property
    def is_running(self) -> bool:
        """Whether the outcome has been asked for, and is still to come."""
        return self.has_begun and bool(self._wanted)

    @property
    def is_hidden(self) -> bool:
        return self.step.hidden and not self.has_begun

    @property
    def sight(self) -> Sight:
        """Of the step's two, the one that is due, unless only the other suits the open page."""
        step, page = self.step, self.session.viewpoint.page.name
        is_revealed = self.has_begun and not self._wanted
        due, other = (step.reveal, step.sight) if is_revealed else (step.sight, step.reveal)
        return due if due.page in ("", page) or other.page != page else other

    @property
    def fixed(self) -> frozenset[str]:
        """The flags of the knobs that the student cannot change."""
        step = self.step
        if not self.answer:
            return step.flags - step.free
        return step.flags if step.kind == "challenge" else step.locked

    def go(self, index: int) -> None:
        """Open a step. One that has been answered runs again as the student had it."""
        self.index, self.hints_shown, self._earlier_place = index, 0, ""
        self.has_begun = False  # whether the outcome has been asked for
        self.now: Trial | None = None  # of the last run that finished on the screen
        self.result: Trial | None = None  # of the answer, once its runs have finished
        self.fault = ""  # why they could not
        self._runs: dict[Settings, Snapshot] = {}  # those that the step has needed
        self._wanted = [self.step.settings] if self.step.format > 1 else []  # and still needs
        self._asked: Settings | None = None
        self._held_keys: list[str] = []
        if self.answer:
            self.begin()
        first = self._wanted[0] if self._wanted else self.step.settings
        self.session.open(self.step.lab, first, self.step.sight.place)
        self.keep_up()

    def press(self, key: str) -> None:
        """A knob waits for the step's first run, which its words may quote."""
        if self._wanted and not self.has_begun:
            self._held_keys.append(key)
        else:
            self.session.press(key)

    def keep_draft(self, text: str) -> None:
        self._record(text, {}, draft=True)

    def reply(self, text: str) -> None:
        """Answer with a choice, a number or words. Of the knobs, only the seed comes along."""
        if self.step.kind == "number" and not readings(text):
            raise InputError("Type just a number, such as 0.25.")
        turned = self._turned()
        is_own_sample = "seed" in turned and not self.step.is_hands_on
        self._record(text, {"seed": turned["seed"]} if is_own_sample else {})
        self.begin()

    def give_up(self) -> None:
        self._record(NOT_MET, self._turned())
        if self.answer:
            self.begin()

    def open_test_set(self) -> None:
        """The network is tested as it is shown, so one that was stepped back stops early."""
        experiment, at = self.session.experiment, self.session.viewpoint.playback.at
        if self._wanted or experiment.busy:
            raise InputError("The network is still training. Test it when it has finished.")
        steps = cast(Any, experiment.run).steps[at["step"]]
        tested = experiment.settings.changed({"steps": steps})
        self._record(TESTED, asked_for(tested, self.step.settings))
        self.begin()

    def begin(self) -> None:
        """Ask for the runs that give the outcome. The last of them stays on the screen."""
        self.has_begun, self._asked, step, answer = True, None, self.step, self.answer
        if step.kind == "number" and step.answer is None:
            return  # without a key there is nothing to show
        try:
            plan = Trial.of(step, None if answer and answer.text == NOT_MET else answer)
        except InputError as error:
            self.fault, self._wanted = f"The experiment could not run. {error}", []
            return
        self._first = plan.first
        self._wanted = [plan.last] if plan.first in self._runs else [plan.first, plan.last]

    def keep_up(self) -> None:
        """Take the step as far as the finished runs allow."""
        experiment = self.session.experiment
        experiment.locked = frozenset()
        while self._wanted and experiment.run and not experiment.busy:
            self._fetch(self._wanted[0], experiment.run)
        if not self._wanted and experiment.run and not experiment.busy:
            self._look(experiment.run)
        experiment.locked = self.step.flags if self._wanted else self.fixed
        while self._held_keys and not self._wanted:
            with suppress(InputError):
                self.session.press(self._held_keys.pop(0))

    def _fetch(self, wanted: Settings, run: Snapshot) -> None:
        experiment = self.session.experiment
        if experiment.settings == wanted and run.progress == 1:
            self._runs[self._wanted.pop(0)] = run
            if not self._wanted:
                self._arrive()
        elif self._asked == wanted:
            self.fault, self._wanted = f"The experiment could not run. {experiment.refusal}", []
        else:
            self._asked = wanted
            experiment.change(asked_for(wanted, experiment.settings))

    def _arrive(self) -> None:
        """Show the end of the run, where the numbers that the words quote are."""
        step, viewpoint = self.step, self.session.viewpoint
        if self.has_begun:
            self.result = self._trial(self._first, self._runs, sealed=False)
            if step.kind != "number" or step.reveal != step.sight:  # or leave what was found
                place = Place.read(step.reveal.place, viewpoint.view)
                viewpoint.page_name = place.page or viewpoint.page_name
                viewpoint.playback = Playback(viewpoint.view.cursors, place.cursors)
                viewpoint.playback.follow(cast(Snapshot, viewpoint.run))
        viewpoint.playback.skip_to_result()

    def _look(self, run: Snapshot) -> None:
        """Judge each run of the student's as it finishes."""
        step, settings = self.step, self.session.experiment.settings
        is_seen = self.now is not None and self.now.run is run
        if is_seen or step.settings not in self._runs or run.progress < 1:
            return
        self.now = self._trial(step.settings, self._runs | {settings: run}, sealed=True)
        with suppress(InputError):  # other settings may lack a number that the goal names
            if step.kind == "task" and not self.answer and self.now.meets_goal:
                self._record(MET, self._turned())

    def _trial(self, first: Settings, runs: Mapping[Settings, Snapshot], sealed: bool) -> Trial:
        last = self.session.experiment.settings
        return Trial(self.step, first, last, lambda lab, settings: runs[settings], sealed)

    def _turned(self) -> dict[str, str | None]:
        return asked_for(self.session.experiment.accepted, self.step.settings)

    def _record(self, text: str, settings: dict[str, str | None], draft: bool = False) -> None:
        step = self.step
        if self.answer:
            return
        self.given = [each for each in self.given if not (each.draft and each.title == step.title)]
        self.given.append(
            Answer(step.title, step.question, text, settings, time.time(), draft, self.hints_shown)
        )
        if draft:
            self.sheet.drafts[step.title] = self.given[-1]
        else:
            self._read_sheet()

    def _read_sheet(self) -> None:
        """The final answers are read afresh, since another copy of the app may have given one."""
        lesson = self.lesson
        titles = {step.title for step in lesson.steps if lesson.is_final(step)}
        saved = answers_in(own_states(lesson, self._store.states()))
        final = [each for each in saved if each.title in titles]
        self.sheet = answer_sheet(lesson, [*self._resumed, *final, *self.given])
