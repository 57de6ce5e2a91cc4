"""The rows to report on, grouped so that they cannot leak, and what is found before any fitting."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from engine.arrays import Ints
from engine.data.dataset import Dataset, Feature
from engine.data.loading import load_table, require_classes, to_dataset
from engine.data.new_rows import NewRows, load_new_rows
from engine.data.roles import assign_roles
from engine.data.tables.table import Column, Table
from engine.data.worlds import World
from engine.errors import InputError
from engine.evaluation.findings.doubts import Doubt
from engine.evaluation.findings.finding import Finding, blamed
from engine.evaluation.findings.formula import formulas
from engine.evaluation.findings.identifiers import (
    group_codes,
    kept_together,
    likely_groups,
    repeating_identifier,
)
from engine.evaluation.findings.near_duplicates import near_duplicates
from engine.evaluation.findings.order import (
    dates,
    is_time,
    neighbours_alike,
    row_order,
    sorted_by_target,
)
from engine.evaluation.findings.second_file import overlap, shifts
from engine.evaluation.findings.sizes import sizes
from engine.evaluation.findings.synthetic import synthetic_rows
from engine.evaluation.findings.target_leakage import target_leaks, telling_rows
from engine.evaluation.findings.target_mean import target_means
from engine.labs.common.sample import some_rows
from engine.labs.report.repeats import copies_together, without_padding
from engine.labs.report.settings import Settings
from engine.threads import one_blas_thread

WORLD_ROWS = 240
FEWEST_ROWS = 4


@dataclass(frozen=True, eq=False)
class Audit:
    data: Dataset
    findings: tuple[Finding, ...]
    table: Table  # in whose terms any other table is read
    world: World | None = None
    group: str | None = None  # the column that groups the rows, whoever chose it
    new_rows: NewRows | None = None  # of the file to predict
    doubts: tuple[Doubt, ...] = ()  # each has a finding, which measuring will replace
    trusted: frozenset[str] = frozenset()


def audit(settings: Settings) -> Audit:
    world = settings.world()
    if world is None:
        with one_blas_thread():  # its many small products only wait on more
            return _audit_table(settings)
    if settings.predict or settings.trust or settings.in_order:
        raise InputError(
            f"{world.name} is a built-in world: --predict, --trust and --in-order apply to files."
        )
    data = _enough(world.sample(settings.n or WORLD_ROWS, settings.seed))
    return Audit(data, tuple(sizes(data)), load_table(settings.data), world)


def _audit_table(settings: Settings) -> Audit:
    table = load_table(settings.data, settings.hints)
    whole = to_dataset(table, settings.roles, encoded=True)
    data = _rows(whole, settings)
    assigned = assign_roles(table, settings.roles)  # to the checks, free text is unused
    rows = np.searchsorted(table.row_numbers, data.row_numbers)
    accepted = _take(table.columns_named(settings.trust), rows)
    trusted = frozenset(column.name for column in accepted)
    inputs, unused = (
        _take([column for column in columns if column.name not in trusted], rows)
        for columns in (assigned.inputs, [table.column(name) for name in assigned.left_out])
    )
    doubts, group = [], assigned.group
    # Forward in time, it is usual to predict later rows of the same people.
    if data.groups is None and data.time is None:
        known = [name for name, why in assigned.left_out.items() if why == "identifier"]
        if group := repeating_identifier([*unused, *inputs], known):
            doubts, inputs = [kept_together(data, group)], [c for c in inputs if c is not group]
            data = replace(data, groups=group_codes(group))
            # An identifier is no input: each tested row has a value that its model has never seen.
            data = data.without([group.name]) if len(data.features) > 1 else data
    data, repeats = copies_together(data, settings)
    findings = _given_away(data, inputs, unused, settings.seed)
    padding = [] if settings.repeats == "apart" else [*synthetic_rows(data, settings.seed)]
    findings += [*padding, *repeats]
    if data.time is None and group is None and not padding:
        doubts += likely_groups(data, [*unused, *inputs], blamed(findings), accepted)
        findings = [f for f in findings if f.column not in {each.column for each in doubts}]
        if settings.repeats != "apart":
            findings += near_duplicates(data.take(_first_of_groups(data)), settings.seed)
    if data.time is None and not padding:
        inputs = _innocent(inputs, findings)
        findings += (by_target := [*sorted_by_target(data, inputs)])
        # --repeats drop keeps the first of each set of copies, which makes an order of its own.
        is_made = settings.repeats == "drop" and not neighbours_alike(whole, [])
        any_order = bool(settings.any_order or by_target or is_made)
        for doubt in _order(data, inputs, unused, accepted, any_order):
            # Forward in time, groups are kept apart only on request.
            other = doubt.other if settings.group else replace(doubt.other, groups=None)
            doubts.append(replace(doubt, other=other))
    findings += [*(doubt.finding() for doubt in doubts), *sizes(data)]
    data, new = _with_dates(settings, table, data)
    if new:
        constants = [table.column(n) for n, why in assigned.left_out.items() if why == "constant"]
        time = assigned.time.name if assigned.time else None  # new rows are meant to be later
        if settings.in_order:
            time = next((doubt.column for doubt in dates(data, inputs)), None)
        findings += [*overlap(data, new.data), *shifts(data, new, constants, but=time)]
    name = group.name if group else None
    return Audit(data, tuple(findings), table, None, name, new, tuple(doubts), trusted)


def _rows(data: Dataset, settings: Settings) -> Dataset:
    if settings.in_order:
        data = replace(data, time=data.row_numbers.astype(float))
    if settings.repeats == "drop":
        data = without_padding(data, settings.seed)
    return _enough(some_rows(require_classes(data), settings.n, settings.seed))


def _given_away(
    data: Dataset, inputs: list[Column], unused: list[Column], seed: int
) -> list[Finding]:
    """Columns that hold the target. Each is blamed once, for the most telling cause."""
    found = [*target_means(data, inputs, unused)]
    rows = telling_rows(data, seed)
    some, inputs, unused = data.take(rows), _take(inputs, rows), _take(unused, rows)
    found += target_leaks(some, _innocent(inputs, found), unused)
    return [*found, *formulas(some, _innocent(inputs, found))]


def _innocent(columns: list[Column], findings: list[Finding]) -> list[Column]:
    return [column for column in columns if column.name not in blamed(findings)]


def _order(
    data: Dataset,
    inputs: list[Column],
    unused: list[Column],
    accepted: list[Column],
    any_order: bool,
) -> list[Doubt]:
    """A column of dates, or else the rows' own order. To trust one date is to trust them all."""
    if any(map(is_time, accepted)):
        return []
    if (doubts := [*dates(data, [*inputs, *unused])]) or any_order:
        return doubts
    # The rows of a group are alike anyway, so the first rows of the groups must be alike too.
    columns, first = [*inputs, *unused, *accepted], _first_of_groups(data)
    views = (data, columns), (data.take(first), _take(columns, first))
    return [row_order(data, inputs)] if all(neighbours_alike(*view) for view in views) else []


def _with_dates(settings: Settings, table: Table, data: Dataset) -> tuple[Dataset, NewRows | None]:
    """The dates of --time are an input too, unless they are ignored or the new rows lack them."""
    time = table.column(settings.time) if settings.time else None
    is_wanted = not settings.features and time not in table.columns_named(settings.ignore)
    if time and time.kind == "date" and is_wanted and data.time is not None:
        features = (*data.features, Feature(time.name, is_date=True))
        dated = replace(data, X=np.column_stack([data.X, data.time]), features=features)
        with suppress(InputError):
            return dated, _new_rows(settings, table, dated)
    return data, _new_rows(settings, table, data)


def _new_rows(settings: Settings, table: Table, data: Dataset) -> NewRows | None:
    if not settings.predict:
        return None
    hints = replace(
        settings.hints, sheet=settings.predict_sheet, header=None, skip=settings.predict_skip
    )
    try:
        new = load_new_rows(settings.predict, table, data, hints)
    except InputError as error:
        raise InputError(_about_new_rows(str(error))) from None
    return replace(new, data=replace(new.data, notes=tuple(map(_about_new_rows, new.data.notes))))


def _about_new_rows(message: str) -> str:
    """The reader's message, marked as being about the second file, and with that file's options."""
    return "With --predict: " + re.sub("--(?=skip|sheet)", "--predict-", message)


def _enough(data: Dataset) -> Dataset:
    if len(data) < FEWEST_ROWS:
        raise InputError(
            f"A report needs {FEWEST_ROWS} rows or more, to train, choose and test on; "
            f"there are {len(data)}."
        )
    return data


def _take(columns: list[Column], rows: Ints) -> list[Column]:
    if columns and np.array_equal(rows, np.arange(len(columns[0].values))):
        return columns  # with all that they have cached
    return [replace(column, values=column.values[rows]) for column in columns]


def _first_of_groups(data: Dataset) -> Ints:
    if data.groups is None:
        return np.arange(len(data))
    return np.sort(np.unique(data.groups, return_index=True)[1])
