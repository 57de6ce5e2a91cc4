"""Tables with too little of something: rows, rows of a class, or rows for each column."""

from collections.abc import Iterator

import numpy as np

from engine.data.dataset import Dataset
from engine.errors import listed
from engine.evaluation.findings.finding import Finding

FEW_ROWS = 50
TINY_CLASS = 10
FEW_GROUPS = 20
_IMBALANCED = 0.85  # the commonest class's share, from which always naming it looks good
_MOST_NAMED = 6


def sizes(data: Dataset) -> Iterator[Finding]:
    n, columns = data.X.shape
    if n < FEW_ROWS:
        message = (
            f"With {n} rows the estimate is rough, and only a very strong signal can be told from "
            "luck. Read the interval, not the single figure, and get more rows if you can."
        )
        yield Finding("few-rows", None, message)
    if data.groups is not None and (groups := len(np.unique(data.groups))) < min(FEW_GROUPS, n):
        message = (
            f"The {n:,} rows are of only {groups} groups, and a new group may be unlike them all. "
            "Read the interval, not the single figure. More groups would help more than more rows."
        )
        yield Finding("few-groups", None, message)
    if columns > n:
        message = (
            f"There are more inputs ({columns:,}) than rows ({n:,}), so some will match the target "
            "by luck. Add rows, or use --features with columns chosen without looking at these "
            "targets: choosing them here first would make the estimate far too low."
        )
        yield Finding("wide", None, message)
    if data.classes:
        yield from _classes(data, np.bincount(data.y, minlength=data.outputs))


def _classes(data: Dataset, counts: np.ndarray) -> Iterator[Finding]:
    tiny = [i for i in counts.argsort(kind="stable") if 0 < counts[i] < TINY_CLASS]
    if tiny:
        names = listed([f"{data.classes[i]!r} ({counts[i]})" for i in tiny], _MOST_NAMED)
        message = (
            f"Classes with fewer than {TINY_CLASS} rows: {names}. They are kept, but can "
            "hardly be learned or scored. Add rows of them, or merge them with like classes."
        )
        yield Finding("tiny-class", data.target, message)
    if (share := counts.max() / len(data)) >= _IMBALANCED:
        message = (
            f"{share:.1%} of the rows are {data.classes[counts.argmax()]!r}, so always saying so "
            "already has a low error. Judge the models by how many of the other rows they catch."
        )
        yield Finding("imbalance", data.target, message)
