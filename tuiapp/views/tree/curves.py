"""Error against the size of the tree, out as it grows and back as it is pruned."""

from typing import Literal

import numpy as np

from engine.arrays import Floats
from engine.labs.tree.snapshot import Run
from tuiapp.drawing.axis import Axis
from tuiapp.drawing.chart import Rule, Series, chart
from tuiapp.drawing.inks import MARKERS
from tuiapp.drawing.text import Line, Span
from tuiapp.views.common.clicks import along
from tuiapp.views.common.view import Picture, Scene
from tuiapp.views.common.words import error_figure, readout
from tuiapp.views.tree.outline import STEP

_LEAST_RANGE, _HEADROOM = 0.01, 1.05


def error_curves(scene: Scene[Run]) -> Picture:
    run, curves = scene.run, scene.run.curves
    ghosts = [scene.ghost] if scene.ghost and _by_chances(scene.ghost) == _by_chances(run) else []
    now, top = curves.index(scene.at[STEP]), curves.index(len(run.history.splits))
    low, high = _error_range([run, *ghosts])
    if any(each[now] > high for each in _known(run).values()):  # the cursor is among the first
        high = _HEADROOM * max(each.max() for each in _known(run).values())
    series = _series(run, scene.at[STEP], high)
    before = [Series(g.curves.size, _clipped(_most_honest(g), high), "ghost") for g in ghosts]
    x = Axis("nodes", 0, max(5, *(each.curves.size.max() for each in (run, *ghosts))))
    y = Axis("Brier score" if _by_chances(run) else "error rate", low, high, tight=True)
    rules = [Rule("now", x=curves.size[now], ink="accent")]
    if run.sample.world:
        rules.append(Rule("noise floor", y=run.sample.world.floor))
    lines = chart(scene, [*before, *series], x, y, rules)
    click = along(lines, STEP, curves.size[: top + 1], curves.step[: top + 1].tolist())
    figures = {
        name: error_figure(each[now], not _by_chances(run)) for name, each in _known(run).items()
    }
    name: Line = (
        Span("◀ while pruning", "accent")
        if now > top and run.history.cuts
        else y.label.capitalize()
    )
    title, key = readout(name, figures, scene.width)
    return Picture(title, lines, legend=key, click=click)


def _series(run: Run, step: int, high: float) -> list[Series]:
    curves = run.curves
    now, top = curves.index(step), curves.index(len(run.history.splits))
    out = slice(min(now, top) + 1)
    style: Literal["line", "points"] = "line" if out.stop > 1 else "points"
    series = [
        Series(
            curves.size[out], _clipped(errors, high)[out], name, marker=MARKERS[name], style=style
        )
        for name, errors in _known(run).items()
    ]
    if (
        now > top and run.history.cuts
    ):  # pruning retraces the same sizes, so only one of its errors is drawn
        size, errors = curves.size[top : now + 1], _most_honest(run)[top : now + 1]
        series.insert(-1, Series(size, errors, "accent", marker="◀"))
        series.append(Series(size[-1:], errors[-1:], "accent bold", marker="◀", style="points"))
    return series


def _by_chances(run: Run) -> bool:
    """With a rare class the error rate is flat, so the chart shows what the verdict goes by."""
    return any(verdict.measure == "Brier score" for verdict in run.verdicts[:1])


def _clipped(errors: Floats, high: float) -> Floats:
    """Without the stretch above the chart, which would be drawn as a plateau along its top."""
    return np.where(np.minimum(errors, np.append(errors[1:], 0)) > high, np.nan, errors)


def _most_honest(run: Run) -> Floats:
    return list(_known(run).values())[-1]


def _known(run: Run) -> dict[str, Floats]:
    if _by_chances(run):
        train, validation = np.array([(each.train, each.error) for each in run.verdicts]).T
        return {"train": train, "validation": validation}
    named = {name: getattr(run.curves, name) for name in ("train", "validation", "true")}
    return {name: errors for name, errors in named.items() if np.isfinite(errors).any()}


def _error_range(runs: list[Run]) -> tuple[float, float]:
    """The first few trees may leave the chart, so that the later rise can be seen."""
    errors = np.concatenate(
        [each[len(run.curves.step) // 8 :] for run in runs for each in _known(run).values()]
    )
    floors = [run.sample.world.floor for run in runs if run.sample.world]
    low, high = min([np.nanmin(errors), *floors]), max([np.nanmax(errors), *floors])
    spare = max(high - low, high / 4, _LEAST_RANGE) / 10
    return max(low - spare, 0), high + spare
