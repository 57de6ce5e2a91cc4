"""The keys that give the selected column a role."""

from functools import partial
from typing import Any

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


def toggle_task(scene: Scene[Run]) -> dict[str, Any]:
    return {"task": "classification" if scene.run.settings.task == "regression" else "regression"}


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
    Action("i", "use/ignore", "Use the selected column as an input, or ignore it", toggle_input),
    Action("g", "group", "Keep rows together that share its value", partial(toggle_role, "group")),
    Action("w", "time", "Let it say when each row happened", partial(toggle_role, "time")),
    Action("k", "task", "Read the target as classes, or as amounts", toggle_task),
]
