"""One open lab: its settings, its latest run and what the user is looking at. No terminal here."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from engine.errors import InputError
from engine.labs import find_lab
from engine.labs.common.knob import Knob, Settings
from engine.labs.common.lab import Snapshot
from tuiapp.drawing.inks import Look
from tuiapp.drawing.text import Line
from tuiapp.place import Place
from tuiapp.playback import Playback
from tuiapp.views import find_view
from tuiapp.views.common.view import Page, Pane, Picture, Row, Scene

LARGE = (130, 36)
_KNOB_ORDER = {"lambda": -2, "n": -1, "noise": 1, "seed": 2, "view": 3}
_DATA_FIELDS = {"data", "target", "task", "features", "ignore", "view"}


@dataclass(frozen=True)
class Guidance:
    """What a lesson has to say."""

    place: str
    words: Line  # in place of the lab's sentence, unless empty
    onward: str  # what Enter does
    hidden: bool = False  # whether the panes would give the answer away


class Session:
    def __init__(self, lab: str, settings: Settings, look: Look, place: str = "") -> None:
        self.lab, self.view, self.look = find_lab(lab), find_view(lab), look
        start = Place.read(place, self.view)
        if start.page and hasattr(settings, "view"):
            settings = settings.changed({"view": start.page})
        self.settings = settings  # as last asked for
        self.accepted = settings  # as asked for by the run on screen
        self.run: Snapshot | None = None
        self.ghost: Snapshot | None = None
        self.busy = True
        self.seconds = 0.0  # that the run has taken so far
        self.notice = ""  # a refusal or a fault, in place of the sentence until the next key
        self.tip = ""  # milder news, for as long
        self.guidance: Guidance | None = None
        self.locked: frozenset[str] = frozenset()  # the flags of knobs that may not be changed
        self.playback = Playback(self.view.cursors, start.cursors)
        self.marks: frozenset[int] = frozenset()
        self.size = (80, 24)
        self.hurried = False  # a knob has just turned, and must show before any pane is redrawn
        self.focus, self.zoomed = 0, False
        self.scrolls: dict[Pane[Any], int] = {}  # the first line in sight, if the user chose it
        self.followed: dict[Pane[Any], int | None] = {}  # the line that each pane last followed
        self._page_name = start.page
        self._stops: dict[str, Sequence[Any]] = {}  # the latest that a run has offered
        self._early_keys: list[str] = []  # typed before there was a run to say where they lead
        self._drawn: dict[Pane[Any], tuple[tuple[Any, ...], Picture]] = {}

    # Settings

    def value(self, name: str) -> Any:
        """A setting as asked for, or as the lab chose it: freely, or by a rule such as cv."""
        asked = getattr(self.settings, name)
        chosen = getattr(self.run.settings, name) if self.run else asked
        by_rule = isinstance(asked, str) and isinstance(chosen, float)
        return chosen if asked is None or by_rule else asked

    def keyed_knobs(self) -> dict[str, Knob]:
        """Lambda and n first; noise and seed, which nearly every lab has, last."""
        keyed = [(name, knob) for name, knob in self.settings.knobs().items() if knob.key]
        return dict(sorted(keyed, key=lambda item: _KNOB_ORDER.get(item[1].flag, 0)))

    def change(self, changes: Mapping[str, Any]) -> None:
        """Ask for new settings. Raises InputError, and changes nothing, if they are not allowed."""
        settings = self.settings.changed(changes)
        for name, knob in settings.knobs().items():
            if knob.flag in self.locked and getattr(settings, name) != getattr(self.settings, name):
                raise InputError(f"This step of the lesson keeps {knob.flag} fixed.")
        if settings != self.settings:
            self.settings = settings

    def turn(self, name: str, up: bool) -> None:
        knob, value = self.settings.knobs()[name], self.value(name)
        if value is None:
            raise InputError(f"{knob.flag.capitalize()} does not apply here.")
        turned = knob.turn(value, up, self._stops.get(name, ()))
        if turned == value:
            end = "last" if up else "first"
            raise InputError(f"That is the {end} stop of {knob.flag}. Press = to type any value.")
        self.change({name: turned})

    def receive(self, run: Snapshot) -> None:
        """Show a snapshot of the run that the current settings asked for."""
        if self.run and self.accepted != self.settings:
            old, new = vars(self.accepted), vars(self.settings)
            changed = {name for name in new if new[name] != old[name]}
            self.ghost = None if changed & _DATA_FIELDS else self.run
            self._stops = {} if changed & _DATA_FIELDS else self._stops
            self.marks = frozenset()
            if "view" not in changed:
                self.playback.skip_to_result(self.run)
        self.run, self.accepted = run, self.settings
        self._stops |= run.stops
        while self._early_keys:
            with suppress(InputError):
                self.press(self._early_keys.pop(0))

    # Pages and panes

    @property
    def in_sight(self) -> bool:
        return self.run is not None and not (self.guidance and self.guidance.hidden)

    @property
    def pages(self) -> list[Page[Any]]:
        return self.view.pages_of(self.run) if self.run else []

    @property
    def page(self) -> Page[Any]:
        name = getattr(self.run and self.run.settings, "view", self._page_name)
        return next(
            (page for page in self.pages if page.name == name), (self.pages or self.view.pages)[0]
        )

    @property
    def rows(self) -> Sequence[Row[Any]]:
        roomy = self.size[0] >= LARGE[0] and self.size[1] >= LARGE[1]
        return self.page.large if roomy and self.page.large else self.page.rows

    @property
    def panes(self) -> list[Pane[Any]]:
        return [pane for row in self.rows for pane in row.panes]

    @property
    def focused(self) -> Pane[Any]:
        return self.panes[self.focus % len(self.panes)]

    @property
    def place(self) -> str:
        """The page and the cursors that the user has moved; empty if that is how the lab opens."""
        moved = self.playback.moved(self.run) if self.run else {}
        implied = not moved and (self.page in self.pages[:1] or hasattr(self.settings, "view"))
        return "" if implied or not self.run else str(Place(self.page.name, moved))

    def open_page(self, index: int) -> None:
        if index < len(pages := self.pages or self.view.pages):
            self._page_name, self.focus, self.zoomed = pages[index].name, 0, False
            if hasattr(self.settings, "view"):
                self.change({"view": self._page_name})

    def scene(self, width: int = 80, height: int = 16) -> Scene[Any]:
        assert self.run is not None
        at = self.playback.at(self.run)
        return Scene(self.run, self.ghost, at, self.marks, width, height, self.look)

    def picture(self, pane: Pane[Any], width: int, height: int) -> Picture:
        """Drawn again only if its scene has changed, and there is time."""
        scene = self.scene(width, height)
        seen = tuple(vars(scene).values())
        if pane not in self._drawn or (self._drawn[pane][0] != seen and not self.hurried):
            self._drawn = {p: drawn for p, drawn in self._drawn.items() if p in self.panes}
            self._drawn[pane] = seen, pane.draw(scene)
        return self._drawn[pane][1]

    # Cursors

    @property
    def page_cursors(self) -> list[str]:
        """What plays on this page, the focused pane's cursor first."""
        return [*dict.fromkeys(p.cursor for p in [self.focused, *self.panes] if p.cursor)]

    @property
    def playing(self) -> bool:
        return bool(
            self.in_sight and self.run and self.playback.moving(self.page_cursors, self.run)
        )

    def toggle_play(self) -> None:
        if self.run:
            self.playback.toggle(self.page_cursors, self.run)

    def scroll(self, pane: Pane[Any], by: int, top: int, last_top: int) -> None:
        """Move a pane's selection or, if it has none, its first line in sight."""
        if pane.selects and self.run:
            self.playback.held.add(pane.selects)
            if pane.places:
                places, here = pane.places(self.scene()), self.scene().at[pane.selects]
                there = bisect_right(places, here) - 1 + by
                by = places[min(max(there, 0), len(places) - 1)] - here
            self.playback.move(pane.selects, by, self.run)
        else:
            self.scrolls[pane] = min(max(self.scrolls.get(pane, top) + by, 0), last_top)

    def step(self, by: int) -> None:
        if self.run and (names := self.page_cursors):
            self.playback.held.update(names)
            self.playback.move(names[0], by, self.run)

    def jump(self, to_end: bool) -> None:
        """Take everything that plays on this page to its end, or hold it at its start."""
        self.playback.jump(self.page_cursors, to_end)

    def mark(self) -> None:
        if self.run and self.focused.selects:
            self.marks ^= {self.playback.at(self.run)[self.focused.selects]}

    def press(self, key: str) -> None:
        """Act on one of the lab's own keys: a page's digit, a knob, a cursor or an action."""
        if key in tuple("123456789"):
            self.open_page(int(key) - 1)
            return
        if self.run is None:
            self._early_keys.append(key)
            return
        for name, knob in self.keyed_knobs().items():
            if knob.key == key.lower():
                self.turn(name, key.isupper())
        for cursor in self.view.cursors:
            if cursor.key == key.lower():
                self.playback.move(cursor.name, 1 if key.isupper() else -1, self.run, wrap=True)
        for action in self.view.actions:
            if action.key == key:
                self.change(action.changes(self.scene()))
