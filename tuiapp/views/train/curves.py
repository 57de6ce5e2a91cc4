"""Training, validation and true error against the step."""

from collections.abc import Sequence

import numpy as np

from engine.arrays import Floats
from engine.labs.train.snapshot import Run
from tuiapp.drawing.axis import Axis
from tuiapp.drawing.chart import Backdrop, Rule, Series, chart
from tuiapp.drawing.text import Span
from tuiapp.views.common.clicks import along
from tuiapp.views.common.view import Picture, Scene
from tuiapp.views.common.words import error_figure, error_name, readout

_HEADROOM = 1.12  # above the highest that a curve climbs after its minimum
_LEAST_HEIGHT = 1.6  # times the minimum, so that a curve which only falls shows its fall
_BLOW_UP = 5  # times the first training error: a curve that goes higher may leave the chart
_LEFT_ARM = 1.5  # the axis starts this many times before the step at which the curves come in
_LOST = " overfitting "


def error_curves(scene: Scene[Run]) -> Picture:
    return _curves(scene, loss=bool(scene.at["measure"]))


def loss_curves(scene: Scene[Run]) -> Picture:
    return _curves(scene, loss=True)


def _curves(scene: Scene[Run], loss: bool) -> Picture:
    run, frame = scene.run, scene.at["step"]
    curves, steps = _by_name(run, loss), run.steps[: frame + 1]
    series = [Series(steps, values[: frame + 1], name, name) for name, values in curves.items()]
    runs, ghosts = [run], []
    if scene.ghost:
        # Its training curve and its most telling other one: a third would only clutter.
        before = list(_by_name(scene.ghost, loss).values())
        ghosts = [Series(scene.ghost.steps, values, "ghost") for values in (before[0], before[-1])]
        runs.append(scene.ghost)
    name = f"{run.settings.loss} loss" if loss else error_name(run.sample.train)
    first, top = _window(runs, loss)
    if steps[-1] < first:  # the cursor is in the start-up, so that must be shown
        first, top = 1, _HEADROOM * max(top, *(values[0] for values in curves.values()))
    x, y = Axis("step", first, run.settings.steps, log=True), Axis(name, 0, top, tight=True)
    best = run.steps[curves["validation"].argmin() if loss else run.best_frame(len(run.steps) - 1)]
    rules = [Rule("best on validation", x=best), Rule("noise floor", y=run.floor(loss))]
    if ghosts:
        rules.append(Rule("before", y=float(np.asarray(ghosts[-1].y)[-1]), ink="ghost", line=False))
    lost = _lost(scene, steps, curves["true"]) if _shows_overfitting(scene, loss) else None
    lines = chart(scene, [*ghosts, *series], x, y, rules, lost)
    is_rate = bool(run.sample.train.classes) and not loss
    now = {name: error_figure(values[frame], is_rate) for name, values in curves.items()}
    loss_title = "Loss without penalty" if run.settings.lam else "Loss"
    title, key = readout(loss_title if loss else "Error", now, scene.width)
    return Picture(title, lines, legend=key, click=along(lines, "step", run.steps))


def _window(runs: Sequence[Run], loss: bool) -> tuple[float, float]:
    """The first step and the highest value that make the held-out curve's U fill the plot."""
    tops, every = [], [(run.steps, _by_name(run, loss)) for run in runs]
    for _, curves in every:
        held_out = list(curves.values())[-1]
        after = slice(int(held_out.argmin()), None)
        highest = max(values[after].max() for values in curves.values())
        top = max(_HEADROOM * highest, min(_LEAST_HEIGHT * held_out.min(), held_out.max()))
        tops.append(min(top, _BLOW_UP * curves["train"][0]))
    steps, held_out = every[0][0], list(every[0][1].values())[-1]
    above = np.flatnonzero(held_out[: held_out.argmin()] > max(tops))
    return max(steps[above[-1]] / _LEFT_ARM, 1) if above.size else 1, max(tops)


def _shows_overfitting(scene: Scene[Run], loss: bool) -> bool:
    run = scene.run
    if loss or not (run.sample.world and scene.look.colour):
        return False
    return bool(run.verdicts) and run.verdicts[scene.at["step"]].kind == "overfit"


def _lost(scene: Scene[Run], steps: Sequence[int], true: Floats) -> Backdrop:
    """Shades what has been lost: from the least true error so far, up to the true error."""
    true, validation = true[: len(steps)], scene.run.scores.validation[: len(steps)]
    least = int(true.argmin())

    def backdrop(xs: Floats, ys: Floats) -> list[list[Span]]:
        reach = np.interp(xs, steps[least:], true[least:], left=-np.inf, right=-np.inf)
        inside = (ys[:, None] >= true[least]) & (ys[:, None] <= reach)
        rows = [[Span(" ", "lost" if cell else "") for cell in row] for row in inside.tolist()]
        # The label ends the lowest row in which there is no curve or line to cut it.
        half_row = abs(ys[0] - ys[-1]) / max(len(ys) - 1, 1) / 2
        lowest = np.interp(xs, steps, np.minimum(true, validation))[-len(_LOST) :].min()
        is_clear = (ys - half_row > (scene.run.floor(loss=False) or 0)) & (ys + half_row < lowest)
        for row in np.flatnonzero(is_clear & inside[:, -len(_LOST) :].all(1))[-1:]:
            rows[row][-len(_LOST) :] = [Span(letter, "lost bold") for letter in _LOST]
        return rows

    return backdrop


def _by_name(run: Run, loss: bool) -> dict[str, Floats]:
    names = ("train", "validation", "true") if run.sample.world else ("train", "validation")
    return {name: getattr(run.scores, f"{name}_loss" if loss else name) for name in names}
