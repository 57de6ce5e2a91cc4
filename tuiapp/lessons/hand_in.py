"""The page that a student hands in. It ends with its answers as data, which `grade` reads."""

import hashlib
import json
import re
import time
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from html import escape, unescape
from pathlib import Path
from typing import Any

from engine.data.tables.text import decode
from engine.errors import InputError, counted
from tuiapp.command import command
from tuiapp.drawing.inks import Look
from tuiapp.drawing.markup import inline
from tuiapp.drawing.text import Line
from tuiapp.lessons.answers import AnswerSheet, answer_sheet, answers_in, own_states, states_of
from tuiapp.lessons.guide import paragraphs, says, verdict
from tuiapp.lessons.lesson import Lesson, Step, identity
from tuiapp.lessons.quoting import filled
from tuiapp.lessons.rehearsal import remembering
from tuiapp.lessons.steps import tidy
from tuiapp.lessons.trial import Compute, Trial
from tuiapp.saving.files import free_name
from tuiapp.saving.formats import html_of_run, web_page
from tuiapp.saving.state import DAMAGED, FORMAT, Answer, State, as_state

LONGEST_NAME = 80
_MOST_ENTRIES = 2000  # steps or answers: many times what any student gives
_START, _END = '<pre id="overfit-tui-answers">', "</pre>"
_LOOK = Look(theme="light")


@dataclass(frozen=True)
class Record:
    """A hand-in's data. Nothing in it can be trusted."""

    state: State  # the student, the lesson's title and outline, and the answers
    written: float
    other_names: tuple[str, ...]  # under which the same account has answered
    is_intact: bool  # whether its checksum is right, which shows only a careless change


def student_name(typed: str) -> str:
    name = tidy(typed)
    if not any(map(str.isalnum, name)) or len(name) > LONGEST_NAME:
        raise InputError(f"Type your name, in at most {LONGEST_NAME} letters.")
    return name


def file_for(student: str) -> Path:
    words = re.findall(r"\w+", identity(student))
    return free_name("-".join(["answers", *words])[:60], "html")


def hand_in(lesson: Lesson, saved: list[State], unsaved: Iterable[Answer], student: str) -> str:
    """Every answer from every copy of the app, each with its experiment run again."""
    sheet = answer_sheet(lesson, [*answers_in(own_states(lesson, saved)), *unsaved])
    compute, score, body, section = remembering(), 0.0, [], ""
    for number, step in enumerate(lesson.steps, 1):
        if not step.question:
            continue
        if step.section != section:
            body.append(f"<h1>{escape(section := step.section)}</h1>")
        points, outcome = _outcome(step, sheet.standing.get(step.title), compute)
        score += points
        body += [*_asked(number, step, sheet, compute), *outcome]
    lead = f"{escape(student)}: {len(sheet.standing)} of {len(lesson.outline)} steps answered."
    if lesson.has_key and lesson.out_of:
        lead += f" Score: <b>{score:g} of {lesson.out_of:g}</b>."
    names = {each.student for each in states_of(lesson, saved) if lesson.graded and each.answers}
    others = sorted(name for name in names if identity(name) != identity(student))
    parts = [f'<p class="lead">{lead}</p>', *body, *_strays(sheet)]
    return web_page(f"{lesson.title}: {student}", [*parts, _data(lesson, sheet, student, others)])


def _asked(number: int, step: Step, sheet: AnswerSheet, compute: Compute) -> Iterator[str]:
    answers, draft = sheet.by_step.get(step.title, []), sheet.drafts.get(step.title)
    opening = Trial.opening(step, compute) if answers else None
    yield f"<h2>{number}. {escape(step.title)}</h2>"
    yield _html(says(step, step.text, opening))
    yield f"<div style='font-weight:600'>{_html(says(step, step.question, opening))}</div>"
    standing = sheet.standing.get(step.title)
    for answer in answers:
        if answer.question not in ("", step.question):
            yield f"<p>It was then worded: {escape(answer.question)}</p>"
        assert standing
        when = "An earlier" if answer.time < standing.time else "A later"
        yield _quote("Answer" if answer is standing else f"{when} answer", answer)
    if draft and draft.text:
        yield _quote("Typed, but not entered", draft)
    if not answers:
        yield "<blockquote>Not answered.</blockquote>"


def _outcome(step: Step, answer: Answer | None, compute: Compute) -> tuple[float, list[str]]:
    """The points won, and the verdict, the explanation and the picture."""
    if answer is None:
        return 0, []
    try:
        trial = Trial.of(step, answer, compute)
        is_right = trial.is_right(answer)
        said = [] if is_right is None else verdict(answer, trial)
        said += says(step, step.reveal.meter, trial)
        if is_right or step.kind != "task":  # a task's explanation is of its goal being met
            said += paragraphs(step, trial.explanation)
        picture = html_of_run(step.lab, trial.last, trial.run, step.reveal.page or None)
    except InputError as error:  # one step must not cost the student all the others
        points = step.points if answer.text == step.answer and step.choices else 0
        return points, [f"<p>The experiment could not run. {escape(str(error))}</p>"]
    summary = f"<summary>The run: <code>{escape(command(step.lab, trial.last))}</code></summary>"
    return step.points if is_right else 0, [_html(said), f"<details>{summary}{picture}</details>"]


def _strays(sheet: AnswerSheet) -> Iterator[str]:
    if sheet.strays:
        yield "<h2>Answers to steps that the lesson no longer has</h2>"
    for answer in sheet.strays:
        yield f"<p>{escape(answer.title)}. <b>{escape(filled(answer.question, None))}</b></p>"
        yield _quote("Answer", answer)


def _html(lines: list[Line]) -> str:
    return "".join(f"<p>{inline(line, _LOOK)}</p>" for line in lines)


def _quote(label: str, answer: Answer) -> str:
    details = [f"{flag} {value}" for flag, value in answer.settings.items()]
    details += [counted(answer.hints, "hint")] if answer.hints else []
    text = escape(answer.text).replace("\n", "<br>")
    aside = f" ({escape(', '.join(details))})" if details else ""
    return f"<blockquote>{label}: <b>{text}</b>{aside}</blockquote>"


def _data(lesson: Lesson, sheet: AnswerSheet, student: str, others: list[str]) -> str:
    given = [each for answers in sheet.by_step.values() for each in answers]
    data = {
        "format": FORMAT,
        "student": student,
        "other_names": others,
        "written": time.time(),
        "lesson_title": lesson.title,
        "outline": lesson.outline,
        "answers": [asdict(each) for each in (*given, *sheet.drafts.values(), *sheet.strays)],
    }
    text = escape(json.dumps(data | {"checksum": _checksum(data)}, indent=1), quote=False)
    summary = "<summary>The answers as data, for overfit-tui grade</summary>"
    return f"<details>{summary}{_START}{text}{_END}</details>"


def _checksum(data: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(data, sort_keys=True).encode()).hexdigest()


def read_record(raw: bytes) -> Record:
    """Raises InputError, which says what the file is instead."""
    try:
        page = decode(raw)[0]
    except InputError:
        page = ""
    _, start, rest = page.rpartition(_START)
    if not start:
        is_ours = "steps answered." in page
        raise InputError(
            "It has no answers as data: it was cut short, or written by version 0.1."
            if is_ours
            else "It is not a hand-in."
        )
    try:
        return _record(json.loads(unescape(rest.partition(_END)[0])))
    except InputError:
        raise
    except DAMAGED:
        raise InputError("Its data is damaged. Ask for it to be handed in again.") from None


def _record(data: dict[str, Any]) -> Record:
    if data["format"] > FORMAT:
        raise InputError("It is from a newer overfit-tui.")
    if max(len(data["outline"]), len(data["answers"])) > _MOST_ENTRIES:
        raise InputError(f"It has over {_MOST_ENTRIES:,} steps or answers.")
    is_intact = data.pop("checksum", "") == _checksum(data)
    kept = {key: data[key] for key in ("lesson_title", "outline", "answers")}
    student = student_name(data["student"] + "")
    state = as_state({"lab": "", "settings": {}, "student": student, **kept})
    others = tuple(tidy(str(name))[:LONGEST_NAME] for name in data["other_names"])
    return Record(state, float(data["written"]), others, is_intact)
