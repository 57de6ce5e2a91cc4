"""What is run: a lab, its settings, and the latest snapshot that the worker has sent for them."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import fields
from typing import Any

from engine.errors import InputError
from engine.labs import find_lab
from engine.labs.common.knob import Settings
from engine.labs.common.lab import Snapshot
from engine.labs.common.source import Source
from tuiapp.worker import Worker

DATA_FIELDS = frozenset(each.name for each in fields(Source))


class Experiment:
    def __init__(self, lab: str, settings: Settings, worker: Worker) -> None:
        self.lab, self._worker = find_lab(lab), worker
        self.settings = settings  # as last asked for
        self.accepted = settings  # as asked for by `run`
        self.run: Snapshot | None = None
        self.locked: frozenset[str] = frozenset()  # the flags of knobs that may not be changed
        self._complete = False  # whether `run` got to its end
        self._stops: dict[str, Sequence[Any]] = {}  # the latest that a run has offered
        self.start()

    def start(self) -> None:
        """Have the worker run the current settings, in place of whatever it is doing."""
        self.ticket = self._worker.ask(self.lab.name, self.settings)
        self.busy, self.started = True, time.monotonic()
        self.refusal = ""  # why the last settings asked for could not be run

    def value(self, name: str) -> Any:
        """A setting as asked for, or as the lab chose it: freely, or by a rule such as cv."""
        asked = getattr(self.settings, name)
        chosen = getattr(self.run.settings, name) if self.run else asked
        by_rule = isinstance(asked, str) and isinstance(chosen, float)
        return chosen if asked is None or by_rule else asked

    def change(self, changes: Mapping[str, Any]) -> None:
        """Run with new settings, or raise InputError and change nothing."""
        settings = self.settings.changed(changes)
        changed = _differences(settings, self.settings)
        if "data" in changed and "edits" in settings.knobs() and "edits" not in changed:
            settings = settings.changed({"edits": None})  # they were made to the old data
        for name in _differences(settings, self.settings):
            if (flag := settings.knobs()[name].flag) in self.locked:
                raise InputError(f"This step of the lesson keeps {flag} fixed.")
        if settings != self.settings:
            self.settings = settings
            self.start()

    def turn(self, name: str, up: bool) -> None:
        """Move a knob to its next stop."""
        knob, value = self.settings.knobs()[name], self.value(name)
        if value is None:
            raise InputError(f"{knob.flag.capitalize()} does not apply here.")
        turned = knob.turn(value, up, self._stops.get(name, ()))
        if turned == value:
            end = "last" if up else "first"
            raise InputError(f"That is the {end} stop of {knob.flag}. Press = to type any value.")
        self.change({name: turned})

    def receive(self, run: Snapshot, finished: bool) -> set[str]:
        """Take a snapshot. Returns the settings that have changed since the one before."""
        changed = _differences(self.settings, self.accepted) if self.run else set()
        if changed & DATA_FIELDS:
            self._stops = {}
        self._stops |= run.stops
        self.run, self.accepted = run, self.settings
        self.busy, self._complete = not finished, finished
        return changed

    def revert(self, refusal: str) -> None:
        """Go back to the settings of `run`, and finish it if others cut it short."""
        failed_itself = self.ticket == self._worker.ticket and self.settings == self.accepted
        self.settings, self.busy = self.accepted, False
        if not (self._complete or failed_itself):
            self.start()
        self.refusal = refusal


def _differences(one: Settings, other: Settings) -> set[str]:
    return {name for name in one.knobs() if getattr(one, name) != getattr(other, name)}
