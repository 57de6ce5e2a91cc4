"""A lesson and its steps, as data."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

from engine.data.tables.text import clean, normalise
from engine.errors import InputError
from engine.labs.common.knob import Settings
from tuiapp.saving.state import Outline
from tuiapp.views.common.view import Page, Row

_SEEDS = 10**9  # so many that two students of a class all but never share one


@dataclass(frozen=True)
class Sight:
    """What a step shows of its lab."""

    place: str = ""  # a page and its cursors
    panes: tuple[int, ...] = ()  # of that page, from 1 in reading order; all of them if empty
    meter: str = ""  # a line of the run's figures, under the panes

    @property
    def page(self) -> str:
        return self.place.partition(",")[0]

    def rows(self, page: Page[Any]) -> Sequence[Row[Any]]:
        every = [pane for row in page.rows for pane in row.panes]
        wanted = [pane for number, pane in enumerate(every, 1) if number in self.panes] or every
        rows = (replace(row, panes=[p for p in row.panes if p in wanted]) for row in page.rows)
        return [_widened(row) for row in rows if row.panes]


@dataclass(frozen=True, kw_only=True)
class Step:
    kind: str  # read, predict, task, number, write or challenge
    format: int  # in format 1 the words have no markup, and a written answer is one line
    title: str
    section: str = ""
    lab: str
    settings: Settings
    free: frozenset[str]  # the flags that the student may change before answering
    locked: frozenset[str]  # and those that stay fixed afterwards too
    has_own_seed: bool = False  # which a student's seed does not replace
    sight: Sight = Sight()
    reveal: Sight = Sight()  # once it is answered
    hidden: bool = False  # until then
    experiment: Mapping[str, Any] = field(default_factory=dict)  # the settings that then change
    asks_after: bool = False  # the experiment comes first
    text: str = ""
    question: str = ""
    choices: tuple[str, ...] = ()
    goal: tuple[str, ...] = ()
    tolerance: str = ""  # a number, or a percentage of the answer
    hints: tuple[str, ...] = ()
    points: float = 0
    # The key, which the students' copy of a graded lesson lacks:
    answer: str | None = None  # the right choice, or the formula for a number
    solution: Mapping[str, Any] | None = None  # settings that meet the goal, or show the number
    explanation: str = ""
    claims: tuple[str, ...] = ()

    @property
    def flags(self) -> frozenset[str]:
        return frozenset(knob.flag for knob in self.settings.knobs().values())

    @property
    def is_hands_on(self) -> bool:
        return self.kind in ("task", "number", "challenge")

    @property
    def is_scored(self) -> bool:
        """Whether the key can mark it."""
        return bool(self.goal) or self.answer is not None

    def with_seed(self, seed: int) -> Self:
        if self.has_own_seed or "seed" not in self.settings.knobs():
            return self
        return replace(self, settings=self.settings.changed({"seed": seed}))

    def turned(self, changes: Mapping[str, Any]) -> Settings:
        """Its settings with a student's changes, which may have come from anywhere."""
        if fixed := sorted(set(changes) - self.free):
            raise InputError(f"It changes {fixed[0][:30]!r}, which the step keeps fixed.")
        return self.settings.changed(changes)


@dataclass(frozen=True)
class Lesson:
    title: str
    source: str  # a path, or "" for the built-in course
    steps: tuple[Step, ...]
    graded: bool = False
    has_key: bool = True
    remarks: tuple[str, ...] = ()  # what is amiss in a file of format 1, which still opens
    student: str = ""  # whose seed its steps have

    @property
    def outline(self) -> Outline:
        return tuple((step.title, step.question) for step in self.steps if step.question)

    @property
    def out_of(self) -> float:
        return sum(step.points for step in self.steps if step.is_scored)

    def index_of(self, title: str) -> int:
        """Of the step with this title, or else of the first."""
        return next((i for i, step in enumerate(self.steps) if step.title == title), 0)

    def section_of(self, step: Step) -> list[Step]:
        return [each for each in self.steps if each.section == step.section]

    def is_final(self, step: Step) -> bool:
        """Whether the first attempt at a step stands, however often the lesson is begun."""
        return self.graded or step.kind == "challenge"

    def for_student(self, name: str) -> Self:
        """A graded lesson as this student gets it. The seed comes from the name alone."""
        if not self.graded:
            return self
        digest = hashlib.sha256(identity(name).encode(errors="replace")).digest()
        seed = int.from_bytes(digest) % _SEEDS
        return replace(self, steps=tuple(s.with_seed(seed) for s in self.steps), student=name)

    def inputs(self) -> list[str]:
        """The lesson's own file, and all the data that its steps name."""
        runs = (run for s in self.steps for run in (s.settings, s.settings.changed(s.experiment)))
        return [self.source, *(name for run in runs for name in run.inputs().values())]


def _widened(row: Row[Any]) -> Row[Any]:
    """A pane that is alone in its row fills it."""
    return row if row.panes[1:] else replace(row, panes=[replace(row.panes[0], wants=None)])


def identity(name: str) -> str:
    """A student's name, whatever its letter case and spacing."""
    return normalise(clean(name))
