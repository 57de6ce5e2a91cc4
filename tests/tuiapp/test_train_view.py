"""The first minute: what the opening lab shows, and that it is so."""

import re
import shlex

import numpy as np
import pytest
from click.testing import CliRunner

from engine.data.worlds import flipped
from engine.labs.train import LAB
from tuiapp.cli import main
from tuiapp.drawing.dots import is_dots
from tuiapp.drawing.text import plain, spans
from tuiapp.saving.formats import as_json
from tuiapp.views.common.view import Scene
from tuiapp.views.train.curves import loss_curves
from tuiapp.views.train.units import unit_table


def test_the_opening_run_overfits_and_one_key_cures_it_in_nine_seeds_of_ten():
    def true(run):
        return run.scores.true

    climbs, gains = [], []
    for seed in range(20):
        run = LAB.result(seed=seed, folds=2)
        knobs = run.settings.knobs()
        turned = {k: knobs[k].turn(vars(run.settings)[k], True, run.stops[k]) for k in ("lam", "n")}
        cured = [LAB.result(seed=seed, folds=2, **{k: value}) for k, value in turned.items()]
        climbs.append(true(run)[-1] - true(run).min())
        gains.append([true(run)[-1] - true(each)[-1] for each in cured])
    assert np.mean(np.array(climbs) >= 0.04) >= 0.9
    assert (np.mean(np.array(gains) >= 0.02, axis=0) >= 0.9).all()


@pytest.mark.parametrize("seed", range(4))
def test_the_rise_spans_rows_and_the_figures_are_those_at_the_cursor(opened, seed):
    user = opened(seed=seed, folds=2)
    text, scores = user.press("end", "left"), user.run.scores
    for name in ("train", "validation", "true"):
        assert f"{name} {getattr(scores, name)[-2]:.3f}" in text
    climb = scores.true[-2] - scores.true.min()
    inks = [{span.ink for span in spans(line)} for line in user.panes[0].picture.lines]
    assert sum(any("lost" in ink for ink in line) for line in inks) >= climb // 0.04
    assert sum(any("validation" in ink for ink in line) for line in inks) >= 3


def test_the_flipped_labels_are_marked_and_seen_to_be_learned(opened):
    user = opened()
    noisy = flipped(user.run.sample.world, user.run.sample.train)

    def learned():
        return int(re.search(rf"(\d+) of {noisy.sum()} memorised", user.text)[1])

    assert "majority of inputs 1-3" in user.press("end")
    marked = [plain(line)[1:9] for line in user.panes[1].picture.lines[:] if plain(line)[0] == "!"]
    assert marked == ["".join(f"{bit:.0f}" for bit in x) for x in user.run.sample.train.X[noisy]]
    strip = spans(user.panes[2].picture.header[0])[1:]
    assert [span.ink == "flipped" for span in strip] == noisy.tolist()
    overfitted = learned()
    user.press("L")
    assert learned() < noisy.sum() / 2 < overfitted


def test_the_map_of_bits_counts_the_inputs_on_the_wrong_side(opened):
    user = opened()
    wrong = 256 - int(re.search(r"rule on (\d+) of 256", user.press("end", "2"))[1])
    assert user.run.scores.true[-1] == pytest.approx(0.15 + 0.7 * wrong / 256)


def test_the_true_boundary_of_the_circle_is_drawn_where_it_is(opened):
    user = opened(data="circle", steps=20, at="Regions")
    chart = user.panes[0].picture.lines
    drawn = [
        chart.point_at(column, row)
        for row, line in enumerate(chart)
        for column, character in enumerate(plain(line))
        if is_dots(character)
    ]
    assert len(drawn) > 40 and np.allclose(np.hypot(*np.array(drawn).T), 0.798, atol=0.1)


def test_weights_are_seen_to_grow_to_shrink_under_l2_and_to_vanish_under_l1(opened):
    def ink():
        text = plain(user.panes[0].picture.lines)
        return sum((ord(each) - 0x2800).bit_count() for each in text if is_dots(each))

    user = opened(at="Network", folds=2)
    at_start = ink()
    assert "exactly 0" not in user.press("end")
    overfitted = ink()
    user.press("L")
    assert max(at_start, ink()) < overfitted / 2
    user.press("P")
    zeros = sum((layer == 0).sum() for layer in user.run.networks[-1].weights)
    assert zeros > 5 and f"{zeros} of 36 are exactly 0" in user.sentence


@pytest.mark.parametrize("settings", [{}, {"data": "sine", "layers": 2}, {"activation": "relu"}])
def test_the_opened_unit_adds_up_to_its_value_in_the_network(opened, settings):
    user = opened(at="Network", steps=30, folds=2, **settings)
    for key in ("end", "down", "u"):
        user.press(key)
        hidden = user.run.encode(user.at["step"], user.run.sample.train)[0]
        said = float(plain(user.panes[1].picture.legend).split("= ")[-1])
        assert said == pytest.approx(hidden[user.at["example"], user.at["unit"]], abs=0.006)


def test_keys_edit_a_point_and_the_command_reproduces_the_result(opened):
    user = opened(data="xor", steps=30, folds=2, at="Edit")
    drawn = user.run.sample.train
    user.press("up", "up", "+")
    data = user.run.sample.train
    assert len(data) == len(drawn) + 1 and data.X[-1, 1] > 0
    user.press("*", "right", "/")
    moved = user.run.sample.train
    assert moved.y[-1] != data.y[-1] and moved.X[-1, 0] > data.X[-1, 0]
    user.press("home", "-", "c")
    assert len(user.run.sample.train) == len(drawn)
    printed = CliRunner().invoke(main, [*shlex.split(user.app.clipboard)[1:], "--json"])
    assert printed.stdout.strip() == as_json("train", user.run)


def test_the_mouse_adds_moves_and_removes_a_point_on_a_curve(opened):
    user = opened(data="sine", steps=30, folds=2, at="Edit")
    left, top, *_ = user.panes[0].content_region
    user.click((left + 12, top + 4))
    (x, y), n = (user.run.sample.train.X[-1, 0], user.run.sample.train.y[-1]), user.run.settings.n
    assert len(user.run.sample.train) == n + 1 and x < 0 < y
    user.drag((left + 12, top + 4), (left + 38, top + 12))
    assert user.run.sample.train.X[-1, 0] > 0 > user.run.sample.train.y[-1]
    user.drag((left + 38, top + 12), (left + 1, top + 12))
    assert user.settings.edits == ()


def last_scene(**changes):
    run = LAB.result(steps=20, **changes)
    return Scene(run, None, {"step": len(run.steps) - 1})


def test_every_row_of_a_long_table_shows_its_own_hidden_values():
    scene = last_scene(n=2100)
    by_input = {
        "".join(str(int(bit)) for bit in row["input"]): row["hidden"]
        for row in scene.run.results()["hidden"]
    }
    for line in unit_table(scene).lines:
        bits, hidden, _ = plain(line)[1:].split(" → ")
        assert [*map(float, hidden.split())] == pytest.approx(by_input[bits], abs=0.011)


def test_the_loss_plot_says_when_it_leaves_out_a_penalty():
    assert plain(loss_curves(last_scene(lam=0)).title) == "Loss"
    assert plain(loss_curves(last_scene(lam=1)).title) == "Loss without penalty"


def test_the_best_step_stays_where_it_is_when_the_cursor_goes_back_past_it(opened):
    def rule():
        return next(each.x for each in user.panes[0].picture.lines[0].source.rules if each.x)

    user = opened("train", steps=100)
    best = rule()
    user.go(step=2)
    assert rule() == best > user.run.steps[2]
