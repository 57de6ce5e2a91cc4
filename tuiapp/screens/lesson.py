"""The lab screen under a lesson's guidance, and the dialog that asks for a prediction."""

import getpass
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widgets import Input, OptionList, Static

from engine.errors import InputError
from engine.labs.common.knob import Knob
from tuiapp.keeping.state import State, Store
from tuiapp.lessons.course import Course
from tuiapp.lessons.lesson import Step
from tuiapp.screens.dialog import Dialog
from tuiapp.screens.form import Form
from tuiapp.screens.lab import LabScreen
from tuiapp.screens.menu import Menu
from tuiapp.widgets.choices import Choices

_HAND_IN = "hand in"
_NAME = Knob("name", "Your name, for the page of answers that is written as the app closes", str)


class Question(Dialog[str]):
    AUTO_FOCUS = "OptionList, Input"

    def __init__(self, step: Step) -> None:
        super().__init__()
        self._step = step

    def compose(self) -> ComposeResult:
        step = self._step
        with VerticalScroll(classes="dialog") as dialog:
            dialog.border_title = Content(step.title)
            dialog.border_subtitle = (
                f"{'↑↓ choose' if step.choices else 'type'} · enter predict · esc look again"
            )
            yield Static(Content(step.text))
            yield Static(Content(step.question), id="question")
            yield (
                Choices(map(Content, step.choices), None, compact=True)
                if step.choices
                else Input(compact=True)
            )

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.close(self._step.choices[event.option_index])

    def on_input_submitted(self, event: Input.Submitted) -> None:
        if event.value.strip():
            self.close(event.value.strip())


class LessonScreen(LabScreen):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "onward", "Make your prediction, then go on to the next step"),
        Binding("m", "steps", "Go to any step, or hand in your answers"),
        Binding("o", "steps"),
    ]

    def __init__(self, course: Course, store: Store) -> None:
        super().__init__(course.bench, store)
        self.course = course
        self.student: str | None = None  # set on handing in

    def paint(self) -> None:
        self.course.keep_up()
        super().paint()

    def state(self) -> State:
        course = self.course
        lesson = {"lesson": course.lesson.source, "step": course.step.title}
        return replace(super().state(), answers=dict(course.answers), **lesson)  # type: ignore[arg-type]

    def action_onward(self) -> None:
        course = self.course
        if not course.answer:
            if not course.step.hidden:
                self.action_jump(to_end=True)
            self.ask(Question(course.step), self._predicted)
        elif course.is_explained and course.index + 1 < len(course.lesson.steps):
            with self.acting():
                course.go(course.index + 1)
        elif course.is_explained:
            self._ask_name()

    def action_steps(self) -> None:
        course = self.course
        steps = {
            str(number): f"{'✓' if step.title in course.answers else ' '} {step.title}"
            for number, step in enumerate(course.lesson.steps, 1)
        }
        choices = steps | {_HAND_IN: "  Write your answers as one HTML page"}
        self.ask(Menu(course.lesson.title, choices, str(course.index + 1)), self._chosen)

    def _predicted(self, prediction: str | None) -> None:
        if prediction:
            with self.acting():
                self.course.predict(prediction)

    def _chosen(self, choice: str | None) -> None:
        if choice == _HAND_IN:
            self._ask_name()
        elif choice:
            with self.acting():
                self.course.go(int(choice) - 1)

    def _ask_name(self) -> None:
        def leave(changes: Mapping[str, Any]) -> None:
            self.student = changes.get("name", getpass.getuser())
            if not self.student:
                raise InputError("Type your name.")
            self.app.exit()

        self.ask(Form("Hand in", {"name": _NAME}, {"name": getpass.getuser()}, leave))
