"""The widget that shows one pane. The pane draws; Textual frames, focuses and scrolls it."""

from dataclasses import dataclass, replace
from typing import Any, Self

from rich.text import Text
from textual import events
from textual.geometry import Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip
from textual.widget import Widget

from tuiapp.drawing.inks import Look, style
from tuiapp.drawing.text import Line, Span, crop, inked, measure, spans
from tuiapp.views.common.view import TITLE_MARGIN, Cell, Pane, Picture, Scene
from tuiapp.widgets.lines import as_strip, changed_rows


class Passing(Widget):
    """A widget that goes with its page, and takes its painted lines with it."""

    def on_unmount(self) -> None:
        """Textual caches those of its last thousand widgets, unless they are marked as stale."""
        self.refresh()


class PaneView(ScrollView, Passing, inherit_bindings=False):
    ALLOW_SELECT = False
    _retitling = False

    @dataclass
    class Clicked(Message):
        pane: Pane[Any]
        scene: Scene[Any]
        start: Cell  # where the button went down
        end: Cell

    def __init__(self, pane: Pane[Any]) -> None:
        super().__init__()
        self.pane = pane
        self.picture = Picture("", ())
        self.scene: Scene[Any] | None = None  # that the picture was drawn from
        self._strips: list[Strip] = []
        self._pressed: Cell | None = None  # where the mouse button went down
        self._titles: tuple[Text, Text] | None = None

    def draw(self, scene: Scene[Any]) -> None:
        """Draw the scene at this widget's size, unless that is what it shows already."""
        width, height = self.size
        old, followed = self.scene, self.picture.follow
        self.scene = replace(scene, width=self._room(self.picture), height=height)
        if not (width and height) or (old and vars(old) == vars(self.scene)):
            return
        self.picture = self.pane.draw(self.scene)
        if self._room(self.picture) != self.scene.width:  # a scroll bar has come or gone
            self.scene = replace(self.scene, width=self._room(self.picture))
            self.picture = self.pane.draw(self.scene)
        self.virtual_size = Size(0, len(self.picture.header) + len(self.picture.lines))
        if self.picture.follow != followed or (old and old.height != height):
            self._follow()
        self._paint()

    def _room(self, picture: Picture) -> int:
        scrolls = len(picture.header) + len(picture.lines) > self.size.height
        return self.size.width - 1 if scrolls else self.size.width

    def _follow(self) -> None:
        """Keep a selection in the middle, and the newest line of a log at the bottom."""
        if self.picture.follow is not None:
            room = self.size.height - len(self.picture.header)
            above = room // 2 if self.pane.selects else room - 1
            self.scroll_to(y=self.picture.follow - above, animate=False, force=True)

    def _paint(self) -> None:
        if self.scene is None:
            return
        picture, look, top = self.picture, self.scene.look, self.scroll_offset.y
        room = max(self.size.height - len(picture.header), 0)
        lines = [*picture.header, *picture.lines[top : top + room]]
        old = self._strips
        self._strips = [as_strip(crop(line, self.scene.width), look) for line in lines]
        if changed := list(changed_rows(old, self._strips, self.size.width)):
            self.refresh(*changed)
        if (titles := self._border_titles(look)) != self._titles:
            self._retitling = True
            self.border_title, self.border_subtitle = self._titles = titles
            self._retitling = False

    def refresh(self, *regions: Region, **options: Any) -> Self:
        """A new title would repaint the whole pane, and a running figure has one every frame."""
        if self._retitling:
            width, height = self.size
            regions = Region(-1, -1, width + 2, 1), Region(-1, height, width + 2, 1)
        return super().refresh(*regions, **options)

    def _border_titles(self, look: Look) -> tuple[Text, Text]:
        """The legend stands beside the title if there is room, and else in the lower border."""
        picture, ink = self.picture, "accent" if self.has_focus else "ghost"
        title: Line = [Span("▸ ", ink) if self.has_focus else "", inked(picture.title, "bold")]
        both: Line = [title, Span(" ── ", ink), picture.legend]
        if measure(picture.legend) and measure(both) <= self.size.width - TITLE_MARGIN:
            return _as_text(both, look), Text()
        return _as_text(title, look), _as_text(picture.legend, look)

    def render_line(self, y: int) -> Strip:
        return self._strips[y] if y < len(self._strips) else Strip([])

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        super().watch_scroll_y(old_value, new_value)
        self._paint()

    def watch_has_focus(self, has_focus: bool) -> None:
        super().watch_has_focus(has_focus)
        self._paint()

    def on_resize(self) -> None:
        if self.scene:
            self.draw(self.scene)

    def on_mouse_down(self, event: events.MouseDown) -> None:
        if event.button == 1 and self.scrollable_content_region.contains(*event.screen_offset):
            self._pressed = self._cell(event)
            self.capture_mouse()

    def on_mouse_up(self, event: events.MouseUp) -> None:
        self.release_mouse()
        start, end, self._pressed = self._pressed, self._cell(event), None
        if start and self.scene and self.picture.click:
            self.post_message(self.Clicked(self.pane, self.scene, start, end))

    def _cell(self, event: events.MouseEvent) -> Cell:
        column, y = event.screen_offset - self.content_region.offset
        line = y - len(self.picture.header)
        return column, line + self.scroll_offset.y if line >= 0 else line


def _as_text(line: Line, look: Look) -> Text:
    return Text.assemble(*((span.text, style(span.ink, look)) for span in spans(line)))
