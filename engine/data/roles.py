"""What the user says about a table's columns, and how the rest is worked out."""

import re
from collections.abc import Container
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.data.dataset import Task
from engine.data.tables.table import Column, Table
from engine.errors import InputError

_THING = (
    "(row|user|customer|client|patient|passenger|student|employee|subject|participant|respondent"
    "|person|member|order|item|product|record|sample|account|invoice|ticket|serial|case|phone)"
)
_ID = re.compile(rf"phone|id .*|(.* )?(id|identifier|rownames|[gu]?uid|ssn|isbn|{_THING}id)")
_SERIAL = re.compile(rf".*{_THING} ?(no|nr|num|number|code|key)")  # if the values nearly all differ
_COUNTER_WORDS = {"no", "nr", "num", "number", "index", "idx", "row", "obs", "case", "sample"}
_QUANTITY = re.compile(
    r"[a-z]\d*|(time|year|month|week|day|hour|minute|second|age|step|epoch|period|size|dose|rank"
    r"|temp|temperature|speed|distance|depth|length|height|weight|price|level|score|percent)s?"
)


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


@dataclass(frozen=True, eq=False)
class Casting:
    """The role of each column of one table."""

    target: Column
    inputs: tuple[Column, ...]
    group: Column | None
    time: Column | None
    left_out: dict[str, str]  # column name -> why, for those that the user did not exclude

    @cached_property
    def used(self) -> dict[Column, str]:
        """Each column that is used, and as what."""
        special = [(self.group, "group"), (self.time, "time"), (self.target, "target")]
        return dict.fromkeys(self.inputs, "input") | {c: role for c, role in special if c}

    def role(self, column: Column) -> str:
        return self.used.get(column, "ignored")


def cast(table: Table, roles: Roles) -> Casting:
    """Give each column its role. A column named in `features` is an input whatever it holds."""
    features = set(table.columns_named(roles.features))
    ignored = set(table.columns_named(roles.ignore))
    group, time = (table.column(name) if name else None for name in (roles.group, roles.time))
    taken = {group, time, *ignored}
    free = [column for column in table.columns if column not in taken]
    target = table.column(roles.target) if roles.target else _last(free, features)
    others: dict[str, Container[Column | None]]
    others = {"features": features, "ignore": ignored, "group": {group}, "time": {time}}
    for flag, columns in others.items():
        if target in columns:
            raise InputError(
                f"{target.name!r} is the target, so it cannot also be in --{flag}. "
                "Take it out, or choose another --target."
            )
    if features:
        inputs, flaws = [c for c in table.columns if c in features and c not in ignored], {}
    else:
        free.remove(target)
        flaws = {c.name: flaw for c in free if (flaw := _flaw(c, table, alone=len(free) == 1))}
        inputs = [column for column in free if column.name not in flaws]
    return _checked(Casting(target, tuple(inputs), group, time, flaws))


def choose_task(target: Column, asked: str | None) -> tuple[Task, list[str]]:
    """The task, and a note if it could as well have been the other."""
    if asked == "regression" and target.levels:
        raise InputError(
            f"Regression needs numbers, but {target.name!r} holds labels such as "
            f"{target.levels[0]!r}. Use --task classification, or choose another --target."
        )
    if asked:
        return "regression" if asked == "regression" else "classification", []
    count = target.distinct
    if target.levels is not None or (count <= 2 and target.whole):
        return "classification", []
    if not target.whole or count > 30 or len(target.known) < 2 * count:
        return "regression", []
    holds = f"{target.name} holds {count} different whole numbers"
    if count <= 10 and len(target.known) >= 4 * count:
        return "classification", [f"{holds}, read as classes; --task regression reads amounts."]
    return "regression", [f"{holds}, read as amounts; --task classification reads classes."]


def _checked(casting: Casting) -> Casting:
    for column, role in casting.used.items():
        if column.doubt and role != "group":
            instead = (
                "leave it out with --ignore" if role == "input" else f"choose another --{role}"
            )
            raise InputError(f"{column.doubt}, or {instead}.")
    if (time := casting.time) and time.levels and not time.declared:
        raise InputError(
            f"--time needs numbers or dates, but {time.name!r} holds labels such as "
            f"{time.levels[0]!r}. Write dates as 2024-01-31, or choose another column."
        )
    return casting


def _last(free: list[Column], features: set[Column]) -> Column:
    if not free:
        raise InputError("No column is left to be the target. Name one with --target.")
    return ([column for column in free if column not in features] or free)[-1]


def _flaw(column: Column, table: Table, alone: bool) -> str | None:
    """Why a column is no use as an input."""
    if column.missing.all():
        return "empty"
    if column.declared:  # someone listed its values, so it is meant as a category
        return None
    if column.doubt and column.kind == "date" and not alone:  # seldom worth stopping for
        return "ambiguous"
    if not column.varies and len(table) > 1:
        return "constant"
    if column.levels and (column.kind == "text" or len(column.levels) == len(table) > 5):
        if sum(" " in level for level in column.levels) > len(column.levels) / 2:
            return "free text"
        return "identifier" if column.distinct == len(column.known) else "seldom repeats"
    return "identifier" if not alone and _numbers_rows(column, table) else None


def name_words(name: str) -> list[str]:
    """The words of patientId, patient_id or "Patient ID", in lower case."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", " ", name).casefold().split()


def _numbers_rows(column: Column, table: Table) -> bool:
    """Whether a column says which row this is. Being sorted or evenly spaced is not enough."""
    words = name_words(column.name) or ["no"]
    if not (column.whole or column.kind == "category"):
        return False
    name, known = " ".join(words), column.known
    if _ID.fullmatch(name):
        return column.distinct >= min(len(known), 20)
    if not column.whole or column.distinct < 0.9 * len(known):
        return False
    many = len(known) >= 50
    counts = known.min() in (0, 1) and np.ptp(known) + 1 == column.distinct
    if not table.named:  # prices are as long as serial numbers, but round
        serial = np.median(known) >= 100_000 and np.median(known % 10) > 0
        return many and column is table.columns[0] and bool(counts or serial)
    packed = np.ptp(known) < 2 * column.distinct  # as storeid is, and unpaid is not
    if len(known) >= 10 and (_SERIAL.fullmatch(name) or (name.endswith("id") and packed)):
        return True
    quantity = any(map(_QUANTITY.fullmatch, words))
    return bool(counts) and (words[-1] in _COUNTER_WORDS or (many and not quantity))
