"""What the coin, estimate and select labs say on screen."""

import re

import numpy as np
import pytest

from engine.labs.estimate import LAB as ESTIMATE
from tests.tuiapp.sentences import said


def result(user, keys=""):
    return user.press(*keys, "end")


def test_the_coin_shows_its_trace_its_average_and_where_the_slide_is_wrong(opened):
    text = result(opened("coin"))
    assert text.count("✗") == 4
    assert "e/m = 4/4 = 1" in text
    assert "average 0.5" in text
    assert "slide is wrong" in text
    assert "too high by 0.0212" in result(opened("coin", flips="HTHTH", p=0.7), "2")


def test_a_long_sequence_keeps_its_own_count_of_heads_in_sight(opened):
    assert "▸ 300" in result(opened("coin", flips="HHT" * 150))


@pytest.mark.parametrize(
    ("key", "words"),
    [
        ("1", "optimistic"),
        ("2", "At validation's first rise"),
        ("3", "Each way to divide 60 rows"),
        ("4", "the lowest true error falls by"),
        ("5", "typical miss is divided by"),
        ("6", "Test, used once"),
    ],
)
def test_each_digit_computes_and_answers_its_own_question(opened, key, words):
    text = result(opened("estimate", model="tree", samples=60), key)
    assert words in " ".join(text.split())
    assert "…" not in text


def test_the_map_marks_the_minimum_and_shows_every_level(opened):
    text = result(opened("select", axis="leaf"))
    assert text.count("◆") == 2  # the cell and the legend
    assert all(f" {level} " in text for level in (32, 16, 8, 5, 3, 2, 1))


def test_a_key_opens_the_test_set_and_the_screen_counts_the_looks(opened):
    user = opened("select", axis="leaf")
    sealed = result(user, ["enter"])
    assert "Sealed" in sealed and "0 looks" in sealed and "Test set " not in sealed
    assert "First look" in result(user, ["enter"] * 2)  # the same score again is no new look
    resealed = result(user, "N")
    assert "Sealed" in resealed and "1 look" in resealed
    assert "Look 2" in result(user, ["enter"])
    assert "2 looks" in result(user, "1")


@pytest.mark.parametrize("sides", [["group"], ["time"], ["group", "time"]])
def test_a_panel_of_people_over_days_has_every_page(opened, tmp_path, sides):
    rows = (f"{row % 7},p{row % 12},{row // 12},{'ab'[row % 7 > 3]}" for row in range(120))
    (path := tmp_path / "panel.csv").write_text("\n".join(["x,group,time,y", *rows]))
    user = opened("select", data=str(path), axis="leaf", **{side: side for side in sides})
    assert "Nested, it is" in " ".join(result(user).split())
    assert ("forward in time" if "time" in sides else "by group") in result(user, "2")
    assert "First look" in result(user, ["enter"] * 2)


def test_the_axis_key_passes_over_trees_when_the_target_is_a_number(opened):
    assert "axis steps" in result(opened("select", data="sine", steps=20), "A")


def clearly(values):
    """The sign of the mean, if that is three standard errors from zero."""
    clear = abs(values.mean()) > 3 * values.std(ddof=1) / len(values) ** 0.5 + 1e-12
    return np.sign(values.mean()) if clear else 0


def frames(view):
    """Runs cut short at several samples. Some learn nothing, so that the usual answer is wrong."""
    cases = [{}, {"lam": 1e6}, {"noise": 0.5}, {"data": "sine"}, {"data": "circle", "n": 8}]
    for seed, case in enumerate(cases):
        run = ESTIMATE.result(view=view, model="linear", samples=60, seed=seed, **{"n": 12} | case)
        yield from ((said("estimate", run, sample=n - 1), run.first(n)) for n in (10, 25, 60))


def test_a_bias_is_claimed_just_where_the_samples_show_one():
    names = {"train": "Training error", "test": "test error", "loo": "Leave-one-out"}
    seen = set()
    for text, run in frames("estimators"):
        for key, name in names.items():
            misses = np.subtract(*run.found.estimators[key][:, :2].T)
            claim = re.search(rf"{name} is ([\d.e,-]+) too (low|high)", text)
            seen.add((key, sign := clearly(misses)))
            assert (claim and claim[2]) == {0: None, -1: "low", 1: "high"}[sign]
            if claim:
                assert float(claim[1]) == pytest.approx(abs(misses.mean()), rel=0.01, abs=6e-4)
    assert {("train", -1), ("loo", 0)} <= seen


def test_rises_and_falls_are_those_of_the_samples():
    names, seen = {"train": "Training error", "best": "lowest true error"}, set()
    for text, run in frames("double-train"):
        for key, name in names.items():
            before, after = (run.found.figures[f"{key}_{when}"] for when in ("before", "after"))
            seen.add(word := {0: "shows no", 1: "rises", -1: "falls"}[clearly(after - before)])
            assert f"{name} {word}" in text
    assert len(seen) == 3


def test_no_division_that_is_called_close_is_clearly_worse():
    for text, run in frames("split"):
        true, sizes = run.found.curves["true"], run.stages
        best = true.mean(0).argmin()
        assert f"? {sizes[best]:g} validation rows give the best" in text
        low, high = map(int, (re.findall(r"(\d+) to (\d+) are", text) or [(0, 0)])[0])
        close = true.T[(low <= sizes) & (sizes <= high)]
        assert not any(clearly(each - true[:, best]) for each in close)


def test_a_few_samples_are_not_judged(opened):
    text = result(opened("estimate", model="tree", samples=3))
    assert text.count("cannot tell") == 5 and "10 samples or more" in " ".join(text.split())
