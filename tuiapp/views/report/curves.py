"""Error against the number of training rows, and against lambda."""

import math

import numpy as np

from engine.arrays import Floats
from engine.labs.report.snapshot import Report
from tuiapp.drawing.axis import Axis
from tuiapp.drawing.chart import Rule, Series, chart, legend
from tuiapp.drawing.inks import CLASS_MARKERS, class_ink
from tuiapp.drawing.text import Line, Span
from tuiapp.views.common.prose import message
from tuiapp.views.common.view import Picture, Scene
from tuiapp.views.report.words import WAIT, amount, error_words, waiting


def learning_curve(scene: Scene[Report]) -> Picture:
    run, curve = scene.run, scene.run.curve
    if curve is None:
        return waiting(scene, "Learning curve")
    series = [
        Series(curve.rows, _shown(run, curve.train), "train", "train"),
        Series(curve.rows, _shown(run, curve.held_out), "validation", "held out"),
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
        Series(e.lambdas, _shown(run, e.by_lambda), class_ink(i + 3), e.name, CLASS_MARKERS[i])
        for i, e in enumerate(run.entries[1 : len(CLASS_MARKERS)])
        if e.lambdas is not None and e.by_lambda is not None
    ]
    if not series:
        return message(scene, title, WAIT if run.waiting else "No model here has a lambda.")
    bests = [entry.best_cv for entry in run.entries if entry.best_cv is not None]
    y, rules = _errors(run, max(bests), lowest=0.8 * min(bests))
    lines = chart(scene, series, Axis("lambda", log=True), y, rules)
    return Picture(title, lines, legend=legend(series))


def more_data_sentence(scene: Scene[Report]) -> Line:
    run, curve = scene.run, scene.run.curve
    if curve is None:
        return WAIT
    if len(curve.rows) < 2:
        return [Span("Cannot tell ", "bold"), "whether more data would help: there is too little."]
    (before, after), (fewer, more) = curve.held_out[-2:], curve.rows[-2:]
    head = {
        "helps": Span("More data should help: ", "good bold"),
        "little": Span("More data would help this model little: ", "bold"),
        "cannot-tell": Span("Cannot tell whether more data would help: ", "bold"),
    }[curve.more_data]
    bound = ""
    if curve.more_data == "little" and curve.gain and after:
        share = max(math.ceil(100 * curve.gain.high / after), 1)
        measure = "error rate" if run.labels.classes else "squared error"
        bound = f" A saving of over {share}% of the {measure} is ruled out."
    return [
        head,
        f"from {fewer:,.0f} to {more:,.0f} training rows, the held-out {error_words(run)} went "
        f"from {amount(run, before)} to {amount(run, after)}.{bound}",
    ]


def _shown(run: Report, errors: Floats) -> Floats:
    return errors if run.labels.classes else np.sqrt(errors)


def _errors(run: Report, highest: float, lowest: float = 0) -> tuple[Axis, list[Rule]]:
    """A model that has blown up may leave the chart."""
    baseline = run.baseline_error
    top = min(1.15 * min(highest, 3 * baseline), 1 if run.labels.classes else np.inf)
    low, high, guess, floor = _shown(run, np.array([lowest, top, baseline, run.floor or np.nan]))
    rules = [Rule("baseline", y=guess), *([Rule("noise floor", y=floor)] if run.floor else [])]
    return Axis(error_words(run), low, high), rules
