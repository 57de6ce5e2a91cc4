"""Where a view's cursors stand, and how they play."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from engine.labs.common.lab import Snapshot
from tuiapp.views.common.view import Cursor

_END = math.inf  # the last place, however far the run goes on to grow
_SLOWEST = 1.5  # places a second, so that a short run does not seem stuck


class Playback:
    def __init__(self, cursors: Sequence[Cursor[Any]], paused_at: Mapping[str, int]) -> None:
        self.cursors = {cursor.name: cursor for cursor in cursors}
        self.paused = set(paused_at)
        self._places: dict[str, float] = dict(paused_at)
        self._last: dict[str, int] = {}
        self._starts: dict[str, int] = {}

    def follow(self, run: Snapshot) -> None:
        """Learn how far each cursor can go in this snapshot."""
        for name, cursor in self.cursors.items():
            self._last[name] = max(cursor.count(run) - 1, 0)
            start = cursor.start(run) if callable(cursor.start) else cursor.start
            has_moved = start != self._starts.get(name, start)  # a setting has named another place
            if name not in self._places or has_moved:
                self._places[name] = _END if start < 0 else start
            self._starts[name] = start

    @property
    def at(self) -> dict[str, int]:
        return {name: int(min(self._places[name], last)) for name, last in self._last.items()}

    def moved(self, run: Snapshot) -> dict[str, int]:
        """The cursors that the user has left somewhere other than where they would come to rest."""
        return {
            name: at
            for name, at in self.at.items()
            if (name in self.paused or not self.cursors[name].seconds)
            and at != self.cursors[name].resting_place(run)
        }

    def moving(self, names: Iterable[str]) -> list[str]:
        return [name for name in self._unfinished(names) if name not in self.paused]

    def advance(self, names: Iterable[str], seconds: float) -> None:
        for name in self.moving(names):
            pace = max(self._last[name] / self.cursors[name].seconds, _SLOWEST)
            self._places[name] = min(self._places[name] + pace * seconds, self._last[name])

    def toggle(self, names: Sequence[str], growing: bool) -> None:
        """Pause; or resume; or, when all has played, play it again."""
        if self.moving(names) or (growing and not self.paused):
            self.go({name: self.at[name] for name in names})
            return
        if not self._unfinished(names):
            self._places |= {name: 0 for name in names if self.cursors[name].seconds}
        self.paused.clear()

    def go(self, places: Mapping[str, int]) -> None:
        """Pause these cursors at these places, or as near as the run allows."""
        self.paused.update(places)
        self._places |= {name: min(max(at, 0), self._last[name]) for name, at in places.items()}

    def cycle(self, name: str, by: int) -> None:
        self._places[name] = (self.at[name] + by) % (self._last[name] + 1)

    def finish(self, names: Sequence[str]) -> None:
        self._places |= dict.fromkeys(names, _END)
        self.paused -= set(names)

    def skip_to_result(self) -> None:
        """Finish every cursor that plays, unless the user has paused it part way."""
        paused = self._unfinished(self.paused)
        self.finish([name for name, c in self.cursors.items() if c.seconds and name not in paused])

    def _unfinished(self, names: Iterable[str]) -> list[str]:
        playing = (name for name in names if self.cursors[name].seconds and name in self._last)
        return [name for name in playing if self._places[name] < self._last[name]]
