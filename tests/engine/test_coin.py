from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine import InputError, run_lab


def test_leave_one_out_misses_every_flip_of_the_lectures_sequence():
    loo = run_lab("coin")["loo"]
    assert loo["error"] == 1
    assert [fold["prediction"] for fold in loo["folds"]] == list("THTH")


def test_the_sixteen_sequences_average_to_the_truth():
    scores = [run_lab("coin", flips="".join(f))["loo"]["error"] for f in product("HT", repeat=4)]
    assert sorted(scores) == [0] * 2 + [0.25] * 8 + [1] * 6
    assert run_lab("coin")["expected"]["loo"] == np.mean(scores) == 0.5


def test_it_is_pessimistic_against_m_flips():
    expected = run_lab("coin", flips="HTHTH", p=0.7)["expected"]
    assert (expected["loo"], expected["true_m"]) == pytest.approx((0.38640, 0.36523), abs=5e-6)


@given(st.text("HT", min_size=2, max_size=60), st.floats(0, 1))
def test_it_is_exactly_unbiased_for_one_flip_fewer(flips, p):
    result = run_lab("coin", flips=flips, p=p)
    assert result["expected"]["loo"] == pytest.approx(result["expected"]["true_m_minus_1"])
    traced = np.mean([fold["error"] for fold in result["loo"]["folds"]])
    assert result["loo"]["error"] == pytest.approx(traced)


def test_flips_may_be_typed_loosely():
    assert run_lab("coin", flips="h, t h,T") == run_lab("coin")


@pytest.mark.parametrize(
    ("flips", "message"), [("HTX", "flip 3 is 'X'"), ("H", "2 to"), ("H" * 1001, "not 1,001")]
)
def test_bad_flips_are_named(flips, message):
    with pytest.raises(InputError, match=message):
        run_lab("coin", flips=flips)
