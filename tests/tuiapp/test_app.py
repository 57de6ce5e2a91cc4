"""Keys, through Textual's Pilot."""

import asyncio
import csv
import json
import random
import shlex
from contextlib import asynccontextmanager, closing
from functools import wraps
from xml.etree import ElementTree

import pytest
from textual.events import Key

import engine
from engine.labs import LABS, find_lab
from tuiapp.app import OverfitApp
from tuiapp.drawing.inks import Look
from tuiapp.drawing.text import plain
from tuiapp.saving.state import Store
from tuiapp.screens.lab import LabScreen
from tuiapp.session import Session
from tuiapp.workbench import Workbench
from tuiapp.worker import Worker

_NAMES = {"?": "question_mark", "=": "equals_sign"}


class User:
    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app

    @property
    def session(self):
        return self.app.bench.session

    @property
    def text(self):
        return "\n".join(map(plain, self.app.lab_screen.surface.lines))

    async def press(self, *keys):
        """Press keys, and wait for the run that they ask for."""
        await self.pilot.press(*keys)
        async with asyncio.timeout(120):
            while self.session.busy:
                await asyncio.sleep(0.02)
        await self.pilot.pause(0.15)


@asynccontextmanager
async def using(lab="train", **settings):
    with closing(Worker()) as worker:
        session = Session(lab, find_lab(lab).defaults.changed(settings), Look())
        async with OverfitApp(LabScreen(Workbench(session, worker), Store())).run_test() as pilot:
            user = User(pilot)
            await user.press()
            yield user


def asynchronous(test):
    return wraps(test)(lambda **fixtures: asyncio.run(test(**fixtures)))


@asynchronous
async def test_a_knob_leaves_a_ghost_and_lower_case_turns_it_back():
    async with using() as user:
        await user.press("L")
        assert "lambda 0.3" in user.text and user.session.ghost.settings.lam == 0
        await user.press("l")
        assert "lambda 0 " in user.text
        await user.press("l")
        assert "first stop of lambda" in user.text


@asynchronous
async def test_all_panes_show_the_step_that_the_arrows_choose():
    async with using(steps=20) as user:
        await user.press("end", "left", "left")
        assert "step 18 of 20" in user.text and "Leave one out at step 18" in user.text
        await user.press("tab", "tab", "left")
        assert "example 59 of 60" in user.text and "/59 =" in user.text
        await user.press("N")
        assert "at step 18" in user.text


@asynchronous
async def test_space_pauses_resumes_and_plays_again():
    async with using() as user:
        await user.press("home", "space")
        assert user.session.playing
        await user.press("space")
        assert "paused" in user.text and not user.session.playing
        await user.press("end", "space")
        assert user.session.playing and "step 1000 of" not in user.text


@asynchronous
async def test_zoom_scrolling_and_the_loss_key():
    async with using(steps=20) as user:
        await user.press("end", "y")
        assert "log loss" in user.text
        await user.press("tab", "z")
        assert "Hidden units" in user.text and "Leave one out" not in user.text
        top = user.text.splitlines()[4]
        await user.press("down")
        assert user.text.splitlines()[3][:40] == top[:40]


@asynchronous
async def test_the_form_takes_exact_values_and_refuses_bad_ones():
    async with using(steps=20) as user:
        await user.press("=", *"-1", "enter")
        assert "a number from 0" in str(user.app.screen.query_one("#advice").render())
        await user.press("ctrl+u", *"0.25", "enter")
        assert "lambda 0.25" in user.text and user.session.run.settings.lam == 0.25


@asynchronous
async def test_a_refused_run_leaves_the_old_one_on_screen():
    async with using(steps=20, folds=40) as user:
        run = user.session.run
        await user.press("n")
        assert "40 folds" in user.text and "n 60" in user.text and user.session.run is run
        await user.press("o", *"nowhere.csv", "enter")
        assert "nowhere.csv" in user.text and user.session.run is run


@asynchronous
async def test_an_opened_file_goes_along_to_the_next_lab(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "t.csv").write_text(
        "y,x\n" + "".join(f"{'ab'[i > 9]},{i * i}\n" for i in range(20))
    )
    async with using(steps=20) as user:
        await user.press("o", *"t.csv", "down", "y", "enter")
        assert "t.csv → y" in user.text
        await user.press("m", *["down"] * list(LABS).index("tree"), "enter")
        assert user.session.lab.name == "tree" and "t.csv → y" in user.text
        await user.press("m", "down", "enter")
        assert user.session.lab.name == "coin"
        await user.press("m", "home", "enter")
        assert "t.csv → y" in user.text and "Hidden units" in user.text


@asynchronous
async def test_a_lab_is_found_as_it_was_left_so_looks_at_a_test_set_still_count():
    async with using("select", view="test", steps=10) as user:
        await user.press("t")
        await user.press("m", "up", "up", "enter")
        await user.press("m", "down", "down", "enter")
        assert "1 look" in user.text


@asynchronous
async def test_the_command_says_where_the_screen_is_paused():
    async with using(steps=20) as user:
        await user.press("2", "end", "left", "c")
        assert user.app.clipboard.endswith("--steps 20 --at Confidence,step:19")
        again = Session("train", user.session.settings, Look(), user.session.place)
        again.receive(user.session.run)
        assert again.page.name == "Confidence" and again.scene().at["step"] == 18


@asynchronous
async def test_exports_and_the_command_give_the_numbers_on_screen(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    async with using(steps=20) as user:
        await user.press("N", "c")
        assert shlex.split(user.app.clipboard) == [
            "overfit-tui",
            "train",
            "--n",
            "120",
            "--steps",
            "20",
        ]
        for downs in (0, 0, 1, 2, 3):
            await user.press("x", *["down"] * downs, "enter")
    expected = engine.run_lab("train", n=120, steps=20)
    assert json.loads((tmp_path / "overfit-train.json").read_text()) == expected
    rows = csv.DictReader((tmp_path / "overfit-train.csv").read_text().splitlines())
    assert [float(row["true"]) for row in rows] == expected["curves"]["true"]
    assert "Hidden units" in "".join(ElementTree.parse("overfit-train-2.svg").getroot().itertext())
    assert "<script" not in (tmp_path / "overfit-train.html").read_text()


@asynchronous
async def test_a_state_folder_that_cannot_be_written_gives_a_notice(state_folder):
    state_folder.write_text("a file is in the way")
    async with using(steps=20) as user:
        assert "Cannot write" in user.text
        await user.press("N")
        assert "/120 =" in user.text


@pytest.mark.parametrize("lab", LABS)
@asynchronous
async def test_random_keys_and_resizes_raise_nothing(lab, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    draw = random.Random(lab)
    named = [
        "space",
        "left",
        "right",
        "up",
        "down",
        "home",
        "end",
        "tab",
        "enter",
        "escape",
        "pageup",
        "pagedown",
    ]
    keys = [*"abcdefghijklnprstuvwyzABDEFGHIJKLNPRSTUVWY123456789?=", *named * 2]
    async with using(lab) as user:
        for turn in range(250):
            if turn % 25 == 0:
                await user.pilot.resize_terminal(draw.randint(30, 200), draw.randint(10, 60))
            key = draw.choice(keys)
            user.app.post_message(Key(_NAMES.get(key, key), key if len(key) == 1 else None))
            await asyncio.sleep(0.004)
            if user.app.screen is not user.app.lab_screen and draw.random() < 0.3:
                await user.pilot.press("escape")
        assert user.app.is_running and user.app.return_code is None
