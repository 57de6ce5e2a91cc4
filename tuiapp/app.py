"""The full-screen app."""

import asyncio
import signal
import threading
from collections.abc import Sequence
from importlib import import_module
from typing import ClassVar, cast

from textual import events
from textual.app import App
from textual.binding import Binding, BindingType
from textual.filter import LineFilter, NoColor
from textual.message import Message
from textual.theme import Theme

from engine.errors import InputError
from tuiapp.drawing.inks import THEMES
from tuiapp.screens.lab import LabScreen
from tuiapp.widgets.ascii_filter import AsciiFilter
from tuiapp.widgets.driver import SturdyDriver
from tuiapp.worker import Update


class WorkerSpoke(Message):
    def __init__(self, update: Update) -> None:
        super().__init__()
        self.update = update


class OverfitApp(App[str]):
    """Returns the reason, if it had to stop."""

    TITLE = "overfit-tui"
    CSS_PATH = "app.tcss"
    ENABLE_COMMAND_PALETTE = False
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+c", "quit", priority=True)]

    def __init__(self, screen: LabScreen) -> None:
        look = screen.bench.session.look
        super().__init__(SturdyDriver, ansi_color=not look.colour)
        self.bench, self.lab_screen = screen.bench, screen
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

    async def on_event(self, event: events.Event) -> None:
        is_new_key = isinstance(event, events.Key) and not event.is_forwarded
        if is_new_key and self.screen is self.lab_screen:
            await self.lab_screen.take(cast(events.Key, event))
        else:
            await super().on_event(event)

    def on_load(self) -> None:
        loop = asyncio.get_running_loop()

        def stop(number: int, _: object) -> None:
            signal.alarm(3)  # a terminal that has stopped reading must not keep us alive
            loop.call_soon_threadsafe(self.exit, None, 128 + number)

        for number in () if self.is_headless else (signal.SIGHUP, signal.SIGINT, signal.SIGTERM):
            signal.signal(number, stop)

    def on_ready(self) -> None:
        self._listen()
        threading.Thread(target=import_module, args=["plotext"], daemon=True).start()

    def on_worker_spoke(self, message: WorkerSpoke) -> None:
        update = message.update
        if update.fault:
            return self.exit(update.fault, return_code=1)
        try:
            self.bench.receive(update)
        except InputError as error:
            return self.exit(str(error), return_code=2)
        if update.died:
            self._listen()
        return self.lab_screen.show_news()

    def _listen(self) -> None:
        self.bench.worker.listen(lambda update: self.post_message(WorkerSpoke(update)))


def _theme(name: str) -> Theme:
    colours = THEMES[name]
    return Theme(
        name,
        primary=colours["accent"],
        accent=colours["accent"],
        error=colours["bad"],
        foreground=colours["text"],
        background=colours["paper"],
        surface=colours["paper"],
        dark=name == "dark",
    )
