"""What all dialogs share."""

from typing import ClassVar, TypeVar

from textual.binding import Binding, BindingType
from textual.screen import ModalScreen

T = TypeVar("T")


class Dialog(ModalScreen[T]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "close")]

    def close(self, result: T | None = None) -> None:
        if self.is_active:  # two keys that close it can arrive together
            self.dismiss(result)

    def action_close(self) -> None:
        self.close()
