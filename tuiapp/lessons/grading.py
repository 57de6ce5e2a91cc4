"""Marking a folder of hand-ins. A hand-in gives only text and the values of a step's free knobs."""

import os
import time
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from queue import Empty, SimpleQueue

from engine.errors import InputError, listed
from engine.labs.common.knob import Settings
from engine.labs.common.lab import Snapshot
from tuiapp.lessons.answers import AnswerSheet, answer_sheet, as_of_today
from tuiapp.lessons.hand_in import Record, read_record
from tuiapp.lessons.lesson import Lesson, Step, identity
from tuiapp.lessons.trial import MET, Compute, Trial, can_be_met
from tuiapp.saving.state import Answer
from tuiapp.worker import Update, Worker

SECONDS = 20  # for one run: a lesson's own take a second or two
MEMORY = 4 << 30  # bytes: well above the largest run that a lab allows by default
LARGEST_FILE = 50 << 20  # the whole course, with every plot, is a few megabytes
_KEPT_RUNS = 32


@dataclass(frozen=True)
class Mark:
    """One student's standing answer to one step."""

    given: str  # as the class table shows it
    is_right: bool | None = None  # None if the key cannot say
    points: float = 0
    hints: int = 0
    test_error: float | None = None  # in a challenge


@dataclass
class Student:
    name: str
    file: str
    written: float
    lesson: Lesson  # with their seed
    sheet: AnswerSheet
    marks: dict[str, Mark] = field(default_factory=dict)  # by the step's title, if answered
    notes: list[str] = field(default_factory=list)

    @property
    def score(self) -> float:
        return round(sum(mark.points for mark in self.marks.values()), 6)


@dataclass(frozen=True)
class Marking:
    lesson: Lesson
    folder: Path
    students: list[Student]  # by name
    problems: list[tuple[str, str]]  # each file that does not count, and why


def grade(lesson: Lesson, folder: Path, threads: int | None = None) -> Marking:
    if not lesson.has_key:
        raise InputError("That is the students' copy, which has no key. Name your own lesson file.")
    if not folder.is_dir():
        raise InputError(f"There is no folder {str(folder)!r}. Name the folder of hand-ins.")
    found, problems = [], []
    for path in files_in(folder):
        name = str(path.relative_to(folder))
        try:
            found.append(_student(lesson, name, read_record(_contents(path))))
        except InputError as error:
            if str(path.resolve()) != lesson.source:
                problems.append((name, str(error)))
    with closing(_Limited(threads)) as limited:
        compute = lru_cache(_KEPT_RUNS)(limited.finish)
        for index in range(len(lesson.steps)):  # a step at a time, since students share its runs
            for student in found:
                _mark_step(student, index, compute)
    counting: dict[str, Student] = {}
    for each in sorted(found, key=lambda each: (-each.written, len(each.file))):
        if (newest := counting.setdefault(identity(each.name), each)) is not each:
            problems.append((each.file, _duplicate(each, newest)))
    return Marking(lesson, folder, [counting[key] for key in sorted(counting)], sorted(problems))


def files_in(folder: Path) -> Iterator[Path]:
    """In its subfolders too, as a course's site often unpacks them. Links are not followed."""
    for parent, folders, files in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__MACOSX")))
        paths = (Path(parent, name) for name in folders)
        unseen = [p.name for p in paths if p.is_symlink() or not os.access(p, os.R_OK | os.X_OK)]
        yield from (Path(parent, name) for name in sorted(files + unseen) if name[0] != ".")


def _contents(path: Path) -> bytes:
    try:
        if path.is_symlink() or not path.is_file():
            raise InputError("It is a link, or otherwise not a plain file, so it was not opened.")
        if path.stat().st_size > LARGEST_FILE:
            raise InputError(f"It is larger than {LARGEST_FILE >> 20} MB, which no hand-in is.")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"It cannot be read: {error.strerror}.") from None


def _duplicate(other: Student, newest: Student) -> str:
    if (other.written, other.marks) == (newest.written, newest.marks):
        return f"It is a copy of {newest.file}."
    if other.marks.items() <= newest.marks.items():
        return f"{newest.file} is newer, and has all of its answers."
    newest.notes.append(
        f"{other.file} has this name too, other answers and {other.score:g} points."
    )
    return f"It has the same name as {newest.file}, which is newer, but other answers."


def _student(lesson: Lesson, file: str, record: Record) -> Student:
    title = record.state.lesson_title
    if identity(title) != identity(lesson.title):
        raise InputError(f"It is for another lesson, {title[:60]!r}.")
    state, shared = as_of_today(record.state, lesson)
    if lesson.outline and not shared:
        raise InputError("It is for another lesson of the same title.")
    own = lesson.for_student(state.student)
    sheet = answer_sheet(own, state.answers)
    student = Student(state.student, file, record.written, own, sheet)
    if not record.is_intact:
        student.notes.append("The page's data was changed after it was written.")
    if record.other_names:
        student.notes.append(f"The same account answered as {listed(record.other_names, 3)}.")
    if sheet.strays:
        titles = [each.title[:60] for each in sheet.strays]
        student.notes.append(f"The page also answers {listed(titles, 2)}.")
    return student


def _mark_step(student: Student, index: int, compute: Compute) -> None:
    step, sheet, note = student.lesson.steps[index], student.sheet, ""
    if answer := sheet.standing.get(step.title):
        student.marks[step.title], note = _mark(step, answer, compute)
    elif (draft := sheet.drafts.get(step.title)) and step.kind == "write":
        student.marks[step.title], note = Mark(draft.text), "The answer was typed, but not entered."
    if note:
        student.notes.append(f"Step {index + 1}: {note}")


def _mark(step: Step, answer: Answer, compute: Compute) -> tuple[Mark, str]:
    """The mark, and anything that the instructor should know of it."""
    given, note, test_error = answer.text, "", None
    if step.goal:
        changes = sorted(answer.settings.items())
        given = ", ".join(f"{flag} {value}" for flag, value in changes) or "no change"
    elif step.choices and given not in step.choices:
        note = "The answer is not one of the step's choices."
    try:
        trial = Trial.of(step, answer, compute)
        is_right = trial.is_right(answer)
        if step.kind == "challenge":
            test_error = trial.figures("after")["test_error"]
        if step.goal and not is_right:
            if not can_be_met(step, compute):
                is_right, note = True, "No setting tried meets the goal on this seed, so it counts."
            elif answer.text == MET:
                note = "The page says that the goal was met, but its settings do not meet it."
    except InputError as error:
        is_right, note = False if step.is_scored else None, f"It could not be checked. {error}"
    points = step.points if is_right else 0
    return Mark(given, is_right, points, answer.hints, test_error), note[:200]


class _Limited:
    """Runs labs in a child process, which is ended if one takes too long."""

    def __init__(self, threads: int | None) -> None:
        self._threads = threads
        self._worker: Worker | None = None

    def finish(self, lab: str, settings: Settings) -> Snapshot:
        if self._worker is None:
            self._worker = Worker(self._threads, memory=MEMORY)
            self._updates: SimpleQueue[Update] = SimpleQueue()
            self._worker.listen(self._updates.put)
        self._worker.ask(lab, settings)
        deadline = time.monotonic() + SECONDS
        while True:
            try:
                update = self._updates.get(timeout=max(deadline - time.monotonic(), 0))
            except Empty:
                self.close()
                raise InputError(f"Its run takes over {SECONDS} seconds.") from None
            if update.died or update.fault:
                self.close()
                raise InputError("Its run failed, or needs too much memory.")
            if update.refusal:
                raise InputError(update.refusal)
            if update.finished and update.snapshot:
                return update.snapshot

    def close(self) -> None:
        if self._worker:
            self._worker.close()
        self._worker = None
