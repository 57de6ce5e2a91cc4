"""The full-screen app: it listens to the worker and to signals, and runs every action."""

import asyncio
import signal
import threading
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from typing import Any, ClassVar

from textual.app import App, SystemCommand
from textual.binding import Binding, BindingType
from textual.driver import Driver
from textual.filter import LineFilter, NoColor
from textual.message import Message
from textual.screen import Screen
from textual.theme import Theme

from engine.errors import InputError
from tuiapp.drawing.inks import THEMES
from tuiapp.driver import Link
from tuiapp.saving.state import Store
from tuiapp.screens.lab import LabScreen
from tuiapp.widgets.ascii_filter import AsciiFilter
from tuiapp.worker import Update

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

    async def run_action(self, *action: Any, **options: Any) -> bool:
        """Every key, click on a hint, and command comes through here."""
        if self.screen is not self.lab_screen:
            return await super().run_action(*action, **options)
        async with self.lab_screen.acting():
            await super().run_action(*action, **options)
        return True

    async def action_course(self) -> None:
        """Go from the labs to the built-in course, where the student left it."""
        from tuiapp.screens.lesson import built_in_course

        await self._replace(built_in_course(self.lab_screen.session, self.lab_screen.look))

    async def action_labs(self) -> None:
        """Go from a lesson to the labs, with its experiment set free."""
        self.lab_screen.session.experiment.locked = frozenset()
        await self._replace(LabScreen(self.lab_screen.session, self.lab_screen.look, Store()))

    async def _replace(self, screen: LabScreen) -> None:
        if len(self.screen_stack) > 1:  # the first screen cannot be removed, so it lies beneath
            self.pop_screen()
        self.lab_screen = screen
        await self.push_screen(screen)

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
