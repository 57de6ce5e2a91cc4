import numpy as np
import pytest

from engine.data.tables.decimals import plain_numbers

FILLER = ["12.525"] * 4000  # enough for the bulk path


@pytest.mark.parametrize("spelling", ["{!r}", "{:.4f}", "{:.0f}", "{:.17g}", "{:.21f}", "{:.18e}"])
def test_every_bit_is_as_float_reads_it(spelling):
    random = np.random.default_rng(0)
    values = random.normal(size=50_000) * 10.0 ** random.integers(-6, 7, 50_000)
    cells = list(map(spelling.format, values.tolist()))
    assert plain_numbers("\n".join(cells)).tolist() == list(map(float, cells))


@pytest.mark.parametrize("cell", [".5", "-.5", "5.", "+3", " 4 ", "007", "9" * 30, "-" + "9" * 30])
def test_unusual_numbers(cell):
    assert plain_numbers("\n".join([cell, *FILLER, cell]))[[0, -1]].tolist() == [float(cell)] * 2


def test_a_long_column_of_blanks_is_missing():
    assert np.isnan(plain_numbers("\n" * 500_000)).sum() == 500_001


def test_blanks_are_missing():
    values = plain_numbers("\n".join(["", "NA", *FILLER, "?", ""]))
    assert np.flatnonzero(np.isnan(values)).tolist() == [0, 1, 4002, 4003]


@pytest.mark.parametrize(
    "cell", ["-", ".", "-.", "1.2.3", "1-2", "--1", ".-1", "1 2", "1_0", "1,5"]
)
def test_other_cells_are_refused(cell):
    assert plain_numbers("\n".join([*FILLER, cell])) is None
    assert plain_numbers("\n".join([cell, *FILLER])) is None
