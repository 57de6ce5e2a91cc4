"""A user's time in the app: the lab that is open, and going from one lab to another.

The open lab has two halves. Its `Experiment` is what is run, and its `Viewpoint` is what is looked
at. Neither knows of a terminal.
"""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from engine.data.catalogue import WORLDS
from engine.errors import InputError
from engine.labs import find_lab
from engine.labs.common.knob import Settings
from engine.labs.common.lab import Lab
from tuiapp.drawing.inks import Look
from tuiapp.experiment import DATA_FIELDS, Experiment
from tuiapp.place import Place
from tuiapp.viewpoint import Viewpoint
from tuiapp.views import find_view
from tuiapp.views.common.view import Action, Cell, Page, Pane, Scene
from tuiapp.worker import Update, Worker

PROBLEM_FIELDS = DATA_FIELDS | {"n", "noise", "seed", "edits"}


OpenLab = tuple[Experiment, Viewpoint]


def _problem_of(settings: Settings) -> dict[str, Any]:
    return {name: value for name, value in vars(settings).items() if name in PROBLEM_FIELDS}


def _takes_a_problem(settings: Settings) -> bool:
    """Whether its data is a world or a table, and not pictures, facts or one number."""
    data = settings.knobs().get("data")
    return data is not None and set(WORLDS) <= set(data.built_in)


class Session:
    def __init__(self, worker: Worker, lab: str, settings: Settings, place: str = "") -> None:
        self.worker = worker
        self.is_guided = False  # by a lesson, which alone then says which lab is open
        self._left: dict[str, Settings] = {}  # each lab's settings when it was last open
        self._problem: dict[str, Any] = {}  # the data, which goes along from lab to lab
        self._restarted = 0  # the ticket of the last run that the worker died on
        self.open(lab, settings, place)

    def open(self, lab: str, settings: Settings, place: str = "") -> None:
        view = find_view(lab)
        start = Place.read(place, view)
        self.experiment = Experiment(lab, view.at_page(settings, start.page), self.worker)
        self.viewpoint = Viewpoint(view, start)
        self._before: OpenLab | None = None  # to return to, if refused
        self._otherwise: Settings | None = None  # to try first
        self._stand_in: Settings | None = None  # its own example, in place of the user's problem
        self._waiting: list[Callable[[], None]] = []  # what needs a run that is still to come

    def switch(self, lab: str) -> None:
        """Go to another lab as it was left, on the same problem if it can take that."""
        before, defaults = self._leave(), find_lab(lab).defaults
        own = settings = self._left.get(lab, defaults)
        if self._problem and _takes_a_problem(own):
            shared = {name: value for name, value in self._problem.items() if name in own.knobs()}
            same_data = vars(own)["data"] == shared["data"]
            try:
                settings = (own if same_data else defaults).changed(shared)
            except InputError:  # the lab allows a narrower range
                self._open_instead(lab, own, before)
                raise
        self.open(lab, settings)
        self._before, self._otherwise = before, None if settings == own else own

    def _open_instead(self, lab: str, own: Settings, before: OpenLab | None) -> None:
        self.open(lab, own)
        self._before, self._stand_in = before, own

    def open_data(self, changes: Mapping[str, Any]) -> None:
        """Start afresh on other data, in this lab if it takes data and else in `data`."""
        self._open_afresh(self.lab_for_data, changes)

    def _open_afresh(self, lab: Lab[Any, Any], changes: Mapping[str, Any]) -> None:
        settings = lab.defaults.changed(changes)
        before = self._leave()
        self.open(lab.name, settings)
        self._before = before

    @property
    def lab_for_data(self) -> Lab[Any, Any]:
        takes_data = "data" in self.experiment.settings.knobs()
        return self.experiment.lab if takes_data else find_lab("data")

    def _leave(self) -> OpenLab | None:
        """Remember the open lab. Returns the last one that had something to show."""
        run, asked = self.experiment.run, self.experiment.accepted
        if run is None:
            return self._before
        self._left[self.experiment.lab.name] = asked
        posed = _problem_of(asked)
        if _takes_a_problem(asked) and not (
            self._stand_in and posed == _problem_of(self._stand_in)
        ):
            if posed["data"].casefold() in WORLDS:  # labs differ in the size and noise they choose
                posed |= {
                    name: vars(run.settings)[name] for name in ("n", "noise") if name in posed
                }
            same_data = posed["data"] == self._problem.get("data")
            self._problem = self._problem | posed if same_data else posed
        return self.experiment, self.viewpoint

    def open_page(self, name: str) -> None:
        if setting := self.viewpoint.view.page_setting:
            self.experiment.change({setting: name})
        else:
            self.viewpoint.page_name = name

    def press(self, key: str) -> None:
        """Act on one of the lab's own keys: a page's digit, a knob, a cursor or an action."""
        experiment, viewpoint = self.experiment, self.viewpoint
        if viewpoint.run is None:
            self._waiting.append(partial(self.press, key))
            return
        for digit, page in enumerate(viewpoint.pages, 1):
            if key == str(digit):
                self.open_page(page.name)
        for name, knob in experiment.settings.knobs().items():
            if key in knob.keys:
                experiment.turn(name, up=key == knob.keys[1])
        for cursor in viewpoint.view.cursors:
            if cursor.key == key.lower():
                viewpoint.playback.cycle(cursor.name, 1 if key.isupper() else -1)
        for action in viewpoint.actions:
            if action.key == key and action.lab:
                self._follow(action)
            elif action.key == key:
                self._act(action.changes, viewpoint.scene(Look()))

    def _follow(self, action: Action[Any]) -> None:
        """Open the lab that an action leads to, once the run that it starts from is in sight."""
        if self.is_guided:
            raise InputError("A lesson stays in each step's own lab. Press m to leave the lesson.")
        if self._is_behind:
            self._waiting.append(partial(self._follow, action))
        else:
            self._open_afresh(find_lab(action.lab), action.changes(self.viewpoint.scene(Look())))

    def click(self, pane: Pane[Any], seen: Scene[Any], start: Cell, end: Cell) -> None:
        """A click on a pane's picture, or a drag from one cell to another."""

        def asks_for(scene: Scene[Any]) -> Mapping[str, Any]:
            picture = pane.draw(scene)
            if picture.drag and start != end:
                return picture.drag(start, end)
            return picture.click(*end) if picture.click else {}

        self._act(asks_for, seen, self.viewpoint.page)

    def _act(
        self,
        asks_for: Callable[[Scene[Any]], Mapping[str, Any]],
        seen: Scene[Any],
        page: Page[Any] | None = None,
    ) -> None:
        """Move the cursors and change the settings that something done to a scene asks for.

        It waits for the run that the last change asked for, so as to build on that change.
        """
        viewpoint, cursors = self.viewpoint, self.viewpoint.playback.cursors
        if self._is_behind:
            self._waiting.append(partial(self._act, asks_for, seen, page))
        elif page in (None, viewpoint.page):
            now = viewpoint.scene(seen.look, seen.width, seen.height)
            aimed = {
                name: min(at, max(cursors[name].count(now.run) - 1, 0))
                for name, at in seen.at.items()
            }
            asked = asks_for(replace(now, at=aimed))
            viewpoint.playback.go({name: at for name, at in asked.items() if name in cursors})
            self.experiment.change({k: value for k, value in asked.items() if k not in cursors})

    @property
    def _is_behind(self) -> bool:
        return self.experiment.accepted != self.experiment.settings

    def receive(self, update: Update) -> str:
        """Take in news from the worker, and return what the user must be told of it.

        Raises InputError if it leaves nothing to show.
        """
        if update.died:
            return self._restart_worker()
        if update.ticket != self.experiment.ticket:
            return ""
        if update.snapshot is None:
            return self._go_back(update.refusal)
        changed = self.experiment.receive(update.snapshot, update.finished)
        self.viewpoint.show(update.snapshot, changed)
        while self._waiting and not self._is_behind:
            with suppress(InputError):
                self._waiting.pop(0)()
        return ""

    def _restart_worker(self) -> str:
        self.worker.restart()
        if self.experiment.busy and self.experiment.ticket == self._restarted:
            return self._go_back("The worker died twice on this run. It may need too much memory.")
        if self.experiment.busy:
            self.experiment.start()
            self._restarted = self.experiment.ticket
        return "The worker process died, and has been restarted."

    def _go_back(self, refusal: str) -> str:
        """After a refusal, show the last thing that worked."""
        before, self._waiting = self._before, []
        if self.experiment.run:
            self.experiment.revert(refusal)
        elif self._otherwise:
            self._open_instead(self.experiment.lab.name, self._otherwise, before)
        elif before:
            self.experiment, self.viewpoint = before
            self.experiment.revert(refusal)
        else:
            raise InputError(refusal)
        return refusal
