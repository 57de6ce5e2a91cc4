"""CSV and its kin. Of all the dialects, the one that gives the most orderly table is chosen."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

from engine.data.tables.days import is_date
from engine.data.tables.grid import Row
from engine.data.tables.limits import check_size
from engine.data.tables.shapes import shape_of
from engine.errors import InputError

# In order of preference. Two spaces stand for two or more; NUL, which clean text lacks, for none.
SEPARATORS = {
    "\t": "tab",
    ";": "semicolon",
    "|": "bar",
    ",": "comma",
    "\0": "none",
    "  ": "aligned spaces",
    " ": "spaces",
}
_UNSPLIT = re.compile(r"[\t;|,]|\d +\W?\d| \W?-?\d+$|\S  +\S|^['\"]|\\\"")
_SAMPLE_LINES, _SAMPLE_SIZE = 200, 100_000  # the most lines and characters that are tried
_COLUMNS_JUDGED = 50
_WHOLE_ROWS = 2 / 3  # the share of rows in which spaces must leave every cell tidy
_BESIDE_TABS = 0.95  # spaces explain a line with tabs a little less well than tabs do
_UNSPLIT_SPACES = 0.6  # and one column that is full of spaces is a poor explanation


@dataclass(frozen=True)
class Dialect:
    separator: str
    quote: str = '"'
    escape: str | None = None

    def rows(self, lines: list[str]) -> Iterator[Row]:
        if self.separator == " ":
            lines = [line.strip().replace("\t", " ") for line in lines]
        elif self.separator == "  ":
            lines = [re.sub(r"\s{2,}|\t", "\t", line.strip()) for line in lines]
        elif not any(self.quote in line for line in lines):  # the common case, and far faster
            yield from enumerate((line.split(self.separator) for line in lines), 1)
            return
        reader, done = self._reader(lines), 0
        try:
            for cells in reader:
                if reader.line_num > done + 1:  # a line break in a cell, or a stray quote
                    next(self._reader(lines[done : reader.line_num], strict=True))
                    cells = [cell.replace("\n", " ") for cell in cells]
                elif cells and cells[-1].endswith("\n"):
                    raise csv.Error
                yield done + 1, cells
                done = reader.line_num
        except csv.Error:
            raise InputError(
                f"Line {done + 1} opens a quote ({self.quote}) that is not closed, or has a cell "
                f"of over {csv.field_size_limit():,} characters. "
                f"Leave it out with --skip {done + 1}."
            ) from None

    def unquoted(self, lines: list[str]) -> list[str]:
        """The lines with a letter in place of each quoted cell, which may hold anything."""
        edge, quote = f"[^{self.separator}\\s]", self.quote
        inside = rf"\\.|[^{quote}\\]" if self.escape else f"[^{quote}]|{quote}{quote}"
        cell = f"(?<!{edge}){quote}(?:{inside})*+{quote}(?!{edge})"
        return re.sub(cell, "x", "\n".join(lines)).split("\n")

    def _reader(self, lines: list[str], strict: bool = False) -> Any:
        return csv.reader(
            (line + "\n" for line in lines),
            delimiter="\t" if self.separator == "  " else self.separator,
            quotechar=self.quote,
            escapechar=self.escape,
            skipinitialspace=True,
            strict=strict,
        )


def find_dialect(lines: list[str]) -> Dialect:
    sample = list(islice(filter(str.strip, lines), _SAMPLE_LINES))
    sample = sample[: max(5, _SAMPLE_SIZE // max(map(len, sample)))]
    text = "\n".join(sample)
    if declared := re.match(r'"?sep=([^"\n])"?\n', text):  # Excel's own convention
        return Dialect(declared[1])
    check_size(columns=min(max(map(line.count, "\t;|,")) for line in sample[-3:]) // 2)
    present = f"{text}\0  " if "\t\t" in text else f"{text}\0"  # tabs may align columns too
    dialects = [
        Dialect(separator, quote, escape)
        for separator in SEPARATORS
        if separator in present
        for quote in (['"', "'"] if "'" in text else ['"'])
        for escape in ([None, "\\"] if f"\\{quote}" in text else [None])
    ]
    return max(dialects, key=lambda dialect: _orderliness(dialect, sample))


def _orderliness(dialect: Dialect, sample: list[str]) -> float:
    """1 if all rows are of one width and no cell looks as if it should have been split."""
    rows: list[list[str]] = []
    try:
        rows.extend(cells for _, cells in dialect.rows(dialect.unquoted(sample)))
    except InputError:  # the sample may end inside a cell, but an odd ' is an apostrophe
        if dialect.quote == "'":
            return 0
    single = dialect.separator == "\0"
    widths = Counter(len(cells) for cells in rows if single or len(cells) > 1)
    if not widths:
        return 0
    width, count = max(widths.items(), key=lambda item: item[::-1])
    fitting = [cells[:_COLUMNS_JUDGED] for cells in rows if len(cells) == width]
    tidy = [[_is_tidy(cell.strip()) for cell in cells] for cells in fitting]
    regular = count / len(rows)
    if dialect.separator in "\t;|,":
        return regular * (1 + sum(map(sum, tidy)) / sum(map(len, tidy))) / 2
    # Spaces are in any prose, and any file is one column: these must explain whole rows.
    explained = sum(map(all, tidy)) / count
    if not single:
        return regular * min(explained / _WHOLE_ROWS, _BESIDE_TABS if "\t" in sample[-1] else 1)
    spaced = sum(" " in cell.strip() and not is_date(cell) for (cell,) in fitting) > count / 2
    return regular * explained * (_UNSPLIT_SPACES if spaced else 1)


def _is_tidy(cell: str) -> bool:
    if not _UNSPLIT.search(cell):
        return True
    return is_date(cell) or (shape_of(cell) is not None and cell[0] not in ",'" and cell[-1] != ",")
