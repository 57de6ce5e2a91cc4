"""Finding a student's saved answers again, though the lesson has moved or been edited."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher
from functools import lru_cache

from tuiapp.lessons.lesson import Lesson, identity
from tuiapp.lessons.trial import MET
from tuiapp.saving.state import Answer, Outline, State

# Two steps are one if their questions are this alike, from 0 to 1, with these bonuses.
_SAME_STEP = 0.7
_SAME_QUESTION, _SAME_TITLE, _SAME_NUMBER = 0.5, 0.7, 0.1


@dataclass
class AnswerSheet:
    """Every answer given to a lesson in any copy of the app, the oldest first."""

    by_step: dict[str, list[Answer]] = field(default_factory=dict)  # by the step's title today
    standing: dict[str, Answer] = field(default_factory=dict)  # the one of those that counts
    drafts: dict[str, Answer] = field(default_factory=dict)
    strays: list[Answer] = field(default_factory=list)  # to steps that the lesson no longer has


def states_of(lesson: Lesson, states: Iterable[State]) -> list[State]:
    """Those that anyone saved for this lesson, with their steps named as it names them today."""
    found = []
    for state in (each for each in states if each.lesson is not None):
        renamed, shared = as_of_today(state, lesson)
        if state.lesson == lesson.source or _has_moved(state, lesson, shared):
            found.append(renamed)
    return found


def own_states(lesson: Lesson, states: Iterable[State]) -> list[State]:
    """Of those, the student's own. Several may share an account."""
    own = (each for each in states if not lesson.graded or _is_by(each, lesson.student))
    return states_of(lesson, own)


def answers_in(states: Iterable[State]) -> list[Answer]:
    return [answer for state in states for answer in state.answers]


def as_of_today(state: State, lesson: Lesson) -> tuple[State, int]:
    """The state with its steps named as the lesson names them, and how many of them it has."""
    is_renamed = state.lesson_title not in ("", lesson.title)
    titles = _titles_today(state.outline, lesson.outline, is_renamed)
    answers = (
        replace(each, title=titles.get(each.title, f"{each.title} (an earlier step)"))
        for each in state.answers
    )
    step = titles.get(state.step, state.step)
    return replace(state, step=step, answers=tuple(answers)), len(titles)


def answer_sheet(lesson: Lesson, answers: Iterable[Answer]) -> AnswerSheet:
    sheet, steps = AnswerSheet(), {step.title: step for step in lesson.steps}
    for answer in sorted(answers, key=lambda each: each.time):
        if answer.title in steps and answer.draft:
            sheet.drafts[answer.title] = answer
            continue
        sheet.drafts.pop(answer.title, None)
        given = (
            sheet.by_step.setdefault(answer.title, []) if answer.title in steps else sheet.strays
        )
        if not given or replace(given[-1], time=answer.time) != answer:  # a copy of the last
            given.append(answer)
    for title, given in sheet.by_step.items():
        if not lesson.is_final(steps[title]):
            sheet.standing[title] = given[-1]
        elif steps[title].kind == "task":  # it is one attempt, however long it takes
            sheet.standing[title] = next((each for each in given if each.text == MET), given[-1])
        else:
            sheet.standing[title] = given[0]
    return sheet


def _is_by(state: State, student: str) -> bool:
    return identity(state.student) == identity(student)


def _has_moved(state: State, lesson: Lesson, shared: int) -> bool:
    """Whether the state was saved for this lesson under another path: it has most of its steps."""
    if not (state.lesson and lesson.source):
        return False
    if state.lesson_title:
        return 2 * shared > max(len(state.outline), len(lesson.outline))
    # Format 1 kept only the path, and the titles of the steps that were answered.
    same_name = os.path.basename(state.lesson) == os.path.basename(lesson.source)
    return shared > 0 and same_name and not os.path.exists(state.lesson)


@lru_cache
def _titles_today(then: Outline, now: Outline, is_renamed: bool) -> dict[str, str]:
    """Pair the steps off, the most alike first. In a renamed lesson a title alone proves little."""
    titles = {title: title for title, asked in then if (title, asked) in now}
    scored = []
    for title, asked in (each for each in then if each not in now):
        for new_title, question in (each for each in now if each not in then):
            score = SequenceMatcher(None, asked, question).ratio()
            if asked == question:
                score += _SAME_QUESTION
            if title == new_title:
                is_weak = asked and (is_renamed or re.fullmatch(r"Step \d+", title))
                score += _SAME_NUMBER if is_weak else _SAME_TITLE
            scored.append((score, title, new_title))
    for score, title, new_title in sorted(scored, key=lambda each: -each[0]):
        if score >= _SAME_STEP and title not in titles and new_title not in titles.values():
            titles[title] = new_title
    return titles
