import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from engine import InputError, Linear, cross_validate, error_interval, paired_interval
from engine.data.dataset import join
from engine.data.worlds import WORLDS
from engine.evaluation.choice import Candidate
from engine.evaluation.selection import nested


@pytest.mark.parametrize(("wrong", "n"), [(0, 20), (3, 20), (20, 20), (170, 1000)])
def test_a_test_set_gets_wilsons_interval(wrong, n):
    expected = stats.binomtest(wrong, n).proportion_ci(method="wilson")
    assert error_interval(np.arange(n) < wrong) == pytest.approx((wrong / n, *expected), abs=1e-12)


@given(
    st.lists(st.sampled_from([0, 1, 1e-9, 0.5, 1e9]), min_size=1, max_size=30),
    st.none() | st.integers(2, 10),
    st.none() | st.integers(1, 5),
)
def test_an_interval_holds_its_estimate_and_never_has_zero_width(errors, folds, groups):
    groups = groups and np.arange(len(errors)) % groups
    for error, low, high in (
        error_interval(errors, folds, groups),
        paired_interval(errors, errors, folds, groups),
        paired_interval(errors, errors[::-1], folds, groups),
    ):
        assert low <= error <= high < np.inf
        assert low < high


def test_an_interval_for_squared_errors_follows_their_units():
    errors = np.random.default_rng(0).chisquare(1, 50)
    assert error_interval(errors * 1e6, 5) == pytest.approx(
        np.array(error_interval(errors, 5)) * 1e6
    )


def test_copies_of_a_row_in_one_group_add_nothing():
    errors = np.arange(100) % 5 == 0
    copied = error_interval(errors.repeat(10), groups=np.arange(100).repeat(10))
    assert copied == pytest.approx(error_interval(errors), abs=0.005)


@pytest.mark.parametrize(("name", "noise"), [("bits", 0.15), ("bits", 0.01), ("sine", 0.3)])
def test_the_cross_validation_interval_covers_the_refitted_model(name, noise):
    world, model, covered = WORLDS[name].with_noise(noise), Linear(lam=0.3), []
    for seed in range(200):
        data = world.sample(40, seed)
        true = world.true_error(model.fit(data).predict(world.population.design())[0, 0])
        covered.append(cross_validate(model, data.X, data.y).intervals[0].covers(true))
    assert np.mean(covered) >= 0.93


def test_the_nested_interval_covers_the_refitted_model():
    world, covered = WORLDS["sine"], []
    models = [Candidate(str(degree), Linear(degree), np.array([0.01, 1])) for degree in (1, 3, 5)]
    for seed in range(60):
        data = world.sample(50, seed)
        found, both = nested(data, models, seed=seed), join([data, world.population])
        answers = found.choice.predict(both, np.arange(50), np.arange(50, len(both)))
        covered.append(found.estimate.covers(world.true_error(answers)))
    assert np.mean(covered) >= 0.92


@pytest.mark.parametrize("rate", [0.02, 0.3])
def test_a_paired_interval_covers_the_true_difference(rate):
    draws = np.random.default_rng(0).random((500, 2, 50)) < [[rate], [1.5 * rate]]
    assert np.mean([paired_interval(*both).covers(-rate / 2) for both in draws]) >= 0.93


@pytest.mark.parametrize("errors", [[], [-1], [[1, 0]], ["a"], [np.nan], [np.inf]])
def test_bad_errors_are_refused(errors):
    with pytest.raises(InputError):
        error_interval(errors)
