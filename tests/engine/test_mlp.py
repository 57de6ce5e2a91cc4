"""One network: its gradient, its objective, its settings."""

import pickle
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from engine.data.dataset import join
from engine.data.worlds import WORLDS
from engine.errors import InputError
from engine.models.learner import Fold
from engine.models.mlp import MLP
from tests.engine.networks import KINDS, RULES, layers_of, problem, slopes


def assert_first_step_follows_the_gradient(net, data):
    net = replace(net, steps=1, rate=1.0, init=0.7, record=(0,))
    before, after = map(layers_of, net.train(data))
    for old, new, slope in zip(before, after, slopes(net, data, before), strict=True):
        assert_allclose(old - new, slope / len(data), atol=5e-6, rtol=1e-5)


@pytest.mark.parametrize("hidden", [4, (4, 3)])
@pytest.mark.parametrize("loss", [None, "squared"])
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("activation", RULES)
def test_gradient_matches_finite_differences(activation, kind, loss, hidden):
    assert_first_step_follows_the_gradient(MLP(hidden, activation, loss), problem(kind))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    ("net", "rows", "inputs"),
    [
        (MLP((3, 4), late_inputs=2), 30, 5),
        (MLP(3, soft_targets=0.1), 30, 3),
        (MLP(3, loss="squared", soft_targets=0.1, scale=False), 30, 3),
        (MLP(4), 200, 3),
        (MLP(12, "tanh"), 200, 2),
        (MLP((6, 1), "relu"), 200, 2),
    ],
)
def test_gradient_holds_under_each_option_and_shortcut(kind, net, rows, inputs):
    assert_first_step_follows_the_gradient(net, problem(kind, rows, inputs))


@pytest.mark.parametrize("momentum", [0, 0.8])
@pytest.mark.parametrize("m", [0, 0.2])
@pytest.mark.parametrize("penalty", ["l2", "l1", "elastic"])
def test_steps_are_momentum_and_then_the_shared_penalty_s_pull(penalty, m, momentum):
    data = problem("four classes")
    net = MLP(3, steps=6, rate=0.5, momentum=momentum, lam=2, penalty=penalty, prior_mean=m)
    layers = last = layers_of(replace(net, steps=0).fit(data))
    for _ in range(net.steps):
        ahead = [
            w + momentum * (w - before) - net.rate * slope / len(data)
            for w, before, slope in zip(layers, last, slopes(net, data, layers), strict=True)
        ]
        for layer in ahead:
            net.prior.pull(layer[:-1], net.rate * net.lam / len(data))
        last, layers = layers, ahead
    for expected, found in zip(layers, layers_of(net.fit(data)), strict=True):
        assert_allclose(found, expected, atol=1e-5)


@pytest.mark.parametrize("kind", ["two classes", "number"])
@pytest.mark.parametrize(("version", "lam", "momentum"), [(0, 1, 0.9), (1, 1 / 30, 0.5)])
@pytest.mark.parametrize("m", [0, 0.2])
@pytest.mark.parametrize(("penalty", "r"), [("l2", 0), ("l1", 1), ("elastic", 0.5)])
def test_training_ends_where_the_objective_is_flat(penalty, r, m, version, lam, momentum, kind):
    data = problem(kind, rows=30)  # so that both lambdas sum to 1
    net = MLP(2, "tanh", steps=8000, rate=0.2, momentum=momentum, lam=lam, penalty=penalty)
    layers = layers_of(replace(net, prior_mean=m, penalty_version=version).fit(data))
    for layer, slope in zip(layers, slopes(net, data, layers), strict=True):
        away = layer[:-1] - np.float32(m)
        rest = slope[:-1] + r * np.sign(away) + 2 * (1 - r) * away
        assert (np.abs(rest) <= 0.01 + r * (away == 0)).all()  # L1's corner holds a slope up to r
        assert_allclose(slope[-1], 0, atol=0.01)


@pytest.mark.parametrize("activation", RULES)
@pytest.mark.parametrize("m", [0, 0.3])
def test_l1_lands_exactly_on_the_prior_mean(activation, m):
    network = MLP(4, activation, lam=50, penalty="l1", prior_mean=m).fit(problem())
    assert all((w == np.float32(m)).all() for w in network.weights)


def test_a_huge_lambda_leaves_the_base_rate():
    data = problem()
    network = MLP(lam=1e30, steps=1000).fit(data)
    assert not network.diverged
    assert_allclose(network.predict(data)[:, 1], data.y.mean(), atol=1e-4)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("kind", ["two classes", "four classes"])
def test_scikit_learn_s_alpha_is_twice_lambda(kind):
    from sklearn.neural_network import MLPClassifier

    data = problem(kind, rows=60)
    network = MLP(3, "tanh", steps=5000, lam=1.0, scale=False).fit(data)

    def drift(alpha):
        peer = MLPClassifier(3, "tanh", solver="lbfgs", alpha=alpha, warm_start=True, max_iter=300)
        peer.fit(data.X, data.y)
        peer.coefs_ = [w.astype(float) for w in network.weights]
        peer.intercepts_ = [b.astype(float) for b in network.biases]
        return np.abs(peer.fit(data.X, data.y).predict_proba(data.X) - network.predict(data)).max()

    assert drift(2.0) < 0.002 < 0.02 < drift(1.0)


def test_a_pass_of_minibatches_counts_every_row_once_and_the_penalty_once():
    data, slow = problem(rows=31), MLP(3, steps=1, momentum=0, lam=5, init=0.5, record=(0,))
    for batch, updates in [(1, 31), (8, 4), (30, 2), (31, 1), (99, 1)]:
        start, dealt = map(layers_of, replace(slow, rate=2e-3 / updates, batch=batch).train(data))
        whole = layers_of(replace(slow, rate=2e-3).fit(data))
        for w0, found, expected in zip(start, dealt, whole, strict=True):
            assert_allclose(found - w0, expected - w0, atol=2e-6)


def test_minibatches_are_reshuffled_for_each_pass():
    # At this rate the output's bias is thrown toward the class of whichever row came last.
    data = replace(problem(rows=2), y=np.array([0, 1]), X=np.zeros((2, 3)))
    net = MLP(1, "tanh", steps=40, rate=50, momentum=0, batch=1, init=0, record=range(1, 40))
    signs = [network.biases[1][0] > 0 for network in net.train(data)]
    assert 5 < sum(signs) < 35


@pytest.mark.parametrize("batch", [None, 7])
def test_recording_changes_nothing(batch):
    data, net = problem(), MLP(steps=100, batch=batch)
    recorded = list(replace(net, record=(64, 0, 3, 3)).train(data))
    assert [network.step for network in recorded] == [0, 3, 64, 100]
    assert_array_equal(recorded[-1].predict(data), net.fit(data).predict(data))
    assert_array_equal(recorded[1].predict(data), replace(net, steps=3).fit(data).predict(data))


@pytest.mark.parametrize("loss", [None, "squared"])
@pytest.mark.parametrize("kind", KINDS)
def test_a_network_survives_pickling_and_has_the_stated_shapes(kind, loss):
    data = problem(kind)
    network = pickle.loads(pickle.dumps(MLP((5, 4), loss=loss, steps=5).fit(data)))
    units = 1 if kind == "two classes" else data.outputs
    assert [w.shape for w in network.weights] == [(3, 5), (5, 4), (4, units)]
    assert [a.shape for a in network.activations(data)] == [(30, 5), (30, 4)]
    assert network.predict(data).shape == (30, data.outputs)
    if data.task == "classification":
        assert_allclose(network.predict(data).sum(1), 1)


def test_the_units_of_inputs_and_target_do_not_matter():
    data = problem("number")
    moved = replace(data, X=data.X * [1e-9, 1, 1e9] + [0, 1e9, 0], y=1e6 * data.y - 1e12)
    expected = 1e6 * MLP().fit(data).predict(data)
    assert_allclose(MLP().fit(moved).predict(moved) + 1e12, expected, rtol=1e-4)


def test_a_constant_target_is_predicted():
    data = replace(problem("number"), y=np.full(30, 7.0))
    assert_allclose(MLP(steps=3).fit(data).predict(data), 7)


def test_one_more_hidden_unit_keeps_the_others_starts():
    few, more = (MLP(hidden, steps=0, init=0.1).fit(problem("targets")) for hidden in (4, 5))
    assert_array_equal(more.weights[0][:, :4], few.weights[0])
    assert_array_equal(more.weights[1][:4], few.weights[1])
    assert 0.08 < np.abs(more.weights[0]).max() <= 0.1


def test_a_diverging_network_stays_at_its_last_sound_stage():
    data = problem("number")
    stages = list(MLP(4, "relu", rate=50, steps=200, record=range(20)).train(data))
    sound = [network for network in stages if not network.diverged]
    assert 1 < len(sound) < len(stages)
    assert sound == stages[: len(sound)]
    assert_array_equal(stages[-1].predict(data), sound[-1].predict(data))
    assert np.isfinite(stages[-1].predict(data)).all()


@pytest.mark.parametrize(
    ("n", "lam", "training", "best", "final"),
    [
        (60, 0, 0.04, 0.21, 0.29),
        (60, 0.3, 0.15, 0.21, 0.22),
        (60, 1, 0.18, 0.25, 0.25),
        (480, 0, 0.14, 0.15, 0.18),
    ],
)
def test_errors_in_the_bits_world_over_many_seeds(n, lam, training, best, final):
    world, seeds = WORLDS["bits"], range(6000 // n + 20)
    data = join([world.population, *(world.sample(n, seed) for seed in seeds)])
    own = [256 + n * seed + np.arange(n) for seed in seeds]
    folds = [Fold(own[s], np.r_[:256, own[s]], np.array([lam]), start=s) for s in seeds]
    net = MLP(4, rate=0.5, steps=2000, record=(10, 20, 30, 45, 60, 90, 140, 200, 500))
    found = np.array(list(net.predict_folds(data, folds)))[:, 0]
    true = world.true_error(found[:, :, :256])
    wrong = found[:, -1, 256:].argmax(-1) != data.y[np.array(own)]
    measured = wrong.mean(), true.min(1).mean(), true[:, -1].mean()
    assert measured == pytest.approx((training, best, final), abs=0.03)


@pytest.mark.parametrize(
    "settings",
    [
        {"hidden": 0},
        {"hidden": ()},
        {"hidden": (3, 2.5)},
        {"hidden": "4"},
        {"hidden": None},
        {"activation": "sigmod"},
        {"loss": "hinge"},
        {"steps": -1},
        {"rate": 0},
        {"rate": float("nan")},
        {"momentum": 1},
        {"batch": 0},
        {"lam": -1},
        {"lam": float("inf")},
        {"penalty": "l3"},
        {"prior_mean": "0"},
        {"penalty_version": 2},
        {"l1_share": None},
        {"seed": -1},
        {"init": -0.1},
        {"soft_targets": 0.5},
        {"late_inputs": 1},
        {"record": (501,)},
        {"record": (-1,)},
    ],
)
def test_bad_settings_are_refused(settings):
    with pytest.raises(InputError):
        MLP(**settings)


def test_settings_that_do_not_suit_the_data_are_refused():
    with pytest.raises(InputError, match="log loss is for classes"):
        MLP(loss="log").fit(problem("number"))
    with pytest.raises(InputError, match="at most 2 can be late"):
        MLP((2, 2), late_inputs=3).fit(problem())
    with pytest.raises(InputError, match="at least one training row"):
        MLP().fit(problem().take(slice(0)))
    with pytest.raises(InputError, match="takes 3 inputs, not 4"):
        MLP(steps=0).fit(problem()).predict(problem(inputs=4))
    with pytest.raises(InputError, match="weights"):
        MLP((100_000, 100_000)).fit(problem())


@pytest.mark.parametrize("kind", KINDS)
def test_a_row_s_prediction_does_not_depend_on_its_neighbours(kind):
    data = problem(kind, rows=37, inputs=20)
    network = MLP(steps=20).fit(data)
    alone = [network.predict(data.take([row]))[0] for row in range(len(data))]
    assert_allclose(alone, network.predict(data), rtol=1e-12)
