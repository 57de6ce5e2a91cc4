"""Numbers, dates and labels, in their usual spellings."""

from datetime import date, timedelta

import numpy as np
import pytest

from tests.engine.reading import column_of, read, shown

NULLS = ["null", "NULL", "None", "NA", "nan", "NaN", "N/A"]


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
        (["294.74K", "1.27M", "850", "2bn", "-3k"], [294_740, 1_270_000, 850, 2e9, -3000]),
        (["12K", "250K"], [12_000, 250_000]),
        (["$1.2m", "$950,000", "($3b)"], [1.2e6, 950_000, -3e9]),
        (["1,5 Mio. €", "800 €"], [1.5e6, 800]),
        (["1.2 million", "3 Billion", "40 thousand"], [1.2e6, 3e9, 40_000]),
        (["1.2m", "950000", "3.4m"], [1.2, 0.95, 3.4]),
        (["800m", "1500", "400m"], [800, 1500, 400]),
        (["293 K", "300.5 K", "288"], [293, 300.5, 288]),
        (["512 B", "3 KB", "1.5MB", "2 GiB", "100"], [512, 3000, 1.5e6, 2**31, 100]),
        (["5 kg", "500 g", "7 KG", "6 kg", "10 lbs"], [5, 0.5, 7, 6, 4.5359237]),
        (["2 mg/L", "500 µg/L", "3 mg/l"], [2, 0.5, 3]),
        (["6 months", "2 years", "1 year", "3 years"], [0.5, 2, 1, 3]),
        (["USD 5", "$6", "7 US$"], [5, 6, 7]),
        (["12%", "0.45", "7 percent"], [12, 45, 7]),
        (["12%", "45", "2.5"], [12, 45, 2.5]),
        (["<0.41", "2.5", "> 90", "≤ 1", "~3", ">=7", "0.9"], [0.41, 2.5, 90, 1, 3, 7, 0.9]),
        (["<LOD", "2.5", "0.7", "BDL", "1.9", "4"], [0.7, 2.5, 0.7, 0.7, 1.9, 4]),
        (
            ["1.5a", "2.5 b", "3*", "4[1]", "5†", "6¹", "7 (p)", "8.5"],
            [1.5, 2.5, 3, 4, 5, 6, 7, 8.5],
        ),
        (["1.5b", "2.5", "3.5", "4.5"], [1.5, 2.5, 3.5, 4.5]),
        (["12.3 ± 0.4", "9.1 (0.2)", "8", "7"], [12.3, 9.1, 8, 7]),
        (["23", "45", "67", "31", "90+"], [23, 45, 67, 31, 90]),
        (["<5", "5", "6", "7", "8"] * 3, [5, 5, 6, 7, 8] * 3),
        (["over 90", "1.5 a,b", "2.5^a", "3#", "4", "5"], [90, 1.5, 2.5, 3, 4, 5]),
        (["$12/hr", "$15/hr"], [12, 15]),
        (["45:00", "6:00:00", "7:30:00"], [0.75, 6, 7.5]),
        (["720p", "1080p"], [720, 1080]),
        (["45:00", "1:30:00", "3:45"], [0.75, 1.5, 0.0625]),
        (["9:30", "10:15:00", "14:45"], [9.5, 10.25, 14.75]),
        (["37:30", "40:00"], [37.5, 40]),
        (["1:30.0", "0:56.25"], [0.025, 0.015625]),
        (["1h 30m", "45 min", "PT2H15M", "9h30", "2 PM"], [1.5, 0.75, 2.25, 9.5, 14]),
        (["1 days 02:30:00", "-1 day, 23:30:00", "-0:15:00"], [26.5, -0.5, -0.25]),
        (["58.5", "59", "57", "1:02.5"], [58.5, 59, 57, 62.5]),
        (["#NV", "########", "2"], [np.nan, np.nan, 2]),
    ],
)
def test_numbers(cells, values):
    column = column_of(*cells)
    assert (column.kind, column.problem) == ("number", None)
    np.testing.assert_allclose(column.values, values, rtol=1e-15)


def test_numbers_that_become_labels_are_named():
    assert "'6 cm' on line 3 is not a number in kg" in column_of("5 kg", "6 cm", "7 kg").notes[0]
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


def test_a_number_that_was_typed_as_text_settles_nothing():
    assert read("a;b\n1,234;1.5K\n2,500;2.25M\n").column("a").problem


def test_an_ambiguous_cell_is_named():
    assert "x, '1,234' on line 2" in column_of("1,234", "2,500").problem
    assert "x, '01/02/2024' on line 3" in column_of("05/05/2024", "01/02/2024").problem


def test_a_letter_is_a_unit_where_the_name_says_so():
    assert cells_of(column_of("293K", "301K", name="air temp")) == ["293", "301"]


def test_a_bound_is_named():
    assert "'<0.41' on line 3 as 0.41" in column_of("2.5", "<0.41", "1.5", "3").notes[0]


def test_a_few_remarks_may_be_common_among_amounts():
    column = column_of(*["refused"] * 30, *map(str, range(100, 160)))
    assert (column.kind, column.missing.sum()) == ("number", 30)


@pytest.mark.parametrize(
    ("name", "cells", "kind"),
    [
        ("x", ["00101", "00102", "01500", "20300"] * 5, "category"),
        ("x", ["001", "002", "003"] * 5, "category"),
        ("x", ["01", "06", "36", "48"] * 5, "category"),
        ("area code", [f"{i:03}" for i in range(90)], "text"),
        ("x", [f"{i:02}" for i in range(1, 13)] * 3, "number"),
        ("x", ["00", "15", "30", "45"] * 5, "number"),
        ("x", [f"{i:03}" for i in range(1, 40)] * 3, "number"),
        ("x", [f"{i % 24:02}{7 * i % 60:02}" for i in range(100)], "number"),
        ("x", ["0", "01", "02", "03", "05", "40"] * 3, "number"),
        ("month", ["01", "02", "11"] * 5, "number"),
        ("salary", [f"{977 * i:06}" for i in range(1, 90)], "number"),
        *(
            ("x", [str((1_700_000_000 + i) * 1000**k) for i in range(9)], "number")
            for k in range(4)
        ),
        ("tweet_id", [str(1_700_000_000 * 10**9 + i) for i in range(9)], "category"),
    ],
)
def test_codes_are_told_from_amounts(name, cells, kind):
    assert column_of(*cells, name=name).kind == kind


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
        ["<=50K", ">50K"] * 3,
        ["0", "1", "2", "3+"] * 3,
        ["0", "1", "2", "3a", "3b", "4"] * 3,
        ["<0.5", "0.5", ">0.5"] * 3,
        ["3*", "4*", "5*"] * 3,
        ["4A", "4B", "5A", "5B"] * 3,
        ["12A", "14B", "30C", "7F", "21K", "9D"],
        ["25M", "31F", "47M", "52F"],
        ["$5", "€6", "$7", "€8"],
        ["20°C", "68°F", "25°C", "70°F"],
        ["10-14", "15-19", "20-24"],
        ["1.2.3", "1.2.10", "2.0.1"],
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
        *["31. Januar 2024", "31 janv. 2024", "2024年1月31日", "31 de enero de 2024"],
        *["2024-Jan-31", "Wednesday, January 31st 2024", "31/Jan/2024:01:00:00 +0100"],
    ],
)
def test_dates(cell):
    assert cells_of(column_of(cell, "2023-06-01 14:30")) == ["2024-01-31", "2023-06-01 14:30:00"]


def test_months_and_quarters_are_their_first_days():
    column = column_of("2024-04", "Apr 2024", "Apr-24", "2024Q2", "Q2 2024", "4/2024")
    assert set(cells_of(column)) == {"2024-04-01"}


def test_dates_in_both_orders_are_doubted():
    column = column_of(*(f"{day}/02/2024" for day in range(1, 29)), "02/13/2024", "02/14/2024")
    assert "'02/13/2024' on line 30 swaps" in column.problem


def test_the_order_of_day_and_month_is_inferred():
    assert cells_of(column_of("01/02/2024", "13/02/2024"))[0] == "2024-02-01"
    assert cells_of(column_of("01/02/2024", "02/13/2024"))[0] == "2024-01-02"
    monthly = [f"{month}/1/{year}" for year in (2020, 2021) for month in range(1, 13)]
    assert cells_of(column_of(*monthly))[1] == "2020-02-01"
    assert shown(read("a,b\n01/02/2024,25/12/2023\n03/04/2024,\n"))["a"][0] == "2024-02-01"


@pytest.mark.parametrize("spelling", ["6/15/{:02}", "15.06.{:02}", "15-Jun-{:02}"])
@pytest.mark.parametrize(
    ("name", "years"),
    [
        ("x", range(1940, 2000)),
        ("x", range(1935, 2011, 5)),
        ("x", range(1950, 1966)),
        ("x", range(1995, 2041)),
        ("x", range(2019, 2032)),
        ("date of birth", range(1920, 2000)),
    ],
)
def test_two_digit_years_stay_together_and_near_to_now(name, years, spelling):
    column = column_of(*(spelling.format(year % 100) for year in years), name=name)
    assert cells_of(column) == [f"{year}-06-15" for year in years]


def test_nobody_is_born_in_the_future():
    soon = date.today().year + 1
    column = column_of(f"6/15/{soon % 100}", f"6/15/{soon % 100 + 1}", name="born")
    assert cells_of(column)[0] == f"{soon - 100}-06-15"


@pytest.mark.parametrize("cells", [["20240131", "20240201"], ["45322", "45323"]])
def test_numbers_are_dates_where_the_name_says_so(cells):
    assert cells_of(column_of(*cells, name="Order Date")) == ["2024-01-31", "2024-02-01"]
    assert cells_of(column_of(*cells)) == cells
    assert cells_of(column_of("3", "45322", name="day")) == ["3", "45322"]


def test_one_impossible_day_does_not_put_the_year_first():
    assert cells_of(column_of(*["25/01/20"] * 5, "45/01/20"))[::5] == ["2020-01-25", "?"]


def test_the_year_may_come_first():
    days = [date(2023, 12, 1) + timedelta(i) for i in range(70)]
    assert cells_of(column_of(*(f"{day:%y/%m/%d}" for day in days))) == list(map(str, days))


@pytest.mark.parametrize("cell", ["May 5", "24-Jan", "March", "Mar 5 rooms 12", "31 Feb 2024"])
def test_a_date_needs_a_year_and_nothing_else(cell):
    assert column_of(cell, cell).kind == "category"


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
        (["AA", "Aa", "aa", "Bb"], ("AA", "Aa", "aa", "Bb")),
        (["AABb", "AaBb", "aabb"], ("AABb", "AaBb", "aabb")),
        (["a", "A", "b", "B"] * 3, ("A", "a", "B", "b")),
        (["Co", "CO", "Ni"] * 3, ("CO", "Co", "Ni")),
        (["Ab", "AB", "ab", "aB"] * 3, ("AB", "Ab", "aB", "ab")),
        (["Na", "K", "Ca"] * 3, ("Ca", "K", "Na")),
        (["aB3x", "Ab3X"], ("Ab3X", "aB3x")),
        (["A"] * 9 + ["a", "B"], ("A", "B")),
        (["M", "m", "F", "f"] * 3, ("F", "M")),
        (["NY", "ny", "Ny", "TX"] * 3, ("NY", "TX")),
        *(([word, "effect"], tuple(sorted([word, "effect"], key=str.lower))) for word in NULLS),
        (["null", "small", "large"] * 5, ("large", "null", "small")),
        (["NULL", "small", "large"] * 5, ("large", "small")),
        (["null"] + ["small", "large"] * 9, ("large", "small")),
        (["null", "yes", "no"] * 5, ("no", "yes")),
        (["NA", "M", "F"] * 5, ("F", "M")),
        (["None", "True", "False"], ("False", "True")),
        (["-999", "yes", "no"], ("no", "yes")),
        (["D10", "d9", "D1"], ("D1", "d9", "D10")),
    ],
)
def test_which_labels_are_levels(cells, levels):
    assert column_of(*cells).levels == column_of(*cells[::-1]).levels == levels


def test_na_among_short_codes_is_named():
    assert "'NA' as missing" in column_of("NY", "NA", "TX").notes[0]
    assert not column_of("red", "NA", "blue").notes


def test_a_word_that_marks_gaps_among_numbers_marks_them_among_labels():
    rows = "1,null\n2,small\n3,large\n" * 5
    assert len(read(f"x,y\n{rows}").column("y").levels) == 3
    assert len(read(f"x,y\n{rows}null,small").column("y").levels) == 2


def test_a_column_without_values_is_all_missing():
    assert np.isnan(column_of("", "?", "NA").values).all()
