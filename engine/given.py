"""Objects that Python passes where the command line would pass a name."""

import os
from typing import Any


class Given(str):
    """A name, such as "data frame", that carries what it names. Settings stay plain text."""

    value: Any

    def __new__(cls, name: str, value: Any = None) -> "Given":
        self = super().__new__(cls, name)
        self.value = value
        return self

    # Two frames have one name, and no cache may take one for the other.
    def __eq__(self, other: object) -> bool:
        return self is other

    def __ne__(self, other: object) -> bool:
        return self is not other

    def __hash__(self) -> int:
        return id(self)


def name_of(thing: Any, name: str) -> str:
    """Text or a path as it is, and anything else under this name."""
    if isinstance(thing, str | os.PathLike):
        return os.fspath(thing)
    return Given(name, thing)
