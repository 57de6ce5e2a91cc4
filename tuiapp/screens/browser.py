"""A dialog for opening data: the built-in names, and the files of a folder."""

import math
import os
from collections.abc import Callable, Sequence
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import HorizontalGroup, VerticalGroup
from textual.content import Content
from textual.widgets import Input, Label, OptionList

from engine.data.catalogue import BUILT_IN, is_path
from tuiapp.drawing.text import plain
from tuiapp.screens.dialog import Dialog
from tuiapp.widgets.choices import Choices

_MOST_LISTED = 200  # typing narrows a longer list


class Browser(Dialog[dict[str, str]]):
    """Returns the settings `data` and, if one was typed, `target`."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down", "move(True)", priority=True),
        Binding("up", "move(False)", priority=True),
        Binding("tab", "app.focus_next", priority=True),
    ]
    AUTO_FOCUS = "Input"

    def __init__(self, built_in: Sequence[str], typed: str, has_target: bool) -> None:
        super().__init__()
        self._built_in, self._has_target = built_in, has_target
        self._path = Input(typed, "a name or a path", compact=True)
        self._target = Input("", "the column to predict; the last, if empty", compact=True)
        self._list = Choices([], None, compact=True)
        self._list.can_focus = False
        self._names: list[str] = []

    def compose(self) -> ComposeResult:
        with VerticalGroup(classes="dialog") as dialog:
            dialog.border_title = "Open"
            dialog.border_subtitle = "type, or ↑↓ choose · tab field · enter open · esc cancel"
            yield HorizontalGroup(Label("data"), self._path)
            if self._has_target:
                yield HorizontalGroup(Label("target"), self._target)
            yield self._list

    def on_mount(self) -> None:
        self._show(self._path.value)

    def on_input_changed(self, event: Input.Changed) -> None:
        if event.input is self._path:
            self._show(event.value)

    def _show(self, typed: str) -> None:
        found, folder = entries(typed, self._built_in), os.path.dirname(typed)
        self._names = list(found)
        shown = {name: plain(name.removeprefix(folder).lstrip("/")) for name in found}
        lines = (Content.assemble((f"{shown[name]:<14} ", "bold"), found[name]) for name in found)
        self._list.show(lines)

    def action_move(self, down: bool) -> None:
        if down:
            self._list.action_cursor_down()
        else:
            self._list.action_cursor_up()

    def on_input_submitted(self) -> None:
        if self._list.highlighted is not None:
            self._choose(self._names[self._list.highlighted])
        elif self._path.value.strip():
            self._open(self._path.value.strip())

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self._choose(self._names[event.option_index])

    def _choose(self, name: str) -> None:
        """A folder is entered. Enter once more, with nothing chosen, opens the folder itself."""
        if name.endswith("/"):
            self._path.value = os.path.normpath(name).rstrip("/") + "/"
            self._path.cursor_position = len(self._path.value)
        else:
            self._open(name)

    def _open(self, name: str) -> None:
        target = self._target.value.strip()
        self.close({"data": name, "target": target} if target else {"data": name})


def entries(typed: str, built_in: Sequence[str]) -> dict[str, str]:
    """What the typed text could go on to be, each with a few words about it."""
    folder, begun = os.path.split(typed)
    found = {}
    if not folder:
        found = {name: BUILT_IN[name] for name in built_in if name.startswith(begun.casefold())}
    if not begun:
        found[os.path.join(folder, "../")] = "The folder above"
    return found | _files(folder, lambda name: name.casefold().startswith(begun.casefold()))


def _files(folder: str, matches: Callable[[str], bool]) -> dict[str, str]:
    path = os.path.expanduser(folder or ".")
    try:
        names = [name for name in os.listdir(path) if matches(name) and not name.startswith(".")]
    except OSError:
        return {}
    found = {}
    for name in sorted(names, key=str.casefold)[:_MOST_LISTED]:
        whole = os.path.join(path, name)
        if os.path.isdir(whole):
            found[os.path.join(folder, name, "")] = ""
        elif os.path.isfile(whole):
            start = "." if not (folder or is_path(name)) else folder  # or the name would win
            found[os.path.join(start, name)] = f"{math.ceil(os.path.getsize(whole) / 1000):,} kB"
    return found
