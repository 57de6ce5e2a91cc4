"""Codes for a missing value are found, and honest extremes stay, over many samples."""

import numpy as np
import pytest

from tests.engine.reading import column_of

SAMPLES = {
    "temp": lambda r: r.normal(12, 9, 120).round(1),
    "age": lambda r: r.integers(18, 91, 120),
    "rating": lambda r: r.integers(1, 6, 120),
    "income": lambda r: r.lognormal(10.5, 0.6, 120).round(),
    "rain": lambda r: (r.exponential(6, 120) * (r.random(120) < 0.5)).round(1),
    "cholesterol": lambda r: r.normal(240, 45, 120).round(),
    "price": lambda r: r.lognormal(4, 0.6, 120).round(),
    "level": lambda r: r.integers(0, 2, 120),
    "frost": lambda r: r.normal(9, 4, 120).round().clip(0),
    "spread": lambda r: r.normal(0, 600, 120).round(),
    "size": lambda r: r.uniform(100, 900, 120).round(),
    "ink": lambda r: r.integers(1, 40, 120) * (r.random(120) < 0.05),
}


def columns_with(name, added):
    for seed in range(15):
        values = [*SAMPLES[name](np.random.default_rng(seed)).tolist(), *added]
        yield column_of(*map(str, values), name=name)


@pytest.mark.parametrize(
    ("name", "codes"),
    [
        *(("temp", [code] * 6) for code in (-9999, -999.9, -99, 9999, 999.9, -32768, 1e20, -888)),
        *(("age", codes) for codes in ([999], [999] * 9, [-1] * 9, [-9, -8, -1], [997, 998, 999])),
        *(("rating", codes) for codes in ([99], [-1] * 4, [98, 99, -9], [77, 99])),
        *(("income", codes) for codes in ([-99], [-1] * 6, [9_999_999] * 2)),
        ("temp", [-9999] * 300),
        ("temp", [-9999, 9999]),
        ("rain", [-9999, 999.9, 999.9]),
        ("cholesterol", [999] * 5),
        ("price", [99_999] * 3),
        ("level", [99] * 3),
    ],
    ids=str,
)
def test_a_code_far_from_the_rest_is_missing(name, codes):
    for column in columns_with(name, codes):
        assert column.missing.tolist() == [False] * 120 + [True] * len(codes)
        assert f"--not-na {name}=" in column.notes[0]


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("price", [999] * 4),
        ("price", [999.99]),
        ("size", [999] * 4),
        ("age", [99] * 3),
        ("age", [500]),
        ("income", [99_999] * 3),
        ("level", [-1] * 30),
        ("frost", [0, 0, -1]),
        ("frost", [0, -1, -2, -9]),
        ("spread", [-999, 999]),
        ("ink", [99]),
        ("rating", [999] * 600),
        ("income", [-1] * 120),
    ],
    ids=str,
)
def test_an_honest_extreme_stays(name, values):
    assert not any(column.missing.any() for column in columns_with(name, values))


def test_prices_are_known_by_their_currency_or_their_nines():
    for cells in (["$5", "$20", "$35"] * 3 + ["$999"] * 2, ["9", "19", "49"] * 3 + ["999"] * 2):
        assert not column_of(*cells).missing.any()


def test_a_code_that_stays_is_named():
    assert "--na income=-1" in next(columns_with("income", [-1] * 120)).notes[0]


@pytest.mark.parametrize("placeholder", ["9999-12-31", "1900-01-01", "01/01/1970", "0001-01-01"])
def test_a_date_may_stand_for_none(placeholder):
    assert column_of("2019-05-01", placeholder, "2024-02-03").missing.tolist() == [0, 1, 0]


def test_a_round_date_among_its_neighbours_stays():
    assert not column_of(*(f"{year}-01-01" for year in range(1900, 2000, 10))).missing.any()
