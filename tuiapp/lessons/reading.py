"""Reading a lesson file. Every mistake is reported, with its step, before anything starts."""

import os
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from engine.errors import InputError
from tuiapp.lessons.lesson import Lesson, Step
from tuiapp.lessons.steps import Types, check_types, step_of_format_1, step_of_format_2, tidy

FORMAT = 2
COURSE = "Overfitting, from the beginning"
_SECTIONS = Path(__file__).with_name("sections")  # each is a lesson in its own right
_LARGEST = 1 << 20
_KEYS: Types = {
    "format": (int,),
    "title": (str,),
    "graded": (bool,),
    "key": (bool,),
    "step": (list,),
}


def read_lesson(source: str = "") -> Lesson:
    """The lesson in a file, or else the built-in course."""
    if source:
        return _lesson(Path(os.path.expanduser(source)).resolve())
    parts = map(_lesson, sorted(_SECTIONS.glob("*.toml")))
    steps = (replace(step, section=part.title) for part in parts for step in part.steps)
    return Lesson(COURSE, "", tuple(steps))


@contextmanager
def prefixing(place: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def parsed(path: Path) -> dict[str, Any]:
    try:
        if path.stat().st_size > _LARGEST:
            raise InputError("It is larger than 1 MB, which no lesson needs.")
        return tomllib.loads(path.read_text("utf-8-sig"))
    except OSError as error:
        raise InputError(f"It cannot be read: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise InputError("It is not UTF-8, as TOML must be. Save it as UTF-8.") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"It is not valid TOML: {error}.") from None


def _lesson(path: Path) -> Lesson:
    with prefixing(path.name):
        given = parsed(path)
        version, graded, has_key = _heading(given)
        steps: list[Step] = []
        remarks = []
        for number, table in enumerate(given["step"], 1):
            with prefixing(f"step {number}"):
                if version == 1:
                    step = step_of_format_1(table, path.parent)
                else:
                    step = step_of_format_2(table, path.parent, graded, has_key)
                steps.append(_placed(step, steps))
            if step.hidden and table.get("hidden") is False:
                remarks.append(
                    f"Step {number}: hidden = false has no effect in format 1, which hides any "
                    "step that has no experiment."
                )
    title = tidy(given.get("title", "Lesson"))
    return Lesson(title, str(path), tuple(steps), graded, has_key, tuple(remarks))


def _heading(given: dict[str, Any]) -> tuple[int, bool, bool]:
    """The file's format, whether it is graded, and whether it holds its key."""
    version = given.get("format", 1)
    if type(version) is int and not 1 <= version <= FORMAT:
        raise InputError(f"It is in format {version}; this version reads 1 and {FORMAT}.")
    check_types(given, _KEYS)
    if version == 1 and (newer := given.keys() & {"graded", "key"}):
        raise InputError(f"The key {min(newer)!r} needs format = 2 at the top of the file.")
    if not given.get("step"):
        raise InputError("It has no steps. Begin each with a line [[step]].")
    return version, given.get("graded", False), given.get("key", True)


def _placed(step: Step, earlier: list[Step]) -> Step:
    """With a title of its own, and in the section of the step before unless it begins another."""
    title, going_on = (
        step.title or f"Step {len(earlier) + 1}",
        earlier[-1].section if earlier else "",
    )
    if any(title == each.title for each in earlier):
        raise InputError("An earlier step has this title. Each needs its own.")
    if step.section not in ("", going_on) and any(step.section == s.section for s in earlier):
        raise InputError(f"The section {step.section!r} has ended. Keep its steps together.")
    return replace(step, title=title, section=step.section or going_on)
