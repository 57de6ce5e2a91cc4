"""A lesson on paper: the instructor's key, and the page that a student hands in."""

import textwrap
from collections.abc import Iterator, Mapping
from html import escape
from typing import Any

from engine.errors import InputError
from tuiapp.keeping.command import command
from tuiapp.keeping.formats import html_of_run, web_page
from tuiapp.keeping.state import Answer
from tuiapp.lessons.lesson import Lesson, Step


def answer_key(lesson: Lesson) -> dict[str, Any]:
    """Every step, run as it is written."""
    steps = [
        {
            "title": step.title,
            "command": command(step.lab, step.settings),
            "experiment": command(step.lab, (outcome := step.perform()).settings),
            "text": step.text,
            "question": step.question,
            "choices": step.choices,
            "answer": step.answer,
            "explanation": outcome.explanation,
            "as_claimed": outcome.as_claimed,
        }
        for step in lesson.steps
    ]
    settings = {"file": lesson.source or None}
    return {"lab": "lesson", "settings": settings, "title": lesson.title, "steps": steps}


def key_as_text(key: Mapping[str, Any]) -> str:
    paragraphs = [key["title"]]
    for number, step in enumerate(key["steps"], 1):
        choices = [f"[{'x' if c == step['answer'] else ' '}] {c}" for c in step["choices"]]
        lines = [step["text"], step["question"], *choices, step["explanation"]]
        body = (textwrap.indent(textwrap.fill(line, 77), "   ") for line in lines if line)
        paragraphs.append(
            "\n".join([f"{number}. {step['title']}", *body, f"   $ {step['experiment']}"])
        )
    return "\n\n".join(paragraphs)


def hand_in(lesson: Lesson, answers: Mapping[str, Answer], student: str) -> str:
    """The answers, each with its experiment run again from the settings that the student used."""
    done = sum(step.title in answers for step in lesson.steps)
    head = f'<p class="lead">{escape(student)}: {done} of {len(lesson.steps)} steps answered.</p>'
    steps = (
        "\n".join(_section(i, step, answers.get(step.title)))
        for i, step in enumerate(lesson.steps, 1)
    )
    return web_page(lesson.title, [head, *steps])


def _section(number: int, step: Step, answer: Answer | None) -> Iterator[str]:
    yield f"<h2>{number}. {escape(step.title)}</h2>"
    yield f"<p>{escape(step.text)} <b>{escape(step.question)}</b></p>"
    if answer is None:
        yield "<blockquote>Not answered.</blockquote>"
        return
    yield f"<blockquote>Prediction: <b>{escape(answer.prediction)}</b></blockquote>"
    try:
        outcome = step.perform(answer.settings)
    except InputError as error:  # one step must not cost the student all the others
        yield f"<p>The experiment could not run. {escape(str(error))}</p>"
        return
    yield f"<p>{escape(step.mark(answer.prediction))} {escape(outcome.explanation)}</p>"
    yield html_of_run(step.lab, outcome.settings, outcome.run, step.place.partition(",")[0] or None)
