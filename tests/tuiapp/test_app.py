"""Keys, clicks and commands, on Textual's own driver."""

import csv
import gc
import json
import random
import shlex
from xml.etree import ElementTree

import pytest
from textual.strip import Strip

import engine
from engine.labs import LABS
from tests.tuiapp.user import User
from tuiapp.saving.state import Store


def test_a_knob_leaves_a_ghost_and_lower_case_turns_it_back(opened):
    user = opened(steps=20)
    assert "l/L lambda 0 " not in user.press("L")
    assert user.panes[0].scene.ghost.settings.lam == 0
    assert "lambda 0 " in user.press("l")
    assert "first stop of lambda" in user.press("l")


def test_all_panes_show_the_step_that_the_arrows_choose(opened):
    user = opened(steps=20, n=60)
    text = user.press("end", "left", "left")
    assert "step 18 of 20" in text and "Leave one out at step 18" in text
    text = user.press("tab", "tab", "left")
    assert "left out 59 of 60" in text and "/59 =" in text
    assert "at step 18" in user.press("N")


def test_space_pauses_resumes_and_plays_again(opened):
    user = opened(steps=20)
    playback = user.session.viewpoint.playback
    assert "paused" in user.press("space") and not playback.moving(["step"])
    assert "paused" not in user.press("space")
    playback.advance(["step"], seconds=1)
    assert 0 < user.at["step"] < 19
    assert "step 1 of 20" in user.press("end", "space") and playback.moving(["step"])


def test_zoom_scrolling_and_the_loss_key(opened):
    user = opened(steps=20)
    assert "log loss" in user.press("end", "y")
    text = user.press("tab", "z")
    assert "Hidden units" in text and "Leave one out" not in text and "z unzoom" in text
    assert user.press("down").split("\n")[3][:40] == text.split("\n")[4][:40]
    text = user.press("tab")
    assert "Leave one out" in text and "Hidden units" not in text
    assert "Hidden units" in user.press("escape")


def test_the_form_takes_exact_values_and_refuses_bad_ones(opened):
    user = opened(steps=20)
    assert "--lambda takes a number from 0" in user.press("=", *"-1", "enter")
    assert "lambda 0.25" in user.press("ctrl+u", *"0.25", "enter")
    assert user.run.settings.lam == 0.25


def test_a_refused_run_leaves_the_old_one_on_screen(opened):
    user = opened(steps=20, n=60, folds=40)
    run, text = user.run, user.press("n")
    assert "40 folds" in text and "n 60" in text and user.run is run
    assert "nowhere.csv" in user.press("o", *"nowhere.csv", "enter") and user.run is run


def test_an_opened_file_goes_along_to_the_next_lab(opened, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = "".join(f"{'ab'[i > 9]},{i * i}\n" for i in range(20))
    (tmp_path / "t.csv").write_text("y,x\n" + rows)
    user = opened(steps=20)
    assert "t.csv → y" in user.press("o", *"t.csv", "tab", "y", "enter")
    assert "Tree · t.csv → y" in user.choose("Go to tree")
    assert "Coin" in user.choose("Go to coin")
    assert "Train · t.csv → y" in user.choose("Go to train")


def test_a_world_comes_along_with_its_size_noise_and_seed(opened):
    user = opened(data="xor", steps=20, noise=0.2, seed=3)
    user.press("N")
    sample = user.run.sample.train
    for lab in ("coin", "data", "tree"):  # the first two cannot hold all of it
        user.act(lambda lab=lab: user.session.switch(lab))
    assert (user.run.sample.train.X == sample.X).all()
    assert (user.run.sample.train.y == sample.y).all()
    assert user.press("m", "end", "enter") and user.settings == user.session.experiment.lab.defaults


def test_a_lab_that_refuses_the_problem_opens_on_its_own_and_says_why(opened):
    user = opened(data="sine", steps=20)
    user.act(lambda: user.session.switch("faces"))
    assert user.settings.data == "drawn-faces"
    user = opened("data", data="playtennis")
    text = user.choose("Go to estimate")
    assert "Estimate" in text and "playtennis" in user.screen.notice


@pytest.mark.parametrize(
    ("lab", "problem"), [("tree", {"data": "sine"}), ("estimate", {"n": 3000})]
)
def test_the_problem_outlasts_a_lab_that_refuses_it(opened, lab, problem):
    user = opened(steps=5, folds=2, compute=User.first_snapshots, **problem)
    asked = user.run.settings
    user.act(lambda: user.session.switch(lab))
    assert user.session.experiment.lab.name == lab and user.screen.notice
    user.act(lambda: user.session.switch("train"))
    assert user.run.settings == asked


def test_keys_typed_ahead_build_on_each_other_and_edits_go_with_their_data(opened):
    user = opened(data="xor", steps=5, folds=2, at="Edit")
    user.type_ahead("-", "-", "-", "+", "right", "right", "+")
    data = user.run.sample.train
    assert len(data) == user.run.settings.n - 1 and data.X[-1, 0] > data.X[-2, 0]
    user.type_ahead("=", *"0.9", "backspace", "1", "enter", "H")
    assert user.settings.lam == 0.1 and user.settings.hidden
    user.change(data="sine")
    assert user.run.settings.data == "sine" and not user.settings.edits


def test_a_second_enter_in_the_palette_closes_nothing_else(opened):
    user = opened("coin")
    user.press(":", *"page")
    user.do(lambda: user.pilot.pause(0.3))
    user.type_ahead("enter", "enter")
    user.do(lambda: user.pilot.pause(0.1))
    assert user.app.screen is user.screen and user.app.return_code is None


def test_the_menu_starts_with_the_course_and_the_course_leads_back(opened):
    user = opened("coin")
    text = user.press("m")
    assert text.index("course") < text.index("See overfitting") < text.index("Is leave-one-out")
    assert "Lesson 1/" in user.press("home", "enter")
    assert "Lesson" not in user.press("m", "end", "up", "enter")
    assert "Coin" in user.text


def test_open_lists_the_built_in_data_and_browses_folders(opened, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "week [1]").mkdir()
    (tmp_path / "week [1]" / "t.csv").write_text("x,y\n1,a\n2,b\n3,a\n")
    user = opened("data")
    text = user.press("o")
    assert "inside the circle" in text and "week [1]/" in text
    assert "t.csv" in user.press("w", "e", "down", "enter")
    assert "3 rows" in user.press("down", "down", "enter")
    assert user.settings.data == "week [1]/t.csv"


def test_help_defines_the_words_that_are_on_the_screen(opened):
    user = opened(steps=20, size=(80, 60))
    user.press("?")
    here, others = str(user.app.screen.query_one("#text").render()).split("Other words")
    for term in ("training error", "validation error", "true error", "lambda", "e/m"):
        assert f"\n{term}  " in here
    assert "Σ P(x)" in here and "\npruning  " in others


def test_a_lab_is_found_as_it_was_left_so_looks_at_a_test_set_still_count(opened):
    user = opened("select", view="test", axis="leaf")
    user.press("enter")
    user.choose("Go to coin")
    assert "1 look" in user.choose("Go to select")


def test_the_palette_finds_labs_pages_settings_and_exports(opened, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    user = opened("coin")
    assert "With more and more flips" in user.choose("page bias")
    user.choose("set flips")
    assert "5 flips" in user.press(*"HHHTT", "enter")
    assert "Wrote" in user.choose("export json")
    assert json.loads((tmp_path / "overfit-coin.json").read_text())["settings"]["flips"] == "HHHTT"
    assert "Shrink" in user.choose("go to shrink")


def test_the_mouse_reaches_a_tab_a_knob_and_a_hint(opened):
    user = opened(steps=20, n=60)
    assert "n 60" not in user.click("n/N", right_by=2)
    assert "n 60" in user.click("n/N")
    user.click("L lambda 0", right_by=2)
    assert "lambda 2 " in user.press("2", "enter")
    user.click("Confidence")
    assert user.session.viewpoint.page.name == "Confidence"
    user.click("? help")
    assert "Keys in every lab" in user.click("Keys")
    assert "Keys in every lab" not in user.press("escape")


def test_a_click_on_a_curve_moves_the_cursor_to_that_step(opened):
    user = opened("encoder", steps=1000)
    view = user.panes[1]
    ticks = user.text.split("\n")[view.region.bottom - 2]
    user.click((ticks.index("500", view.region.x) + 1, view.region.y + 2))
    assert abs(user.run.steps[user.at["step"]] - 500) < 50
    assert "paused" in user.text and view.has_focus


def test_a_click_along_lambda_sets_it(opened):
    user = opened("regularize")
    region = user.panes[1].region
    user.click((region.right - 2, region.y + 3))
    assert user.settings.lam > user.run.points[-1].lam / 3


def test_a_click_selects_a_row_of_a_pane_that_has_been_scrolled_by_its_bar(opened, tmp_path):
    names = [f"column{i:02}" for i in range(40)]
    rows = (",".join(str(row * i % 7) for i in range(40)) for row in range(9))
    (tmp_path / "wide.csv").write_text("\n".join([",".join(names), *rows]))
    user = opened("data", data=str(tmp_path / "wide.csv"), target="column01")
    bar = user.panes[0].vertical_scrollbar.region
    assert "column02" not in user.click((bar.x, bar.bottom - 1))
    wanted = next(name for name in names[5:] if f" {name} " in user.text)
    user.click(wanted)
    assert names[user.at["column"]] == wanted


def test_drawing_changes_no_state_and_saves_nothing(opened, state_folder):
    user = opened("tree")
    user.press("right", "down")
    (saved,) = state_folder.iterdir()
    saved.unlink()
    before = user.screen.state(), user.at
    user.resize(160, 45)
    user.resize(80, 24)
    assert (user.screen.state(), user.at) == before and not saved.exists()


def test_the_command_says_where_the_screen_is_paused_and_claims_no_copy(opened):
    user = opened("encoder", steps=20)
    assert "Copied" not in user.press("end", "left", "c")
    *_, flag, place = shlex.split(user.app.clipboard)
    assert flag == "--at" and opened("encoder", steps=20, at=place).at == user.at


def test_exports_and_the_command_give_the_numbers_on_screen(opened, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    user = opened(steps=20, n=30)
    user.press("end", "c")
    assert user.app.clipboard == "overfit-tui train --n 30 --steps 20"
    for downs in (0, 0, 1, 2, 3):
        user.press("x", *["down"] * downs, "enter")
    expected = engine.run_lab("train", n=30, steps=20)
    assert json.loads((tmp_path / "overfit-train.json").read_text()) == expected
    rows = csv.DictReader((tmp_path / "overfit-train.csv").read_text().splitlines())
    assert [float(row["true"]) for row in rows] == expected["curves"]["true"]
    picture = "".join(ElementTree.parse("overfit-train-2.svg").getroot().itertext())
    assert "Hidden units" in picture and "lambda" in picture
    assert "<script" not in (tmp_path / "overfit-train.html").read_text()


def test_a_state_folder_that_cannot_be_written_gives_a_notice(opened, state_folder):
    state_folder.write_text("a file is in the way")
    user = opened("coin")
    assert "Cannot write" in user.text
    assert "With more and more flips" in user.press("2")


@pytest.mark.parametrize(("lab", "name"), [("tree", "xor"), ("data", "playtennis")])
def test_a_built_in_name_is_not_saved_as_a_folder(opened, tmp_path, monkeypatch, lab, name):
    monkeypatch.chdir(tmp_path)
    (tmp_path / name).mkdir()
    opened(lab, data=name)
    assert Store().latest(lab).settings.get("data", name) == name


@pytest.mark.parametrize("key", "m?=o:x")
def test_a_dialog_survives_a_tiny_window(opened, key):
    user = opened("coin")
    user.press(key)
    for size in [(4, 24), (1, 1), (80, 2), (40, 3), (7, 5)]:
        user.resize(*size)
        user.press("down", "pagedown", "a", "pagedown")
    assert "needs" in user.press("escape")
    assert "Predict each flip" in user.resize(80, 24)


@pytest.mark.parametrize("lab", LABS)
def test_random_keys_clicks_and_sizes_raise_nothing(opened, lab, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    draw = random.Random(lab)
    named = "space left right up down home end tab enter escape pageup pagedown"
    keys = [*"abcdefghijklnprstuvwyzABDEFGHIJKLNPRSTUVWY123456?=", *named.split() * 2]
    user = opened(lab, compute=User.first_snapshots)
    for _ in range(4):
        size = draw.randint(50, 200), draw.randint(15, 60)
        user.resize(*size)
        user.type_ahead(*draw.choices(keys, k=25), "escape")
        user.click((draw.randrange(size[0]), draw.randrange(size[1] - 1)))
    assert user.app.is_running and user.app.return_code is None


def test_pages_that_have_gone_leave_their_lines_behind_nowhere(opened):
    def lines_alive():
        gc.collect()
        return sum(type(each) is Strip for each in gc.get_objects())

    user = opened("coin")
    user.press(*"2121")
    before = lines_alive()
    user.press(*"21" * 5)
    assert lines_alive() - before < 50
