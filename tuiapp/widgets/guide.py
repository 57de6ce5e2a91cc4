"""The widget for a lesson's words, with a box to type an answer in."""

from collections.abc import Sequence

from textual.app import ComposeResult
from textual.containers import VerticalGroup
from textual.widgets import TextArea

from tuiapp.drawing.inks import Look
from tuiapp.drawing.text import Line
from tuiapp.widgets.lines import Lines


class GuideView(VerticalGroup):
    """It stands below the panes or, in a wide window, beside them. It never covers them."""

    def __init__(self) -> None:
        super().__init__()
        self._words, self._outline = Lines("guide-words"), Lines("guide-outline")
        self.box = TextArea(compact=True, highlight_cursor_line=False, placeholder="Type here")
        self.box.display = self.box.cursor_blink = False

    def compose(self) -> ComposeResult:
        yield from (self._words, self.box, self._outline)

    def show(self, words: Sequence[Line], outline: Sequence[Line], look: Look) -> None:
        self._words.show(words, look)
        self._outline.show(outline, look)

    @property
    def box_lines(self) -> int:
        return (
            int(self.box.styles.height.value) if self.box.display and self.box.styles.height else 0
        )

    def open_box(self, text: str, lines: int) -> None:
        self.box.load_text(text)
        self.box.move_cursor(self.box.document.end)
        self.box.display, self.box.styles.height = True, lines
        self.screen.set_focus(self.box, scroll_visible=False)

    def close_box(self) -> None:
        if self.box.display:
            self.screen.set_focus(None)
            self.box.display = False
