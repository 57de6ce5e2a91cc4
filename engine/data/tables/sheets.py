"""Excel workbooks. calamine reads the values; `formats.py` reads what it does not tell."""

import io
import re
from collections.abc import Iterator
from datetime import timedelta
from typing import Any
from zipfile import ZipFile

from engine.data.tables.formats import as_typed, cells_as_shown, column_number
from engine.data.tables.grid import Row
from engine.data.tables.limits import check_size
from engine.data.tables.text import clean, normalise
from engine.errors import InputError, suggest

_FILLED_CELL = re.compile(rb"""\sr=["']([A-Za-z]{1,9})(\d{1,18})["'][^>]*(?<!/)>""")
_SHARED_CELL = re.compile(rb"""\st=["']s["'][^>]*>\s*<(?:\w+:)?v>(\d{1,18})<""")
_ANY_SIZE, _MOST_PACKED = 20_000_000, 200  # bytes; real workbooks are packed about ten to one


def read_sheet(
    raw: bytes, archive: ZipFile, wanted: str | None
) -> tuple[Iterator[Row], dict[str, str], list[str]]:
    """The rows of this sheet or else of the largest visible one, which one that is, and notes."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    _check_extents(archive, len(raw))
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(raw))
        names = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        if wanted:
            names = [name for name in book.sheet_names if normalise(name) == normalise(wanted)]
            if not names:
                raise InputError(
                    f"There is no sheet {wanted!r}. {suggest(wanted, book.sheet_names)}"
                )
        sheets = (book.get_sheet_by_name(name, load_merged_cells=True) for name in names)
        sheet = max(sheets, key=lambda sheet: sheet.height * sheet.width)
        shown = cells_as_shown(archive, book.sheet_names.index(sheet.name))
        rows = sheet.to_python(skip_empty_area=False)
    except InputError:
        raise
    except (CalamineError, ValueError, LookupError, SyntaxError, OverflowError) as error:
        raise InputError(f"The workbook cannot be read ({error}). Save it again.") from None
    for (row, column), text in shown.items():
        rows += [[""] for _ in range(len(rows), row + 1)]  # formulas without a value are not loaded
        rows[row] += [""] * (column + 1 - len(rows[row]))
        rows[row][column] = text
    width = max(map(len, rows), default=0)
    for cells in rows:
        cells += [""] * (width - len(cells))
    for (top, left), (bottom, _) in sheet.merged_cell_ranges:
        for merged in rows[top : bottom + 1] if left < width else ():
            merged[left] = rows[top][left]  # it is stored in its first row, but belongs to all
    name, notes = clean(sheet.name), []
    if len(names) > 1:
        notes.append(f"Read the sheet {name!r}. To read another, name it with --sheet.")
        name += f", the largest of {len(names)}"
    left = next((i for i in range(width) if any(row[i] != "" for row in rows)), 0)
    texts = (clean("\n".join(map(_text, row[left:]))).split("\n") for row in rows)
    return enumerate(texts, 1), {"format": "xlsx", "sheet": name}, notes


def _check_extents(archive: ZipFile, packed: int) -> None:
    """A sheet is loaded as a full rectangle, with its own copy of a string in each cell."""
    if sum(member.file_size for member in archive.infolist()) > _ANY_SIZE + _MOST_PACKED * packed:
        raise InputError("The workbook unpacks to far more than a real one does. Save it as CSV.")
    strings = [name for name in archive.namelist() if name.lower().endswith("sharedstrings.xml")]
    sizes = dict(enumerate(map(len, b"".join(map(archive.read, strings)).split(b"si>")[1::2])))
    for xml in map(archive.read, archive.namelist()):
        if cells := _FILLED_CELL.findall(xml):
            letters, rows = map(set, zip(*cells, strict=True))
            width = max(column_number(each.decode()) for each in letters)
            height = max(map(int, rows))
            text = sum(sizes.get(int(index), 0) for index in _SHARED_CELL.findall(xml))
            check_size(lines=height, columns=width, cells_in_a_sheet=width * height, bytes=text)


def _text(cell: Any) -> str:
    """A cell as a text file would have it."""
    if isinstance(cell, timedelta):
        minutes, seconds = divmod(abs(cell.total_seconds()), 60)
        sign = "-" if cell < timedelta() else ""
        return f"{sign}{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:06.3f}".removesuffix(
            ".000"
        )
    if not isinstance(cell, float):
        return " ".join(str(cell).split())
    return as_typed(repr(cell))
