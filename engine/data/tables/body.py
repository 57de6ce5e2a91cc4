"""What a file's data rows are like, so that other rows can be told from them."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from engine.data.tables.days import is_date
from engine.data.tables.durations import parse_duration
from engine.data.tables.limits import check_size
from engine.data.tables.missing import GAPS
from engine.data.tables.shapes import shape_of
from engine.data.tables.text import normalise

_COLUMNS_JUDGED = 200  # enough to tell a heading from data
_ROWS_JUDGED = 15  # the last are judged, since the first may be headings
_MOSTLY = 0.6  # the share of a column's cells that make it one of numbers or dates
_ROWS_PER_LABEL = 5  # with this many, a label that occurs once is a surprise
_YEARS = range(1800, 2101)


class Body:
    """Made from the first rows, of which most are data."""

    def __init__(self, rows: list[list[str]]) -> None:
        widths = Counter(map(len, rows[1:] or rows))
        # Rows of one cell count half, since titles and comments are such.
        self.width = max(widths, key=lambda width: (widths[width] * min(width, 2), width))
        check_size(columns=self.width)
        rows = [cells for cells in rows if len(cells) == self.width]
        counts = sorted(len(filled(cells)) for cells in rows[len(rows) // 2 :][-_ROWS_JUDGED:])
        self.filled = counts[(len(counts) - 1) // 2]  # the cells that a row usually fills
        self.columns = list(zip(*(list(map(str.strip, cells)) for cells in rows), strict=True))
        self.forms = list(map(usual_forms, self.columns[:_COLUMNS_JUDGED]))

    def has_row_names(self, header: list[str]) -> bool:
        """Whether the header is one short because it skips the row names, as R's does."""
        first = self.columns[0]
        unique = len(set(first)) == len(first)
        plausible = "word" in self.forms[0] or all(map(str.isdigit, first))
        return len(header) == self.width - 1 and unique and plausible and any(self.columns[-1])

    def tally(self, cells: list[str]) -> tuple[int, int]:
        """Over numbers and dates: how many cells are out of place, and how many fit."""
        forms = self.forms[1:] if self.has_row_names(cells) else self.forms
        pairs = zip(map(form_of, cells), forms, strict=False)
        fits = [form in usual for form, usual in pairs if form and usual - {"word"}]
        return fits.count(False), fits.count(True)

    def recurring(self, cells: list[str]) -> int:
        """How many cells are labels that their column repeats."""
        return sum(column.count(word) > 1 for word, column in self._among_words(cells))

    def surprising(self, cells: list[str]) -> int:
        """How many cells occur only once, in a column of a few labels that all repeat."""
        pairs = self._among_words(cells)
        return sum(column.count(word) == 1 and _has_few_labels(column) for word, column in pairs)

    def is_data(self, cells: list[str]) -> bool:
        """Whether a row could well be data, however many gaps it has."""
        misfits, fits = self.tally(cells)
        plausible = fits > 0 or self.recurring(cells) > 0
        return plausible and not misfits and len(cells) == self.width and not is_comment(cells)

    def is_heading(self, cells: list[str]) -> bool:
        """Whether a row has only words over the numbers and dates: names, or units."""
        misfits, fits = self.tally(cells)
        return misfits > 0 and not fits and (misfits > 1 or not self.recurring(cells))

    def is_remark(self, cells: list[str]) -> bool:
        """Whether a row is too sparse to be the header."""
        count = len(filled(cells))
        if is_comment(cells):
            return len(cells) != self.width or count <= max(2, self.filled / 2) < self.width
        alone = count == 1 and self.filled > 1 and (self.width > 2 or cells[0].strip() != "")
        return alone or count < self.filled / 2 or len(cells) <= self.width / 2

    def is_header(self, cells: list[str]) -> bool:
        """Whether the first full row names the columns."""
        (misfits, fits), cells = self.tally(cells), cells[:_COLUMNS_JUDGED]
        if not fits:
            return misfits > 0 or self.recurring(cells) < self.forms.count({"word"}) / 2
        if self._are_points_on_a_scale(cells, fits):
            return True
        # Columns may be named 0, 1, 2.
        numbers = {i: int(c) for i, c in enumerate(cells) if re.fullmatch(r"\d{1,9}", c.strip())}
        steps = {b - a for a, b in pairwise(numbers.values())}
        if len(numbers) < fits or len(steps) != 1 or (fits < 3 and steps != {1}):
            return misfits >= fits and not self.recurring(cells)
        unlike = sum(self._is_unlike(index, number) for index, number in numbers.items())
        return min(steps) > 0 and (misfits > 0 or unlike > fits / 2)

    def _among_words(self, cells: list[str]) -> list[tuple[str, tuple[str, ...]]]:
        """Each word that stands in a column of words, with that column."""
        triples = zip(cells, self.columns, self.forms, strict=False)
        return [
            (c.strip(), column) for c, column, forms in triples if forms == {form_of(c)} == {"word"}
        ]

    def _are_points_on_a_scale(self, cells: list[str], count: int) -> bool:
        """Whether a row's numbers rise, as years or wavelengths do, over unlike numbers."""
        pairs = [(_plain(c), column) for c, column in zip(cells, self.columns, strict=False)]
        points = [point[0] for point, _ in pairs if point]
        if not 2 <= len(points) == count or points != sorted(set(points)):
            return False
        below = [[n for c in column[1:] for n in _plain(c)] for point, column in pairs if point]
        years = _are_years(points) and not all(map(_are_years, below))
        far = all(map(_is_far, points, below))
        return (years or far) if count > 2 else (years and far)

    def _is_unlike(self, index: int, number: int) -> bool:
        """Whether a whole number is far from what the rest of its column holds."""
        known = list(filter(form_of, self.columns[min(index, self.width - 1)][1:]))
        whole = [int(cell) for cell in known if re.fullmatch(r"-?\d{1,18}", cell)]
        if len(whole) <= len(known) / 5:  # a column of fractions
            return bool(known)
        return _is_far(number, whole)


def _has_few_labels(column: Sequence[str]) -> bool:
    labels = len(set(column)) - 2  # without the name, and the cell in question
    return len(column) > _ROWS_PER_LABEL * max(labels, 2)


def _plain(cell: str) -> list[float]:
    """The cell's number, if it is written plainly."""
    return [float(cell.replace(",", "."))] if re.fullmatch(r" *-?\d+([.,]\d+)? *", cell) else []


def _are_years(numbers: list[float]) -> bool:
    return all(number in _YEARS for number in numbers)


def _is_far(number: float, others: Sequence[float]) -> bool:
    if len(others) < 3:
        return False
    reach = max(others) - min(others) + 1
    return not min(others) - reach <= number <= max(others) + reach


def filled(cells: Sequence[str]) -> list[str]:
    return list(filter(None, map(str.strip, cells)))


def is_comment(cells: list[str]) -> bool:
    first = cells[0].strip()
    return first.endswith(":") or (first.startswith("#") and normalise(first) not in GAPS)


def form_of(cell: str) -> str:
    """One of number, marked number (as 5 kg and <5 are), date and word; or nothing, for a gap."""
    if shape := shape_of(cell):
        return "marked number" if shape.suffix or shape.qualified else "number"
    if normalise(cell) in GAPS:
        return ""
    return "date" if is_date(cell) or parse_duration(cell) else "word"


def usual_forms(column: Sequence[str]) -> set[str]:
    """The forms that a column's cells take: either word alone, or those of numbers and dates."""
    forms = Counter(filter(None, map(form_of, filled(column)[-_ROWS_JUDGED:])))
    words = forms.pop("word", 0)
    if not forms or forms.total() < _MOSTLY * (forms.total() + words - 1):  # one may be a heading
        return {"word"} if words else set()
    commonest = max(forms, key=lambda form: (forms[form], form == "number"))
    return {commonest, *(form for form, count in forms.items() if count > 1)}
