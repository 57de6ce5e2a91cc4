"""Numbers, dates and labels, in their usual spellings."""

import numpy as np
import pytest

from tests.engine.reading import column_of, read, shown


def cells_of(column):
    return [column.show(value) for value in column.values]


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1,234.5", "-2", ".5"], [1234.5, -2, 0.5]),
        (["1.234,5", "-2", "0,125"], [1234.5, -2, 0.125]),
        (["1\xa0234,5", "12 000", "7"], [1234.5, 12000, 7]),
        (["1'234.5", "1’000", "7"], [1234.5, 1000, 7]),
        (["1,23,456", "2,000,000", "7"], [123456, 2e6, 7]),
        (["1,234", "987", "12,000"], [1234, 987, 12000]),
        (["0,125", "1,250", "3,000"], [0.125, 1.25, 3]),
        (["$1,200", "($30)", "-$4", "$-5", "6"], [1200, -30, -4, -5, 6]),
        (["12,5 €", "3 €", "-1 €"], [12.5, 3, -1]),
        (["EUR 5", "EUR 6"], [5, 6]),
        (["45%", "7.5 %"], [45, 7.5]),
        (["70 kg", "81.5kg", "66"], [70, 81.5, 66]),
        (["−3", "4-", "+5", "１２"], [-3, -4, 5, 12]),
        (["1,5E-3", "2e+2"], [0.0015, 200]),
        (["007", " 8 "], [7, 8]),
        ([" $   987.00 ", " $-   ", " $ (1,200.50)"], [987, 0, -1200.5]),
        (["987,- €", "12,50 €", " -   € "], [987, 12.5, 0]),
        (["Fr. 12.–", "Fr. 1'200.50", "Fr. -3.-"], [12, 1200.5, -3]),
        (["Rs. 1,200", "Rs. 950"], [1200, 950]),
        (["00202", "00043", "01160"], [202, 43, 1160]),
        (["1,5", "2.5", "3"], [1.5, 2.5, 3]),
        (["0:00", "9:30", "1:15:00 PM"], [0, 9.5, 13.25]),
        (["1", "-Inf", "inf", "2"], [1, np.nan, np.nan, 2]),
        (["#NV", "########", "2"], [np.nan, np.nan, 2]),
    ],
)
def test_numbers(cells, values):
    column = column_of(*cells)
    assert (column.kind, column.doubt) == ("number", None)
    np.testing.assert_array_equal(column.values, values)


@pytest.mark.parametrize(("unit", "bare"), [("k", "800"), ("%", "0.45")])
def test_a_bare_number_is_not_given_a_unit_that_it_may_lack(unit, bare):
    column = column_of(*(f"{n}{unit}" for n in range(11, 16)), bare)
    assert cells_of(column)[-1] == "?"
    assert f"'{bare}' on line 7" in column.notes[0]


def test_numbers_that_become_labels_are_named():
    assert "'6 lb' on line 3 is not a number in kg" in column_of("5 kg", "6 lb").notes[0]
    column = read("Zip Code,y\n10001,1\n94305,2\n60614,1\n").column("zip code")
    assert (column.kind, "codes" in column.notes[0]) == ("category", True)


@pytest.mark.parametrize(
    "mark",
    ["", " ", "?", "NA", "n/a", "NaN", "NULL", "#DIV/0!", "-", ".", "unknown", "None", "inf"],
)
def test_marks_for_a_missing_number(mark):
    assert cells_of(column_of("1", mark, "2.5", "3", "4")) == ["1", "?", "2.5", "3", "4"]


def test_other_columns_settle_decimals_or_thousands():
    assert shown(read("a;b\n1.234;0,5\n2.000;1,25\n"))["a"] == ["1234", "2000"]
    assert shown(read("a;b\n1,234;0,5\n2,000;1,25\n"))["a"] == ["1.234", "2"]
    assert shown(read("a;b\n1,234;0.5\n2,000;1.25\n"))["a"] == ["1234", "2000"]
    assert shown(read('a,b\n"1,234",5\n"2,000",1\n'))["a"] == ["1234", "2000"]


def test_an_ambiguous_cell_is_named():
    assert "x, '1,234' on line 2" in column_of("1,234", "2,500").doubt
    assert "x, '01/02/2024' on line 3" in column_of("05/05/2024", "01/02/2024").doubt


def test_a_slip_among_numbers_is_missing_and_named():
    column = column_of("1", "2", "about 3", "4", "5", "6")
    assert cells_of(column) == ["1", "2", "?", "4", "5", "6"]
    assert "'about 3' on line 4" in column.notes[0]


def test_numbers_after_many_words_are_still_numbers():
    assert column_of(*["tbd", "TBD"] * 15, *map(str, range(400))).kind == "number"


@pytest.mark.parametrize(
    "cells",
    [
        ["1st", "2nd", "3rd"],
        ["2", "3", "4", "5more"] * 3,
        ["5k", "300", "2M", "7k"],
        ["10-14", "15-19", "20-24"],
        ["1.2.3", "1.2.10", "2.0.1"],
        ["5 kg", "6 lb", "7 kg", "8 lb"],
        ["1_000", "2_000"],
        ["02134", "10001", "94305"],
        ["9007199254740993", "9007199254740992", "9007199254740995"],
    ],
)
def test_what_is_not_a_number_stays_a_label(cells):
    column = column_of(*cells)
    assert (column.kind, cells_of(column)) == ("category", cells)


@pytest.mark.parametrize(
    "cell",
    [
        *["2024-01-31", "2024/1/31", "31/01/2024", "1/31/24", "31.01.2024", "31-01-2024"],
        *["31 Jan 2024", "31-Jan-24", "31st of January, 2024", "January 31, 2024", "31JAN2024"],
        *["Wed, 31 Jan 2024 00:00:00 GMT", "2024-01-31T02:00:00+02:00", "1/31/2024 12:00 AM"],
        *["2024/01/31 1:00:00 AM GMT+1", "2024-01-30 19:00 EST", "Wed Jan 31 00:00:00 UTC 2024"],
        *["31. Januar 2024", "31 janv. 2024", "2024年1月31日"],
    ],
)
def test_dates(cell):
    assert cells_of(column_of(cell, "2023-06-01 14:30")) == ["2024-01-31", "2023-06-01 14:30:00"]


def test_months_and_quarters_are_their_first_days():
    column = column_of("2024-04", "Apr 2024", "Apr-24", "2024Q2", "Q2 2024", "4/2024")
    assert set(cells_of(column)) == {"2024-04-01"}


def test_dates_in_both_orders_are_doubted():
    column = column_of(*(f"{day}/02/2024" for day in range(1, 29)), "02/13/2024", "02/14/2024")
    assert "'02/13/2024' on line 30 swaps" in column.doubt


def test_the_order_of_day_and_month_is_inferred():
    assert cells_of(column_of("01/02/2024", "13/02/2024"))[0] == "2024-02-01"
    assert cells_of(column_of("01/02/2024", "02/13/2024"))[0] == "2024-01-02"
    monthly = [f"{month}/1/{year}" for year in (2020, 2021) for month in range(1, 13)]
    assert cells_of(column_of(*monthly))[1] == "2020-02-01"
    assert shown(read("a,b\n01/02/2024,25/12/2023\n03/04/2024,\n"))["a"][0] == "2024-02-01"


def test_labels_that_differ_in_case_or_spacing_are_one():
    column = column_of("New York", "new  york", " New York ", "Oslo", "OSLO.", "Oslo", "NewYork")
    assert column.levels == ("New York", "Oslo")
    assert "'OSLO.' as 'Oslo'" in column.notes[0]
    assert column_of("e\u0301a", "éa", "b").levels == ("b", "éa")


@pytest.mark.parametrize(
    ("cells", "levels"),
    [
        (["+", "-", "?"], ("+", "-")),
        (["a", "b", "-", "NA", ""], ("a", "b")),
        (["None", "unknown", "some"], ("None", "some", "unknown")),
        (["NA", "EU", "APAC"], ("APAC", "EU", "NA")),
        (["Y", "yes", "yes", "TRUE", "N", "no", "no"], ("no", "yes")),
        (["F", "N", "T"], ("F", "N", "T")),
        (["N", "NO", "S"], ("N", "NO", "S")),
        (["x", "", "x"], ("(blank)", "x")),
        (["red", "", "red"], ("red",)),
        (["AA", "Aa", "aa"], ("AA", "Aa", "aa")),
        (["D10", "d9", "D1"], ("D1", "d9", "D10")),
    ],
)
def test_which_labels_are_levels(cells, levels):
    assert column_of(*cells).levels == column_of(*cells[::-1]).levels == levels


def test_na_among_short_codes_is_named():
    assert "'NA' as missing" in column_of("NY", "NA", "TX").notes[0]
    assert not column_of("red", "NA", "blue").notes


def test_a_column_without_values_is_all_missing():
    assert np.isnan(column_of("", "?", "NA").values).all()
