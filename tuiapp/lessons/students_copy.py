"""The copy of a graded lesson that students get, without its key or its comments."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from engine.errors import InputError
from tuiapp.lessons.lesson import Lesson, Step
from tuiapp.lessons.reading import parsed
from tuiapp.lessons.rehearsal import remembering, survey
from tuiapp.lessons.steps import KEY

SEEDS = range(1, 11)  # enough to notice a step that fails often, and quick


def students_copy(lesson: Lesson) -> str:
    if not lesson.graded:
        raise InputError(
            "Only a graded lesson has a students' copy. "
            "Put format = 2 and graded = true at the top of your lesson's file."
        )
    given = parsed(Path(lesson.source))
    steps = map(_without_key, given.pop("step"), lesson.steps)
    return "\n[[step]]\n".join(map(_lines, [given | {"key": False}, *steps]))


def _without_key(table: Mapping[str, Any], step: Step) -> dict[str, Any]:
    """The points are spelled out, since it was the key that implied them."""
    kept = {key: value for key, value in table.items() if key not in KEY}
    return kept | {"points": step.points} if step.points else kept


def doubts(lesson: Lesson) -> Iterator[str]:
    """What may go wrong when each student has another seed."""
    compute = remembering()
    for number, step in enumerate(lesson.steps, 1):
        found = survey(step, SEEDS, compute)
        faults = {
            "a claim is false": found.seeds - found.as_claimed,
            "the goal is out of reach": found.seeds - found.reachable if step.goal else 0,
            "the goal is met from the start": found.met_at_once,
        }
        for fault, count in faults.items():
            if count:
                yield f"Step {number}: {fault} on {count} of {found.seeds} other seeds."


def _lines(table: Mapping[str, Any]) -> str:
    return "".join(f"{key} = {_toml(value)}\n" for key, value in table.items())


def _toml(value: Any) -> str:
    """But for its tables, TOML writes what a lesson holds as JSON does."""
    if isinstance(value, dict):
        return f"{{ {', '.join(f'{_toml(key)} = {_toml(each)}' for key, each in value.items())} }}"
    return json.dumps(value, ensure_ascii=False, default=str).replace("\x7f", " ")
