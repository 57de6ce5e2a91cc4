"""Digits that are codes and not amounts: postcodes, 00101, and very long identifiers."""

import re

import numpy as np

from engine.data.tables.grid import Cells
from engine.data.tables.table import Column
from engine.data.tables.text import is_named

QUANTITY = (
    "time|year|month|week|day|hour|minute|second|age|step|epoch|period|size|dose|rank|temp"
    "|temperature|speed|distance|depth|length|height|weight|price|level|score|percent"
)
_AMOUNT = f"{QUANTITY}|amount|salary|income|cost|count|quantity|qty|total|balance"
_CODE = "id|key|.*code|zip|fips|tract"
_POSTCODE = re.compile(r"(?i)(.*[\W_])?(zip|plz|(zip|post|postal|pin)[\W_]?code)")
_EXACT = 2**53  # up to here a float tells whole numbers apart
_NANOSECONDS = (1e17, 4.2e18)  # Unix times from 1973 to 2103
_MOST_CODES = 64  # in a list of codes, as against amounts that happen to repeat
_MONTHS = 12  # a longer run of wider numbers, such as days of the year, counts something


def are_codes(cells: Cells, column: Column) -> bool:
    if column.kind != "number" or "." in cells.text or ":" in cells.text:
        return False
    known = column.known
    if known.max() >= _EXACT and not re.search(
        r"[^\d\s]", "".join(cells.counted_where(~column.missing))
    ):
        times = _NANOSECONDS[0] <= np.median(known) <= _NANOSECONDS[1]
        return is_named(cells.name, _CODE) or not (times or is_named(cells.name, _AMOUNT))
    if _POSTCODE.fullmatch(cells.name) and np.median(known) >= 1000:
        return True
    if known.min() < 0 or not (padded := re.search(r"\n *+(0\d+) *\n", f"\n{cells.text}\n")):
        return False
    if is_named(cells.name, _CODE) or is_named(cells.name, _AMOUNT):
        return is_named(cells.name, _CODE)
    distinct, width = np.unique(known).astype(np.int64), len(padded[1])
    if len(distinct) > min(_MOST_CODES, len(known) / 2):  # small amounts are padded too
        return width >= 5 and bool(np.median(known) >= 1000)
    # Months, hours and counts go in even steps, and skip few of them. Codes need not.
    gaps = np.diff(distinct)
    in_steps = len(gaps) > 0 and np.median(gaps) <= 2 * np.gcd.reduce(gaps)
    return not (in_steps and (width == 2 or len(distinct) > _MONTHS))
