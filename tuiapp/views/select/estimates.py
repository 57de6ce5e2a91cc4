"""What one search's choice is worth: its lowest error beside the honest figures."""

from dataclasses import replace
from typing import Any

import numpy as np

from engine.evaluation.intervals import Interval
from engine.labs.select.snapshot import SearchRun
from tuiapp.drawing.axis import Axis, Scale
from tuiapp.drawing.canvas import Canvas
from tuiapp.drawing.chart import chart
from tuiapp.drawing.text import Line, Span, fit
from tuiapp.views.common.prose import message
from tuiapp.views.common.view import Picture, Scene
from tuiapp.views.common.words import asked, error_name
from tuiapp.views.select.words import FIGURES, figure_name, named, value

_TITLE = "The pick's error"
_WIDE = 60  # columns that leave room to write out each interval
_LOOKS = FIGURES | {"test": ("accent", "■")}


def sentence(scene: Scene[Any]) -> Line:
    run, selection = scene.run, scene.run.search.selection
    if not selection or not run.chosen:
        return "Scoring every model, then making the whole choice again inside each fold."
    true = "" if run.true_error is None else f"; in truth it is {value(run, run.true_error)}"
    return asked(
        "Which model wins?",
        f"{named(run, run.chosen).capitalize()}. ",
        f"The lowest error seen is {value(run, selection.best_cv_error)}. On examples with no say ",
        f"in the pick (nested) it is {value(run, selection.nested_error)}{true}.",
    )


def picture(scene: Scene[Any]) -> Picture:
    """Each estimate of the chosen model's error on one scale, with its interval if it has one."""
    run = scene.run
    if not (found := _figures(run)):
        return message(scene, _TITLE, "Training…")
    height = max(scene.height - 2, len(found))
    margin = 38 if scene.width > _WIDE else 21
    top = max(each.high for each in found.values() if each)
    across = Axis(error_name(run.labels), 0, 1.05 * top)
    lines: list[Line] = [Span(" " * margin + "│", "ghost")] * height
    gap = max(height // len(found), min((height - 1) // (len(found) - 1), 2))
    first = (height - gap * (len(found) - 1) - 1) // 2
    for row, (key, figure) in enumerate(found.items()):
        name = "test set" if key == "test" else figure_name(run, key)
        words, strip = _row(run, figure, key, across.fitted([]), scene.width - margin - 1)
        label = Span(f" {name:14}", _LOOKS[key][0])
        shown = words if scene.width > _WIDE else words[:1]
        lines[first + gap * row] = [fit([label, shown], margin), Span("│", "ghost"), strip]
    foot = chart(replace(scene, width=scene.width - margin, height=3), [], across, Axis(ticks={}))
    lines += [[" " * margin, line] for line in foot[1:]]
    return Picture(_TITLE, lines, legend="├─┤ 95% interval")


def _figures(run: SearchRun) -> dict[str, Interval | None]:
    """None for the test set while it is sealed. Until then, its page leaves out the truth."""
    if not (selection := run.search.selection):
        return {}
    found: dict[str, Interval | None] = {
        "lowest": Interval(*[selection.best_cv_error] * 3),
        "nested": selection.estimate,
    }
    testing = run.settings.view == "test"
    if testing or run.seal.score:
        found["test"] = run.seal.score
    if run.true_error is not None and (run.seal.score or not testing):
        found["true"] = Interval(*[run.true_error] * 3)
    return found


def _row(
    run: SearchRun, figure: Interval | None, key: str, scale: Scale, width: int
) -> tuple[list[Line], Line]:
    """A figure in words, and drawn along the scale."""
    if figure is None:
        return [Span("  ?", "bold")], Span(" sealed", "faint")
    (error, low, high), (ink, marker), strip = figure, _LOOKS[key], Canvas(max(width, 1), 1)
    left, at, right = np.nan_to_num(scale.place([low, error, high])).clip(0, 0.999) * strip.width
    words: list[Line] = [Span(value(run, error), "bold")]
    if low < high:
        strip.put(int(left), 0, f"├{'─' * (int(right) - int(left) - 1)}┤", ink)
        words.append(Span(f"  {value(run, low)} to {value(run, high)}", "faint"))
    strip.put(int(at), 0, marker, f"{ink} bold")
    return words, strip.lines()[0]
