"""Times of day and lengths of time, in hours: 9:30, 1:05:02, 2 PM, 1h 30m, 2 days 03:00:00."""

import re
from dataclasses import replace

import numpy as np

from engine.arrays import Floats, Mask
from engine.data.tables.grid import Cells
from engine.data.tables.hints import CLOCKS, Context, option
from engine.data.tables.table import Column
from engine.data.tables.units import conversion, likeliest_factor

CLOCK = r"(\d{1,9}):([0-5]\d)(?::([0-6]\d))?([.,]\d+)? ?(?:([ap])\.?m\.?)?"
HOURS_IN = (1 / 3600, 1 / 60, 1, 24)  # the units in which a bare number may give a time
_SECONDS_IN = {"d": 86_400, "h": 3600, "m": 60, "s": 1}
_PART = r"(\d{1,9}(?:\.\d+)?) ?(d(?:ays?)?|h(?:(?:ou)?rs?)?|m(?:in(?:ute)?s?)?|s(?:ec(?:ond)?s?)?)"
_DURATION = re.compile(rf"([-+]?)p?t?((?:{_PART},? ?t?)*)(?:\+?{CLOCK})?")
_WHOLE_HOUR = re.compile(r"^(\d\d?)(?= ?[ap]\.?m\.?$)|^(\d\d?)h(\d\d)$")  # 2 PM, and 9h30
_SHORT = 4  # hours: beside times that are mostly shorter, 12:30 is minutes and seconds


def seconds_on(hour: str, minute: str, second: str, fraction: str, half: str) -> float:
    """The time that CLOCK's groups give. Those that did not match are empty."""
    hours = int(hour) % 12 + (12 if half == "p" else 0) if half else int(hour)
    return 3600 * hours + 60 * int(minute) + float(f"{second or 0}.{fraction[1:]}")


def parse_duration(cell: str) -> tuple[float, bool] | None:
    """The seconds, and whether it has only two parts, as 9:30 has. That counts as h:mm."""
    cell = cell.strip().lower()
    if ":" not in cell:
        cell = _WHOLE_HOUR.sub(lambda m: f"{m[1] or m[2]}:{m[3] or '00'}", cell)
    if not (match := _DURATION.fullmatch(cell)):
        return None
    sign, spelled, _, _, hour, minute, second, fraction, half = match.groups("")
    parts = re.findall(_PART, spelled) if spelled else []
    if not hour and len(parts) < 2 and not (parts and cell.startswith("p")):
        return None  # 45 min is a number with a unit
    seconds = sum(float(count) * _SECONDS_IN[unit[0]] for count, unit in parts) if parts else 0
    if fraction and not second:  # 1:02.5 is minutes and seconds
        hour, minute, second = "0", hour, minute
    if sign == "-" and "day" in spelled and hour:  # Python writes -0:30 as -1 day, 23:30:00
        seconds, sign = -seconds, ""
    seconds += seconds_on(hour, minute, second, fraction, half) if hour else 0
    return -seconds if sign == "-" else seconds, not (parts or second or half)


def with_durations(numbers: Column, cells: Cells, context: Context) -> Column:
    """The column with its durations read too, in one unit with any numbers that it has."""
    texts = cells.all()
    parsed = {text: parse_duration(text) or (np.nan, False) for text in set(texts)}
    seconds, two_parts = np.array(list(map(parsed.__getitem__, texts)), float).T
    two_parts, timed = two_parts > 0, ~np.isnan(seconds)
    if not timed.any():
        return numbers
    style = context.style(CLOCKS, _shown_clock(seconds / 3600, two_parts, cells, context))
    hours = np.where(two_parts & (style == "mm:ss"), seconds / 60, seconds) / 3600
    note = f"In {cells.name}, read times such as 1:30:00 as hours: 1.5."
    if two_parts.any():
        used, other = CLOCKS[::-1] if style == "mm:ss" else CLOCKS
        note = (
            f"In {cells.name}, read times such as {texts[two_parts.argmax()].strip()} as {used}, "
            f"in hours. For {other}, use {option('kinds', cells.name, other)}."
        )
    factor = conversion("min" if numbers.unit == "m" else numbers.unit, "h") or np.nan
    if not numbers.unit:
        factor = likeliest_factor(numbers.values, hours, HOURS_IN)
    if len(numbers.known) > timed.sum():  # the numbers are the rule, and keep their unit
        values = np.where(timed, hours / factor, numbers.values)
        return replace(numbers, values=values)
    values = np.where(timed, hours, numbers.values * factor)
    unit = "h" if style else ""  # alone, 49:28 may as well be minutes
    return Column(cells.name, "number", values, unit=unit, style=style or "h:mm", notes=(note,))


def _shown_clock(hours: Floats, two_parts: Mask, cells: Cells, context: Context) -> str | None:
    """What the full times make of the others: 49:28 beside 1:05:02, or 9:30 beside 10:15:20."""
    full = hours[~two_parts & ~np.isnan(hours)]
    if context.first and context.first.unit == "h":
        full = context.first.known
    if not len(full):
        return None
    if re.search(r"(?i)[ap]\.?m", cells.text):
        return "h:mm"
    beyond_a_day = hours[two_parts].max(initial=0) > 24 >= full.max()
    return "mm:ss" if beyond_a_day or np.median(full) < _SHORT else "h:mm"
