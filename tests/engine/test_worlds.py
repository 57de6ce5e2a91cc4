import numpy as np
import pytest

from engine.data.worlds import WORLDS
from engine.evaluation.metrics import row_errors
from engine.models.mlp import MLP

every_world = pytest.mark.parametrize("world", WORLDS.values(), ids=WORLDS)


@every_world
def test_true_error_is_what_a_huge_test_set_shows(world):
    world = world.with_noise(0.2)
    network = MLP(hidden=4, steps=100).fit(world.sample(50, seed=1))
    test = world.sample(200_000, seed=2)
    errors = row_errors(test, network.predict(test))
    assert world.true_error(network.predict(world.population)) == pytest.approx(
        errors.mean(), abs=0.008
    )


@every_world
def test_a_small_sample_begins_a_large_one_and_streams_differ(world):
    small, large = world.sample(10, seed=3), world.sample(50, seed=3)
    assert np.array_equal(small.X, large.X[:10]) and np.array_equal(small.y, large.y[:10])
    assert not np.array_equal(small.X, world.sample(10, seed=3, stream=1).X)


def test_more_noise_only_changes_more_labels():
    clean, some, more = (WORLDS["bits"].with_noise(e).sample(5000, 0).y for e in (0, 0.1, 0.3))
    assert ((some != clean) <= (more != clean)).all()
    assert (more != clean).mean() == pytest.approx(0.3, abs=0.02)


def test_the_floor_is_the_noise():
    assert WORLDS["bits"].floor == pytest.approx(0.15)
    assert WORLDS["sine"].floor == pytest.approx(0.3**2)
