"""The one screen that shows any lab. It turns keys into changes of a session, and paints it."""

import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.screen import Screen
from textual.timer import Timer

from engine.labs import LABS
from engine.labs.common import knobs
from engine.labs.common.knob import Settings
from tuiapp.layout import Box, lay_out
from tuiapp.screens.form import Form
from tuiapp.screens.help import Help
from tuiapp.screens.menu import Menu
from tuiapp.widgets.surface import Surface
from tuiapp.workbench import Workbench

_FRAME = 1 / 15
_BYTES_A_SECOND = 30_000  # a large frame is followed by a longer pause


class LabScreen(Screen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("space", "play", "Pause, resume, or play again"),
        Binding("left", "step(-1)", "Step back and forward", key_display="← →"),
        Binding("right", "step(1)"),
        Binding("home", "jump(False)", "Go to the start or the end", key_display="home end"),
        Binding("end", "jump(True)"),
        Binding("tab", "pane(1)", "Focus the next pane, which takes the arrows"),
        Binding("shift+tab", "pane(-1)"),
        Binding(
            "up", "lines(-1)", "Scroll or select; page up and down go further", key_display="↑ ↓"
        ),
        Binding("down", "lines(1)"),
        Binding("pageup", "lines(-10)"),
        Binding("pagedown", "lines(10)"),
        Binding("enter", "mark"),
        Binding("z", "zoom", "Zoom the focused pane to the whole screen, and back"),
        Binding("escape", "zoom(False)"),
        Binding("equals_sign", "settings", "Type exact values for any setting", key_display="="),
        Binding("o", "open", "Open a file or a built-in data set"),
        Binding("m", "labs", "Go to another lab"),
        Binding("question_mark,f1", "help", "This help", key_display="?"),
        Binding("q", "app.quit", "Quit"),
    ]

    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self.bench = bench
        self.surface = Surface()
        self._boxes: list[Box] = []
        self._timer: Timer | None = None
        self._painted_at = time.monotonic()
        self._paint_is_due = False
        self._shown: Settings | None = None  # the settings of the run last painted

    def compose(self) -> ComposeResult:
        yield self.surface

    # Painting

    def repaint(self) -> None:
        """Paint once the keys that are already waiting have been dealt with."""
        if not self._paint_is_due:
            self._paint_is_due = True
            self.call_later(self._paint)

    def show_news(self) -> None:
        """A run's first and last snapshots show at once; the rest wait for the next frame."""
        session = self.bench.session
        if not (self._timer and session.busy and session.accepted is self._shown):
            self.repaint()

    def _paint(self) -> None:
        session, now = self.bench.session, time.monotonic()
        if self._timer:
            self._timer.stop()
            self.bench.advance(now - self._painted_at)
        self._paint_is_due, self._painted_at, self._timer = False, now, None
        self._shown = session.accepted if session.run else None
        session.size = self.app.size.width, self.app.size.height
        lines, self._boxes = lay_out(session)
        sent = self.surface.show(lines, session.look)
        if self.is_active and (session.playing or session.busy):
            pause = max(_FRAME if session.playing else 0.2, sent / _BYTES_A_SECOND)
            self._timer = self.set_timer(pause, self.repaint)

    def on_resize(self) -> None:
        self.repaint()

    def on_screen_resume(self) -> None:
        self.repaint()

    @contextmanager
    def _acting(self) -> Iterator[None]:
        with self.bench.acting():
            yield
        self.repaint()

    # Keys and the mouse

    def on_key(self, event: events.Key) -> None:
        if not (event.character and event.character.isalnum()):
            return
        for name, knob in self.bench.session.keyed_knobs().items():
            if knob.key == event.character.lower() and knob.typed:
                self._edit(knob.flag.capitalize(), [name])
                return
        with self._acting():
            self.bench.session.press(event.character)

    def on_click(self, event: events.Click) -> None:
        self._focus_under(event)

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        self._focus_under(event)
        self.action_lines(2)

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        self._focus_under(event)
        self.action_lines(-2)

    def _focus_under(self, event: events.MouseEvent) -> None:
        for box in self._boxes:
            under = event.screen_x in box.columns and event.screen_y in box.rows
            if under and box.pane in self.bench.session.panes:
                with self._acting():
                    self.bench.session.focus = self.bench.session.panes.index(box.pane)

    def action_play(self) -> None:
        with self._acting():
            self.bench.session.toggle_play()

    def action_step(self, by: int) -> None:
        with self._acting():
            self.bench.session.step(by)

    def action_jump(self, to_end: bool) -> None:
        with self._acting():
            self.bench.session.jump(to_end)

    def action_pane(self, by: int) -> None:
        with self._acting():
            self.bench.session.focus += by

    def action_mark(self) -> None:
        with self._acting():
            self.bench.session.mark()

    def action_zoom(self, allowed: bool = True) -> None:
        with self._acting():
            self.bench.session.zoomed = allowed and not self.bench.session.zoomed

    def action_lines(self, by: int) -> None:
        """Move in the focused pane or, if that has nowhere to go, in the first one that has."""
        session = self.bench.session
        movable = [box for box in self._boxes if box.pane.selects or box.last_top]
        for box in sorted(movable, key=lambda box: box.pane is not session.focused)[:1]:
            with self._acting():
                session.scroll(box.pane, by, box.top, box.last_top)

    # Dialogs

    def action_help(self) -> None:
        bindings = [binding for binding in self.BINDINGS if isinstance(binding, Binding)]
        self.app.push_screen(Help(self.bench.session, bindings))

    def action_labs(self) -> None:
        def go(lab: str | None) -> None:
            if lab:
                with self._acting():
                    self.bench.switch(lab)

        self.app.push_screen(Menu("Labs", LABS, self.bench.session.lab.name), go)

    def action_settings(self) -> None:
        session = self.bench.session
        self._edit("Settings", [*(session.keyed_knobs() | session.settings.knobs())])

    def action_open(self) -> None:
        fields = {"data": knobs.DATA, "target": knobs.TARGET}
        self.app.push_screen(Form("Open", fields, {}, self._applying(self.bench.open_data)))

    def _edit(self, title: str, names: list[str]) -> None:
        session = self.bench.session
        fields = {name: session.settings.knobs()[name] for name in names}
        values = {name: session.value(name) for name in names}
        self.app.push_screen(Form(title, fields, values, self._applying(session.change)))

    def _applying(self, change: Callable[[Mapping[str, Any]], None]) -> Callable[..., None]:
        """A form's `apply`. A refusal is left for the form to show."""

        def apply(changes: Mapping[str, Any]) -> None:
            change(changes)
            self.bench.session.notice = ""
            self.bench.keep_up()

        return apply
