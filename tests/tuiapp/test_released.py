"""What version 0.1 wrote still opens whole. It wrote the files in released/, or shipped them."""

import json
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from tuiapp.cli import main
from tuiapp.lessons.reading import read_lesson
from tuiapp.lessons.rehearsal import rehearse

RELEASED = Path(__file__).with_name("released")
ANSWERS = ("Training error falls, but true", "Fewer training mistakes", "They &lt;b&gt;flatten")


@pytest.fixture
def saved(state_folder):
    state_folder.mkdir()
    return lambda name: shutil.copy(RELEASED / name, state_folder)


def run(*args):
    return CliRunner().invoke(main, list(map(str, args)), catch_exceptions=False)


def lesson_of(tmp_path, step):
    (path := tmp_path / "old.toml").write_text(f'[[step]]\nquestion = "Why?"\n{step}')
    return read_lesson(str(path))


def test_the_old_course_opens_as_a_lesson_and_every_claim_of_it_holds():
    lesson = read_lesson(str(RELEASED / "course.toml"))
    assert len(lesson.steps) == 21 and rehearse(lesson) == []


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("select.json", {"view": "map", "n": 30}),
        ("concepts.json", {"lambda": 0, "rate": 0.1, "seed": 1, "steps": 300}),
    ],
)
def test_a_saved_lab_keeps_the_defaults_of_its_day(saved, name, expected):
    saved(name)
    assert expected.items() <= json.loads(run("--resume", "--json").stdout)["settings"].items()


@pytest.mark.parametrize(
    ("step", "expected"),
    [
        ('lab = "select"', {"view": "map"}),
        ('lab = "select"\npage = "leaks"', {"view": "leaks"}),
        ('lab = "concepts"\nsettings = { rate = 0.5 }', {"lam": 0, "rate": 0.5}),
        ('lab = "tree"', {"pruning": "pessimistic"}),
        ('lab = "regularize"\nexperiment = { data = "xor" }', {"degree": 5}),
        ('lab = "regularize"\nsettings = { data = "xor" }\nexperiment = { data = "sine" }', {}),
    ],
)
def test_an_old_lesson_keeps_the_defaults_of_its_day(tmp_path, step, expected):
    (step,) = lesson_of(tmp_path, step).steps
    settings = vars(step.settings.changed(step.experiment))
    assert (expected or {"degree": None}).items() <= settings.items()


def test_answers_to_the_old_course_are_kept_and_handed_in(saved, opened, tmp_path):
    saved("course.json")
    user = opened(read_lesson(), resume=True)
    assert "A wiggly curve" in user.text
    user.press("enter", "down", "enter")
    assert run("lesson", "--html", tmp_path / "page.html", "--name", "Ann").exit_code == 0
    shown = (tmp_path / "page.html").read_text().partition("The answers as data")[0]
    today, _, earlier = shown.partition("no longer has")
    assert "1 of " in today and all(text in earlier for text in ANSWERS)


def test_answers_to_an_old_lesson_resume_at_their_step(saved, opened):
    saved("instructor.json")
    user = opened(read_lesson(str(RELEASED / "course.toml")), resume=True)
    assert "Lesson 21/21" in user.text and "Training error went from" in user.text
    assert len(user.screen.course.sheet.standing) == 3
    user.act(lambda: user.screen.action_go(0))
    assert "Right: Training error falls" in user.text and user.settings.seed == 1


def test_an_old_lesson_whose_claim_has_become_false_opens_and_says_so(opened, tmp_path):
    step = 'lab = "coin"\nhidden = false\nexplanation = "Low."\nclaims = ["after.loo.error < 1"]'
    lesson = lesson_of(tmp_path, step)
    result = run("lesson", lesson.source, "--json")
    assert result.exit_code == 0 and not json.loads(result.stdout)["steps"][0]["as_claimed"]
    assert "does not bear out" in result.stderr and "hidden = false has no effect" in result.stderr
    assert "does not bear out the lesson" in opened(lesson).press("enter", "x", "enter")


@pytest.mark.parametrize(
    ("lab", "settings", "claim"),
    [
        ("regularize", 'data = "circle"', "after.coefficients.count = 10"),
        ("regularize", 'data = "bits", lambda = "cv"', "after.lambda = 3"),
        ("select", "", "after.choice.lambda = 0.3"),
    ],
)
def test_an_old_lesson_has_no_products_and_chooses_by_error(tmp_path, lab, settings, claim):
    """Version 0.1 gave these numbers."""
    step = f'lab = "{lab}"\nsettings = {{ {settings} }}\nclaims = ["{claim}"]'
    assert rehearse(lesson_of(tmp_path, step)) == []
