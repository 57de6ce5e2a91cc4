"""Dates in their usual spellings, as years: 2010.5 is early in July 2010. Times, as hours."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta

_EPOCH, _YEAR = datetime(1970, 1, 1, tzinfo=UTC), timedelta(days=365.2425)
_NAMES = (
    "januar februar märz april mai juni juli august september oktober november dezember",
    "janvier février mars avril mai juin juillet août septembre octobre novembre décembre",
    "january february march april may june july august september october november december",
)
_MONTHS = {"mrz": 3} | {
    name[:n]: i for names in _NAMES for i, name in enumerate(names.split(), 1) for n in (3, 4, 9)
}
_ZONES = {"z": 0, "utc": 0, "gmt": 0, "cet": 1, "cest": 2, "est": -5, "edt": -4, "cst": -6}
_ZONES |= {"cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7, "bst": 1, "jst": 9}
_TIME = r"(\d\d?):([0-5]\d)(?::(\d\d(?:\.\d+)?))? ?(?:([ap])\.?m\.?)?"
_TIME_ALONE = re.compile(_TIME)
_CLOCK = re.compile(  # as `date` prints it, the year comes after the time
    rf"(?:,? +(?:at )?|t){_TIME} ?({'|'.join(_ZONES)})?"
    r"(?:([-+])(\d\d?):?(\d\d)?)?(?=(?: \d{4})?$)"
)
_WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? ")
_DAY, _YEARS, _GAP = r"(?P<d>\d\d?)(?:st|nd|rd|th)?", r"(?P<y>\d{4}|\d\d)", r"[-/., ]{1,2}"
_MONTH = r"(?P<m>[a-zäéû]{3,9})"
_EITHER_WAY = re.compile(rf"(?P<d>\d\d?)([-/])(?P<m>\d\d?)\2{_YEARS}")
_LAYOUTS = [
    re.compile(layout)
    for layout in (
        r"(?P<y>\d{4})([-/.])(?P<m>\d\d?|[a-z]{3})\2(?P<d>\d\d?)",
        r"(?P<d>\d\d?)\. ?(?P<m>\d\d?)\. ?(?P<y>\d{4})",
        r"(?P<d>\d\d)\.(?P<m>\d\d)\.(?P<y>\d\d)",
        rf"{_DAY}(?: of |{_GAP})?{_MONTH}(?:{_GAP})?{_YEARS}",
        rf"{_MONTH}{_GAP}{_DAY}{_GAP}{_YEARS}",
        rf"{_MONTH}{_GAP}(?P<y>\d{{4}})",
        rf"{_MONTH}-(?P<y>\d\d)",  # spreadsheets write a month as Jan-24, and a day as 24-Jan
        r"(?P<y>\d{4})年(?P<m>\d\d?)月(?P<d>\d\d?)日",
        r"(?P<y>(?:19|20)\d\d)[-/](?P<m>\d\d)",
        r"(?P<m>\d\d?)/(?P<y>(?:19|20)\d\d)",
        r"(?P<y>\d{4})[- ]?q(?P<q>[1-4])",
        r"q(?P<q>[1-4])[-/ ](?P<y>\d{4})",
    )
]


def read_date(cell: str, day_first: bool = True) -> float | None:
    """The date in years, or None if the cell is no date. A time without a zone counts as UTC."""
    cell = cell.strip()
    try:
        iso = cell[4:5] == cell[7:8] == "-" and cell[10:11] in "T "
        moment = datetime.fromisoformat(cell) if iso and cell[5].isdigit() else None
    except ValueError:
        moment = None
    try:
        moment = moment or _spelled(cell.lower(), day_first)
    except (ValueError, OverflowError):  # such as 31 February
        return None
    if moment is None:
        return None
    return 1970 + (moment.replace(tzinfo=moment.tzinfo or UTC) - _EPOCH) / _YEAR


def is_date(cell: str) -> bool:
    return read_date(cell) is not None or read_date(cell, day_first=False) is not None


def read_time(cell: str) -> float | None:
    """A time without a date, such as 9:30, in hours."""
    match = _TIME_ALONE.fullmatch(cell.strip().lower()) if ":" in cell else None
    return match and _hours(*match.groups("0"))


def unordered(cells: Iterable[str]) -> dict[str, tuple[int, int, int]]:
    """The cells such as 01/02/2024 that the order of day and month changes, with their parts."""
    matches = (_EITHER_WAY.match(cell.strip()) for cell in cells)
    return {m.string: (int(m["d"]), int(m["m"]), int(m["y"])) for m in matches if m}


def day_comes_first(cells: Iterable[str]) -> bool | None:
    """The order that the cells themselves show, if they show one."""
    parts = unordered(cells).values()
    lead = sum((first > 12) - (second > 12) for first, second, _ in parts)
    if lead:
        return lead > 0
    firsts, seconds, years = ({part[i] for part in parts} for i in range(3))
    if len(years) > 1 and {1} in (firsts, seconds) and len(firsts | seconds) > 3:
        return firsts == {1}  # the first of each month, year after year
    return None


def against_order(cells: Iterable[str], day_first: bool) -> list[str]:
    """The cells that are dates only in the other order."""
    return [cell for cell, parts in unordered(cells).items() if parts[day_first] > 12]


def show_date(years: float) -> str:
    moment = _EPOCH + timedelta(seconds=round((years - 1970) * _YEAR.total_seconds()))
    return moment.replace(tzinfo=None).isoformat(" ").removesuffix(" 00:00:00")


def _spelled(cell: str, day_first: bool) -> datetime | None:
    if len(cell) > 60:
        return None
    clock = _CLOCK.search(cell)
    cell = _WEEKDAY.sub("", cell.replace(clock[0], "") if clock else cell)
    if match := _EITHER_WAY.fullmatch(cell):
        parts = match.groupdict() | ({} if day_first else {"d": match["m"], "m": match["d"]})
    elif match := next(filter(None, (layout.fullmatch(cell) for layout in _LAYOUTS)), None):
        parts = match.groupdict()
    else:
        return None
    year = int(parts["y"])
    if len(parts["y"]) == 2:
        year += 1900 if year >= 69 else 2000
    month = 3 * int(parts["q"]) - 2 if "q" in parts else _MONTHS.get(parts["m"]) or int(parts["m"])
    return datetime(year, month, int(parts.get("d", 1))) + _since_midnight(clock)


def _since_midnight(clock: re.Match[str] | None) -> timedelta:
    if clock is None:
        return timedelta()
    *time, zone, sign, zone_hours, zone_minutes = clock.groups("0")
    ahead = _ZONES.get(zone, 0) + _hours(zone_hours, zone_minutes) * (-1 if sign == "-" else 1)
    return timedelta(hours=_hours(*time) - ahead)


def _hours(hour: str, minute: str, second: str = "0", half: str = "0") -> float:
    whole = int(hour) if half == "0" else int(hour) % 12 + 12 * (half == "p")
    return whole + int(minute) / 60 + float(second) / 3600
