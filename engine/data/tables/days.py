"""One date, in its usual spellings, as years: 2010.5 is early in July 2010.

dateutil reads the days that name their month. It is not asked about 01/02/24, where it would
choose an order and a century cell by cell, and those are the whole column's to settle.
"""

import re
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from functools import cache, lru_cache
from typing import Any, NamedTuple

from engine.data.tables.durations import CLOCK, seconds_on
from engine.data.tables.table import EPOCH, YEAR

_LANGUAGES = (
    "januar februar märz april mai juni juli august september oktober november dezember",
    "janvier février mars avril mai juin juillet août septembre octobre novembre décembre",
    "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre",
    "january february march april may june july august september october november december",
)
MONTHS = {"mrz": 3} | {
    name[:length]: month
    for names in _LANGUAGES
    for month, name in enumerate(names.split(), 1)
    for length in (3, 4, None)
}
ZONES = {"z": 0, "utc": 0, "gmt": 0, "cet": 1, "cest": 2, "est": -5, "edt": -4, "cst": -6}
ZONES |= {"cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7, "bst": 1, "jst": 9}
_TIME = re.compile(  # as `date` prints it, the year comes after the time
    rf"(?:,? +(?:at )?|t|(?<=\d{{4}}):){CLOCK} ?({'|'.join(ZONES)})? ?"
    r"(?:([-+])(\d\d?):?(\d\d)?)?(?: \([a-z ]+\))?(?=(?: \d{4})?$)"
)
_ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_PACKED = re.compile(r"([12]\d{3})(?:(\d\d)(?:(\d\d)(?:(\d\d)(\d\d)(\d\d))?)?)?")
UNORDERED = re.compile(r"(\d\d?)[-/](\d\d?)[-/](\d{4}|\d\d)")
_NUMERIC = [
    re.compile(layout)
    for layout in (
        r"(?P<y>\d{4})([-/.])(?P<m>\d\d?)\2(?P<d>\d\d?)",
        r"(?P<d>\d\d?)\. ?(?P<m>\d\d?)\. ?(?P<y>\d{4})",
        r"(?P<d>\d\d)\.(?P<m>\d\d)\.(?P<y>\d\d)",
        r"(?P<y>\d{4})年(?P<m>\d\d?)月(?P<d>\d\d?)日",
        r"(?P<y>(?:19|20)\d\d)[-/m](?P<m>\d\d)",
        r"(?P<m>\d\d?)/(?P<y>(?:19|20)\d\d)",
        r"(?P<y>\d{4})[- ]?q(?P<q>[1-4])",
        r"q(?P<q>[1-4])[-/ ](?P<y>\d{4})",
    )
]
_PLACES = {"day-first": "dmy", "month-first": "mdy", "year-first": "ymd"}
_LONGEST = 80  # characters
_EPOCH_DAY, _YEAR_SECONDS = EPOCH.toordinal(), YEAR.total_seconds()
_SERIAL_ZERO = datetime(1899, 12, 30)  # from which spreadsheets count days


class Day(NamedTuple):
    date: date
    two_digits: bool  # the year has only two, and is put in the 2000s for now


def read_date(cell: str) -> float | None:
    """One date alone, with the day or else the month first. A time without a zone is in UTC."""
    text, seconds = split_time(cell)
    day = read_day(text, "day-first") or read_day(text, "month-first")
    return day and in_years(day.date, seconds)


def is_date(cell: str) -> bool:
    return read_date(cell) is not None or read_day(cell.strip(), "year-first") is not None


def split_time(cell: str) -> tuple[str, float]:
    """The day as it is written, and the seconds since its midnight in UTC."""
    cell = cell.strip().lower()
    if _ISO_DAY.match(cell) and cell[10:11] in ("t", " "):  # the usual, and fast
        with suppress(ValueError):
            at = time.fromisoformat(cell[11:].upper())
            ahead = offset.total_seconds() if (offset := at.utcoffset()) else 0
            return cell[
                :10
            ], 3600 * at.hour + 60 * at.minute + at.second + at.microsecond / 1e6 - ahead
    if len(cell) > _LONGEST or ":" not in cell or not (match := _TIME.search(cell)):
        return cell, 0
    hour, minute, second, fraction, half, zone, sign, hours, minutes = match.groups("")
    ahead = seconds_on(hours, minutes or "0", "", "", "") if sign else 0
    ahead = 3600 * ZONES.get(zone, 0) + (-ahead if sign == "-" else ahead)
    if int(hour) > 24:
        return cell, 0
    return cell.replace(match[0], ""), seconds_on(hour, minute, second, fraction, half) - ahead


@lru_cache(maxsize=4096)
def read_day(text: str, order: str) -> Day | None:
    if len(text) > _LONGEST:
        return None
    try:
        if _ISO_DAY.fullmatch(text):
            return Day(date.fromisoformat(text), two_digits=False)
        if match := UNORDERED.fullmatch(text):
            parts = dict(zip(_PLACES[order], match.groups(), strict=True))
        elif match := next(filter(None, (layout.fullmatch(text) for layout in _NUMERIC)), None):
            parts = match.groupdict()
        else:
            return _named_day(text)
        two_digits = len(parts["y"]) < 4
        year = int(parts["y"]) + (2000 if two_digits else 0)
        month = 3 * int(parts["q"]) - 2 if "q" in parts else int(parts["m"])
        return Day(date(year, month, int(parts.get("d", 1))), two_digits)
    except (ValueError, OverflowError):  # such as 31 February
        return None


def _named_day(text: str) -> Day | None:
    """A day that names its month and gives its year."""
    # Spreadsheets write a month as Jan-24, and a day without a year as 24-Jan.
    text = re.sub(r"^([^\W\d]+)-(\d\d)$", r"1 \1 \2", text)
    words = re.findall(r"\d+|[^\W\d]+", text)
    numbers = [word for word in words if word.isdigit()]
    lengths = sorted(map(len, numbers))
    if lengths not in ([4], [1, 4], [2, 4], [1, 2], [2, 2]) or not MONTHS.keys() & words:
        return None
    year = max(reversed(numbers), key=len)
    del words[max(i for i, word in enumerate(words) if word == year)]
    day = _day_of_the_year(" ".join(words))
    two_digits = len(year) < 4
    return Day(day.replace(year=int(year) + (2000 if two_digits else 0)), two_digits)


@lru_cache(maxsize=4096)
def _day_of_the_year(words: str) -> date:
    """Without its year, since dateutil is slow and a column has few such days."""
    return _parser().parse(f"{words} 2000", datetime(2000, 1, 1)).date()


@cache
def _parser() -> Any:
    from dateutil.parser import parser, parserinfo

    months = [tuple(name for name in MONTHS if MONTHS[name] == month) for month in range(1, 13)]
    words = {"MONTHS": months, "JUMP": [*parserinfo.JUMP, "de", "er", "the"]}
    return parser(type("Languages", (parserinfo,), words)())


def from_number(cell: str) -> str:
    """A year, 20240131, a spreadsheet's serial number or a Unix time in any unit, as a date."""
    if not re.fullmatch(r" *\d{4,19}(\.\d+)? *", cell):
        return cell
    if packed := _PACKED.fullmatch(cell.strip()):
        year, month, day, *clock = packed.groups("01")
        return f"{year}-{month}-{day} {':'.join(clock) if packed[4] else '00:00'}"
    number = float(cell)
    if number < 100_000:  # days; as seconds it would be in January 1970
        return (_SERIAL_ZERO + timedelta(days=number)).isoformat()
    while number > 1e10:  # the year 2286 in seconds, so it is in a smaller unit
        number /= 1000
    return (EPOCH + timedelta(seconds=number)).isoformat()


def in_years(day: date, seconds: float) -> float:
    return EPOCH.year + ((day.toordinal() - _EPOCH_DAY) * 86_400 + seconds) / _YEAR_SECONDS
