"""A hierarchy drawn as a tree on its side: leaves on the left, distance to the right."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats
from engine.models.clustering import Hierarchy
from tuiapp.drawing.axis import Axis
from tuiapp.drawing.canvas import Canvas
from tuiapp.drawing.chart import Room, chart
from tuiapp.drawing.inks import Look
from tuiapp.drawing.text import Line, Span, fit, measure

_LEFT, _RIGHT, _UP, _DOWN = 1, 2, 4, 8
_STROKES = " ───│╯╰┴│╮╭┬│┤├┼"  # by the sum of the ways that lead out of a cell

Place = tuple[int, int]  # column, row


@dataclass(frozen=True)
class _Room:
    width: int
    height: int
    look: Look


def dendrogram(
    room: Room, tree: Hierarchy, leaves: Sequence[Line], names: Sequence[str | None], far: float
) -> list[Line]:
    """`names` label the joins, and the axis ends at `far`. Many leaves take more than the room."""
    order = tree.members()[-1]
    gap = max(1, (room.height - 3) // (len(order) - 1))
    rows = {leaf: i * gap for i, leaf in enumerate(order)}
    gutter = min(max(map(measure, leaves)), room.width // 3)

    def branches(x: Floats, y: Floats) -> list[list[Span]]:
        columns = np.abs(tree.heights[:, None] - x).argmin(1).tolist()
        canvas = _draw(Canvas(len(x), len(y)), tree, rows, columns, names)
        return [list(map(Span, *line)) for line in zip(canvas.text, canvas.inks, strict=True)]

    plot = _Room(room.width - gutter - 1, max(rows.values()) + 3, room.look)
    across = Axis("less alike", 0, far, ticks={})
    lines = chart(plot, [], across, Axis(ticks={}), backdrop=branches)
    labels = {row: leaves[leaf] for leaf, row in rows.items()}
    return [[fit(labels.get(row, ""), gutter, ">"), " ", line] for row, line in enumerate(lines)]


def _draw(
    canvas: Canvas,
    tree: Hierarchy,
    rows: dict[int, int],
    columns: list[int],
    names: Sequence[str | None],
) -> Canvas:
    ways: dict[Place, int] = defaultdict(int)
    places = [(-1, rows[leaf]) for leaf in range(len(rows))]
    for (first, second), column in zip(tree.joins, columns, strict=True):
        (_, top), (_, bottom) = places[first], places[second]
        for start, end in ((places[first], (column, top)), (places[second], (column, bottom))):
            for place, way in _stroke(start, end):
                ways[place] |= way
        for place, way in _stroke((column, top), (column, bottom)):
            ways[place] |= way
        places.append((column, (top + bottom) // 2))
    for place, way in ways.items():
        canvas.put(*place, _STROKES[way])
    for (column, row), name in zip(places[len(rows) :], names, strict=True):
        if name:
            _label(canvas, column, row, f" {name} ")
    return canvas


def _label(canvas: Canvas, column: int, row: int, text: str) -> None:
    """On the branch that leaves a join or, if that is too short, inside its fork."""
    size = measure(text)
    if canvas.is_blank(column + 2, row, size, blanks=" ─"):
        canvas.put(column + 2, row, text, "accent")
    elif canvas.is_blank(column - size, row, size):
        canvas.put(column - size, row, text, "accent")


def _stroke(start: Place, end: Place) -> Iterator[tuple[Place, int]]:
    """The ways out of each cell on a line that runs rightward or down."""
    (left, top), (right, bottom) = start, end
    for column in range(left, right):
        yield from (((column, top), _RIGHT), ((column + 1, top), _LEFT))
    for row in range(top, bottom):
        yield from (((left, row), _DOWN), ((left, row + 1), _UP))
