"""A lesson on paper: the instructor's key, and the page that a student hands in."""

import textwrap
from collections.abc import Iterable, Iterator, Mapping
from html import escape
from typing import Any

from engine.errors import InputError
from tuiapp.command import command
from tuiapp.lessons.answers import AnswerSheet, answer_sheet, states_of
from tuiapp.lessons.lesson import Lesson, Step
from tuiapp.saving.formats import html_of_run, web_page
from tuiapp.saving.state import Answer, State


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


def hand_in(lesson: Lesson, saved: Iterable[State], unsaved: Iterable[Answer], student: str) -> str:
    """Every answer from every copy of the app, each with its experiment run again."""
    answers = [answer for state in states_of(lesson, saved) for answer in state.answers]
    sheet = answer_sheet(lesson, [*answers, *unsaved])
    count = f"{len(sheet.by_step)} of {len(lesson.steps)} steps answered"
    parts = [f'<p class="lead">{escape(student)}: {count}.</p>']
    for number, step in enumerate(lesson.steps, 1):
        parts += _section(number, step, sheet)
    if sheet.strays:
        parts.append("<h2>Answers to steps that the lesson no longer has</h2>")
    for answer in sheet.strays:
        parts.append(f"<p>{escape(answer.title)}. <b>{escape(answer.question)}</b></p>")
        parts.append(_quote("Prediction", answer))
    return web_page(lesson.title, parts)


def _section(number: int, step: Step, sheet: AnswerSheet) -> Iterator[str]:
    yield f"<h2>{number}. {escape(step.title)}</h2>"
    yield f"<p>{escape(step.text)} <b>{escape(step.question)}</b></p>"
    answers, draft = sheet.by_step.get(step.title, []), sheet.drafts.get(step.title)
    for answer in answers:
        if answer.question not in ("", step.question):
            yield f"<p>It was then worded: {escape(answer.question)}</p>"
        yield _quote("Prediction" if answer is answers[-1] else "An earlier prediction", answer)
    if draft and draft.prediction:
        yield _quote("Typed, but not entered", draft)
    if not answers:
        yield "<blockquote>Not answered.</blockquote>"
        return
    try:
        outcome = step.perform(answers[-1].settings)
    except InputError as error:  # one step must not cost the student all the others
        yield f"<p>The experiment could not run. {escape(str(error))}</p>"
        return
    yield f"<p>{escape(step.mark(answers[-1].prediction))} {escape(outcome.explanation)}</p>"
    yield html_of_run(step.lab, outcome.settings, outcome.run, step.place.partition(",")[0] or None)


def _quote(label: str, answer: Answer) -> str:
    return f"<blockquote>{label}: <b>{escape(answer.prediction)}</b></blockquote>"
