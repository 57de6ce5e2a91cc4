"""Each metric agrees with scikit-learn's, and its interval holds the truth."""

import numpy as np
import pytest
from sklearn import metrics

import engine
from engine.data.coerce import as_dataset
from engine.evaluation.scoring import METRICS, Metric

THEIRS = {
    "error": lambda y, p: 1 - metrics.accuracy_score(y, p.argmax(1)),
    "balanced-error": lambda y, p: 1 - metrics.balanced_accuracy_score(y, p.argmax(1)),
    "auc": lambda y, p: metrics.roc_auc_score(y, p[:, 1]),
    "pr-auc": lambda y, p: metrics.average_precision_score(y, p[:, 1]),
    "log-loss": metrics.log_loss,
    "brier": lambda y, p: metrics.brier_score_loss(y, p[:, 1]),
    "mse": metrics.mean_squared_error,
    "rmse": metrics.root_mean_squared_error,
    "mae": metrics.mean_absolute_error,
}
OF_NUMBERS = ("mse", "rmse", "mae")


def problem(name, n, seed):
    random = np.random.default_rng(seed)
    X = random.normal(size=(n, 3))
    signal = 1.5 * X[:, 0] + X[:, 1] - 2 + random.logistic(size=n)
    return X, signal if name in OF_NUMBERS else (signal > 0) * 1


@pytest.mark.parametrize("name", METRICS)
def test_a_metric_is_scikit_learns(name):
    X, y = problem(name, 300, 0)
    chances = (1 / (1 + np.exp(-X[:, :1]))).round(1).clip(0.1, 0.9)  # with many ties
    predictions = X[:, :1] if name in OF_NUMBERS else np.hstack([1 - chances, chances])
    data = as_dataset(X, y)
    assert Metric.of(data, name).value(data, predictions) == pytest.approx(
        THEIRS[name](y, predictions)
    )


@pytest.mark.parametrize("name", METRICS)
def test_an_interval_holds_the_refitted_models_true_score_and_is_not_idle(name):
    fresh, truth = problem(name, 20_000, 999)
    new, scores, true = as_dataset(fresh, truth), [], []
    for seed in range(60):
        X, y = problem(name, 200, seed)
        scores += engine.cross_validate(engine.Linear(lam=1), X, y, metric=name).scores
        predictions = engine.Linear(lam=1).fit(as_dataset(X, y)).predict(fresh)[0, 0]
        true.append(Metric.of(new, name).value(new, predictions))
    value, low, high = np.array([score[1:] for score in scores]).T
    assert np.mean((low <= true) & (true <= high)) >= 0.93
    assert np.mean(high - low) < 2.4 * 2 * 1.96 * np.std(value - true)


def test_many_classes_are_averaged_unless_one_is_named():
    random = np.random.default_rng(0)
    y, chances = random.integers(3, size=200), random.dirichlet([1, 1, 1], 200)
    data = as_dataset(chances, np.array(["a", "b", "c"])[y])
    each = metrics.average_precision_score(np.eye(3)[y], chances, average=None)
    assert Metric.of(data, "pr-auc").value(data, chances) == pytest.approx(each.mean())
    assert Metric.of(data, "PR-AUC", "B").value(data, chances) == pytest.approx(each[1])


@pytest.mark.parametrize(
    ("y", "positive"),
    [("aaab", "b"), ("abbb", "a"), ("0011", "1"), ("00111", "1"), ("0111", "0"), ("nyy", "y")],
)
def test_the_positive_class_says_yes_or_is_the_rarer(y, positive):
    data = as_dataset(np.zeros(len(y)), list(y))
    assert data.classes[Metric.of(data, "auc").positive] == positive


def test_repeats_neither_average_the_predictions_nor_narrow_the_interval():
    X, y = problem("mse", 60, 0)
    once, often = (
        engine.cross_validate(engine.Linear(), X, y, engine.RepeatedKFold(5, n), metric="mse")
        for n in (1, 8)
    )
    assert often.scores[0].value == pytest.approx(often.errors[0])
    widths = [each.scores[0].high - each.scores[0].low for each in (once, often)]
    assert widths[1] > 0.7 * widths[0]


def test_select_chooses_by_the_metric_and_reports_it():
    from sklearn.dummy import DummyRegressor

    y = np.random.default_rng(0).lognormal(0, 1.5, 400)
    models = {"mean": DummyRegressor(), "median": DummyRegressor(strategy="median")}
    found = {m: engine.select(models, y * 0, y, metric=m) for m in ("rmse", "mae")}
    assert (found["rmse"].choice.name, found["mae"].choice.name) == ("mean", "median")
    assert found["mae"].score.value == pytest.approx(np.abs(y - np.median(y)).mean(), rel=0.01)


@pytest.mark.parametrize(
    ("kind", "options", "words"),
    [
        ("mse", {"metric": "auc"}, "does not fit regression.*rmse, mae"),
        ("auc", {"metric": "mae"}, "does not fit classification"),
        ("auc", {"metric": "roc_auc"}, "Did you mean"),
        ("auc", {"metric": "auc", "positive": "maybe"}, "no label 'maybe'.*'0', '1'"),
        ("mse", {"metric": "mae", "positive": 1}, "one column of classes"),
        ("auc", {"metric": "auc", "cv": "loo"}, "one class only"),
    ],
)
def test_a_metric_that_does_not_fit_is_refused(kind, options, words):
    with pytest.raises(engine.InputError, match=words):
        engine.select(engine.Linear(lam=1), *problem(kind, 40, 0), **options)
