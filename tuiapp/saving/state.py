"""What --resume brings back. Each running copy has a file of its own, so none can undo another."""

import json
import math
import os
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from platformdirs import user_state_path

from engine.data.catalogue import is_path
from engine.errors import InputError
from engine.labs.common.knob import Settings
from tuiapp.command import asked_for
from tuiapp.drawing.inks import THEMES
from tuiapp.saving.files import write_file
from tuiapp.saving.released import with_old_defaults, with_old_page

FORMAT = 2
_KEPT = 20  # files without answers; those with answers are never removed
DAMAGED = (ValueError, TypeError, KeyError, AttributeError, OverflowError, RecursionError)

Outline = tuple[tuple[str, str], ...]  # a lesson's questions, each after its step's title


@dataclass(frozen=True)
class Answer:
    title: str  # of the step
    question: str  # as it was asked; format 1 did not keep it
    text: str  # a choice, a number or words; for a task, whether its goal was met
    settings: dict[str, str | None]  # the knobs that the student had turned
    time: float  # seconds since 1970
    draft: bool = False  # typed, and not yet entered
    hints: int = 0  # that had been shown


@dataclass(frozen=True)
class State:
    lab: str
    settings: dict[str, str | None]  # by flag, as typed
    place: str = ""
    theme: str = "dark"
    lesson: str | None = None  # a path, or "" for the built-in course
    lesson_title: str = ""
    step: str = ""  # its title
    answers: tuple[Answer, ...] = ()  # those that were given in this copy
    outline: Outline = ()  # by which the lesson is known again
    student: str = ""  # of a graded lesson


def saved_settings(settings: Settings, usual: Settings) -> dict[str, str | None]:
    """As they would be typed, with paths in full, so that they can be resumed from any folder.

    What runs code is left out: only the command line can ask for that.
    """
    paths = {
        flag: os.path.abspath(os.path.expanduser(name))
        for flag, name in settings.inputs().items()
        if is_path(name)
    }
    code = {knob.flag for knob in settings.knobs().values() if knob.runs_code}
    return {k: text for k, text in asked_for(settings, usual).items() if k not in code} | paths


def _from_format_1(saved: dict[str, Any], when: float) -> dict[str, Any]:
    answers = [
        {"title": title, "question": "", "text": answer.pop("prediction"), "time": when, **answer}
        for title, answer in saved["answers"].items()
    ]
    return saved | {
        "settings": with_old_defaults(saved["lab"], saved["settings"]),
        "place": with_old_page(saved["lab"], saved.get("place", "")),
        "answers": answers,
        "outline": [[title, ""] for title in saved["answers"]],
    }


def as_state(saved: dict[str, Any]) -> State:
    """Raises one of DAMAGED if the JSON is not what `Store.save` writes."""
    answers = tuple(Answer(**each | {"time": float(each["time"])}) for each in saved.pop("answers"))
    outline = tuple((title, question) for title, question in saved.pop("outline"))
    state = State(**saved, answers=answers, outline=outline)
    texts = [state.lab, state.place, state.lesson or "", state.lesson_title, state.step]
    texts.append(state.student)
    texts += [text for each in answers for text in (each.title, each.question, each.text)]
    texts += [text for step in outline for text in step]
    for settings in (state.settings, *(answer.settings for answer in answers)):
        texts += (value for value in settings.values() if value is not None)
    counts = all(math.isfinite(each.time) and type(each.hints) is int for each in answers)
    if not (counts and state.theme in THEMES and all(isinstance(text, str) for text in texts)):
        raise ValueError("not a saved state")
    return state


class Store:
    def __init__(self) -> None:
        self.folder = user_state_path("overfit-tui")
        self.news: list[str] = []  # for the user
        self._own = self.folder / f"{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(4).hex()}.json"
        self._saved: State | None = None

    @property
    def is_new(self) -> bool:
        return not self._files()

    def save(self, state: State) -> None:
        """Raises InputError if the disk refuses, but only once for each state."""
        first = self._saved is None
        # A mere look at the opening screen must not bury earlier work.
        only_looking = first and (state.lab, state.settings, state.lesson) == ("train", {}, None)
        if only_looking or state == self._saved:
            return
        self._saved = state
        with suppress(OSError):  # writing will then say why
            self.folder.mkdir(0o700, parents=True, exist_ok=True)
        text = json.dumps({"format": FORMAT, **asdict(state)}, indent=1)
        write_file(self._own, text, overwrite=True)
        if first:
            for path in [path for path, old in self._read_all() if not old.answers][_KEPT:]:
                path.unlink(missing_ok=True)

    def states(self) -> list[State]:
        """The newest first. A damaged file is set aside, and named in `news`."""
        return [state for _, state in self._read_all()]

    def _files(self) -> list[Path]:
        dated = []
        for path in self.folder.glob("*.json") if os.access(self.folder, os.R_OK) else ():
            with suppress(OSError):  # another copy has just removed it
                dated.append((path.stat().st_mtime_ns, path))
        return [path for _, path in sorted(dated, reverse=True)]

    def _read_all(self) -> Iterator[tuple[Path, State]]:
        for path in self._files():
            try:
                saved = json.loads(path.read_bytes())
                if (version := saved.pop("format")) > FORMAT:
                    self.news.append(f"{path.name} is from a newer overfit-tui, and was skipped.")
                    continue
                if version == 1:
                    saved = _from_format_1(saved, path.stat().st_mtime)
                yield path, as_state(saved)
            except OSError:
                continue
            except DAMAGED:
                with suppress(OSError):
                    path.rename(path.with_suffix(".damaged"))
                self.news.append(f"A damaged file was set aside as {path.with_suffix('.damaged')}.")

    def latest(self, wanted: str | None) -> State:
        """The newest state of this lab, of a "lesson", or, for None, of any kind."""
        for state in self.states():
            if wanted in (None, state.lab if state.lesson is None else "lesson"):
                return state
        raise InputError(
            " ".join(["There is nothing to resume: no such work is saved.", *self.news])
        )
