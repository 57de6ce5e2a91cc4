import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine import InputError, run_lab
from engine.models.one_number import Objective, Procedure, best_lambda, expected_error

LECTURE = np.array([1.0, 1, 1, 0])


def shrink(**settings):
    return run_lab("shrink", **{"values": "1,1,1,0", "prior_mean": 0.5, "lam": 2} | settings)


def test_the_lectures_example():
    found = shrink(rate=0.1)
    figures = [found[name] for name in ("version0", "version1", "learn0", "learn1")]
    assert figures == pytest.approx([0.666667, 0.583333, 0.621148, 0.533457], abs=1e-6)


@pytest.mark.parametrize("settings", [{"values": "0,1,1,1"}, {"order": "reversed"}])
def test_the_order_moves_the_procedures_but_not_the_closed_forms(settings):
    found = shrink(**settings)
    assert [found["learn0"], found["learn1"]] == pytest.approx([0.666779, 0.602024], abs=1e-6)
    assert found["version0"] == pytest.approx(2 / 3)


def test_the_gap_shrinks_with_the_rate():
    found = shrink(rate=1e-6)
    assert [found["learn0"], found["learn1"]] == pytest.approx([2 / 3, 7 / 12], abs=1e-5)


def test_learn0s_prior_does_not_wash_out():
    found = shrink(values="1", n=1000, prior_mean=0)
    assert [found["learn0"], found["version0"]] == pytest.approx([0.8, 0.998], abs=5e-4)


@given(
    st.lists(st.integers(-5, 5), min_size=1, max_size=6),
    st.sampled_from([0, 0.5, 1, 4, 25]),
    st.sampled_from([0.1, 0.25, 0.7, 1, 1.6, 2.4]),
    st.sampled_from([0, 1]),
)
def test_the_literal_run_goes_where_the_theory_says(values, lam, rate, version):
    procedure, values = Procedure(version, 0.37, lam, rate), np.array(values, float)
    factor, goal = abs(procedure.factor(len(values))), procedure.settling_point(values)
    assert (goal is None) == (factor >= 1)
    end = procedure.trace(values, 400)[-1, -1, -1]
    if factor < 0.95:
        assert end == pytest.approx(goal, abs=1e-6)
    elif factor > 1.05:
        assert not abs(end) < 1e4


def test_divergence_is_named():
    found = shrink(rate=1.5)
    assert found["learn1"] is None and found["learn0"] is not None
    assert not found["procedures"]["learn1"]["converges"]
    assert any("Learn1 diverges" in note for note in found["notes"])


def test_the_seven_answers():
    answers = shrink(lambda1=0.5)["questions"]
    assert answers["out_of_the_sum"] == pytest.approx({"summed_lambda": 8, "estimate": 7 / 12})
    assert [*answers["more_data"].values()] == pytest.approx([2 / 6, 2 / 42, 2 / 3])
    assert answers["best_lambdas"] == pytest.approx({"version0": 3, "version1": 0.75})
    assert answers["when_each"]["lasting_bias"] == pytest.approx(0.75 - 7 / 12)
    assert answers["both"]["estimate"] == pytest.approx(0.625)
    expected = {"entropy": 0.66667, "l2": 0.70711, "logit": 0.54987}
    assert answers["log_loss"] == pytest.approx(expected, abs=1e-5)
    assert answers["l1"]["version0"] == 0.5
    assert shrink(lam=1, penalty="l1")["version0"] == 0.625


LOSSES = {
    "squared": lambda p, d: (p - d) ** 2,
    "absolute": lambda p, d: abs(p - d),
    "log": lambda p, d: -d * np.log(p) - (1 - d) * np.log(1 - p),
}
PENALTIES = {
    "l2": LOSSES["squared"],
    "l1": LOSSES["absolute"],
    "elastic": lambda p, m: (abs(p - m) + (p - m) ** 2) / 2,
    "entropy": LOSSES["log"],
    "logit": lambda p, m: np.log(p / (1 - p) * (1 - m) / m) ** 2,
}


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("penalty", PENALTIES)
def test_no_other_number_has_a_lower_objective(loss, penalty):
    random, grid = np.random.default_rng(0), np.linspace(0.001, 0.999, 999)
    if loss != "log" and penalty in ("entropy", "logit"):
        with pytest.raises(InputError, match="--loss log"):
            Objective(0.5, loss, penalty).minimum(LECTURE, 1)
        return
    for lam in (0, 0.3, 2, 3, 50):
        values, m = random.random(6), random.random()
        p = np.r_[Objective(m, loss, penalty).minimum(values, lam), grid]
        objective = LOSSES[loss](p, values[:, None]).sum(0) + lam * PENALTIES[penalty](p, m)
        assert objective[0] <= objective.min() + 1e-12


def test_the_absolute_loss_gives_a_weighted_median():
    median = Objective(0, "absolute", "l1")
    assert [median.minimum(np.array([3.0, 5, 100]), lam) for lam in (0, 2, 4)] == [5, 3, 0]


def test_the_best_version_0_lambda_is_the_same_at_any_n():
    lambdas = np.arange(1, 41) / 4
    for n in (5, 50):
        heads = np.random.default_rng(n).binomial(n, 0.7, (100_000, 1))
        simulated = np.square((lambdas * 0.5 + heads) / (lambdas + n) - 0.7).mean(0)
        assert simulated == pytest.approx(expected_error(0.2, 0.21, n, lambdas), rel=0.02)
        assert lambdas[simulated.argmin()] == pytest.approx(best_lambda(0.2, 0.21), abs=0.5)


def test_values_from_a_column_or_a_coin(tmp_path):
    path = tmp_path / "shots.csv"
    path.write_text("scored,metres\nyes,4\nyes,\nyes,8\nno,9\n")
    assert run_lab("shrink", data=str(path), target="Scored")["version0"] == pytest.approx(2 / 3)
    assert run_lab("shrink", data=str(path), lam=0)["version0"] == 7
    coin = run_lab("shrink", data="coin", p=0.9, n=5000)
    assert [coin["version0"], coin["version1"]] == pytest.approx([0.9, 1.9 / 3], abs=0.02)


@pytest.mark.parametrize(
    "settings, cause",
    [
        ({"values": "1,x"}, "--values"),
        ({"values": ","}, "at least one"),
        ({"values": "1,5", "loss": "log"}, "from 0 to 1"),
        ({"data": "coin"}, "one way"),
        ({"target": "y"}, "needs a file"),
        ({"n": 1000, "steps": 100_000}, "fewer steps"),
    ],
)
def test_bad_input_names_its_cause(settings, cause):
    with pytest.raises(InputError, match=cause):
        shrink(**settings)


def test_a_penalty_version_is_accepted_and_explained():
    found = shrink(penalty_version=1)
    assert (found["version0"], found["version1"]) == (shrink()["version0"], shrink()["version1"])
    assert "both versions" in found["notes"][0]
