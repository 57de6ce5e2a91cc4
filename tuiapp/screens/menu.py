"""A dialog for choosing one of a few things."""

from collections.abc import Mapping
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widgets import OptionList

from tuiapp.screens.dialog import Dialog
from tuiapp.widgets.choices import Choices


class Menu(Dialog[str]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("q,m", "close")]
    AUTO_FOCUS = "OptionList"

    def __init__(self, title: str, choices: Mapping[str, str], current: str = "") -> None:
        """`choices` maps each name to a line about it."""
        super().__init__()
        self._title, self._choices, self._current = title, choices, current

    def compose(self) -> ComposeResult:
        width = max(map(len, self._choices)) + 2
        lines = (
            Content.assemble((name.ljust(width), "bold"), about)
            for name, about in self._choices.items()
        )
        names = list(self._choices)
        options = Choices(lines, names.index(self._current) if self._current in names else 0)
        options.add_class("dialog")
        options.border_title = Content(self._title)
        options.border_subtitle = "↑↓ choose · enter open · esc cancel"
        yield options

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.close(list(self._choices)[event.option_index])
