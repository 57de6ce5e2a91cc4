"""A list to choose from, in which the chosen line shows without colour."""

from collections.abc import Iterable

from textual.content import Content
from textual.widgets import OptionList


class Choices(OptionList):
    def __init__(self, lines: Iterable[Content], first: int | None, compact: bool = False) -> None:
        self._wording = list(lines)
        super().__init__(*(Content("  ") + line for line in self._wording), compact=compact)
        self.highlighted = first

    def on_mount(self) -> None:
        self.on_option_list_option_highlighted()

    def on_option_list_option_highlighted(self) -> None:
        for index, line in enumerate(self._wording):
            mark = "▸ " if index == self.highlighted else "  "
            self.replace_option_prompt_at_index(index, Content(mark) + line)
