"""The lab screen under a lesson's guidance."""

import getpass
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar

from textual import work
from textual.binding import BindingType

from engine.errors import InputError
from engine.labs.common.knob import Knob
from tuiapp.chrome import hint
from tuiapp.drawing.inks import Look
from tuiapp.drawing.text import Line, inked, measure
from tuiapp.lessons.answers import states_of
from tuiapp.lessons.course import Course
from tuiapp.lessons.papers import hand_in
from tuiapp.lessons.reading import read_lesson
from tuiapp.saving.files import check_writable, free_name, write_file
from tuiapp.saving.state import State, Store
from tuiapp.screens.form import Form
from tuiapp.screens.lab import LabScreen, key
from tuiapp.screens.menu import Command
from tuiapp.screens.question import Question
from tuiapp.session import Session
from tuiapp.worker import Worker

_HAND_IN_FIELDS = {
    "name": Knob("name", "Your name, for the page of answers", str),
    "file": Knob("file", "The new file to write it to", str),
}


class LessonScreen(LabScreen):
    BINDINGS: ClassVar[list[BindingType]] = [
        key("enter", "onward", "Make your prediction, then go on to the next step"),
        key("m", "menu", "Go to any step, or hand in your answers"),
    ]
    menu_name = "steps"

    def __init__(self, course: Course, look: Look, store: Store) -> None:
        super().__init__(course.session, look, store)
        self.course = course

    async def changed(self, at_once: bool = True) -> None:
        self.course.keep_up()
        await super().changed(at_once)

    def state(self) -> State:
        course = self.course
        return replace(
            super().state(),
            lesson=course.lesson.source,
            lesson_title=course.lesson.title,
            outline=course.lesson.outline,
            step=course.step.title,
            answers=tuple(each for each in course.given if each.prediction),
        )

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "open"

    def heading(self) -> str:
        return f"Lesson {self.course.index + 1}/{len(self.course.lesson.steps)}"

    def in_place_of_panes(self) -> str:
        if self.viewpoint.run and self.course.step.hidden and not self.course.answer:
            return "Predict first: press Enter."
        return super().in_place_of_panes()

    def sentence(self, width: int) -> Line:
        words = self.course.words()
        return words if measure(words) else super().sentence(width)

    def key_hints(self) -> tuple[list[Line], list[Line]]:
        course, (optional, always) = self.course, super().key_hints()
        onward = "hand in" if course.is_last else "next"
        if not course.outcome:
            onward = "wait" if course.answer else "predict"
        return optional, [inked(hint("enter", onward, "onward"), "selected"), *always]

    def destinations(self) -> list[Command]:
        steps = []
        for index, step in enumerate(self.course.lesson.steps):
            tick = "✓" if step.title in self.course.sheet.latest else " "
            steps.append(Command(str(index + 1), f"{tick} {step.title}", f"go({index})"))
        return [
            *steps,
            Command("labs", "  Leave the lesson; your answers are saved", "app.labs"),
            Command("hand in", "  Write your answers as one HTML page", "hand_in"),
        ]

    async def action_menu(self) -> None:
        await self.choose(self.course.lesson.title, self.destinations(), str(self.course.index + 1))

    def action_go(self, index: int) -> None:
        self.course.go(index)

    async def action_onward(self) -> None:
        course = self.course
        if not course.answer:
            self.action_finish()
            self.draw()
            draft = course.sheet.drafts.get(course.step.title)
            question = Question(course.step, draft.prediction if draft else "", self._keep_draft)
            await self.app.push_screen(question, self._predicted)
        elif course.outcome and course.is_last:
            await self.action_hand_in()
        elif course.outcome:
            course.go(course.index + 1)

    def _keep_draft(self, text: str) -> None:
        self.course.predict(text, draft=True)
        self.save()

    async def _predicted(self, prediction: str | None) -> None:
        if prediction:
            async with self.acting():
                self.course.predict(prediction)

    async def action_hand_in(self) -> None:
        usual = {"name": getpass.getuser(), "file": str(free_name("answers", "html"))}

        def begin(changes: Mapping[str, Any]) -> None:
            given = usual | dict(changes)
            if not given["name"]:
                raise InputError("Type your name.")
            path = Path(given["file"] or usual["file"]).expanduser()
            if path.is_file():
                raise InputError(f"{path} exists. Choose another name.")
            check_writable(path)
            self.tip = "Running your experiments again, for their plots…"
            self._write_hand_in(given["name"], path)

        await self.app.push_screen(Form("Hand in", _HAND_IN_FIELDS, usual, begin))

    @work(thread=True, exclusive=True)
    def _write_hand_in(self, student: str, path: Path) -> None:
        """The app closes only once the page is safely written."""
        page = hand_in(self.course.lesson, self.store.states(), self.course.given, student)
        try:
            write_file(path, page)
        except InputError as error:
            self.notice, self.tip = f"{error} Press m to hand in to another place.", ""
            self.call_later(self.catch_up)
        else:
            self.app.call_from_thread(self.app.exit, f"Hand in {path.resolve()}")


def built_in_course(worker: Worker, look: Look) -> LessonScreen:
    lesson, store = read_lesson(), Store()
    saved = states_of(lesson, store.states())
    answers = [answer for state in saved for answer in state.answers]
    index = lesson.index_of(saved[0].step if saved else "")
    session = Session(worker, lesson.steps[index].lab, lesson.steps[index].settings)
    return LessonScreen(Course(lesson, session, answers, index), look, store)
