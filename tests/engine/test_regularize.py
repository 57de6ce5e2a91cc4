import numpy as np
import pytest
from scipy import optimize, stats
from sklearn import linear_model, pipeline, preprocessing

from engine import InputError, Linear, cross_validate, run_lab
from engine.labs.regularize import LAB, leave_one_out, plan
from engine.labs.regularize.path import find_path
from engine.models.linear.approximate_loo import newton_steps
from engine.models.linear.description import Code, likeliest_lambda
from engine.models.penalty import Penalty
from tests.engine.test_linear import problem


@pytest.fixture
def on_file(tmp_path):
    def run(X, y, **settings):
        X, path = np.reshape(X, (len(y), -1)), tmp_path / "rows.csv"
        header = ",".join([*(f"x{i}" for i in range(X.shape[1])), "y"])
        np.savetxt(path, np.c_[X, y], "%.17g", ",", header=header, comments="")
        return run_lab("regularize", data=str(path), **settings)

    return run


def published(real_data, name, **settings):
    return run_lab("regularize", data=str(real_data / "published" / name), lam=0, **settings)


@pytest.mark.parametrize("folds", [None, 5])
def test_autos_published_leave_one_out_errors(real_data, folds):
    columns = {"target": "mpg", "features": "horsepower", "missing": "drop", "folds": folds}
    found = [published(real_data, "Auto.csv", degree=d, **columns) for d in range(1, 6)]
    expected = [24.23151, 19.24821, 19.33498, 19.42443, 19.03321]
    assert [each["loo_error"] for each in found] == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("no_scale", [False, True])
def test_longleys_certified_coefficients(real_data, no_scale):
    found = published(real_data, "longley.txt", target="y", no_scale=no_scale)
    certified = [-3482258.63459582, 15.0618722713733, -0.0358191792925910, -2.02022980381683]
    certified += [-1.03322686717359, -0.0511041056535807, 1829.15146461355]
    assert [found["intercept"], *found["coefficients"].values()] == pytest.approx(certified, 1e-10)


def test_diabetes_r_squared(real_data):
    found = published(real_data, "diabetes.data")
    y = np.loadtxt(real_data / "published/diabetes.data", skiprows=1)[:, -1]
    assert 1 - found["train_error"] / y.var() == pytest.approx(0.518, abs=5e-4)


@pytest.mark.parametrize("no_scale", [False, True])
@pytest.mark.parametrize("version", [0, 1])
@pytest.mark.parametrize("folds, method", [("loo", "refitting"), (5, "closed form")])
def test_a_typed_lambda_and_its_leave_one_out_are_exact(on_file, no_scale, version, folds, method):
    data, lam = problem(0, 25, 3), 1.2345
    data.X[3, 0] = 300  # a row that the closed form leaves to be refitted
    settings = {"no_scale": no_scale, "penalty_version": version, "folds": folds}
    found = on_file(data.X, data.y, lam=lam, **settings)

    def refitted(rows):
        scaler = preprocessing.StandardScaler(with_std=not no_scale)
        ridge = linear_model.Ridge(lam * len(rows) ** version)
        return pipeline.make_pipeline(scaler, ridge).fit(data.X[rows], data.y[rows]).predict(data.X)

    misses = [refitted(np.delete(np.arange(25), i))[i] - data.y[i] for i in range(25)]
    assert found["loo_error"] == pytest.approx(np.square(misses).mean(), 1e-9)
    assert found["loo_method"] == method
    fitted = found["intercept"] + data.X @ [*found["coefficients"].values()]
    assert fitted == pytest.approx(refitted(np.arange(25)))


@pytest.mark.parametrize(
    ("classes", "settings"),
    [
        (2, {"lam": 0}),
        (2, {"lam": 2, "loss": "squared"}),
        (3, {"lam": 0.01, "penalty_version": 1}),
        (3, {"lam": 2, "penalty": "l1"}),
        (0, {"lam": 2, "degree": 2}),
        (0, {"lam": 20, "penalty": "elastic", "prior_mean": 0.1}),
    ],
)
def test_an_approximate_leave_one_out_is_close_and_says_so(on_file, monkeypatch, classes, settings):
    data = problem(1, 150, 6, classes)
    exact = on_file(data.X, data.y, folds=5, **settings)
    assert exact["loo_method"] == "refitting" and "approximation" not in str(exact["notes"])
    monkeypatch.setattr(plan, "quick_refits", lambda *_: 10)
    found = on_file(data.X, data.y, folds=5, **settings)
    assert found["loo_method"] == "approximation"
    assert "approximation: 10 of 150 rows were refitted" in found["notes"][-1]
    assert found["loo_error"] == pytest.approx(exact["loo_error"], rel=0.005)
    assert found["loo_error"] > 1.03 * found["train_error"]


def test_one_newton_step_is_exact_for_ridge_on_a_fixed_design():
    data, model = problem(2, 30, 4), Linear(lam=3, scale=False)
    refitted = cross_validate(model, data.X, data.y, cv="loo").predictions[0]
    assert newton_steps(model, data, model.fit(data)).predictions == pytest.approx(refitted)


@pytest.mark.parametrize("rows", [500, 2000, 8000])
def test_the_work_of_leave_one_out_does_not_grow_with_the_rows(on_file, monkeypatch, rows):
    refitted, data = [], problem(0, rows, 20, classes=2)

    def counting(model, data, requests):
        for test, fold in requests:
            refitted.append(len(fold.train))
            yield test, np.zeros((1, 1, 1, 2))

    monkeypatch.setattr(leave_one_out, "predict_each", counting)
    assert on_file(data.X, data.y)["loo_error"] is not None
    assert 200_000 < sum(refitted) < 700_000


def test_leave_one_group_out_is_withheld_rather_than_faked(on_file, monkeypatch):
    data = problem(1, 200, 3, classes=2)
    X, settings = np.c_[np.arange(200) // 2, data.X], {"lam": 1, "folds": 5, "group": "x0"}
    assert on_file(X, data.y, **settings)["loo_method"] == "refitting"
    monkeypatch.setattr(plan, "quick_refits", lambda *_: 10)
    found = on_file(X, data.y, **settings)
    assert found["loo_error"] is None and "5 folds" in found["notes"][-1]


def test_the_default_overfits_and_lambda_cures_it():
    cured = []
    for seed in range(20):
        start = LAB.result(seed=seed)
        assert start.verdict.kind == "overfit"
        later = [LAB.result(seed=seed, lam=lam) for lam in start.stops["lam"][1:8]]
        cured.append(min(run.point.true for run in later) < start.point.true / 2)
    assert np.mean(cured) >= 0.9


def test_products_learn_xor_and_the_circle():
    for world in ("xor", "circle"):
        line, curved = (
            np.mean(
                [LAB.result(data=world, degree=d, seed=s, folds=2).point.true for s in range(8)]
            )
            for d in (1, 2)
        )
        assert curved < 0.2 and line > 0.4


def test_the_products_that_are_left_out_are_named(on_file):
    data = problem(0, 60, 23)
    assert "Products of different inputs are left out" in str(
        on_file(data.X, data.y, degree=2)["notes"]
    )
    assert "Products" not in str(on_file(data.X[:, :3], data.y, degree=2)["notes"])


def test_turning_lambda_reuses_the_path_but_a_changed_file_does_not(on_file):
    LAB.result(seed=99)
    computed = find_path.cache_info().misses
    LAB.result(seed=99, lam=0.123)
    assert find_path.cache_info().misses == computed
    data = problem(2)
    before, after = on_file(data.X, data.y), on_file(data.X[:30], 2 * data.y[:30])
    assert (before["settings"]["n"], after["settings"]["n"]) == (40, 30)


@pytest.mark.parametrize("seed", range(3))
def test_the_rules_that_learn_lambda(seed):
    best, simple = (run_lab("regularize", lam=rule, seed=seed, n=60) for rule in ("cv", "one-se"))
    path, at = best["path"], best["path"]["lambda"].index(best["lambda"])
    assert best["cv_error"] <= min(path["cv"]) * 1.001
    assert simple["lambda"] >= best["lambda"] == best["settings"]["lambda"]
    assert simple["cv_error"] <= best["cv_error"] + path["cv_standard_error"][at]


def test_glmnets_spelling_of_the_rule_is_taken_too():
    ours, theirs = (run_lab("regularize", lam=rule) for rule in ("one-se", "1se"))
    assert ours["lambda"] == theirs["lambda"] == ours["learned_lambdas"]["1se"]
    assert theirs["lambda_rule"] == "1se" and LAB.result(lam="1se").next_rule == "evidence"


def test_evidence_maximises_the_marginal_likelihood():
    data = problem(3, 30, 6)
    Z, y = centred = Linear().centred(data)
    contrasts = np.linalg.svd(np.ones((1, 30)))[2][1:]  # which the bias cannot touch
    Z, y = contrasts @ Z, contrasts @ y

    def surprise(logs):
        noise, lam = np.exp(logs)
        return -stats.multivariate_normal(cov=noise * (np.eye(29) + Z @ Z.T / lam)).logpdf(y)

    best = np.exp(optimize.minimize(surprise, [0, 0], method="Nelder-Mead", tol=1e-9).x[1])
    assert likeliest_lambda(Linear(), *centred) == pytest.approx(best, 1e-3)
    assert likeliest_lambda(Linear(penalty_version=1), *centred) == pytest.approx(best / 30, 1e-3)


def test_bits_are_the_surprise_under_the_prior_that_lambda_stands_for():
    code, w, misses = (
        Code(noise=0.5, targets=2, precisions=np.full(2, 0.01)),
        np.array([0.3, -1]),
        [0.2, 0.9],
    )
    ridge, lasso = (code.describe(0.85, w, 2, Penalty(kind, 0.1)) for kind in ("l2", "l1"))
    assert ridge.gaussian**2 == pytest.approx(0.5**2 / 2)  # λ = σ²/τ²
    assert ridge.data_bits == pytest.approx(-np.log2(stats.norm(0, 0.5).pdf(misses) * 0.5).sum())
    for bits, prior in [
        (ridge.model_bits, stats.norm(0.1, ridge.gaussian)),
        (lasso.model_bits, stats.laplace(0.1, lasso.laplace)),
    ]:
        assert bits == pytest.approx(-np.log2(prior.pdf(w) * 0.01).sum(), 1e-3)


def test_the_shortest_message_is_near_the_likeliest_lambda():
    for seed in range(5):
        run = LAB.result(seed=seed, n=120, degree=5)
        shortest = run.points[run.bits("total").argmin()].lam
        assert shortest == pytest.approx(run.learned["evidence"], rel=0.3)


def test_less_lambda_brings_overconfidence():
    gaps = []
    for seed in range(8):
        found = [run_lab("regularize", data="circle", seed=seed, lam=lam) for lam in (0, 1)]
        sure = [each["reliability"] for each in found]
        gaps.append([each["mean_confidence"] - each["mean_accuracy"] for each in sure])
    free, penalised = np.mean(gaps, 0)
    assert free > 0.08 and penalised < 0.02


def test_awkward_tables_are_answered_and_explained(on_file):
    data, years = problem(5, 12, 30), np.arange(1960, 2020)
    wave, few = np.sin(years / 7), data.X[:, :2]
    for found, cause in [
        (on_file(data.X, data.y), "12 rows cannot settle 30 weights"),
        (on_file(np.c_[few, 2 * few[:, 0]], data.y), "(x0, x2)"),
        (on_file(few, few[:, 0] > np.median(few[:, 0])), "can be separated"),
        (on_file(years, wave, degree=15), "digits cancel"),
        (on_file(years, wave, degree=15, no_scale=True), "were standardised"),
    ]:
        assert cause in " ".join(found["notes"])
        figures = [found["intercept"], found["loo_error"], *found["coefficients"].values()]
        assert None not in figures
    with pytest.raises(InputError, match="--no-scale"):
        on_file(years, wave, degree=15, no_scale=True, lam=1)


@pytest.mark.parametrize(
    "settings, cause",
    [
        ({"loss": "log"}, "for classes"),
        ({"lam": "evidence", "penalty": "l1"}, "--lambda cv"),
        ({"folds": 50}, "folds"),
        ({"data": "vowels", "n": 1_000_000, "degree": 30}, "too many"),
    ],
)
def test_bad_input_names_its_cause(settings, cause):
    with pytest.raises(InputError, match=cause):
        run_lab("regularize", **settings)
