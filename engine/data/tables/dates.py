"""A column of dates: whether the day or the month comes first, and the century of a short year."""

from collections.abc import Collection, Iterable
from contextlib import suppress
from datetime import date

import numpy as np

from engine.data.tables.days import (
    UNORDERED,
    Day,
    from_number,
    in_years,
    is_date,
    read_day,
    split_time,
)
from engine.data.tables.grid import Cells
from engine.data.tables.hints import CENTURIES, ORDERS, Context, option
from engine.data.tables.table import Column
from engine.data.tables.text import is_named

_SERIALS = (10_000, 60_000)  # a spreadsheet's numbers for the days from 1927 to 2064
_DAYS = set(range(1, 32))
_PAST_IS_LIKELIER = 4  # a column that ended 40 years ago is as likely as one that ends in 10


def read_dates(cells: Cells, context: Context) -> Column:
    """NaN for each cell that is no date. Numbers are dates only in a column known to hold them."""
    texts = cells.all()
    # A column has far fewer different days than cells, so the times are set apart.
    split = {c: split_time(from_number(c) if context.kind else c) for c in dict.fromkeys(texts)}
    written = dict.fromkeys(text for text, _ in split.values())
    order, doubtful = _order(written, context)
    days, problem = {text: read_day(text, order or "day-first") for text in written}, None
    if doubtful:
        cell = next(cell for cell, (text, _) in split.items() if text == doubtful[0])
        cause = (
            "swaps the day and month of other rows"
            if order
            else "may have the day or the month first"
        )
        remedy = " or ".join(option("kinds", cells.name, each) for each in ORDERS[:2])
        problem = (
            f"In {cells.name}, {cells.locate(cell)} {cause}. Say which is first, with {remedy}."
        )
        days |= {text: _either_way(text)[0] for text in doubtful}  # they are dates all the same
        order = None
    dates, notes = _in_centuries({t: day for t, day in days.items() if day}, cells.name, context)
    years = {cell: in_years(dates[t], at) for cell, (t, at) in split.items() if t in dates}
    values = np.array([years.get(cell, np.nan) for cell in texts])
    return Column(cells.name, "date", values, style=order, notes=notes, problem=problem)


def are_numbered_days(column: Column) -> bool:
    """Whether a column called date holds such as 20240131, or a spreadsheet's serial numbers."""
    if column.kind != "number" or column.unit or not is_named(column.name, "date|day|datum|dob"):
        return False
    days = column.known
    if days.min() >= _SERIALS[0] and days.max() <= _SERIALS[1]:
        return True
    return all(
        len(text) == 8 and is_date(from_number(text)) for text in map(column.show, set(days))
    )


def shown_order(cells: Iterable[str]) -> str | None:
    """The order of day, month and year that the cells themselves show, if they show one."""
    parts = [tuple(map(int, m.groups())) for cell in cells if (m := UNORDERED.match(cell.strip()))]
    if not parts:
        return None
    firsts, seconds, lasts = map(set, zip(*parts, strict=True))
    too_high = sum(first not in _DAYS for first, _, _ in parts) > max(1, len(parts) / 10)
    # A few years that each have all the days are likelier than a few days of each of 31 years.
    all_days = len(lasts) >= 28 > 2 * len(firsts) and firsts != {1}
    if max(seconds) <= 12 and lasts <= _DAYS and (too_high or all_days):
        return "year-first"
    days_first, days_second = (sum(part[i] > 12 for part in parts) for i in (0, 1))
    if days_first != days_second:
        return "day-first" if days_first > days_second else "month-first"
    if len(lasts) > 1 and {1} in (firsts, seconds) and len(firsts | seconds) > 3:
        return "day-first" if firsts == {1} else "month-first"  # the first of month after month
    return None


def _order(days: Iterable[str], context: Context) -> tuple[str | None, list[str]]:
    """The order of the days such as 01/02/2024, and those that put it in doubt."""
    unordered = list(filter(UNORDERED.fullmatch, days))
    order = context.style(ORDERS, shown_order(unordered)) if unordered else None
    if order is None:
        return None, [text for text in unordered if len(set(_either_way(text))) > 1]
    swapped = [text for text in unordered if not read_day(text, order) and _either_way(text)]
    # One alone is a typing error.
    return order, swapped if len(swapped) > 1 and order not in context.stated else []


def _either_way(text: str) -> list[Day]:
    return [day for order in ORDERS[:2] if (day := read_day(text, order))]


def _in_centuries(
    days: dict[str, Day], name: str, context: Context
) -> tuple[dict[str, date], tuple[str, ...]]:
    """Each day's date, and a note on the years that were written with two digits."""
    short = {day.date.year for day in days.values() if day.two_digits}
    if not short:
        return {text: day.date for text, day in days.items()}, ()
    if century := context.style(CENTURIES):
        last = CENTURIES[century] + 99
    else:
        full = {day.date.year for day in days.values() if not day.two_digits}
        if context.first:
            full.update(context.first.known.astype(int).tolist())
        last = _last_year(short, full, births=is_named(name, "born|birth.*|dob|bday"))
    year = {each: last - (last - each) % 100 for each in short}
    dates = {text: day.date for text, day in days.items() if not day.two_digits}
    for text in days.keys() - dates.keys():
        with suppress(ValueError):  # 1900 had no 29 February
            dates[text] = days[text].date.replace(year=year[days[text].date.year])
    span = f"{min(year.values())} to {max(year.values())}"
    remedy = "" if century else f" If they are not, use {option('kinds', name, '1900s')} or =2000s."
    return dates, (f"In {name}, read the two-digit years as {span}.{remedy}",)


def _last_year(short: Collection[int], full: Collection[int], births: bool) -> int:
    """The end of the hundred years in which the column is closest together, and nearest to now."""
    now = date.today().year

    def oddness(last: int) -> float:
        years = [*(last - (last - year) % 100 for year in short), *full]
        ahead = max(years) - now
        return max(years) - min(years) + max(ahead, -ahead / _PAST_IS_LIKELIER)

    return min(range(now if births else 2099, 1998, -1), key=oddness)
