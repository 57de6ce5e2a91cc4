"""The open session and the worker that computes for it, kept in step."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import fields
from typing import Any

from engine.errors import InputError
from engine.labs import find_lab
from engine.labs.common.knob import Settings
from engine.labs.common.source import Source
from tuiapp.session import Session
from tuiapp.worker import Update, Worker


class Workbench:
    def __init__(self, session: Session, worker: Worker) -> None:
        self.session, self.worker = session, worker
        self._fallback: Session | None = None  # to return to if a new session is refused
        self._asked: Settings | None = None
        self._complete = False  # whether the run on screen got to its end
        self._retried = False
        self._left: dict[str, Settings] = {}  # each lab's settings when it was last open
        self._table: Source | None = None
        self.keep_up()

    def keep_up(self) -> None:
        """Start a run if the settings have changed since the last one."""
        session = self.session
        if session.settings is not self._asked:
            self._asked, session.busy, session.seconds = session.settings, True, 0.0
            self.worker.ask(session.lab.name, session.settings)

    @contextmanager
    def acting(self) -> Iterator[None]:
        """Around whatever the user does: a refusal becomes a notice, and a change starts a run."""
        self.session.notice = self.session.tip = ""
        try:
            yield
        except InputError as error:
            self.session.notice = str(error)
        self.keep_up()

    def advance(self, seconds: float) -> None:
        session = self.session
        session.seconds += seconds * session.busy
        if session.run and session.in_sight:
            session.playback.advance(session.page_cursors, session.run, seconds)

    def open(self, lab: str, settings: Settings, place: str = "", may_return: bool = True) -> None:
        """If the new lab refuses its settings, the one before comes back with a notice."""
        old = self.session
        if old.run and may_return:
            self._fallback, self._left[old.lab.name] = old, old.accepted
            if isinstance(old.accepted, Source):
                is_file = os.path.isfile(os.path.expanduser(old.accepted.data))
                self._table = old.accepted if is_file or old.accepted.data == "-" else None
        self.session, self._asked = Session(lab, settings, old.look, place), None

    def switch(self, lab: str) -> None:
        """Go to another lab as it was left, with the user's own table if it can use that."""
        self.open(lab, own := self._left.get(lab, find_lab(lab).defaults))
        if self._table and isinstance(own, Source):
            columns = {each.name: getattr(self._table, each.name) for each in fields(Source)}
            base = own if own.data == self._table.data else find_lab(lab).defaults
            self._fallback = self.session  # on its own data, should it refuse the table
            self.session = Session(lab, base.changed(columns), self.session.look)

    def open_data(self, changes: Mapping[str, Any]) -> None:
        """Start afresh on other data, in this lab if it takes data and else in `data`."""
        lab = self.session.lab if hasattr(self.session.settings, "data") else find_lab("data")
        self.open(lab.name, lab.defaults.changed(changes))

    def receive(self, update: Update) -> None:
        """Take in news from the worker. Raises InputError if that leaves nothing to show."""
        session = self.session
        if update.died:
            return self._revive()
        if update.ticket != self.worker.ticket:
            return None
        session.busy = not update.finished
        if update.snapshot:
            session.receive(update.snapshot)
            self._fallback, self._complete = None, update.finished
        self._retried &= not update.finished
        if update.refusal:
            self._retreat(update.refusal)
        return None

    def _revive(self) -> None:
        session = self.session
        self.worker.restart()
        if session.busy and self._retried:
            self._retried = False
            return self._retreat("The worker died twice on this run. It may need too much memory.")
        if session.busy:
            self._retried, self._asked = True, None
        session.notice = "The worker process died, and has been restarted."
        return self.keep_up()

    def _retreat(self, reason: str) -> None:
        """Go back to the run that was on screen, and finish it if it was cut short."""
        refused = self.session.settings
        if self.session.run is None:
            if self._fallback is None:
                raise InputError(reason)
            self.session, self._fallback = self._fallback, None
        session = self.session
        session.settings, session.notice, session.busy = session.accepted, reason, False
        settled = session.run and (self._complete or refused is session.settings)
        self._asked = session.settings if settled else None
        self.keep_up()
