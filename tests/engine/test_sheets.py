import io
import re
import zipfile
from datetime import datetime

import openpyxl
import pytest

from engine.data.tables.limits import LIMITS
from engine.errors import InputError
from tests.engine.reading import read, shown


def saved(book):
    book.save(out := io.BytesIO())
    return out.getvalue()


def test_the_largest_sheet_is_read_with_its_own_line_numbers():
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    sheet = book.create_sheet("Results")
    for row in [[], ["x", "when", "ok", "typed"], [1.234, datetime(2024, 2, 1, 9), True, "1,5"]]:
        sheet.append(row)
    sheet.append(["#DIV/0!", None, False, "2,25"])
    table = read(saved(book))
    assert table.reading == {
        "format": "xlsx",
        "sheet": "Results, the largest of 2",
        "header": "line 2",
    }
    assert shown(table) == {
        "x": ["1.234", "?"],
        "when": ["2024-02-01 09:00:00", "?"],
        "ok": ["True", "False"],
        "typed": ["1.5", "2.25"],
    }


def sheet_of(*rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    return book


def test_a_merged_cell_belongs_to_each_of_its_rows():
    book = sheet_of([], [None, "site", "y"], [None, "arm", 1], [None, None, 2], [None, "leg", 5])
    book.active.merge_cells("B3:B4")
    assert shown(read(saved(book)))["site"] == ["arm", "arm", "leg"]


def rewritten(book, old, new):
    with (
        zipfile.ZipFile(io.BytesIO(saved(book))) as source,
        zipfile.ZipFile(out := io.BytesIO(), "w") as copy,
    ):
        for name in source.namelist():
            copy.writestr(name, re.sub(old, new, source.read(name).decode()))
    return out.getvalue()


@pytest.mark.parametrize("value", ["", "<v/>", "<v>0</v>"])
def test_formulas_that_were_never_calculated_are_no_values(value):
    raw = rewritten(sheet_of(["x", "y"], [1, 5], [2, "=A3"], [3, "=A4"]), "<v ?/>|<v></v>", value)
    assert "never calculated, as on line 3" in read(raw).column("y").problem
    told = read(raw, na=["y=#FORMULA"])
    assert (shown(told)["y"], told.column("y").problem) == (["5", "?", "?"], None)


def test_calculated_formulas_are_values():
    book = sheet_of(["x", "y"], [0, "=A2"], [7, "=A3"])
    values = iter("07")
    raw = rewritten(book, "<v ?/>|<v></v>", lambda _: f"<v>{next(values)}</v>")
    assert shown(read(raw))["y"] == ["0", "7"]
    book.calculation.fullCalcOnLoad = False
    assert shown(read(rewritten(book, "<v ?/>|<v></v>", "<v>0</v>")))["y"] == ["0", "0"]


def formatted(form, *values):
    book = sheet_of([], [None, "x"], *([None, value] for value in values))
    for (cell,) in book.active["B3:B99"][: len(values)]:
        cell.number_format = form
    return book


@pytest.mark.parametrize(
    ("form", "values", "cells"),
    [
        ("0%", [0.07, 0.45], ["7", "45"]),
        ("0.000%;[Red]-0.000%", [0.01234, -1.5], ["1.234", "-150"]),
        ('0"%"', [7, 45], ["7", "45"]),
        ("00000", [101, 2134, 20300] * 2, ["00101", "02134", "20300"] * 2),
        ("[h]:mm:ss", [1.25, -0.0625], ["30", "-1.5"]),
        ("mm:ss", [0.03125, 0.0625], ["0.75", "1.5"]),
    ],
)
def test_a_cell_is_what_its_format_shows(form, values, cells):
    assert shown(read(saved(formatted(form, *values)))) == {"x": cells}


@pytest.mark.parametrize("days", [1e9, -1e12, 1e300])
def test_a_huge_duration_is_refused(days):
    with pytest.raises(InputError, match="Row 4, column 2, holds a duration"):
        read(saved(formatted("[h]:mm", 1, days)))


def test_a_sheet_can_be_named():
    book = sheet_of(["x"], [1], [2])
    for row in [["y"], [7]]:
        (book["Other"] if "Other" in book else book.create_sheet("Other")).append(row)
    assert shown(read(saved(book), sheet="other")) == {"y": ["7"]}
    with pytest.raises(InputError, match="Did you mean 'Other'"):
        read(saved(book), sheet="others")


def test_whole_lines_in_the_first_column_are_split():
    book = sheet_of(["x;y"], ["1,5;a"], ["2;b"])
    assert shown(read(saved(book))) == {"x": ["1.5", "2"], "y": ["a", "b"]}


def test_an_empty_workbook_is_refused():
    with pytest.raises(InputError, match="empty"):
        read(saved(openpyxl.Workbook()))


def test_a_far_off_cell_is_refused_before_the_sheet_is_loaded():
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["ZZ1000000"] = 1
    with pytest.raises(InputError, match="25,000,000 cells"):
        read(saved(book))


def test_a_workbook_is_measured_unpacked(monkeypatch):
    monkeypatch.setitem(LIMITS, "bytes", 100_000)
    with zipfile.ZipFile(out := io.BytesIO(saved(openpyxl.Workbook())), "a") as archive:
        archive.writestr("xl/padding.xml", " " * 200_000, zipfile.ZIP_DEFLATED)
    with pytest.raises(InputError, match="100,000 bytes"):
        read(out.getvalue())


def test_a_shared_string_is_measured_in_every_cell(monkeypatch):
    monkeypatch.setitem(LIMITS, "bytes", 100_000)
    cells = "".join(f'<c r="A{row}" t="s"><v>0</v></c>' for row in range(1, 200))
    with zipfile.ZipFile(out := io.BytesIO(), "w") as archive:
        archive.writestr("xl/workbook.xml", "")
        archive.writestr("xl/sharedStrings.xml", f"<sst><si><t>{'a' * 1000}</t></si></sst>")
        archive.writestr("xl/worksheets/sheet1.xml", cells)
    with pytest.raises(InputError, match="100,000 bytes"):
        read(out.getvalue())
