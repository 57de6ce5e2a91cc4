"""A confusion matrix, or a list of each class's mistakes where the matrix would not fit."""

from collections.abc import Sequence

import numpy as np

from engine.arrays import Ints
from tuiapp.drawing.inks import shade
from tuiapp.drawing.table import table
from tuiapp.drawing.text import Line, Span, crop, fit, inked, joined, measure
from tuiapp.views.common.view import Picture

_LONGEST_NAME = 12  # columns
_TALLEST = 5  # lines of a cell
_MOST_LISTED = 6  # classes that one class is mistaken for


def confusion_picture(
    counts: Ints, classes: Sequence[str], width: int, title: str = "Confusion", height: int = 0
) -> Picture:
    """`counts` is (true, predicted), as from `metrics.confusion`. Cells grow to fill `height`."""
    right = f"{counts.trace():,} of {counts.sum():,} correct"
    tall = min(max((height - 2) // len(classes), 1), _TALLEST)
    if matrix := _matrix(counts, classes, width, tall):
        return Picture(title, matrix[2:], matrix[:2], right)
    header, *lines = _listing(counts, classes, width)
    return Picture(title, lines, [header], right)


def _matrix(counts: Ints, classes: Sequence[str], width: int, tall: int) -> list[Line]:
    """Columns are headed by name where the names fit, and else by the number of their row."""
    numbers = [str(i + 1) for i in range(len(classes))]
    numbered = [f"{n:>{len(numbers[-1])}} {name}" for n, name in zip(numbers, classes, strict=True)]
    for heads, names in ((classes, classes), (numbers, numbered)):
        widths = [
            max(min(measure(head), _LONGEST_NAME), len(str(column.max()))) + 1
            for head, column in zip(heads, counts.T, strict=True)
        ]
        gutter = max(min(max(map(measure, names)), _LONGEST_NAME), len("true ↓")) + 1
        if gutter + sum(widths) > width:
            continue
        for _ in range(width - gutter - sum(widths)):  # the narrowest columns get what is spare
            if min(widths) < max(*widths, 3 * tall):
                widths[widths.index(min(widths))] += 1
        return _grid(
            counts, heads, [fit(name, gutter) for name in ("true ↓", *names)], widths, tall
        )
    return []


def _grid(
    counts: Ints, heads: Sequence[str], names: Sequence[Line], widths: list[int], tall: int
) -> list[Line]:
    def cell(text: str, size: int) -> Line:
        return fit(crop(text, size - 1), size, "^" if tall > 1 else ">")

    def line(true: int, written: bool) -> Line:
        total = max(counts[true].sum(), 1)
        cells: list[Line] = []
        for called, (count, size) in enumerate(zip(counts[true], widths, strict=True)):
            text = str(count or "·") if written else ""
            cells.append(inked(cell(text, size), _ink(count / total, true == called)))
        return [names[true + 1] if written else margin, cells]

    margin = " " * measure(names[0])
    return [
        Span(f"{margin} predicted →", "faint"),
        [inked(names[0], "faint"), list(map(cell, heads, widths))],
        *(line(true, y == (tall - 1) // 2) for true in range(len(heads)) for y in range(tall)),
    ]


def _ink(share: float, right: bool) -> str:
    if not share:
        return f"{shade(share)} ghost"
    return shade(share) if right else f"{shade(share)} bad bold"


def _listing(counts: Ints, classes: Sequence[str], width: int) -> list[Line]:
    def mistaken(true: int) -> Line:
        others = (i for i in np.argsort(-counts[true], kind="stable")[:_MOST_LISTED] if i != true)
        return joined(
            (f"{classes[i]} ({counts[true, i]})" for i in others if counts[true, i]), ", "
        )

    rows = [
        [name, f"{counts[true, true]}/{counts[true].sum()}", mistaken(true)]
        for true, name in enumerate(classes)
    ]
    return table(["true", "correct", "mistaken for"], rows, width, "<><")
