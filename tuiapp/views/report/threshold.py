"""For two classes: how many positives each threshold catches, and how many alarms are false."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from engine.labs.report.outcome import THRESHOLDS, Alarms
from engine.labs.report.snapshot import Report
from tuiapp.drawing.axis import Axis
from tuiapp.drawing.chart import Rule, Series, chart, legend
from tuiapp.drawing.text import Line, Span
from tuiapp.views.common.clicks import along
from tuiapp.views.common.view import Cursor, Picture, Scene
from tuiapp.views.report.words import WAIT, waiting

THRESHOLD = "cut"  # the cursor, apart from the setting that Enter gives its value to
_PERCENT = {share: f"{share:.0%}" for share in (0, 0.25, 0.5, 0.75, 1)}


def has_threshold(run: Report) -> bool:
    return len(run.labels.classes) == 2


def _alarms(run: Report) -> Alarms | None:
    return run.outcome.alarms if run.outcome else None


def _start(run: Report) -> int:
    """The threshold in use or, until that is known, where it is likely to be."""
    likely = run.settings.threshold or 1 / (1 + (run.settings.cost or 1))
    alarms = _alarms(run)
    return int(np.abs(THRESHOLDS - (alarms.threshold if alarms else likely)).argmin())


CURSOR: Cursor[Report] = Cursor(
    THRESHOLD,
    count=lambda run: len(THRESHOLDS),
    label=lambda run, at: f"threshold {THRESHOLDS[at]:g}",
    start=_start,
)


def curve(scene: Scene[Report]) -> Picture:
    alarms, at, title = _alarms(scene.run), scene.at[THRESHOLD], "Precision and recall"
    if alarms is None:
        return waiting(scene, title)
    raised = alarms.caught_at + alarms.false_at
    recall = alarms.caught_at / max(alarms.positives, 1)
    precision = alarms.caught_at / np.where(raised, raised, np.nan)
    series = [
        Series(recall, precision, "validation"),
        Series(recall[at], precision[at], "accent bold", f"at {THRESHOLDS[at]:g}", "◆", "points"),
    ]
    assert scene.run.outcome
    guess = Rule("a guess", y=alarms.positives / len(scene.run.outcome.tested.rows))
    x, y = Axis("caught", 0, 1, ticks=_PERCENT), Axis("alarms right", 0, 1, ticks=_PERCENT)
    lines = chart(scene, series, x, y, [guess, Rule(x=recall[at], ink="accent")])
    return Picture(title, lines, legend=legend(series), click=along(lines, THRESHOLD, recall))


def sentence(scene: Scene[Report]) -> Line:
    run, alarms, at = scene.run, _alarms(scene.run), scene.at[THRESHOLD]
    if alarms is None:
        return WAIT
    caught, false = alarms.caught_at[at], alarms.false_at[at]
    result = "raises no alarm"
    if caught + false:
        result = (
            f"catches {caught:,} of {alarms.positives:,} ({caught / max(alarms.positives, 1):.0%}),"
            f" and {false:,} of the {caught + false:,} alarms are false"
            f" ({false / (caught + false):.0%})"
        )
    cost = f", chosen for a cost of {run.settings.cost:g}" if run.settings.cost else ""
    return [
        f"Saying {run.positive} above a chance of ",
        Span(f"{THRESHOLDS[at]:g}", "accent bold"),
        f" {result}. The predictions use {alarms.threshold:.3g}{cost}.",
    ]


def use(scene: Scene[Report]) -> Mapping[str, Any]:
    return {"threshold": float(THRESHOLDS[scene.at[THRESHOLD]]), "cost": None}
