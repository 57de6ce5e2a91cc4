"""A dialog for choosing one of a few things."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widgets import OptionList

from tuiapp.screens.dialog import Dialog
from tuiapp.widgets.choices import Choices


@dataclass(frozen=True)
class Command:
    """A line of a menu, or of the command palette."""

    name: str
    about: str = ""
    action: str = ""  # of the lab's screen; a heading has none


class Menu(Dialog[Command]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("q,m", "close")]
    AUTO_FOCUS = "OptionList"

    def __init__(self, title: str, commands: Sequence[Command], current: str = "") -> None:
        super().__init__()
        self._title, self._commands, self._current = title, commands, current

    def compose(self) -> ComposeResult:
        commands = self._commands
        width = max(len(each.name) for each in commands if each.action) + 2
        lines = (
            Content.assemble((each.name.ljust(width), "bold"), each.about)
            if each.action
            else Content.styled(each.name, "bold $accent")
            for each in commands
        )
        headings = [index for index, each in enumerate(commands) if not each.action]
        usable = [index for index in range(len(commands)) if index not in headings]
        first = next(
            (index for index in usable if commands[index].name == self._current), usable[0]
        )
        options = Choices(lines, first, headings=headings)
        options.add_class("dialog")
        options.border_title = Content(self._title)
        options.border_subtitle = "↑↓ choose · enter open · esc cancel"
        yield options

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.close(self._commands[event.option_index])
