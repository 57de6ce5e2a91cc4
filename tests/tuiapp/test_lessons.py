"""Lesson files: what they say, and how their mistakes are reported."""

import json

import pytest
from click.testing import CliRunner

from tests.tuiapp.test_steps import NUMBER, PREDICT, TASK, WRITE
from tuiapp.cli import main
from tuiapp.lessons.reading import read_lesson
from tuiapp.saving.state import Answer, State, Store

GOOD = """
title = "Mine"
[[step]]
title = "One"
lab = "coin"
question = "Why?"
[[step]]
title = "Two"
lab = "shrink"
settings = { lambda = 2 }
experiment = { lambda = 0 }
locked = ["lambda"]
question = "Where to?"
choices = ["Up", "Down"]
answer = 1
explanation = "From {before.version0:.2f} to {after.version0:.0%}."
claims = ["after.version0 > before.version0"]
"""


@pytest.fixture
def lesson_file(tmp_path):
    (path := tmp_path / "mine.toml").write_text(GOOD)
    return path


def run(*args):
    return CliRunner().invoke(main, ["lesson", *map(str, args)], catch_exceptions=False)


def test_a_step_of_format_1_is_looked_at_predicted_run_and_explained(opened, lesson_file):
    user = opened(read_lesson(str(lesson_file)))
    assert "Answer first" in user.text  # with no experiment, the lab would give the answer away
    assert "keeps lambda fixed" in user.press("m", "down", "enter", "L")
    user.change(values="1,1,1,1")
    assert "From 0.67 to 75%." in user.press("down", "down", "enter")
    (answer,) = Store().latest("lesson").answers
    assert (answer.title, answer.text) == ("Two", "Down")


def test_the_answer_key_quotes_the_run(lesson_file):
    key = json.loads(run(lesson_file, "--json").stdout)
    assert key["steps"][1]["explanation"] == "From 0.67 to 75%."
    assert "[x] Up" in run(lesson_file, "--text").stdout


def test_a_step_that_cannot_run_does_not_block_the_hand_in(lesson_file, tmp_path):
    answers = (Answer("One", "", "Luck", {}, 1), Answer("Two", "", "Up", {"seed": "-1"}, 2))
    Store().save(
        State(
            "coin", {}, lesson=str(lesson_file), answers=answers, outline=(("One", ""), ("Two", ""))
        )
    )
    assert run("--html", tmp_path / "out.html").exit_code == 0
    page = (tmp_path / "out.html").read_text()
    assert "could not run" in page and "Luck" in page and "<svg" in page


@pytest.mark.parametrize(
    ("right", "wrong", "cause"),
    [
        ('"shrink"', '"shrnk"', "Did you mean 'shrink'"),
        ("lambda = 2", "lamda = 2", "Did you mean 'lambda'"),
        ("lambda = 0", "lambda = -1", "--lambda takes"),
        ("lambda = 2", 'data = "gone.csv"', "gone.csv"),
        ('["lambda"]', '["size"]', "no setting 'size'"),
        ('["lambda"]', '"lambda"', "must be a list"),
        ("answer = 1", "answer = 3", "2 choices"),
        ("answer = 1", "anwser = 1", "Did you mean 'answer'"),
        ("answer = 1", 'page = "Lern"', "Did you mean 'Learn'"),
        ('question = "Where to?"', "", "needs the key 'question'"),
        ('"Two"', '"One"', "earlier step has this title"),
        ("{before.version0:.2f}", "{before.verison0}", "Did you mean 'version0'"),
        ("{before.version0:.2f}", "{before.__class__}", "no '__class__'"),
        ("{before.version0:.2f}", "{open('x')}", "not a number from a run"),
        ("{before.version0:.2f}", "{before.growth}", "not one value"),
        ("answer = 1", "points = 1", "needs format = 2"),
        ('"Down"]', '"Up"]', "must differ"),
        ("> before.version0", "> exit()", "is not like"),
    ],
)
def test_a_mistake_is_reported_with_its_step(lesson_file, right, wrong, cause):
    lesson_file.write_text(GOOD.replace(right, wrong))
    result = run(lesson_file)
    assert result.exit_code == 2 and "step 2" in result.stderr and cause in result.stderr


@pytest.mark.parametrize(
    ("text", "cause"), [("a = ", "valid TOML"), ("", "no steps"), ("format = 3", "format 3")]
)
def test_a_file_that_is_no_lesson_is_refused(lesson_file, text, cause):
    lesson_file.write_text(text)
    result = run(lesson_file)
    assert result.exit_code == 2 and cause in result.stderr


@pytest.mark.parametrize(
    ("step", "cause"),
    [
        (f"{PREDICT}hidden = false", "hidden = false has no effect"),
        (f"{PREDICT}tolerance = 1", "tolerance has no effect"),
        (f"{PREDICT}reveal = {{ panes = [] }}", "reveal has no effect"),
        (f"{PREDICT}claims = []", "claims is empty"),
        (f"{PREDICT}claims = ['after.version0 < 0']", "is false for its own settings"),
        (f"{PREDICT}panes = [9]", "no pane 9"),
        (f"{PREDICT}locked = ['n']", "in free"),
        (f"{PREDICT}points = -1", "points is a number"),
        (PREDICT.replace("lambda = 0", "lambda = 2"), "Changing lambda has no effect"),
        (PREDICT.replace("answer = 1", "points = 1"), "points has no effect"),
        (PREDICT.replace("now.version0", "now.version"), "Did you mean"),
        (PREDICT.replace("now.version0", "after.version0"), "Only the explanation"),
        (PREDICT.replace("predict", "guess"), "needs a kind"),
        (f"{WRITE}when = 'after'", "when has no effect"),
        (f"{TASK}choices = ['a']", "choices has no effect"),
        (TASK.replace("< 0.6", "< 0.4"), "solution does not meet"),
        (TASK.replace("< 0.6", "< 0.7"), "met before"),
        (TASK.replace('["lambda"]', '["n"]'), "not in free"),
        (TASK.replace('["lambda"]', '["lambda", "data"]'), "data cannot be free"),
        (NUMBER.replace('"5%"', '"some"'), "tolerance is a number"),
        (NUMBER.replace("after.version0", "after.lab"), "is not a number"),
        (NUMBER.replace("after.version0", "exit()"), "neither a number"),
    ],
    ids=lambda value: value.splitlines()[-1],
)
def test_a_mistake_or_a_key_without_effect_in_format_2_is_reported(lesson_file, step, cause):
    lesson_file.write_text(f"format = 2\n[[step]]\n{step}")
    result = run(lesson_file)
    assert result.exit_code == 2 and "step 1" in result.stderr and cause in result.stderr
