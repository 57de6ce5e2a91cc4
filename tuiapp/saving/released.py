"""Format 1 of saved state and of lessons holds only what differs from the defaults of its day."""

from collections.abc import Mapping
from typing import Any

# The defaults that have changed since: the lab, the data if that matters, and the old values.
_DEFAULTS: tuple[tuple[str, str | None, dict[str, str]], ...] = (
    ("select", None, {"view": "map", "no-products": "true", "by-error": "true"}),
    ("regularize", None, {"no-products": "true", "by-error": "true"}),
    ("concepts", None, {"lambda": "0", "rate": "0.1"}),
    ("tree", None, {"pruning": "pessimistic"}),
    ("regularize", "xor", {"degree": "5"}),
)
_FIRST_PAGES = {"concepts": "Bars"}


def with_old_defaults(lab: str, settings: Mapping[str, Any]) -> dict[str, Any]:
    """The settings, which are named by flag, after those that they then left unsaid."""
    data = str(settings.get("data", "")).casefold()
    old: dict[str, Any] = {}
    for its_lab, its_data, values in _DEFAULTS:
        if its_lab == lab and its_data in (None, data):
            old |= values
    return old | dict(settings)


def with_old_page(lab: str, place: str) -> str:
    """A place that names no page meant the lab's first."""
    return place if place.partition(",")[0].strip() else _FIRST_PAGES.get(lab, "") + place
