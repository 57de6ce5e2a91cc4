"""A list to choose from, in which the chosen line shows without colour."""

from collections.abc import Collection, Iterable

from textual.content import Content
from textual.widgets import OptionList
from textual.widgets.option_list import Option


class Choices(OptionList):
    def __init__(
        self,
        lines: Iterable[Content],
        first: int | None,
        compact: bool = False,
        headings: Collection[int] = (),
    ) -> None:
        """`headings` are the indices of lines that cannot be chosen."""
        super().__init__(compact=compact)
        self._headings = headings
        self.show(lines)
        self.highlighted = first

    def show(self, lines: Iterable[Content]) -> None:
        self._wording = list(lines)
        self._marked: int | None = None
        self.set_options(
            Option(line, disabled=True) if index in self._headings else Content("  ") + line
            for index, line in enumerate(self._wording)
        )

    def on_mount(self) -> None:
        self.on_option_list_option_highlighted()

    def on_option_list_option_highlighted(self) -> None:
        for index, mark in ((self._marked, "  "), (self.highlighted, "▸ ")):
            if index is not None:
                self.replace_option_prompt_at_index(index, Content(mark) + self._wording[index])
        self._marked = self.highlighted
