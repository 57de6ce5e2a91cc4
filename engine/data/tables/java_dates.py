"""Dates in the patterns of Java's SimpleDateFormat, which ARFF files use."""

import re
from datetime import date, datetime, timedelta
from functools import cache
from itertools import zip_longest

from engine.data.tables.days import MONTHS, ZONES

_FIELD = re.compile(r"'(?:''|[^'])*'|([A-Za-z])\1*|.")
_NUMERIC = "yYMLwWDdFuHkKhmsS"
_ZONE = r"[a-z]{0,5}(?:[-+]\d\d?(?::?\d\d)?)?"
_WORDS = {"G": "ad|bc", "E": "[a-z]+", "a": "[ap]m", "z": _ZONE, "Z": _ZONE, "X": _ZONE}
_WEEKDAYS = ["sun", "mon", "tue", "wed", "thu", "fri", "sat"]  # as Java counts them in English


@cache
def compile_pattern(pattern: str) -> re.Pattern[str]:
    """An expression with a group for each letter. Raises ValueError if Java lacks a letter."""
    fields = [match[0] for match in _FIELD.finditer(pattern)]
    parts, seen = [], set()
    for field, following in zip_longest(fields, fields[1:], fillvalue=" "):
        letter = field[0].replace("L", "M")
        if not (letter.isascii() and letter.isalpha()):
            literal = field[1:-1].replace("''", "'") or "'" if letter == "'" else field
            parts.append(re.escape(literal))
            continue
        if letter == "M" and len(field) > 2:
            form = "[a-z]+"
        elif letter in _NUMERIC:  # the width counts only where no separator follows
            form = rf"\d{{{len(field)}}}" if following[0] in _NUMERIC else r"\d{1,9}+"
        elif not (form := _WORDS.get(letter, "")):
            raise ValueError(f"a date pattern cannot have the letter {letter}.")
        parts.append(f" *(?:{form})" if letter in seen else f" *(?P<{letter}>{form})")
        seen.add(letter)
    return re.compile("".join(parts), re.IGNORECASE)


def respelled(cell: str, pattern: str) -> str | None:
    """The date as the reader of any file takes it. As in Java, what follows it is ignored."""
    if not (match := compile_pattern(pattern).match(cell.lower())):
        return None
    parts = match.groupdict()
    number = {letter: int(text) for letter, text in parts.items() if text.isdigit()}
    two_digits = len(parts.get("y") or parts.get("Y", "")) == 2
    try:
        year = number.get("y", number.get("Y", 1970)) + (2000 if two_digits else 0)
        day = _day(year, parts, number)
        hour = number.get("h", number.get("K", 0)) % 12 + (12 if parts.get("a") == "pm" else 0)
        hour = number.get("H", number["k"] % 24 if "k" in number else hour)
        time = (hour, number.get("m", 0), number.get("s", 0), 1000 * number.get("S", 0))
        moment = datetime(day.year, day.month, day.day, *time)
    except (ValueError, OverflowError, KeyError):
        return None
    zone = parts.get("z") or parts.get("Z") or parts.get("X", "")
    zone = zone if zone in ZONES else zone.lstrip("abcdefghijklmnopqrstuvwxyz")
    written = (
        f"{moment:%d.%m.%y}" if two_digits else day.isoformat()
    )  # the column picks the century
    return f"{written} {moment.time()}{zone}"


def _day(year: int, parts: dict[str, str], number: dict[str, int]) -> date:
    if "D" in number:
        return date(year, 1, 1) + timedelta(number["D"] - 1)
    month = number["M"] if "M" in number else MONTHS[parts.get("M", "jan")]
    week = number.get("w") or number.get("W") or number.get("F")
    if "d" in number or not week:
        return date(year, month, number.get("d", 1))
    first = date(year, 1 if "w" in number else month, 1)
    weekday = number["u"] % 7 if "u" in number else _WEEKDAYS.index(parts.get("E", "sun")[:3])
    ahead = weekday - first.isoweekday() % 7  # a week begins on Sunday
    return first + timedelta(7 * (week - 1) + (ahead % 7 if "F" in number else ahead))
