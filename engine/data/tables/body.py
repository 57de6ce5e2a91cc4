"""What a file's data rows are like, so that other rows can be told from them."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from engine.data.tables.dates import is_date, read_time
from engine.data.tables.limits import check_size
from engine.data.tables.missing import GAPS
from engine.data.tables.numbers import is_money, shape_of
from engine.data.tables.text import fold

_TELLING = 200  # columns: enough to tell a heading from data


class Body:
    """Made from the first rows, of which most are data."""

    def __init__(self, rows: list[list[str]]) -> None:
        widths = Counter(map(len, rows[1:] or rows))
        self.width = max(widths, key=lambda width: (widths[width] * min(width, 2), width))
        check_size(columns=self.width)
        rows = [cells for cells in rows if len(cells) == self.width]
        counts = sorted(len(filled(cells)) for cells in rows[len(rows) // 2 :][-15:])
        self.filled = counts[(len(counts) - 1) // 2]
        self.columns = list(zip(*(list(map(str.strip, cells)) for cells in rows), strict=True))
        self.kinds = list(map(usual_kind, self.columns[:_TELLING]))

    def has_row_names(self, header: list[str]) -> bool:
        """Whether the header is one short because it skips the row names, as R's does."""
        first = self.columns[0]
        unique = len(set(first)) == len(first)
        plausible = self.kinds[0] == "word" or all(map(str.isdigit, first))
        return len(header) == self.width - 1 and unique and plausible and any(self.columns[-1])

    def tally(self, cells: list[str]) -> tuple[int, int]:
        """Over numbers and dates: how many cells are out of place, and how many fit."""
        pairs = zip(map(kind_of, cells), self.kinds[self.has_row_names(cells) :], strict=False)
        fits = [kind == usual for kind, usual in pairs if kind and usual not in ("", "word")]
        return fits.count(False), fits.count(True)

    def recurring(self, cells: list[str]) -> int:
        """How many cells are labels that their column repeats."""
        triples = zip(cells, self.columns, self.kinds, strict=False)
        return sum(
            kind == "word" == kind_of(cell) and column.count(cell.strip()) > 1
            for cell, column, kind in triples
        )

    def is_data(self, cells: list[str]) -> bool:
        """Whether a row could well be data, however many gaps it has."""
        strange, fitting = self.tally(cells)
        plausible = fitting > 0 or self.recurring(cells) > 0
        return plausible and not strange and len(cells) == self.width and not is_comment(cells)

    def is_heading(self, cells: list[str]) -> bool:
        """Whether a row has only words over the numbers and dates: names, or units."""
        strange, fitting = self.tally(cells)
        return strange > 0 and not fitting and (strange > 1 or not self.recurring(cells))

    def is_remark(self, cells: list[str]) -> bool:
        """Whether a row is too sparse to be the header."""
        count = len(filled(cells))
        if is_comment(cells):
            return len(cells) != self.width or count <= max(2, self.filled / 2) < self.width
        alone = count == 1 and self.filled > 1 and (self.width > 2 or cells[0].strip() != "")
        return alone or count < self.filled / 2 or len(cells) <= self.width / 2

    def is_header(self, cells: list[str]) -> bool:
        """Whether the first full row names the columns."""
        (strange, fitting), cells = self.tally(cells), cells[:_TELLING]
        if not fitting:
            return strange > 0 or 2 * self.recurring(cells) < self.kinds.count("word")
        if self._are_marks_on_a_scale(cells, fitting):
            return True
        # Columns may be named 0, 1, 2.
        numbers = {i: int(c) for i, c in enumerate(cells) if re.fullmatch(r"\d{1,9}", c.strip())}
        steps = {b - a for a, b in pairwise(numbers.values())}
        if len(numbers) < fitting or len(steps) != 1 or (fitting < 3 and steps != {1}):
            return strange >= fitting and not self.recurring(cells)
        unlike = sum(self._is_unlike(index, number) for index, number in numbers.items())
        return min(steps) > 0 and (strange > 0 or unlike > fitting / 2)

    def _are_marks_on_a_scale(self, cells: list[str], count: int) -> bool:
        """Whether a row's numbers rise, as years or wavelengths do, over unlike numbers."""
        pairs = [(_plain(c), column) for c, column in zip(cells, self.columns, strict=False)]
        marks = [mark[0] for mark, _ in pairs if mark]
        if not 2 <= len(marks) == count or marks != sorted(set(marks)):
            return False
        below = [[n for cell in column[1:] for n in _plain(cell)] for mark, column in pairs if mark]
        years = _are_years(marks) and not all(map(_are_years, below))
        return (count > 2) + years + all(map(_is_far, marks, below)) >= 2

    def _is_unlike(self, index: int, number: int) -> bool:
        """Whether a whole number is far from what the rest of its column holds."""
        known = list(filter(kind_of, self.columns[min(index, self.width - 1)][1:]))
        whole = [int(cell) for cell in known if re.fullmatch(r"-?\d{1,18}", cell)]
        if len(whole) <= len(known) / 5:
            return bool(known)
        return _is_far(number, whole)


def _plain(cell: str) -> list[float]:
    """The cell's number, if it is written plainly."""
    return [float(cell.replace(",", "."))] if re.fullmatch(r" *-?\d+([.,]\d+)? *", cell) else []


def _are_years(numbers: list[float]) -> bool:
    return all(number in range(1800, 2101) for number in numbers)


def _is_far(number: float, others: Sequence[float]) -> bool:
    if len(others) < 3:
        return False
    reach = max(others) - min(others) + 1
    return not min(others) - reach <= number <= max(others) + reach


def filled(cells: Sequence[str]) -> list[str]:
    return list(filter(None, map(str.strip, cells)))


def is_comment(cells: list[str]) -> bool:
    first = cells[0].strip()
    return first.endswith(":") or (first.startswith("#") and fold(first) not in GAPS)


def kind_of(cell: str) -> str:
    """One of number (with any unit), date and word; or nothing, for a gap."""
    if shape := shape_of(cell):
        return "number" + ("" if is_money(shape.unit) else shape.unit)
    if fold(cell) in GAPS:
        return ""
    return "date" if is_date(cell) or read_time(cell) is not None else "word"


def usual_kind(column: Sequence[str]) -> str:
    """What most cells hold. The last are asked, since the first may be headings."""
    kinds = Counter(filter(None, map(kind_of, filled(column)[-12:])))
    if not kinds:
        return ""
    kind, count = max(kinds.items(), key=lambda item: (item[0] != "word", item[1]))
    return kind if count >= 0.6 * (kinds.total() - 1) else "word"
