"""A screen that paints the open session, no faster than a slow link can carry it."""

import time

from textual.app import ComposeResult
from textual.screen import Screen
from textual.timer import Timer

from engine.labs.common.knob import Settings
from tuiapp.layout import Box, lay_out
from tuiapp.widgets.surface import Surface
from tuiapp.workbench import Workbench

_FRAME = 1 / 15  # seconds, while a cursor plays
_GLANCE = 0.2  # between looks at a run in progress, when nothing plays
_ANIMATION_RATE = 30_000  # bytes a second; a large frame is followed by a longer pause
_LINK_RATE = 100_000  # what we assume that the link can carry
_MOST_BEHIND = 0.1  # seconds of output that may be waiting before the panes are held back


class PaintedScreen(Screen[None]):
    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self.bench, self.surface = bench, Surface(bench.session.look)
        self.boxes: list[Box] = []
        self._timer: Timer | None = None
        self._painted_at = self._link_free_at = time.monotonic()
        self._paint_is_due = False
        self._shown: Settings | None = None  # the settings of the run last painted
        self._asked: Settings | None = None  # and those last painted beside the keys

    def compose(self) -> ComposeResult:
        yield self.surface

    def on_mount(self) -> None:
        self.paint()

    def on_resize(self) -> None:
        self.repaint()

    def on_screen_resume(self) -> None:
        self.repaint()

    def repaint(self) -> None:
        """Paint once the keys that are already waiting have been dealt with."""
        if not self._paint_is_due:
            self._paint_is_due = True
            self.call_later(self.paint)

    def show_news(self) -> None:
        """A run's first and last snapshots show at once; the rest wait for the next frame."""
        session = self.bench.session
        if not (self._timer and session.busy and session.accepted is self._shown):
            self.repaint()

    def paint(self) -> None:
        session, now = self.bench.session, time.monotonic()
        if self._timer:
            self._timer.stop()
            self.bench.advance(now - self._painted_at)
        self._paint_is_due, self._painted_at, self._timer = False, now, None
        if self.surface.is_choked:
            self._timer = self.set_timer(_FRAME, self.repaint)
            return
        self._shown = session.accepted if session.run else None
        session.hurried = session.busy and session.settings not in (self._asked, session.accepted)
        self._asked = session.settings
        session.size = self.app.size.width, self.app.size.height
        lines, self.boxes = lay_out(session)
        behind = self._link_free_at - now > _MOST_BEHIND and len(lines) == len(self.surface.lines)
        if behind:  # a held key: the title and the knobs answer now, and the panes catch up
            lines[1:-2] = self.surface.lines[1:-2]
        sent = self.surface.show(lines, session.look)
        self._link_free_at = max(self._link_free_at, now) + sent / _LINK_RATE
        if behind:
            self._timer = self.set_timer(self._link_free_at - now - _MOST_BEHIND / 2, self.repaint)
        elif self.is_active and (session.playing or session.busy):
            pause = max(_FRAME if session.playing else _GLANCE, sent / _ANIMATION_RATE)
            self._timer = self.set_timer(pause, self.repaint)
