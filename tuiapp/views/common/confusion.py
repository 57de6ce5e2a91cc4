"""A confusion matrix, or a list of each class's mistakes where the matrix would not fit."""

from collections.abc import Sequence

import numpy as np

from engine.arrays import Ints
from tuiapp.drawing.inks import shade
from tuiapp.drawing.table import table
from tuiapp.drawing.text import Line, Span, fit, joined, measure
from tuiapp.views.common.view import Picture

_LONGEST_NAME = 12


def confusion_picture(
    counts: Ints, classes: Sequence[str], width: int, title: str = "Confusion"
) -> Picture:
    """`counts` is (true, predicted), as `metrics.confusion` gives it."""
    lines = _matrix(counts, classes, width) or _listing(counts, classes, width)
    header = len(lines) - len(classes)
    right = f"{counts.trace():,} of {counts.sum():,} right"
    return Picture(title, lines[header:], lines[:header], right)


def _matrix(counts: Ints, classes: Sequence[str], width: int) -> list[Line]:
    """Columns are headed by name where the names fit, and else by the number of their row."""
    numbers = [str(i + 1) for i in range(len(classes))]
    numbered = [f"{n:>{len(numbers[-1])}} {name}" for n, name in zip(numbers, classes, strict=True)]
    for heads, names in ((classes, classes), (numbers, numbered)):
        widths = [
            max(min(measure(head), _LONGEST_NAME), len(str(column.max()))) + 1
            for head, column in zip(heads, counts.T, strict=True)
        ]
        gutter = max(min(max(map(measure, names)), _LONGEST_NAME), len("true ↓"))
        if gutter + len(widths) * max(widths) <= width:
            widths = [max(widths)] * len(widths)
        if gutter + sum(widths) <= width:
            return _grid(counts, heads, names, gutter, widths)
    return []


def _grid(
    counts: Ints, heads: Sequence[str], names: Sequence[str], gutter: int, widths: list[int]
) -> list[Line]:
    def row(true: int) -> Line:
        total = max(counts[true].sum(), 1)
        return [
            Span(f"{count or '·':>{size}}", _ink(count / total, true == called))
            for called, (count, size) in enumerate(zip(counts[true], widths, strict=True))
        ]

    columns = [fit(fit(h, size - 1, ">"), size, ">") for h, size in zip(heads, widths, strict=True)]
    return [
        Span(" " * (gutter + 1) + "predicted →", "faint"),
        [fit(Span("true ↓", "faint"), gutter), columns],
        *([fit(name, gutter), row(true)] for true, name in enumerate(names)),
    ]


def _ink(share: float, right: bool) -> str:
    return f"{shade(share)} {'ghost' if not share else '' if right else 'bad bold'}"


def _listing(counts: Ints, classes: Sequence[str], width: int) -> list[Line]:
    def mistaken(true: int) -> Line:
        others = (i for i in np.argsort(-counts[true], kind="stable")[:6] if i != true)
        return joined(
            (f"{classes[i]} ({counts[true, i]})" for i in others if counts[true, i]), ", "
        )

    rows = [
        [name, f"{counts[true, true]}/{counts[true].sum()}", mistaken(true)]
        for true, name in enumerate(classes)
    ]
    return table(["true", "right", "mistaken for"], rows, width, "<><")
