"""What each key does in a lesson."""

import getpass
import shlex
import string
from collections.abc import Mapping
from pathlib import Path
from typing import Any, ClassVar

from textual import work
from textual.binding import BindingType
from textual.widgets import TextArea

from engine.errors import InputError
from engine.labs.common.knob import Knob
from tuiapp.chrome import hint
from tuiapp.drawing.inks import Look
from tuiapp.drawing.text import Line, inked
from tuiapp.lessons.answers import own_states
from tuiapp.lessons.course import Course
from tuiapp.lessons.hand_in import file_for, hand_in, student_name
from tuiapp.lessons.reading import read_lesson
from tuiapp.saving.files import check_writable, write_file
from tuiapp.saving.state import State, Store
from tuiapp.screens.form import Form
from tuiapp.screens.guided import GuidedScreen
from tuiapp.screens.lab import key
from tuiapp.screens.menu import Command
from tuiapp.worker import Worker

_NAME = Knob("name", "Your name, for the page of answers", str)
_FILE = Knob("file", "The new file to write it to. Leave this empty to have it named for you", str)
_WHILE_TYPING = ("onward", "leave")
_BEGIN_A_NUMBER = string.digits + "-"
_BOX_LINES = 4  # for a written answer; a longer one scrolls


class LessonScreen(GuidedScreen):
    BINDINGS: ClassVar[list[BindingType]] = [
        key("enter", "onward", "Give your answer, then go on to the next step"),
        key("backspace", "back", "Go back a step"),
        key("full_stop", "hint", "Show a hint", "."),
        key("escape", "leave"),
        key("m", "menu", "Go to any step, or hand in your answers"),
    ]
    menu_name, enter_is_free = "steps", False

    async def changed(self, at_once: bool = True) -> None:
        self.course.keep_up()
        await super().changed(at_once)

    def save(self) -> None:
        """An answer is saved at once, even if the step's run has not begun."""
        try:
            self.store.save(self.state())
        except InputError as error:
            self.tip = f"{error} --resume will not have this work."

    def state(self) -> State:
        course = self.course
        return State(
            course.step.lab,
            {},
            theme=self.look.theme,
            lesson=course.lesson.source,
            lesson_title=course.lesson.title,
            outline=course.lesson.outline,
            step=course.place,
            answers=tuple(each for each in course.given if each.text),
            student=course.lesson.student,
        )

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action in _WHILE_TYPING if self.is_typing else action != "open"

    @property
    def _is_choosing(self) -> bool:
        return bool(self.course.step.choices) and not self.course.answer

    def key_hints(self) -> tuple[list[Line], list[Line]]:
        course, (optional, always) = self.course, super().key_hints()
        onward = inked(hint("enter", self._onward(), "onward"), "selected")
        if self.is_typing:
            return [hint("esc", "back to the picture", "leave")], [onward]
        has_more = course.hints_shown < len(course.step.hints) or not self.shows_hints
        has_hint = course.step.hints and has_more and not course.answer
        first = [
            hint("↑↓", "choose", "lines(1)") if self._is_choosing else "",
            hint(".", "hint", "hint") if has_hint else "",
            optional[0],
            hint("backspace", "back", "back") if course.index else "",
        ]
        return [*first, *optional[1:2]], [onward, *always]

    def _onward(self) -> str:
        """What Enter does now."""
        course, step = self.course, self.course.step
        if self.is_typing:
            return "twice when done" if self._takes_lines else "answer"
        if self.next_line is not None:
            return "read on"
        if course.is_running:
            return "wait"
        if course.answer or step.kind == "read":
            return "hand in" if course.is_last else "next"
        if step.asks_after and not course.has_begun:
            return "run it"
        return {"task": "I'm stuck", "challenge": "test it"}.get(step.kind, "answer")

    @property
    def _takes_lines(self) -> bool:
        return self.course.step.kind == "write" and self.course.step.format > 1

    # Answering

    async def action_onward(self) -> None:
        course, step = self.course, self.course.step
        if self.is_typing:
            self._enter_typed()
        elif self.maximized:  # the words are out of sight
            self.minimize()
        elif self.next_line is not None and self.chosen is None:
            self.first_line, self.next_line = self.next_line, None
        elif course.is_running:
            pass
        elif course.answer or step.kind == "read":
            await self.action_next()
        elif step.asks_after and not course.has_begun:
            course.begin()
        elif step.goal:
            await self._offer()
        elif not step.choices:
            self._start_typing()
        elif self.chosen is None:
            raise InputError("Choose with ↑ and ↓, then press Enter.")
        else:
            self._reply(step.choices[self.chosen])

    async def _offer(self) -> None:
        """The harmless choice comes first, so that one Enter too many costs nothing."""
        course, step = self.course, self.course.step
        if step.kind == "challenge":
            look = Command("test it", "Test the network as it is shown. This is final", "test")
            commands = [Command("not yet", "Go on working", "leave"), look]
            return await self.choose("You have one look at the test set", commands)
        commands = [Command("keep trying", "Back to the task", "leave")]
        if course.hints_shown < len(step.hints):
            commands.insert(0, Command("hint", "Show a hint", "hint"))
        if step.solution:
            commands.append(Command("show me", "Give up the points, and see a solution", "give_up"))
        else:
            commands.append(Command("skip", "Go on. You can come back to it", "give_up"))
        return await self.choose("The goal is not met yet", commands)

    def action_test(self) -> None:
        self.course.open_test_set()

    async def action_give_up(self) -> None:
        self.course.give_up()
        if not self.course.answer:
            await self.action_next()

    def action_hint(self) -> None:
        course = self.course
        if course.answer or not course.step.hints:
            raise InputError("There is no hint here. Press ? for what the words mean.")
        course.hints_shown = min(course.hints_shown + 1, len(course.step.hints))
        self.shows_hints = True

    def action_leave(self) -> None:
        """Out of the box, the zoom or a hint, and back to the start of the words."""
        if self.is_typing:
            self.course.keep_draft(self.guide.box.text)
        self.guide.close_box()
        self.minimize()
        self.first_line, self.chosen, self.shows_hints = 0, None, False

    def action_lines(self, by: int) -> None:
        if not (self._is_choosing and abs(by) == 1):
            return super().action_lines(by)
        count = len(self.course.step.choices)
        start = -1 if by > 0 else 0
        self.chosen = ((start if self.chosen is None else self.chosen) + by) % count
        return self.minimize()

    def action_pick(self, choice: int) -> None:
        """A click chooses, and a second answers."""
        if self._is_choosing and choice == self.chosen:
            self._reply(self.course.step.choices[choice])
        elif self._is_choosing:
            self.chosen = choice

    async def action_press(self, key: str) -> None:
        course, knobs = self.course, self.session.experiment.settings.knobs().values()
        if key == "=" or any(key in knob.keys and knob.typed for knob in knobs):
            return await (self.action_edit() if key == "=" else super().action_press(key))
        if key in _BEGIN_A_NUMBER and self._wants_number:
            return self._start_typing(key)
        if key in string.digits and self.keeps_to_page:
            raise InputError("This step keeps to one page.")
        return course.press(key)

    @property
    def _wants_number(self) -> bool:
        """Where there are pages to turn, the digits turn them."""
        return self.course.step.kind == "number" and not self.course.answer and self.keeps_to_page

    def _start_typing(self, begun: str = "") -> None:
        draft = self.course.sheet.drafts.get(self.course.step.title)
        lines = 1 if self.course.step.kind == "number" else _BOX_LINES
        self.minimize()
        self.guide.open_box(begun or (draft.text if draft else ""), lines)

    def on_text_area_changed(self, event: TextArea.Changed) -> None:
        if self.is_typing:
            self.course.keep_draft(event.text_area.text)
            self.save()

    def _enter_typed(self) -> None:
        """In an answer of several lines, Enter begins a new one, unless the last is still empty."""
        box = self.guide.box
        if not box.text.strip():
            return
        if self._takes_lines and not (box.cursor_at_end_of_text and box.text.endswith("\n")):
            box.insert("\n")
        else:
            self._reply(box.text.strip())

    def _reply(self, text: str) -> None:
        self.course.reply(text)
        self.guide.close_box()
        self.first_line, self.chosen = 0, None

    # Going from step to step

    def action_go(self, index: int) -> None:
        self.course.go(index)
        self.start_step()

    def action_back(self) -> None:
        self.action_go(max(self.course.index - 1, 0))

    async def action_next(self) -> None:
        if self.course.is_last:
            await self.action_hand_in()
        else:
            self.action_go(self.course.index + 1)

    def destinations(self) -> list[Command]:
        found, section = [], ""
        for index, step in enumerate(self.course.lesson.steps):
            if step.section != section:
                found.append(Command(section := step.section))
            tick = "✓" if step.title in self.course.sheet.standing else " "
            found.append(Command(str(index + 1), f"{tick} {step.title}", f"go({index})"))
        return [
            *found,
            Command("labs", "  Leave the lesson; your answers are saved", "app.labs"),
            Command("hand in", "  Write your answers as one HTML page, and quit", "hand_in"),
        ]

    async def action_menu(self) -> None:
        title = f"{self.course.lesson.title} (press End for handing in)"
        await self.choose(title, self.destinations(), str(self.course.index + 1))

    def action_quit(self) -> None:
        """Say how to come back. That goes by the disk, which may have refused the latest work."""
        lesson = self.course.lesson
        self.save()
        if not (saved := own_states(lesson, self.store.states())):
            return self.app.exit()
        line = shlex.join(filter(None, ["overfit-tui", "lesson", lesson.source, "--resume"]))
        return self.app.exit(f"To go on from step {lesson.index_of(saved[0].step) + 1}: {line}")

    # Handing in

    async def action_hand_in(self) -> None:
        student = self.course.lesson.student
        usual = {"name": student or getpass.getuser(), "file": None}

        def begin(changes: Mapping[str, Any]) -> None:
            given = usual | dict(changes)
            name = student_name(given["name"] or "")
            path = Path(given["file"] or file_for(name)).expanduser()
            if path.is_file():
                raise InputError(f"{path} exists. Choose another name.")
            check_writable(path)
            self.tip = "Running your experiments again, for their plots…"
            self._write_hand_in(name, path)

        fields = {"file": _FILE} if student else {"name": _NAME, "file": _FILE}
        await self.app.push_screen(Form("Hand in, and quit", fields, usual, begin))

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
    store = Store()
    return LessonScreen(Course(read_lesson(), worker, store, resume=True), look, store)
