"""The lab's screen in a lesson: the step's words, and only the panes and knobs that it needs."""

from collections.abc import Sequence
from typing import Any

from textual.app import ComposeResult

from tuiapp import chrome
from tuiapp.controls import Control, controls
from tuiapp.drawing.inks import Look
from tuiapp.drawing.text import Line, Span, spans, wrap
from tuiapp.lessons.course import Course
from tuiapp.lessons.guide import Guide
from tuiapp.saving.state import Store
from tuiapp.screens.display import SMALLEST
from tuiapp.screens.lab import LabScreen
from tuiapp.views.common.view import Row
from tuiapp.widgets.guide import GuideView

_BESIDE_FROM, _BESIDE = 150, 54  # columns: the window that has the words beside it, and theirs
_FOOT_AND_TITLE = 3  # lines
_ALWAYS_SHOWN = ("lambda", "n")


class GuidedScreen(LabScreen):
    def __init__(self, course: Course, look: Look, store: Store) -> None:
        super().__init__(course.session, look, store)
        self.course, self.guide = course, GuideView()
        self.start_step()

    def start_step(self) -> None:
        self.chosen: int | None = None  # the choice that Enter would give
        self.shows_hints = False  # where room is short, they take the place of the text
        self.first_line = 0  # of words that are too long to show at once
        self.next_line: int | None = None  # where the rest of them begin
        self._tallest = 0  # a task's words never shrink, or its picture would jump as it is worked

    @property
    def is_typing(self) -> bool:
        return self.guide.box.display

    @property
    def keeps_to_page(self) -> bool:
        return bool(self.course.sight.panes or self.viewpoint.view.page_setting)

    @property
    def _is_beside(self) -> bool:
        return self.app.size.width >= _BESIDE_FROM

    def body(self) -> ComposeResult:
        yield self.page
        yield self.guide

    def heading(self) -> str:
        return f"Lesson {self.course.index + 1}/{len(self.course.lesson.steps)}"

    def in_place_of_panes(self) -> str:
        if self.viewpoint.run and self.course.is_hidden:
            return "The picture would give the answer away. Answer first."
        return super().in_place_of_panes()

    def rows(self, width: int) -> Sequence[Row[Any]]:
        if self.course.sight.panes:
            return self.course.sight.rows(self.viewpoint.page)
        return super().rows(width - _BESIDE if self._is_beside else width)

    def tabs(self) -> list[str]:
        return [] if self.keeps_to_page or self.is_typing else super().tabs()

    def notes(self) -> Sequence[str]:
        """They may be of panes that the step leaves out. The help has them."""
        return () if self.course.sight.panes else super().notes()

    def knobs(self, width: int) -> Line:
        """Lambda and n, and what the student may turn."""
        course, experiment = self.course, self.session.experiment
        fixed, is_open = course.fixed, course.step.format == 1 or course.answer is not None
        shown = [
            each
            for each in controls(self.session)
            if (each.label in _ALWAYS_SHOWN or each.label not in fixed if each.setting else is_open)
            and each.keys != ("enter",)
        ]
        for name, knob in experiment.settings.knobs().items():
            if knob.flag in course.step.free and not knob.key and course.step.format > 1:
                value = knob.write(experiment.value(name))[:12]
                typed = Control(("=",), knob.flag, knob.help, value, name, bool(value))
                shown.insert(len(_ALWAYS_SHOWN), typed)
        return chrome.knobs_line(shown, fixed, width)

    def words(self, width: int) -> list[Line]:
        self._draw_guide(_BESIDE - 3 if self._is_beside else width)
        return list(wrap(Span(self.notice, "bad"), width)[:3]) if self.notice else []

    def _draw_guide(self, width: int) -> None:
        height = max(self.app.size.height, SMALLEST[1])
        room = height - _FOOT_AND_TITLE - 2 if self._is_beside else height // 3 + 1
        room -= self.guide.box_lines
        guide = Guide(self.course, width, self.chosen, self.sentence(width))
        lines = self._window(guide.lines(room, self.is_typing, self.shows_hints), room)
        meter = [*guide.meter(), ""] if self._is_beside else guide.meter()
        spare = room - len(lines) - len(meter) - 2
        outline = ["", "", *guide.outline(spare)] if self._is_beside and spare > 2 else []
        if self.course.step.kind == "task" and not self._is_beside:
            self._tallest = min(max(self._tallest, len(lines)), room)
            lines += [""] * (self._tallest - len(lines))
        self.set_class(self._is_beside, "beside")
        self.guide.show([*meter, *lines], outline, self.look)

    def _window(self, lines: list[Line], room: int) -> list[Line]:
        """Words that do not fit are shown a part at a time, ending with the question."""
        last = max(len(lines) - room, 0)
        first = last if self.is_typing else min(self.first_line, last)
        chosen = [
            at for at, line in enumerate(lines) if any("selected" in s.ink for s in spans(line))
        ]
        if chosen:
            first = min(chosen[0], last)
        self.next_line = first + room - 1 if first < last and not chosen else None
        if self.next_line is None:
            return lines[first : first + room]
        return [*lines[first : self.next_line], Span("… Press Enter to read on.", "faint")]
