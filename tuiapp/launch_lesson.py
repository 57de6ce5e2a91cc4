"""Run a lesson, make its students' copy, or mark its hand-ins."""

import getpass
import json
import os
import shutil
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from engine.errors import InputError, counted, suggest
from engine.threads import limit_threads
from tuiapp.drawing.text import Line, plain, spans
from tuiapp.launch import Output
from tuiapp.lessons import class_table, papers
from tuiapp.lessons.answers import answer_sheet, answers_in, own_states, states_of
from tuiapp.lessons.grading import files_in, grade
from tuiapp.lessons.hand_in import hand_in, student_name
from tuiapp.lessons.lesson import Lesson
from tuiapp.lessons.reading import read_lesson
from tuiapp.lessons.rehearsal import rehearse
from tuiapp.lessons.students_copy import doubts, students_copy
from tuiapp.saving.files import check_writable, write_file
from tuiapp.saving.state import State, Store

_COLOURS = {"good": "green", "bad": "red", "accent": "magenta"}
_WIDEST, _PIPED_WIDTH = 120, 100  # columns of the class table


def launch_lesson(source: str | None, output: Output, name: str | None = None) -> None:
    store = Store()
    if (output.resume or output.html) and source is None:
        source = store.latest("lesson").lesson
        if source and not os.path.exists(source):
            raise InputError(
                f"The lesson is no longer at {source}. Your answers are kept: name its new place, "
                "as in overfit-tui lesson FILE --resume."
            )
    lesson = read_lesson(source or "")
    output.protect(lesson.inputs())
    index = _index(lesson, output.at) if output.at else None
    with limit_threads(output.threads):
        remarks = rehearse(lesson) if lesson.source else []
        if output.on_screen or output.html:
            name = _name(lesson, name, states_of(lesson, store.states()), output)
        lesson = lesson.for_student(student_name(name)) if name else lesson
        if output.on_screen:
            store.news += remarks
            return _show(lesson, index, output, store)
        for remark in remarks:
            click.echo(remark, err=True)
        if output.html:
            page = hand_in(lesson, store.states(), [], student_name(name or getpass.getuser()))
            return write_file(output.html, page, output.overwrite)
        key = papers.answer_key(lesson)
        return output.print(json.dumps(key) if output.as_json else papers.key_as_text(key))


def _index(lesson: Lesson, at: str) -> int:
    places: dict[str, int] = {}
    for index, step in enumerate(lesson.steps):
        for name in filter(None, (step.section, step.title, str(index + 1))):
            places.setdefault(name.casefold(), index)
    if at.casefold() not in places:
        raise InputError(f"The lesson has no step or section {at!r}. {suggest(at, places)}")
    return places[at.casefold()]


def _name(lesson: Lesson, given: str | None, saved: list[State], output: Output) -> str | None:
    """A graded lesson must know its student. It asks each time, as an account may be shared."""
    if given is not None or not lesson.graded:
        return given and student_name(given)
    last = next((state.student for state in saved if state.student), None)
    if last and (output.resume or output.html):
        return last
    if not (output.on_screen and sys.stdin.isatty()):
        raise InputError('This lesson is graded, so it needs your name: add --name "YOUR NAME".')
    output.print(f"{lesson.title} is graded: your first answer to each question stands.")
    return student_name(click.prompt("Your full name", default=last))


def _show(lesson: Lesson, index: int | None, output: Output, store: Store) -> None:
    from tuiapp.fullscreen import show_lesson

    resume, saved = output.resume or lesson.graded, own_states(lesson, store.states())
    sheet = answer_sheet(lesson, answers_in(saved))
    if resume and saved:
        output = replace(output, theme=output.theme or saved[0].theme)
    place = lesson.index_of(saved[0].step) if saved else 0
    if (sheet.by_step or (place and index is None)) and not resume:
        store.news.append(
            f"This is a fresh start. To go on from step {place + 1}, press q and add --resume. "
            "Any saved answers will be handed in either way."
        )
    elif sheet.strays and not sheet.by_step:
        answers = counted(len(sheet.strays), "earlier answer")
        store.news.append(
            f"The lesson has changed. The page that you hand in keeps your {answers}."
        )
    show_lesson(lesson, index, resume, output.look, output.threads, store)


def write_students_copy(source: str | None, path: Path, output: Output) -> None:
    lesson = read_lesson(source or "")
    text = students_copy(lesson)
    check_writable(path, output.overwrite)
    replace(output, csv=path).protect(lesson.inputs())
    with limit_threads(output.threads):
        rehearse(lesson)
        for doubt in doubts(lesson):
            click.echo(doubt, err=True)
    write_file(path, text, output.overwrite)
    click.echo(f"Wrote {path}, which holds no key. Give it out with any data files.", err=True)


def launch_grade(source: str, folder: Path, questions_csv: Path | None, output: Output) -> None:
    if not source and folder.is_file():
        raise InputError(f"Name the folder of hand-ins too, as in: grade {folder} FOLDER")
    lesson = read_lesson(source)
    if questions_csv and output.csv and questions_csv.resolve() == output.csv.resolve():
        raise InputError("Give --csv and --questions-csv a file each.")
    handed_in = [str(path) for path in files_in(folder) if path.suffix != ".csv" and path.is_file()]
    replace(output, html=questions_csv).protect([*lesson.inputs(), *handed_in])
    if lesson.source and lesson.has_key:
        with limit_threads(output.threads):
            rehearse(lesson, only=lambda step: step.is_hands_on)
    marking = grade(lesson, folder, output.threads)
    if not marking.students:
        causes = " ".join(f"{file}: {message}" for file, message in marking.problems[:5])
        raise InputError(f"{folder} holds no hand-in for {lesson.title!r}. {causes}".strip())
    found = class_table.results(marking)
    if output.csv:
        write_file(output.csv, class_table.students_csv(found), output.overwrite)
    if questions_csv:
        write_file(questions_csv, class_table.questions_csv(found), output.overwrite)
    output.print(json.dumps(found) if output.as_json else _readable(found, output))


def _readable(found: dict[str, Any], output: Output) -> str:
    """In colour, which click leaves out unless it prints to a terminal."""
    is_terminal = sys.stdout.isatty()
    width = min(shutil.get_terminal_size().columns, _WIDEST) if is_terminal else _PIPED_WIDTH
    written = _styled if output.look.colours and not output.as_text else plain
    return "\n".join(written(line).rstrip() for line in class_table.as_lines(found, max(width, 60)))


def _styled(line: Line) -> str:
    def styled(text: str, inks: list[str]) -> str:
        colour = next((_COLOURS[ink] for ink in inks if ink in _COLOURS), None)
        return click.style(text, colour, bold="bold" in inks or None, dim="faint" in inks or None)

    return "".join(styled(s.text, s.ink.split()) if s.ink else s.text for s in spans(line))
