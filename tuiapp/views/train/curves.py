"""Training, validation and true error against the step."""

import numpy as np

from engine.arrays import Floats
from engine.labs.train.snapshot import Run
from tuiapp.drawing.axis import Axis, ceiling
from tuiapp.drawing.chart import Rule, Series, chart, legend
from tuiapp.views.common.clicks import along
from tuiapp.views.common.view import Picture, Scene
from tuiapp.views.common.words import error_name

_WIDE = 60  # columns that leave the legend room to name the run before


def error_curves(scene: Scene[Run]) -> Picture:
    return _curves(scene, loss=bool(scene.at["measure"]))


def loss_curves(scene: Scene[Run]) -> Picture:
    return _curves(scene, loss=True)


def _curves(scene: Scene[Run], loss: bool) -> Picture:
    run, shown = scene.run, scene.at["step"] + 1
    curves = _by_name(run, loss)
    series = [
        Series(run.steps[:shown], values[:shown], name, name) for name, values in curves.items()
    ]
    ghosts = []
    if scene.ghost:
        # Its training curve and its most telling other one: a third would only clutter.
        before = list(_by_name(scene.ghost, loss).values())
        ghosts = [Series(scene.ghost.steps, values, "ghost") for values in (before[0], before[-1])]
    every = [*curves.values(), *(np.asarray(ghost.y) for ghost in ghosts)]
    # The first few steps, and any blow-up, may leave the chart: the detail is lower down.
    highest = min(max(each[len(each) // 8 :].max() for each in every), 5 * curves["train"][0])
    best = run.steps[run.best_frame(shown - 1)]
    rules = [Rule(f"best {best}", x=best), Rule("noise floor", y=run.floor(loss))]
    x = Axis("step", 1, run.settings.steps, log=True)
    y = Axis(
        f"{run.settings.loss} loss" if loss else error_name(run.sample.train), 0, ceiling(highest)
    )
    key = legend(series)
    if ghosts and scene.width > _WIDE:
        key = legend([*series, Series([], [], "faint", "before")])
    lines = chart(scene, [*ghosts, *series], x, y, rules)
    click = along(lines, "step", run.steps)
    return Picture("Loss" if loss else "Error", lines, legend=key, click=click)


def _by_name(run: Run, loss: bool) -> dict[str, Floats]:
    names = ("train", "validation", "true") if run.sample.world else ("train", "validation")
    return {name: getattr(run.scores, f"{name}_loss" if loss else name) for name in names}
