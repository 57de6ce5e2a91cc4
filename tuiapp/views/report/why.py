"""The columns that the model relies on, and how its prediction moves with each."""

import numpy as np

from engine.arrays import Floats
from engine.evaluation.reliance import Effect, Reliance
from engine.labs.report.snapshot import Report
from tuiapp.drawing.axis import Axis
from tuiapp.drawing.bars import bar
from tuiapp.drawing.chart import Series, chart
from tuiapp.drawing.table import table
from tuiapp.drawing.text import Line, Span, crop, inked
from tuiapp.views.common.clicks import by_line
from tuiapp.views.common.prose import message
from tuiapp.views.common.view import Cursor, Picture, Scene
from tuiapp.views.report.words import SHORT, figure, quantity, waiting

COLUMN = "column"
_NOTHING = "The chosen model ignores the inputs, so it relies on none of them."
_DATE_TICKS = 3

CURSOR: Cursor[Report] = Cursor(
    COLUMN,
    count=lambda run: len(run.reliance or ()),
    label=lambda run, at: run.reliance[at].column if run.reliance else "",
)


def columns(scene: Scene[Report]) -> Picture:
    run, title = scene.run, "Columns relied on"
    if run.reliance is None or run.influence is None or run.outcome is None:
        return waiting(scene, title)
    if not run.reliance:
        return message(scene, title, _NOTHING)
    without = {each.column: figure(run, each.score_without) for each in run.reliance}
    names = [*without, *(name for name in run.influence if name not in without)]
    room, top = max(scene.width // 5, 4), max(run.influence.values())
    rows: list[list[Line]] = [
        [
            Span(name, "" if name in without else "faint"),
            Span(without.get(name, ""), "validation"),
            f"{run.influence[name]:.0%}",
            bar(run.influence[name] / top, room, "accent" if name in without else "ghost"),
        ]
        for name in names
    ]
    header, *lines = table(["column", "without", "sway", ""], rows, scene.width, "<>><", gap=1)
    lines[scene.at[COLUMN]] = inked(lines[scene.at[COLUMN]], "selected")
    whole = f"{SHORT[run.metric.name]} with all: {figure(run, run.outcome.scores.score.value)}"
    click = by_line(COLUMN, range(len(without)))
    return Picture(title, lines, [header], Span(whole, "faint"), scene.at[COLUMN], click)


def effect(scene: Scene[Report], later: int = 0) -> Picture:
    """Of the selected column, or of one so many places after it."""
    if scene.run.reliance is None:
        return waiting(scene, "Effect")
    count = len(scene.run.reliance)
    return effect_of((scene.at[COLUMN] + later) % count if later < count else count, scene)


def effect_of(rank: int, scene: Scene[Report]) -> Picture:
    """Nothing, if fewer columns than this are relied on."""
    if rank >= len(scene.run.reliance or ()):
        return Picture("Effect", [])
    found = (scene.run.reliance or ())[rank]
    title: Line = ["Effect of ", crop(found.column, scene.width - 16)]
    if found.effect is None:
        return message(scene, title, "It is free text. The model scores the words in it.")
    feature, values = found.effect.feature, found.effect.values
    label, predicted = _predicted(scene.run, found.effect)
    if feature.levels:
        return Picture(title, _by_level(scene, found.effect, label, predicted))
    ticks = None
    if feature.is_date:
        days = np.linspace(values[0], values[-1], _DATE_TICKS)
        ticks = {day: feature.show(day)[:10] for day in days}
    series = [
        Series(values, predicted, "accent"),
        Series(values, predicted, "accent", style="points"),
    ]
    across = Axis(found.column[: scene.width // 2], ticks=ticks)
    return Picture(title, chart(scene, series, across, Axis.around(label, predicted)))


def sentence(scene: Scene[Report]) -> Line:
    run, outcome = scene.run, scene.run.outcome
    if run.reliance is None or outcome is None:
        return "Finding the columns that the model relies on…"
    if not run.reliance:
        return _NOTHING
    found = run.reliance[scene.at[COLUMN]]
    whole, less = (figure(run, each) for each in (outcome.scores.score.value, found.score_without))
    change = f"the {run.metric.words} goes from {whole} to about {less}"
    luck = "" if found.is_clear else ", which could be luck"
    return ["Without ", Span(found.column, "bold"), f", {change}{luck}.", _movement(run, found)]


def _movement(run: Report, found: Reliance) -> str:
    if found.effect is None:
        return ""
    label, predicted = _predicted(run, found.effect)
    low, high = (
        f"{_shown(run, predicted[at])} at {found.effect.feature.show(found.effect.values[at])}"
        for at in (predicted.argmin(), predicted.argmax())
    )
    label = label if run.labels.classes else "prediction"
    return f" With the other columns held fixed, the {label} runs from {low} to {high}."


def _predicted(run: Report, effect: Effect) -> tuple[str, Floats]:
    """The number, or the chance of the positive class, or else of the class that moves most."""
    if not run.labels.classes:
        return f"predicted {run.labels.target}", effect.predictions[:, 0]
    index = run.metric.positive
    index = int(np.ptp(effect.predictions, axis=0).argmax()) if index is None else index
    return f"chance of {run.labels.classes[index]}", effect.predictions[:, index]


def _shown(run: Report, value: float) -> str:
    if run.labels.classes:
        return f"{value:.{1 if value < 0.1 else 0}%}"
    return quantity(value)


def _by_level(scene: Scene[Report], effect: Effect, label: str, predicted: Floats) -> list[Line]:
    low = min(predicted.min(), 0)
    span = max(predicted.max(), 0) - low or 1
    rows: list[list[Line]] = [
        [
            effect.feature.show(effect.values[at]),
            _shown(scene.run, predicted[at]),
            bar((predicted[at] - low) / span, scene.width // 3, "accent"),
        ]
        for at in np.argsort(-predicted, kind="stable")
    ]
    return table([effect.feature.name, "", label], rows, scene.width, "<><", gap=1)
