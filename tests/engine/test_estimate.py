import numpy as np
import pytest

from engine import InputError, Linear, cross_validate, run_lab
from engine.data.worlds import WORLDS
from engine.labs.common.simulation import Estimates
from engine.labs.estimate import LAB


def errors_from_zero(figure):
    return figure["mean"] / figure["standard_error"]


@pytest.mark.parametrize(
    "settings",
    [
        {"model": "network", "n": 15, "steps": 100},
        {"model": "linear", "seed": 1},
        {"model": "tree", "seed": 2},
        {"model": "linear", "data": "sine", "lam": 0.1},
    ],
)
def test_training_error_is_optimistic_and_held_out_errors_are_not(settings):
    result = run_lab("estimate", **settings)
    bias = {name: e["bias"] / e["standard_error"] for name, e in result["estimators"].items()}
    assert bias["train"] < -5
    assert abs(bias["test"]) < 3
    assert abs(errors_from_zero(result["figures"]["loo_bias_m_minus_1"])) < 3
    assert result["estimators"]["loo"]["coverage"] >= 0.9


def test_leave_one_out_is_pessimistic_for_m_where_a_row_matters():
    result = run_lab("estimate", model="linear", lam=1, n=6, noise=0, samples=3000, folds=2)
    assert abs(errors_from_zero(result["figures"]["loo_bias_m_minus_1"])) < 3
    assert result["estimators"]["loo"]["verdict"] == "pessimistic"
    assert result["estimators"]["kfold"]["bias"] > result["estimators"]["loo"]["bias"]


def test_each_sample_scores_as_it_would_alone():
    run = LAB.result(data="sine", model="linear", lam=0.5, samples=6)
    data = WORLDS["sine"].sample(30, 0, stream=3 * 5)
    alone = cross_validate(Linear(3, lam=0.5), data.X, data.y, cv="loo")
    assert run.estimator("loo").estimated[5] == pytest.approx(alone.errors[0])


def test_more_samples_begin_with_the_same_ones():
    few, many = (LAB.result(model="tree", samples=count) for count in (7, 30))
    assert many.first(7).results() == few.results()


def test_the_first_rise_stops_too_soon_and_averaged_folds_do_best():
    result = run_lab("estimate", view="stopping", samples=100)
    true = {rule: figure["mean"] for rule, figure in result["figures"].items()}
    assert true["oracle"] < true["folds"] < true["lowest"] < min(true["first_rise"], true["end"])
    assert result["stops"]["first_rise"] < result["stops"]["lowest"]


def test_training_rows_lower_the_error_and_validation_rows_the_noise():
    curves = run_lab("estimate", view="split", model="tree")["curves"]
    assert (np.diff(curves["best_true"]) > 0).all()
    assert curves["miss"][0] > 2 * curves["miss"][-1]
    assert min(curves["true"]) < min(curves["true"][0], curves["true"][-1])


def test_doubling_the_training_set_raises_training_error_and_lowers_the_best_true_error():
    figures = run_lab("estimate", view="double-train", samples=100)["figures"]
    assert errors_from_zero(figures["train_change"]) > 3
    assert errors_from_zero(figures["best_change"]) < -3


def test_doubling_the_validation_set_divides_only_its_noise():
    figures = run_lab("estimate", view="double-validation", model="tree", samples=1000)["figures"]
    ratio = figures["noise_before"]["mean"] / figures["noise_after"]["mean"]
    assert ratio == pytest.approx(2**0.5, abs=0.12)
    assert abs(errors_from_zero(figures["mean_change"])) < 3
    assert errors_from_zero(figures["optimism_change"]) < -3


def test_only_a_third_set_scored_once_is_unbiased():
    found = run_lab("estimate", view="unbiased", samples=200)["estimators"]
    assert {name for name in found if found[name]["verdict"] != "optimistic"} == {"test"}
    assert found["test"]["verdict"] == "no clear bias"


def test_one_wild_sample_is_not_taken_for_a_lack_of_bias():
    assert Estimates(np.zeros(50), np.array([1000] + [0.1] * 49)).verdict == "cannot tell"


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"data": "table.csv"}, "built-in world"),
        ({"data": "sine", "model": "tree"}, "predicts classes"),
        ({"n": 8, "folds": 9}, "Too few rows"),
    ],
)
def test_bad_settings_are_refused_before_the_first_picture(settings, message):
    with pytest.raises(InputError, match=message):
        next(LAB.run(LAB.defaults.changed(settings)))


@pytest.mark.parametrize("model", ["network", "linear"])
def test_the_penalty_knobs_reach_the_model(model):
    def error(**settings):
        found = run_lab("estimate", data="sine", model=model, samples=4, **settings)
        return found["estimators"]["train"]["mean"]

    figures = [error(lam=1), error(lam=1, penalty="l1"), error(lam=1, prior_mean=1)]
    assert len({*figures, error(lam=1, penalty_version=1), error(lam=1, no_scale=True)}) == 5


def test_a_tree_refuses_a_penalty_and_the_model_key_passes_over_it():
    with pytest.raises(InputError, match=r"no weights.*--prior-mean"):
        run_lab("estimate", model="tree", prior_mean=1)
    assert "tree" not in next(LAB.run(LAB.defaults.changed({"penalty": "l1"}))).stops["model"]


@pytest.mark.parametrize("hidden", [128, 1024])
def test_a_wide_network_learns_a_number_though_the_lab_has_no_rate(hidden):
    found = run_lab("estimate", data="sine", hidden=hidden, samples=3, view="unbiased")
    assert found["estimators"]["test"]["true"] < 0.25
    chosen = run_lab(
        "select", view="map", data="sine", axis="steps", hidden=hidden, steps=100, n=30
    )
    assert max(map(max, chosen["map"]["cv_error"])) < 2 and not chosen["notes"]
