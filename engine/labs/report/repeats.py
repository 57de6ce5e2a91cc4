"""What the report does about rows that repeat others, or were made from them."""

from dataclasses import replace

import numpy as np

from engine.arrays import Ints
from engine.data.dataset import Dataset
from engine.errors import counted
from engine.evaluation.findings.duplicates import copied_rows, equal_rows
from engine.evaluation.findings.finding import Finding
from engine.evaluation.findings.identifiers import merged
from engine.evaluation.findings.synthetic import without_synthetic
from engine.evaluation.findings.target_leakage import codes
from engine.labs.report.settings import Settings

FEWEST_GROUPS = 3
_MATTERS = 0.05  # of the rows
_PADDED = 2  # times a class's share of the distinct rows, in odds
_STATE = 10  # times as many rows as any other inputs have


def without_padding(data: Dataset, seed: int) -> Dataset:
    """For --repeats drop: the first of each set of copies, and no synthetic row."""
    count = len(data)
    if (copies := copied_rows(data, seed)) is not None:
        data = data.take(np.sort(np.unique([copies, data.y], axis=1, return_index=True)[1]))
    distinct, data = len(data), without_synthetic(data, seed)
    copied, made = counted(count - distinct, "copy", "copies"), distinct - len(data)
    note = f"Set aside {copied} and {counted(made, 'synthetic row')}, for --repeats drop."
    return replace(data, notes=(*data.notes, note))


def copies_together(data: Dataset, settings: Settings) -> tuple[Dataset, list[Finding]]:
    together = settings.repeats == "together"
    copies = equal_rows(data.X) if together else copied_rows(data, settings.seed)
    if (
        copies is None
        and data.groups is not None
        and _same_within(codes(data.groups), equal_rows(data.X))
    ):
        copies = codes(data.groups)  # an identifier that repeats only with the whole of its row
    if copies is None or not (count := len(data) - copies.max() - 1):
        return data, _one_state(data)
    groups = copies if data.groups is None else merged(data.groups, copies)
    evidence = f"{count:,} of {len(data):,} rows repeat the inputs of an earlier row"
    evidence += "." if together else ", more than the columns' variety explains."
    matters = bool(count >= _MATTERS * len(data))
    evidence += _oversampling(data, copies) if matters and data.classes else ""
    if settings.repeats == "apart" or groups.max() + 1 < FEWEST_GROUPS:
        why, remedy = "remove them, since keeping them together would leave too few groups", "drop"
        if settings.repeats == "apart":
            why, remedy = "leave out --repeats apart", "auto"
        message = f"{evidence} A model may be tested on copies of its own training rows: {why}."
        return data, [
            Finding("duplicates", None, message, matters, "repeated rows", {"repeats": remedy})
        ]
    message = (
        f"{evidence} Equal rows were kept in one fold. If they are copies, leave them out with "
        "--repeats drop; if they are separate cases, use --repeats apart."
    )
    if data.time is None or not _same_within(copies, data.time):
        data = replace(data, groups=groups)
    return data, [Finding("duplicates", None, message)]


def _oversampling(data: Dataset, copies: Ints) -> str:
    distinct = data.y[np.unique(copies, return_index=True)[1]]
    before, after = (np.bincount(y, minlength=data.outputs) / len(y) for y in (distinct, data.y))
    k = (after - before).argmax()
    if after[k] * (1 - before[k]) <= _PADDED * before[k] * (1 - after[k]):
        return ""
    return (
        f" They raise class {data.classes[k]!r} from {before[k]:.0%} of the rows to "
        f"{after[k]:.0%}, as when a rare class is oversampled, so the scores are for a mix that "
        "new rows will not have."
    )


def _one_state(data: Dataset) -> list[Finding]:
    """Very many equal rows among measurements are no copies, but their owner should know."""
    sizes = np.sort(np.bincount(equal_rows(data.X)))
    if len(sizes) < 2 or sizes[-1] < max(_MATTERS * len(data), _STATE * sizes[-2], 2 * _STATE):
        return []
    message = (
        f"{sizes[-1]:,} of {len(data):,} rows have the very same inputs, so no model can tell "
        "them apart. They were taken for separate cases, and spread over the folds. If they are "
        "copies of one, or rows that were never measured, remove them."
    )
    return [Finding("duplicates", None, message)]


def _same_within(cell: Ints, values: np.ndarray) -> bool:
    return bool((values == values[np.unique(cell, return_index=True)[1]][cell]).all())
