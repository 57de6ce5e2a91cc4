"""Error against the size of the tree, out as it grows and back as it is pruned."""

from dataclasses import replace

import numpy as np

from engine.arrays import Floats
from engine.labs.tree.snapshot import Run
from tuiapp.drawing.axis import Axis
from tuiapp.drawing.chart import Rule, Series, chart, legend
from tuiapp.views.common.clicks import along
from tuiapp.views.common.view import Picture, Scene
from tuiapp.views.tree.outline import STEP


def error_curves(scene: Scene[Run]) -> Picture:
    run, ghosts = scene.run, [scene.ghost] if scene.ghost else []
    low, high = _error_range([run, *ghosts])
    series = _series(run, scene.at[STEP], high)
    before = [Series(g.curves.size, _clipped(_most_honest(g), high), "ghost") for g in ghosts]
    single = [replace(each, style="points") for each in series if np.size(each.x) == 1]
    x = Axis("nodes", 0, max(5, *(each.curves.size.max() for each in (run, *ghosts))))
    rules = [Rule("noise floor", y=run.sample.world.floor)] if run.sample.world else []
    lines = chart(scene, [*before, *series, *single], x, Axis("error rate", low, high), rules)
    growing = slice(run.curves.index(len(run.history.splits)) + 1)
    click = along(lines, STEP, run.curves.size[growing], run.curves.step[growing].tolist())
    key = legend(sorted(series, key=lambda each: each.ink == "accent"))
    return Picture("Error", lines, legend=key, click=click)


def _series(run: Run, step: int, high: float) -> list[Series]:
    curves = run.curves
    now, top = curves.index(step), curves.index(len(run.history.splits))
    out, back = slice(min(now, top) + 1), slice(top if now > top else now + 1, now + 1)
    names = {} if len(run.sample.validation) else {"validation": "folds"}
    series = [
        Series(curves.size[out], _clipped(errors, high)[out], name, names.get(name, name))
        for name, errors in _known(run).items()
    ]
    if run.history.cuts:  # pruning retraces the same sizes, so only one of its errors is drawn
        size, errors = curves.size[back], _most_honest(run)[back]
        series.insert(-1, Series(size, errors, "accent", "pruned", marker="◀"))
        series.append(Series(size[-1:], errors[-1:], "accent bold", marker="◀"))
    return series


def _clipped(errors: Floats, high: float) -> Floats:
    """Without the stretch above the chart, which would be drawn as a plateau along its top."""
    return np.where(np.minimum(errors, np.append(errors[1:], 0)) > high, np.nan, errors)


def _most_honest(run: Run) -> Floats:
    return list(_known(run).values())[-1]


def _known(run: Run) -> dict[str, Floats]:
    named = {name: getattr(run.curves, name) for name in ("train", "validation", "true")}
    return {name: errors for name, errors in named.items() if np.isfinite(errors).any()}


def _error_range(runs: list[Run]) -> tuple[float, float]:
    """The first few trees may leave the chart, so that the later rise can be seen."""
    errors = np.concatenate(
        [each[len(run.curves.step) // 8 :] for run in runs for each in _known(run).values()]
    )
    floors = [run.sample.world.floor for run in runs if run.sample.world]
    low, high = min([np.nanmin(errors), *floors]), max([np.nanmax(errors), *floors])
    spare = max(high - low, 0.1) / 10
    return max(low - spare, 0), high + spare
