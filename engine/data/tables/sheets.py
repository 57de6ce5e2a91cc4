"""Excel workbooks."""

import io
import re
from collections.abc import Iterator
from datetime import timedelta
from typing import Any
from zipfile import ZipFile

from engine.data.tables.grid import Row
from engine.data.tables.limits import check_size
from engine.data.tables.text import clean
from engine.errors import InputError

_FILLED_CELL = re.compile(rb"""\sr=["']([A-Za-z]{1,9})(\d{1,18})["'][^>]*(?<!/)>""")
_SHARED_CELL = re.compile(rb"""\st=["']s["'][^>]*>\s*<(?:\w+:)?v>(\d{1,18})<""")
_UNCALCULATED = re.compile(rb'(?<!t="str")><f>[^<]*</f>(?:<v ?/>|<v></v>)?</c>')


def read_sheet(raw: bytes, archive: ZipFile) -> tuple[Iterator[Row], dict[str, str], list[str]]:
    """The rows of the largest visible sheet, which one that is, and notes."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    _check_extents(archive, len(raw))
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(raw))
        names = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        sheets = (book.get_sheet_by_name(name, load_merged_cells=True) for name in names)
        sheet = max(sheets, key=lambda sheet: sheet.height * sheet.width)
        rows = sheet.to_python()
    except (CalamineError, ValueError) as error:
        raise InputError(f"The workbook cannot be read ({error}). Save it again.") from None
    top, left = sheet.start or (0, 0)
    for (first, column), (last, _) in sheet.merged_cell_ranges or ():
        if first >= top and 0 <= column - left < sheet.width:
            _fill_down(rows[first - top : last - top + 1], column - left)
    name, notes = clean(sheet.name), []
    if len(names) > 1:
        notes.append(f"Read the sheet {name!r}. To read another, save it as a file of its own.")
        name += f", the largest of {len(names)}"
    if any(map(_UNCALCULATED.search, map(archive.read, archive.namelist()))):
        notes.append("Some formulas have no value yet. Open the workbook and save it again.")
    texts = (clean("\n".join(map(_text, row))).split("\n") for row in rows)
    return enumerate(texts, top + 1), {"format": "xlsx", "sheet": name}, notes


def _fill_down(rows: list[list[Any]], column: int) -> None:
    """A merged cell is stored in its first row, but belongs to all of them."""
    for row in rows:
        row[column] = rows[0][column]


def _check_extents(archive: ZipFile, packed: int) -> None:
    """A sheet is loaded as a full rectangle, with its own copy of a string in each cell."""
    if sum(member.file_size for member in archive.infolist()) > 20_000_000 + 200 * packed:
        raise InputError("The workbook unpacks to far more than a real one does. Save it as CSV.")
    strings = [name for name in archive.namelist() if name.lower().endswith("sharedstrings.xml")]
    sizes = dict(enumerate(map(len, b"".join(map(archive.read, strings)).split(b"si>")[1::2])))
    for xml in map(archive.read, archive.namelist()):
        if cells := _FILLED_CELL.findall(xml):
            letters, rows = map(set, zip(*cells, strict=True))
            width, height = max(map(_column_number, letters)), max(map(int, rows))
            text = sum(sizes.get(int(index), 0) for index in _SHARED_CELL.findall(xml))
            # A loaded cell takes about four times the memory of one in a text file.
            check_size(lines=height, columns=width, cells=4 * width * height, bytes=text)


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**power for power, letter in enumerate(letters.upper()[::-1]))


def _text(cell: Any) -> str:
    if isinstance(cell, timedelta):
        cell = cell / timedelta(hours=1)
    if not isinstance(cell, float):
        return " ".join(str(cell).split())
    text = repr(cell).removesuffix(".0")
    return text + "0" if text[-4:-3] == "." and "e" not in text else text  # never like thousands
