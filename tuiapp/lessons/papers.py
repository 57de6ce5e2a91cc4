"""A lesson on paper: the instructor's key."""

import textwrap
from collections.abc import Iterator, Mapping
from typing import Any

from tuiapp.command import command
from tuiapp.drawing.text import Line, plain
from tuiapp.lessons.guide import paragraphs, says
from tuiapp.lessons.lesson import Lesson, Step
from tuiapp.lessons.rehearsal import remembering
from tuiapp.lessons.trial import Compute, Trial


def answer_key(lesson: Lesson) -> dict[str, Any]:
    """Every step, run as it is written."""
    compute = remembering()
    return {
        "lab": "lesson",
        "settings": {"file": lesson.source or None},
        "title": lesson.title,
        "out_of": lesson.out_of,
        "steps": [_entry(step, compute) for step in lesson.steps],
    }


def _entry(step: Step, compute: Compute) -> dict[str, Any]:
    opening, solved = Trial.opening(step, compute), Trial.of(step, None, compute)
    return {
        "title": step.title,
        "section": step.section,
        "kind": step.kind,
        "command": command(step.lab, step.settings),
        "experiment": command(step.lab, solved.last),
        "text": _text(says(step, step.text, opening)),
        "question": _text(says(step, step.question, opening)),
        "choices": step.choices,
        "answer": solved.number if step.kind == "number" and step.answer else step.answer,
        "tolerance": step.tolerance or None,
        "goal": step.goal,
        "hints": [_text(says(step, hint, opening)) for hint in step.hints],
        "points": step.points,
        "explanation": _text(paragraphs(step, solved.explanation)),
        "as_claimed": solved.as_claimed,
    }


def _text(lines: list[Line]) -> str:
    return "\n".join(map(plain, lines))


def key_as_text(key: Mapping[str, Any]) -> str:
    parts, section = [key["title"]], ""
    for number, step in enumerate(key["steps"], 1):
        if step["section"] != section:
            section = step["section"]
            parts.append(f"{section}\n{'=' * len(section)}")
        lines = (line for text in _said(step) for line in text.splitlines())
        body = (textwrap.indent(textwrap.fill(line, 77), "   ") for line in lines)
        parts.append("\n".join([f"{number}. {step['title']}", *body, f"   $ {step['experiment']}"]))
    return "\n\n".join(parts)


def _said(step: Mapping[str, Any]) -> Iterator[str]:
    yield from (step["text"], step["question"])
    yield from (f"[{'x' if each == step['answer'] else ' '}] {each}" for each in step["choices"])
    yield from (f"Hint: {hint}" for hint in step["hints"])
    yield from (f"Goal: {goal}" for goal in step["goal"])
    if step["tolerance"] and step["answer"] is not None:
        yield f"Answer: {step['answer']:.4g}, give or take {step['tolerance']}"
    yield step["explanation"]
