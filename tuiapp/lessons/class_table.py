"""A marked class as JSON, as CSV, and as lines to read."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from typing import Any

from engine.data.tables.text import clean
from engine.data.writing import csv_text
from engine.errors import counted
from tuiapp.drawing.bars import bar
from tuiapp.drawing.table import table
from tuiapp.drawing.text import Line, Span, fit, measure, plain, wrap
from tuiapp.lessons.grading import Mark, Marking
from tuiapp.lessons.guide import says
from tuiapp.lessons.lesson import Step

Results = Mapping[str, Any]

_TICKS = {True: Span("✓", "good"), False: Span("✗", "bad"), None: Span("·", "faint")}
_WIDEST_NAME = 24
_LIMITS = (
    "Goals and numbers were checked by running them again. No check can show who did the work, "
    "or that an answer was the first attempt and not put in afterwards."
)


def results(marking: Marking) -> dict[str, Any]:
    """What --json prints, and the other forms are made from."""
    lesson = marking.lesson
    asked = [(number, step) for number, step in enumerate(lesson.steps, 1) if step.question]
    students = [
        {
            "name": each.name,
            "score": each.score,
            "out_of": lesson.out_of,
            "file": each.file,
            "answers": [
                {"step": number, **asdict(each.marks[step.title])}
                for number, step in asked
                if step.title in each.marks
            ],
            "notes": each.notes,
        }
        for each in marking.students
    ]
    return {
        "lab": "grade",
        "settings": {"lesson": lesson.source or None, "folder": str(marking.folder)},
        "title": lesson.title,
        "students": students,
        "questions": [_question(n, step, marking) for n, step in asked if step.is_scored],
        "written": [_written(n, step, marking) for n, step in asked if not step.is_scored],
        "problems": [{"file": file, "message": message} for file, message in marking.problems],
    }


def _about(number: int, step: Step) -> dict[str, Any]:
    question = " ".join(map(plain, says(step, step.question, None)))
    return {"step": number, "title": step.title, "question": question, "points": step.points}


def _marks(step: Step, marking: Marking) -> dict[str, Mark]:
    return {s.name: s.marks[step.title] for s in marking.students if step.title in s.marks}


def _question(number: int, step: Step, marking: Marking) -> dict[str, Any]:
    marks = _marks(step, marking).values()
    wrong = Counter(mark.given for mark in marks if not mark.is_right)
    right = len(marks) - wrong.total()
    commonest, times = wrong.most_common(1)[0] if wrong else (None, 0)
    return _about(number, step) | {
        "kind": step.kind,
        "answered": len(marks),
        "right": right,
        "share_right": right / len(marking.students),
        "commonest_wrong": commonest,
        "commonest_wrong_count": times,
    }


def _written(number: int, step: Step, marking: Marking) -> dict[str, Any]:
    answers = [{"name": name, "text": mark.given} for name, mark in _marks(step, marking).items()]
    return _about(number, step) | {"answers": answers}


def students_csv(found: Results) -> str:
    """A row for each student, with the points and the answer for each step."""
    students = found["students"]
    columns = {key: [each[key] for each in students] for key in ("name", "score", "out_of")}
    for step in sorted([*found["questions"], *found["written"]], key=lambda each: each["step"]):
        answers, name = (
            [_answer(each, step) for each in students],
            f"{step['step']} {step['title']}",
        )
        if "kind" in step:
            columns[f"{name}: points"] = [each.get("points") for each in answers]
        if step.get("kind") == "challenge":
            columns[f"{name}: test error"] = [each.get("test_error") for each in answers]
        columns[f"{name}: answer"] = [clean(each.get("given", "")) for each in answers]
    columns["file"] = [clean(each["file"]) for each in students]
    columns["notes"] = [clean(" ".join(each["notes"])) for each in students]
    return csv_text(columns)


def questions_csv(found: Results) -> str:
    names = ("step", "title", "points", "answered", "right", "share_right", "commonest_wrong_count")
    columns = {name: [each[name] for each in found["questions"]] for name in names}
    wrong = [clean(each["commonest_wrong"] or "") for each in found["questions"]]
    return csv_text(columns | {"commonest_wrong": wrong})


def _answer(student: Results, step: Results) -> Results:
    return next((each for each in student["answers"] if each["step"] == step["step"]), {})


def as_lines(found: Results, width: int) -> Iterator[Line]:
    students = found["students"]
    mean = sum(each["score"] for each in students) / len(students)
    summary = f"{counted(len(students), 'student')}, mean {mean:.1f} of {students[0]['out_of']:g}"
    if found["problems"]:
        summary += f"; {counted(len(found['problems']), 'file')} not counted"
    yield from wrap([Span(found["title"], "bold"), f": {summary}"], width)
    yield from _scores(found, width)
    if found["questions"]:
        yield from _headed("Questions", _questions(found, width))
    for step in (each for each in found["questions"] if each["kind"] == "challenge"):
        yield from _headed(f"{step['step']}. {step['title']}", _ranking(students, step, width))
    for step in (each for each in found["written"] if each["answers"]):
        points = f" ({step['points']:g} to give by hand)" if step["points"] else ""
        answers = [(each["name"], each["text"]) for each in step["answers"]]
        lines = [*wrap(Span(step["question"], "faint"), width), *_entries(answers, width)]
        yield from _headed(f"{step['step']}. {step['title']}{points}", lines)
    notes = [(each["name"], "\n".join(each["notes"])) for each in students if each["notes"]]
    problems = [(each["file"], each["message"]) for each in found["problems"]]
    for heading, entries in (("Worth a look", notes), ("Files not counted", problems)):
        if entries:
            yield from _headed(heading, _entries(entries, width))
    yield ""
    yield from wrap(Span(_LIMITS, "faint"), width)


def _headed(heading: str, lines: list[Line]) -> list[Line]:
    return ["", Span(heading, "accent bold"), *lines]


def _entries(entries: list[tuple[str, str]], width: int) -> list[Line]:
    """Every later line is indented, so that no student's words can pass for another's."""
    lines: list[Line] = []
    for name, text in entries:
        first, *rest = text.splitlines() or [""]
        lines += wrap([Span(f"{name}: ", "bold"), first], width, 4)
        lines += [["    ", line] for each in rest for line in wrap(each, width - 4)]
    return lines


def _scores(found: Results, width: int) -> Iterator[Line]:
    """A column for each question. Where they are many, a step's number is written downward."""
    students, questions = found["students"], found["questions"]
    names = min(max(measure(each["name"]) for each in students), _WIDEST_NAME) + 2
    names = max(names, len("student  "))
    room = max(width - names - len("score "), 10)
    cell = 4 if 4 * len(questions) <= room else 1
    for start in range(0, max(len(questions), 1), room // cell):
        some = questions[start : start + room // cell]
        digits = max((len(str(each["step"])) for each in some), default=1)
        numbers = [str(each["step"]).rjust(max(cell, digits)) for each in some]
        heads = ["".join(numbers)] if cell > 1 else list(map("".join, zip(*numbers, strict=True)))
        yield ""
        yield from (Span(" " * (names + len("score ")) + head, "faint") for head in heads[:-1])
        yield Span(f"{'student':{names}}score {heads[-1]}", "faint")
        for each in students:
            ticks = [fit(_TICKS[_answer(each, step).get("is_right")], cell, ">") for step in some]
            yield [fit(each["name"], names), Span(f"{each['score']:5g} ", "bold"), ticks]
    yield Span("By step: ✓ right  ✗ wrong  · not answered", "faint")


def _questions(found: Results, width: int) -> list[Line]:
    rows: list[list[Line]] = [
        [
            str(each["step"]),
            each["title"],
            [f"{each['share_right']:4.0%} ", bar(each["share_right"], 8, "good")],
            f"{each['commonest_wrong_count']} × {each['commonest_wrong']}"
            if each["commonest_wrong_count"]
            else "",
        ]
        for each in found["questions"]
    ]
    return table(["step", "title", "right", "commonest wrong answer"], rows, width, ">")


def _ranking(students: list[Results], step: Results, width: int) -> list[Line]:
    answers = ((_answer(each, step), each["name"]) for each in students)
    tested = sorted(
        (a["test_error"], name, a["given"])
        for a, name in answers
        if a.get("test_error") is not None
    )
    rows = [[f"{error:.3f}", name, given] for error, name, given in tested]
    return table(["test error", "student", "settings"], rows, width, ">")
