"""The one screen that shows any lab: what each key, click and command does."""

import string
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager
from dataclasses import replace
from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.widgets import Tabs

from engine.errors import InputError
from engine.labs import SECTIONS
from tuiapp.chrome import hint
from tuiapp.command import command
from tuiapp.controls import controls
from tuiapp.drawing.inks import Look
from tuiapp.drawing.text import Line, plain
from tuiapp.saving.exports import EXPORTS, export
from tuiapp.saving.state import State, Store, saved_settings
from tuiapp.screens.browser import Browser
from tuiapp.screens.display import Display
from tuiapp.screens.form import Form
from tuiapp.screens.help import Help
from tuiapp.screens.menu import Command, Menu
from tuiapp.session import Session
from tuiapp.widgets.pane import PaneView
from tuiapp.widgets.screenshot import screen_lines

_SCREEN_LETTERS = "bcmoqxz"  # the other letters are each lab's own
_SIGNS = "+-*/[]<>#%!"  # and so are these
_START_OVER = "Put this lab back to its own example and settings"


def key(keys: str, action: str, help: str = "", display: str | None = None) -> Binding:
    """With priority, a key's action is finished before the next key is looked at."""
    return Binding(keys, action, help, key_display=display, priority=True)


class LabScreen(Display, inherit_bindings=False):
    BINDINGS: ClassVar[list[BindingType]] = [
        key("space", "play", "Pause, resume, or play again"),
        key("left", "step(-1)", "Step back and forward", "← →"),
        key("right", "step(1)"),
        key("home", "start", "Go to the start or the end", "home end"),
        key("end", "finish"),
        key("tab", "pane(1)", "Focus the next pane, which takes the arrows"),
        key("shift+tab", "pane(-1)"),
        key("up", "lines(-1)", "Scroll or select; page up and down go further", "↑ ↓"),
        key("down", "lines(1)"),
        key("pageup", "lines(-10)"),
        key("pagedown", "lines(10)"),
        key("enter", "enter"),
        key("z", "zoom", "Zoom the focused pane to the whole screen, and back"),
        key("escape", "minimize"),
        key("equals_sign", "edit", "Type exact values for any setting", "="),
        key("o", "open", "Open a file or a built-in data set"),
        key("m", "menu", "Go to another lab"),
        key("colon", "find", "Find any lab, page, setting or export by name", ":"),
        key("c", "command", "Show the command that reproduces this screen"),
        key("x", "exports", "Export the screen or the run to a file"),
        key("b", "theme", "Switch between a dark and a light background"),
        key("question_mark,f1", "help", "This help", "?"),
        key("q", "quit", "Quit"),
        *(
            key(each, f"press({each!r})")
            for each in string.ascii_letters + string.digits + _SIGNS
            if each not in _SCREEN_LETTERS
        ),
    ]

    def __init__(self, session: Session, look: Look, store: Store) -> None:
        super().__init__(session, look)
        self.store = store
        self._last_opened = ""

    @asynccontextmanager
    async def acting(self) -> AsyncIterator[None]:
        """Around whatever the user does: a refusal becomes a notice, and the screen catches up."""
        self.notice = self.tip = ""
        try:
            yield
        except InputError as error:
            self.notice = str(error)
        await self.changed()

    async def changed(self, at_once: bool = True) -> None:
        """Call this whenever the session has changed. It may be left for the next frame."""
        self.save()
        await self.catch_up(at_once)

    def save(self) -> None:
        try:
            if self.session.experiment.run:
                self.store.save(self.state())
        except InputError as error:
            self.tip = f"{error} --resume will not have this work."

    def state(self) -> State:
        experiment = self.session.experiment
        settings = saved_settings(experiment.accepted, experiment.lab.defaults)
        return State(experiment.lab.name, settings, self.viewpoint.place, self.look.theme)

    def key_hints(self) -> tuple[list[Line], list[Line]]:
        cursors = self.viewpoint.playback.cursors
        plays = any(cursors[name].seconds for name in self.page.cursors)
        optional = [
            hint("m", self.menu_name, "menu"),
            hint("space", "pause" if self.is_playing else "play", "play") if plays else "",
            hint("=", "set", "edit"),
            hint("←→", "step", "step(1)") if self.page.cursors else "",
            hint("tab", "pane", "pane(1)"),
            "" if self.maximized else hint("z", "zoom", "zoom"),
            hint("o", "open", "open") if self.check_action("open", ()) else "",
            hint(":", "find", "find"),
            hint("c", "command", "command"),
            hint("x", "export", "exports"),
        ]
        unzoom = hint("z", "unzoom", "zoom") if self.maximized else ""
        return optional, [unzoom, hint("?", "help", "help"), hint("q", "quit", "quit")]

    menu_name = "labs"

    # Looking at the run

    def action_play(self) -> None:
        self.viewpoint.playback.toggle(self.page.cursors, growing=self.session.experiment.busy)

    def action_step(self, by: int) -> None:
        self.viewpoint.step(self.page.cursors, by)

    def action_start(self) -> None:
        self.viewpoint.playback.go(dict.fromkeys(self.page.cursors, 0))

    def action_finish(self) -> None:
        self.viewpoint.playback.finish(self.page.cursors)

    def action_pane(self, by: int) -> None:
        if panes := self.page.panes:
            following = panes[(panes.index(self.page.focused_first[0]) + by) % len(panes)]
            if self.maximized:
                self.maximize(following, container=False)
            self.set_focus(following, scroll_visible=False)

    def action_zoom(self) -> None:
        if self.maximized:
            self.minimize()
        elif self.page.panes:
            self.maximize(self.page.focused_first[0], container=False)

    def action_lines(self, by: int) -> None:
        """Move in the focused pane or, if that has nowhere to go, in the first one that has."""
        for view in self.page.focused_first:
            if view.pane.selects:
                return self.viewpoint.select(view.pane, by)
            if view.max_scroll_y:
                return view.scroll_relative(y=by, animate=False)
        return None

    def action_enter(self) -> None:
        """The page's main action, if it has one; else mark the selection."""
        if any(action.key == "enter" for action in self.viewpoint.actions):
            self.session.press("enter")
        elif self.page.panes:
            self.viewpoint.mark(self.page.focused_first[0].pane)

    def action_theme(self) -> None:
        if not self.look.colour:
            raise InputError("With so few colours, the terminal's own background is used.")
        self.app.theme = "light" if self.look.theme == "dark" else "dark"
        self.look = replace(self.look, theme=self.app.theme)

    async def on_pane_view_clicked(self, click: PaneView.Clicked) -> None:
        async with self.acting():
            self.session.click(click.pane, click.scene, click.start, click.end)

    def on_descendant_focus(self) -> None:
        self.call_later(self.catch_up)

    async def on_tabs_tab_activated(self, event: Tabs.TabActivated) -> None:
        digit = str(event.tab.id)[-1]
        shown = str(self.viewpoint.pages.index(self.viewpoint.page) + 1)
        if event.tab.id == event.tabs.active and digit != shown:
            await self.run_action(f"press({digit!r})")

    # Changing what is run

    async def action_press(self, key: str) -> None:
        for name, knob in self.session.experiment.settings.knobs().items():
            if key in knob.keys and knob.typed:
                return await self.action_edit(name)
        return self.session.press(key)

    async def action_edit(self, only: str = "") -> None:
        """A form for one setting, or for all of them."""
        experiment = self.session.experiment
        every = experiment.settings.knobs()
        keyed = [each.setting for each in controls(self.session) if each.setting]
        names = [only] if only else [*keyed, *every]
        fields = {name: every[name] for name in names if every[name].flag not in experiment.locked}
        if not fields:
            raise InputError("This step of the lesson keeps that fixed.")
        values = {name: experiment.value(name) for name in fields}
        title = every[only].flag.capitalize() if only else "Settings"
        await self.app.push_screen(Form(title, fields, values, experiment.change))

    async def action_open(self) -> None:
        async def chosen(changes: dict[str, str] | None) -> None:
            if changes:
                async with self.acting():
                    self._last_opened = changes["data"]  # a slip in a long path is quick to mend
                    self.session.open_data(changes)

        knobs = self.session.lab_for_data.defaults.knobs()
        browser = Browser(knobs["data"].built_in, self._last_opened, "target" in knobs)
        await self.app.push_screen(browser, chosen)

    def action_reset(self) -> None:
        lab = self.session.experiment.lab
        self.session.open(lab.name, lab.defaults)

    def action_switch(self, lab: str) -> None:
        self.session.switch(lab)

    # Keeping it

    def action_command(self) -> None:
        experiment = self.session.experiment
        line = command(experiment.lab.name, experiment.settings, self.viewpoint.place)
        self.app.copy_to_clipboard(line.encode(errors="replace").decode())
        self.tip = f"{plain(line)}   (Also sent to the clipboard, if your terminal allows that.)"

    def action_export(self, kind: str) -> None:
        path = export(self.session.experiment, kind, screen_lines(self), self.look.theme)
        self.tip = f"Wrote {path.resolve()}"

    # Menus, the command palette and help

    def destinations(self) -> list[Command]:
        found = [Command("course", "New here? Be guided from the very start", "app.course")]
        for heading, labs in SECTIONS.items():
            found.append(Command(heading))
            found += [Command(lab, question, f"switch({lab!r})") for lab, question in labs.items()]
        return [*found, Command(""), Command("start over", _START_OVER, "reset")]

    def commands(self) -> Iterator[Command]:
        """All that the command palette offers."""
        for digit, page in enumerate(self.viewpoint.pages, 1):
            yield Command(f"Page: {page.tab}", f"Key {digit}", f"press('{digit}')")
        for name, knob in self.session.experiment.settings.knobs().items():
            yield Command(f"Set {knob.flag}", knob.help, f"edit({name!r})")
        for each in controls(self.session):
            if each.applies and not each.setting:
                yield Command(each.help, f"Key {each.shown_keys}", f"press({each.keys[-1]!r})")
        yield from (
            replace(each, name=f"Go to {each.name}: {each.about.strip()}", about="")
            for each in self.destinations()
            if each.action
        )
        yield from (replace(each, name=f"Export {each.name}") for each in _exports())
        for binding in self._shared_keys():
            if binding.key in _SCREEN_LETTERS or binding.action == "help":
                yield Command(binding.description, f"Key {_name(binding)}", binding.action)

    async def action_menu(self) -> None:
        await self.choose(
            "Labs: your data comes along", self.destinations(), self.session.experiment.lab.name
        )

    async def action_exports(self) -> None:
        await self.choose("Export", _exports())

    async def choose(self, title: str, commands: list[Command], current: str = "") -> None:
        async def chosen(command: Command | None) -> None:
            if command:
                await self.run_action(command.action)

        await self.app.push_screen(Menu(title, commands, current), chosen)

    async def action_help(self) -> None:
        shared = [(_name(binding), binding.description) for binding in self._shared_keys()]
        text = "\n".join(map(plain, screen_lines(self)))
        await self.app.push_screen(Help(self.session, shared, text))

    def action_find(self) -> None:
        self.app.action_command_palette()

    def action_quit(self) -> None:
        self.app.exit()

    def _shared_keys(self) -> list[Binding]:
        every = (b for b in [*LabScreen.BINDINGS, *self.BINDINGS] if isinstance(b, Binding))
        described = {b.key: b for b in every if b.description}.values()
        return [binding for binding in described if self.check_action(binding.action, ())]


def _name(binding: Binding) -> str:
    return binding.key_display or binding.key


def _exports() -> list[Command]:
    return [Command(kind, about, f"export({kind!r})") for kind, about in EXPORTS.items()]
