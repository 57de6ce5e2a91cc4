"""The training examples, and the path that one of them takes through the tree."""

import numpy as np

from engine.data.dataset import Dataset
from engine.data.worlds import flipped
from engine.labs.tree.snapshot import Run
from engine.models.tree.rules import Condition
from tuiapp.drawing.text import Line, Span, apart, fit, inked, measure
from tuiapp.views.common.clicks import by_line
from tuiapp.views.common.view import Picture, Scene
from tuiapp.views.common.words import FLIPPED, asked, example, tick
from tuiapp.views.tree.outline import GUIDES, TALLIES, branch_line, entries, label, labels_of

EXAMPLE = "example"


def examples(scene: Scene[Run]) -> Picture:
    run, data = scene.run, scene.run.sample.train
    digits = max(len(str(data.row_numbers.max() + 1)), len("row"))
    noisy = flipped(run.sample.world, data)
    names = min(max(map(measure, ["label", *data.classes])), 12)

    def draw(row: int) -> Line:
        number = Span(f"{data.row_numbers[row] + 1:>{digits}}  ", "faint")
        ending: Line = [
            " ",
            fit(label(data, data.y[row]), names),
            "   ",
            tick(not run.wrong[row]),
            " ",
            " ",
        ]
        line = apart([number, example(data, row)], ending, scene.width - 1)
        chosen = inked(line, "selected") if row == scene.at[EXAMPLE] else line
        return [FLIPPED if noisy[row] else " ", chosen]

    room = max(scene.height - 1, 1)
    rows = range(len(data))[scene.at[EXAMPLE] // room * room :][:room]
    title = f"Examples {rows[0] + 1:,} to {rows[-1] + 1:,} of {len(data):,}"
    hint: Line = Span(f"{run.wrong.sum():,} wrong; ↑↓ choose", "faint")
    if noisy.any():
        hint = [FLIPPED, f" flipped: {np.sum(noisy & ~run.wrong):,} of {noisy.sum():,} learned"]
    header = apart(f" {'row':>{digits}}  inputs", [fit("label", names), " tree "], scene.width)
    return Picture(
        title, [*map(draw, rows)], [inked(header, "faint")], hint, click=by_line(EXAMPLE, rows)
    )


def path(scene: Scene[Run]) -> Picture:
    run, data, row = scene.run, scene.run.sample.train, scene.at[EXAMPLE]
    passed, labels = run.path(row), labels_of(run.tree)
    steps = [entry for entry in entries(run.tree) if entry.node in passed]
    values = [_value(data, row, entry.condition, passed[entry.node]) for entry in steps]
    column = min(max(map(measure, ["value", *values])), 12)
    lines: list[Line] = []
    for entry, value in zip(steps, values, strict=True):
        guides = " " * (entry.depth - 1) + "└ " if entry.depth else ""
        corner = entry._replace(guides=guides[-GUIDES:])
        branch = branch_line(run, run.tree, labels, corner, scene.width - column - 3)
        lines.append([" ", fit(Span(value, "accent"), column), " ", branch])
    header = apart(f" {'value':<{column}} branch", [TALLIES, " "], scene.width)
    return Picture(f"The path of row {data.row_numbers[row] + 1}", lines, [inked(header, "faint")])


def sentence(scene: Scene[Run]) -> Line:
    run, data, row = scene.run, scene.run.sample.train, scene.at[EXAMPLE]
    answer, divided = int(run.chances[row].argmax()), min(run.path(row).values()) < 1
    return asked(
        f"What does the tree say for row {data.row_numbers[row] + 1}?",
        "Its path ends at ",
        label(data, answer),
        f" ({run.chances[row, answer]:.0%} sure), and the label is ",
        [label(data, data.y[row]), " ", tick(not run.wrong[row]), "."],
        " The world flipped that label."
        if flipped(run.sample.world, data.take(slice(row, row + 1)))[0]
        else "",
        " Where its value is missing, it takes every branch in part." if divided else "",
    )


def _value(data: Dataset, row: int, condition: Condition | None, weight: float) -> str:
    """The row's value for the test, and how much of the row comes this way."""
    value = (
        data.features[condition.feature].show(data.X[row, condition.feature]) if condition else ""
    )
    return value if weight == 1 else f"{value} {weight:.0%}"
