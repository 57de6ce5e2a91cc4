"""The one error that users are meant to read, and help with the wording of messages."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches


class InputError(ValueError):
    """Bad input. The message names the cause and the remedy, and is shown without a traceback."""


def suggest(name: str, known: Iterable[str], most: int = 12) -> str:
    """A sentence that offers the known name nearest to `name`, or else lists them."""
    by_case = {option.casefold(): option for option in known}
    if nearest := get_close_matches(name.casefold(), by_case, n=1):
        return f"Did you mean {by_case[nearest[0]]!r}?"
    more = ", ..." if len(by_case) > most else ""
    return f"Choose from: {', '.join(list(by_case.values())[:most])}{more}."


def listed(names: Sequence[str], most: int) -> str:
    """The first few names, and a count of the rest.

    >>> listed(["a", "b", "c", "d"], most=2)
    'a, b and 2 more'
    """
    first = ", ".join(names[:most])
    return f"{first} and {len(names) - most:,} more" if len(names) > most else first


def counted(count: int, one: str, many: str = "") -> str:
    """As in "1 row" and "2,000 rows"."""
    return f"{count:,} {one if count == 1 else many or one + 's'}"
