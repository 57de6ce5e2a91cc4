import re

import numpy as np
import pytest

from engine.labs.report import LAB
from tests.engine import planted, traps
from tuiapp.printout import as_text
from tuiapp.saving.formats import as_html


@pytest.fixture
def leaky():
    table = traps.honest(np.random.default_rng(0), 100)
    return traps.with_column(table, "after", table["y"])


@pytest.fixture
def rare(tmp_path):
    table = traps.honest(np.random.default_rng(0), 600, shift=4)
    return {"data": traps.write(tmp_path / "rare.csv", table), "only": "linear"}


def opening(run):
    return " ".join(as_text("report", run).split("\n\n")[0].split())


def test_text_opens_with_one_sentence_that_holds_the_whole_answer():
    run = LAB.result(only="tree")
    assert ". " not in opening(run) and opening(run).endswith("real signal.")
    for figure in (*run.outcome.estimate, run.baseline_error):
        assert f"{figure:.3f}" in opening(run)


def test_a_numbers_headline_is_in_its_own_units(tmp_path):
    table = traps.honest_numbers(np.random.default_rng(0))
    path = traps.write(tmp_path / "t.csv", table | {"y": 70_000 * table["y"]})
    text = as_text("report", run := LAB.result(data=path, only="linear"))
    assert f"an RMSE of {round(run.outcome.estimate.error**0.5, -2):,.0f}" in opening(run)
    assert not re.search(r"\de\d", text)


def test_a_rare_classs_headline_counts_catches_and_false_alarms(rare):
    run = LAB.result(**rare)
    (_, false), (missed, caught) = run.outcome.confusion
    assert f"catches {caught} of {caught + missed} in class yes" in opening(run)
    assert f"{false / (false + caught):.0%} of its alarms are false" in opening(run)


def test_the_headline_says_when_nothing_beats_the_mean(tmp_path):
    path = traps.write(tmp_path / "t.csv", traps.numeric_noise(np.random.default_rng(0)))
    run = LAB.result(data=path, only="linear,forest")
    assert opening(run).startswith("Nothing clearly beats always guessing the mean")
    assert run.reliance == () and "relies on none" in as_text("report", run)


@pytest.mark.parametrize(("key", "setting"), [("i", "ignore"), ("!", "trust")])
def test_one_key_deals_with_a_suspected_column(opened, tmp_path, leaky, key, setting):
    user = opened("report", data=traps.write(tmp_path / "table.csv", leaky), only="linear")
    assert "! leak: 'after'" in user.text and "i fix leak" in user.text
    assert "leak" not in user.press(key)
    assert getattr(user.settings, setting) == ("after",)


@pytest.mark.parametrize(("key", "setting"), [("i", "in_order"), ("!", "any_order")])
def test_one_key_deals_with_the_order_of_the_rows(opened, tmp_path, key, setting):
    table = planted.walks(150)(np.random.default_rng(0))
    user = opened("report", data=traps.write(tmp_path / "table.csv", table), only="linear")
    assert user.run.both_ways[0].sentence in user.sentence
    assert "leak" not in user.press(key) and getattr(user.settings, setting)


def test_the_headline_names_what_the_result_hangs_on_and_no_check_clears_it(tmp_path):
    table = planted.line(3, 0.2, spread=0.25)(np.random.default_rng(0))
    run = LAB.result(data=traps.write(tmp_path / "t.csv", table), only="linear")
    without = f"{run.lean.error_without**0.5:.3g}"
    assert f"hangs on x1: without it the RMSE is about {without}. Is it known" in opening(run)
    assert "real signal" in opening(run) and "Looked for, and not" in as_text("report", run)


def test_the_threshold_moves_with_the_arrows_or_a_click_and_enter_uses_it(opened, rare):
    user = opened("report", at="Chances", **rare)

    def shown():
        return [float(x) for x in re.search(r"of (\S+) catches (\d+)", user.sentence).groups()]

    assert shown() == [0.5, user.run.outcome.alarms.caught]
    user.press("right", "right")
    assert shown()[0] == 0.48
    user.click((34, 8))
    threshold, caught = shown()
    assert threshold < 0.3 and caught > user.run.outcome.alarms.caught
    user.press("enter")
    assert (user.settings.threshold, user.run.outcome.alarms.caught) == (threshold, caught)


def test_a_column_is_selected_by_key_or_click_and_its_effect_is_drawn(opened, rare):
    user = opened("report", at="Why", **rare)
    assert "Effect of x1" in user.text and user.sentence.startswith("Without x1, the PR-AUC")
    assert "Effect of x2" in user.press("down")
    assert "Effect of x1" in user.click((2, 3))


def test_the_page_is_for_a_reader_who_has_never_heard_of_lambda(rare):
    run = LAB.result(**rare)
    page = as_html("report", LAB.defaults.changed(rare), run)
    assert "lambda" not in page.casefold() and "DejaVu" not in page  # nothing is drawn in cells
    assert page.index("catches") < page.index("What to do next") < page.index("<table")
    assert page.count("<table") >= 5 and page.count('class="chart"') >= 5


@pytest.mark.parametrize("make", [traps.honest, traps.honest_numbers])
def test_every_page_draws_at_every_stage_of_a_run(opened, tmp_path, make):
    table = traps.with_column(make(np.random.default_rng(0), 40), "day", traps.days(40))
    path = traps.write(tmp_path / "table.csv", table)
    settings = {"data": path, "only": "linear", "time": "day", "predict": path}
    stages = {
        (len(run.entries), bool(run.new_rows), run.reliance is None, bool(run.curve)): run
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
    tabs = user.resize(80, 24).split("\n")[-1]
    assert all(f"{page.tab}  " in tabs for page in user.session.viewpoint.pages)
