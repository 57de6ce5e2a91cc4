"""Parsing many plain numbers at once, to the same last bit as `float` but faster.

numpy parses whole numbers far faster than decimals, so 12.75 is read as 1275 and divided by 100.
"""

import numpy as np

from engine.arrays import Floats, Ints, Mask
from engine.data.tables.missing import BLANKS

_BREAK, _MINUS, _POINT, _ZERO = b"\n-.0"
_CHUNK = 200_000  # characters: few enough to stay in the cache
_POWERS = np.array([float(10**k) for k in range(23)])  # all that a float holds exactly
_EXACT = min(2 ** np.finfo(np.longdouble).nmant, 10**18)


def plain_numbers(text: str) -> Floats | None:
    """The number on each line, or NaN for a blank; None unless a program could have written all."""
    if len(text) < 1500 or not text.isascii():
        return _one_by_one(text.split("\n"))
    if len(text) > 2 * _CHUNK and (cut := text.find("\n", len(text) // 2)) > 0:
        first = plain_numbers(text[:cut])
        second = None if first is None else plain_numbers(text[cut + 1 :])
        return None if first is None or second is None else np.append(first, second)
    raw = f"{text}\n".encode()
    starts, ends, places, simple = _survey(np.frombuffer(raw, np.uint8))
    odd = np.flatnonzero(~simple & (starts < ends))
    if len(odd) > 0.5 * len(ends) or not simple.any():
        return _one_by_one(text.split("\n"))
    between = map(slice, [0, *ends[odd].tolist()], [*starts[odd].tolist(), None])
    digits = b"".join(map(raw.__getitem__, between)).replace(b".", b"")
    values = np.full(len(ends), np.nan)
    values[simple] = _quotients(np.fromstring(digits, np.int64, sep="\n"), _POWERS[places[simple]])
    if len(rest := np.flatnonzero(np.isnan(values) & (starts < ends))):
        spans = map(slice, starts[rest].tolist(), ends[rest].tolist())
        if (others := _one_by_one(list(map(text.__getitem__, spans)))) is None:
            return None
        values[rest] = others
    return values


def _survey(chars: Ints) -> tuple[Ints, Ints, Ints, Mask]:
    """For each line: its start, its end, its decimal places, and whether it is like -12.75."""
    at = np.flatnonzero(chars - _ZERO > 9)  # all but the digits
    mark = chars[at]
    breaks = np.flatnonzero(mark == _BREAK)
    ends = at[breaks]
    starts = np.concatenate(([0], ends[:-1] + 1))
    pointed, signed = mark[breaks - 1] == _POINT, chars[starts] == _MINUS
    places = (ends - at[breaks - 1] - 1) * pointed
    marks = breaks - np.concatenate(([0], breaks[:-1] + 1))
    simple = (marks - pointed == signed) & (ends - starts > marks) & (places < len(_POWERS))
    return starts, ends, places, simple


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
