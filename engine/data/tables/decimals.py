"""Parsing a column of plain numbers, to the same last bit as `float`.

numpy parses whole numbers far faster than decimals, so 12.75 is read as 1275 and divided by 100.
That pays only for long decimals, which pandas and R write by default: numpy alone takes nearly
three times as long over those.
"""

import numpy as np

from engine.arrays import Floats, Ints, Mask
from engine.data.tables.missing import BLANKS

_BREAK, _MINUS, _POINT, _ZERO = b"\n-.0"
_SHORT = 20_000  # characters, below which numpy alone is as fast
_CHUNK = 400_000  # characters: few enough to stay in the cache
_POWERS = np.array([float(10**k) for k in range(23)])  # all that a float holds exactly
_EXACT = min(2 ** np.finfo(np.longdouble).nmant, 10**18)  # whole numbers that a long double holds
_AS_NAN = {spelling: "nan" for blank in BLANKS for spelling in (blank, blank.upper())}


def plain_numbers(text: str) -> Floats | None:
    """The number on each line, or NaN for a blank; None unless a program could have written all."""
    if len(text) < _SHORT or not text.isascii():
        return _by_numpy(text)
    if len(text) > _CHUNK and (cut := text.find("\n", len(text) // 2)) > 0:
        first = plain_numbers(text[:cut])
        second = None if first is None else plain_numbers(text[cut + 1 :])
        return None if first is None or second is None else np.append(first, second)
    raw = f"{text}\n".encode()
    starts, ends, places, simple = _lines(np.frombuffer(raw, np.uint8))
    if simple.mean() < 0.5:
        return _by_numpy(text)
    odd = np.flatnonzero(~simple & (starts < ends))  # such as 1e-05 and NA
    between = map(slice, [0, *ends[odd].tolist()], [*starts[odd].tolist(), None])
    digits = b"".join(map(raw.__getitem__, between)).replace(b".", b"")
    values = np.full(len(ends), np.nan)
    values[simple] = _quotients(np.fromstring(digits, np.int64, sep="\n"), _POWERS[places[simple]])
    if len(rest := np.flatnonzero(np.isnan(values) & (starts < ends))):
        spans = map(slice, starts[rest].tolist(), ends[rest].tolist())
        if (others := _by_numpy("\n".join(map(text.__getitem__, spans)))) is None:
            return None
        values[rest] = others
    return values


def _by_numpy(text: str) -> Floats | None:
    if "," in text or "_" in text:  # Python alone reads 1_000
        return None
    try:
        return np.loadtxt([f"0\n{text}".replace("\n", ",")], delimiter=",", comments=None)[1:]
    except ValueError:  # the slower way takes blanks
        cells = text.split("\n")
    try:
        return np.array(list(map(_AS_NAN.get, cells, cells)), float)
    except ValueError:
        return None


def _lines(chars: Ints) -> tuple[Ints, Ints, Ints, Mask]:
    """For each line: its start, its end, its decimal places, and whether it is like -12.75."""
    at = np.flatnonzero(chars - _ZERO > 9)  # all but the digits
    symbol = chars[at]
    breaks = np.flatnonzero(symbol == _BREAK)
    ends = at[breaks]
    starts = np.append(0, ends[:-1] + 1)
    pointed, signed = symbol[breaks - 1] == _POINT, chars[starts] == _MINUS
    places = np.where(pointed, ends - at[breaks - 1] - 1, 0)
    symbols = breaks - np.append(0, breaks[:-1] + 1)  # how many each line has
    expected = pointed.astype(int) + signed.astype(int)
    simple = (symbols == expected) & (ends - starts > symbols) & (places < len(_POWERS))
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
