"""The keys that say what the selected column is, and give it a role."""

from functools import partial
from typing import Any

from engine.data.tables.hints import KIND_OF, STYLES
from engine.data.tables.labels import BLANK_LABEL
from engine.data.tables.sentinels import value_of
from engine.errors import InputError
from engine.labs.data import Run
from tuiapp.views.common.view import Action, Scene


def make_target(scene: Scene[Run]) -> dict[str, Any]:
    name, _ = _selected(scene)
    changes = _without(scene.run, name)
    if scene.run.settings.features and name != changes["target"]:
        changes["features"] += (changes["target"],)
    return changes | {"target": name, "task": None}


def toggle_input(scene: Scene[Run]) -> dict[str, Any]:
    run, (name, role) = scene.run, _other_than_target(scene)
    if role == "input":
        return {"target": run.settings.target, "ignore": (*run.settings.ignore, name)}
    changes = _without(run, name)
    if run.settings.features or name in run.left_out:  # only --features overrules the reader
        inputs = (c.name for c, role in zip(run.columns, run.roles, strict=True) if role == "input")
        changes["features"] = (*inputs, name)
    return changes


def toggle_role(wanted: str, scene: Scene[Run]) -> dict[str, Any]:
    name, role = _other_than_target(scene)
    return _without(scene.run, name) | {wanted: None if role == wanted else name}


def next_kind(scene: Scene[Run]) -> dict[str, Any]:
    column, kinds = scene.run.columns[scene.at["column"]], list(STYLES)
    return _with_kind(scene, kinds[(kinds.index(column.kind) + 1) % len(kinds)])


def next_style(scene: Scene[Run]) -> dict[str, Any]:
    """Through the ways in which its kind may be written, and then back to the kind alone."""
    column = scene.run.columns[scene.at["column"]]
    if not (styles := STYLES[column.kind]):
        raise InputError(f"{column.name} is text. Press # to make it another kind.")
    stated = [s for s in styles if f"{column.name}={s}" in scene.run.settings.kinds]
    after = styles[styles.index(stated[-1]) + 1 :] if stated else styles
    return _with_kind(scene, next((s for s in after if s != column.style), column.kind))


def toggle_missing(scene: Scene[Run]) -> dict[str, Any]:
    """Take back what was said of the selected value, or else say that it is the other thing."""
    column = scene.run.columns[scene.at["column"]]
    value = column.values[min(scene.at["value"], len(column.values) - 1)]
    text, prefix = value.text.replace(BLANK_LABEL, ""), f"{column.name}="
    said, opposite = ("na", "not_na") if value.missing else ("not_na", "na")
    entries = getattr(scene.run.settings, said)
    same = [
        e for e in entries if e.startswith(prefix) and value_of(e[len(prefix) :]) == value_of(text)
    ]
    if same:
        return {said: tuple(entry for entry in entries if entry not in same)}
    return {opposite: (*getattr(scene.run.settings, opposite), prefix + text)}


def _with_kind(scene: Scene[Run], word: str) -> dict[str, Any]:
    name, role = _selected(scene)
    replaced = {f"{name}={each}".casefold() for each in KIND_OF}
    others = (entry for entry in scene.run.settings.kinds if entry.casefold() not in replaced)
    kinds = {"kinds": (*others, f"{name}={word}")}
    return kinds | {"task": None} if role == "target" else kinds


def _selected(scene: Scene[Run]) -> tuple[str, str]:
    at = scene.at["column"]
    return scene.run.columns[at].name, scene.run.roles[at]


def _other_than_target(scene: Scene[Run]) -> tuple[str, str]:
    name, role = _selected(scene)
    if role == "target":
        raise InputError(f"{name} is the target. First press t on another column.")
    return name, role


def _without(run: Run, name: str) -> dict[str, Any]:
    """The roles as they are, except that this column has none."""
    settings = run.settings
    return {
        "target": settings.target,
        "features": tuple(each for each in settings.features if each != name),
        "ignore": tuple(each for each in settings.ignore if each != name),
        "group": None if settings.group == name else settings.group,
        "time": None if settings.time == name else settings.time,
    }


ACTIONS = [
    Action("t", "target", "Predict the selected column", make_target),
    Action("i", "use", "Use the selected column as an input, or ignore it", toggle_input),
    Action("g", "group", "Keep rows together that share its value", partial(toggle_role, "group")),
    Action("w", "time", "Let it say when each row happened", partial(toggle_role, "time")),
    Action("#", "kind", "Read the selected column as the next kind", next_kind),
    Action("%", "form", "Say how it is written: day-first, decimal-comma and so on", next_style),
]
MISSING = Action(
    "enter", "mark missing", "Read the selected value as missing, or not", toggle_missing
)
