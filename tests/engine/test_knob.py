import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.labs.common import knobs
from engine.labs.train import LAB


@given(st.floats(0, 1e12))
def test_a_value_survives_being_written_and_typed_again(value):
    assert knobs.LAMBDA.read(knobs.LAMBDA.write(value)) == value


@pytest.mark.parametrize(("value", "down", "up"), [(0, 0, 0.1), (0.2, 0.1, 0.3), (1e6, 100, 1e6)])
def test_a_number_turns_to_the_nearest_stop_and_ends_at_the_last(value, down, up):
    assert (knobs.LAMBDA.turn(value, up=False), knobs.LAMBDA.turn(value, up=True)) == (down, up)


def test_choices_go_round():
    assert (
        knobs.PENALTY.turn("elastic", up=True) == "l2"
        and knobs.PENALTY.turn("l2", up=False) == "elastic"
    )


def test_settings_are_named_by_field_or_flag_and_none_restores_the_default():
    changed = LAB.defaults.changed({"lambda": "0.5", "prior-mean": 1, "folds": "LOO"})
    assert (changed.lam, changed.prior_mean, changed.folds) == (0.5, 1, "loo")
    assert changed.changed(dict.fromkeys(["lam", "prior_mean", "folds"])) == LAB.defaults
