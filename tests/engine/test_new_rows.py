"""A file to predict is read as the first was, and its predictions line up with it."""

from dataclasses import replace

import numpy as np
import openpyxl
import pytest

from engine.data.loading import to_dataset
from engine.data.new_rows import load_new_rows
from engine.data.roles import Roles
from engine.data.tables.hints import Hints
from engine.errors import InputError
from engine.labs import run_lab
from tests.engine.reading import read


@pytest.fixture
def second(tmp_path):
    def second(first, text, **hints):
        (path := tmp_path / "new.csv").write_text(text, "utf-8")
        table = read(first, **hints)
        new = load_new_rows(path, table, to_dataset(table, Roles()), Hints(**hints))
        return new.data, new.labelled

    return second


def table_of(cells):
    return "x\ty\n" + "".join(f"{cell}\t{'ab'[i % 2]}\n" for i, cell in enumerate(cells))


def test_new_rows_are_coded_as_the_first_were(second):
    first = "d;size;site;y\n25/01/2024;1,5;arm;1\n26/01/2024;2,25;leg;2\n27/01/2024;1;leg;2\n"
    text = "extra\tSITE\tsize\td\n1\tLEG\t1,250\t01/02/2024\n2\thip\t?\t03/02/2024\n"
    new, labelled = second(first, text)
    np.testing.assert_array_equal(new.X[:, 1:], [[1.25, 1], [np.nan, 2]])
    assert read(first).column("d").show(new.X[0, 0]) == "2024-02-01"
    assert not labelled.any()
    assert "the first table lacks 1 value, such as 'hip' on line 3" in new.notes[0]

    new, labelled = second(first, "d,size,site,y\n,1.234,arm,2.0\n,2,arm,3\n")
    assert (new.X[0, 1], new.y[0], labelled.tolist()) == (1.234, 1, [True, False])
    with pytest.raises(InputError, match="lack 1 column that the model needs: size"):
        second(first, "d,site\n2024-01-01,arm\n")


@pytest.mark.parametrize(
    ("first", "new", "expected"),
    [
        (["45%", "60%"], ["0.2", "0.95"], ["20", "95"]),
        (["45%", "60%"], ["2.5", "1.5"], ["2.5", "1.5"]),
        (["0.45", "0.6"], ["20%", "95%"], ["0.2", "0.95"]),
        (["45", "60"], ["20%", "95%"], ["20", "95"]),
        (["300K", "1.2M"], ["800", "2K", "1.5B"], ["800", "2000", "1500000000"]),
        (["$300K", "$1.2M"], ["1.5B", "2B"], ["1500000000", "2000000000"]),
        (["3 MB", "5 MB"], ["500 KB", "2 GB"], ["0.5", "2000"]),
        (["70 kg", "80 kg"], ["500 g", "66000 g"], ["0.5", "66"]),
        (["49:28", "1:05:02"], ["45:00", "15:00"], ["0.75", "0.25"]),
        (["0:49:28", "1:05:02"], ["45:00", "90 min"], ["0.75", "1.5"]),
        (["49:30", "52:00"], ["45:00", "1:05:00"], ["45", "65"]),
        (["49:30", "52:00"], ["45:00", "3:00"], ["45", "3"]),
        (["9:30", "10:00"], ["1:30 PM", "8:00"], ["13.5", "8"]),
        (["1.5", "2.5", "0.5"], ["<0.41", "<LOD"], ["0.41", "0.41"]),
        (["6/15/40", "6/15/70", "6/15/99"], ["6/15/45", "6/15/01"], ["1945-06-15", "2001-06-15"]),
        (["2024-01-01", "2024-03-01"], ["45322", "1706659200000"], ["2024-01-31"] * 2),
        (["-9999", "5", "7"], ["-9999", "-9999.0"], ["?", "?"]),
        (["5", "7", "6", "8", "9"], ["-9999", "6"], ["?", "6"]),
        (
            ["500", "999", "1200"],
            ["999", "1", "2", "3", "2", "1"],
            ["999", "1", "2", "3", "2", "1"],
        ),
        (["00101", "20300"] * 2, ["101", "20300.0"], ["00101", "20300"]),
        (["null", "effect"], ["null", "null"], ["null", "null"]),
        (["AA", "Aa", "aa", "Bb"], ["aa", "BB", "aA"], ["aa", "Bb", "aA"]),
        (["yes", "no"], ["N", "TRUE"], ["no", "yes"]),
        (["✓", ""], ["", "✓"], ["(blank)", "✓"]),
    ],
)
def test_one_value_in_two_spellings(second, first, new, expected):
    rows, _ = second(table_of(first), table_of(new))
    assert (
        list(
            map(
                replace(read(table_of(first)).column("x"), levels=rows.features[0].levels).show,
                rows.X[:, 0],
            )
        )
        == expected
    )


@pytest.mark.parametrize(
    ("first", "new", "message"),
    [
        (["$5", "$7"], ["€5", "€6"], r"in €, but the first table gave it in \$"),
        (["5", "7"], ["low", "high"], "most of x cannot be read as a number"),
        (["2024-01-01", "2024-03-01"], ["01/02/2024"], "--kinds x=day-first"),
    ],
)
def test_what_cannot_be_matched_is_refused(second, first, new, message):
    with pytest.raises(InputError, match=message):
        second(table_of(first), table_of(new))


def test_what_the_user_says_holds_for_both_files(second):
    rows, _ = second(table_of("1230"), table_of("05"), na="x=0")
    np.testing.assert_array_equal(rows.X[:, 0], [np.nan, 5])


def test_new_rows_without_a_header_match_by_position(second):
    assert second("a,u,p\nb,v,q\na,v,p\n", "b,u\na,v\n")[0].X.tolist() == [[1, 0], [0, 1]]


def test_predictions_and_held_out_rows_line_up_with_their_files(tmp_path):
    rows = "".join(f"{share}%,{'yes' if share > 50 else 'no'}\n" for share in range(5, 100, 3))
    (tmp_path / "t.csv").write_text(f"share,y\n,\n7%,\n{rows}")
    book = openpyxl.Workbook()
    sheet = book.create_sheet("new")
    for row, share in enumerate(["share", 0.9, None, 0.1, 0.5, 0.95], 1):
        sheet.cell(row, 1, share).number_format = "0%"
    book.save(tmp_path / "new.xlsx")
    files = {"data": str(tmp_path / "t.csv"), "predict": str(tmp_path / "new.xlsx")}
    result = run_lab("report", **files, predict_sheet="new", predict_skip="5", steps=20)
    assert result["predictions"]["row"] == [1, 2, 3, 4, 5]
    assert result["predictions"]["predicted"] == ["yes", None, "no", None, "yes"]
    assert result["held_out"]["row"] == list(range(3, 35))
