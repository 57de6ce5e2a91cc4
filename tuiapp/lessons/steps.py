"""From a [[step]] table to a Step. A mistake, or a key that would have no effect, is refused."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from engine.data import mystery
from engine.data.catalogue import is_path
from engine.errors import InputError, suggest
from engine.labs import find_lab
from engine.labs.common.knob import Settings
from tuiapp.drawing.text import plain
from tuiapp.lessons import quoting
from tuiapp.lessons.lesson import Sight, Step
from tuiapp.place import Place
from tuiapp.saving.released import with_old_defaults, with_old_page
from tuiapp.views import find_view

KEY = ("answer", "solution", "explanation", "claims")  # what the students' copy leaves out

Types = Mapping[str, tuple[type, ...]]
_WORDS = ("title", "lab", "page", "text", "question", "explanation")
_FORMAT_1: Types = {
    **dict.fromkeys(_WORDS, (str,)),
    **dict.fromkeys(("settings", "experiment"), (dict,)),
    **dict.fromkeys(("locked", "choices", "claims"), (list,)),
    "answer": (int,),
    "hidden": (bool,),
}
_FORMAT_2: Types = {
    **{key: types for key, types in _FORMAT_1.items() if key != "locked"},
    **dict.fromkeys(("kind", "section", "when", "meter"), (str,)),
    **dict.fromkeys(("solution", "reveal"), (dict,)),
    **dict.fromkeys(("free", "panes", "goal", "hints"), (list,)),
    **dict.fromkeys(("answer", "tolerance"), (float, int, str)),
    "points": (float, int),
}
_TYPE_NAMES = {
    str: "text in quotes",
    int: "a whole number",
    float: "a number",
    list: "a list",
    dict: "a table",
    bool: "true or false",
}
_SIGHT: Types = {key: _FORMAT_2[key] for key in ("page", "panes", "meter")}
_ALWAYS = {"kind", "lab", "title", "section", "settings", "text", "free", "claims", *_SIGHT}
_ASKING = {"question", "hints", "points", "explanation"}
# For each kind of step: the keys that it needs, and the others that it may have.
_KINDS = {
    "read": (["text"], set()),
    "predict": (["question", "choices"], _ASKING | {"answer", "experiment", "reveal", "hidden"}),
    "task": (["question", "free", "goal", "solution"], _ASKING),
    "number": (["question", "answer", "tolerance"], _ASKING | {"solution", "reveal"}),
    "write": (["question"], _ASKING | {"experiment", "when", "reveal", "hidden"}),
    "challenge": (["question", "free", "goal", "solution"], _ASKING),
}
_MOST_POINTS = 1000


def check_types(table: Any, types: Types) -> None:
    if not isinstance(table, dict):
        raise InputError("Begin each step with a line [[step]].")
    for key, value in table.items():
        if key not in types:
            raise InputError(f"There is no key {key!r}. {suggest(key, types)}")
        if type(value) not in types[key]:
            raise InputError(f"{key} must be {_TYPE_NAMES[types[key][0]]}.")


def tidy(text: str) -> str:
    return " ".join(plain(text).split())


def step_of_format_1(table: Any, folder: Path) -> Step:
    if isinstance(table, dict) and (newer := table.keys() & _FORMAT_2.keys() - _FORMAT_1.keys()):
        raise InputError(f"The key {min(newer)!r} needs format = 2 at the top of the file.")
    check_types(table, _FORMAT_1)
    _require(table, ["lab", "question"])
    lab = table["lab"].casefold()
    given, experiment = (_by_flag(table.get(key, {}), lab) for key in ("settings", "experiment"))
    settings = with_old_defaults(lab, given)
    later = with_old_defaults(lab, given | experiment)  # other data may have had other defaults
    experiment |= {key: later.get(key) for key in settings.keys() ^ later.keys()}
    page = with_old_page(lab, table.get("page", ""))
    step = _shared(table | {"settings": settings, "experiment": experiment, "page": page}, folder)
    named = [*table.get("locked", []), *table.get("experiment", {})]
    locked = step.locked | _flags(named, step.settings)
    return replace(
        step,
        kind="predict" if step.choices else "write",
        format=1,
        free=step.flags - locked,
        locked=locked,
        hidden=step.hidden or not experiment,
        points=0 if step.answer is None else 1,
        text=tidy(table.get("text", "")),
        question=tidy(table["question"]),
        explanation=tidy(table.get("explanation", "")),
    )


def step_of_format_2(table: Any, folder: Path, graded: bool, has_key: bool) -> Step:
    if isinstance(table, dict) and "locked" in table:
        raise InputError("Format 2 has no locked. Name what the student may change in free.")
    check_types(table, _FORMAT_2)
    _check_keys(table, has_key)
    step, kind = _shared(table, folder), table["kind"]
    view, settings = find_view(step.lab), step.settings
    locked = step.locked | _never_free(settings) | ({"seed"} if graded else set())
    free = _flags(table.get("free", []), settings)
    if fixed := free & locked:
        raise InputError(f"{min(fixed)} cannot be free, since answers are marked as it is set.")
    if kind == "challenge":
        if (step.lab, vars(settings).get("data")) != ("train", mystery.NAME):
            raise InputError(f'A challenge needs lab = "train", and data = "{mystery.NAME}".')
        free |= {"steps"}  # the arrows stop training early
        locked = step.flags - free
    reveal, experiment = step.sight, dict(step.experiment)
    if "reveal" in table:
        check_types(table["reveal"], _SIGHT)
        kept = {} if "page" in table["reveal"] else table  # another page starts afresh
        reveal = _sight(kept | table["reveal"], step.lab)
        if view.page_setting and reveal.page != step.sight.page:
            experiment[view.page_setting] = reveal.page
    step = replace(
        step,
        kind=kind,
        section=tidy(table.get("section", "")),
        text=_prose(table.get("text", "")),
        question=_prose(table.get("question", "")),
        explanation=_prose(table.get("explanation", "")),
        free=free,
        locked=locked,
        reveal=reveal,
        experiment=experiment,
        asks_after=table.get("when") == "after",
        goal=tuple(map(str, table.get("goal", []))),
        tolerance=str(table.get("tolerance", "")),
        hints=tuple(_prose(str(each)) for each in table.get("hints", [])),
        points=table.get("points", 1 if "goal" in table or "answer" in table else 0),
        solution=_by_flag(table["solution"], step.lab) if "solution" in table else None,
    )
    _check_formulas(step)
    _check_effects(step, table, has_key)
    return step


def _shared(table: Mapping[str, Any], folder: Path) -> Step:
    """What both formats say in the same way."""
    lab, choices = table["lab"].casefold(), tuple(tidy(str(c)) for c in table.get("choices", []))
    defaults, view, sight = find_lab(lab).defaults, find_view(lab), _sight(table, lab)
    given = _beside(table.get("settings", {}), defaults, folder)
    settings = view.at_page(defaults.changed(given), sight.page)
    experiment = _beside(table.get("experiment", {}), defaults, folder)
    settings.changed(experiment)
    answer = table.get("answer")
    if answer is not None and table.get("kind") != "number":
        if type(answer) is not int or not 1 <= answer <= len(choices):
            raise InputError(
                f"The answer is the number of one of its {len(choices)} choices, from 1."
            )
        answer = choices[answer - 1]
    if len(set(choices)) < len(choices) or "" in choices:
        raise InputError("Its choices must differ, and none be empty.")
    quoting.check_quotes(table.get("explanation", ""))
    for claim in table.get("claims", []):
        quoting.check_claim(str(claim))
    return Step(
        kind="",
        format=2,
        title=tidy(table.get("title", "")),
        lab=lab,
        settings=settings,
        free=frozenset(),
        # Where each page is a run of its own, the step keeps to one.
        locked=_flags(filter(None, [view.page_setting]), settings),
        has_own_seed="seed" in given,
        sight=sight,
        reveal=sight,
        hidden=table.get("hidden", False),
        experiment=experiment,
        choices=choices,
        answer=f"{answer:.15f}" if isinstance(answer, float | int) else answer,
        claims=tuple(table.get("claims", [])),
    )


def _check_keys(table: Mapping[str, Any], has_key: bool) -> None:
    if (kind := table.get("kind", "")) not in _KINDS:
        raise InputError(f"It needs a kind. {suggest(kind, _KINDS)}")
    needed, others = _KINDS[kind]
    _require(table, ["lab", *(key for key in needed if has_key or key not in KEY)])
    for key, value in table.items():
        if key not in {*_ALWAYS, *needed, *others}:
            raise InputError(f"{key} has no effect in a step of kind {kind!r}. Leave it out.")
        if value in ("", [], {}):
            raise InputError(f"{key} is empty, and so has no effect. Leave it out.")
    if table.get("when", "after") not in ("before", "after"):
        raise InputError('when is "before" or "after".')
    if not 0 <= table.get("points", 0) <= _MOST_POINTS:
        raise InputError(f"points is a number from 0 to {_MOST_POINTS:,}.")


def _require(table: Mapping[str, Any], keys: Iterable[str]) -> None:
    if missing := [key for key in keys if table.get(key, "") in ("", [], {})]:
        raise InputError(f"It needs the key {missing[0]!r}.")


def _check_formulas(step: Step) -> None:
    for each in step.goal:
        quoting.check_claim(each)
    if step.kind == "number":
        quoting.check_formula(step.answer or "0")
        if not re.fullmatch(r"\d*\.?\d+(e-\d+)?%?", step.tolerance):
            raise InputError('tolerance is a number, such as 0.01, or a share, such as "5%".')
    for text in (step.text, step.question, *step.hints, step.sight.meter, step.reveal.meter):
        quoting.check_quotes(text)
        if "after" in quoting.runs_named(quoting.quotes(text)):
            raise InputError("Only the explanation can quote after. The run on screen is now.")


def _check_effects(step: Step, table: Mapping[str, Any], has_key: bool) -> None:
    """Each cause for which a key that suits the step would still do nothing."""
    changes = [*table.get("experiment", {}).items(), *(step.solution or {}).items()]
    idle = [key for key, value in changes if step.settings.changed({key: value}) == step.settings]
    is_poll = step.kind == "predict" and step.answer is None and has_key
    causes = {
        "hidden = false": table.get("hidden") is False and "the picture is shown unless it is true",
        "hidden": step.hidden and step.asks_after and "the question comes after the result",
        "when": "when" in table and not step.experiment and "there is no experiment",
        "points": "points" in table and is_poll and "no answer is given",
        "reveal": "reveal" in table and step.reveal == step.sight and "that is shown already",
        "claims": step.claims and step.question and not step.explanation and "nothing is explained",
        f"Changing {min(idle, default='')}": idle and "the step starts with that value",
    }
    for key, cause in causes.items():
        if cause:
            raise InputError(f"{key} has no effect, since {cause}. Leave it out.")
    if fixed := set(step.solution or ()) - step.free:
        raise InputError(f"The solution changes {min(fixed)}, which is not in free.")


def _sight(table: Mapping[str, Any], lab: str) -> Sight:
    panes = tuple(table.get("panes", ()))
    if not all(type(each) is int and each > 0 for each in panes):
        raise InputError("panes lists a page's panes by number, from 1, as in [1, 2].")
    place = Place.read(table.get("page", ""), find_view(lab))
    return Sight(str(place), panes, tidy(table.get("meter", "")))


def _beside(given: Mapping[str, Any], settings: Settings, folder: Path) -> dict[str, Any]:
    """Files are looked for beside the lesson."""
    paths = {
        key: folder / name
        for key, name in given.items()
        if settings.knobs()[settings.field_of(key)].is_input and isinstance(name, str)
    }
    found = {key: str(path) for key, path in paths.items() if path.exists()}
    return dict(given) | {key: path for key, path in found.items() if is_path(given[key], folder)}


def _by_flag(given: Mapping[str, Any], lab: str) -> dict[str, Any]:
    settings = find_lab(lab).defaults
    return {settings.knobs()[settings.field_of(key)].flag: value for key, value in given.items()}


def _flags(names: Iterable[Any], settings: Settings) -> frozenset[str]:
    return frozenset(settings.knobs()[settings.field_of(str(name))].flag for name in names)


def _never_free(settings: Settings) -> set[str]:
    """So no hand-in can name a path, an address or code."""
    return {knob.flag for knob in settings.knobs().values() if knob.is_input or knob.runs_code}


def _prose(text: str) -> str:
    """As in Markdown, only a blank line or a dash begins a new line."""
    return "\n".join(filter(None, map(tidy, re.split(r"\n\s*\n|\n\s*(?=- )", text))))
