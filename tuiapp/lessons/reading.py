"""Reading a lesson file. Every mistake is reported, with its step, before anything starts."""

import os
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from engine.data.catalogue import is_path
from engine.errors import InputError, suggest
from engine.labs import find_lab
from engine.labs.common.knob import Settings
from tuiapp.drawing.text import plain
from tuiapp.lessons.lesson import Lesson, Step
from tuiapp.lessons.quoting import check_claim, check_quotes, quotes_a_run
from tuiapp.place import Place
from tuiapp.views import find_view

FORMAT = 1
_BUILT_IN = Path(__file__).with_name("course.toml")
_LARGEST = 1 << 20
_LESSON_KEYS = {"format": FORMAT, "title": "Lesson", "step": []}
_STEP_KEYS: dict[str, Any] = {
    **dict.fromkeys(("title", "lab", "page", "text", "question", "explanation"), ""),
    "settings": {},
    "experiment": {},
    "locked": [],
    "choices": [],
    "claims": [],
    "answer": 0,
    "hidden": False,
}
_KINDS = {
    str: "text in quotes",
    int: "a whole number",
    list: "a list",
    dict: "a table",
    bool: "true or false",
}


def read_lesson(source: str = "") -> Lesson:
    path = Path(os.path.expanduser(source)).resolve() if source else _BUILT_IN
    with _prefixing(path.name):
        given = _with_defaults(_parsed(path), _LESSON_KEYS)
        if given["format"] != FORMAT:
            raise InputError(f"It is in format {given['format']}; this version reads {FORMAT}.")
        if not given["step"]:
            raise InputError("It has no steps. Begin each with a line [[step]].")
        steps: list[Step] = []
        for number, table in enumerate(given["step"], 1):
            with _prefixing(f"step {number}"):
                steps.append(_step(table, f"Step {number}", path.parent))
                if steps[-1].title in (step.title for step in steps[:-1]):
                    raise InputError("An earlier step has this title. Each needs its own.")
    return Lesson(_tidy(given["title"]), str(path) if source else "", tuple(steps))


def rehearse(lesson: Lesson) -> None:
    """Find the mistakes that only running can: a missing column, or a number that no run has."""
    for number, step in enumerate(lesson.steps, 1):
        with _prefixing(f"{Path(lesson.source).name}: step {number}"):
            _rehearse(step)


def _rehearse(step: Step) -> None:
    if step.claims or quotes_a_run(step.explanation):
        if not (outcome := step.perform()).as_claimed:
            raise InputError(f"A claim is false for its own settings: {', '.join(step.claims)}.")
        run = outcome.run
    else:
        for settings in (step.settings, step.after):
            run = next(find_lab(step.lab).run(settings))
    page, pages = step.place.partition(",")[0], find_view(step.lab).pages_of(run)
    if page and page not in (each.name for each in pages):
        raise InputError(f"With these settings the lab has no page {page!r}.")


@contextmanager
def _prefixing(place: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def _parsed(path: Path) -> dict[str, Any]:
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


def _with_defaults(table: Any, defaults: dict[str, Any]) -> dict[str, Any]:
    if not isinstance(table, dict):
        raise InputError("Begin each step with a line [[step]].")
    for key, value in table.items():
        if key not in defaults:
            raise InputError(f"There is no key {key!r}. {suggest(key, defaults)}")
        if type(value) is not type(defaults[key]):
            raise InputError(f"{key} must be {_KINDS[type(defaults[key])]}.")
    return defaults | table


def _step(table: Any, default_title: str, folder: Path) -> Step:
    given = _with_defaults(table, _STEP_KEYS)
    if missing := [key for key in ("lab", "question") if not given[key]]:
        raise InputError(f"It needs a {missing[0]}.")
    lab, choices = given["lab"].casefold(), tuple(_tidy(str(c)) for c in given["choices"])
    defaults = find_lab(lab).defaults
    settings = defaults.changed(_beside(given["settings"], defaults, folder))
    view = find_view(lab)
    place = Place.read(given["page"], view)
    settings = view.at_page(settings, place.page)
    locked = [*given["locked"], *given["experiment"]]
    if view.page_setting:  # another page would be another run, so the step keeps to its own
        locked.append(view.page_setting)
    experiment = _beside(given["experiment"], defaults, folder)
    settings.changed(experiment)
    if "answer" in table and not 1 <= given["answer"] <= len(choices):
        raise InputError(f"The answer is the number of one of its {len(choices)} choices, from 1.")
    if len(set(choices)) < len(choices) or "" in choices:
        raise InputError("Its choices must differ, and none be empty.")
    check_quotes(given["explanation"])
    for claim in given["claims"]:
        check_claim(str(claim))
    return Step(
        title=_tidy(given["title"]) or default_title,
        lab=lab,
        settings=settings,
        experiment=experiment,
        locked=frozenset(_flag(str(name), settings) for name in locked),
        place=str(place),
        hidden=given["hidden"] or not experiment,
        choices=choices,
        answer=choices[given["answer"] - 1] if given["answer"] else None,
        claims=tuple(given["claims"]),
        **{key: _tidy(given[key]) for key in ("text", "question", "explanation")},
    )


def _beside(given: dict[str, Any], settings: Settings, folder: Path) -> dict[str, Any]:
    """Files are looked for beside the lesson."""
    paths = {
        key: folder / name
        for key, name in given.items()
        if settings.knobs()[settings.field_of(key)].is_input and isinstance(name, str)
    }
    found = {key: str(path) for key, path in paths.items() if path.exists()}
    return given | {key: path for key, path in found.items() if is_path(given[key], folder)}


def _flag(name: str, settings: Settings) -> str:
    return settings.knobs()[settings.field_of(name)].flag


def _tidy(text: str) -> str:
    return " ".join(plain(text).split())
