import numpy as np
import pytest

from engine.labs.report import LAB
from tests.engine import traps
from tuiapp.printout import as_text


@pytest.fixture
def leaky():
    table = traps.honest(np.random.default_rng(0), 100)
    return traps.with_column(table, "after", table["y"])


def test_text_opens_with_one_sentence_that_holds_the_whole_answer():
    run = LAB.result(steps=300)
    opening = as_text("report", run).split("\n\n")[0].replace("\n", " ")
    assert ". " not in opening
    assert opening.endswith("real signal.")
    for figure in (*run.outcome.estimate, run.baseline_error):
        assert f"{figure:.1%}" in opening


@pytest.mark.parametrize(("key", "setting"), [("i", "ignore"), ("!", "trust")])
def test_one_key_deals_with_a_suspected_column(opened, tmp_path, leaky, key, setting):
    user = opened("report", data=traps.write(tmp_path / "table.csv", leaky), steps=20)
    assert "! leak: 'after'" in user.text and "i fix leak" in user.text
    assert "leak" not in user.press(key)
    assert getattr(user.settings, setting) == ("after",)


@pytest.mark.parametrize("make", [traps.honest, traps.honest_numbers])
def test_every_page_draws_at_every_stage_of_a_run(opened, tmp_path, make):
    table = traps.with_column(make(np.random.default_rng(0), 40), "day", traps.days(40))
    path = traps.write(tmp_path / "table.csv", table)
    settings = {"data": path, "steps": 20, "time": "day", "predict": path}
    stages = {
        (len(run.entries), bool(run.outcome), bool(run.new_rows), bool(run.curve)): run
        for run in LAB.run(LAB.defaults.changed(settings))
    }
    first, *later = stages.values()
    user = opened("report", size=(60, 18), compute=lambda *_: first, **settings)
    for run in later:
        user.receive(run)
        for digit in range(len(user.session.viewpoint.pages)):
            user.press(str(digit + 1))
            assert not user.overflowing
    assert "refitted on all 40 rows, predicts 40 more" in user.sentence
