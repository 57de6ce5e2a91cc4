"""A graded lesson, from the students' copy to the class table."""

import csv
import json
import re
import tomllib
from html import escape, unescape
from pathlib import Path

import pytest
from click.testing import CliRunner

from tests.tuiapp import classroom
from tuiapp.cli import main
from tuiapp.lessons.hand_in import hand_in
from tuiapp.lessons.reading import read_lesson
from tuiapp.lessons.trial import MET, Trial
from tuiapp.saving.state import Answer

DATA = re.compile(r'(?<=<pre id="overfit-tui-answers">).*?(?=</pre>)', re.S)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("week5.toml").write_text(classroom.LESSON)
    (folder := Path("in")).mkdir()
    return folder


def run(line):
    return CliRunner().invoke(main, line.split(), catch_exceptions=False)


def lesson_for(name, file="week5.toml"):
    return read_lesson(file).for_student(name)


def page(name, *answers):
    """Each answer is its step's title, its text and its settings."""
    given = [Answer(title, "", text, rest, at) for at, (title, text, rest) in enumerate(answers)]
    return hand_in(lesson_for(name), [], given, name)


def full_marks(name):
    number = Trial.of(lesson_for(name).steps[2]).number
    return page(
        name,
        ("A penalty", "Raise it", {}),
        ("Small weights", MET, {"lambda": "10"}),
        ("Your own sample", str(number), {}),
    )


def edited(text, change):
    change(data := json.loads(unescape(DATA.search(text)[0])))
    return DATA.sub(lambda _: escape(json.dumps(data)), text)


def marked(folder, files):
    for name, text in files.items():
        (folder / name).write_text(text)
    found = json.loads(run("grade week5.toml in --json").stdout)
    return found, {each["name"]: each for each in found["students"]}


def test_a_student_sits_it_at_a_terminal_and_is_marked(tmp_path):
    lesson, copy = classroom.set_lesson(tmp_path)
    classroom.sit(copy, "Zoë", 5)
    found = json.loads(run(f"grade {lesson} hand-ins --json").stdout)
    assert [(each["score"], each["out_of"]) for each in found["students"]] == [(5, 7)]
    assert found["written"][0]["answers"] == [{"name": "Zoë", "text": "To be fair,\nsays Zoë."}]
    assert "Score" not in (tmp_path / "hand-ins/Zoë.html").read_text()


def test_the_students_copy_has_no_key_and_cannot_mark():
    assert run("lesson week5.toml --students copy.toml").exit_code == 0
    text = Path("copy.toml").read_text()
    keys = {key for step in tomllib.loads(text)["step"] for key in step}
    assert not keys & {"answer", "solution", "explanation", "claims"} and "#" not in text
    assert [step.points for step in read_lesson("copy.toml").steps] == [1, 2, 4, 0]
    assert "[x]" not in run("lesson copy.toml --text").stdout
    assert "has no key" in run("grade copy.toml in").stderr


def test_the_instructor_is_warned_of_a_goal_that_some_seeds_cannot_reach():
    Path("week5.toml").write_text(
        classroom.LESSON.replace("now.weights.max < 2", "now.true_error < 0.15").replace(
            "lambda = 10", "lambda = 1"
        )
    )
    assert "Step 2: the goal is out of reach" in run("lesson week5.toml --students c.toml").stderr


def test_each_name_has_a_seed_of_its_own_however_it_is_typed():
    ann, again, bob = (lesson_for(n).steps[0].settings.seed for n in ("Ann Li", " ann  LI", "Bob"))
    assert ann == again != bob


def test_the_first_attempt_stands_in_a_copy_that_was_already_open_and_after_a_restart(opened):
    lesson = lesson_for("Ann")
    first, second = opened(lesson), opened(lesson)
    first.press("down", "enter")
    assert "You chose: Lower it" in second.press("down", "down", "enter")
    restarted = opened(lesson)
    assert "You chose: Lower it" in restarted.text
    assert "Raise it" in opened(lesson_for("Bob")).press("down", "down", "enter")
    restarted.hand_in()
    assert "Score: <b>0 of 7" in Path("answers-ann.html").read_text()
    Path("answers-ann.html").rename("in/ann.html")
    assert re.search("account answered as .?Bob", run("grade week5.toml in").stdout)


def test_the_class_table_on_screen_and_as_csv(folder):
    wrong, essay = ("A penalty", "Nothing", {}), ("Why", "=1+1 <script>\x1b[2J\nAnn: copied", {})
    files = {"a.html": full_marks("Ann"), "b.html": page("=Bob", wrong, essay)}
    found, students = marked(folder, files | {"c.html": page("Cy", wrong)})
    assert [students[name]["score"] for name in ("Ann", "=Bob", "Cy")] == [7, 0, 0]
    assert "Score: <b>7 of 7" in files["a.html"] and "<script>" not in files["b.html"]
    first = found["questions"][0]
    assert (first["share_right"], first["commonest_wrong"]) == (1 / 3, "Nothing")
    text = run("grade week5.toml in --csv s.csv --questions-csv q.csv").stdout
    assert "2 × Nothing" in text and "\x1b" not in text and "\n    Ann: copied" in text
    rows = list(csv.DictReader(Path("s.csv").read_text("utf-8-sig").splitlines()))
    assert sorted(float(row["score"]) for row in rows) == [0, 0, 7]
    assert not [cell for row in rows for cell in row.values() if cell.startswith("=")]
    assert "Nothing" in Path("q.csv").read_text()
    assert "is an input" in run("grade week5.toml in --csv in/a.html --overwrite").stderr


def test_editing_a_page_fakes_neither_a_goal_nor_a_number(folder):
    def task(name, settings):
        return edited(full_marks(name), lambda data: data["answers"][1].update(settings=settings))

    def other_sample(data):
        data["answers"][2]["settings"] = {"seed": str(lesson_for("Ann").steps[2].settings.seed)}
        data["student"] = "Copied"

    files = {
        "a.html": task("Idle", {}),
        "b.html": task("Other knob", {"degree": "1"}),
        "c.html": task("A path", {"data": "week5.toml"}),
        "d.html": task("Nonsense", {"lambda": "nan"}),
        "e.html": edited(full_marks("Ann"), other_sample),
        "f.html": page("Boast").replace("0 of 7", "7 of 7"),
    }
    _, students = marked(folder, files)
    scores = {name: each["score"] for name, each in students.items()}
    without_the_task = dict.fromkeys(["Idle", "Other knob", "A path", "Nonsense"], 5)
    assert scores == without_the_task | {"Copied": 3, "Boast": 0}
    notes = {name: " ".join(each["notes"]) for name, each in students.items()}
    assert "do not meet it" in notes["Idle"] and "was changed" in notes["Copied"]
    assert "'data', which the step keeps fixed" in notes["A path"]


def test_a_run_that_takes_too_long_costs_only_its_step(folder, monkeypatch):
    monkeypatch.setattr("tuiapp.lessons.grading.SECONDS", 0)
    _, students = marked(folder, {"a.html": full_marks("Ann")})
    assert students["Ann"]["score"] == 1 and "takes over" in students["Ann"]["notes"][0]


def test_each_file_that_does_not_count_is_named_and_the_rest_are_marked(folder):
    older, good = page("ann", ("A penalty", "Nothing", {})), full_marks("Ann")
    (folder / "link.html").symlink_to("ann.html")
    (folder / "photo.png").write_bytes(bytes(range(256)))
    faulty = {
        "ann (1).html": (good, "a copy of ann.html"),
        "older.html": (older, "same name as ann.html"),
        "cut.html": (good[: len(good) // 2], "cut short"),
        "torn.html": (good[:-300], "damaged"),
        "types.html": (edited(good, lambda data: data.update(answers=[3])), "damaged"),
        "week6.html": (edited(good, lambda data: data.update(lesson_title="6")), "another lesson"),
        "future.html": (edited(good, lambda data: data.update(format=9)), "newer"),
        "notes.txt": ("Dear all", "not a hand-in"),
        "empty.html": ("", "not a hand-in"),
    }
    files = {name: text for name, (text, _) in faulty.items()}
    found, students = marked(folder, files | {"ann.html": good})
    causes = {name: cause for name, (_, cause) in faulty.items()}
    causes |= {"link.html": "is a link", "photo.png": "not a hand-in"}
    said = {each["file"]: each["message"] for each in found["problems"]}
    assert said.keys() == causes.keys() and all(causes[name] in said[name] for name in said)
    assert list(students) == ["Ann"] and students["Ann"]["score"] == 7


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("grade week5.toml", "Name the folder"),
        ("grade week5.toml nowhere", "no folder"),
        ("grade week5.toml in", "holds no hand-in"),
        ("lesson week5.toml --html page.html", "needs your name"),
    ],
)
def test_a_wrong_command_names_its_remedy(line, cause):
    result = run(line)
    assert result.exit_code == 2 and cause in result.stderr


def test_the_built_in_course_is_marked_when_no_lesson_is_named(opened):
    user = opened(read_lesson(), index=1)
    user.press("up", "enter", "enter", *"d" * 9)
    assert run("lesson --html in/ann.html --name Ann").exit_code == 0
    (student,) = json.loads(run("grade in --json").stdout)["students"]
    assert (student["score"], student["out_of"]) == (2, read_lesson().out_of)
