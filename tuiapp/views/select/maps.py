"""The map of errors, and the choices made from it."""

import numpy as np

from engine.arrays import Floats
from engine.labs.select.search import Cell
from engine.labs.select.snapshot import SearchRun
from tuiapp.drawing.axis import Axis
from tuiapp.drawing.chart import Rule, Series, chart
from tuiapp.drawing.inks import shade
from tuiapp.drawing.table import table
from tuiapp.drawing.text import Line, Span, fit, number, paragraphs
from tuiapp.views.common.prose import message
from tuiapp.views.common.view import Picture, Scene
from tuiapp.views.select.words import LEVEL_NAMES, level_name, value

_LABEL = 7  # the width of the second axis's values
_SHADED = 0.8  # the share of the errors that the shades span; a few huge ones would flatten them


def _map(
    scene: Scene[SearchRun], errors: Floats, marks: dict[Cell | None, str]
) -> tuple[list[Line], str]:
    """The lines, and a phrase that gives the unit. The lowest errors are shaded most."""
    run, search = scene.run, scene.run.search
    width = (scene.width - _LABEL) // len(search.lambdas)
    height = max((scene.height - 1) // len(search.levels), 1)
    known = errors[np.isfinite(errors)]
    low, high = (known.min(), np.quantile(known, _SHADED)) if known.size else (0, 1)
    roomy = width > 6 and (low >= 0.01 or bool(run.labels.classes)) and high < 1e4
    unit = 1.0
    if not roomy and not run.labels.classes and low > 0:
        unit = 10 ** (np.floor(np.log10(low * 1.5)) - 1)  # so that the lowest has two digits

    def figure(error: float) -> str:
        if roomy:
            text = value(run, error)
        else:
            text = f"{error:.2f}" if run.labels.classes else f"{error / unit:.0f}"
        text = text.removeprefix("0") if width < 5 and run.labels.classes else text
        if len(text) >= max(width, 4):
            return "+++"
        return text.lstrip(".") if width < 4 else text

    def cell(at: Cell, written: bool) -> Line:
        if at[0] >= len(errors):
            return fit(Span("·" if written else "", "ghost"), width, "^")
        text = figure(errors[at])[: width - 1] + marks.get(at, " ") if written else ""
        ink = shade(float(np.nan_to_num(1 - (errors[at] - low) / (high - low or 1))))
        return Span(text.rjust(min(width, 4)).center(width), f"{ink} bold" if at in marks else ink)

    lambdas = [
        f"{lam:g} ".replace("0.", "." if width < 5 else "0.")
        .rjust(min(width, 4))
        .center(width)[:width]
        for lam in search.lambdas
    ]
    corner = LEVEL_NAMES[str(run.settings.axis)]
    lines: list[Line] = [Span(f"{corner:>{_LABEL - 1}}↓" + "".join(lambdas), "faint")]
    for row, level in enumerate(search.levels):
        for written in (line == (height - 1) // 2 for line in range(height)):
            label = fit(Span(f"{level} " if written else "", "faint"), _LABEL, ">")
            lines.append([label, [cell((row, i), written) for i in range(len(search.lambdas))]])
    return lines, "" if unit == 1 else f" (×{number(unit)})"


def _title(name: str, unit: str) -> Line:
    return [f"{name}{unit}: ", Span(" lower is better ", shade(1)), "  lambda →"]


def held_out_map(scene: Scene[SearchRun]) -> Picture:
    search = scene.run.search
    lines, unit = _map(scene, search.losses, {search.one_se: "○", search.minimum: "◆"})
    both = " and simplest" if search.one_se == search.minimum else "  ○ simplest"
    key = f"◆ lowest{both} that is nearly as good"
    return Picture(_title("Validation loss", unit), lines[1:], lines[:1], key)


def refitted_map(scene: Scene[SearchRun]) -> Picture:
    run = scene.run
    lines, unit = _map(scene, run.search.refitted, {run.chosen: "◆"})
    title = _title(f"{'True' if run.world else 'Training'} error", unit)
    return Picture(title, lines[1:], lines[:1], "trained on all examples; ◆ picked")


def along_lambda(scene: Scene[SearchRun]) -> Picture:
    run, search = scene.run, scene.run.search
    if not search.minimum:
        return message(scene, "Along lambda", "Training…")
    level, x = search.minimum[0], np.arange(len(search.lambdas))
    series = [Series(x, search.losses[level], "validation")]
    key: Line = Span("+ validation", "validation")
    if run.world and not run.labels.classes and len(search.refitted) > level:
        series.append(Series(x, search.refitted[level], "true"))
        key = [key, Span("  * true", "true")]
    across = Axis("lambda", ticks={i: f"{lam:g}" for i, lam in enumerate(search.lambdas)})
    least = float(search.losses[search.minimum])
    up = Axis(
        "loss",
        high=None if run.labels.classes else min(4 * least, search.losses[level].max()),
    )
    series.append(Series([search.minimum[1]], [least], "bold", marker="◆", style="points"))
    lines = chart(scene, series, across, up, [Rule("nearly as good", y=search.limit)])
    return Picture(f"The row for {level_name(run, search.levels[level])}", lines, legend=key)


def fold_choices(scene: Scene[SearchRun]) -> Picture:
    run, selection, title = scene.run, scene.run.search.selection, "Each fold's own pick"
    if not selection:
        return message(scene, title, "Training…")
    rows = [
        [str(fold), f"{choice.lam:g}", str(run.search.levels[run.search.cell(choice)[0]])]
        for fold, choice in enumerate(selection.fold_choices, 1)
    ]
    names = [" fold", "lambda", LEVEL_NAMES[str(run.settings.axis)]]
    header, *lines = table(names, rows, scene.width, ">>>")
    how = paragraphs(
        [Span(" Each is picked without that fold, then scored on it.", "faint")], scene.width - 1, 1
    )
    return Picture(
        title, [*lines, *how] if len(lines) + len(how) < scene.height else lines, [header]
    )
