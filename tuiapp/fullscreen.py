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
from tuiapp.saving.state import Store
from tuiapp.session import Session
from tuiapp.worker import Worker

if TYPE_CHECKING:
    from tuiapp.lessons.lesson import Lesson
    from tuiapp.screens.lab import LabScreen

_WELCOME = "New here? Press m for a guided course, or ? for what the words mean."


def show_lab(
    lab: str, settings: Settings, place: str, look: Look, threads: int | None, store: Store
) -> None:
    with _worker(settings, threads) as worker:
        session = Session(worker, lab, settings, place)
        from tuiapp.screens.lab import LabScreen

        screen = LabScreen(session, look, store)
        screen.tip = _WELCOME if store.is_new else " ".join(store.news)
        _run(screen)


def show_lesson(
    lesson: "Lesson", index: int | None, resume: bool, look: Look, threads: int | None, store: Store
) -> None:
    with _worker(lesson.steps[index or 0].settings, threads) as worker:
        from tuiapp.lessons.course import Course

        course = Course(lesson, worker, store, resume, index)
        from tuiapp.screens.lesson import LessonScreen

        screen = LessonScreen(course, look, store)
        screen.tip = " ".join(dict.fromkeys(store.news))
        _run(screen)


@contextmanager
def _worker(settings: Settings, threads: int | None) -> Iterator[Worker]:
    """Piped data is kept for the worker, and standard input goes back to the keyboard."""
    with ExitStack() as stack:
        piped = None
        if "-" in settings.inputs().values():
            if sys.stdin.isatty():
                raise InputError("- stands for standard input, but nothing is piped in.")
            piped = stack.enter_context(tempfile.TemporaryFile())
            shutil.copyfileobj(sys.stdin.buffer, piped)
        if not os.isatty(0):
            os.dup2(os.open(os.ttyname(1), os.O_RDWR | os.O_NOCTTY), 0)
        yield stack.enter_context(closing(Worker(threads, piped)))


def _run(screen: "LabScreen") -> None:
    from tuiapp.app import OverfitApp
    from tuiapp.driver import SturdyDriver

    for name in ("COLUMNS", "LINES"):  # Textual would believe these over the terminal's real size
        os.environ.pop(name, None)
    app = OverfitApp(screen, SturdyDriver)
    words = app.run()
    if app.return_code == 2:
        raise InputError(words)
    if app.return_code:
        sys.exit(words or app.return_code)
    if words:
        print(words)
