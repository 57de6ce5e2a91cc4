"""Where a view's cursors stand, and how they play."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from engine.labs.common.lab import Snapshot
from tuiapp.views.common.view import Cursor


class Playback:
    def __init__(self, cursors: Sequence[Cursor[Any]], paused_at: Mapping[str, int]) -> None:
        self.cursors = {cursor.name: cursor for cursor in cursors}
        self.held = set(paused_at)
        # Infinity is the last place, however far the run goes on to grow.
        self._places = {
            c.name: math.inf if c.start < 0 else c.start for c in cursors if not callable(c.start)
        } | dict(paused_at)

    def at(self, run: Snapshot) -> dict[str, int]:
        for name, cursor in self.cursors.items():
            if callable(cursor.start) and name not in self._places:
                self._places[name] = cursor.start(run)
        return {
            name: int(min(place, self._last(name, run))) for name, place in self._places.items()
        }

    def moved(self, run: Snapshot) -> dict[str, int]:
        """The cursors that the user has left somewhere other than where they would come to rest."""
        return {
            name: at
            for name, at in self.at(run).items()
            if (name in self.held or not self.cursors[name].seconds)
            and at != self.cursors[name].resting_place(run)
        }

    def moving(self, names: Iterable[str], run: Snapshot) -> list[str]:
        return [name for name in self._unfinished(names, run) if name not in self.held]

    def advance(self, names: Iterable[str], run: Snapshot, seconds: float) -> None:
        for name in self.moving(names, run):
            pace = max(self._last(name, run) / self.cursors[name].seconds, 1.5)
            self._places[name] = min(self._places[name] + pace * seconds, self._last(name, run))

    def toggle(self, names: Sequence[str], run: Snapshot) -> None:
        """Pause; or resume; or, when all has played, play it again."""
        if self.moving(names, run) or (run.progress < 1 and not self.held):
            self.held.update(names)
            self._places |= {name: self.at(run)[name] for name in names}
            return
        if not self._unfinished(names, run):
            self._places |= {name: 0 for name in names if self.cursors[name].seconds}
        self.held.clear()

    def move(self, name: str, by: int, run: Snapshot, wrap: bool = False) -> None:
        place, last = self.at(run)[name] + by, self._last(name, run)
        self._places[name] = place % (last + 1) if wrap else min(max(place, 0), last)

    def jump(self, names: Sequence[str], to_end: bool) -> None:
        self._places |= dict.fromkeys(names, math.inf if to_end else 0)
        self.held = self.held - set(names) if to_end else self.held | set(names)

    def skip_to_result(self, run: Snapshot) -> None:
        """After a knob turns, show how the new run ends, unless the user has paused part way."""
        self.held &= set(self._unfinished(self.held, run))
        for name, cursor in self.cursors.items():
            if cursor.seconds and name not in self.held:
                self._places[name] = math.inf

    def _last(self, name: str, run: Snapshot) -> int:
        return max(self.cursors[name].count(run) - 1, 0)

    def _unfinished(self, names: Iterable[str], run: Snapshot) -> list[str]:
        playing = (name for name in names if self.cursors[name].seconds)
        return [name for name in playing if self._places[name] < self._last(name, run)]
