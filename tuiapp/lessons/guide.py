"""A lesson's words, as the lines that stand beside the picture."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from engine.errors import InputError
from tuiapp.drawing.text import Line, Span, apart, clickable, inked, joined, number, plain, wrap
from tuiapp.lessons.course import Course
from tuiapp.lessons.lesson import Step
from tuiapp.lessons.quoting import filled
from tuiapp.lessons.trial import MET, Trial, readings
from tuiapp.saving.state import Answer

_MARKUP = re.compile(r"\*\*(.+?)\*\*|`(.+?)`")
_PROMPTS = {"number": "Press Enter to type it.", "write": "Press Enter to write."}

_TIGHT = 12  # lines: with no more room than this, every spare one goes to the picture

Block = list[Line]  # lines that belong together


def paragraphs(step: Step, text: str) -> list[Line]:
    """A **new term** is bold, and a `key` looks as keys do."""
    if step.format == 1:
        return [text] if text else []
    inks = ("", "bold", "key")
    return [
        [Span(piece, inks[at % 3]) for at, piece in enumerate(_MARKUP.split(line)) if piece]
        for line in text.splitlines()
    ]


def says(step: Step, text: str, trial: Trial | None) -> list[Line]:
    """A step's text, question or hint, with any numbers that can be had."""
    if step.format == 1:
        return paragraphs(step, text)
    with suppress(InputError):
        return paragraphs(step, filled(text, trial.figures if trial else None))
    return paragraphs(step, filled(text, None))


def verdict(answer: Answer, trial: Trial) -> list[Line]:
    """What was answered, and whether it was right."""
    step, is_right = trial.step, trial.is_right(answer)
    sign, ink = ("✓", "good bold") if is_right else ("✗", "bad bold")
    if step.kind == "challenge":
        error, met = trial.figures("after")["test_error"], "meets" if is_right else "misses"
        return [Span(f"{sign} Your test error is {error:.3f}, which {met} the goal.", ink)]
    if step.kind == "task":
        return [Span(f"{sign} {'Goal met.' if is_right else 'The goal was not met.'}", ink)]
    if step.kind == "write":
        return [Span("Your answer is saved.", "faint")]
    if is_right is None:
        return [[Span("Your answer is saved: ", "faint"), answer.text]]
    if is_right and step.kind == "number" and not _is_exact(answer.text, trial.number):
        exact = f". The answer is {number(trial.number, 4)}."
        return [[Span("✓ Close enough: ", ink), answer.text, exact]]
    if is_right:
        return [[Span("✓ Right: ", ink), answer.text]]
    chose, right = "chose", str(step.answer)
    if step.kind == "number":
        chose, right = "said", number(trial.number, 4)
    return [
        [Span(f"✗ You {chose}: ", ink), answer.text],
        [Span("✓ The answer: ", "good bold"), right],
    ]


def _is_exact(text: str, value: float) -> bool:
    """As far as a screen shows it: to four figures, or to the three places of an error rate."""
    shown = number(value, 4), number(round(value, 3), 4)
    return any(number(each, 4) in shown for each in readings(text))


class Guide:
    """The open step's words at one width. `sentence` is the lab's own."""

    def __init__(self, course: Course, width: int, chosen: int | None, sentence: Line) -> None:
        self._course, self._step, self._width = course, course.step, width
        self._chosen, self._sentence = chosen, sentence

    def lines(self, room: int, is_typing: bool, shows_hints: bool) -> list[Line]:
        """The fullest wording that fits the room, or else the shortest."""
        course, step = self._course, self._step
        gap = [""] if room > _TIGHT else []
        text, question = self._text(gap), self._question(is_typing)
        hints = self._hints() if shows_hints else []
        if outcome := self._outcome():
            wordings = [[text, question, outcome], [outcome]] if room > _TIGHT else [[outcome]]
        elif step.asks_after and not course.has_begun:
            wordings = [[text, self._wrapped(paragraphs(step, "Press `Enter` to run it."))]]
        else:
            asked = [*question, *self._choices()]
            wordings = [[text, asked, *hints], [text, asked, *hints[-1:]]]
            if hints or is_typing or step.asks_after:  # the text has been read
                wordings.append([asked, *hints[-1:]])
        for blocks in wordings:
            lines = [self._heading(), *(line for b in blocks if b for line in [*gap, *b])]
            if len(lines) <= room:
                break
        return lines

    def meter(self) -> list[Line]:
        """The figures that the step watches, as the last run left them."""
        course = self._course
        if course.is_hidden:
            return []
        figures = says(self._step, course.sight.meter, course.now)
        return self._wrapped([inked(each, "selected") for each in figures])

    def outline(self, room: int) -> list[Line]:
        """The steps of this section, around the open one."""
        course = self._course
        steps = course.lesson.section_of(self._step)
        first = max(min(steps.index(self._step) - room // 2, len(steps) - room), 0)
        lines: list[Line] = []
        for step in steps[first : first + room]:
            mark = "✓" if step.title in course.sheet.standing else " "
            is_open, index = step is self._step, course.lesson.index_of(step.title)
            line = Span(
                f"{'▸' if is_open else mark} {step.title}", "accent" if is_open else "faint"
            )
            lines.append(clickable(apart(line, "", self._width), f"screen.go({index})"))
        return lines

    def _heading(self) -> Line:
        lesson, step = self._course.lesson, self._step
        section = lesson.section_of(step)
        place = f"{section.index(step) + 1} of {len(section)}" if step.section else ""
        points = f"{step.points:g} point{'' if step.points == 1 else 's'}"
        notes = [step.section, place, points if lesson.graded and step.points else ""]
        if len(step.title) + len(" · ".join(notes)) >= self._width:
            notes = notes[1:]
        right = Span(" · ".join(filter(None, notes)), "faint")
        return apart(Span(step.title, "bold underline"), [" ", right], self._width)

    def _text(self, gap: Sequence[Line]) -> Block:
        parts = says(self._step, self._step.text, self._course.now)
        return self._wrapped([line for part in parts for line in [*gap, part]][len(gap) :])

    def _question(self, is_typing: bool) -> Block:
        course, step = self._course, self._step
        asked: list[Line] = [inked(p, "accent") for p in says(step, step.question, course.now)]
        if step.kind in _PROMPTS and not (is_typing or course.answer):
            asked[-1] = [asked[-1], " ", Span(_PROMPTS[step.kind], "faint")]
        return self._wrapped(asked)

    def _choices(self) -> Iterator[Line]:
        for at, choice in enumerate(self._step.choices):
            is_chosen = at == self._chosen
            words = Span(choice, "selected" if is_chosen else "")
            for line in wrap([Span("▸ " if is_chosen else "○ ", "key"), words], self._width, 2):
                yield clickable(line, f"screen.pick({at})")

    def _hints(self) -> list[Block]:
        course, step = self._course, self._step
        shown = (joined(says(step, hint, course.now), " ") for hint in step.hints)
        blocks = [self._wrapped([[Span("Hint: ", "validation bold"), hint]]) for hint in shown]
        return blocks[: course.hints_shown]

    def _outcome(self) -> Block:
        """Empty while the question is still open."""
        course = self._course
        if course.is_running:
            return [Span("Running the experiment…", "faint")]
        if not course.answer:
            return []
        try:
            if course.fault:
                raise InputError(course.fault)
            if self._step.kind == "task":
                return self._wrapped(self._task_outcome(course.answer))
            return self._wrapped(self._explained(course.answer))
        except InputError as error:
            return self._wrapped([Span(str(error), "bad")])

    def _explained(self, answer: Answer) -> list[Line]:
        """Once the knobs have moved on, the explanation's numbers are no longer on the screen."""
        course, step = self._course, self._step
        result = course.result or Trial.opening(step)
        if course.result and course.session.experiment.settings != result.last:
            return [Span("You have changed the experiment. The lab says:", "faint"), self._sentence]
        return [*verdict(answer, result), *paragraphs(step, result.explanation)]

    def _task_outcome(self, answer: Answer) -> list[Line]:
        now, step = self._course.now, self._step
        if now is None or not now.meets_goal:
            lead = "The goal was met, but is not now." if answer.text == MET else "Try it yourself."
            return [
                Span(lead, "faint"),
                *(inked(p, "accent") for p in says(step, step.question, now)),
            ]
        lead_line = verdict(answer, now) if answer.text == MET else [_solution(step)]
        return [*lead_line, *paragraphs(step, now.explanation)]

    def _wrapped(self, parts: Sequence[Line]) -> Block:
        return [
            line
            for part in parts
            for line in wrap(part, self._width, 2 if plain(part).startswith("- ") else 0)
        ]


def _solution(step: Step) -> Line:
    changes = ", ".join(f"{flag} {value}" for flag, value in (step.solution or {}).items())
    return [Span("One solution: ", "validation bold"), f"{changes}."]
