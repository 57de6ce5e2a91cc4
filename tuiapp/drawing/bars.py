"""Small bars, for use inside a line."""

import math
from collections.abc import Iterable

from tuiapp.drawing.text import Span


def bar(share: float, width: int, ink: str = "") -> Span:
    """`width` cells, filled from the left to a share between 0 and 1."""
    filled = round(_clipped(share) * width)
    # The blocks stop short of the line above, so that a stack of bars is not one slab.
    return Span(("▆" * filled or ("▏" if share > 0 and width > 0 else "")).ljust(width), ink)


def sparkline(shares: Iterable[float], ink: str = "") -> Span:
    """One cell for each share between 0 and 1. Only zero is blank."""
    return Span("".join(" ▁▂▃▄▅▆▇█"[math.ceil(_clipped(share) * 8)] for share in shares), ink)


def tenths(share: float) -> str:
    """One digit for a share between 0 and 1, where there is no room for a bar."""
    return str(min(int(_clipped(share) * 10), 9))


def _clipped(share: float) -> float:
    return min(share, 1) if share > 0 else 0  # NaN too
