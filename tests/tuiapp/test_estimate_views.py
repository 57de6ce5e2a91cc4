"""What the coin, estimate and select labs say on screen."""

import re
from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from engine.labs import find_lab
from engine.labs.estimate import LAB as ESTIMATE
from engine.labs.select import LAB as SELECT
from tests.tuiapp.sentences import figures, said
from tuiapp.drawing.text import plain
from tuiapp.views.coin import verdicts
from tuiapp.views.common.view import Scene


def result(user, keys=""):
    return user.press(*keys, "end")


def test_the_coin_shows_its_trace_its_average_and_where_the_slide_is_wrong(opened):
    text = result(opened("coin"))
    assert text.count("✗") == 4
    assert "e/m = 4/4 = 1.000" in text
    assert "average e/m 0.500" in text and "HHTT HTHT HTTH THHT THTH TTHH" in text
    assert "slide is wrong" in text
    assert "0.021 too high" in result(opened("coin", flips="HTHTH", p=0.7), "2")


@pytest.mark.parametrize("p", [0, 0.1, 0.5, 0.7, 1])
@pytest.mark.parametrize("m", [2, 3, 6, 7])
def test_what_is_said_of_the_coin_agrees_with_trying_every_sequence(m, p):
    def wrong(flips, next_one):  # a tie is half an error
        return (1 - np.sign(2 * sum(flips) - len(flips)) * (2 * next_one - 1)) / 2

    def mean(of, size):
        every = product((0, 1), repeat=size)
        return sum(p ** sum(s) * (1 - p) ** (size - sum(s)) * of(s) for s in every)

    def loo(flips):
        return np.mean([wrong(flips[:i] + flips[i + 1 :], flips[i]) for i in range(m)])

    def true(flips):
        return p * wrong(flips, 1) + (1 - p) * wrong(flips, 0)

    run = find_lab("coin").result(flips="H" + "T" * (m - 1), p=p)
    expected = [loo((1,) + (0,) * (m - 1)), mean(loo, m), mean(true, m - 1)]
    assert figures(said("coin", run)) == pytest.approx(expected, abs=6e-4)
    words = plain(verdicts(Scene(run, None, {})).lines)
    assert ("too high" in words) == (mean(loo, m) - mean(true, m) > 1e-9)
    assert figures(words)[-1] == pytest.approx(mean(lambda s: abs(loo(s) - true(s)), m), abs=6e-4)


def test_a_long_sequence_keeps_its_own_count_of_heads_in_sight(opened):
    assert "▸ 300" in result(opened("coin", flips="HHT" * 150))


@pytest.mark.parametrize(
    ("key", "words"),
    [
        ("1", "optimistic"),
        ("2", "When validation first rises"),
        ("3", "Each way to divide 60 examples"),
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
    text = result(opened("select", view="map", axis="leaf"))
    assert text.count("◆") == 2  # the cell and the legend
    assert all(f" {level} " in text for level in (32, 16, 8, 5, 3, 2, 1))


def test_a_key_opens_the_test_set_and_the_screen_counts_the_looks(opened):
    user = opened("select", view="map", axis="leaf")
    sealed = result(user, ["enter"])
    assert "Sealed" in sealed and "test set: 0" in sealed
    assert "First look" in result(user, ["enter"] * 2)  # the same score again is no new look
    resealed = result(user, "N")
    assert "Sealed" in resealed and "1 look" in resealed
    assert "Look 2" in result(user, ["enter"])
    assert "2 looks" in result(user, "2")


@pytest.mark.parametrize("sides", [["group"], ["time"], ["group", "time"]])
def test_a_panel_of_people_over_days_has_every_page(opened, tmp_path, sides):
    rows = (f"{row % 7},p{row % 12},{row // 12},{'ab'[row % 7 > 3]}" for row in range(120))
    (path := tmp_path / "panel.csv").write_text("\n".join(["x,group,time,y", *rows]))
    user = opened("select", data=str(path), axis="leaf", samples=10, **{s: s for s in sides})
    assert ("on the others: 0." if len(sides) == 1 else "0 samples") in result(user)
    assert "(nested) it is 0." in " ".join(result(user, "2").split())
    assert ("forward in time" if "time" in sides else "by group") in result(user, "3")
    assert "First look" in result(user, ["enter"] * 2)


def test_the_model_key_passes_over_trees_when_the_target_is_a_number(opened):
    assert "model network" in result(opened("select", view="map", data="sine", steps=20), "A")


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
        assert f"? {sizes[best]:g} give the best" in text
        low, high = map(int, (re.findall(r"(\d+) to (\d+) are", text) or [(0, 0)])[0])
        close = true.T[(low <= sizes) & (sizes <= high)]
        assert not any(clearly(each - true[:, best]) for each in close)


def test_a_few_samples_are_not_judged(opened):
    text = result(opened("estimate", model="tree", samples=3))
    assert text.count("cannot tell") == 5 and "10 samples or more" in " ".join(text.split())


@pytest.mark.parametrize("size", [(80, 24), (160, 45)])
def test_the_sealed_page_is_the_same_whatever_the_answer(opened, size):
    user = opened("select", view="test", axis="leaf", size=size)
    sealed, run = user.text, user.run
    other = replace(run, search=replace(run.search, refitted=run.search.refitted + 0.4))
    assert user.receive(other) == sealed
    shown = user.press("enter")
    assert f"{run.true_error:.3f}" in shown and f"{user.run.seal.score.error:.3f}" in shown
    assert shown.count("✗") - 1 == round(user.run.seal.score.error * run.seal.rows)


def test_the_winner_is_called_lucky_just_where_the_samples_show_it():
    seen = set()
    for seed, case in enumerate([{"noise": 0.5}, {"noise": 0}, {"data": "sine"}]):
        run = SELECT.result(seed=seed, samples=20, model="network", steps=50, **case)
        for count in range(10, 21):
            text = said("select", run, sample=count - 1)
            lowest, nested = (run.estimates(name).misses[:count] for name in ("lowest", "nested"))
            seen.add(lucky := clearly(lowest) < 0)
            assert ("fair? No: " in text) == lucky
            assert ("maybe by luck" in text) == (clearly(nested) == 0)
            signs = [{"low": -1, "high": 1}[word] for word in re.findall(r"too (low|high)", text)]
            stated = np.multiply(figures(text) or [0, 0], signs)
            assert stated == pytest.approx([lowest.mean(), nested.mean()], abs=6e-4)
    assert seen == {True, False}
