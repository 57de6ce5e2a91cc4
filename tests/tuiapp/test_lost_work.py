"""Nothing that a user has made is destroyed, exposed or left out."""

import json
import os
import shutil
import stat
import subprocess
import threading

import pytest
from click.testing import CliRunner

from engine.errors import InputError
from tests.terminal import COMMAND
from tuiapp.cli import main
from tuiapp.lessons.reading import read_lesson
from tuiapp.saving.files import write_file
from tuiapp.saving.state import Store

TABLE = "x,y\n" + "".join(f"{i * 7 % 23},{'ab'[i * 7 % 23 > 11]}\n" for i in range(40))
LESSON = """
title = "Week 5"
[[step]]
title = "One"
lab = "coin"
question = "Why is it wrong every time?"
[[step]]
title = "Two"
lab = "data"
settings = { data = "t.csv" }
experiment = { data = "u.csv" }
question = "How many rows are there?"
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    (folder := tmp_path / "week5").mkdir()
    for name, text in [("t.csv", TABLE), ("u.csv", TABLE + "1,a\n"), ("lesson.toml", LESSON)]:
        (folder / name).write_text(text)
    monkeypatch.chdir(folder)
    return folder


def run(line):
    return CliRunner().invoke(main, line.split(), catch_exceptions=False)


def shell(line):
    line = line.replace("overfit-tui", COMMAND)
    return subprocess.run(["bash", "-c", line], capture_output=True, text=True)


@pytest.mark.parametrize(
    "line",
    [
        "overfit-tui data - --csv t.csv --overwrite < t.csv",
        "cat t.csv | overfit-tui data - --html t.csv --overwrite",
        "tail -9 t.csv | cut -d, -f1,2 | gzip | overfit-tui data - --csv t.csv --overwrite",
        "(read; overfit-tui data - --csv t.csv --overwrite) < t.csv",
        "overfit-tui data <(cat t.csv) --csv t.csv --overwrite",
        "ln -s t.csv link; overfit-tui data link --csv t.csv --overwrite",
        "overfit-tui report t.csv --predict u.csv --csv u.csv --overwrite",
        "overfit-tui faces . --csv t.csv --overwrite",
        "overfit-tui lesson lesson.toml --html lesson.toml --overwrite",
        "overfit-tui lesson lesson.toml --html t.csv --overwrite",
        "overfit-tui lesson lesson.toml --html u.csv --overwrite",
    ],
)
def test_overwrite_spares_every_input(folder, line):
    before = {path: path.read_bytes() for path in folder.iterdir()}
    done = shell(line)
    assert done.returncode == 2 and "is an input" in done.stderr
    assert {path: path.read_bytes() for path in before} == before


def test_overwrite_replaces_a_file_that_is_not_what_was_piped_in(folder):
    line = "cat t.csv | overfit-tui data - --csv old.csv --html old.html --overwrite"
    assert shell(f"echo old > old.csv; {line} && {line}").returncode == 0
    assert "role" in (folder / "old.csv").read_text()


def test_a_table_sent_to_standard_output_joins_what_is_there(folder):
    assert shell("echo old > log; overfit-tui coin --csv /dev/stdout --json >> log").returncode == 0
    first, second, *_, last = (folder / "log").read_text().splitlines()
    assert first == "old" and "," in second and json.loads(last)["lab"] == "coin"


def test_a_private_file_stays_private_and_a_link_stays_a_link(folder):
    (folder / "u.csv").chmod(0o600)
    (folder / "link").symlink_to("u.csv")
    assert run("coin --csv link --overwrite").exit_code == 0
    assert stat.S_IMODE((folder / "u.csv").stat().st_mode) == 0o600
    assert (folder / "link").is_symlink() and "x,y" not in (folder / "u.csv").read_text()


def test_a_pipe_is_written_to_and_not_replaced(folder):
    os.mkfifo(pipe := folder / "pipe")
    received = []
    (reader := threading.Thread(target=lambda: received.append(pipe.read_text()))).start()
    assert run("coin --csv pipe --overwrite").exit_code == 0
    reader.join()
    assert pipe.is_fifo() and "," in received[0]


@pytest.mark.parametrize("path", ["nowhere/out.csv", "t.csv/out.csv", "/proc/out.csv", "x" * 300])
def test_an_unwritable_path_is_found_before_the_run(monkeypatch, path):
    monkeypatch.setattr("tuiapp.launch._run_to_end", pytest.fail)
    result = run(f"coin --csv {path}")
    assert result.exit_code == 2 and "Cannot write" in result.stderr


def test_a_full_disk_leaves_the_old_file_and_no_draft(folder, monkeypatch):
    def fail_part_way(path, *_):
        path.write_text("ha")
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("pathlib.Path.write_bytes", fail_part_way)
    with pytest.raises(InputError, match="No space left"):
        write_file(folder / "t.csv", "new", overwrite=True)
    assert (folder / "t.csv").read_text() == TABLE and len(os.listdir(folder)) == 3


@pytest.mark.parametrize(
    ("line", "code"),
    [("coin >&-", 2), ("coin >/dev/full", 2), ("--help >/dev/full", 2), ("coin 2>&- <&-", 0)],
)
def test_a_closed_or_full_stream_gives_no_traceback(line, code):
    done = shell(f"overfit-tui {line}")
    assert done.returncode == code and len(done.stderr.splitlines()) == bool(code)


def answer(user, text):
    user.press("enter", *text, "enter")
    return user


def hand_in(folder):
    page = folder / "page.html"
    assert run(f"lesson {folder}/lesson.toml --html {page} --overwrite").exit_code == 0
    return page.read_text().partition("The answers as data")[0]


def test_answers_follow_a_lesson_whose_folder_moves(opened, folder):
    answer(opened(read_lesson("lesson.toml")), "luck")
    moved = folder.rename(folder.with_name("elsewhere"))
    assert "name its new place" in run("--resume").stderr
    assert "1 of 2 steps" in hand_in(moved) and "luck" in hand_in(moved)


def test_answers_follow_a_corrected_copy_though_another_lesson_takes_the_old_path(opened, folder):
    answer(opened(read_lesson("lesson.toml")), "luck")
    copy = shutil.copytree(folder, folder.with_name("archive"))
    (copy / "lesson.toml").write_text(f"# corrected{LESSON}")
    next_week = LESSON.replace("Week 5", "Week 6").replace("Why is it wrong every time", "Name one")
    (folder / "lesson.toml").write_text(next_week)
    assert "1 of 2 steps" in hand_in(copy) and "0 of 2 steps" in hand_in(folder)


def test_keys_that_arrive_together_are_typed_in_order(opened):
    user = opened(read_lesson("lesson.toml"))
    user.type_ahead("enter", *"it risse", "backspace", "backspace", *"es a lot", "enter")
    assert Store().latest("lesson").answers[0].text == "it rises a lot"


def test_another_lesson_does_not_get_them(opened, folder):
    answer(opened(read_lesson("lesson.toml")), "luck")
    (other := folder.with_name("week6")).mkdir()
    (other / "lesson.toml").write_text(LESSON.partition('[[step]]\ntitle = "Two"')[0])
    assert "luck" not in hand_in(other)


@pytest.mark.parametrize(
    ("edits", "answered"),
    [
        ({'"One"': '"The coin"'}, 1),
        ({"every time": "each time"}, 1),
        ({'"One"': '"Two"', 'title = "Two"\nlab = "data"': 'title = "One"\nlab = "data"'}, 1),
        ({"Why is it wrong every time": "Explain the score"}, 1),
        ({'"One"': '"The coin"', "every time": "every single time"}, 1),
        ({"Why is it wrong every time": "Name a colour", '"One"': '"Colours"'}, 0),
    ],
)
def test_answers_outlast_edits_to_the_lesson(opened, folder, edits, answered):
    answer(opened(read_lesson("lesson.toml")), "luck")
    text = LESSON
    for old, new in edits.items():
        text = text.replace(old, new)
    (folder / "lesson.toml").write_text(text)
    head, first, second, *strays = hand_in(folder).split("<h2>")
    assert f"{answered} of 2 steps" in head and "luck" not in second
    assert "luck" in (first if answered else strays[0])


def test_an_answer_stays_with_its_step_when_another_asked_the_same(opened, folder):
    twice = LESSON.replace("How many rows are there", "Why is it wrong every time")
    (folder / "lesson.toml").write_text(twice)
    answer(opened(read_lesson("lesson.toml")), "luck")
    (folder / "lesson.toml").write_text(twice.replace("Why is it wrong every time", "Explain", 1))
    _, first, second = hand_in(folder).split("<h2>")
    assert "luck" in first and "luck" not in second


def test_answers_of_format_1_outlast_a_move_and_a_new_title(folder, state_folder):
    answers = {title: {"prediction": f"was {title}", "settings": {}} for title in ("One", "Gone")}
    saved = {"format": 1, "lab": "coin", "settings": {}, "place": "", "theme": "dark"}
    saved |= {"lesson": "/no/longer/lesson.toml", "step": "One", "answers": answers}
    state_folder.mkdir()
    (state_folder / "old.json").write_text(json.dumps(saved))
    assert all(text in hand_in(folder) for text in ("1 of 2 steps", "was One", "was Gone"))


def test_two_copies_and_a_fresh_start_hand_in_everything_and_the_newest_stands(opened, folder):
    lesson = read_lesson("lesson.toml")
    older = answer(opened(lesson), "first thought")
    answer(opened(lesson), "second thought")
    older.press("enter")
    answer(older, "forty")
    fresh = opened(lesson)
    fresh.hand_in()
    page = next(folder.glob("answers-*.html")).read_text()
    assert "2 of 2 steps" in page and "Answer: <b>forty" in page
    assert "Answer: <b>second thought" in page and "earlier answer: <b>first" in page


def test_a_half_typed_answer_outlasts_escape_and_a_dropped_line(opened, folder):
    lesson = read_lesson("lesson.toml")
    user = opened(lesson)
    assert "half an idea" in user.press("enter", *"half an", "escape", "enter", *" idea")
    assert "half an idea" in opened(lesson, resume=True).press("enter")
    assert "0 of 2 steps" in hand_in(folder) and "half an idea" in hand_in(folder)


def test_a_hand_in_that_cannot_be_written_leaves_the_app_open(opened, folder, monkeypatch):
    def disk_is_full(path, text):
        raise InputError("No space left on device.")

    user = answer(opened(read_lesson("lesson.toml")), "luck")
    assert "Cannot write" in user.press("m", "end", "enter", "down", *"no/page", "enter")
    user.press("escape")
    with monkeypatch.context() as patched:
        patched.setattr("tuiapp.screens.lesson.write_file", disk_is_full)
        user.hand_in()
    assert "No space left" in user.text and user.app.return_code is None
    user.hand_in()
    assert "luck" in next(folder.glob("answers-*.html")).read_text() and user.app.return_code == 0


def test_quitting_says_how_to_go_on_and_only_a_start_that_is_used_moves_the_place(opened, folder):
    def quit_after(*keys):
        user = opened(lesson)
        for key in [*keys, "q"]:
            user.type_ahead(key)
        return user.app.return_value

    lesson = read_lesson("lesson.toml")
    opened(lesson, index=1).type_ahead("q")
    line = f"overfit-tui lesson {folder / 'lesson.toml'} --resume"
    assert quit_after() == f"To go on from step 2: {line}"
    assert opened(lesson, resume=True).screen.course.index == 1
    assert quit_after("enter", "x", "enter") == f"To go on from step 1: {line}"
