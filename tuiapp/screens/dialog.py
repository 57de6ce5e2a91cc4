"""What all dialogs share."""

from typing import ClassVar, TypeVar

from textual import events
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

    def on_mount(self) -> None:
        # At once, so that keys typed behind the one that opened it are not lost.
        self.set_focus(self.query(self.AUTO_FOCUS or "*").first())

    def on_click(self, event: events.Click) -> None:
        if not self.query_one(".dialog").region.contains(*event.screen_offset):
            self.close()
