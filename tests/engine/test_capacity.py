"""The capacity lab and its learners, against closed forms and scikit-learn."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.polynomial.legendre import legvander
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import scale
from sklearn.tree import DecisionTreeRegressor

from engine import run_lab
from engine.data.worlds import WORLDS
from engine.errors import InputError
from engine.evaluation.metrics import true_loss
from engine.labs.capacity.families import FAMILIES
from engine.models.bagging import Bagged
from engine.models.learner import Fold
from engine.models.least_norm import Legendre, RandomFeatures
from engine.models.linear import Linear
from engine.models.neighbours import Neighbours
from engine.models.regression_tree import RegressionTree
from engine.models.tree import Tree
from tests.engine.networks import problem, some_folds

TRAIN, TEST = np.arange(40), np.arange(40, 60)
LEARNERS = [
    Legendre(2),
    Legendre(9),
    RandomFeatures(50),
    Neighbours((1, 4)),
    RegressionTree((0, 2, 9)),
    Bagged(Linear(), 3),
]


def answers(learner, data, lam=0.0, train=TRAIN, test=TEST):
    (found,) = learner.predict_folds(data, [Fold(train, test, np.array([lam]))])
    return found[0]


def test_a_regression_tree_is_scikit_learn_s():
    for seed in range(5):
        data = problem("number", rows=60, inputs=3 if seed else 1, seed=seed)
        rows = TRAIN if seed else TEST  # of equally good inputs, each takes another
        found = answers(RegressionTree((1, 3, 6)), data, test=rows)[..., 0]
        for depth, ours in zip((1, 3, 6), found, strict=True):
            peer = DecisionTreeRegressor(max_depth=depth).fit(data.X[TRAIN], data.y[TRAIN])
            assert_allclose(ours, peer.predict(data.X[rows]))


def test_neighbours_are_scikit_learn_s():
    data = problem("four classes", rows=60)
    X = (data.X - data.X[TRAIN].mean(0)) / data.X[TRAIN].std(0)
    assert_allclose(X[TRAIN], scale(data.X[TRAIN]))
    for k, ours in zip((1, 7), answers(Neighbours((1, 7)), data), strict=True):
        peer = KNeighborsClassifier(k).fit(X[TRAIN], data.y[TRAIN])
        assert_allclose(ours, peer.predict_proba(X[TEST]))


def test_tied_neighbours_all_count_and_lambda_is_so_many_more():
    data = replace(problem("number", 5, 1), X=np.c_[[0, 0, 0, 9, 0.0]], y=np.r_[1, 2, 6, 11, 0.0])
    rows = {"train": np.arange(4), "test": np.array([4])}
    assert answers(Neighbours((1,)), data, **rows).item() == 3
    assert answers(Neighbours((1,)), data, lam=1, **rows).item() == (9 + 5) / 4


def test_a_legendre_fit_is_the_polynomial_of_least_squares():
    data = problem("number", rows=60, inputs=2)
    assert_allclose(answers(Legendre(3), data), answers(Linear(3), data), rtol=1e-8)


@pytest.mark.parametrize("lam", [0, 0.1])
def test_past_the_peak_it_is_the_shortest_fit(lam):
    data, train = WORLDS["sine"].sample(60, 0), np.arange(12)
    Z = legvander(data.X[:, 0], 80)[:, 1:]
    Z, mean = Z - Z[train].mean(0), data.y[train].mean()
    kernel = np.linalg.pinv(Z[train] @ Z[train].T + lam * np.eye(12), hermitian=True, rcond=1e-12)
    expected = Z[TEST] @ Z[train].T @ kernel @ (data.y[train] - mean) + mean
    found = answers(Legendre(80, scale=False), data, lam, train)
    assert_allclose(found.ravel(), expected, atol=1e-7)


@pytest.mark.parametrize("learner", LEARNERS, ids=repr)
def test_a_held_out_row_leaves_its_models_untouched(learner):
    data = problem("number", rows=33)
    data.X[3::7, 1] = np.nan
    changed = replace(data, X=data.X.copy(), y=data.y.copy())
    changed.X[0], changed.y[0] = 1e6, 1e9
    before, after = (list(learner.predict_folds(d, some_folds(data))) for d in (data, changed))
    assert_allclose(after[0][:, :, 1:], before[0][:, :, 1:], rtol=1e-9)
    assert not np.allclose(after[1], before[1])


@pytest.mark.parametrize("model", FAMILIES)
def test_the_parts_add_up_to_the_true_error(model):
    found = run_lab("capacity", model=model, sizes="1,3,7", samples=5, steps=30, lam=0.01)
    assert found["sizes"] == [1, 3, 7] and found["noise"] == pytest.approx(0.09)
    assert_allclose(np.add(found["bias2"], found["variance"]) + found["noise"], found["true"])


@pytest.mark.parametrize("name", ["bits", "vowels"])
def test_for_classes_they_add_up_to_the_brier_score(name):
    world, found = (
        WORLDS[name],
        run_lab("capacity", data=name, model="tree", sizes="1,4", samples=3, n=30),
    )
    trees = [Tree("id3", 0, depth=4).grow(world.sample(30, 0, stream)) for stream in range(3)]
    chances = np.array([tree.answer(world.population.X) for tree in trees])
    total = found["bias2"][1] + found["variance"][1] + found["noise"]
    assert total == pytest.approx(true_loss(world, chances, "squared").mean())
    assert found["true"][1] == pytest.approx(world.true_error(chances).mean())


def test_the_parts_match_the_closed_form_for_least_squares():
    # Given the inputs, the fit is H y: its mean is H f, and the noise adds σ² times H's squares.
    world, n, samples = WORLDS["sine"], 40, 400
    found = run_lab("capacity", sizes="1,3", n=n, samples=samples, folds=2)
    for at, degree in enumerate((1, 3)):
        xs = [world.sample(n, 0, stream).X[:, 0] for stream in range(samples)]
        everywhere = np.vander(world.population.X[:, 0], degree + 1)
        hats = [everywhere @ np.linalg.pinv(np.vander(x, degree + 1)) for x in xs]
        means = np.array([hat @ np.sin(np.pi * x) for hat, x in zip(hats, xs, strict=True)])
        variance = means.var(0).mean() + world.noise**2 * np.square(hats).sum(2).mean()
        assert found["variance"][at] == pytest.approx(variance, rel=0.15)
        bias2 = np.square(means.mean(0) - world.truth[:, 0]).mean()
        assert found["bias2"][at] == pytest.approx(bias2, rel=0.05)


@pytest.mark.parametrize("seed", range(10))
def test_the_opening_run_has_a_u_and_a_peak_that_lambda_removes(seed):
    options = {"sizes": "1,3,8,17,19,22,200", "samples": 30, "seed": seed, "folds": 2}
    free, held = (run_lab("capacity", lam=lam, **options) for lam in (0, 0.1))
    assert free["verdicts"][:3] == ["underfit", "fits", "overfit"]
    assert free["double_descent"]["peak"] == 19 and max(free["median_true"]) > 1e8
    assert free["median_true"][1] < free["median_true"][-1] < 0.25
    assert held["double_descent"]["peak"] is None and max(held["median_true"][1:]) < 0.25
    assert held["variance"][2] < free["variance"][2] / 2


def test_more_examples_cure_variance_and_not_bias():
    few, many = (run_lab("capacity", sizes="1,5", n=n, samples=40, folds=2) for n in (20, 240))
    assert many["variance"][1] < few["variance"][1] / 10
    assert many["bias2"][0] == pytest.approx(few["bias2"][0], rel=0.1)


def test_random_features_descend_twice_on_bits():
    options = {"model": "random-features", "n": 40, "sizes": "10,39,400", "folds": 2}
    assert run_lab("capacity", data="bits", samples=30, **options)["double_descent"]["peak"] == 39


def test_the_usual_degrees_run_through_the_peak_to_ten_times_n():
    sizes = FAMILIES["polynomial"](WORLDS["sine"].population, 30).sizes()
    assert {0, 1, 2, 3, 29} < set(sizes) and sizes[-1] == 300


@pytest.mark.parametrize("model", FAMILIES)
def test_a_file_has_intervals_and_a_variance_but_no_truth(tmp_path, model):
    sample, path = WORLDS["sine"].sample(60, 0), tmp_path / "t.csv"
    np.savetxt(path, np.c_[sample.X, sample.y], delimiter=",", header="x,y", comments="")
    found = run_lab("capacity", data=str(path), model=model, sizes="1,9", steps=200)
    assert [found[name] for name in ("true", "median_true", "bias2", "noise")] == [None] * 4
    ends = np.array([found[f"validation{end}"] for end in ("_low", "", "_high")])
    assert_array_equal(np.sort(ends, 0), ends)
    flexible = 0 if model == "neighbours" else 1
    assert np.argmin(found["train"]) == flexible
    assert model in ("network", "random-features") or np.argmax(found["variance"]) == flexible


def test_the_published_leave_one_out_errors(real_data):
    columns = {"target": "mpg", "features": "horsepower", "missing": "drop"}
    path = str(real_data / "published/Auto.csv")
    found = run_lab("capacity", data=path, folds="loo", sizes="1,2,5", **columns)
    assert_allclose(found["validation"], [24.23151, 19.24821, 19.03321], atol=1e-5)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"sizes": "1,5000"}, "from 0 to 1,200"),
        ({"sizes": "1,31", "data": "circle"}, "from 0 to 30"),
        ({"sizes": "0,1", "model": "network"}, "from 1 to 1,024"),
        ({"sizes": "3"}, "from 2 to 50 different"),
        ({"sizes": "1,21", "model": "neighbours"}, "20 rows cannot give 21"),
        ({"n": 3}, "4 rows or more"),
        ({"n": 3000, "samples": 9000}, "minutes"),
        ({"n": 20_000, "sizes": "1,5000", "model": "random-features"}, "numbers"),
        ({"n": 2000, "folds": "loo", "model": "tree", "sizes": "0,1", "data": "bits"}, "in all"),
    ],
)
def test_what_cannot_be_run_is_refused(settings, cause):
    with pytest.raises(InputError, match=cause):
        run_lab("capacity", **settings)
