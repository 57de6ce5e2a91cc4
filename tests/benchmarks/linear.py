"""Cross-validated paths of linear models, against scikit-learn's in its fastest form.

Each side gets the same folds and lambdas, and ends with the model refitted at the best lambda.
scikit-learn is handed inputs that are standardised already; we standardise each fold on its own.
"""

import sys
import warnings
from functools import partial
from itertools import product

import numpy as np
from sklearn import linear_model
from threadpoolctl import threadpool_limits

import engine
from engine.data.coerce import as_dataset
from engine.models.linear.leave_one_out import Ridge
from engine.threads import cores
from tests.benchmarks.timing import best_of, print_table

HEADER = ["Rows × inputs", "scikit-learn, s", "Ours, s", "Lead", "Largest gap in a weight"]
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


def row(label, X, y, model, ours, peers, lam_of):
    """Each of the peers is a call that returns its fitted model. The fastest is the one timed."""
    repeats = 2 if X.size > 1_000_000 else 5

    def timed(peer, threads, repeats):
        with threadpool_limits(threads):
            return best_of(peer, repeats)

    fastest = min(product(peers, {1, cores()}), key=lambda form: timed(*form, 2)[0])
    peer_seconds, fitted = timed(*fastest, repeats)
    seconds, _ = best_of(ours, repeats)
    weights = model.fit(as_dataset(X, y), np.array([lam_of(fitted)], float)).weights[0, 0]
    gap = float(np.abs(weights - fitted.coef_).max())
    return label, peer_seconds, seconds, peer_seconds / seconds, gap


def ridge(rows, inputs):
    X, y = problem(rows, inputs)
    model, lambdas = engine.Linear(), np.logspace(-3, 4, 30)
    splits = list(engine.KFold(5).split(X))

    def peer(solver):
        """RidgeCV would fall back on a grid search. Ridge takes a lambda for each copy of y."""
        copies, errors = np.tile(y[:, None], len(lambdas)), 0
        for train, test in splits:
            fit = linear_model.Ridge(lambdas, solver=solver).fit(X[train], copies[train])
            errors += np.square(fit.predict(X[test]) - copies[test]).sum(0)
        return linear_model.Ridge(lambdas[errors.argmin()]).fit(X, y)

    ours = partial(cross_validated, model, X, y, splits, lambdas)
    peers = [partial(peer, solver) for solver in ("cholesky", "svd")]
    return row(f"{rows:,} × {inputs}", X, y, model, ours, peers, lambda fitted: fitted.alpha)


def ridge_shortcut(rows, inputs):
    X, y = problem(rows, inputs)
    model, lambdas = engine.Linear(), np.logspace(-3, 4, 30)

    def ours():
        ridge = Ridge.of(model, as_dataset(X, y))
        return ridge.weights(lambdas[ridge.fixed_design_errors(lambdas).argmin()])

    peers = [partial(linear_model.RidgeCV(lambdas).fit, X, y)]
    return row(f"{rows:,} × {inputs}", X, y, model, ours, peers, lambda fitted: fitted.alpha_)


def lasso(rows, inputs):
    X, y = problem(rows, inputs)
    model, splits = engine.Linear(penalty="l1"), list(engine.KFold(5).split(X))
    alphas = np.abs(X.T @ (y - y.mean())).max() / rows * np.logspace(0, -3, 100)
    ours = partial(cross_validated, model, X, y, splits, 2 * len(splits[0][0]) * alphas)
    peers = [
        partial(linear_model.LassoCV(alphas=alphas, cv=splits, n_jobs=jobs).fit, X, y)
        for jobs in {1, cores()}
    ]
    return row(f"{rows:,} × {inputs}", X, y, model, ours, peers, lambda fit: 2 * rows * fit.alpha_)


def logistic(rows, inputs, classes):
    X, y = problem(rows, inputs, classes)
    model, lambdas = engine.Linear(), np.logspace(3, -2, 10)
    splits = list(engine.KFold(5).split(X))
    ours = partial(cross_validated, model, X, y, splits, lambdas)
    # Both come near our accuracy. At its usual tolerance, L-BFGS leaves weights 0.001 out.
    solvers = [{"solver": "lbfgs", "tol": 1e-6}, {"solver": "newton-cholesky"}]
    peer = partial(linear_model.LogisticRegressionCV, Cs=1 / (2 * lambdas), cv=splits, max_iter=999)
    peers = [
        partial(peer(**solver, n_jobs=jobs).fit, X, y)
        for solver, jobs in product(solvers, {1, cores()})
    ]
    label = f"{rows:,} × {inputs}, {classes} classes"
    return row(label, X, y, model, ours, peers, lambda fitted: 1 / (2 * np.ravel(fitted.C_)[0]))


TABLES = {
    "shortcut": (
        "Ridge, leave-one-out in closed form, 30 lambdas, against RidgeCV",
        (ridge_shortcut(*shape) for shape in SHAPES),
    ),
    "ridge": (
        "Ridge, 5 folds × 30 lambdas, against Ridge with all the lambdas at once",
        (ridge(*shape) for shape in SHAPES),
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
