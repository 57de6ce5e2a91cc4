"""Start the worker, then the app. Textual is imported late, so it loads while the lab computes."""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from typing import TYPE_CHECKING

from engine.errors import InputError
from engine.labs.common.knob import Settings
from tuiapp.drawing.inks import Look
from tuiapp.keeping.state import Answer, Store
from tuiapp.session import Session
from tuiapp.workbench import Workbench
from tuiapp.worker import Worker

if TYPE_CHECKING:
    from tuiapp.lessons.lesson import Lesson
    from tuiapp.screens.lab import LabScreen

_WELCOME = "New here? `overfit-tui lesson` is a guided course through both lectures."


def show_lab(
    lab: str, settings: Settings, place: str, look: Look, threads: int | None, store: Store
) -> None:
    with _workbench(Session(lab, settings, look, place), threads) as bench:
        from tuiapp.screens.lab import LabScreen

        bench.session.tip = _WELCOME if store.is_new else " ".join(store.news)
        _run(LabScreen(bench, store))


def show_lesson(
    lesson: "Lesson",
    step: str,
    answers: dict[str, Answer],
    look: Look,
    threads: int | None,
    store: Store,
) -> str | None:
    """Adds to `answers`. Returns the student's name if they chose to hand them in."""
    index = next((i for i, each in enumerate(lesson.steps) if each.title == step), 0)
    first = lesson.steps[index]
    with _workbench(Session(first.lab, first.settings, look), threads) as bench:
        from tuiapp.lessons.course import Course
        from tuiapp.screens.lesson import LessonScreen

        screen = LessonScreen(Course(lesson, bench, answers, index), store)
        bench.session.tip = " ".join(store.news)
        _run(screen)
    return screen.student


@contextmanager
def _workbench(session: Session, threads: int | None) -> Iterator[Workbench]:
    """Piped data is kept for the worker, and standard input goes back to the keyboard."""
    with ExitStack() as stack:
        piped = None
        if "-" in vars(session.settings).values():
            piped = stack.enter_context(tempfile.TemporaryFile())
            shutil.copyfileobj(sys.stdin.buffer, piped)
        if not os.isatty(0):
            os.dup2(os.open(os.ttyname(1), os.O_RDWR | os.O_NOCTTY), 0)
        yield Workbench(session, stack.enter_context(closing(Worker(threads, piped))))


def _run(screen: "LabScreen") -> None:
    from tuiapp.app import OverfitApp

    for name in ("COLUMNS", "LINES"):  # Textual would believe these over the terminal's real size
        os.environ.pop(name, None)
    app = OverfitApp(screen)
    reason = app.run()
    if app.return_code == 2:
        raise InputError(reason)
    if app.return_code:
        sys.exit(reason or app.return_code)
