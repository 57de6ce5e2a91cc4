"""What users say about a table is believed, in every lab, and is what each message offers."""

import re
import shlex

import pytest

import engine
from engine.data.loading import to_dataset
from engine.errors import InputError
from engine.labs import LABS, find_lab
from tests.engine.reading import column_of, read, shown


@pytest.mark.parametrize(
    ("kinds", "cells", "expected"),
    [
        ("X=Number", ["00101", "20300"] * 2, ["101", "20300"] * 2),
        ("x=number", ["1", "3+", "many"], ["1", "3", "?"]),
        ("x=category", ["1.0", "2.50"], ["1.0", "2.50"]),
        ("x=decimal-comma", ["1,234", "2,500"], ["1.234", "2.5"]),
        ("x=decimal-comma", ["1.234", "2.500"], ["1234", "2500"]),
        ("decimal-point", ["1,234", "2,500"], ["1234", "2500"]),
        ("x=mm:ss", ["45:00", "30:00"], ["0.75", "0.5"]),
        ("x=h:mm", ["2:30", "1:15:00"], ["2.5", "1.25"]),
        ("day-first", ["01/02/2024"], ["2024-02-01"]),
        ("day-first", ["01/02/2024", "01/13/2024"], ["2024-01-02", "2024-01-13"]),
        ("x=month-first", ["01/02/2024"], ["2024-01-02"]),
        ("x=year-first,x=1900s", ["24/02/01"], ["1924-02-01"]),
        ("x=2000s", ["6/15/75"], ["2075-06-15"]),
        ("x=date", ["20240131", "45322", "1706659200", "1706659200000000000"], ["2024-01-31"] * 4),
        ("x=exact", ["Oslo", "OSLO"], ["Oslo", "OSLO"]),
        ("x=any-case", ["AA", "AA", "aa"], ["AA"] * 3),
    ],
)
def test_a_stated_kind_is_believed(kinds, cells, expected):
    column = column_of(*cells, kinds=kinds)
    assert (list(map(column.show, column.values)), column.problem) == (expected, None)


@pytest.mark.parametrize(
    ("hints", "cells", "missing"),
    [
        ({"na": "x=0"}, ["0.0", "5", "7"], [1, 0, 0]),
        ({"na": ["refused", -5]}, ["refused", "-5", "7"], [1, 1, 0]),
        ({"na": {"x": ["b", "c"]}}, ["a", "b", "c"], [0, 1, 1]),
        ({"na": "y=1"}, ["1", "5"], [0, 0]),
        ({"na": "5", "not_na": "x=5"}, ["1", "5"], [0, 0]),
        ({"na": "x=2020-01-31"}, ["31/01/2020", "30/01/2020"], [1, 0]),
        ({"not_na": "-9999"}, ["-9999.0", "5", "7"], [0, 0, 0]),
        ({"not_na": "NA"}, ["NA", "red", "blue", "?"], [0, 0, 0, 1]),
        ({"not_na": "NA"}, ["NA", "1", "2"], [1, 0, 0]),
        ({"not_na": "x=NA"}, ["NA", "1", "2"], [0, 0, 0]),
        ({"not_na": "x="}, ["", "red", "blue"], [0, 0, 0]),
    ],
)
def test_which_values_are_missing(hints, cells, missing):
    assert column_of(*cells, **hints).missing.tolist() == missing


def test_a_name_may_hold_a_comma_or_an_equals_sign():
    table = read('"a, b",c=d\n1,2\n3,4\n', na="a, b=1,c=d=4")
    assert shown(table) == {"a, b": ["?", "3"], "c=d": ["2", "?"]}


def test_lines_can_be_named():
    text = "sky,play\nsun,no\nrain,yes\nfog,no\n"
    assert len(read(text, header="none")) == 4
    assert shown(read(text, header=2, skip="4-")) == {"sun": ["rain"], "no": ["yes"]}
    assert read(text, skip="2-3").row_numbers.tolist() == [2]


@pytest.mark.parametrize(
    ("hints", "message"),
    [
        ({"kinds": "x=numbr"}, "Did you mean 'number'"),
        ({"na": "z=1"}, "no column 'z'"),
        ({"skip": "first"}, "--skip takes lines"),
        ({"skip": "1-"}, "no line"),
        ({"header": 2}, "Line 2 is empty"),
        ({"sheet": "a"}, "not one"),
    ],
)
def test_a_hint_that_cannot_hold_says_why(hints, message):
    with pytest.raises(InputError, match=message):
        read("x,y\n\n1,2\n", **hints)


def test_a_value_that_no_cell_holds_is_named():
    assert "no cell of x" in read("x,y\n1,2\n", na="x=2").notes[0]


@pytest.mark.parametrize(
    "text",
    [
        "x\ty\n1,234\ta\n2,500\tb\n",
        "x,y\n1/2/2020,a\n3/4/2020,b\n",
        "x,y\n1,a\n2\n3,b\n4,a\n",
        'x,y\n1,a\n2,"b\n3,b\n4,a\n',
        "x,y\n1,2\n3,4\n\nc,d\n5,6\n7,8\n",
        "@relation r\n@attribute x real\n@attribute y {a,b}\n@data\n1,a\n2,c\n3,b\n",
        "size (cm),y\n-9999,a\n1,b\n2,a\n",
        "x,y\n" + "1,null\n2,effect\n" * 3,
        "x,y\n" + "00101,a\n20300,b\n" * 3,
        "x,y\n1,Oslo\n2,OSLO\n3,Rome\n",
        ",x,y\nAl,1,a\nMo,2,b\n",
    ],
)
def test_the_option_that_a_message_offers_settles_it(text):
    def message(**hints):
        try:
            return " ".join(to_dataset(read(text, **hints), engine.Roles()).notes)
        except InputError as error:
            return str(error)

    flag, value = re.search(r"--([a-z-]+) ('.*?'|[^\s,]*[^\s,.])", message()).groups()
    assert "use --" not in (after := message(**{flag.replace("-", "_"): shlex.split(value)}))
    assert "with --" not in after and "add --" not in after


def test_python_takes_mappings_and_built_in_tables(tmp_path):
    data = engine.load_dataset("playtennis", engine.Roles(na={"outlook": "Rain"}))
    assert "Rain" not in data.features[0].levels
    (path := tmp_path / "t.csv").write_text("x,y\n1,5\n2,7\n")
    result = engine.run_lab("data", data=str(path), kinds={"x": "category"})
    assert result["columns"][0]["kind"] == "category"


@pytest.mark.parametrize("name", [n for n in LABS if "kinds" in find_lab(n).defaults.knobs()])
def test_every_lab_hands_them_to_the_reader(name, tmp_path):
    (path := tmp_path / "t.csv").write_text("x,y\n1,5\n2,7\n")
    with pytest.raises(InputError, match="no column 'z'"):
        engine.run_lab(name, data=str(path), kinds="z=number")
