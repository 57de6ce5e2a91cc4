"""From a file's bytes to its grid. The format is told by the content, never by the name."""

import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import IO

from engine.data.tables.arff import is_arff, read_arff
from engine.data.tables.body import filled
from engine.data.tables.delimited import SEPARATORS, find_dialect
from engine.data.tables.grid import Grid, Row
from engine.data.tables.hints import Hints
from engine.data.tables.layout import EMPTY, arrange
from engine.data.tables.limits import LIMITS, check_size
from engine.data.tables.text import decode
from engine.errors import InputError

_LONGEST_LINE = 2_000_000  # characters: 5,500 columns of long numbers take a tenth of this
_START = 1000  # characters that show a file's format
_HEAD = 20  # rows that show whether whole lines lie in single cells
_BOX = dict.fromkeys(range(ord("─"), ord("╿") + 1)) | dict.fromkeys(map(ord, "│┃┆"), "|")
_OTHER_FORMATS = {
    "an old or encrypted Excel workbook": rb"\xd0\xcf\x11\xe0",
    "a Parquet file": rb"PAR1[\0-\x1f]",
    "a PDF file": rb"%PDF-",
    "a Git LFS pointer to a file": rb"version https://git-lfs",
    "JSON": rb'\s*(\[\s*)?\{\s*"[^"]*"\s*:',
    "a web page or XML": rb"\s*(?i:<!doctype|<html|<table|<\?xml)",
}


def read_bytes(stream: IO[bytes]) -> bytes:
    raw = stream.read(LIMITS["bytes"] + 1)
    check_size(bytes=len(raw))
    return raw


def read_grid(raw: bytes, hints: Hints, known: Sequence[str] | None = None) -> Grid:
    """The cells of a file. `known` is the header to expect, if that is known; it may be ()."""
    packing = {}
    if raw.startswith(b"\x1f\x8b"):
        raw, packing = _gunzip(raw), {"compression": "gzip"}
    if raw.startswith(b"PK\3\4"):
        return _read_zip(raw, hints, known)
    return _read_text(raw, packing, hints, known)


def _read_text(
    raw: bytes, packing: dict[str, str], hints: Hints, known: Sequence[str] | None
) -> Grid:
    if hints.sheet:
        raise InputError("--sheet names a sheet of a workbook, and this file is not one.")
    for what, start in _OTHER_FORMATS.items():
        if re.match(start, raw[:_START]):
            raise InputError(f"This is {what}, which cannot be read. Save it as CSV or xlsx.")
    text, encoding = decode(raw)
    if "│" in text[:_START]:  # a table drawn in a box
        text = text.translate(_BOX)
    lines = text.split("\n", LIMITS["lines"] + 1)
    del text
    check_size(lines=len(lines) - 1)
    _check_line(max(map(len, lines)))
    if is_arff(lines):
        return read_arff(lines, {"format": "ARFF", **packing, "encoding": encoding}, hints)
    if hints.skips_any:
        lines = ["" if hints.skips(number) else line for number, line in enumerate(lines, 1)]
    if not any(map(str.strip, lines)):
        raise InputError(
            EMPTY if not hints.skips_any else "--skip and --header leave no line to read."
        )
    rows, separator = _split(lines)
    return _arrange(
        rows, {"format": "text", **packing, "encoding": encoding, **separator}, hints, known
    )


def _split(lines: list[str]) -> tuple[Iterator[Row], dict[str, str]]:
    dialect = find_dialect(lines)
    return dialect.rows(lines), {"separator": SEPARATORS.get(dialect.separator, dialect.separator)}


def _arrange(
    rows: Iterator[Row], reading: dict[str, str], hints: Hints, known: Sequence[str] | None
) -> Grid:
    """A spreadsheet that expected another separator has put each whole line into one cell."""
    head = list(islice(rows, _HEAD))
    rows, used = chain(head, rows), [cells for _, cells in head if any(cells)]
    if used and any(all(len(c) == 1 and mark in c[0] for c in used) for mark in ",;\t"):
        rows = iter(every := list(rows))
        if not any(filled(cells[1:]) for _, cells in every) and any(map(filled, used)):
            cells = {line: "".join(cells) for line, cells in every}
            rows, separator = _split([cells.get(n + 1, "") for n in range(max(cells))])
            reading = reading | separator
    return arrange(rows, reading, hints, known)


def _check_line(length: int) -> None:
    if length > _LONGEST_LINE:
        raise InputError(f"A line has over {_LONGEST_LINE:,} characters. It cannot be a row.")


def _unpack(stream: IO[bytes] | io.BufferedIOBase) -> bytes:
    """A compressed file, which is measured before any of it is kept."""
    size = lines = 0
    while chunk := stream.read(2 * _LONGEST_LINE):
        ends = chunk.count(b"\n") or chunk.count(b"\r")
        size, lines = size + len(chunk), lines + ends
        check_size(bytes=size, lines=lines)
        _check_line(0 if ends else len(chunk))
    stream.seek(0)
    return stream.read()


def _gunzip(raw: bytes) -> bytes:
    import gzip
    import zlib

    try:
        return _unpack(gzip.GzipFile(fileobj=io.BytesIO(raw)))
    except (OSError, EOFError, zlib.error):
        raise InputError("The gzip file is damaged or cut short. Copy it again.") from None


def _read_zip(raw: bytes, hints: Hints, known: Sequence[str] | None) -> Grid:
    import zipfile
    import zlib

    from engine.data.tables.sheets import read_sheet

    try:
        archive = zipfile.ZipFile(io.BytesIO(raw))
        check_size(bytes=sum(member.file_size for member in archive.infolist()))
        if "xl/workbook.xml" in archive.namelist():
            rows, reading, notes = read_sheet(raw, archive, hints.sheet)
            rows = ((line, [] if hints.skips(line) else cells) for line, cells in rows)
            grid = _arrange(rows, reading, hints, known)
            return replace(grid, notes=(*notes, *grid.notes))
        files = [name for name in archive.namelist() if not re.search("^__MACOSX/|/$", name)]
        if len(files) == 1:
            return _read_text(_unpack(archive.open(files[0])), {"compression": "zip"}, hints, known)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError):
        raise InputError("The workbook or zip file is damaged or locked. Save it again.") from None
    raise InputError("This archive is neither an xlsx workbook nor one table. Save it as CSV.")
