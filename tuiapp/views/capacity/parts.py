"""Bias, variance and noise: stacked along the sizes, and seen in the fits of one size."""

from dataclasses import replace
from typing import Literal

import numpy as np

from engine.arrays import Floats
from engine.labs.capacity.measuring import Point
from engine.labs.capacity.snapshot import Run
from engine.labs.common.repeats import Grid
from tuiapp.drawing.areas import stacked, swatch
from tuiapp.drawing.axis import Axis
from tuiapp.drawing.chart import Rule, Series, band, chart, legend
from tuiapp.drawing.inks import class_ink, tint
from tuiapp.drawing.text import Line, Span, joined
from tuiapp.views.capacity.axes import SIZE, before_along, first_sizes, size_axis, top_of
from tuiapp.views.common.clicks import along
from tuiapp.views.common.plane import boundary, class_cells, grid, input_axis, true_boundary
from tuiapp.views.common.sketches import extent
from tuiapp.views.common.view import Picture, Scene

# The variance lies under the bias. Where it is huge, few samples leave some of it in the bias too.
HUES = {"noise": 8, "variance": 6, "bias²": 5}
_FITS, _GAP = class_ink(HUES["variance"]), tint(HUES["bias²"], strong=True)
_BLUR = 1.5  # steps of the grid
_COLUMNS_A_BOUNDARY = 9  # more boundaries than this allows would fill the plane
_ROOMY = 45  # columns
_ROOM_FOR_NAME = 1.5  # rows
_HEADROOM = 0.25  # of the targets' range, above and below, for the fits' swings
_DOTS_A_COLUMN = 12  # along a curve, so that its steep stretches are not broken up


def parts_of(run: Run) -> dict[str, Floats]:
    if run.noise is None:
        return {"variance": run.each("variance")}
    noise = np.full(len(run.points), run.noise)
    return {"noise": noise, "variance": run.each("variance"), "bias²": run.each("bias2")}


def _total(run: Run) -> Floats:
    return np.sum([*parts_of(run).values()], 0)


def measure_name(run: Run) -> str:
    return "Brier score" if run.sketch.train.classes else "squared error"


def stack(scene: Scene[Run]) -> Picture:
    run, parts = scene.run, parts_of(scene.run)
    total = _total(run)
    scale = total if run.sketch.world else run.each("held_out_loss")
    count = first_sizes(scene)
    x, top, series = np.arange(len(total), dtype=float), top_of(scale[:count]), list[Series]()
    if before := before_along(scene, _total):
        series.append(Series(*before, "faint", "before" if scene.width > _ROOMY else ""))
    if not run.sketch.world:
        series.append(Series(x, scale, "validation", "held-out error"))
    inks = [tint(HUES[name], strong=True) for name in parts]
    backdrop = stacked(x, [*parts.values()], inks, scene.look)
    names = _names(scene, {name: each[:count] for name, each in parts.items()}, top, count)
    up = Axis(measure_name(run), 0, top, tight=True)
    rules = [Rule(x=scene.at[SIZE], ink="accent bold")]
    lines = chart(scene, [*series, *names], size_axis(scene, count), up, rules, backdrop)
    keys: list[Line] = [
        [swatch(layer, ink, scene.look), f" {name}"]
        for layer, (name, ink) in enumerate(zip(parts, inks, strict=True))
    ]
    title = "The parts of the true error" if run.sketch.world else "Variance, by resampling"
    key = joined([*keys[::-1], legend(series)], "  " if scene.width > _ROOMY else " ")
    return Picture(title, lines, legend=key, click=along(lines, SIZE, range(count)))


def _names(scene: Scene[Run], parts: dict[str, Floats], top: float, count: int) -> list[Series]:
    """Each part's name, written where the part is thickest."""
    columns, series = scene.width - 6, []
    x = np.linspace(0, count - 1, columns)
    edges = [np.zeros(columns)]
    for each in parts.values():
        edges.append(edges[-1] + np.interp(x, range(len(each)), each, right=0))
    for name, low, high in zip(parts, edges, edges[1:], strict=False):
        under, over = (
            np.lib.stride_tricks.sliding_window_view(each.clip(max=top), len(name) + 2)
            for each in (low, high)
        )
        room = over.min(1) - under.max(1)
        at = int(room.argmax())
        if room[at] > _ROOM_FOR_NAME * top / scene.height:
            middle = under[at].max() + room[at] / 2
            series.append(Series([x[at + 1]], [middle], "text bold", marker=name, style="points"))
    return series


def overlay(scene: Scene[Run], point: Point) -> Picture:
    run, grid = scene.run, scene.run.sketch.grid
    if grid and len(grid.shape) == 1:
        picture = _curves(scene, point, grid)
    elif grid and len(grid.shape) == 2:
        point = replace(point, overlaid=point.overlaid[: scene.width // _COLUMNS_A_BOUNDARY])
        picture = _boundaries(scene, point, grid)
    else:
        picture = _points(scene, point)
    drawn = "samples" if run.sketch.world else "resamples"
    return replace(
        picture, title=f"Fits to {len(point.overlaid)} {drawn}: {run.names[scene.at[SIZE]]}"
    )


def _curves(scene: Scene[Run], point: Point, kept: Grid) -> Picture:
    sketch, (known,) = scene.run.sketch, kept.axes
    xs = np.linspace(known[0], known[-1], _DOTS_A_COLUMN * scene.width)
    fits = np.array([np.interp(xs, known, each) for each in point.overlaid])
    true = sketch.world.expected(xs[:, None])[:, -1] if sketch.world else None
    label = f"chance of {sketch.train.classes[-1]}" if sketch.train.classes else sketch.train.target
    low, high = (0, 1) if sketch.train.classes else kept.corners.y
    room = 0 if sketch.train.classes else _HEADROOM * (high - low)
    y = Axis(label, low - room, high + room, tight=True)
    mean = np.interp(xs, known, point.mean)
    return _spread(scene, xs, fits, mean, true, input_axis(kept.corners, 0), y)


def _points(scene: Scene[Run], point: Point) -> Picture:
    """With many inputs, each column is one of them, in order of what the fits should say."""
    sketch, mean = scene.run.sketch, point.mean
    true = sketch.world.truth[:, -1] if sketch.world else None
    order = np.argsort(mean if true is None else true, kind="stable")
    if sketch.world:
        x, y = "each input", Axis(f"chance of {sketch.train.classes[-1]}", 0, 1)
    elif sketch.train.classes:
        x, y = "held-out rows", Axis("chance of its class", 0, 1)
    else:
        x, y = "held-out rows", Axis.around("predicted", sketch.tested.y)
    xs, fits = np.arange(len(order), dtype=float), point.overlaid[:, order]
    return _spread(
        scene, xs, fits, mean[order], None if true is None else true[order], Axis(x, ticks={}), y
    )


def _spread(
    scene: Scene[Run], xs: Floats, fits: Floats, mean: Floats, true: Floats | None, x: Axis, y: Axis
) -> Picture:
    """The fits, their mean, and the truth, with the gap between those two shaded."""
    fine = np.linspace(xs[0], xs[-1], _DOTS_A_COLUMN * scene.width)
    mean, gap = np.interp(fine, xs, mean), None
    # Dots keep their own colour where they cross others, and lines have markers.
    style: Literal["dots", "line"] = (
        "dots" if scene.look.colour and not scene.look.ascii else "line"
    )
    series = [
        Series(np.tile(xs, len(fits)), fits.ravel(), _FITS, "fits", style="dots"),
        Series(fine, mean, "bold", "mean", "" if style == "dots" else "o", style),
    ]
    if true is not None:
        true = np.interp(fine, xs, true)
        series.append(Series(fine, true, "true", "true"))
        if scene.look.colour and scene.run.points[scene.at[SIZE]].shows_bias:
            gap = band(fine, np.minimum(mean, true), np.maximum(mean, true), _GAP)
    key = joined([legend(series), [Span(" ", _GAP), " bias"] if gap else ""])
    return Picture("", chart(scene, series, x, y, backdrop=gap), legend=key)


def _boundaries(scene: Scene[Run], point: Point, kept: Grid) -> Picture:
    """Each fit's boundary, over the regions of their mean."""
    sketch = scene.run.sketch
    x, y = (input_axis(extent(sketch), column) for column in (0, 1))

    def backdrop(xs: Floats, ys: Floats) -> list[list[Span]]:
        cells = class_cells(scene, point.mean[kept.nearest(grid(xs, ys))])
        return [cells[start : start + len(xs)] for start in range(0, len(cells), len(xs))]

    # The kept grid is coarser than the dots, so each dot takes the class of the points around it.
    (across, from_columns), (up, from_rows) = map(
        _blend, kept.axes, (2 * scene.width, 4 * scene.height)
    )
    classes, dots = np.arange(point.mean.shape[1])[:, None, None], []
    for each in point.overlaid:
        shares = from_rows @ (classes == each.reshape(kept.shape).T) @ from_columns.T
        dots.append(boundary(across, up, shares.argmax(0)))
    xs, ys = np.hstack(dots)
    series = [Series(xs, ys, _FITS, "boundaries", style="dots")]
    if sketch.world:
        series.append(replace(true_boundary(scene, sketch.world, x, y), label="true"))
    key = joined([legend(series), [class_cells(scene, np.eye(2))[::-1], " mean"]])
    return Picture("", chart(scene, series, x, y, backdrop=backdrop), legend=key)


def _blend(known: Floats, count: int) -> tuple[Floats, Floats]:
    """So many places along an axis, and for each the weights of the known places near it."""
    apart = np.linspace(0, len(known) - 1, count)[:, None] - np.arange(len(known))
    return np.linspace(known[0], known[-1], count), (_BLUR - np.abs(apart)).clip(0)
