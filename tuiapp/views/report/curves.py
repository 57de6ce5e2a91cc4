"""Error against the number of training rows, and against lambda."""

import numpy as np

from engine.labs.report.snapshot import Report
from tuiapp.drawing.axis import Axis
from tuiapp.drawing.chart import Rule, Series, chart, legend
from tuiapp.drawing.inks import CLASS_MARKERS, class_ink
from tuiapp.views.common.view import Picture, Scene
from tuiapp.views.report.words import waiting


def learning_curve(scene: Scene[Report]) -> Picture:
    run, curve = scene.run, scene.run.curve
    if curve is None:
        return waiting(scene, "Learning curve")
    series = [
        Series(curve.rows, curve.train * _unit(run), "train", "train"),
        Series(curve.rows, curve.held_out * _unit(run), "validation", "held out"),
    ]
    ticks = {float(rows): f"{rows:,.0f}" for rows in curve.rows}
    x = Axis("training rows", curve.rows[0] / 1.1, curve.rows[-1] * 1.1, log=True, ticks=ticks)
    y, rules = _errors(run, float(np.nanmax(curve.held_out)))
    lines = chart(scene, series, x, y, rules)
    return Picture("Learning curve", lines, legend=legend(series))


def lambda_curves(scene: Scene[Report]) -> Picture:
    """Plain cross-validation. The lowest point of all is the optimistic "best CV"."""
    run, title = scene.run, "Cross-validation by lambda"
    series = [
        Series(e.lambdas, e.by_lambda * _unit(run), class_ink(i + 3), e.name, CLASS_MARKERS[i])
        for i, e in enumerate(run.entries[1:])
        if e.lambdas is not None and e.by_lambda is not None
    ]
    if not series:
        return waiting(scene, title)
    bests = [entry.best_cv for entry in run.entries]
    y, rules = _errors(run, max(bests), lowest=0.8 * min(bests))
    lines = chart(scene, series, Axis("lambda", log=True), y, rules)
    return Picture(title, lines, legend=legend(series))


def _unit(run: Report) -> int:
    return 100 if run.labels.classes else 1


def _errors(run: Report, highest: float, lowest: float = 0) -> tuple[Axis, list[Rule]]:
    """A model that has blown up may leave the chart."""
    baseline, unit = run.baseline_error, _unit(run)
    top = min(unit * 1.1 * min(highest, 3 * baseline), 100 if unit > 1 else np.inf)
    rules = [Rule("baseline", y=baseline * unit)]
    if run.floor is not None:
        rules.append(Rule("noise floor", y=run.floor * unit))
    return Axis("% wrong" if run.labels.classes else "squared error", unit * lowest, top), rules
