import pytest

from engine.labs import find_lab
from tuiapp.printout import as_text


def words(lab, **settings):
    return " ".join(as_text(lab, find_lab(lab).result(**settings)).split())


def test_shrink_fills_in_the_closed_forms_and_all_seven_answers():
    text = words("shrink")
    assert "= (2x0.5 + 3)/(2 + 4) = 0.666667" in text
    assert "as if 8 more values, each 0.5" in text
    assert "Learn1 settles at 0.533457" in text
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
