"""A graded lesson, and students who sit it at real terminals."""

import re
import subprocess

from tests.terminal import COMMAND, DOWN, Terminal

LESSON = """
format = 2
title = "Week 5"
graded = true

# The second choice is right.
[[step]]
kind = "predict"
title = "A penalty"
lab = "regularize"
experiment = { lambda = 1 }
question = "What will lambda 1 do to the training error?"
choices = ["Lower it", "Raise it", "Nothing"]
answer = 2
explanation = "It rose to {after.train_error}, as a penalty must make it."
claims = ["after.train_error > before.train_error"]

[[step]]
kind = "task"
title = "Small weights"
lab = "regularize"
free = ["lambda"]
question = "Keep every weight within 2 of zero. Lambda is {now.lambda}, so far."
goal = ["now.weights.max < 2", "now.weights.min > -2"]
solution = { lambda = 10 }
hints = ["Press L."]
points = 2

[[step]]
kind = "number"
title = "Your own sample"
lab = "regularize"
settings = { degree = 1 }
text = "The line's intercept is {now.intercept:.5f} here."
question = "What is twice that?"
answer = "2 * after.intercept"
tolerance = 0.0001
points = 4

[[step]]
kind = "write"
title = "Why"
lab = "coin"
question = "Why hold examples out?"
"""


def set_lesson(folder):
    """The instructor's file, and the students' copy."""
    (lesson := folder / "week5.toml").write_text(LESSON)
    (folder / "hand-ins").mkdir()
    copy = folder / "students.toml"
    subprocess.run([COMMAND, "lesson", lesson, "--students", copy], capture_output=True, check=True)
    return lesson, copy


def sit(copy, name, due):
    """Earn `due` points, from 0 to 7, and hand in. The line drops after the first answer."""
    folder = copy.parent
    account = {"XDG_STATE_HOME": str(folder / "accounts" / name)}
    with Terminal("lesson", copy, env=account) as terminal:
        terminal.wait_for("Your full name")
        terminal.type(f"{name}\r")
        terminal.wait_for("Raise it")
        terminal.type(DOWN * (2 if due & 1 else 1) + "\r")
        terminal.wait_for("answer is saved")
    with Terminal("lesson", copy, "--name", name, env=account) as terminal:
        terminal.wait_for("answer is saved")
        terminal.type("\r")
        terminal.wait_for("Lambda is 0, so far")
        if due & 2:
            terminal.type("L" * 10)
            terminal.wait_for("Goal met")
            terminal.type("\r")
        else:
            terminal.type("\r")
            terminal.wait_for("skip")
            terminal.type(DOWN * 2 + "\r")
        intercept = re.compile(r"intercept is (\S+\d) here")
        terminal.wait_for(intercept.search)
        number = 2 * float(intercept.search(terminal.text)[1]) + (0 if due & 4 else 0.01)
        terminal.type(f"\r{number:.5f}\r")
        terminal.wait_for("answer is saved")
        terminal.type("\r")
        terminal.wait_for("Why hold")
        terminal.type(f"\rTo be fair,\rsays {name}.\r\r")
        terminal.wait_for("enter hand in")
        terminal.type("\r")
        terminal.wait_for("named for you")
        terminal.type(f"{folder / 'hand-ins' / name}.html\r")
        assert terminal.exit_code() == 0
