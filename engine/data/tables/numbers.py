"""Numbers as people write them: 1,234.5 and 1.234,5 and ($12) and 45% and 70 kg.

A column is one string with a cell on each line. With every digit turned into 9 it has only a few
different cells, its *shapes*, so the slow matching is done on those and the rest in bulk.
"""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache
from itertools import compress

import numpy as np

from engine.arrays import Floats
from engine.data.tables.decimals import plain_numbers

MONEY = "$€£¥₹₩₽₺₪฿¢"
_CURRENCY = rf"(?:[A-Z]{{0,2}}[{MONEY}]|USD|EUR|GBP|CHF|JPY|INR|Rs\.?|Fr\.)"
_CELL = re.compile(
    rf"\(?[-+]? ?(?P<before>{_CURRENCY})? ?[-+(]?"
    r"(?P<digits>[.,]?9(?:[9.,' ]*[9.,])?)(?:[eE][-+]?9+)?[-)]? ?"
    rf"(?P<after>{_CURRENCY}|%|°[CF]?|[^\W\d_]{{1,7}}(?:/[^\W\d_]{{1,4}})?)?\)?"
)
_DIGITS = {
    mark: re.compile(rf"(?:9*|9{{1,3}}([{other}' ])(?:9{{2,3}}\1)*999)(?:[{mark}]9*)?")
    for mark, other in (".,", ",.")
}
# Accountants write a dash for no cents (12.-), and for no money at all ($ -).
_NO_CENTS = re.compile(r"(?<=\d[.,])--?")
_NO_MONEY = re.compile(rf"(?m)^( *{_CURRENCY} *)-(?= *$)|^ *-(?= *{_CURRENCY} *$)")
# A bare number is in its column's unit, but not 800 beside 12k, nor perhaps 0.5 beside 45%.
_NOT_IN_UNIT = dict.fromkeys(["k", "K", "M", "B", "bn"], ".*") | {"%": r" *-?9?[.,]9+ *"}
_NINES = str.maketrans("012345678", "9" * 9)


@dataclass(frozen=True)
class Shape:
    unit: str
    marks: str  # the decimal marks with which it is a number: ".", "," or both
    separators: frozenset[str]  # the points and commas among its digits


@lru_cache(maxsize=4096)
def _shape(nines: str) -> Shape | None:
    if len(nines) > 400:
        return None
    nines = " ".join(_with_zeros(nines).translate(_NINES).split())
    match = _CELL.fullmatch(nines)
    if not match or nines.count("(") != nines.count(")") or (match["before"] and match["after"]):
        return None
    if len(re.findall(r"(?<!9[eE])[-+](?=.)|-$|\(", nines)) > 1:  # two signs
        return None
    digits = match["digits"]
    marks = "".join(mark for mark, pattern in _DIGITS.items() if pattern.fullmatch(digits))
    unit = match["before"] or match["after"] or ""
    return Shape(unit, marks, frozenset(digits) & {".", ","}) if marks else None


def shape_of(cell: str) -> Shape | None:
    """How a cell is written, if it is a number."""
    return _shape(_in_ascii(cell).translate(_NINES))


def is_money(unit: str) -> bool:
    return bool(re.fullmatch(_CURRENCY, unit))


class Numerals:
    """The cells of a column that look like numbers in one unit."""

    def __init__(self, text: str) -> None:
        self._text = _in_ascii(text)
        self._nines = self._text.translate(_NINES).split("\n")
        self._counts = Counter(self._nines)
        shapes = {nines: shape for nines in self._counts if (shape := _shape(nines))}
        units: Counter[str] = Counter()
        for nines, shape in shapes.items():
            units[shape.unit] += self._counts[nines]
        self.unit = max(sorted(units), key=lambda u: (is_money(u), units[u]), default="")
        foreign = re.compile(_NOT_IN_UNIT.get(self.unit, ""))
        self._shapes = {
            nines: shape
            for nines, shape in shapes.items()
            if shape.unit == self.unit or not (shape.unit or foreign.fullmatch(nines))
        }

    def marks(self) -> str:
        """The decimal marks that read the most cells. Both, for a column of such as 1,234."""
        count = {
            mark: sum(self._counts[n] for n, shape in self._shapes.items() if mark in shape.marks)
            for mark in ".,"
        }
        if count["."] != count[","]:
            return max(count, key=count.__getitem__)
        if not self.separators():
            return "."
        after_zero = re.search(r"(?<![\d.,])0([.,])", self._text)  # nobody writes 123 as 0,123
        return after_zero[1] if after_zero else ".,"

    def mixes_marks(self) -> bool:
        """Whether such as 1,5 and 2.5 both occur, and nothing that could be read either way."""
        return {shape.marks for shape in self._shapes.values() if shape.separators} == {".", ","}

    def separators(self) -> str:
        """Which of the point and the comma occur."""
        return "".join(
            mark for mark in ".," if any(mark in s.separators for s in self._shapes.values())
        )

    def has_bare_hundreds(self) -> bool:
        """Whether such as 987 occurs, which beside 1,234 suggests thousands."""
        return any("999" in nines and not s.separators for nines, s in self._shapes.items())

    def read(self, mark: str) -> Floats:
        """(rows,): NaN for each cell that is no number with this decimal mark."""
        readable = {nines for nines, shape in self._shapes.items() if mark in shape.marks}
        kept = list(map(readable.__contains__, self._nines))
        text = "\n".join(compress(self._text.split("\n"), kept))
        if any(_with_zeros(nines) != nines for nines in readable):
            text = _with_zeros(text)
        if self.unit:
            text = re.sub(rf"{re.escape(self.unit)}(?=[ )]*$)", "", text, flags=re.M)
            text = text.replace(self.unit, "") if is_money(self.unit) else text
        for noise in ",.".replace(mark, "") + "' \t)":
            text = text.replace(noise, "")
        text = text.replace(",", ".").replace("(", "-")
        if "-\n" in text + "\n":
            text = re.sub(r"(?m)^(.*)-$", r"-\1", text)
        values = np.full(len(kept), np.nan)
        values[np.array(kept)] = plain_numbers(text)
        return values


def _with_zeros(text: str) -> str:
    return _NO_MONEY.sub(r"\g<1>0", _NO_CENTS.sub("00", text))


def _in_ascii(text: str) -> str:
    """With ordinary digits and signs in place of wide or typographic ones."""
    if text.isascii():
        return text
    text = re.sub("[\uff01-\uff5e]+", lambda wide: unicodedata.normalize("NFKC", wide[0]), text)
    return text.replace("−", "-").replace("–", "-").replace("’", "'")
