"""Finding a student's saved answers again, though the lesson has moved or been edited."""

import filecmp
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher

from tuiapp.lessons.lesson import Lesson, Step
from tuiapp.saving.state import Answer, State

_REWORDED = 0.6  # how alike two questions under one title must be to count as the same


@dataclass
class AnswerSheet:
    """Every answer given to a lesson in any copy of the app, the oldest first."""

    by_step: dict[str, list[Answer]] = field(default_factory=dict)  # by the step's title today
    drafts: dict[str, Answer] = field(default_factory=dict)
    strays: list[Answer] = field(default_factory=list)  # to steps that the lesson no longer has

    @property
    def latest(self) -> dict[str, Answer]:
        return {title: answers[-1] for title, answers in self.by_step.items()}


def states_of(lesson: Lesson, states: Iterable[State]) -> list[State]:
    return [state for state in states if state.lesson == lesson.source or _moved(state, lesson)]


def answer_sheet(lesson: Lesson, answers: Iterable[Answer]) -> AnswerSheet:
    sheet = AnswerSheet()
    for answer in sorted(answers, key=lambda each: each.time):
        step = _step_of(answer, lesson.steps)
        if step and answer.draft:
            sheet.drafts[step.title] = answer
            continue
        if step:
            sheet.drafts.pop(step.title, None)
        given = sheet.by_step.setdefault(step.title, []) if step else sheet.strays
        if not given or replace(given[-1], time=answer.time) != answer:  # a copy of the last
            given.append(answer)
    return sheet


def _moved(state: State, lesson: Lesson) -> bool:
    """Whether the state was saved for this lesson when it had another path."""
    if not (state.lesson and lesson.source):
        return False
    if os.path.isfile(state.lesson) and os.access(state.lesson, os.R_OK):
        return filecmp.cmp(state.lesson, lesson.source, shallow=False)
    same_name = os.path.basename(state.lesson) == os.path.basename(lesson.source)
    fits = any(_step_of(answer, lesson.steps) for answer in state.answers)
    return fits and (same_name or state.lesson_title == lesson.title)


def _step_of(answer: Answer, steps: Sequence[Step]) -> Step | None:
    """A step is known by its question. Its title settles a tie, or a question that was reworded."""
    asking = [step for step in steps if step.question == answer.question]
    if len(asking) == 1:
        return asking[0]
    for step in asking or steps:
        if step.title == answer.title and _alike(answer.question, step.question):
            return step
    return None


def _alike(asked: str, question: str) -> bool:
    return not asked or SequenceMatcher(None, asked, question).ratio() >= _REWORDED
