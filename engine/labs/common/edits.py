"""Changes that the user has made to the training examples, on a plane or along a curve.

Each is a few words, so that it can be typed as an option. A point is its inputs and then its label,
which is a class's number from 0, or the target itself:

    add 0.3 -0.2 1        set 12 0.5 0.5 0        remove 12
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.data.dataset import Dataset
from engine.errors import InputError
from engine.labs.common.knob import Knob

EDITS = Knob(
    "edits",
    "Change training examples: add X... Y, set ROW X... Y, or remove ROW",
    str,
    many=True,
)
_FEWEST = 2  # examples that must be left
_LARGEST = 1e15


@dataclass(frozen=True)
class Edit:
    row: int | None  # counted from 1; None adds one
    point: tuple[float, ...] = ()  # none removes the row

    @classmethod
    def read(cls, text: str, data: Dataset) -> "Edit":
        verb, *words = text.casefold().split()
        size = len(data.features) + 1
        try:
            row = None if verb == "add" else int(words.pop(0))
            point = tuple(map(float, words))
            is_whole = len(point) == {"add": size, "set": size, "remove": 0}[verb]
        except (ValueError, IndexError, KeyError):
            is_whole = False
        if not is_whole or not all(math.fabs(value) < _LARGEST for value in point):
            numbers = " ".join([*(feature.name for feature in data.features), data.target])
            raise InputError(
                f"The edit {text!r} is not like 'add {numbers}', 'set ROW {numbers}' or "
                "'remove ROW', with a number for each name."
            )
        if point and data.classes and point[-1] not in range(len(data.classes)):
            last = len(data.classes) - 1
            raise InputError(f"In the edit {text!r}, the label is a class's number, 0 to {last}.")
        return cls(row, point)

    def __str__(self) -> str:
        verb = "add" if self.row is None else f"{'set' if self.point else 'remove'} {self.row}"
        return " ".join([verb, *(f"{value + 0.0:.12g}" for value in self.point)])


def can_edit(data: Dataset) -> bool:
    """Whether a point can be drawn, and would need no group or time."""
    is_drawn = len(data.features) <= 2 and all(each.levels is None for each in data.features)
    return is_drawn and data.groups is None and data.time is None


def edited(data: Dataset, texts: Sequence[str]) -> Dataset:
    """Added examples come last. An edit of a row that is not in this sample waits for a larger."""
    if not texts:
        return data
    if not can_edit(data):
        raise InputError("--edits needs one or two inputs that are numbers, and no group or time.")
    edits = [Edit.read(text, data) for text in texts]
    points, numbers = np.column_stack([data.X, data.y]), data.row_numbers
    kept = np.ones(len(data), bool)
    for edit in (each for each in edits if each.row is not None):
        here = numbers + 1 == edit.row
        kept[here] = bool(edit.point)
        if edit.point:
            points[here] = edit.point
    added = [edit.point for edit in edits if edit.row is None]
    points = np.vstack([points[kept], *added])
    if len(points) < _FEWEST:
        raise InputError(f"At least {_FEWEST} training examples must be left.")
    numbers = np.r_[numbers[kept], numbers.max() + 1 + np.arange(len(added))]
    y = points[:, -1].astype(data.y.dtype)
    return replace(data, X=points[:, :-1], y=y, source_rows=numbers)


def rewritten(
    texts: Sequence[str], data: Dataset, index: int | None, point: Sequence[float] = ()
) -> list[str]:
    """The edits once the example at an index of the edited data is this point, or is removed.

    An index of None adds an example. Each example has one edit at most.
    """
    edits = [Edit.read(text, data) for text in texts]
    changes = [edit for edit in edits if edit.row is not None]
    added = [edit for edit in edits if edit.row is None]
    first_added = len(data) - len(added)
    if index is None:
        added.append(Edit(None, tuple(point)))
    elif index >= first_added:
        added[index - first_added] = Edit(None, tuple(point))
    else:
        row = int(data.row_numbers[index]) + 1
        changes = [*(edit for edit in changes if edit.row != row), Edit(row, tuple(point))]
    return [str(edit) for edit in [*changes, *(edit for edit in added if edit.point)]]
