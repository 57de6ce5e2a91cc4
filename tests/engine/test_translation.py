"""The code that the regularize lab prints, run exactly as it is printed."""

import shutil
import subprocess

import numpy as np
import pytest
from sklearn import impute, linear_model, pipeline, preprocessing

from engine import Linear
from engine.data.worlds import WORLDS
from engine.labs.regularize import LAB
from engine.models.linear.translation import translate
from tests.engine.test_linear import mixed_problem, problem

NAMES = vars(impute) | vars(linear_model) | vars(pipeline) | vars(preprocessing) | {"np": np}
PENALTIES = [
    {"lam": 0},
    {"lam": 2, "degree": 2},
    {"lam": 0.02, "penalty_version": 1, "scale": False},
    {"lam": 2, "penalty": "l1", "degree": 4},
    {"lam": 0.02, "penalty": "l1", "penalty_version": 1, "scale": False},
    {"lam": 2, "penalty": "elastic", "scale": False},
    {"lam": 0.05, "penalty": "elastic", "l1_share": 0.3, "penalty_version": 1},
]


def cases():
    for classes in (0, 2, 3):
        for settings in PENALTIES:
            data = problem(4, 80, 2, classes)
            data.X[::9, 0] = np.nan
            yield Linear(**settings), data
        yield Linear(lam=1), problem(5, 80, 1, classes)  # a single input
    yield Linear(lam=1e4, penalty="l1"), problem(4, 80, 2, 2)  # every weight at 0
    yield Linear(12, lam=0.01, penalty="l1"), WORLDS["sine"].sample(15, 0)
    yield Linear(5, lam=0.01, penalty="l1"), WORLDS["circle"].sample(60, 0)
    yield Linear(2, lam=1), WORLDS["vowels"].sample(120, 0)
    yield Linear(3, lam=1), problem(4, 80, 12)  # too many products for degree 3
    yield Linear(2, lam=1), problem(4, 80, 23)  # and for degree 2
    yield Linear(3, lam=1), mixed_problem()
    yield Linear(2, lam=1), WORLDS["bits"].sample(60, 0)


def fitted(model, data):
    fit = model.fit(data)
    return fit, translate(model, data, fit, collinear=False), fit.predict(data.design())[0, 0]


@pytest.mark.parametrize(("model", "data"), [*cases(), (Linear(12), WORLDS["sine"].sample(15, 3))])
@pytest.mark.filterwarnings("error")
def test_scikit_learn_gives_the_same_weights_and_the_same_zeros(model, data):
    fit, code, ours = fitted(model, data)
    peer = eval(code.sklearn, NAMES).fit(X := data.design(), data.y)
    theirs = peer.predict_proba(X) if data.classes else peer.predict(X)[:, None]
    assert theirs == pytest.approx(ours, abs=3e-3 if model.lam > 1000 else 1e-5)
    weights = (peer[-1] if hasattr(peer, "steps") else peer).coef_.reshape(fit.weights.shape)
    assert weights == pytest.approx(fit.weights, rel=1e-4, abs=1e-5)
    assert ((weights == 0) == (fit.weights == 0)).all()


def test_glmnet_gives_the_same_predictions(tmp_path):
    if not shutil.which("Rscript") or subprocess.call(["Rscript", "-e", "library(glmnet)"]):
        pytest.skip("needs R's glmnet (Debian's r-cran-glmnet)")
    script, expected = ["library(glmnet)"], []
    for i, (model, data) in enumerate(cases()):
        _, code, ours = fitted(model, data)
        peer = eval(code.sklearn, NAMES)
        x = peer[:-1].fit_transform(data.design()) if "glmnet's x" in code.remark else data.X
        np.savetxt(tmp_path / f"{i}.txt", np.c_[data.y, x])
        script += [
            f'rows <- as.matrix(read.table("{i}.txt")); y <- rows[, 1]; x <- rows[, -1]',
            f"fit <- {code.glmnet}",
            "new <- if (is.matrix(x)) x else cbind(x, 0)",
            'cat(predict(fit, new, s=min(fit$lambda), type="response"), "\\n")',
        ]
        expected.append((ours if data.outputs > 2 else ours[:, -1:]).T.ravel())
    (tmp_path / "fits.R").write_text("\n".join(script))
    printed = subprocess.check_output(["Rscript", "fits.R"], cwd=tmp_path, text=True)
    for line, ours in zip(printed.splitlines(), expected, strict=True):
        assert np.array(line.split(), float) == pytest.approx(ours, rel=1e-4, abs=1e-4)


def test_no_translation_is_offered_where_none_exists():
    for settings in ({"loss": "squared"}, {"lam": 1, "prior_mean": 1}):
        found = LAB.result(data="bits", **settings).translation
        assert (found.sklearn, found.glmnet) == (None, None) and found.remark


@pytest.mark.parametrize(
    ("settings", "remark", "cure"),
    [
        ({"data": "circle", "n": 10}, "No weights are best", {"lam": 1}),
        ({"n": 8}, "Other weights may fit", {"lam": 1}),
        (
            {"data": "vowels", "degree": 1, "n": 60, "folds": 2, "penalty": "elastic", "lam": 1e4},
            "saga stops",
            {"lam": 1},
        ),
        ({"data": "vowels", "n": 15, "lam": 1}, "glmnet needs two rows", {"n": 120, "folds": 2}),
    ],
)
def test_a_remark_says_when_a_library_would_differ(settings, remark, cure):
    assert remark in LAB.result(**settings).translation.remark
    assert remark not in LAB.result(**settings | cure).translation.remark
