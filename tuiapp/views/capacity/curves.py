"""Training, cross-validated and true error against the size of the model."""

from itertools import takewhile

import numpy as np

from engine.arrays import Floats
from engine.labs.capacity.snapshot import Run
from tuiapp.drawing.axis import Axis
from tuiapp.drawing.chart import Backdrop, Rule, Series, band, chart
from tuiapp.drawing.inks import tint
from tuiapp.drawing.text import Span
from tuiapp.views.capacity.axes import (
    SIZE,
    Heights,
    before_along,
    columns_a_size,
    first_sizes,
    size_axis,
    top_of,
)
from tuiapp.views.common.clicks import along
from tuiapp.views.common.view import Picture, Scene
from tuiapp.views.common.words import error_figure, error_name, readout

_HEADROOM = 1.15
_FAULTS = {"underfit": ("validation", tint(1)), "overfit": ("bad", tint(5))}  # ink and wash


def u_curves(scene: Scene[Run]) -> Picture:
    run, rules = scene.run, []
    curves = {"train": run.typical("train"), "validation": run.typical("held_out")}
    if run.sketch.world:
        curves["true"] = run.telling
        rules.append(Rule("noise floor", y=run.sketch.world.floor))
    return _picture(scene, curves, first_sizes(scene), rules, shows_faults=True)


def descent_curves(scene: Scene[Run]) -> Picture:
    run, rules = scene.run, []
    if run.can_fit_all:
        exact = float(np.interp(run.rows, run.weights, range(len(run.sizes))))
        rules.append(Rule("weights = examples", x=exact))
    if run.descent:
        first = run.descent.first
        rules.append(Rule(f"first minimum, at {run.names[first]}", y=float(run.telling[first])))
    if run.descent and run.descent.has_peak:
        rules.append(Rule("second descent ↓", x=len(run.sizes) - 1, ink="true", line=False))
    curves = {
        "train": run.typical("train"),
        "true" if run.sketch.world else "validation": run.telling,
    }
    return _picture(scene, curves, len(run.sizes), rules)


def _picture(
    scene: Scene[Run],
    curves: dict[str, Floats],
    count: int,
    rules: list[Rule],
    shows_faults: bool = False,
) -> Picture:
    """The first `count` sizes."""
    run, at, data = scene.run, scene.at[SIZE], scene.run.sketch.train
    x, before = (
        np.arange(len(run.points), dtype=float),
        before_along(scene, lambda run: run.telling),
    )
    heights = _heights(run, [each[:count] for each in curves.values()], before, count)
    series = [Series(x, heights(each), name, name) for name, each in curves.items()]
    if before:
        series.insert(0, Series(before[0], heights(before[1]), "ghost"))
    backdrop = _washes(run) if shows_faults and scene.look.colour else None
    if run.intervals:
        _, low, high = heights(np.transpose(run.intervals))
        if scene.look.colour:
            backdrop = band(x, low, high, tint(1))
        else:
            series = [Series(x, low, "ghost"), Series(x, high, "ghost"), *series]
    figures, up = dict.fromkeys(curves, "…"), heights.axis(error_name(data), scene.height)
    if at < len(x):
        series.append(_dot(at, float(heights(run.telling[at])), up))
        figures = {
            name: error_figure(each[at], bool(data.classes)) for name, each in curves.items()
        }
    series += _faults(scene, count, up.high or 0) if shows_faults else []
    axes = size_axis(scene, count), up
    lines = chart(
        scene, series, *axes, [*rules, *heights.rules, Rule(x=at, ink="accent")], backdrop
    )
    name = "Median error" if run.sketch.world and not data.classes else "Error"
    if run.intervals:
        name = "Error, with its 95% interval"
    title, key = readout(name, figures, scene.width)
    return Picture(title, lines, legend=key, click=along(lines, SIZE, range(count)))


def _dot(at: int, height: float, up: Axis) -> Series:
    """Where the cursor meets the curve, or an arrow if that is above the chart."""
    top = up.high or 0
    return Series(
        [at], [min(height, top)], "accent bold", "", "▲" if height > top else "", "points"
    )


def _heights(
    run: Run, curves: list[Floats], before: tuple[Floats, Floats] | None, count: int
) -> Heights:
    """Only a chart of all the sizes reaches up to a huge error."""
    tellings = [run.telling[:count]]
    if before and (seen := before[1][before[0] < count]).size:
        tellings.append(seen)
    highest = max(each.max() for each in [*curves, *tellings])
    if run.sketch.train.classes:
        return Heights(_HEADROOM * highest or 1)
    return Heights(top_of(*tellings), highest if count == len(run.sizes) else 0)


def _faults(scene: Scene[Run], count: int, top: float) -> list[Series]:
    """Each fault's name, over the middle of its first stretch of sizes."""
    kinds, names = [verdict.kind for verdict in scene.run.verdicts[:count]], []
    second_row = top * (1 - 1.5 / max(scene.height - 2, 2))  # the first has the axis's label
    for kind, (ink, _) in _FAULTS.items():
        if kind in kinds:
            first = kinds.index(kind)
            middle = first + (len([*takewhile(kind.__eq__, kinds[first:])]) - 1) / 2
            length = len(kind) / columns_a_size(scene, count)
            x = max(min(middle - length / 2, count - 1 - length), 0)
            names.append(Series([x], [second_row], f"{ink} bold", marker=kind, style="points"))
    return names


def _washes(run: Run) -> Backdrop | None:
    inks = [_FAULTS[each.kind][1] if each.kind in _FAULTS else "" for each in run.verdicts]

    def backdrop(xs: Floats, ys: Floats) -> list[list[Span]]:
        return [[Span(" ", inks[round(x)]) for x in xs.tolist()]] * len(ys)

    return backdrop if inks else None
