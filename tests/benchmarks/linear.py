"""Cross-validated paths of linear models, against scikit-learn's.

Each side gets the same folds and lambdas, and ends with the model refitted at the best lambda.
scikit-learn is handed inputs that are standardised already; we standardise each fold on its own.
"""

import sys
import warnings

import numpy as np
from sklearn.linear_model import LassoCV, LogisticRegressionCV, RidgeCV

import engine
from engine.data.coerce import as_dataset
from engine.models.linear.leave_one_out import Ridge
from tests.benchmarks.timing import best_of, print_table

HEADER = ["Rows × inputs", "scikit-learn, s", "overfit-tui, s", "Ratio", "Largest weight gap"]
SHAPES = [(60, 8), (442, 10), (100, 300), (2_000, 50), (100_000, 20)]


def problem(rows, inputs, classes=0):
    """Correlated inputs, a third of which matter."""
    random = np.random.default_rng([rows, inputs])
    X = random.normal(size=(rows, inputs)) + 0.7 * random.normal(size=(rows, 1))
    X = (X - X.mean(0)) / X.std(0)
    w = random.normal(size=(inputs, max(classes, 1))) * (np.arange(inputs) % 3 == 0)[:, None]
    signal = 2 * X @ w / (X @ w).std()
    if classes:
        return X, (signal + random.gumbel(size=signal.shape)).argmax(1)
    return X, signal[:, 0] + random.normal(size=rows)


def cross_validated(model, X, y, splits, lambdas):
    best = lambdas[engine.cross_validate(model, X, y, splits, lambdas).errors.argmin()]
    return model.fit(as_dataset(X, y), np.array([best]))


def row(label, X, y, model, peer, ours, lam_of):
    repeats = 2 if X.size > 1_000_000 else 5
    peer_seconds, fitted = best_of(lambda: peer.fit(X, y), repeats)
    seconds, _ = best_of(ours, repeats)
    weights = model.fit(as_dataset(X, y), np.array([lam_of(fitted)], float)).weights[0, 0]
    gap = float(np.abs(weights - fitted.coef_).max())
    return label, peer_seconds, seconds, peer_seconds / seconds, gap


def ridge(rows, inputs, folds):
    X, y = problem(rows, inputs)
    model, lambdas = engine.Linear(), np.logspace(-3, 4, 30)
    splits = list(engine.KFold(folds).split(X))
    peer = RidgeCV(lambdas, cv=splits, scoring="neg_mean_squared_error")
    ours = lambda: cross_validated(model, X, y, splits, lambdas)  # noqa: E731
    return row(f"{rows:,} × {inputs}", X, y, model, peer, ours, lambda fitted: fitted.alpha_)


def ridge_shortcut(rows, inputs):
    X, y = problem(rows, inputs)
    model, lambdas = engine.Linear(), np.logspace(-3, 4, 30)

    def ours():
        ridge = Ridge.of(model, as_dataset(X, y))
        return ridge.weights(lambdas[ridge.fixed_design_errors(lambdas).argmin()])

    peer = RidgeCV(lambdas)
    return row(f"{rows:,} × {inputs}", X, y, model, peer, ours, lambda fitted: fitted.alpha_)


def lasso(rows, inputs):
    X, y = problem(rows, inputs)
    model, splits = engine.Linear(penalty="l1"), list(engine.KFold(5).split(X))
    alphas = np.abs(X.T @ (y - y.mean())).max() / rows * np.logspace(0, -3, 100)
    lambdas = 2 * len(splits[0][0]) * alphas
    ours = lambda: cross_validated(model, X, y, splits, lambdas)  # noqa: E731
    peer = LassoCV(alphas=alphas, cv=splits)
    return row(f"{rows:,} × {inputs}", X, y, model, peer, ours, lambda f: 2 * rows * f.alpha_)


def logistic(rows, inputs, classes):
    X, y = problem(rows, inputs, classes)
    model, lambdas = engine.Linear(), np.logspace(3, -2, 10)
    splits = list(engine.KFold(5).split(X))
    peer = LogisticRegressionCV(Cs=1 / (2 * lambdas), cv=splits, max_iter=1000)
    ours = lambda: cross_validated(model, X, y, splits, lambdas)  # noqa: E731
    label = f"{rows:,} × {inputs}, {classes} classes"
    return row(label, X, y, model, peer, ours, lambda fitted: 1 / (2 * np.ravel(fitted.C_)[0]))


TABLES = {
    "shortcut": (
        "Ridge, leave-one-out in closed form, 30 lambdas, against RidgeCV",
        (ridge_shortcut(*shape) for shape in SHAPES),
    ),
    "ridge": (
        "Ridge, 5 folds × 30 lambdas, against RidgeCV",
        (ridge(*shape, 5) for shape in SHAPES),
    ),
    "lasso": (
        "Lasso, 5 folds × 100 lambdas, against LassoCV",
        (lasso(*shape) for shape in SHAPES),
    ),
    "logistic": (
        "Logistic regression, 5 folds × 10 lambdas, against LogisticRegressionCV",
        (
            logistic(*shape)
            for shape in [
                *((*s, 2) for s in SHAPES),
                (150, 4, 3),
                (5_000, 20, 5),
                (1_800, 64, 10),
                (6_000, 150, 2),
            ]
        ),
    ),
}


def main(names=()):
    warnings.simplefilter("ignore")  # scikit-learn's, about convergence and future defaults
    for name in names or TABLES:
        title, rows = TABLES[name]
        print_table(title, HEADER, rows)


if __name__ == "__main__":
    main(sys.argv[1:])
