import re
from decimal import Decimal
from itertools import product

import numpy as np
import pytest

from engine.labs import find_lab
from tuiapp.drawing.inks import Look
from tuiapp.drawing.text import plain, spans
from tuiapp.printout import as_text
from tuiapp.views.common.reliability import reliability_sentence
from tuiapp.views.common.words import error_figure
from tuiapp.views.regularize import VIEW, bayes, weights_sentence


def words(lab, **settings):
    return " ".join(as_text(lab, find_lab(lab).result(**settings)).split())


def test_shrink_fills_in_the_closed_forms_and_all_seven_answers():
    text = words("shrink")
    assert "= (2x0.5 + 3)/(2 + 4) = 0.6667" in text
    assert "as if 8 more values, each 0.5" in text
    assert "Learn1 settles at 0.5335" in text
    assert all(figure in text for figure in ("0.625", "0.7071", "0.5499", "weighted median"))


@pytest.mark.parametrize("rate, named", [(1.5, "Learn1 diverges:"), (1e6, "Both diverge:")])
def test_shrink_names_divergence(rate, named):
    assert named in words("shrink", rate=rate)


def test_values_that_are_not_chances_leave_one_question_open():
    assert "The log loss needs the values" in words("shrink", values="3,5,10")


def test_regularize_names_overfitting_and_both_terms_of_the_objective():
    run = find_lab("regularize").result(lam=0.01)
    text = " ".join(as_text("regularize", run).split())
    assert "Overfit: " in text and "Ridge(alpha=0.01)" in text
    assert f"loss {run.point.loss_term:.3g} + penalty {run.point.penalty_term:.3g}" in text


def test_l1s_zeros_are_counted():
    assert "Exactly 0: 12 of 12 weights" in words("regularize", penalty="l1", lam=1000)


def test_classes_get_a_reliability_plot():
    text = words("regularize", data="circle")
    assert "Reliability" in text and "sure of its answer" in text


def test_one_key_tries_each_rule_and_lambda_steps_on_from_its_choice(opened):
    user = opened("regularize")
    for rule in ("cv", "one-se", "evidence", "cv"):
        user.press("j")
        assert user.run.rule == rule
    chosen = user.run.point.lam
    user.press("L")
    assert chosen < user.run.point.lam <= 10 * chosen


def scene_of(**settings):
    run = find_lab("regularize").result(folds=2, **settings)
    return VIEW.result_scene(run, Look(), 78, 18)


def figures(text):
    return [
        float(each.replace(",", "")) for each in re.findall(r"\b\d[\d,]*\.?\d*(?:e-?\d+)?", text)
    ]


CASES = [
    {"lam": lam, "penalty": penalty, "seed": seed, "data": data}
    for seed, (lam, penalty) in enumerate([(0, "l2"), (0.3, "l2"), (0.3, "l1"), (30, "elastic")])
    for data in ("sine", "bits")
]


@pytest.mark.parametrize("settings", CASES, ids=str)
def test_the_weights_sentence_counts_and_measures_the_weights(settings):
    scene = scene_of(**settings)
    text, found = plain(weights_sentence(scene)), scene.run.results()
    now, free = np.abs([*found["weights"].values()]), np.abs([*found["path"]["weights"].values()])
    said = figures(text)
    assert said[0] == pytest.approx(now.max(), rel=0.006)
    if settings["lam"]:
        assert said[1] == pytest.approx(free[:, 0].max(), rel=0.006)
        assert ("none exactly" in text) == (settings["penalty"] == "l2")
        assert now.all() if "none exactly" in text else said[3:] == [sum(now == 0), len(now)]


@pytest.mark.parametrize("settings", [*CASES, {"n": 3000, "lam": 1}], ids=str)
def test_bayes_rule_multiplies_out_and_the_shortest_message_is_the_shortest(settings):
    scene = scene_of(**settings)
    run, rows = scene.run, [plain(line).split() for line in bayes.bayes_rule(scene).lines]
    totals = run.bits("data") + run.bits("model")
    lam, least = figures(plain(bayes.sentence(scene)))
    assert (lam, least) == pytest.approx(
        (run.curve("lam")[totals.argmin()], totals.min()), rel=0.006
    )
    if run.point.lam:
        own = [figures(row[-2 if run.point.lam != lam else -1])[0] for row in rows[1:3]]
        bits = run.point.bits
        assert own == pytest.approx([bits.data_bits, bits.model_bits], rel=0.006, abs=0.06)
    likelihood, prior, both = (-float(Decimal(row[-1]).ln()) / np.log(2) for row in rows[6:9])
    data, model, total = (figures(row[-1])[0] for row in rows[1:4])
    assert (likelihood, prior, both) == pytest.approx((data, model, total), abs=0.6)
    assert likelihood + prior == pytest.approx(both, abs=0.2) and total == pytest.approx(
        least, abs=0.6
    )


def test_the_reliability_sentence_names_a_gap_only_where_there_is_one():
    heads = set()
    for seed, lam in product(range(4), (0, 2, 30)):
        run = scene_of(data="bits", n=120, noise=0.05, degree=2, lam=lam, seed=seed).run
        text = plain(reliability_sentence(run.point.confidence.held_out))
        (sure, rows, right), head = figures(text), re.search(r"(\w+):", text)[1]
        assert (rows, right) == pytest.approx((120, 100 * (1 - run.point.cv)), abs=0.51)
        gaps = {"overconfident": (2, 100), "underconfident": (-100, -2)}.get(head, (-10, 10))
        assert gaps[0] < sure - right < gaps[1]
        heads.add(head)
    assert len(heads) == 3


def test_the_miss_is_shaded_and_lambda_shrinks_it(opened):
    def shaded():
        return sum(
            len(span.text) for span in spans(user.panes[0].picture.lines) if "lost" in span.ink
        )

    areas = []
    user = opened("regularize")
    assert (
        "y = sin(πx)" in user.text
        and f"true {error_figure(user.run.point.true, False)}" in user.text
    )
    for seed in range(5):
        user.change(seed=seed, lam=0)
        before = shaded()
        user.change(lam=0.1)
        areas.append((before, shaded()))
    wiggly, smooth = np.mean(areas, 0)
    assert smooth < wiggly / 2


@pytest.mark.parametrize("settings", [{}, {"data": "circle", "n": 1500, "degree": 2, "folds": 2}])
def test_an_example_is_added_and_removed_and_the_fit_answers(opened, settings):
    user = opened("regularize", at="Edit", lam=0.1, **settings)
    before, extent = user.run.point.loss_term, user.run.extent.X
    user.press("up", "up", "+")
    assert len(user.settings.edits) == 1 and user.run.point.loss_term > before
    assert np.array_equal(user.run.extent.X, extent)
    user.press("-")
    assert user.settings.edits == () and user.run.point.loss_term == before
