"""What a model computes, drawn over its inputs: possible when there are only one or two."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from engine.arrays import Floats
from engine.data.dataset import Dataset
from engine.data.worlds import World, flipped
from tuiapp.drawing.axis import Axis
from tuiapp.drawing.chart import Series, band, chart, legend
from tuiapp.drawing.inks import CLASS_MARKERS, SHADES, class_ink, shade, tint
from tuiapp.drawing.text import Line, Span, joined, measure, wrap
from tuiapp.views.common.view import TITLE_MARGIN, Picture, Scene

Predict = Callable[[Floats], Floats]  # (rows, features) -> (rows, outputs)

_SHADING = " .:+#@"  # stands in for depth of colour
_TEXTURES = " .-'~,`_:/"  # and these for the classes' colours
_SURE = 0.8  # a class with more than this chance gets the deeper tint


GAP = Span(" gap ", "lost")  # between a curve and the true one


@dataclass(frozen=True)
class Fit:
    """A model and the examples that it was fitted to."""

    data: Dataset
    predict: Predict
    extent: Dataset  # rows that the axes must take in
    world: World | None
    name: str  # of the model, for the legend
    before: Predict | None = None  # the model before the last turn of a knob
    shades_miss: bool = False  # between a curve and the true one


def numeric_inputs(data: Dataset) -> int:
    """How many inputs there are, if all are numbers."""
    return len(data.features) if all(f.levels is None for f in data.features) else 0


def fit_picture(scene: Scene[Any], fit: Fit, on_top: Sequence[Series] = ()) -> Picture:
    """Regions over two inputs, or a curve over one. Its lines are a `Chart`."""
    draw = _regions if len(fit.data.features) == 2 else _curve
    return draw(scene, fit, on_top)


def _regions(scene: Scene[Any], fit: Fit, on_top: Sequence[Series]) -> Picture:
    data = fit.data

    def backdrop(xs: Floats, ys: Floats) -> list[list[Span]]:
        predictions = fit.predict(grid(xs, ys))
        if data.classes:
            cells = class_cells(scene, predictions)
        else:
            low, high = _span(data.y, margin=0)
            cells = [shaded(scene, v) for v in ((predictions[:, 0] - low) / (high - low)).tolist()]
        return [cells[start : start + len(xs)] for start in range(0, len(cells), len(xs))]

    x, y = input_axis(fit.extent, 0), input_axis(fit.extent, 1)
    true = [true_boundary(scene, fit.world, x, y)] if fit.world else []
    points = _examples(data, fit.world)
    key = joined([examples_key(data, fit.world) if data.classes else legend(points), legend(true)])
    is_long = measure(key) > scene.width - TITLE_MARGIN
    below = wrap([" ", key], scene.width, indent=1, whole=True)[:3] if is_long else []
    room = replace(scene, height=scene.height - len(below))
    lines = chart(room, [*true, *points, *on_top], x, y, backdrop=backdrop, square=True)
    lines.extend(below)
    title = joined([f"The {fit.name}", shades_key(scene) if data.classes else ""])
    return Picture(title, lines, legend="" if below else key)


def _curve(scene: Scene[Any], fit: Fit, on_top: Sequence[Series]) -> Picture:
    """A number, or the chance of the second of two classes, against one input."""
    data, x = fit.data, input_axis(fit.extent, 0)
    xs = np.linspace(x.low or 0, x.high or 0, 2 * scene.width)[:, None]
    series = [
        *([Series(xs[:, 0], fit.before(xs)[:, -1], "ghost")] if fit.before else []),
        *([Series(xs[:, 0], fit.world.rule(xs)[:, -1], "true", "true")] if fit.world else []),
        Series(xs[:, 0], fit.predict(xs)[:, -1], "accent", fit.name),
        Series(data.X[:, 0], data.y, "train bold", "examples", style="points"),
    ]
    label = f"chance of {data.classes[-1]}" if data.classes else data.target
    y = Axis(label, *_span(fit.extent.y, margin=0 if data.classes else 0.1))
    missed = None
    if fit.shades_miss and fit.world and scene.look.colour:
        low, high = np.sort([fit.predict(xs)[:, -1], fit.world.rule(xs)[:, -1]], axis=0)
        missed = band(xs[:, 0], low, high, "lost")
    lines = chart(scene, [*series, *on_top], x, y, backdrop=missed)
    return Picture("The fit", lines, legend=joined([legend(series), GAP if missed else ""]))


def shaded(scene: Scene[Any], depth: float) -> Span:
    if scene.look.colour:
        return Span(" ", shade(depth))
    return Span(_SHADING[round(min(max(depth, 0), 1) * (SHADES - 1))], "faint")


def class_cells(scene: Scene[Any], predictions: Floats) -> list[Span]:
    """For each prediction, a cell in its class's colour."""
    confident = predictions.max(1) > _SURE
    winners = zip(predictions.argmax(1).tolist(), confident.tolist(), strict=True)
    if scene.look.colour:
        return [Span(" ", tint(winner, sure)) for winner, sure in winners]
    return [Span(_TEXTURES[winner % len(_TEXTURES)], "faint") for winner, _ in winners]


def shades_key(scene: Scene[Any]) -> Line:
    """A ramp from one class's deep tint to the other's, with its meaning written on it."""
    ramp = [(" sure ", 0, True), (" uns", 0, False), ("ure ", 1, False), (" sure ", 1, True)]
    return [Span(text, tint(label, sure)) for text, label, sure in ramp if scene.look.colour]


def example_mark(label: int, is_flipped: bool) -> Span:
    marker = CLASS_MARKERS[label % len(CLASS_MARKERS)]
    return (
        Span(marker.upper(), "flipped") if is_flipped else Span(marker, f"{class_ink(label)} bold")
    )


def examples_key(data: Dataset, world: World | None) -> Line:
    key: list[Line] = [
        Span(f"{example_mark(label, False).text} {name}", class_ink(label))
        for label, name in enumerate(data.classes)
    ]
    if labels := np.unique(data.y[flipped(world, data)]).tolist():
        key.append([[example_mark(label, True) for label in labels], " flipped"])
    return joined(key)


def grid(xs: Floats, ys: Floats) -> Floats:
    return np.stack(np.meshgrid(xs, ys), -1).reshape(-1, 2)


def input_axis(data: Dataset, column: int) -> Axis:
    return Axis(data.features[column].name, *_span(data.X[:, column], margin=0.02))


def _examples(data: Dataset, world: World | None) -> list[Series]:
    if not data.classes:
        return [Series(data.X[:, 0], data.X[:, 1], "validation", "examples", "o", "points")]
    points, wrong = [], flipped(world, data)
    for is_flipped in (False, True):
        for label in range(len(data.classes)):
            X, mark = (
                data.X[(data.y == label) & (wrong == is_flipped)],
                example_mark(label, is_flipped),
            )
            if len(X):
                points.append(Series(X[:, 0], X[:, 1], mark.ink, "", mark.text, "points"))
    return points


def true_boundary(scene: Scene[Any], world: World, x: Axis, y: Axis) -> Series:
    """The dots at which the world's likeliest class changes."""
    xs = np.linspace(x.low or 0, x.high or 0, 2 * scene.width)
    ys = np.linspace(y.low or 0, y.high or 0, 4 * scene.height)
    with np.errstate(invalid="ignore"):  # a formant below zero has no class
        classes = world.rule(grid(xs, ys)).argmax(1).reshape(len(ys), len(xs))
    return Series(*boundary(xs, ys, classes), "true", "true boundary", style="dots")


def boundary(xs: Floats, ys: Floats, classes: np.ndarray) -> tuple[Floats, Floats]:
    """The points of a grid at which the class, given as (ys, xs), changes."""
    corner = classes[:-1, :-1]
    rows, columns = np.nonzero((corner != classes[1:, :-1]) | (corner != classes[:-1, 1:]))
    return xs[columns], ys[rows]


def _span(values: Floats, margin: float) -> tuple[float, float]:
    low, high = float(np.nanmin(values)), float(np.nanmax(values))
    pad = (high - low) * margin if high > low else 1
    return low - pad, high + pad
