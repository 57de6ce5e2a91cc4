"""Error against the size of the tree, out as it grows and back as it is pruned."""

import numpy as np

from engine.arrays import Floats
from engine.labs.tree.snapshot import Run
from tuiapp.drawing.axis import Axis, ceiling
from tuiapp.drawing.chart import Rule, Series, chart, legend
from tuiapp.views.common.view import Picture, Scene
from tuiapp.views.tree.outline import STEP


def error_curves(scene: Scene[Run]) -> Picture:
    run, curves = scene.run, scene.run.curves
    now, top = curves.index(scene.at[STEP]), curves.index(len(run.history.splits))
    out, back, known = slice(min(now, top) + 1), slice(top, now + 1), _known(run)
    folds = bool(curves.held_out) and not len(run.sample.validation)
    series = [
        Series(curves.size[out], errors[out], name, "folds" if folds and name != "train" else name)
        for name, errors in known.items()
    ]
    # Pruning retraces the same sizes, so only its most telling error is drawn.
    telling = list(known.values())[-1]
    if now > top and run.history.cuts:
        size, errors = (each[back][np.isfinite(telling[back])] for each in (curves.size, telling))
        series += [
            Series(size, errors, "accent", "pruned", marker="◀"),
            Series(size[-1:], errors[-1:], "accent", marker="◀", style="points"),
        ]
    ghosts = [scene.ghost] if scene.ghost else []
    before = [Series(g.curves.size, list(_known(g).values())[-1], "ghost") for g in ghosts]
    every = [*known.values(), *(np.asarray(ghost.y) for ghost in before)]
    # The smallest trees may leave the chart: the detail is lower down.
    highest = max(np.nanmax(each[len(each) // 16 :]) for each in every)
    largest = max(each.curves.size.max() for each in (run, *ghosts))
    x = Axis("nodes", 0, max(largest, 5))
    y = Axis("error rate", 0, ceiling(highest * 1.05))
    rules = [Rule("noise floor", y=run.sample.world.floor)] if run.sample.world else []
    single = [Series(s.x, s.y, s.ink, style="points") for s in series if np.size(s.x) == 1]
    lines = chart(scene, [*before, *single, *series], x, y, rules)
    return Picture("Error", lines, legend=legend(series))


def _known(run: Run) -> dict[str, Floats]:
    named = {name: getattr(run.curves, name) for name in ("train", "validation", "true")}
    return {name: errors for name, errors in named.items() if np.isfinite(errors).any()}
