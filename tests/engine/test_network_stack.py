"""Many networks at once: however they are stacked, each is the network that it would be alone."""

import gc
import os
import tracemalloc
from dataclasses import replace
from itertools import count, islice

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from engine.evaluation.cross_validation import cross_validate
from engine.models.learner import Fold
from engine.models.mlp import MLP
from engine.models.network import blocks, products, span, stack
from engine.models.network.network import Architecture
from engine.threads import limit_threads
from tests.engine.networks import KINDS, problem, some_folds

NETS = [
    MLP(4, steps=30, record=(0, 5)),
    MLP(16, "tanh", steps=30, penalty="l1", prior_mean=0.1),
    MLP((4, 3), "relu", steps=30, late_inputs=1, penalty_version=1, rate=0.02),
    MLP(4, loss="squared", steps=8, batch=7, penalty="elastic", scale=False),
    MLP(3, steps=3, batch=1, rate=0.02),
    MLP((6, 3), "tanh", steps=20, dropout=0.4, input_noise=0.3, rate=0.05),
]


def assert_same(found, expected):
    for one, other in zip(found, expected, strict=True):
        assert_allclose(one, other, atol=1e-4, rtol=1e-4)


def alone(net, data, fold):
    """By plain backpropagation, if it can train this network."""
    rows, test = data.take(fold.train), data.take(fold.test)
    train = MLP.train if net.late_inputs else MLP.train_plainly
    nets = [replace(net, lam=lam) for lam in fold.lambdas]
    return [[network.predict(test) for network in train(each, rows)] for each in nets]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("net", NETS)
def test_a_stack_equals_its_members_trained_alone(net, kind):
    data = problem(kind, rows=53)
    data.X[::7, 1] = np.nan
    folds = some_folds(data)
    assert_same(net.predict_folds(data, folds), (alone(net, data, fold) for fold in folds))


@pytest.mark.parametrize("net", [NETS[0], NETS[3]])
def test_folds_of_any_sizes_come_back_in_order(net):
    data, random = problem(rows=60), np.random.default_rng(0)
    folds = [
        Fold(random.choice(60, n), random.choice(60, tested), random.random(lambdas))
        for n, tested, lambdas in random.integers([1, 0, 1], [50, 4, 4], (40, 3))
    ]
    assert_same(net.predict_folds(data, folds), (alone(net, data, fold) for fold in folds))
    assert list(net.predict_folds(data, [])) == []


@pytest.mark.parametrize("wild", [np.nan, 1e30, -1e300])
@pytest.mark.parametrize("kind", ["two classes", "number"])
@pytest.mark.parametrize(("net", "inputs"), [*((net, 3) for net in NETS), (MLP(rate=0.01), 100)])
def test_changing_a_held_out_row_leaves_its_networks_untouched(net, inputs, kind, wild):
    data = problem(kind, rows=33, inputs=inputs)
    changed = replace(data, X=data.X.copy(), y=data.y.copy())
    changed.X[0], changed.y[0] = wild, 1 - data.y[0] if data.classes else 1e30
    before, after = (list(net.predict_folds(d, some_folds(data))) for d in (data, changed))
    assert_array_equal(after[0][:, :, 1:], before[0][:, :, 1:])
    assert not np.array_equal(after[1], before[1])
    assert all(np.isfinite(predictions).all() for predictions in after)


def test_a_start_is_shared_by_all_that_name_it():
    data, rows = problem(), np.arange(30)
    folds = [Fold(rows[i:], rows, np.array([0.0, 1.0]), start) for i, start in enumerate([0, 5, 5])]
    first, second, third = MLP(steps=0, scale=False).predict_folds(data, folds)
    assert_allclose(second, third, atol=1e-6)
    assert_allclose(second[0], second[1], atol=1e-6)
    assert np.abs(first - second).max() > 0.01


def test_a_diverging_member_is_named_and_harms_no_other():
    data = problem("number", rows=40)
    data.X[0] = 1e6  # which only the first fold holds out
    net, folds = MLP(4, "relu", steps=50, rate=0.003, scale=False), some_folds(data)
    predictions, diverged = zip(*net.train_folds(data, folds), strict=True)
    assert np.array(diverged).tolist() == [[False] * 3] + [[True] * 3] * 4
    assert np.isfinite(predictions).all()
    assert_same(predictions[0], alone(net, data, folds[0]))


@pytest.mark.parametrize("net", [*NETS[:3], replace(NETS[3], batch=40)])
@pytest.mark.parametrize("cores", [1, 3])
def test_blocks_tiles_and_cores_change_only_rounding(net, cores, monkeypatch):
    data = problem("four classes", rows=103)
    folds = some_folds(data, 7, np.geomspace(0.01, 1, 5))
    expected = list(net.predict_folds(data, folds))
    monkeypatch.setattr(blocks, "TILE", 2000)
    monkeypatch.setattr(blocks, "_THREAD_WORK", 100)
    monkeypatch.setattr(stack, "TILE", 100)
    monkeypatch.setattr(stack, "FEWEST_ROWS", 16)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(cores), raising=False)
    with limit_threads(cores):
        assert_same(net.predict_folds(data, folds), expected)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("net", [NETS[0], NETS[2], MLP(8, "tanh", steps=30, rate=0.02, init=0.1)])
def test_the_span_of_the_rows_gives_the_same_networks(net, kind, monkeypatch):
    data = problem(kind, rows=33, inputs=200)
    folds = some_folds(data)
    assert span.is_cheaper(Architecture.of(net, data), len(data), 1)
    found, network = list(net.predict_folds(data, folds)), net.fit(data)
    monkeypatch.setattr(span, "is_cheaper", lambda *_: False)
    assert_same(found, net.predict_folds(data, folds))
    assert_same(network.weights, net.fit(data).weights)


@pytest.mark.parametrize("small", [False, True])
@pytest.mark.parametrize("transposed", [False, True])
@pytest.mark.parametrize("batch", [1, 3])
@pytest.mark.parametrize(("m", "k", "n"), [(3, 4, 5), (90, 1, 300), (70, 60, 500), (70, 500, 60)])
def test_every_route_to_a_product_agrees(m, k, n, batch, transposed, small, monkeypatch):
    monkeypatch.setattr(products, "has_small_kernels", lambda: small)
    random = np.random.default_rng(0)
    a = random.random((m, batch, k), np.float32).swapaxes(0, 1)
    b = random.random((batch, n, k), np.float32).mT
    out = products.buffer(m, batch, n).swapaxes(0, 1)
    products.product(a, b if transposed else b.copy(), out)()
    assert_allclose(out, a @ b, rtol=1e-4)


def test_folds_are_read_as_they_are_needed():
    data = problem(rows=500)
    fold, read = some_folds(data)[0], count()
    endless = (fold for _ in read)
    with limit_threads(2):
        assert len(list(islice(MLP(steps=2).predict_folds(data, endless), 3))) == 3
    assert next(read) < 1000


@pytest.mark.parametrize("batch", [None, 200])
def test_memory_does_not_grow_with_the_number_of_networks(batch, request):
    data = problem(rows=400)
    gc.disable()  # a finished stack is freed at once, and not when the collector next runs
    request.addfinalizer(gc.enable)

    def peak(folds):
        with limit_threads(1):
            tracemalloc.start()
            for _ in MLP(steps=1, batch=batch).predict_folds(data, iter(some_folds(data) * folds)):
                pass
            _, most = tracemalloc.get_traced_memory()
            tracemalloc.stop()
        return most

    assert peak(800) < 1.3 * peak(200)


def test_cross_validation_tells_a_fair_lambda_from_a_crushing_one():
    samples = [problem(rows=60, inputs=20, seed=seed) for seed in range(10)]
    net, lambdas = MLP(8, "tanh", steps=200), [0.3, 1000]
    errors = np.mean([cross_validate(net, d.X, d.y, 5, lambdas).errors for d in samples], 0)
    assert errors[0] < errors[1] - 0.1


def test_cross_validation_says_when_networks_diverged():
    data = problem("number")
    calm, wild = (cross_validate(MLP(rate=rate), data.X, data.y) for rate in (0.1, 100))
    assert calm.notes == ()
    assert "5 of 5 networks diverged" in wild.notes[0]
    assert np.isfinite(wild.errors).all()
