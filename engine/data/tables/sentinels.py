"""Sentinels: numbers such as -9999, and dates such as 9999-12-31, that stand for a missing value.

A value is one only if it is written like one, and also stands apart from the rest of its column.
"""

import re
from collections.abc import Collection
from dataclasses import replace
from itertools import takewhile

import numpy as np

from engine.arrays import Floats, Ints
from engine.data.tables.days import read_date
from engine.data.tables.grid import Cells
from engine.data.tables.hints import Context, option
from engine.data.tables.shapes import is_money
from engine.data.tables.table import Column
from engine.data.tables.text import is_named
from engine.errors import counted

_CODE = re.compile(
    r"-?(9{2,}(\.9+)?|8{3,}|7{3,}|3276[78]|65535|214748364[78]|4294967295|[\d.]+e\+([2-9]|\d\d)\d)"
    r"|-(1|9|9\.9+|999\.25)"
)
_FURTHER_CODE = re.compile(r"-?(9+[5-8]|77|88)|-[2-8]")  # surveys write "refused" as 98 beside 99
_PLACEHOLDERS = "0001-01-01 1753-01-01 1899-12-30 1899-12-31 1900-01-01 1970-01-01 2099-12-31"
_LAST_REAL_YEAR = 2900  # later dates, such as 9999-12-31, mean "never"
_DECADE = 10.1  # years, so that a census's dates are not apart
_FAR, _VERY_FAR = 2, 5  # gaps, in ranges of the rest: for a code that repeats, and for one alone
_EDGE = 4  # the distinct values at an end of a column that show how dense it is there
_SPIKE = 3  # times as many rows as any of those
_EMPTY = 8  # rows that a gap would hold at that density; none, by chance, is 1 in 3,000
_MOST_SHARE = 1 / 3  # in more rows than this, -1 is an outcome, such as a lost stake
_MOST_SHARE_OF_NINES = 3 / 4  # and in more than this, 999 is a state, such as "never"
_PRICE = ".*price|cost|fee|fare|charge|rent|amount|msrp|usd|eur|gbp"
_HIGHEST_PRICE = 1000  # up to here, nines among prices are prices


def without_sentinels(column: Column, cells: Cells, context: Context) -> Column:
    """Numbers or dates without their sentinels, or the values that the user calls missing."""
    stated, real = (_values(texts, column, cells) for texts in (context.na, context.not_na))
    values = column.values.copy()
    for value in stated:
        values[values == value] = np.nan
    earlier = context.first.known if context.first else np.empty(0)
    find = _among_dates if column.kind == "date" else _among_numbers
    sentinels, doubtful = find(np.append(values, earlier), column)
    if context.first:  # each value means what it meant there
        sentinels += _values(context.first.gaps, column, cells)
        real += [value for value in (*sentinels, *doubtful) if value in earlier]
    notes = list(column.notes)
    for value in dict.fromkeys([*sentinels, *doubtful]):
        if value in values and value not in real:
            notes.append(_note(column, value, value in sentinels))
            values[values == value] = np.nan if value in sentinels else value
    return replace(column, values=values, notes=tuple(notes)) if stated or notes else column


def _note(column: Column, value: float, missing: bool) -> str:
    shown, rows = column.show(value), counted(int((column.values == value).sum()), "row")
    if missing:
        reading = f"missing ({rows}). If it is real, use {option('not-na', column.name, shown)}"
    else:
        reading = f"a number ({rows}). If it means missing, use {option('na', column.name, shown)}"
    return f"In {column.name}, read {shown} as {reading}."


def value_of(text: str) -> float | str:
    """What a value that the user typed stands for, so that -9999 matches -9999.00."""
    try:
        return text if "nan" in text.lower() else float(text)
    except ValueError:
        return read_date(text) or text


def _values(texts: Collection[str], column: Column, cells: Cells) -> list[float]:
    """The values that these texts name, or that cells written in this way have."""
    if not texts:
        return []
    written = column.values[[cell.strip() in texts for cell in cells.all()]]
    return [*np.unique(written), *(v for v in map(value_of, texts) if isinstance(v, float))]


def _among_numbers(values: Floats, column: Column) -> tuple[list[float], list[float]]:
    """The values that mean missing, and those that only may."""
    if not any(map(_is_code, (np.fmin.reduce(values), np.fmax.reduce(values)))):
        return [], []
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    start = len(list(takewhile(lambda value: value < 0 and _may_be_code(value), distinct)))
    stop = len(distinct) - len(list(takewhile(_may_be_code, distinct[start:][::-1])))
    if stop - start < 2:
        return [], []
    prices = _are_prices(column, distinct[start:stop])
    low, high = start, stop  # they move outward, past the values that are not far enough
    while low > 0 and not _are_too_low(distinct[:stop], counts[:stop], low):
        low -= 1
    while high < len(distinct) and not _are_too_high(
        distinct[low:], counts[low:], high - low, prices
    ):
        high += 1
    doubtful = [] if prices else _doubtful(distinct[low:high], counts[low:high])
    return [*distinct[:low], *distinct[high:]], doubtful


def _among_dates(years: Floats, column: Column) -> tuple[list[float], list[float]]:
    """What programs write for "no date", if it lies over a decade from every other."""
    distinct = np.unique(years[~np.isnan(years)])
    usual = [read_date(date) or 0 for date in _PLACEHOLDERS.split()]
    suspect = np.isin(distinct, usual) | (distinct > _LAST_REAL_YEAR)
    if suspect.all():
        return [], []
    rest = distinct[~suspect]
    reach = max(np.ptp(rest) / 4, _DECADE)
    apart = (distinct < rest[0] - reach) | (distinct > rest[-1] + reach)
    return distinct[suspect & apart].tolist(), []


def _are_prices(column: Column, distinct: Floats) -> bool:
    end_in_nine = [f"{value:g}".endswith("9") for value in distinct[-100:]]
    return (
        is_money(column.unit) or is_named(column.name, _PRICE) or bool(np.mean(end_in_nine) > 0.5)
    )


def _is_code(value: float) -> bool:
    return bool(_CODE.fullmatch(f"{value:.15g}"))


def _may_be_code(value: float) -> bool:
    return _is_code(value) or bool(_FURTHER_CODE.fullmatch(f"{value:.15g}"))


def _are_too_low(distinct: Floats, counts: Ints, cut: int) -> bool:
    """Whether the negative values before `cut` are sentinels."""
    codes, rest = distinct[:cut], distinct[cut:]
    if not any(map(_is_code, codes)):
        return False
    gap, edge, rows = rest[0] - codes[-1], slice(cut, cut + _EDGE), counts[:cut].sum()
    spike = counts[cut - 1] >= _SPIKE * counts[edge].max()
    if codes[-1] <= -9.9:
        return bool(rest[0] >= 0 or gap > np.ptp(rest) or spike)
    # -1 and -9 are ordinary numbers too, so they need more evidence.
    if rest[0] < 0 or len(rest) < _EDGE or rows > _MOST_SHARE * counts.sum():
        return False
    step = np.diff(distinct[edge]).mean()
    return bool(spike or counts[edge].mean() * (gap / step - 1) >= _EMPTY)


def _are_too_high(distinct: Floats, counts: Ints, cut: int, prices: bool) -> bool:
    """Whether the values from `cut` on are sentinels."""
    rest, codes = distinct[:cut], distinct[cut:]
    if not any(map(_is_code, codes)) or counts[:cut].sum() <= _EDGE:
        return False
    if counts[cut:].sum() > _MOST_SHARE_OF_NINES * counts.sum():
        return False
    ranges = (codes[0] - rest[-1]) / np.ptp(rest)  # the gap, in ranges of the rest
    if prices:
        return bool(codes[0] > _HIGHEST_PRICE and ranges > _VERY_FAR)
    # A long tail may well go as many times beyond its largest value as that is beyond the mean.
    mean = np.average(np.abs(rest), weights=counts[:cut])
    within_tail = codes[0] * mean < rest[-1] ** 2
    if counts[cut:].sum() > 1:
        return bool(ranges > (_FAR if within_tail else 1))
    return bool(ranges > _VERY_FAR and not within_tail)


def _doubtful(distinct: Floats, counts: Ints) -> list[float]:
    """The extremes that look like codes, repeat, and are the only negative value or lie apart."""
    if len(distinct) <= _EDGE:
        return []
    low, second, last_but_one, high = distinct[[0, 1, -2, -1]]
    far = (high - low) / 3
    apart = {0: low < 0 and (second >= 0 or second - low > far), -1: high - last_but_one > far}
    return [distinct[i] for i in apart if apart[i] and counts[i] > 1 and _is_code(distinct[i])]
