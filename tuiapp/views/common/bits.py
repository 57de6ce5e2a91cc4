"""All 256 inputs of the world `bits` on one map, so that its regions can be drawn too."""

from typing import Any

import numpy as np

from engine.data.worlds import World, flipped
from tuiapp.drawing.text import Line, Span, fit, joined
from tuiapp.views.common.plane import Fit, class_cells, example_mark, examples_key, shades_key
from tuiapp.views.common.view import Picture, Scene

# The first three bits decide the label: the four patterns with a majority of ones come first.
_ROWS = (0b111, 0b110, 0b101, 0b011, 0b100, 0b010, 0b001, 0b000)
_COLUMNS = 32  # patterns of the other five bits, which do not matter
_MARGIN = 5  # for a row's name


def is_bits(world: World | None) -> bool:
    return world is not None and world.name == "bits"


def bits_map(scene: Scene[Any], model: Fit) -> Picture:
    data, world = model.data, model.world
    assert world
    predictions = model.predict(world.population.X)  # in counting order
    cells = class_cells(scene, predictions)
    codes = (data.X @ 2 ** np.arange(7, -1, -1)).astype(int)
    examples = sorted(
        zip(flipped(world, data).tolist(), codes.tolist(), data.y.tolist(), strict=True)
    )
    marks = {code: example_mark(label, is_flipped) for is_flipped, code, label in examples}
    wide = max((scene.width - _MARGIN) // _COLUMNS, 1)
    margin = _MARGIN + max(scene.width - _MARGIN - wide * _COLUMNS, 0) // 2
    tall = max((scene.height - 1) // len(_ROWS), 1)

    def line(pattern: int, with_marks: bool) -> Line:
        drawn: list[Line] = [Span((f"{pattern:03b} " if with_marks else "").rjust(margin), "faint")]
        for code in range(pattern * _COLUMNS, (pattern + 1) * _COLUMNS):
            cell, mark = cells[code], marks.get(code) if with_marks else None
            first = Span(mark.text, f"{cell.ink} {mark.ink}") if mark else cell
            drawn += [first, Span(cell.text * (wide - 1), cell.ink)]
        return drawn

    rows = [line(pattern, i == (tall - 1) // 2) for pattern in _ROWS for i in range(tall)]
    boundary = Span(" true boundary ".center(wide * _COLUMNS, "─"), "true")
    rows.insert(len(rows) // 2, fit([" " * margin, boundary], scene.width))
    right = int((predictions.argmax(1) == world.population.y).sum())
    axes = Span("↕ the first 3 bits  ↔ the other 5", "faint")
    title = joined([f"The {model.name} has the rule on {right} of 256 inputs", shades_key(scene)])
    return Picture(title, rows, legend=joined([examples_key(data, world), axes]))
