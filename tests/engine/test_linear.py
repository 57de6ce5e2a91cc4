from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from sklearn.linear_model import ElasticNet, Lasso, LogisticRegression, Ridge
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

import engine
from engine import InputError, Linear
from engine.data.coerce import as_dataset
from engine.data.loading import load_dataset
from engine.data.roles import Roles
from engine.models.learner import Fold
from engine.models.linear.basis import MOST_PRODUCTS

PENALTIES = ["l2", "l1", "elastic"]


def problem(seed, rows=40, inputs=5, classes=0):
    """Correlated inputs in different units."""
    random = np.random.default_rng(seed)
    X = random.normal(size=(rows, inputs)) + random.normal(size=(rows, 1))
    signal = X @ random.normal(size=(inputs, max(classes, 1))) / inputs**0.5
    X = X * random.uniform(0.2, 5, inputs) + random.normal(size=inputs)
    if classes:
        y = (signal + random.gumbel(size=signal.shape)).argmax(1)
        return as_dataset(X, np.r_[np.arange(classes), y[classes:]], task="classification")
    return as_dataset(X, signal[:, 0] + random.normal(size=rows), task="regression")


def in_file_units(model, data):
    fits = model.fit(data)
    weights, bias = fits.basis.in_file_units(fits.weights[0, 0], fits.bias[0, 0])
    return np.c_[bias, weights].squeeze()


def distance_from_flat(model, data, lambdas):
    """How far the stated objective's subgradient is from holding zero, relative to the pull."""
    fits, Z, prior = model.fit(data, lambdas), model.centred(data)[0], model.prior
    out = Z @ fits.weights[0].mT + fits.bias[0][:, None]
    if data.task == "regression":
        blame = 2 * (out - data.y[:, None])
    else:
        Y = np.eye(data.outputs)[data.y][:, -out.shape[2] :]
        softmax = out.shape[2] > 1 and model.loss != "squared"
        p = fits.predict(data.X)[0] if softmax else (1 + np.tanh(out / 2)) / 2
        blame = (p - Y) * (2 * p * (1 - p) if model.loss == "squared" else 1)
    lam, v = prior.summed(lambdas, len(data))[:, None, None], fits.weights[0] - prior.m
    slope = blame.mT @ Z + 2 * lam * (1 - prior.r) * v
    gap = np.where(v, np.abs(slope + lam * prior.r * np.sign(v)), np.abs(slope) - lam * prior.r)
    return max(gap.max(), np.abs(blame.sum(1)).max()) / len(data)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("scale", [True, False])
@pytest.mark.parametrize("shape", [(40, 5), (20, 35)])
def test_least_squares_matches_scikit_learn(seed, scale, shape):
    data, lam, n = problem(seed, *shape), 3.0, shape[0]
    Z, tight = (
        StandardScaler(with_std=scale).fit_transform(data.X),
        {"tol": 1e-13, "max_iter": 10**6},
    )
    peers = {
        "l2": Ridge(lam),
        "l1": Lasso(lam / (2 * n), **tight),
        "elastic": ElasticNet(lam * 1.5 / (2 * n), l1_ratio=0.5 / 1.5, **tight),
    }
    for penalty, peer in peers.items():
        weights = Linear(lam=lam, penalty=penalty, scale=scale).fit(data).weights[0, 0, 0]
        assert weights == pytest.approx(peer.fit(Z, data.y).coef_, abs=1e-8)
        assert ((weights == 0) == (peer.coef_ == 0)).all()


@pytest.mark.parametrize(
    "shape", [(60, 4, 2), (80, 3, 4), (30, 50, 2), (3000, 12, 2), (2000, 8, 3), (300, 30, 6)]
)
@pytest.mark.parametrize("lam", [0.05, 4.0])
def test_logistic_regression_matches_scikit_learn(shape, lam):
    data = problem(0, *shape)
    Z = StandardScaler().fit_transform(data.X)
    peer = LogisticRegression(C=1 / (2 * lam), tol=1e-12, solver="newton-cg").fit(Z, data.y)
    fits = Linear(lam=lam).fit(data)
    assert fits.weights[0, 0] == pytest.approx(peer.coef_, abs=2e-5)
    assert fits.predict(data.X)[0, 0] == pytest.approx(peer.predict_proba(Z), abs=2e-5)


@pytest.mark.parametrize("penalty", PENALTIES)
@pytest.mark.parametrize(
    "classes, loss", [(0, None), (2, "log"), (2, "squared"), (3, "log"), (3, "squared")]
)
@pytest.mark.parametrize("seed", range(6))
def test_the_stated_objective_is_flat_at_the_answer(penalty, classes, loss, seed):
    random = np.random.default_rng(seed)
    data = problem(seed, random.choice([15, 60]), random.choice([2, 6, 28]), classes)
    if seed % 2:
        data.X[:, 0] = data.X[:, 1]
    model = Linear(
        degree=int(random.choice([1, 3])) if data.X.shape[1] < 10 else 1,
        loss=loss,
        penalty=penalty,
        prior_mean=random.choice([0, 0.2]),
        penalty_version=seed % 3 == 0,
        scale=seed != 4,
    )
    assert distance_from_flat(model, data, np.array([1.0, 0.01, 100.0, 0.1])) < 1e-5


@pytest.mark.parametrize("penalty", PENALTIES)
@pytest.mark.parametrize("m", [3.0, -40.0])
def test_a_prior_mean_that_saturates_the_sigmoid_is_still_fitted(penalty, m):
    model = Linear(penalty=penalty, prior_mean=m)
    assert distance_from_flat(model, problem(0, classes=2), np.array([0, 0.01, 1, 1e3])) < 1e-5


@pytest.mark.parametrize("classes", [0, 2, 3])
@pytest.mark.parametrize("penalty", PENALTIES)
def test_folds_fitted_together_equal_each_fitted_alone(classes, penalty):
    data, lambdas = problem(1, 50, 3, classes), np.array([0.3, 0.0, 5.0])
    data.X[::7, 1] = np.nan
    model = Linear(degree=2, penalty=penalty, penalty_version=1)
    folds = [Fold(*split, lambdas / 40) for split in engine.KFold(4).split(data.X)]
    for fold, together in zip(folds, model.predict_folds(data, folds), strict=True):
        for lam, predictions in zip(fold.lambdas, together[:, 0], strict=True):
            alone = replace(model, lam=lam * len(fold.train), penalty_version=0)
            fits = alone.fit(data.take(fold.train))
            if fits.converged.all():
                assert predictions == pytest.approx(fits.predict(data.X[fold.test])[0, 0], abs=1e-5)


@pytest.mark.parametrize("classes", [0, 2])
def test_a_held_out_row_has_no_say_in_its_model(classes):
    data, fold = problem(2, classes=classes), Fold(np.arange(30), np.arange(30, 39), np.ones(1))
    (before,) = Linear(degree=2).predict_folds(data, [fold])
    data.X[39], data.y[30:] = 1e6, 0
    (after,) = Linear(degree=2).predict_folds(data, [fold])
    assert (before == after).all()


def test_a_large_lambda_pulls_every_weight_to_the_prior_mean():
    data = problem(3)
    assert (Linear(lam=1e6, penalty="l1", prior_mean=0.7).fit(data).weights == 0.7).all()
    assert Linear(lam=1e12, prior_mean=0.7).fit(data).weights == pytest.approx(0.7)


@pytest.mark.parametrize("scale", [True, False])
def test_coefficients_in_the_files_units_reproduce_the_predictions(scale):
    data, model = problem(4, inputs=2), Linear(degree=3, lam=0.5, prior_mean=0.1, scale=scale)
    powers = PolynomialFeatures(3).fit_transform(data.X)
    expected = model.fit(data).predict(data.X)[0, 0, :, 0]
    assert powers @ in_file_units(model, data) == pytest.approx(expected)


def exact_polynomial(x, y, degree, lam=0):
    """Ridge on raw powers, in rational arithmetic."""
    A = np.array([[Fraction(value) ** k for k in range(degree + 1)] for value in x])
    system = np.c_[A.T @ A, A.T @ np.array([*map(Fraction, y)])]
    system[range(1, degree + 1), range(1, degree + 1)] += Fraction(lam)
    for k in range(degree + 1):
        row = system[k] / system[k, k]
        system -= np.outer(system[:, k], row)
        system[k] = row
    return system[:, -1].astype(float), (A @ system[:, -1]).astype(float)


def years():
    x = np.arange(1960.0, 2020.0)
    return x, np.round(np.sin(x / 7) * 50 + np.random.default_rng(0).normal(size=60) * 5)


def test_degree_15_on_raw_years_keeps_its_digits():
    x, y = years()
    data, (coefficients, fitted) = as_dataset(x, y, task="regression"), exact_polynomial(x, y, 15)
    assert Linear(degree=15).fit(data).predict(data.X).ravel() == pytest.approx(fitted, abs=1e-7)
    assert in_file_units(Linear(degree=15), data) == pytest.approx(coefficients, rel=1e-7)


@pytest.mark.parametrize("start", [1960, 40, -30])
@pytest.mark.parametrize("lam", [0, 2.0])
def test_unscaled_powers_are_fitted_accurately_or_refused(start, lam):
    x, y = years()
    x, fitted_degrees = x - 1960 + start, []
    data = as_dataset(x, y, task="regression")
    for degree in (2, 3, 4, 5, 7, 9, 12, 15):
        try:
            fits = Linear(degree=degree, lam=lam, scale=False).fit(data)
        except InputError as error:
            assert "standardised" in str(error)
            continue
        fitted_degrees.append(degree)
        exact = exact_polynomial(x, y, degree, lam)[1]
        assert fits.predict(data.X).ravel() == pytest.approx(exact, abs=1e-4)
    assert fitted_degrees[:3] == [2, 3, 4]


def test_unscaled_inputs_of_very_different_sizes_are_all_fitted():
    data = problem(5)
    units = np.array([1e-9, 1e9, 1, 1e-4, 1e12])
    found = in_file_units(Linear(scale=False), replace(data, X=data.X * units))
    assert found * np.r_[1, units] == pytest.approx(in_file_units(Linear(), data), rel=1e-8)


@pytest.mark.parametrize("penalty", PENALTIES)
@pytest.mark.parametrize("scale", [True, False])
def test_constant_and_repeated_columns_get_the_shortest_answer(penalty, scale):
    data = problem(6, inputs=2)
    bias, first, second = in_file_units(Linear(), data)
    padded = as_dataset(np.c_[data.X, data.X[:, 0], np.full(40, 0.1)], data.y)
    found = in_file_units(Linear(penalty=penalty, scale=scale), padded)
    assert found == pytest.approx([bias, first / 2, second, first / 2, 0])


def test_more_inputs_than_rows_get_the_shortest_exact_fit():
    data = problem(7, rows=12, inputs=40)
    Z = StandardScaler().fit_transform(data.X)
    shortest = np.linalg.lstsq(Z, data.y - data.y.mean(), rcond=1e-10)[0]
    assert Linear().fit(data).weights.ravel() == pytest.approx(shortest)


@pytest.mark.parametrize("loss", ["log", "squared"])
@pytest.mark.parametrize(
    "y, separable",
    [("aaaabbbb", True), ("aabbbccc", True), ("aaababbb", False), ("abababcc", True)],
)
def test_separable_classes_are_named_and_stay_finite(loss, y, separable):
    data = as_dataset(np.arange(8.0), list(y))
    fits = Linear(loss=loss).fit(data, np.array([0, 0.1]))
    assert np.isfinite(fits.predict(data.X)).all() and fits.converged[0, 1]
    if separable or loss == "log":  # the squared loss may give up a row to separate the others
        assert fits.converged[0, 0] != separable


def test_a_class_that_a_fold_never_saw_gets_no_chance():
    data = as_dataset(np.arange(9.0), list("ababababc"))
    (found,) = Linear().predict_folds(data, [Fold(np.arange(8), np.array([8]), np.ones(1))])
    assert found[0, 0, 0, 2] < 1e-6 and found.sum() == pytest.approx(1)


def test_many_targets_are_fitted_one_by_one():
    first, second = problem(8, classes=2), problem(9, classes=2)
    both = Linear(lam=1).fit(as_dataset(first.X, np.c_[first.y, second.y])).predict(first.X)
    alone = Linear(lam=1).fit(replace(first, y=second.y)).predict(first.X)
    assert both[..., 1] == pytest.approx(alone[..., 1])


@pytest.mark.parametrize(
    "settings", [{"degree": 0}, {"lam": -1}, {"lam": np.nan}, {"loss": "hinge"}, {"penalty": "l0"}]
)
def test_bad_settings_are_refused(settings):
    with pytest.raises(InputError):
        Linear(**settings)


def test_the_lasso_takes_up_the_diabetes_inputs_in_the_published_order(real_data):
    data = load_dataset(str(real_data / "published/diabetes.data"))
    path = Linear(penalty="l1").fit(data, np.geomspace(45_000, 1, 3000)).weights[0, :, 0] != 0
    order = [data.features[i].name for i in np.argsort(path.argmax(0))]
    assert " ".join(order) == "BMI S5 BP S3 SEX S6 S1 S4 S2 AGE"
    assert np.diff(path, axis=0).sum(0).tolist() == [1, 1, 1, 1, 1, 1, 3, 1, 1, 1]  # S3 leaves


def test_least_squares_on_the_prostate_data_gives_the_published_table(real_data):
    path = str(real_data / "published/prostate.data")
    data = load_dataset(path, Roles(target="lpsa"))
    train, X = data.X[:, -1] == 1, data.X[:, -9:-1]
    data = as_dataset((X - X.mean(0)) / X.std(0, ddof=1), data.y)
    published = [2.465, 0.680, 0.263, -0.141, 0.210, 0.305, -0.288, -0.021, 0.267]
    found = in_file_units(Linear(), data.take(np.flatnonzero(train)))
    assert found == pytest.approx(published, abs=5e-4)
    split = [(np.flatnonzero(train), np.flatnonzero(~train))]
    assert engine.cross_validate(Linear(), data.X, data.y, split).errors == pytest.approx(
        0.521, abs=5e-4
    )


@pytest.mark.parametrize("seed", range(20))
def test_a_squared_sigmoid_settles_on_wide_data_under_a_faint_l1_penalty(seed):
    data, lambdas = problem(seed, 20, 45, classes=2), np.array([1e-3, 1e-5])
    model = Linear(loss="squared", penalty="l1")
    assert model.fit(data, lambdas).converged.all()
    assert distance_from_flat(model, data, lambdas) < 1e-7


@pytest.mark.parametrize(("classes", "penalty", "m"), [(2, "l2", 0), (3, "l2", 0.3), (3, "l1", 0)])
def test_leaving_one_out_of_many_equals_refitting_and_never_sees_that_row(classes, penalty, m):
    data, lambdas = problem(3, 300, 4, classes), np.array([0.0, 2.0])
    model, rows = Linear(penalty=penalty, prior_mean=m), np.arange(300)
    folds = [Fold(np.delete(rows, row), rows[[row]], lambdas) for row in range(5)]
    together = list(model.predict_folds(data, folds))
    for fold, predictions in zip(folds, together, strict=True):
        alone = model.fit(data.take(fold.train), lambdas).predict(data.X[fold.test])[0]
        assert predictions[:, 0] == pytest.approx(alone, abs=1e-5)
    data.y[0] = (data.y[0] + 1) % classes
    assert next(model.predict_folds(data, folds)) == pytest.approx(together[0], abs=1e-9)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("nudge", [0, 1e-9])
def test_columns_that_add_up_exactly_are_told_from_those_that_nearly_do(seed, nudge):
    random = np.random.default_rng(seed)
    X, hidden = np.eye(4)[random.integers(4, size=80)], random.normal(size=80)
    X[:, 0] += nudge * hidden
    left = Linear().fit(as_dataset(X, hidden)).predict(X).ravel() - hidden
    assert (left.std() < 1e-4) == bool(nudge)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("inputs", "degree", "classes"), [(2, 3, 2), (2, 3, 3), (30, 1, 5)])
@pytest.mark.parametrize("lacking", [0, 1])
def test_weights_rest_unless_a_rare_value_lacks_a_class(seed, inputs, degree, classes, lacking):
    data, rare = problem(seed, 1000, inputs, classes), np.arange(1000) < 3 * classes
    data.y[rare] = np.arange(rare.sum()) % (classes - lacking)
    data.X[-1, 0] = 300  # a far-out row must not pass for separation
    powers = np.hstack([data.X**k for k in range(1, degree + 1)])
    fits = Linear().fit(as_dataset(np.c_[powers, rare], data.y))
    assert fits.converged.all() != lacking


def mixed_problem():
    """A number, a category of three values and one of two."""
    random = np.random.default_rng(0)
    X = zip(
        random.normal(3, 2, 90),
        random.choice([*"rgb"], 90),
        random.choice([*"ny"], 90),
        strict=True,
    )
    return as_dataset([*map(list, X)], random.normal(size=90), task="regression")


def test_categories_have_products_with_other_inputs_and_the_names_say_what_is_multiplied():
    data, model = mixed_problem(), Linear(degree=3, lam=0.5)
    names, columns = (
        model.terms(data).names,
        dict(zip(data.design_names(), data.design().T, strict=True)),
    )
    assert {"x1^2*x2=r", "x1*x2=g*x3=y", "x2=b*x3=y"} < set(names)
    assert not [name for name in names if name.count("x2") > 1 or "=y^" in name]

    def value(name):
        powers = (factor.partition("^") for factor in name.split("*"))
        return np.prod([columns[base] ** int(power or 1) for base, _, power in powers], 0)

    by_name = np.column_stack([np.ones(90), *map(value, names)]) @ in_file_units(model, data)
    assert by_name == pytest.approx(model.fit(data).predict(data.design())[0, 0, :, 0])


@pytest.mark.parametrize(("inputs", "degree", "complete"), [(22, 2, 2), (23, 2, 1), (8, 5, 3)])
def test_products_stop_at_their_limit_and_powers_go_on(inputs, degree, complete):
    terms = Linear(degree).terms(problem(0, inputs=inputs))
    assert terms.complete == complete and f"x{inputs}^{degree}" in terms.names
    assert sum("*" in name for name in terms.names) <= MOST_PRODUCTS
