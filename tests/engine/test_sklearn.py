import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import GridSearchCV, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import engine
from engine.data.worlds import WORLDS
from engine.sklearn import C45Classifier, MLPClassifier, MLPRegressor


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize(
    "estimator",
    [MLPClassifier(), MLPRegressor(), C45Classifier(), C45Classifier(rules=True)],
    ids=repr,
)
def test_scikit_learns_own_checks_pass(estimator):
    check_estimator(estimator)


@pytest.mark.parametrize(
    ("estimator", "learner"),
    [
        (C45Classifier(2.0), engine.Tree(lam=2.0)),
        (C45Classifier(rules=True), engine.Tree(rules=True)),
        (C45Classifier(pruning="reduced-error"), engine.Tree(pruning="reduced-error")),
        (MLPClassifier(4, steps=50, lam=0.1), engine.MLP(4, steps=50, lam=0.1)),
    ],
    ids=repr,
)
def test_an_estimator_predicts_as_its_learner_does(estimator, learner):
    data, cv = WORLDS["circle"].sample(90, 0), engine.KFold(3)
    theirs = cross_val_predict(estimator, data.X, data.y, cv=cv, method="predict_proba")
    ours = engine.cross_validate(learner, data.X, data.y, cv=cv).predictions[0]
    np.testing.assert_allclose(theirs, ours, atol=1e-4)


@pytest.mark.parametrize(
    ("estimator", "world"),
    [(C45Classifier(), "circle"), (MLPClassifier(), "circle"), (MLPRegressor(), "sine")],
    ids=repr,
)
def test_a_search_over_a_pipeline_rejects_a_crushing_lambda(estimator, world):
    data, pipeline = WORLDS[world].sample(150, 0), make_pipeline(StandardScaler(), estimator)
    name = f"{pipeline.steps[-1][0]}__lam"
    search = GridSearchCV(pipeline, {name: [1000, 0.01]}, cv=3, error_score="raise")
    assert search.fit(data.X, data.y).best_params_ == {name: 0.01}


def test_a_tree_takes_a_frame_with_text_categories_and_gaps():
    frame = pd.DataFrame(
        {
            "sky": pd.array(["sun", "rain", "sun", None] * 6, "string"),
            "zone": pd.Categorical([3] * 8 + [1] * 8 + [2] * 8),
            "age": pd.array([1, None, 3] * 8, "Int64"),
        }
    )
    tree = pickle.loads(pickle.dumps(C45Classifier().fit(frame, frame.zone == 2)))
    assert tree.describe().splitlines() == [
        "if zone = 1 then False",
        "if zone = 2 then True",
        "if zone = 3 then False",
    ]
    new = frame[:2].assign(zone=[2, 9])
    np.testing.assert_allclose(tree.predict_proba(new), [[0, 1], [2 / 3, 1 / 3]])


def test_a_network_that_diverges_says_so():
    data = WORLDS["sine"].sample(30, 0)
    with pytest.raises(ValueError, match="lower rate"):
        MLPRegressor(activation="relu", rate=1e4).fit(data.X, data.y)


def test_scikit_learn_loads_only_on_first_use():
    script = (
        "import sys, engine, tuiapp.cli, tuiapp.views.report; engine.report;"
        "assert not {'sklearn', 'scipy', 'joblib'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
    assert engine.sklearn.C45Classifier is C45Classifier


def test_a_fold_that_trains_on_one_class_predicts_it():
    from sklearn.ensemble import HistGradientBoostingClassifier

    X, y = np.arange(20.0)[:, None], ["a"] * 19 + ["b"]
    folds = [(np.arange(15), np.arange(15, 20))]
    found = engine.select(HistGradientBoostingClassifier(max_iter=2), X, y, cv=folds)
    assert found.predictions[15:].tolist() == [[1, 0]] * 5
