"""What the capacity lab says and draws, against its numbers."""

from dataclasses import replace

import numpy as np
import pytest

from engine.data.worlds import WORLDS
from engine.labs.capacity import LAB
from tests.tuiapp.sentences import figures, said
from tuiapp.drawing.areas import stacked
from tuiapp.drawing.inks import Look
from tuiapp.drawing.text import plain, wrap
from tuiapp.views.capacity import VIEW, words
from tuiapp.views.capacity.axes import Heights

SMALL = {"sizes": "0,1,3,4,8,19,200", "samples": 12, "folds": 2}


def test_each_size_is_judged_and_split_into_parts_as_its_numbers_say():
    heads = set()
    for seed, n in enumerate([20, 20, 20, 30, 240]):
        run = LAB.result(seed=seed, n=n, **SMALL | {"sizes": "0,1,2,3,4,5,8"})
        best = int(run.telling.argmin())
        for at, point in enumerate(run.points):
            verdict, parts = (said("capacity", run, page, size=at) for page in ("Size", "Variance"))
            is_worse = run.telling[at] * 0.9 >= run.telling[best]
            assert verdict.startswith("Overfit") == (is_worse and at > best)
            assert verdict.startswith("Underfit") == (is_worse and at < best)
            assert not is_worse or verdict.endswith(f"Press {'←' if at > best else '→'}.")
            head, extra = parts.split(":")[0], point.bias2 + point.variance
            assert (head == "Mostly noise") == (extra <= 0.25 * 0.09)
            assert head != "Mostly bias" or point.bias2 > max(2 * point.variance, 0.09)
            assert head != "Mostly variance" or point.variance > max(2 * point.bias2, 0.09)
            assert head != "A mix" or parts.endswith("bias.") == (point.bias2 > point.variance)
            is_wild = head == "Mostly variance" and point.true.mean() > 2 * np.median(point.true)
            assert ("Wild fits" in parts) == is_wild and len(wrap(parts, 78)) <= 2
            if extra < 9:
                expected = [point.bias2, point.variance, 0.09, point.true.mean()]
                assert figures(parts)[:4] == pytest.approx(expected, abs=6e-4)
                assert not is_wild or f"median is {np.median(point.true):.3g}." in parts
            heads.add(head)
    assert {"Mostly noise", "Mostly bias", "Mostly variance"} < heads


@pytest.mark.parametrize("turned", [{"lam": 0.3}, {"n": 60}, {"seed": 1}])
def test_a_turn_of_lambda_or_n_is_set_against_the_run_before(turned):
    before, run = LAB.result(**SMALL), LAB.result(**SMALL, **turned)
    scene = replace(VIEW.result_scene(run, Look()), ghost=before, at={"size": 1})
    text, old = plain(words.parts_sentence(scene)), before.points[1]
    was = f"the variance was {old.variance:.3f}, and bias² {old.bias2:.3f}."
    assert text.endswith(was) == ("seed" not in turned)
    assert len(wrap(text, 78)) <= 2


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("settings", "head", "far_side"),
    [
        ({}, "Double descent", "does not beat"),
        ({"sizes": "0,1,19,200"}, "Double descent", "which beats"),
        ({"lam": 0.1}, "No peak at lambda 0.1", "does not beat"),
        ({"sizes": "1,3,19"}, "No second descent", "does not beat"),
        ({"sizes": "1,3,8"}, "No double descent here", "Press n"),
    ],
)
def test_the_far_side_is_compared_with_the_first_minimum(settings, head, far_side, seed):
    run = LAB.result(seed=seed, **SMALL | settings)
    text, errors = said("capacity", run, "Descent"), run.results()["median_true"]
    assert text.startswith(head) and far_side in text and len(wrap(text, 78)) <= 2
    if run.descent:
        is_far = np.array(run.sizes) >= 19
        assert figures(text)[-1] == pytest.approx(errors[~is_far].min(), rel=0.01)


def test_a_file_has_a_double_descent_only_beyond_luck(tmp_path):
    def descent(rows, seed, **settings):
        sample, path = WORLDS["sine"].sample(rows, seed), tmp_path / f"{rows}-{seed}.csv"
        np.savetxt(path, np.c_[sample.X, sample.y], delimiter=",", header="x,y", comments="")
        run = LAB.result(data=str(path), samples=3, **settings)
        return said("capacity", run, "Descent").split(":")[0]

    assert [descent(14, seed) for seed in range(3)] == ["No clear second descent"] * 3
    assert [descent(100, seed, sizes="1,3,79,900") for seed in range(3)] == ["Double descent"] * 3


def test_a_huge_peak_leaves_half_of_the_height_to_the_rest():
    assert Heights(0.6, 1e11)([0.1, 0.3, 0.6, 1e11]) == pytest.approx([0.1, 0.3, 0.6, 1.2])


def test_stacked_areas_are_as_tall_as_their_layers():
    x, layers = np.arange(2.0), [np.array([2.0, 2]), np.array([1.0, 3])]
    rows = stacked(x, layers, ["a", "b"], Look(colours=0))(x, np.arange(5.5, 0, -1))
    assert ["".join(cell.text for cell in row) for row in rows] == [
        "  ",
        " :",
        " :",
        "::",
        "..",
        "..",
    ]


def test_an_empty_layer_is_not_drawn():
    x, layers = np.arange(2.0), [np.zeros(2), np.array([0.0, 2])]
    rows = stacked(x, layers, ["a", "b"], Look(colours=0))(x, np.array([1.0, 0]))
    assert ["".join(cell.text for cell in row) for row in rows] == [" :", " :"]


def test_the_arrows_and_the_mouse_move_the_size_and_a_changes_the_model(opened):
    user = opened("capacity", **SMALL | {"sizes": "1,3,4,8,19"})
    assert "Overfit" in user.text and "One sample: degree 8" in user.text
    assert "One sample: degree 4" in user.press("left")
    assert "Underfit" in user.click((6, 10)) and user.at["size"] == 0
    user.change(steps=20)
    assert "One sample: hidden" in user.press("A") and "descent" not in user.text


@pytest.mark.parametrize("data", ["bits", "vowels", "playtennis"])
def test_other_kinds_of_data_are_drawn(opened, data):
    user = opened("capacity", data=data, n=14, samples=3, sizes="1,2")
    for page in "23":
        assert "Fitting" not in user.press(page) and not user.overflowing
    assert ("bias²" in user.press("2")) == (data != "playtennis")
