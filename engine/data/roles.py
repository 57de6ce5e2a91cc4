"""What the user says about a table's columns, and how the rest is worked out."""

import re
from collections.abc import Container
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.data.dataset import Task
from engine.data.tables.codes import QUANTITY
from engine.data.tables.hints import Hints
from engine.data.tables.table import Column, Table
from engine.data.tables.text import name_words
from engine.errors import InputError

_THING = (
    "(row|user|customer|client|patient|passenger|student|employee|subject|participant|respondent"
    "|person|member|order|item|product|record|sample|account|invoice|ticket|serial|case|phone)"
)
_ID = re.compile(rf"phone|id .*|(.* )?(id|identifier|rownames|[gu]?uid|ssn|isbn|{_THING}id)")
_SERIAL = re.compile(rf".*{_THING} ?(no|nr|num|number|code|key)")  # if the values nearly all differ
_COUNTER_WORDS = {"no", "nr", "num", "number", "index", "idx", "row", "obs", "case", "sample"}
_QUANTITY = re.compile(rf"[a-z]\d*|({QUANTITY})s?")
_MOST_CLASSES, _ROWS_PER_CLASS = 10, 4  # for whole numbers to be read as classes
_MOST_DOUBTFUL = 30  # different whole numbers, beyond which they are plainly amounts
_NEARLY_ALL = 0.9
# The values or rows that it takes to call a column an identifier, as the evidence gets weaker.
_FEWEST_LABELS, _FEWEST_SERIALS, _FEWEST_IDS, _FEWEST_COUNTED = 6, 10, 20, 50


@dataclass(frozen=True)
class Roles(Hints):
    """Columns are named in any letter case. What is left unsaid is worked out from the table."""

    target: str | None = None
    features: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    group: str | None = None
    time: str | None = None
    task: str | None = None
    missing: str = "impute"


@dataclass(frozen=True, eq=False)
class Assignment:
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

    @property
    def problem(self) -> str | None:
        """Why the values of a column that is used cannot be trusted. A group's need only differ."""
        problems = (column.problem for column, role in self.used.items() if role != "group")
        return next(filter(None, problems), None)


def assign_roles(table: Table, roles: Roles, words: bool = False) -> Assignment:
    """Give each column its role. A column named in `features` is an input whatever it holds.

    Free text is an input only for models that read `words`.
    """
    features = set(table.columns_named(roles.features))
    ignored = set(table.columns_named(roles.ignore))
    group, time = (table.column(name) if name else None for name in (roles.group, roles.time))
    taken = {group, time, *ignored}
    free = [column for column in table.columns if column not in taken]
    target = table.column(roles.target) if roles.target else _default_target(free, features)
    others: dict[str, Container[Column | None]]
    others = {"features": features, "ignore": ignored, "group": {group}, "time": {time}}
    for flag, columns in others.items():
        if target in columns:
            raise InputError(
                f"{target.name!r} is the target, so it cannot also be in --{flag}. "
                "Take it out, or choose another --target."
            )
    if features:
        inputs, left_out = [c for c in table.columns if c in features and c not in ignored], {}
    else:
        free.remove(target)
        reasons = {c.name: _why_useless(c, table, alone=len(free) == 1) for c in free}
        allowed = "free text" if words else None
        left_out = {name: why for name, why in reasons.items() if why and why != allowed}
        inputs = [column for column in free if column.name not in left_out]
    return Assignment(target, tuple(inputs), group, time, left_out)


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
    if not target.whole or count > _MOST_DOUBTFUL or len(target.known) < 2 * count:
        return "regression", []
    holds = f"{target.name} holds {count} different whole numbers"
    if count <= _MOST_CLASSES and len(target.known) >= _ROWS_PER_CLASS * count:
        return "classification", [f"{holds}, read as classes; --task regression reads amounts."]
    return "regression", [f"{holds}, read as amounts; --task classification reads classes."]


def _default_target(free: list[Column], features: set[Column]) -> Column:
    if not free:
        raise InputError("No column is left to be the target. Name one with --target.")
    unnamed = [column for column in free if column not in features and column.marked != "ignored"]
    return ([column for column in unnamed if column.marked == "target"] or unnamed or free)[-1]


def _why_useless(column: Column, table: Table, alone: bool) -> str | None:
    """Why a column is no use as an input."""
    if column.marked == "ignored":
        return "as the file says"
    if column.problem:  # dates are seldom worth stopping for
        return "ambiguous" if column.kind == "date" and not alone else None
    if column.missing.all():
        return "empty"
    if column.stated and column.kind == "text":
        return "free text"
    if column.declared or column.stated:  # someone said what it is, so it is meant to be used
        return None
    if not column.varies and len(table) > 1:
        return "constant"
    if column.levels and (
        column.kind == "text" or len(column.levels) == len(table) >= _FEWEST_LABELS
    ):
        if sum(" " in level for level in column.levels) > len(column.levels) / 2:
            return "free text"
        return "identifier" if column.distinct == len(column.known) else "seldom repeats"
    return "identifier" if not alone and _numbers_rows(column, table) else None


def _numbers_rows(column: Column, table: Table) -> bool:
    """Whether a column says which row this is. Being sorted or evenly spaced is not enough."""
    words = name_words(column.name) or ["no"]
    if not (column.whole or column.kind == "category"):
        return False
    name, known = " ".join(words), column.known
    if _ID.fullmatch(name):
        return column.distinct >= min(len(known), _FEWEST_IDS)
    if not column.whole or column.distinct < _NEARLY_ALL * len(known):
        return False
    many = len(known) >= _FEWEST_COUNTED
    counts = known.min() in (0, 1) and np.ptp(known) + 1 == column.distinct
    if not table.named:  # prices are as long as serial numbers, but round
        serial = np.median(known) >= 100_000 and np.median(known % 10) > 0
        return many and column is table.columns[0] and bool(counts or serial)
    packed = np.ptp(known) < 2 * column.distinct  # as storeid is, and unpaid is not
    if len(known) >= _FEWEST_SERIALS and (
        _SERIAL.fullmatch(name) or (name.endswith("id") and packed)
    ):
        return True
    quantity = any(map(_QUANTITY.fullmatch, words))
    return bool(counts) and (words[-1] in _COUNTER_WORDS or (many and not quantity))
