"""Each kind of step, at the screen."""

import string

import pytest

from tuiapp.lessons.quoting import evaluate
from tuiapp.lessons.reading import read_lesson
from tuiapp.lessons.trial import readings
from tuiapp.saving.state import Store

PREDICT = """kind = "predict"
lab = "shrink"
experiment = { lambda = 0 }
meter = "Estimate {now.version0:.2f}"
question = "Where to?"
choices = ["Up", "Down"]
answer = 1
hints = ["Think of the mean.", "It is 0.75."]
explanation = "It went to {after.version0}."
"""
TASK = """kind = "task"
lab = "shrink"
free = ["lambda"]
question = "Get under 0.6."
goal = ["now.version0 < 0.6"]
solution = { lambda = 30 }
explanation = "Now it is {after.version0:.2f}."
"""
NUMBER = """kind = "number"
lab = "shrink"
panes = [1]
question = "What is p?"
answer = "after.version0"
tolerance = "5%"
"""
WRITE = 'kind = "write"\nlab = "shrink"\nquestion = "Why?"\n'


@pytest.fixture
def at_step(opened, tmp_path):
    def open_it(step, **options):
        (path := tmp_path / "lesson.toml").write_text(f"format = 2\n[[step]]\n{step}")
        return opened(read_lesson(str(path)), **options)

    return open_it


def last_answer():
    return Store().latest("lesson").answers[-1]


@pytest.mark.parametrize("size", [(60, 18), (80, 24), (160, 45)])
def test_a_prediction_shows_its_picture_and_hides_only_its_outcome(at_step, size):
    user = at_step(PREDICT, size=size)
    assert all(text in user.text for text in ("Version 0", "Where to?", "Estimate 0.67"))
    assert "Choose with" in user.press("enter")
    assert "keeps lambda fixed" in user.press("l")
    text = user.press("down", "down", "enter")
    assert all(
        part in text for part in ("You chose: Down", "The answer: Up", "to 0.75.", "Estimate 0.75")
    )
    assert "went to" not in user.press("L")  # its number has left the screen


def test_hidden_keeps_back_the_picture_and_the_meter(at_step):
    user = at_step(f"{PREDICT}hidden = true")
    assert "Version 0" not in user.text and "Estimate" not in user.text
    assert "Right: Up" in user.press("down", "enter") and "Version 0" in user.text


def test_hints_come_one_at_a_time_and_are_counted(at_step):
    user = at_step(PREDICT)
    assert "the mean." in user.press(".") and "It is 0.75" not in user.text
    assert "It is 0.75" in user.press(".", ".")
    user.press("down", "enter")
    assert last_answer().hints == 2


def test_a_goal_is_checked_as_the_student_works_and_stays_met(at_step):
    user = at_step(TASK)
    assert "keeps n fixed" in user.press("N")
    assert "Goal met" not in user.press("L")
    assert "Goal met" in user.press("L", "L") and "Now it is 0.57" in user.text
    assert "was met, but is not now" in user.press("l")
    assert last_answer().settings == {"lambda": "10"}
    assert "Goal met" in at_step(TASK, resume=True).text


def test_a_student_who_is_stuck_sees_the_solution_and_wins_nothing(at_step):
    user = at_step(TASK)
    assert "Get under" in user.press("enter", "enter")  # one Enter too many costs nothing
    assert "One solution: lambda 30" in user.press("enter", "down", "enter")
    assert (last_answer().text, last_answer().settings) == ("Goal not met", {})


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ("0.667", "Right: 0.667"),
        ("0.64", "Close enough: 0.64. The answer is 0.6667."),
        ("67%", "Close enough"),
        ("0.63", "answer: 0.6667"),
        ("-0.67", "said: -0.67"),
    ],
)
def test_a_number_is_right_within_its_tolerance(at_step, typed, said):
    user = at_step(NUMBER)
    user.type_ahead(*typed, "enter")
    assert said in user.text


def test_words_are_not_taken_for_a_number(at_step):
    user = at_step(NUMBER)
    user.type_ahead("enter", *"half", "enter")
    assert "Type just a number" in user.text and not user.screen.course.answer


@pytest.mark.parametrize(
    ("typed", "meanings"),
    [("0,25", [0.25]), ("1,200", [1.2, 1200]), ("− 3", [-3]), ("5 %", [0.05, 5]), ("nan", [])],
)
def test_a_number_is_read_as_people_type_it(typed, meanings):
    assert readings(typed) == meanings


def test_a_written_answer_takes_every_sign_several_lines_and_corrections(at_step):
    user = at_step(WRITE)
    user.type_ahead("enter", *string.punctuation, "enter", *"qutx", "backspace", "left", "i", "end")
    user.type_ahead("enter", "enter")
    assert last_answer().text == f"{string.punctuation}\nquit" and not last_answer().draft


def test_a_question_can_follow_the_result(at_step):
    user = at_step(f'{WRITE}experiment = {{ lambda = 0 }}\nwhen = "after"')
    assert "Why?" not in user.text and user.settings.lam == 2
    assert "Why?" in user.press("enter") and user.settings.lam == 0


def test_words_that_do_not_fit_are_read_a_part_at_a_time(at_step):
    user = at_step(f'kind = "read"\nlab = "shrink"\ntext = "{"word " * 180} finis"')
    assert "finis" not in user.text and "finis" in user.press("enter")


def test_the_test_set_is_looked_at_once_even_after_a_fresh_start(opened):
    course = read_lesson()
    index = [step.kind for step in course.steps].index("challenge")
    user = opened(course, index=index)
    assert "test_error" not in user.screen.course.now.figures("now")
    assert "misses the goal" in user.press("enter", "down", "enter")
    assert "keeps lambda fixed" in user.press("L")
    assert "misses the goal" in opened(course, index=index).text


@pytest.mark.parametrize(
    ("formula", "value"),
    [
        ("1 + 2 * now.a.-1 - 6 / 3", 7),
        ("now.a.min + now.a.count + now.a.zeros", 4),
        ("now.rows.b.x", 2),
        ("1 / now.a.0", None),
        ("now.none + 1", None),
    ],
)
def test_a_formula(formula, value):
    run = {"a": [0, 9, 4], "rows": [{"name": "b", "x": 2}], "none": None}
    assert evaluate(formula, lambda name: run) == value
