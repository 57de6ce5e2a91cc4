"""A user's time in the app: the lab that is open, and going from one lab to another.

The open lab has two halves. Its `Experiment` is what is run, and its `Viewpoint` is what is looked
at. Neither knows of a terminal.
"""

from collections.abc import Mapping
from contextlib import suppress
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
from tuiapp.worker import Update, Worker

PROBLEM_FIELDS = DATA_FIELDS | {"n", "noise", "seed", "edits"}


def _takes_a_problem(settings: Settings) -> bool:
    """Whether its data is a world or a table, and not pictures, facts or one number."""
    data = settings.knobs().get("data")
    return data is not None and set(WORLDS) <= set(data.built_in)


class Session:
    def __init__(self, worker: Worker, lab: str, settings: Settings, place: str = "") -> None:
        self.worker = worker
        self._left: dict[str, Settings] = {}  # each lab's settings when it was last open
        self._problem: dict[str, Any] = {}  # the data, which goes along from lab to lab
        self._restarted = 0  # the ticket of the last run that the worker died on
        self.open(lab, settings, place)

    def open(self, lab: str, settings: Settings, place: str = "") -> None:
        view = find_view(lab)
        start = Place.read(place, view)
        self.experiment = Experiment(lab, view.at_page(settings, start.page), self.worker)
        self.viewpoint = Viewpoint(view, start)
        self._before: tuple[Experiment, Viewpoint] | None = None  # to return to, if refused
        self._otherwise: Settings | None = None  # to try first
        self._early_keys: list[str] = []  # typed before there was a run to say where they lead

    def switch(self, lab: str) -> None:
        """Go to another lab as it was left, on the same problem if it can take that."""
        before, defaults = self._leave(), find_lab(lab).defaults
        own = self._left.get(lab, defaults)
        if self._problem and _takes_a_problem(own):
            shared = {name: value for name, value in self._problem.items() if name in own.knobs()}
            same_data = vars(own)["data"] == shared["data"]
            with suppress(InputError):  # the lab allows a narrower range
                self.open(lab, (own if same_data else defaults).changed(shared))
                self._before, self._otherwise = before, own
                return
        self.open(lab, own)
        self._before = before

    def open_data(self, changes: Mapping[str, Any]) -> None:
        """Start afresh on other data, in this lab if it takes data and else in `data`."""
        settings = self.lab_for_data.defaults.changed(changes)
        before = self._leave()
        self.open(self.lab_for_data.name, settings)
        self._before = before

    @property
    def lab_for_data(self) -> Lab[Any, Any]:
        takes_data = "data" in self.experiment.settings.knobs()
        return self.experiment.lab if takes_data else find_lab("data")

    def _leave(self) -> tuple[Experiment, Viewpoint] | None:
        """Remember the open lab. Returns the last one that had something to show."""
        run, asked = self.experiment.run, self.experiment.accepted
        if run is None:
            return self._before
        self._left[self.experiment.lab.name] = asked
        if _takes_a_problem(asked):
            posed = {name: value for name, value in vars(asked).items() if name in PROBLEM_FIELDS}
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
            self._early_keys.append(key)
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
            if action.key == key:
                experiment.change(action.changes(viewpoint.scene(Look())))

    def click(self, asks_for: Mapping[str, Any]) -> None:
        """Move the cursors, and change the settings, that a click on a picture names."""
        cursors = self.viewpoint.playback.cursors
        self.viewpoint.playback.go({k: place for k, place in asks_for.items() if k in cursors})
        self.experiment.change({k: value for k, value in asks_for.items() if k not in cursors})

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
        while self._early_keys:
            with suppress(InputError):
                self.press(self._early_keys.pop(0))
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
        before = self._before
        if self.experiment.run:
            self.experiment.revert(refusal)
        elif self._otherwise:
            self.open(self.experiment.lab.name, self._otherwise)
            self._before = before
        elif before:
            self.experiment, self.viewpoint = before
            self.experiment.revert(refusal)
            self._early_keys = []
        else:
            raise InputError(refusal)
        return refusal
