"""A dialog for choosing one of a few things."""

from collections.abc import Mapping
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import OptionList
from textual.widgets.option_list import Option


class Menu(ModalScreen[str]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape,q,m", "dismiss")]

    def __init__(self, title: str, choices: Mapping[str, str], current: str = "") -> None:
        """`choices` maps each name to a line about it."""
        super().__init__()
        self._title, self._choices, self._current = title, choices, current

    def compose(self) -> ComposeResult:
        width = max(map(len, self._choices)) + 2
        options = OptionList(
            *(
                Option(Content.assemble((name.ljust(width), "bold"), about), name)
                for name, about in self._choices.items()
            ),
            classes="dialog",
        )
        options.border_title = Content(self._title)
        options.border_subtitle = "↑↓ choose · enter open · esc cancel"
        if self._current in self._choices:
            options.highlighted = options.get_option_index(self._current)
        yield options

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.dismiss(event.option.id)
