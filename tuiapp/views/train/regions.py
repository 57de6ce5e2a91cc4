"""What the network computes, drawn over its inputs: possible when there are only one or two."""

import math

import numpy as np

from engine.arrays import Floats
from engine.labs.train.run import Run
from tuiapp.drawing.axis import Axis
from tuiapp.drawing.chart import Series, chart, legend
from tuiapp.drawing.inks import CLASS_MARKERS, SHADES, class_ink, shade, tint
from tuiapp.drawing.text import Line, Span, beside
from tuiapp.views.common.view import Picture, Scene
from tuiapp.views.train.units import unit_depth

_SHADING = " .:+#@"


def plain_inputs(run: Run) -> int:
    """How many inputs there are, if all are numbers."""
    features = run.sample.train.features
    return len(features) if all(feature.levels is None for feature in features) else 0


def regions(scene: Scene[Run]) -> Picture:
    run, data = scene.run, scene.run.sample.train

    def backdrop(xs: Floats, ys: Floats) -> list[list[Span]]:
        _, predictions = run.probe(scene.at["step"], _grid(xs, ys))
        cells = (
            _class_cells(scene, predictions) if data.classes else _number_cells(scene, predictions)
        )
        return [cells[start : start + len(xs)] for start in range(0, len(cells), len(xs))]

    points = [
        Series(
            *data.X[data.y == i].T, f"{class_ink(i)} bold", name, CLASS_MARKERS[i % 10], "points"
        )
        for i, name in enumerate(data.classes)
    ] or [Series(data.X[:, 0], data.X[:, 1], "validation", "examples", "o", "points")]
    lines = chart(scene, points, _axis(run, 0), _axis(run, 1), backdrop=backdrop)
    return Picture(
        "Decision regions" if data.classes else "Prediction, by shade", lines, legend=legend(points)
    )


def responses(scene: Scene[Run]) -> Picture:
    """Each hidden unit's value over the same plane, as small pictures."""
    run = scene.run
    units = min((run.settings.hidden or 1) * run.settings.layers, 64)
    across = max(
        range(1, units + 1),
        key=lambda k: min(scene.width // k - 1, 2 * (scene.height // math.ceil(units / k) - 1)),
    )
    width, height = (
        max(scene.width // across - 1, 3),
        max(scene.height // math.ceil(units / across) - 1, 2),
    )
    x, y = _axis(run, 0), _axis(run, 1)
    grid = _grid(
        np.linspace(x.low or 0, x.high or 0, width), np.linspace(y.high or 0, y.low or 0, height)
    )
    depths = unit_depth(run, run.probe(scene.at["step"], grid)[0]).T.reshape(-1, height, width)
    tiles: list[list[Line]] = [
        [Span(f"h{unit}", "faint"), *([_shaded(scene, 0.2 + 0.8 * d) for d in row] for row in rows)]
        for unit, rows in enumerate(depths[:units].tolist(), 1)
    ]
    lines = [
        [" ", line] for at in range(0, units, across) for line in beside(tiles[at : at + across])
    ]
    return Picture(
        "Each unit's response",
        lines,
        legend=["low ", [_shaded(scene, i / 5) for i in range(1, 6)], " high"],
    )


def fitted_curve(scene: Scene[Run]) -> Picture:
    run, data, world = scene.run, scene.run.sample.train, scene.run.sample.world
    x = _axis(run, 0)
    grid = np.linspace(x.low or 0, x.high or 0, 2 * scene.width)[:, None]
    series = [
        Series(grid[:, 0], run.probe(scene.at["step"], grid)[1][:, 0], "accent", "network"),
        Series(data.X[:, 0], data.y, "train", "train", style="points"),
    ]
    if world:
        series.insert(0, Series(grid[:, 0], world.rule(grid)[:, 0], "true", "true"))
    y = Axis(data.target, *_span(np.r_[data.y, run.sample.validation.y], margin=0.1))
    return Picture("The fit", chart(scene, series, x, y), legend=legend(series))


def _class_cells(scene: Scene[Run], predictions: Floats) -> list[Span]:
    winners = zip(predictions.argmax(1).tolist(), (predictions.max(1) > 0.8).tolist(), strict=True)
    if scene.look.colour:
        return [Span(" ", tint(winner, sure)) for winner, sure in winners]
    return [Span(" .-'~,`_:/"[winner % 10], "faint") for winner, _ in winners]


def _number_cells(scene: Scene[Run], predictions: Floats) -> list[Span]:
    low, high = _span(scene.run.sample.train.y, margin=0)
    return [_shaded(scene, value) for value in ((predictions[:, 0] - low) / (high - low)).tolist()]


def _shaded(scene: Scene[Run], depth: float) -> Span:
    if scene.look.colour:
        return Span(" ", shade(depth))
    return Span(_SHADING[round(min(max(depth, 0), 1) * (SHADES - 1))], "faint")


def _grid(xs: Floats, ys: Floats) -> Floats:
    return np.stack(np.meshgrid(xs, ys), -1).reshape(-1, 2)


def _axis(run: Run, column: int) -> Axis:
    sample = run.sample
    values = np.r_[sample.train.X[:, column], sample.validation.X[:, column]]
    return Axis(sample.train.features[column].name, *_span(values, margin=0.02))


def _span(values: Floats, margin: float) -> tuple[float, float]:
    low, high = float(np.nanmin(values)), float(np.nanmax(values))
    pad = (high - low) * margin if high > low else 1
    return low - pad, high + pad
