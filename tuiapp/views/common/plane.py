"""What a model computes, drawn over its inputs: possible when there are only one or two."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from engine.arrays import Floats
from engine.data.dataset import Dataset
from engine.data.worlds import World
from tuiapp.drawing.axis import Axis
from tuiapp.drawing.chart import Series, chart, legend
from tuiapp.drawing.inks import CLASS_MARKERS, SHADES, class_ink, shade, tint
from tuiapp.drawing.text import Span, measure, wrap
from tuiapp.views.common.view import Picture, Scene

Predict = Callable[[Floats], Floats]  # (rows, features) -> (rows, outputs)

_SHADING = " .:+#@"  # stands in for depth of colour
_TEXTURES = " .-'~,`_:/"  # and these for the classes' colours
_SURE = 0.8  # a class with more than this chance gets the deeper tint


def numeric_inputs(data: Dataset) -> int:
    """How many inputs there are, if all are numbers."""
    return len(data.features) if all(f.levels is None for f in data.features) else 0


def regions_picture(scene: Scene[Any], data: Dataset, predict: Predict, extent: Dataset) -> Picture:
    """Predictions over two inputs, behind the rows of `data`. The axes take in `extent`."""

    def backdrop(xs: Floats, ys: Floats) -> list[list[Span]]:
        predictions = predict(grid(xs, ys))
        if data.classes:
            cells = _class_cells(scene, predictions)
        else:
            low, high = _span(data.y, margin=0)
            cells = [shaded(scene, v) for v in ((predictions[:, 0] - low) / (high - low)).tolist()]
        return [cells[start : start + len(xs)] for start in range(0, len(cells), len(xs))]

    points = _examples(data)
    key = legend(points)
    below = wrap([" ", key], scene.width, indent=1)[:3] if measure(key) > scene.width - 2 else []
    room = replace(scene, height=scene.height - len(below))
    lines = chart(room, points, input_axis(extent, 0), input_axis(extent, 1), backdrop=backdrop)
    title = "Decision regions" if data.classes else "Prediction, by shade"
    return Picture(title, [*lines, *below], legend="" if below else key)


def curve_picture(
    scene: Scene[Any],
    data: Dataset,
    predict: Predict,
    extent: Dataset,
    world: World | None,
    name: str,
    before: Predict | None = None,
) -> Picture:
    """A number, or the chance of the second of two classes, against one input."""
    x = input_axis(extent, 0)
    xs = np.linspace(x.low or 0, x.high or 0, 2 * scene.width)[:, None]
    series = [
        *([Series(xs[:, 0], before(xs)[:, -1], "ghost")] if before else []),
        *([Series(xs[:, 0], world.rule(xs)[:, -1], "true", "true")] if world else []),
        Series(xs[:, 0], predict(xs)[:, -1], "accent", name),
        Series(data.X[:, 0], data.y, "train", "train", style="points"),
    ]
    label = f"chance of {data.classes[-1]}" if data.classes else data.target
    y = Axis(label, *_span(extent.y, margin=0 if data.classes else 0.1))
    return Picture("The fit", chart(scene, series, x, y), legend=legend(series))


def shaded(scene: Scene[Any], depth: float) -> Span:
    if scene.look.colour:
        return Span(" ", shade(depth))
    return Span(_SHADING[round(min(max(depth, 0), 1) * (SHADES - 1))], "faint")


def grid(xs: Floats, ys: Floats) -> Floats:
    return np.stack(np.meshgrid(xs, ys), -1).reshape(-1, 2)


def input_axis(data: Dataset, column: int) -> Axis:
    return Axis(data.features[column].name, *_span(data.X[:, column], margin=0.02))


def _examples(data: Dataset) -> list[Series]:
    if not data.classes:
        return [Series(data.X[:, 0], data.X[:, 1], "validation", "examples", "o", "points")]
    points = []
    for i, name in enumerate(data.classes):
        X, marker = data.X[data.y == i], CLASS_MARKERS[i % len(CLASS_MARKERS)]
        points.append(Series(X[:, 0], X[:, 1], f"{class_ink(i)} bold", name, marker, "points"))
    return points


def _class_cells(scene: Scene[Any], predictions: Floats) -> list[Span]:
    confident = predictions.max(1) > _SURE
    winners = zip(predictions.argmax(1).tolist(), confident.tolist(), strict=True)
    if scene.look.colour:
        return [Span(" ", tint(winner, sure)) for winner, sure in winners]
    return [Span(_TEXTURES[winner % len(_TEXTURES)], "faint") for winner, _ in winners]


def _span(values: Floats, margin: float) -> tuple[float, float]:
    low, high = float(np.nanmin(values)), float(np.nanmax(values))
    pad = (high - low) * margin if high > low else 1
    return low - pad, high + pad
