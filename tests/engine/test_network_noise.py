"""Dropout and input noise. test_backprop.py holds the fast trainer to the plain one under both."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from engine.errors import InputError
from engine.models.linear import Linear
from engine.models.mlp import MLP
from engine.models.network import stack
from engine.models.network.backprop import Identity, Layer, descend
from engine.models.network.noise import input_noise, kept_units
from tests.engine.networks import RULES, layers_of, problem


@pytest.mark.parametrize("activation", RULES)
def test_dropout_s_gradient_matches_finite_differences(activation):
    data = problem("number")
    net = MLP((4, 3), activation, steps=1, rate=1.0, init=0.7, dropout=0.4, record=(0,))
    before, after = map(layers_of, net.train_plainly(data))
    X, y = ((each - each.mean(0)) / each.std(0) for each in (data.X, data.y))

    def loss():
        a = X
        for layer, kept in zip(before, kept_units(net, 0, len(data)), strict=False):
            a = RULES[activation](a @ layer[:-1] + layer[-1]) * kept.T / 0.6
        return np.square((a @ before[-1][:-1] + before[-1][-1])[:, 0] - y).mean()

    for old, new in zip(before, after, strict=True):
        for at, w in np.ndenumerate(old.copy()):
            old[at] = w + 1e-6
            above = loss()
            old[at] = w - 1e-6
            assert (above - loss()) / 2e-6 == pytest.approx(w - new[at], abs=1e-7)
            old[at] = w


def test_each_update_drops_the_stated_share_afresh():
    kept = np.array([kept_units(MLP(50, dropout=0.3), update, 100) for update in range(50)])
    assert kept.mean() == pytest.approx(0.7, abs=0.01)
    assert (kept[1:] & kept[:-1]).mean() == pytest.approx(0.49, abs=0.01)


def test_input_noise_on_a_linear_model_is_ridge_on_average():
    data, deviation, updates = problem("number", rows=40), 0.7, 4000
    net, n = MLP(input_noise=deviation), len(data)
    x = ((data.X - data.X.mean(0)) / data.X.std(0)).T
    layer = Layer(np.zeros((1, 3)), np.zeros((1, 1)), Identity())
    batches = ((x + input_noise(net, i, n, 3), data.y, [Identity()]) for i in range(updates))
    path = [layer.w[0].copy() for _ in descend([layer], batches, "squared", 0.05 / n, 0, None)]
    ridge, unpenalised = Linear().fit(data, np.array([n * deviation**2, 0])).weights[0, :, 0]
    settled = np.mean(path[200:], 0)
    assert np.linalg.norm(settled - ridge) < 0.05 * np.linalg.norm(unpenalised - ridge)


def test_tiles_do_not_change_which_units_are_dropped(monkeypatch):
    data, net = problem(rows=300), MLP(5, steps=5, dropout=0.5, input_noise=0.5)
    whole = net.fit(data).predict(data)
    monkeypatch.setattr(stack, "TILE", 1)
    assert_allclose(net.fit(data).predict(data), whole, atol=1e-5)


def test_neither_touches_a_prediction():
    data, net = problem(), MLP(5, steps=0)
    noisy = replace(net, dropout=0.5, input_noise=1.0)
    assert_array_equal(noisy.fit(data).predict(data), net.fit(data).predict(data))


@pytest.mark.parametrize("bad", [{"dropout": 1}, {"dropout": -0.1}, {"input_noise": np.nan}])
def test_a_bad_value_is_refused(bad):
    with pytest.raises(InputError, match=next(iter(bad))):
        MLP(**bad)
