"""Parsing many plain numbers at once, to the same last bit as `float` but faster.

numpy parses whole numbers far faster than decimals, so 12.75 is read as 1275 and divided by 100.
"""

import numpy as np

from engine.arrays import Floats, Ints, Mask
from engine.data.tables.missing import BLANKS

_BREAK, _MINUS, _POINT, _ZERO = b"\n-.0"
_POWERS = np.array([float(10**k) for k in range(23)])  # all that a float holds exactly
_EXACT = min(2 ** np.finfo(np.longdouble).nmant, 10**18)


def plain_numbers(text: str) -> Floats | None:
    """The number on each line, or NaN for a blank; None unless a program could have written all."""
    if len(text) < 5000 or not text.isascii():
        return _one_by_one(text.split("\n"))
    chars = np.frombuffer(f"{text}\n".encode(), np.uint8)
    ends, places, simple = _survey(chars)
    if simple.mean() < 0.3:
        return _one_by_one(text.split("\n"))
    lengths = np.diff(ends, prepend=-1)
    digits = (chars if simple.all() else chars[simple.repeat(lengths)]).tobytes().replace(b".", b"")
    values = np.empty(len(ends))
    values[simple] = _quotients(np.fromstring(digits, np.int64, sep="\n"), _POWERS[places[simple]])
    rest = np.flatnonzero(~simple | np.isnan(values))
    spans = zip((ends - lengths + 1)[rest].tolist(), ends[rest].tolist(), strict=True)
    others = _one_by_one([text[start:end] for start, end in spans])
    if others is None:
        return None
    values[rest] = others
    return values


def _survey(chars: Ints) -> tuple[Ints, Ints, Mask]:
    """For each line: where it ends, its decimal places, and whether it is as simple as -12.75."""
    at = np.flatnonzero(chars - _ZERO > 9)  # all but the digits
    mark = chars[at]
    breaks = np.flatnonzero(mark == _BREAK)
    ends = at[breaks]
    starts = np.append(0, ends[:-1] + 1)
    pointed, signed = mark[breaks - 1] == _POINT, chars[starts] == _MINUS
    places = (ends - at[breaks - 1] - 1) * pointed
    marks = np.diff(breaks, prepend=-1) - 1
    simple = (marks - pointed == signed) & (ends - starts > marks) & (places < len(_POWERS))
    return ends, places, simple


def _quotients(whole: Ints, powers: Floats) -> Floats:
    """Correctly rounded, or NaN where that is not certain."""
    if whole.min() > -(2**53) and whole.max() < 2**53:
        return whole / powers
    precise = whole.astype(np.longdouble) / powers
    rounded = precise.astype(float)
    step = 2 * (precise - rounded).astype(float)  # to the next float, if `precise` lies half way
    halfway = (step != 0) & (rounded + step - rounded == step)
    return np.where(halfway | (whole >= _EXACT) | (whole <= -_EXACT), np.nan, rounded)


def _one_by_one(cells: list[str]) -> Floats | None:
    if "_" in "".join(cells):  # Python alone reads 1_000
        return None
    try:
        return np.array(cells, float)
    except ValueError:
        try:
            return np.array([np.nan if c.strip().lower() in BLANKS else float(c) for c in cells])
        except ValueError:
            return None
