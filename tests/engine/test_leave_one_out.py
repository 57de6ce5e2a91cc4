from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import RidgeCV

from engine import Linear
from engine.evaluation.cross_validation import validate
from engine.evaluation.folds import split_rows
from engine.models.linear.leave_one_out import Ridge, has_shortcut
from tests.engine.test_linear import problem


@pytest.mark.parametrize("scale", [True, False])
@pytest.mark.parametrize("version", [0, 1])
@pytest.mark.parametrize("lam", [0, 0.02, 30])
@pytest.mark.parametrize("m", [0, 0.6])
@pytest.mark.parametrize("shape", [(50, 4), (40, 60)])
def test_the_closed_form_equals_refitting(scale, version, lam, m, shape):
    data = problem(0, *shape)
    data.X[:, 2], data.X[:, 3] = 0.1, np.arange(len(data)) == 7  # the second rests on one row
    model = Linear(lam=lam, scale=scale, penalty_version=version, prior_mean=m)
    refitted = data.y - validate(model, data, split_rows(data, "loo")).predictions[0, :, 0]
    found = Ridge.of(model, data).residuals()
    known = ~np.isnan(found)
    assert found[known] == pytest.approx(refitted[known], abs=1e-8)
    assert known.mean() > 0.9 or shape[1] > shape[0]


def test_the_fixed_design_shortcut_is_scikit_learns():
    data, lambdas = problem(1), np.array([0.1, 1, 10])
    peer = RidgeCV(lambdas, store_cv_results=True).fit(data.X, data.y).cv_results_.mean(0)
    once, per_example = (Ridge.of(Linear(scale=False, penalty_version=v), data) for v in (0, 1))
    assert once.fixed_design_errors(lambdas) == pytest.approx(peer)
    assert per_example.fixed_design_errors(lambdas / 39) == pytest.approx(peer)


def test_there_is_no_shortcut_where_a_fold_changes_more_than_the_scale():
    data = problem(2)
    assert has_shortcut(Linear(degree=3, penalty="l1"), data)
    assert has_shortcut(Linear(degree=3, lam=1, scale=False), data)
    assert not has_shortcut(Linear(degree=3, lam=1), data)
    assert not has_shortcut(Linear(lam=1, penalty="l1"), data)
    assert not has_shortcut(Linear(), replace(data, groups=np.arange(40) // 2))
    data.X[0, 0] = np.nan
    assert not has_shortcut(Linear(), data)
