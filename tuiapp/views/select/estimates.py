"""What the choice is worth: its own score beside the honest ones."""

from dataclasses import replace

import numpy as np

from engine.evaluation.intervals import Interval
from engine.labs.select.snapshot import SearchRun
from tuiapp.drawing.axis import Axis
from tuiapp.drawing.canvas import Canvas
from tuiapp.drawing.chart import chart
from tuiapp.drawing.text import Line, Span, fit
from tuiapp.views.common.prose import message
from tuiapp.views.common.view import Picture, Scene
from tuiapp.views.common.words import error_name
from tuiapp.views.select.words import named, value


def sentence(scene: Scene[SearchRun]) -> Line:
    run, selection = scene.run, scene.run.search.selection
    if not selection or not run.chosen:
        return "Scoring every candidate, then making the whole choice again inside each fold."
    true = "" if run.true_error is None else f"; the truth is {value(run, run.true_error)}"
    return [
        f"Of {run.search.errors.size} candidates the choice is {named(run, run.chosen)}. ",
        f"Its score, {value(run, run.search.errors[run.chosen])}, may be luck. Nested, it is ",
        Span(value(run, selection.nested_error), "bold"),
        f"{true}.",
    ]


def picture(scene: Scene[SearchRun]) -> Picture:
    """Each estimate of the chosen model's error on one scale, with its interval if it has one."""
    run, selection = scene.run, scene.run.search.selection
    if not selection or not run.chosen:
        return message(scene, "What the choice is worth", "Training…")
    own, true = float(run.search.errors[run.chosen]), run.true_error
    found = [
        ("Own score", Interval(own, own, own), "•", "train"),
        ("Nested", selection.estimate, "+", "validation"),
    ]
    if run.seal.score:
        found.append(("Test set", run.seal.score, "+", "accent"))
    if true is not None:
        found.append(("Truth", Interval(true, true, true), "*", "true"))
    gap = min(max((scene.height - 3) // (len(found) - 1), 1), 4)
    wide = scene.width > 60
    margin = 36 if wide else 18
    across = Axis(error_name(run.labels), 0, 1.05 * max(each.high for _, each, *_ in found))
    scale, lines = across.fitted([]), list[Line]()
    for name, (error, low, high), mark, ink in found:
        strip = Canvas(max(scene.width - margin - 1, 1), 1)
        left, at, right = (
            np.nan_to_num(scale.place([low, error, high])).clip(0, 0.999) * strip.width
        )
        if low < high:
            strip.put(int(left), 0, f"├{'─' * (int(right) - int(left) - 1)}┤", ink)
        strip.put(int(at), 0, mark, f"{ink} bold")
        span = f"  {value(run, low)} to {value(run, high)}" if wide and low < high else ""
        words: Line = [f" {name:10}", Span(value(run, error), "bold"), Span(span, "faint")]
        edge = Span("│", "ghost")
        lines += [[fit(words, margin), edge, strip.lines()[0]]]
        lines += [Span(" " * margin + "│", "ghost")] * (gap - 1)
    foot = chart(replace(scene, width=scene.width - margin, height=3), [], across, Axis(ticks={}))
    lines[len(lines) + 1 - gap :] = [[" " * margin, line] for line in foot[1:]]
    return Picture("What the choice is worth", lines, legend="├─┤ 95%")
