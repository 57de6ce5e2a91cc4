"""The full-screen app: it listens to the worker and to signals, and runs every action."""

import asyncio
import os
import signal
import threading
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from typing import Any, ClassVar, cast

from textual import events
from textual.app import App, SuspendNotSupported, SystemCommand
from textual.binding import Binding, BindingType
from textual.driver import Driver
from textual.filter import LineFilter, NoColor
from textual.message import Message
from textual.screen import Screen
from textual.theme import Theme

from engine.errors import InputError
from engine.labs import find_lab
from tuiapp.drawing.inks import THEMES, Look
from tuiapp.driver import Link
from tuiapp.input_queue import InputQueue
from tuiapp.saving.state import Store
from tuiapp.screens.display import is_too_small
from tuiapp.screens.lab import LabScreen
from tuiapp.screens.palette import Palette
from tuiapp.session import Session
from tuiapp.widgets.ascii_filter import AsciiFilter
from tuiapp.worker import Update, Worker

_SIGNALLED = 128  # plus the signal's number is the exit code, as a shell has it


class OverfitApp(App[str]):
    """Returns what to print once the terminal is restored."""

    TITLE = "overfit-tui"
    CSS_PATH = "app.tcss"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+c", "interrupt", priority=True),
        Binding("ctrl+z", "suspend_process", priority=True),
    ]

    @dataclass
    class Updated(Message):
        update: Update

    def __init__(self, screen: LabScreen, driver: type[Driver] | None = None) -> None:
        look = screen.look
        super().__init__(driver, ansi_color=not look.colour)
        self.lab_screen, self.link = screen, Link()
        self.input_queue = InputQueue(self)
        self.animation_level = "none"
        self._plainer: list[LineFilter] = [AsciiFilter()] if look.ascii else []
        self._plainer += [] if look.colours else [NoColor()]
        for name in THEMES:
            self.register_theme(_theme(name))
        self.theme = look.theme if look.colour else "ansi-dark"
        self.set_class(not look.colour, "plain")

    def get_default_screen(self) -> LabScreen:
        return self.lab_screen

    def get_line_filters(self) -> Sequence[LineFilter]:
        return [*super().get_line_filters(), *self._plainer]

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        if screen is self.lab_screen:
            for each in self.lab_screen.commands():
                yield SystemCommand(each.name, each.about, partial(screen.run_action, each.action))

    async def on_event(self, event: events.Event) -> None:
        is_paging = isinstance(event, events.Key) and event.key in ("pageup", "pagedown")
        if is_paging and is_too_small(self.size):
            return  # Textual fails to page through a list that has no room
        if not self.input_queue.holds_back(event):
            await super().on_event(event)

    async def run_action(self, *action: Any, **options: Any) -> bool:
        """Every key, click on a hint, and command comes through here."""
        if self.screen is not self.lab_screen:
            return await super().run_action(*action, **options)
        async with self.lab_screen.acting():
            return await super().run_action(*action, **options)
        return True  # it was refused, with a notice

    async def action_course(self) -> None:
        """Go from the labs to the built-in course, where the student left it."""
        from tuiapp.screens.lesson import built_in_course

        await self._cross_over(built_in_course)

    async def action_labs(self) -> None:
        """Go from a lesson to the labs."""

        def labs(worker: Worker, look: Look) -> LabScreen:
            return LabScreen(Session(worker, "train", find_lab("train").defaults), look, Store())

        await self._cross_over(labs)

    async def _cross_over(self, make: Callable[[Worker, Look], LabScreen]) -> None:
        """Each side has a session of its own. The first lies beneath, as it was left."""
        first, leaving = self.screen_stack[0], self.lab_screen
        if first is leaving:
            self.lab_screen = make(leaving.session.worker, leaving.look)
            await self.push_screen(self.lab_screen)
        else:
            self.lab_screen = cast(LabScreen, first)
            self.lab_screen.look = leaving.look
            self.lab_screen.session.experiment.start()
            self.pop_screen()

    def action_command_palette(self) -> None:
        if self.screen is self.lab_screen:
            self.push_screen(Palette())

    def action_suspend_process(self) -> None:
        """As the terminal would: stop the whole job, unless no shell is there to resume it."""
        with suppress(SuspendNotSupported), self.suspend():
            # Textual's handler of SIGCONT could run after this block, and resume a second time.
            numbers = (signal.SIGTSTP, signal.SIGCONT, signal.SIGTERM, signal.SIGHUP)
            handlers = [signal.signal(number, signal.SIG_DFL) for number in numbers]
            os.killpg(0, signal.SIGTSTP)
            for number, handler in zip(numbers, handlers, strict=True):
                signal.signal(number, handler)

    def action_interrupt(self) -> None:
        self.exit(return_code=_SIGNALLED + signal.SIGINT)

    def on_load(self) -> None:
        loop = asyncio.get_running_loop()

        def stop(number: int, _: object) -> None:
            signal.alarm(3)  # a terminal that has stopped reading must not keep us alive
            loop.call_soon_threadsafe(self.exit, None, _SIGNALLED + number)

        if not self.is_headless:
            for number in (signal.SIGHUP, signal.SIGINT, signal.SIGTERM):
                signal.signal(number, stop)

    def on_ready(self) -> None:
        self._listen()
        self.app_resume_signal.subscribe(self, lambda _: self.screen.refresh())
        threading.Thread(target=import_module, args=["plotext"], daemon=True).start()

    async def on_overfit_app_updated(self, message: Updated) -> None:
        update, screen = message.update, self.lab_screen
        if update.fault:
            return self.exit(update.fault, return_code=1)
        shown = screen.session.experiment.accepted if screen.session.experiment.run else None
        try:
            screen.notice = screen.session.receive(update) or screen.notice
        except InputError as error:
            return self.exit(str(error), return_code=2)
        if update.died:
            self._listen()
        # A run's first and last snapshots show at once. The rest wait for the next frame.
        is_first = screen.session.experiment.accepted is not shown
        return await screen.changed(at_once=is_first or update.finished or update.died)

    def _listen(self) -> None:
        self.lab_screen.session.worker.listen(lambda each: self.post_message(self.Updated(each)))


def _theme(name: str) -> Theme:
    colours = THEMES[name]
    return Theme(
        name,
        primary=colours["accent"],
        accent=colours["accent"],
        secondary=colours["ghost"],
        error=colours["bad"],
        foreground=colours["text"],
        background=colours["paper"],
        surface=colours["paper"],
        dark=name == "dark",
    )
