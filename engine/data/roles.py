"""What the user says about a table's columns."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Roles:
    """Columns are named in any letter case. What is left unsaid is worked out from the table."""

    target: str | None = None
    features: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    group: str | None = None
    time: str | None = None
    task: str | None = None
    missing: str = "impute"
