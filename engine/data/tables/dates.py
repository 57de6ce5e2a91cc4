"""Dates in their usual spellings, as years: 2010.5 is early in July 2010."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta

_EPOCH, _YEAR = datetime(1970, 1, 1, tzinfo=UTC), timedelta(days=365.2425)
_NAMES = "january february march april may june july august september october november december"
_MONTHS = {name[:n]: i for i, name in enumerate(_NAMES.split(), 1) for n in (3, 4, 9)}
_CLOCK = re.compile(
    r"(?:,? +(?:at )?|t)(\d\d?):(\d\d)(?::(\d\d(?:\.\d+)?))? ?(?:([ap])\.?m\.?)? ?"
    r"(?:z|utc|gmt)?(?:([-+])(\d\d):?(\d\d)?)?$"
)
_WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? ")
_DAY, _YEARS, _GAP = r"(?P<d>\d\d?)(?:st|nd|rd|th)?", r"(?P<y>\d{4}|\d\d)", r"[-/., ]{1,2}"
_EITHER_WAY = re.compile(rf"(?P<d>\d\d?)([-/])(?P<m>\d\d?)\2{_YEARS}")
_LAYOUTS = [
    re.compile(layout)
    for layout in (
        r"(?P<y>\d{4})([-/.])(?P<m>\d\d?|[a-z]{3})\2(?P<d>\d\d?)",
        r"(?P<d>\d\d?)\. ?(?P<m>\d\d?)\. ?(?P<y>\d{4})",
        r"(?P<d>\d\d)\.(?P<m>\d\d)\.(?P<y>\d\d)",
        rf"{_DAY}(?: of |{_GAP})?(?P<m>[a-z]{{3,9}})(?:{_GAP})?{_YEARS}",
        rf"(?P<m>[a-z]{{3,9}}){_GAP}{_DAY}{_GAP}{_YEARS}",
        rf"(?P<m>[a-z]{{3,9}}){_GAP}(?P<y>\d{{4}})",
        r"(?P<y>(?:19|20)\d\d)[-/](?P<m>\d\d)",
        r"(?P<m>\d\d?)/(?P<y>(?:19|20)\d\d)",
        r"(?P<y>\d{4})[- ]?q(?P<q>[1-4])",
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
    return moment and 1970 + (moment.replace(tzinfo=moment.tzinfo or UTC) - _EPOCH) / _YEAR


def is_date(cell: str) -> bool:
    return read_date(cell) is not None or read_date(cell, day_first=False) is not None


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


def show_date(years: float) -> str:
    moment = _EPOCH + timedelta(seconds=round((years - 1970) * _YEAR.total_seconds()))
    return moment.replace(tzinfo=None).isoformat(" ").removesuffix(" 00:00:00")


def _spelled(cell: str, day_first: bool) -> datetime | None:
    if len(cell) > 60:
        return None
    clock = _CLOCK.search(cell)
    cell = _WEEKDAY.sub("", cell[: clock.start()] if clock else cell)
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
    hour, minute, second, half, sign, zone_hours, zone_minutes = clock.groups("0")
    hours = int(hour) if half == "0" else int(hour) % 12 + 12 * (half == "p")
    zone = timedelta(hours=int(zone_hours), minutes=int(zone_minutes)) * (-1 if sign == "-" else 1)
    return timedelta(hours=hours, minutes=int(minute), seconds=float(second)) - zone
