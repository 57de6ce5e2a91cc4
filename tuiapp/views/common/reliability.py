"""The reliability pane: how sure a model says it is, against how often it is right."""

from typing import Any

import numpy as np

from engine.evaluation.calibration import Reliability
from tuiapp.drawing.axis import Axis
from tuiapp.drawing.chart import Rule, Series, chart, legend
from tuiapp.drawing.text import Line, Span
from tuiapp.views.common.view import Picture, Scene
from tuiapp.views.common.words import asked

_FEW = 9.5  # a bin with fewer rows says little, so it is drawn hollow and left off the curve
_BELOW = 0.15  # room under the diagonal and the lowest point
_BEYOND = 0.02  # room past certainty, where an overfit model's answers all lie
_WORLD_ROWS = 500  # a world's bins are judged as if they shared this many rows
_ANSWERS = {
    "overconfident": Span("Yes, overconfident: ", "bad bold"),
    "underconfident": Span("No, underconfident: ", "validation bold"),
    "": Span("Not clearly: ", "good bold"),
}


def reliability_picture(scene: Scene[Any], found: Reliability) -> Picture:
    """A point for each bin of predictions, and an overconfident model's gaps from the diagonal."""
    ink = "true bold" if found.rows is None else "validation bold"
    edges, filled = found.edges, found.share * (found.rows or _WORLD_ROWS) > _FEW
    stated, right = found.confidence[filled], found.accuracy[filled]
    has_few = (found.share[~filled] > 0).any()
    gaps = [*zip(stated, right, strict=True)] if found.verdict == "overconfident" else []
    series = [
        *(Series([at, at], [at, to], "bad") for at, to in gaps if to < at),
        Series(edges, edges, "faint", "ideal"),
        Series(found.confidence, found.accuracy, "faint", "few" if has_few else "", "○", "points"),
        Series(stated, right, ink),
        Series(stated, right, ink, "many answers", "●", "points"),
    ]
    low = max(np.nanmin([edges[0], *found.accuracy]) - _BELOW, 0)
    sides = [Rule("below: too sure", y=low + (1 - low) / 8, ink="bad", line=False)] if gaps else []
    x, y = Axis("how sure", edges[0], 1 + _BEYOND), Axis("how often right", low, 1, tight=True)
    return Picture("Reliability", chart(scene, series, x, y, sides), legend=legend(series[::-1]))


def reliability_sentence(found: Reliability) -> Line:
    where = "in truth" if found.rows is None else f"on {found.rows:,} held-out examples"
    return asked(
        "Is it too sure?",
        _ANSWERS[found.verdict],
        f"on average the model is {found.mean_confidence:.0%} sure of its answer, ",
        f"and {where} it is right {found.mean_accuracy:.0%} of the time.",
    )
