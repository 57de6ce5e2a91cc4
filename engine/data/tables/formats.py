"""The cells of a workbook that are not what their stored value says.

A percentage is stored as 0.45, the code 00101 as 101, and a formula that no spreadsheet has yet
calculated as 0 or as nothing. calamine gives only values, so these are found in the sheet's XML.
"""

import io
import re
from collections import defaultdict
from collections.abc import Iterator
from xml.etree.ElementTree import Element, fromstring, iterparse
from zipfile import ZipFile

from engine.data.tables.limits import check_size
from engine.data.tables.missing import UNCALCULATED
from engine.errors import InputError

Place = tuple[int, int]  # row and column, from 0
_BUILT_IN = {"9": "0%", "10": "0.00%", "46": "[h]:mm:ss"}
_LITERAL = re.compile(r'"[^"]*"|[\\_*].')
_ELAPSED = re.compile(r"(?i)\[(h+|m+|s+)\]")
_MOST_DAYS = 999_999_999  # that Python's timedelta holds; calamine crashes beyond
_FORMULA = re.compile(rb"[<:]f[ >]")
_NO_VALUE = re.compile(rb"(?:f>|<f [^>]*/>)(?:<v ?/>|<v></v>)?</c>|:f></\w+:c>")


def cells_as_shown(archive: ZipFile, sheet: int) -> dict[Place, str]:
    """Such cells of the sheet at this position, as a text file would have them."""
    book, formats = fromstring(archive.read("xl/workbook.xml")), _telling_formats(archive)
    xml = archive.read(_path_of(sheet, book, archive))
    # Programs that cannot calculate ask for that to be done on opening.
    stale = any(c.get("fullCalcOnLoad") in ("1", "true") for c in book.iterfind("{*}calcPr"))
    if not (formats or (_FORMULA if stale else _NO_VALUE).search(xml)):
        return {}
    shown: dict[Place, str] = {}
    zeros, calculated = defaultdict(list), set()  # by column
    for place, cell in _cells(xml):
        value, form = cell.findtext("{*}v") or "", formats.get(cell.get("s", "0"))
        if cell.find("{*}f") is not None:
            if not value and cell.get("t") not in ("str", "inlineStr"):
                shown[place] = UNCALCULATED
            elif stale and value in ("", "0"):
                zeros[place[1]].append(place)
            else:
                calculated.add(place[1])
        if form and value and cell.get("t", "n") == "n":
            if "%" in form:
                shown[place] = as_typed(f"{100 * float(value):.15g}") + "%"
            elif not _ELAPSED.search(form):
                shown[place] = value.zfill(len(form)) if value.isdigit() else as_typed(value)
            elif abs(float(value)) > _MOST_DAYS:
                raise InputError(
                    f"Row {place[0] + 1}, column {place[1] + 1}, holds a duration of {value} days, "
                    "which is too long to be read from a workbook. Save the sheet as CSV."
                )
    for column in zeros.keys() - calculated:
        shown |= dict.fromkeys(zeros[column], UNCALCULATED)
    height, width = (max((place[axis] for place in shown), default=0) for axis in (0, 1))
    check_size(lines=height, columns=width, cells_in_a_sheet=height * width)
    return shown


def as_typed(number: str) -> str:
    """A stored number, with a further 0 if its decimals could be taken for thousands."""
    return f"{number}0" if re.fullmatch(r"-?\d+\.\d{3}", number) else number.removesuffix(".0")


def column_number(letters: str) -> int:
    """1 for A, and 27 for AA."""
    digits = (ord(letter) - ord("A") + 1 for letter in reversed(letters.upper()))
    return sum(digit * 26**power for power, digit in enumerate(digits))


def _telling_formats(archive: ZipFile) -> dict[str, str]:
    """The formats of percentages, padded codes and durations, by the index of their style."""
    if "xl/styles.xml" not in archive.namelist():
        return {}
    styles = fromstring(archive.read("xl/styles.xml"))
    own = {f.get("numFmtId", ""): f.get("formatCode", "") for f in styles.iterfind("{*}numFmts/*")}
    known = _BUILT_IN | own
    codes = (known.get(s.get("numFmtId", ""), "") for s in styles.iterfind("{*}cellXfs/*"))
    forms = {str(index): _LITERAL.sub("", code) for index, code in enumerate(codes)}
    return {i: f for i, f in forms.items() if re.search("%|^00+$", f) or _ELAPSED.search(f)}


def _path_of(sheet: int, book: Element, archive: ZipFile) -> str:
    attributes = book.findall("{*}sheets/*")[sheet].attrib
    links = fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {link.get("Id"): link.get("Target", "") for link in links}
    target = targets[next((v for name, v in attributes.items() if name.endswith("}id")), None)]
    path = target[1:] if target.startswith("/") else f"xl/{target}"
    return {name.lower(): name for name in archive.namelist()}[path.lower()]


def _cells(xml: bytes) -> Iterator[tuple[Place, Element]]:
    """A row or a cell that does not give its place follows the one before."""
    row = 0
    for _, element in iterparse(io.BytesIO(xml)):
        if element.tag.rpartition("}")[2] == "row":
            row, column = int(element.get("r", row + 1)), 0
            for cell in element:
                column = column_number(cell.get("r", "").rstrip("0123456789")) or column + 1
                yield (row - 1, column - 1), cell
            element.clear()
