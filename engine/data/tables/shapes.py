"""How one number is written: 1,234.5 or 1.234,5 or ($12) or 45% or <0.41 or 1.2M or 70 kg*.

With every digit turned into 9, a column has only a few different cells, its *shapes*. The slow
matching is done on those, and the rest in bulk.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from operator import getitem

import numpy as np

from engine.arrays import Floats, Mask
from engine.data.tables.decimals import plain_numbers

_CURRENCY = r"(?:[A-Z]{0,2}[$€£¥₹₩₽₺₪฿¢]|USD|EUR|GBP|CHF|JPY|INR|CAD|AUD|CNY|Rs\.?|Fr\.)"
_SYMBOLS = {"USD": "$", "US$": "$", "EUR": "€", "GBP": "£", "JPY": "¥", "INR": "₹"}
_SUPERSCRIPTS = "⁰¹²³⁴-⁹ᵃ-ᵛᶜᶠ"
_LETTERS = rf"[^\W\d_{_SUPERSCRIPTS}][^\W\d_]{{0,8}}"
_CELL = re.compile(
    rf"""\s*+ (?P<bound> [<>]=? | [≤≥⩽⩾~≈∼*] | ca?\. | approx\.?
        | (?i: over | under | above | below | (?:less|more)\ than ) )?
    \s*+ (?P<opening> \(? [-+]? \s*+ (?P<before>{_CURRENCY})? \s*+ [-+(]? )
    (?P<number> (?P<digits> [.,]?9(?:[9.,'\ ]*[9.,])? ) (?:[eE][-+]?9+)? )
    (?: (?<=[.,])--? )?  # accountants write 12.- for no cents
    (?P<closing> -(?!\w) | \)? ) (?P<space>\s*+)
    (?: (?!{_CURRENCY}) (?P<suffix> [%‰] | °[CF]? | /?{_LETTERS} (?:/{_LETTERS})? \.? ) )?
    \s*+ (?P<after>{_CURRENCY})? \)?
    \s*+ (?P<footnote> \+ | [*†‡§#{_SUPERSCRIPTS}]+ | (?:\[[\w\ ]+\])+ | \([\w.]+\)
        | \^[a-z] | (?<=[a-z])(?:,[a-z])+ | ±\ ?[9.,]+ )?
    \s*""",
    re.VERBOSE,
)
_NO_MONEY = re.compile(
    rf"\s*({_CURRENCY})\s*-\s*|\s*-\s*({_CURRENCY})\s*"
)  # as accountants write 0
_DIGITS = {
    mark: re.compile(rf"(?:9*|9{{1,3}}([{other}' ])(?:9{{2,3}}\1)*999)(?:[{mark}]9*)?")
    for mark, other in (".,", ",.")
}
_NINES = str.maketrans("012345678", "9" * 9)
_LONGEST = 400  # characters: more than any float takes


@dataclass(frozen=True)
class Shape:
    number: slice  # where in the cell the number is, without its sign
    sign: int = 1
    marks: str = ".,"  # the decimal marks with which it is a number
    separators: str = ""  # which of the point and the comma are among its digits
    currency: str = ""
    suffix: str = ""
    spaced: bool = False  # whether a space comes before the suffix
    qualified: bool = False  # by a bound or a footnote


_NO_NUMBER = Shape(slice(0), marks="")


class ShapedCells:
    """A column's cells, each with its shape."""

    def __init__(self, text: str) -> None:
        self.text = in_ascii(text)
        nines = self.text.translate(_NINES).split("\n")
        self.counts = Counter(nines)
        self.shapes = {each: _parse(each) or _NO_NUMBER for each in self.counts}
        index = {each: i for i, each in enumerate(self.shapes)}
        self._index = np.array(list(map(index.__getitem__, nines)))  # (rows,)

    def tally(self, part: str) -> Counter[str]:
        """How many cells have each value of this field of their shape, if they have it at all."""
        tally: Counter[str] = Counter()
        for nines, shape in self.shapes.items():
            if value := getattr(shape, part):
                tally[value] += self.counts[nines]
        return tally

    def each(self, of_shape: Callable[[Shape], float]) -> np.ndarray:
        """(rows,): what this function gives for each cell's shape."""
        return np.array(list(map(of_shape, self.shapes.values())))[self._index]

    def matching(self, pattern: re.Pattern[str]) -> Mask:
        """(rows,): which cells match, once their digits are nines."""
        return np.array([bool(pattern.fullmatch(nines)) for nines in self.shapes])[self._index]

    def shown_mark(self) -> str | None:
        """The decimal mark that reads the most cells, unless both read all, as they do 1,234."""
        marks = self.tally("marks")
        if marks["."] != marks[","]:
            return max(".,", key=marks.__getitem__)
        after_zero = re.search(r"(?<![\d.,])0([.,])", self.text)  # nobody writes 123 as 0,123
        return after_zero[1] if after_zero else None

    def numbers(self, mark: str) -> Floats:
        """(rows,): the numbers as written, or NaN where there is none with this decimal mark."""
        shapes = [shape if mark in shape.marks else _NO_NUMBER for shape in self.shapes.values()]
        places = map([shape.number for shape in shapes].__getitem__, self._index.tolist())
        text = "0" + "\n0".join(map(getitem, self.text.split("\n"), places))
        for thousands in ",.' ".replace(mark, ""):
            text = text.replace(thousands, "")
        signs = self.each(lambda shape: shape.sign if mark in shape.marks else np.nan)
        return signs * plain_numbers(text.replace(",", "."))


def shape_of(cell: str) -> Shape | None:
    """How a cell is written, if it is a number."""
    return _parse(in_ascii(cell).translate(_NINES))


@lru_cache(maxsize=4096)
def _parse(nines: str) -> Shape | None:
    if len(nines) > _LONGEST:
        return None
    if zero := _NO_MONEY.fullmatch(nines):
        return Shape(slice(0), currency=_symbol(zero[1] or zero[2]))
    match = _CELL.fullmatch(nines)
    if not match or nines.count("(") != nines.count(")") or (match["before"] and match["after"]):
        return None
    signs = re.findall("[-+(]", match["opening"] + match["closing"])
    marks = "".join(mark for mark, pattern in _DIGITS.items() if pattern.fullmatch(match["digits"]))
    if len(signs) > 1 or not marks:
        return None
    return Shape(
        number=slice(*match.span("number")),
        sign=1 if signs in ([], ["+"]) else -1,
        marks=marks,
        separators="".join(mark for mark in ".," if mark in match["digits"]),
        currency=_symbol(match["before"] or match["after"] or ""),
        suffix=match["suffix"] or "",
        spaced=bool(match["space"]),
        qualified=bool(match["bound"] or match["footnote"]),
    )


def is_money(unit: str) -> bool:
    return bool(re.fullmatch(_CURRENCY, unit))


def in_ascii(text: str) -> str:
    """With ordinary digits and signs in place of wide or typographic ones."""
    if text.isascii():
        return text
    text = re.sub("[\uff01-\uff5e]+", lambda wide: unicodedata.normalize("NFKC", wide[0]), text)
    return text.replace("−", "-").replace("–", "-").replace("’", "'")


def _symbol(currency: str) -> str:
    return _SYMBOLS.get(currency, currency)
