"""scikit-learn's untuned models and their stack, in their best form, on folds that are given."""

import pickle
import sys
import warnings

import numpy as np
from sklearn import ensemble, linear_model
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.model_selection import cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder, StandardScaler


def rivals(frame, texts, classes):
    """Boosting, a random forest, and a linear model that tunes its own penalty."""
    numbers = [name for name in frame if frame[name].dtype.kind == "f"]
    labels = [name for name in frame if name not in (*numbers, *texts)]

    def columns(for_trees):
        codes = OrdinalEncoder(
            handle_unknown="use_encoded_value", unknown_value=-1, encoded_missing_value=-1
        )
        scaled = make_pipeline(SimpleImputer(add_indicator=True), StandardScaler())
        return make_column_transformer(
            ("passthrough" if for_trees else scaled, numbers),
            (codes if for_trees else OneHotEncoder(handle_unknown="ignore"), labels),
            *((TfidfVectorizer(max_features=300 if for_trees else None), name) for name in texts),
            sparse_threshold=0 if for_trees or not texts else 0.3,
        )

    kind = "Classifier" if classes else "Regressor"
    boosting, forest = (
        getattr(ensemble, name + kind)(random_state=0)
        for name in ("HistGradientBoosting", "RandomForest")
    )
    linear = linear_model.RidgeCV(np.logspace(-3, 4, 15))
    if classes:
        linear = linear_model.LogisticRegressionCV(
            l1_ratios=(0,), scoring="neg_log_loss", use_legacy_attributes=False
        )
    return {
        "boosting": make_pipeline(columns(True), boosting),
        "forest": make_pipeline(columns(True), forest),
        "linear": make_pipeline(columns(False), linear),
    }


def held_out(model, frame, y, splits, classes, cores):
    """(rows, outputs)"""
    with warnings.catch_warnings(action="ignore"):
        fits = cross_validate(
            model, frame, y, cv=splits, n_jobs=cores, return_estimator=True, error_score="raise"
        )
    predictions = np.zeros((len(y), max(classes, 1)))
    for fit, (_, test) in zip(fits["estimator"], splits, strict=True):
        if classes:
            predictions[np.ix_(test, fit.classes_)] = fit.predict_proba(frame.iloc[test])
        else:
            predictions[test, 0] = fit.predict(frame.iloc[test])
    return predictions


if __name__ == "__main__":  # the stack as a whole command, with its table already read
    with open(sys.argv[1], "rb") as file:
        frame, texts, y, splits, classes, cores = pickle.load(file)
    stack = ensemble.StackingClassifier if classes else ensemble.StackingRegressor
    with warnings.catch_warnings(action="ignore"):
        model = stack([*rivals(frame, texts, classes).items()])
        cross_validate(model, frame, y, cv=splits, n_jobs=cores, error_score="raise")
