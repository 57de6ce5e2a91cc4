"""The one screen that shows any lab: what each key does."""

import os
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, ClassVar

from textual import events
from textual.binding import Binding, BindingType
from textual.screen import ModalScreen

from engine.errors import InputError
from engine.labs import LABS
from engine.labs.common import knobs
from tuiapp.drawing.text import plain
from tuiapp.keeping.command import asked_for, command
from tuiapp.keeping.exports import EXPORTS, export
from tuiapp.keeping.state import State, Store
from tuiapp.screens.form import Form
from tuiapp.screens.help import Help
from tuiapp.screens.menu import Menu
from tuiapp.screens.painted import PaintedScreen
from tuiapp.workbench import Workbench

_PATHS = ("data", "predict")


class LabScreen(PaintedScreen):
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
        Binding("c", "command", "Show and copy the command that reproduces this screen"),
        Binding("x", "export", "Export the screen or the run to a file"),
        Binding("b", "theme", "Switch between a dark and a light background"),
        Binding("question_mark,f1", "help", "This help", key_display="?"),
        Binding("q", "app.quit", "Quit"),
    ]

    def __init__(self, bench: Workbench, store: Store) -> None:
        super().__init__(bench)
        self._store = store
        self._opening: Awaitable[None] | None = None
        self._last_opened: dict[str, Any] = {}
        self._worth_saving = False  # a look at the default screen must not bury earlier work

    @contextmanager
    def acting(self) -> Iterator[None]:
        with self.bench.acting():
            yield
        self.repaint()

    def paint(self) -> None:
        super().paint()
        state = self.state()
        self._worth_saving |= (
            bool(state.settings) or state.lab != "train" or state.lesson is not None
        )
        try:
            if self._worth_saving and self.bench.session.run:
                self._store.save(state)
        except InputError as error:
            self.bench.session.tip = f"{error} --resume will not have this work."
            self.repaint()

    def state(self) -> State:
        session = self.bench.session
        asked = asked_for(session.accepted, session.lab.defaults)
        # So that the work can be resumed from any folder.
        asked |= {
            flag: os.path.abspath(text)
            for flag, text in asked.items()
            if text and flag in _PATHS and os.path.exists(text)
        }
        return State(session.lab.name, asked, session.place, session.look.theme)

    # Keys and the mouse

    async def take(self, key: events.Key) -> None:
        """Deal with a key in full, so that those typed behind it go to any dialog that it opens."""
        if bound := self.active_bindings.get(key.key):
            await self.app.run_action(bound.binding.action, bound.node)
        elif key.character and key.character.isalnum():
            self._press(key.character)
        if opening := self._opening:
            self._opening = None
            await opening
            dialog = self.app.screen
            dialog.set_focus(dialog.query(dialog.AUTO_FOCUS or "*").first())

    def ask(self, dialog: ModalScreen[Any], then: Callable[[Any], None] | None = None) -> None:
        self._opening = self.app.push_screen(dialog, then)

    def _press(self, character: str) -> None:
        for name, knob in self.bench.session.keyed_knobs().items():
            if knob.key == character.lower() and knob.typed:
                self._edit(knob.flag.capitalize(), [name])
                return
        with self.acting():
            self.bench.session.press(character)

    def on_click(self, event: events.Click) -> None:
        self._focus_under(event)

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        self._focus_under(event)
        self.action_lines(2)

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        self._focus_under(event)
        self.action_lines(-2)

    def _focus_under(self, event: events.MouseEvent) -> None:
        for box in self.boxes:
            under = event.screen_x in box.columns and event.screen_y in box.rows
            if under and box.pane in self.bench.session.panes:
                with self.acting():
                    self.bench.session.focus = self.bench.session.panes.index(box.pane)

    def action_play(self) -> None:
        with self.acting():
            self.bench.session.toggle_play()

    def action_step(self, by: int) -> None:
        with self.acting():
            self.bench.session.step(by)

    def action_jump(self, to_end: bool) -> None:
        with self.acting():
            self.bench.session.jump(to_end)

    def action_pane(self, by: int) -> None:
        with self.acting():
            self.bench.session.focus += by

    def action_mark(self) -> None:
        with self.acting():
            self.bench.session.mark()

    def action_zoom(self, allowed: bool = True) -> None:
        with self.acting():
            self.bench.session.zoomed = allowed and not self.bench.session.zoomed

    def action_lines(self, by: int) -> None:
        """Move in the focused pane or, if that has nowhere to go, in the first one that has."""
        session = self.bench.session
        movable = [box for box in self.boxes if box.pane.selects or box.last_top]
        for box in sorted(movable, key=lambda box: box.pane is not session.focused)[:1]:
            with self.acting():
                session.scroll(box.pane, by, box.top, box.last_top)

    def action_theme(self) -> None:
        with self.acting():
            look = self.bench.session.look
            theme = "light" if look.theme == "dark" else "dark"
            if not look.colour:
                raise InputError("With so few colours, the terminal's own background is used.")
            self.bench.session.look, self.app.theme = replace(look, theme=theme), theme

    def action_command(self) -> None:
        session = self.bench.session
        line = command(session.lab.name, session.settings, session.place)
        self.app.copy_to_clipboard(line)
        with self.acting():
            session.tip = f"Copied: {plain(line)}"

    # Dialogs

    def action_help(self) -> None:
        every = (b for b in [*LabScreen.BINDINGS, *self.BINDINGS] if isinstance(b, Binding))
        self.ask(Help(self.bench.session, {b.key: b for b in every}.values()))

    def action_export(self) -> None:
        def write(kind: str | None) -> None:
            if kind:
                with self.acting():
                    self.bench.session.tip = f"Wrote {export(self.bench.session, kind).resolve()}"

        self.ask(Menu("Export", EXPORTS), write)

    def action_labs(self) -> None:
        def go(lab: str | None) -> None:
            if lab:
                with self.acting():
                    self.bench.switch(lab)

        self.ask(Menu("Labs", LABS, self.bench.session.lab.name), go)

    def action_settings(self) -> None:
        session = self.bench.session
        self._edit("Settings", [*(session.keyed_knobs() | session.settings.knobs())])

    def action_open(self) -> None:
        def open_data(changes: Mapping[str, Any]) -> None:
            self._last_opened |= changes  # so that a slip in a long path is quick to mend
            self.bench.open_data({name: text for name, text in self._last_opened.items() if text})

        fields = {"data": knobs.DATA, "target": knobs.TARGET}
        self.ask(Form("Open", fields, self._last_opened, self._applying(open_data)))

    def _edit(self, title: str, names: list[str]) -> None:
        session = self.bench.session
        fields = {name: session.settings.knobs()[name] for name in names}
        values = {name: session.value(name) for name in names}
        self.ask(Form(title, fields, values, self._applying(session.change)))

    def _applying(self, change: Callable[[Mapping[str, Any]], None]) -> Callable[..., None]:
        """A form's `apply`. A refusal is left for the form to show."""

        def apply(changes: Mapping[str, Any]) -> None:
            change(changes)
            self.bench.session.notice = ""
            self.bench.keep_up()

        return apply
