"""Plain backpropagation against finite differences, and the fast trainer against it."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from engine.errors import InputError
from engine.models.mlp import MLP
from engine.models.network.backprop import Layer, Sigmoid, backward, forward
from tests.engine.networks import KINDS, RULES, layers_of, problem, slopes


def test_the_manual_s_example_worked_by_hand():
    # Both nets are 0, so both outputs are 1/2 and both slopes 1/4.
    layers = [
        Layer(np.array([[1.0, -1.0]]), np.array([[0.0]]), Sigmoid()),
        Layer(np.array([[2.0]]), np.array([[-1.0]]), Sigmoid()),
    ]
    outputs = forward(layers, np.array([[1.0], [1.0]]))
    hidden, output = backward(layers, outputs, np.array([[1.0]]), "squared")
    assert [each.tolist() for each in output] == [[[-0.125]], [[-0.25]]]
    assert [each.tolist() for each in hidden] == [[[-0.125, -0.125]], [[-0.125]]]


@pytest.mark.parametrize("hidden", [4, (3, 1, 2)])
@pytest.mark.parametrize("loss", [None, "squared"])
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("activation", RULES)
def test_the_gradient_matches_finite_differences(activation, kind, loss, hidden):
    data = problem(kind)
    net = MLP(hidden, activation, loss, steps=1, rate=1.0, init=0.7, soft_targets=0.1, record=(0,))
    before, after = map(layers_of, net.train_plainly(data))
    for old, new, slope in zip(before, after, slopes(net, data, before), strict=True):
        assert_allclose(old - new, slope / len(data), atol=1e-8)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    ("net", "rows", "inputs"),
    [
        (MLP(4), 30, 3),
        (MLP(4, lam=1, prior_mean=0.2, scale=False), 200, 3),
        (MLP(12, "tanh", lam=0.01, penalty_version=1), 200, 2),
        (MLP((6, 1, 3), "relu", lam=0.5, penalty="l1", init=0.5), 200, 3),
        (MLP((5, 4), loss="squared", lam=1, penalty="elastic", prior_mean=-0.1), 30, 3),
        (MLP(4, "tanh", batch=7, lam=1, soft_targets=0.1, rate=0.03), 31, 3),
        (MLP(3, loss="squared", batch=1, momentum=0, seed=5), 8, 3),
        (MLP(4, "tanh", lam=1, rate=0.01), 20, 200),
        (MLP(12, "tanh", dropout=0.5, lam=1), 200, 2),
        (MLP((5, 4), dropout=0.3, input_noise=0.4, batch=7, rate=0.03), 31, 3),
        (MLP(4, "relu", dropout=0.2, rate=0.01), 20, 200),
        (MLP(4, "tanh", input_noise=0.5, rate=0.01), 20, 200),
    ],
)
def test_the_fast_trainer_follows_the_plain_one(net, rows, inputs, kind):
    data, net = problem(kind, rows, inputs), replace(net, steps=30, record=(0, 1, 7))
    data.X[::7, 1] = np.nan
    for fast, plain in zip(net.train(data), net.train_plainly(data), strict=True):
        assert (fast.step, fast.diverged) == (plain.step, False)
        for found, expected in zip(fast.layers, plain.layers, strict=True):
            assert_allclose(found, expected, atol=2e-5)


def test_a_penalty_too_faint_for_one_float32_step_still_adds_up():
    data = problem(rows=30)
    data.X[:, 0] = 0  # so that only the penalty moves this input's weights
    net = MLP(steps=3000, lam=6e-6, record=(0,))  # each step takes off 4e-8 of a weight
    (start, fast), (_, plain) = net.train(data), net.train_plainly(data)
    lost, expected = (1 - each.weights[0][0] / start.weights[0][0] for each in (fast, plain))
    assert_allclose(lost, expected, rtol=0.2)


def test_both_trainers_stop_at_the_same_sound_stage():
    data, net = problem("number"), MLP(4, "relu", rate=50, steps=20, record=range(20))
    fast, plain = list(net.train(data)), list(net.train_plainly(data))
    assert [each.diverged for each in fast] == [each.diverged for each in plain]
    assert plain[-1].diverged
    assert_allclose(fast[-1].predict(data), plain[-1].predict(data), rtol=1e-3)


def test_the_plain_trainer_refuses_late_inputs():
    with pytest.raises(InputError, match="late inputs"):
        next(MLP((2, 2), late_inputs=1).train_plainly(problem()))
