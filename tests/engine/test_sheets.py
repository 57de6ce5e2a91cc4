import io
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


def test_formulas_without_a_value_are_named():
    assert "formulas" in read(saved(sheet_of(["x", "y"], [1, "=A2"], [2, "=A3"]))).notes[0]
    assert not read(saved(sheet_of(["x", "y"], [1, 3], [2, 4]))).notes


def test_whole_lines_in_the_first_column_are_split():
    book = sheet_of(["x;y"], ["1,5;a"], ["2;b"])
    assert shown(read(saved(book))) == {"x": ["1.5", "2"], "y": ["a", "b"]}


def test_an_empty_workbook_is_refused():
    with pytest.raises(InputError, match="empty"):
        read(saved(openpyxl.Workbook()))


def test_a_far_off_cell_is_refused_before_the_sheet_is_loaded():
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["ZZ1000000"] = 1
    with pytest.raises(InputError, match="limit"):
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
