"""The rows to report on, grouped so that they cannot leak, and what is found before any fitting."""

import re
from collections.abc import Iterator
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
from engine.evaluation.findings.duplicates import copied_rows, equal_rows
from engine.evaluation.findings.finding import Finding, option
from engine.evaluation.findings.identifiers import (
    group_codes,
    likely_groups,
    merged,
    repeating_identifier,
)
from engine.evaluation.findings.near_duplicates import near_duplicates
from engine.evaluation.findings.order import dates, sorted_rows
from engine.evaluation.findings.second_file import overlap, shifts
from engine.evaluation.findings.sizes import sizes
from engine.evaluation.findings.target_leakage import target_leaks
from engine.labs.common.sample import some_rows
from engine.labs.report.settings import Settings

WORLD_ROWS = 240
FEWEST_ROWS = 4
FEWEST_GROUPS = 3


@dataclass(frozen=True, eq=False)
class Audit:
    data: Dataset
    findings: tuple[Finding, ...]
    table: Table  # in whose terms any other table is read
    world: World | None = None
    group: str | None = None  # the column that groups the rows, whoever chose it
    new_rows: NewRows | None = None  # of the file to predict


def audit(settings: Settings) -> Audit:
    world = settings.world()
    if world is None:
        return _audit_table(settings)
    if settings.predict or settings.trust:
        raise InputError(f"{world.name} is a built-in world: --predict and --trust apply to files.")
    data = _enough(world.sample(settings.n or WORLD_ROWS, settings.seed))
    return Audit(data, tuple(sizes(data)), load_table(settings.data), world)


def _audit_table(settings: Settings) -> Audit:
    table = load_table(settings.data, settings.hints)
    data = require_classes(to_dataset(table, settings.roles, encoded=True))
    data = _enough(some_rows(data, settings.n, settings.seed))
    assigned = assign_roles(table, settings.roles)  # to the checks, free text is unused
    trusted = {table.column(name).name for name in settings.trust}
    rows = np.searchsorted(table.row_numbers, data.row_numbers)
    inputs, unused = (
        [_take(column, rows) for column in columns if column.name not in trusted]
        for columns in (assigned.inputs, [table.column(name) for name in assigned.left_out])
    )
    findings, group = [], assigned.group
    # Forward in time, it is usual to predict later rows of the same people.
    if data.groups is None and data.time is None:
        known = [name for name, why in assigned.left_out.items() if why == "identifier"]
        if group := repeating_identifier([*unused, *inputs], known):
            data, finding = _grouped_by(data, group)
            findings, inputs = [finding], [column for column in inputs if column is not group]
    data, repeats = _copies_together(data, settings)
    findings += [*target_leaks(data, inputs, unused, settings.seed), *repeats]
    if data.time is None:
        findings += _order_and_groups(data, inputs, unused, group is None, settings.seed)
    explained = any(each.suspect and each.kind in ("group", "date") for each in findings)
    if data.time is None and group is None and not explained and settings.repeats != "apart":
        findings += near_duplicates(_one_of_each_group(data)[0], settings.seed)
    findings += sizes(data)
    data, new = _with_dates(settings, table, data)
    if new:
        constants = [table.column(n) for n, why in assigned.left_out.items() if why == "constant"]
        time = assigned.time.name if assigned.time else None  # new rows are meant to be later
        moved = shifts(data, new, constants, but=time)
        findings += [*overlap(data, new.data), *moved]
    return Audit(data, tuple(findings), table, None, group.name if group else None, new)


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


def _take(column: Column, rows: Ints) -> Column:
    """`rows` are in rising order, so as many as the column has are all of them."""
    return (
        column if len(rows) == len(column.values) else replace(column, values=column.values[rows])
    )


def _grouped_by(data: Dataset, column: Column) -> tuple[Dataset, Finding]:
    """An identifier is no input: each tested row has a value that its model has never seen."""
    if len(data.features) > 1:
        data = data.without([column.name])
    message = (
        f"{column.name!r} is an identifier that repeats: {column.distinct:,} values in "
        f"{len(data):,} rows. Rows that share one were kept in one fold, as "
        f"{option('group', column.name)} does, so the estimate is for values not seen before. If "
        f"new rows will have the same ones, use {option('trust', column.name)}."
    )
    return replace(data, groups=group_codes(column)), Finding("group", column.name, message)


def _copies_together(data: Dataset, settings: Settings) -> tuple[Dataset, list[Finding]]:
    together = settings.repeats == "together"
    copies = equal_rows(data.X) if together else copied_rows(data, settings.seed)
    if copies is None or not (count := len(data) - copies.max() - 1):
        return data, []
    groups = copies if data.groups is None else merged(data.groups, copies)
    evidence = f"{count:,} of {len(data):,} rows repeat the inputs of an earlier row"
    evidence += "." if together else ", more than the columns' variety explains."
    if settings.repeats == "apart" or groups.max() + 1 < FEWEST_GROUPS:
        why = (
            "leave out --repeats apart"
            if settings.repeats == "apart"
            else "remove them, since keeping them together would leave too few groups"
        )
        message = f"{evidence} A model may be tested on copies of its own training rows: {why}."
        return data, [Finding("duplicates", None, message, suspect=20 * count >= len(data))]
    message = (
        f"{evidence} Equal rows were kept in one fold. Remove any that are copies; if they are "
        "separate cases, use --repeats apart."
    )
    if data.time is None or not _same_within(copies, data.time):
        data = replace(data, groups=groups)
    return data, [Finding("duplicates", None, message)]


def _same_within(codes: Ints, values: np.ndarray) -> bool:
    return bool((values == values[np.unique(codes, return_index=True)[1]][codes]).all())


def _one_of_each_group(data: Dataset) -> tuple[Dataset, Ints]:
    if data.groups is None:
        return data, np.arange(len(data))
    rows = np.sort(np.unique(data.groups, return_index=True)[1])
    return data.take(rows), rows


def _order_and_groups(
    data: Dataset, inputs: list[Column], unused: list[Column], ungrouped: bool, seed: int
) -> Iterator[Finding]:
    """Each group is seen once, or its own likeness would be found again."""
    yield from dates(data, [*inputs, *unused], seed)
    if data.groups is not None:
        data, rows = _one_of_each_group(data)
        inputs, unused = ([_take(column, rows) for column in each] for each in (inputs, unused))
    if ungrouped:
        yield from likely_groups(data, [*unused, *inputs])
    yield from sorted_rows(data, inputs)
