"""What a click on a picture does."""

from collections.abc import Sequence
from typing import Any

from numpy.typing import ArrayLike

from tuiapp.drawing.chart import Chart
from tuiapp.views.common.view import Click


def along(chart: Chart, name: str, xs: ArrayLike, values: Sequence[Any] | None = None) -> Click:
    """Moves a cursor to the nearest of `xs`, or gives a setting the value that goes with it."""

    def click(column: int, line: int) -> dict[str, Any]:
        nearest = chart.nearest_x(column, xs)
        return {name: nearest if values is None else values[nearest]}

    return click


def by_line(cursor: str, places: Sequence[int]) -> Click:
    """Moves a cursor to the place of the line that is clicked."""
    return lambda column, line: {cursor: places[line]} if 0 <= line < len(places) else {}
