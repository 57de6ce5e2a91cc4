"""What is looked at: a snapshot, the page that shows it, and the cursors within it."""

from bisect import bisect_right
from collections.abc import Set
from typing import Any

from engine.labs.common.lab import Snapshot
from tuiapp.drawing.inks import Look
from tuiapp.experiment import DATA_FIELDS
from tuiapp.place import Place
from tuiapp.playback import Playback
from tuiapp.views.common.view import Action, Page, Pane, Scene, View


class Viewpoint:
    def __init__(self, view: View[Any], start: Place) -> None:
        self.view = view
        self.run: Snapshot | None = None
        self.ghost: Snapshot | None = None  # the run before the last turn of a knob
        self.page_name = start.page
        self.playback = Playback(view.cursors, start.cursors)
        self.marks: frozenset[int] = frozenset()

    def show(self, run: Snapshot, changed: Set[str]) -> None:
        """Look at a newer snapshot. `changed` names the settings that differ from the last's."""
        if changed:
            other_page = self.view.page_setting in changed
            self.ghost = None if other_page or changed & DATA_FIELDS else self.run
            self.marks = frozenset()
            if not other_page:
                self.playback.skip_to_result()
        if self.view.page_setting:
            self.page_name = getattr(run.settings, self.view.page_setting)
        self.run = run
        self.playback.follow(run)

    @property
    def pages(self) -> list[Page[Any]]:
        return self.view.pages_of(self.run) if self.run else list(self.view.pages)

    @property
    def page(self) -> Page[Any]:
        return next((page for page in self.pages if page.name == self.page_name), self.pages[0])

    @property
    def actions(self) -> list[Action[Any]]:
        return [*self.page.actions, *self.view.actions]

    @property
    def place(self) -> str:
        """The page and the cursors that the user has moved; empty if that is how the lab opens."""
        moved = self.playback.moved(self.run) if self.run else {}
        page_is_implied = self.view.page_setting or self.page is self.pages[0]
        return "" if page_is_implied and not moved else str(Place(self.page.name, moved))

    def scene(self, look: Look, width: int = 80, height: int = 16) -> Scene[Any]:
        assert self.run is not None
        return Scene(self.run, self.ghost, self.playback.at, self.marks, width, height, look)

    def step(self, cursors: list[str], by: int) -> None:
        """Pause these cursors, and move the first."""
        places = {name: self.playback.at[name] for name in cursors}
        self.playback.go(places | {name: places[name] + by for name in cursors[:1]})

    def select(self, pane: Pane[Any], by: int) -> None:
        """Move a pane's selection by so many of its lines."""
        here = self.playback.at[pane.selects]
        there = here + by
        if pane.places:
            places = pane.places(self.scene(Look()))
            line = bisect_right(places, here) - 1 + by
            there = places[min(max(line, 0), len(places) - 1)]
        self.playback.go({pane.selects: there})

    def mark(self, pane: Pane[Any]) -> None:
        if pane.selects:
            self.marks ^= {self.playback.at[pane.selects]}
