"""One thing that the owner of a table should know, and what to do about it."""

import shlex
from dataclasses import dataclass


@dataclass(frozen=True)
class Finding:
    kind: str
    column: str | None
    message: str  # the evidence, then the remedy
    suspect: bool = False  # whether it may make the estimate look better than it is


def option(flag: str, column: str) -> str:
    """The option as it would be typed in a shell."""
    return f"--{flag} {shlex.quote(column)}"
