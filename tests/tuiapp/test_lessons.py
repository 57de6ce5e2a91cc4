import json

import pytest
from click.testing import CliRunner

from tuiapp.cli import main
from tuiapp.drawing.text import wrap
from tuiapp.lessons.reading import read_lesson
from tuiapp.saving.state import Answer, State, Store

COURSE = read_lesson()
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


@pytest.mark.parametrize("step", COURSE.steps, ids=lambda step: step.title)
def test_each_built_in_claim_holds_over_seeds_and_its_explanation_fits(step):
    random = getattr(step.settings, "seed", None) is not None
    # A run of these labs is already a mean over hundreds of samples.
    seeds = 3 if step.lab in ("estimate", "select") else 10
    changes = [{"seed": seed} for seed in range(seeds)] if random else [{}]
    outcomes = [step.perform(each) for each in changes]
    assert step.claims and sum(o.as_claimed for o in outcomes) >= 0.8 * len(outcomes)
    assert len(wrap(f"{step.mark('')} {outcomes[0].explanation}", 78)) <= 6


def test_a_step_is_looked_at_predicted_run_and_explained(opened, lesson_file):
    user = opened(read_lesson(str(lesson_file)))
    assert "Predict first" in user.text  # with no experiment, the lab would give the answer away
    assert "keeps lambda fixed" in user.press("m", "down", "enter", "L")
    user.change(values="1,1,1,1")
    user.press("enter", "down", "down", "enter")
    assert user.sentence == "The answer: Up. From 0.67 to 75%."
    assert [(each.title, each.prediction) for each in Store().latest("lesson").answers] == [
        ("Two", "Down")
    ]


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
        ('question = "Where to?"', "", "needs a question"),
        ('"Two"', '"One"', "earlier step has this title"),
        ("{before.version0:.2f}", "{before.verison0}", "Did you mean 'version0'"),
        ("{before.version0:.2f}", "{before.__class__}", "no '__class__'"),
        ("{before.version0:.2f}", "{open('x')}", "not a number from a run"),
        ("{before.version0:.2f}", "{before.growth}", "not one value"),
        ("> before.version0", "< 0", "is false for its own settings"),
        ('"Down"]', '"Up"]', "must differ"),
        ("> before.version0", "> exit()", "is not like"),
    ],
)
def test_a_mistake_is_reported_with_its_step(lesson_file, right, wrong, cause):
    lesson_file.write_text(GOOD.replace(right, wrong))
    result = run(lesson_file)
    assert result.exit_code == 2 and "step 2" in result.stderr and cause in result.stderr


@pytest.mark.parametrize(
    ("text", "cause"), [("a = ", "valid TOML"), ("", "no steps"), ("format = 2", "format 2")]
)
def test_a_file_that_is_no_lesson_is_refused(lesson_file, text, cause):
    lesson_file.write_text(text)
    result = run(lesson_file)
    assert result.exit_code == 2 and cause in result.stderr
