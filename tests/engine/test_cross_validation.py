import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn import model_selection
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

import engine
from engine import InputError, Linear
from engine.data.worlds import WORLDS
from engine.evaluation.cross_validation import validate
from engine.evaluation.folds import split_rows
from engine.models.adapter import SklearnAdapter

SINE, XOR = WORLDS["sine"].sample(43, 0), WORLDS["xor"].sample(60, 0)


def ridge(lam):
    return make_pipeline(StandardScaler(), Ridge(alpha=lam))


@pytest.mark.parametrize("model", [Linear(), ridge])
def test_errors_and_predictions_agree_with_scikit_learn(model):
    cv = model_selection.KFold(4)
    result = engine.cross_validate(model, SINE.X, SINE.y, cv=cv, lambdas=[0.1, 30])
    for i, lam in enumerate([0.1, 30]):
        expected = model_selection.cross_val_predict(ridge(lam), SINE.X, SINE.y, cv=cv)
        squares = (expected - SINE.y) ** 2
        assert result.predictions[i, :, 0] == pytest.approx(expected)
        assert result.errors[i] == pytest.approx(squares.mean())
        by_fold = [squares[test].mean() for _, test in cv.split(SINE.X)]
        assert result.fold_errors[:, i] == pytest.approx(by_fold)


def test_the_standard_error_is_that_of_the_folds_mean_and_repeats_do_not_shrink_it():
    once = engine.cross_validate(Linear(), XOR.X, XOR.y, cv=engine.KFold(6))
    assert once.standard_errors == pytest.approx(once.fold_errors.std(ddof=1) / 6**0.5)
    splits = list(engine.KFold(6).split(XOR.X))
    often = engine.cross_validate(Linear(), XOR.X, XOR.y, cv=splits * 20)
    assert often.standard_errors == pytest.approx(once.standard_errors, rel=0.1)
    assert often.predictions == pytest.approx(once.predictions)
    assert often.intervals[0] == pytest.approx(once.intervals[0])


def test_curves_run_over_the_recorded_steps():
    def run(**settings):
        return engine.cross_validate(engine.MLP(4, **settings), XOR.X, XOR.y, lambdas=[0, 1])

    result = run(steps=60, record=(10,))
    assert result.stages.tolist() == [10, 60]
    assert pytest.approx(np.array([run(steps=10).errors, run(steps=60).errors])) == result.curves.T


def test_rows_never_tested_have_no_prediction():
    result = engine.cross_validate(Linear(), XOR.X, XOR.y, cv=2, time=np.arange(60))
    assert np.isnan(result.row_errors[0]).tolist() == [True] * 20 + [False] * 40
    assert "never tested" in result.notes[0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"cv": engine.KFold(5), "groups": np.arange(60) // 6}, "both sides"),
        ({"cv": engine.KFold(5), "time": np.arange(60)}, "ForwardSplit"),
        ({"cv": [([0, 1, 2], [2, 3])]}, "own training rows"),
        ({"cv": [([0, 1], [60])]}, "from 0 to 59"),
        ({"cv": []}, "no splits"),
        ({"cv": "ten"}, "'loo'"),
        ({"cv": engine.KFold}, "splitter"),
        ({"cv": 61}, "Too few rows"),
        ({"lambdas": [-1]}, "0 or above"),
        ({"lambdas": []}, "one or more"),
        ({"model": Linear}, "brackets"),
        ({"model": "ridge"}, "scikit-learn estimator"),
        ({"model": StandardScaler()}, "classifier or regressor"),
        ({"model": LinearSVC(), "lambdas": [1, 2]}, "has no lambda"),
    ],
)
def test_bad_requests_and_leaks_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        engine.cross_validate(**{"model": Linear(), "X": XOR.X, "y": XOR.y} | options)


@pytest.mark.parametrize("last", [LogisticRegression(class_weight={"rare": 3}), LinearSVC()])
def test_a_pipeline_sees_the_frame_and_the_labels_as_given(last):
    frame = pd.DataFrame({"x": XOR.X[:, 0], "side": np.where(XOR.X[:, 1] > 0, "up", "down")})
    y = np.array(["rare", *np.where(XOR.X[1:, 0] > 0, "yes", "no")])
    encode = make_column_transformer((OneHotEncoder(), ["side"]), remainder="passthrough")
    model, cv = make_pipeline(encode, last), engine.KFold(4)
    if getattr(last, "class_weight", None):
        y[1:12] = "rare"  # a weighted class must be in every fold; otherwise one fold lacks it
    result = engine.cross_validate(model, frame, y, cv=cv)
    called = np.array(result.classes)[result.predictions[0].argmax(1)]
    assert (called == model_selection.cross_val_predict(model, frame, y, cv=cv)).all()


def test_a_regressor_takes_whole_numbers_as_amounts():
    result = engine.cross_validate(Ridge(), XOR.X, XOR.y)
    assert result.predictions.shape == (1, 60, 1)
    assert 0.2 < result.errors[0] < 0.35


def test_an_estimator_can_learn_from_a_data_set():
    bits = WORLDS["bits"].with_noise(0).sample(200, 0)
    result = validate(
        SklearnAdapter(DecisionTreeClassifier(random_state=0)), bits, split_rows(bits, 4)
    )
    assert result.errors[0] < 0.02


def test_our_own_models_import_neither_scikit_learn_nor_pandas():
    script = (
        "import engine, sys; engine.cross_validate(engine.Linear(), range(10), [0, 1] * 5);"
        "assert not {'sklearn', 'pandas'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize("model", [Linear(loss="log"), engine.MLP(loss="log", steps=2)])
def test_the_log_loss_takes_whole_numbers_for_labels(model):
    X, codes = np.arange(150.0), np.arange(150) % 30 * 10
    assert len(engine.cross_validate(model, X, codes).classes) == 30
    assert engine.cross_validate(model, X[:6], [7, 7, 20, 20, 31, 55], cv=2).classes[0] == "7"
    with pytest.raises(InputError, match="log loss is for classes"):
        engine.cross_validate(model, X, codes + 0.5)
