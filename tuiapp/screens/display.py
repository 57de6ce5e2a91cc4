"""A screen that shows the session, and keeps up with it no faster than the line can carry."""

import time
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, cast

from textual.app import ComposeResult
from textual.containers import HorizontalGroup, VerticalGroup
from textual.geometry import Size
from textual.screen import Screen
from textual.widgets import Static

from tuiapp import chrome
from tuiapp.controls import controls
from tuiapp.drawing.inks import Look
from tuiapp.drawing.text import Line, Span, apart, joined, measure, wrap
from tuiapp.driver import Link
from tuiapp.session import Session
from tuiapp.viewpoint import Viewpoint
from tuiapp.views.common.view import Row
from tuiapp.widgets.lines import Lines
from tuiapp.widgets.page import PageTabs, PageView

SMALLEST, LARGE = (60, 18), (130, 36)  # columns and rows
_FRAME = 1 / 15  # seconds, while a cursor plays
_ANIMATION_RATE = 50_000  # bytes a second: a large frame is followed by a longer pause


def is_too_small(size: Size) -> bool:
    return size.width < SMALLEST[0] or size.height < SMALLEST[1]


class Display(Screen[None]):
    AUTO_FOCUS = ""
    ALLOW_IN_MAXIMIZED_VIEW = "#title, #foot, #too-small"
    ESCAPE_TO_MINIMIZE = False  # escape is an action like any other

    def __init__(self, session: Session, look: Look) -> None:
        super().__init__()
        self.session, self.look = session, look
        self.notice = ""  # a refusal or a fault, in place of the sentence until the next key
        self.tip = ""  # milder news, for as long
        self.page, self._tabs = PageView(), PageTabs()
        self._lines = {name: Lines(name) for name in ("title", "words", "knobs", "keys")}
        self._drawn_at, self._sent_by_then = time.monotonic(), 0
        self._panes_lag = self._was_playing = False

    def compose(self) -> ComposeResult:
        yield self._lines["title"]
        yield from self.body()
        with VerticalGroup(id="foot"):
            yield self._lines["words"]
            yield self._lines["knobs"]
            yield HorizontalGroup(self._tabs, self._lines["keys"])
        yield Static(f"The window needs {SMALLEST[0]}x{SMALLEST[1]} or more.", id="too-small")

    async def on_mount(self) -> None:
        self._ticker = self.set_interval(_FRAME, self._tick, pause=True)
        await self.catch_up()
        self.draw()

    async def on_resize(self) -> None:
        self.set_class(is_too_small(self.app.size), "too-small")
        await self.catch_up()

    async def on_screen_resume(self) -> None:
        self._drawn_at = time.monotonic()
        await self.catch_up()

    @property
    def link(self) -> Link:
        return cast(Any, self.app).link

    @property
    def viewpoint(self) -> Viewpoint:
        return self.session.viewpoint

    @property
    def is_playing(self) -> bool:
        return bool(self.viewpoint.playback.moving(self.page.cursors))

    # What a lesson changes

    enter_is_free = True

    def body(self) -> ComposeResult:
        yield self.page

    def heading(self) -> str:
        return ""

    def in_place_of_panes(self) -> str:
        return "" if self.viewpoint.run else "Starting…"

    def sentence(self, width: int) -> Line:
        if self.viewpoint.run is None:
            return ""
        sentence = self.viewpoint.page.sentence or self.viewpoint.view.sentence
        return sentence(self.viewpoint.scene(self.look, width))

    def words(self, width: int) -> list[Line]:
        sentence = Span(self.notice, "bad") if self.notice else self.sentence(width)
        return chrome.sentence_lines(sentence, width, most=self.app.size.height // 4)

    def notes(self) -> Sequence[str]:
        return self.viewpoint.run.notes if self.page.panes and self.viewpoint.run else ()

    def knobs(self, width: int) -> Line:
        return chrome.knobs_line(controls(self.session), frozenset(), width)

    def tabs(self) -> list[str]:
        pages = self.viewpoint.pages
        return [page.tab for page in pages] if self.page.panes and pages[1:] else []

    def rows(self, width: int) -> Sequence[Row[Any]]:
        page, height = self.viewpoint.page, self.app.size.height
        return page.large if page.large and width >= LARGE[0] and height >= LARGE[1] else page.rows

    def key_hints(self) -> tuple[list[Line], list[Line]]:
        """Those that are shown if there is room, the most useful first, and those always shown."""
        return [], []

    # Keeping up

    async def catch_up(self, at_once: bool = True) -> None:
        """Lay out the open page now, and draw once any keys that are waiting have been taken."""
        async with self.lock:  # keys and the worker's news arrive by different routes
            if not self.is_active:
                return
            await self.page.lay_out(self._rows(), self.in_place_of_panes())
            await self._tabs.show(self.tabs(), self.viewpoint.pages.index(self.viewpoint.page))
        if at_once:
            self.call_later(self.draw)
        else:
            self._ticker.resume()

    def _rows(self) -> Sequence[Row[Any]]:
        return () if self.in_place_of_panes() else self.rows(self.app.size.width)

    def _tick(self) -> None:
        seconds = time.monotonic() - self._drawn_at
        affordable = self.link.sent - self._sent_by_then <= _ANIMATION_RATE * seconds
        if not self.link.is_behind and (affordable or self._panes_lag):
            self.draw()

    def draw(self) -> None:
        self._ticker.pause()
        if not self.is_active or self.page.rows != self._rows():
            return  # `catch_up` is still to come
        now = time.monotonic()
        if self._was_playing:
            self.viewpoint.playback.advance(self.page.cursors, now - self._drawn_at)
        self._drawn_at, self._sent_by_then = now, self.link.sent
        self._draw_chrome(max(self.app.size.width, SMALLEST[0]) - 2)
        # Under a held key on a slow line, the knobs answer now and the panes catch up.
        self._panes_lag = self.link.is_behind
        if self.page.panes and not self._panes_lag:
            scene = self.viewpoint.scene(self.look)
            self.page.draw(replace(scene, enter_is_free=self.enter_is_free))
        self._was_playing = self.is_playing
        if self._was_playing or self._panes_lag or self.session.experiment.busy:
            self._ticker.resume()

    def _draw_chrome(self, width: int) -> None:
        words = self.words(width)
        if self.tip:
            words += wrap(Span(self.tip, "accent"), width)[:6]
        elif self.notes():
            words.append(chrome.notes_line(self.notes(), width))
        optional, always = self.key_hints()
        last = joined(always)
        self._tabs.styles.max_width = width - measure(last)
        room = max(width - self._tabs.wanted, measure(last))
        keys = joined([chrome.as_many_as_fit(optional, room - measure(last) - 3), last])
        lines: dict[str, list[Line]] = {
            "title": [chrome.title_line(self.session, self.heading(), self.page.cursors, width)],
            "words": words,
            "knobs": [self.knobs(width)],
            "keys": [apart("", keys, room)],
        }
        for name, widget in self._lines.items():
            widget.show(lines[name], self.look)
