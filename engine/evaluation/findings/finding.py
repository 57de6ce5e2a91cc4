"""One thing that the owner of a table should know, and what to do about it."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from engine.errors import listed

_MOST_NAMED = 3


@dataclass(frozen=True)
class Finding:
    kind: str
    column: str | None
    message: str  # the evidence, then the remedy
    suspect: bool = False  # whether it may make the estimate look better than it is
    cause: str = ""  # of a suspicion, in a few words
    # Changes to the settings, by flag: those that remove the cause, and those that accept it.
    remedy: Mapping[str, Any] = field(default_factory=dict)
    waiver: Mapping[str, Any] = field(default_factory=dict)


def option(flag: str, column: str) -> str:
    """The option as it would be typed in a shell."""
    return f"--{flag} {shlex.quote(column)}"


def named(columns: Sequence[str]) -> str:
    """As in "a, b and c"."""
    if not 1 < len(columns) <= _MOST_NAMED:
        return listed(columns, _MOST_NAMED)
    return f"{', '.join(columns[:-1])} and {columns[-1]}"


def leaking(kind: str, columns: Sequence[str], evidence: str) -> Finding:
    """About columns that should be left out, unless they are known in advance."""
    ignore, trust = (option(flag, ",".join(columns)) for flag in ("ignore", "trust"))
    they = "it is" if len(columns) == 1 else "they are"
    message = (
        f"{evidence} If {they} not known before the target is, use {ignore}; if {they}, {trust}."
    )
    names = tuple(columns)
    return Finding(kind, names[0], message, True, named(names), {"ignore": names}, {"trust": names})


def blamed(findings: Sequence[Finding]) -> tuple[str, ...]:
    """The columns that should be left out."""
    return tuple(name for finding in findings for name in finding.remedy.get("ignore", ()))
