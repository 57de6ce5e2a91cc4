"""The reliability pane: how sure a model says it is, against how often it is right."""

from typing import Any

from engine.evaluation.calibration import Reliability
from tuiapp.drawing.axis import Axis
from tuiapp.drawing.chart import Series, chart, legend
from tuiapp.drawing.text import Line, Span
from tuiapp.views.common.histograms import binned
from tuiapp.views.common.view import Picture, Scene

_FEW = 4.5  # a bin with fewer rows says little, so it is drawn hollow and left off the curve
_WORLD_ROWS = 500  # a world's bins are judged as if they shared this many rows


def reliability_picture(scene: Scene[Any], found: Reliability) -> Picture:
    """Points below the diagonal are overconfident. The bars show where the predictions fall."""
    ink = "true" if found.rows is None else "validation"
    edges, filled = found.edges, found.share * (found.rows or _WORLD_ROWS) > _FEW
    stated, right = found.confidence[filled], found.accuracy[filled]
    series = [
        binned(edges, found.share, "ghost", "how many"),
        Series(edges, edges, "faint", "as said"),
        Series(found.confidence, found.accuracy, "faint", marker="○", style="points"),
        Series(stated, right, f"{ink} bold"),
        Series(stated, right, f"{ink} bold", "right", "●", "points"),
    ]
    lines = chart(scene, series, Axis("how sure", edges[0], 1), Axis("how often right", 0, 1))
    return Picture("Reliability", lines, legend=legend(series[::-1]))


def reliability_sentence(found: Reliability) -> Line:
    where = "in truth" if found.rows is None else f"on {found.rows:,} held-out rows"
    facts = (
        f"on average the model is {found.mean_confidence:.0%} sure of its answer, "
        f"and {where} it is right {found.mean_accuracy:.0%} of the time"
    )
    if found.verdict:
        ink = "bad bold" if found.verdict == "overconfident" else "validation bold"
        return [Span(f"{found.verdict.capitalize()}: ", ink), f"{facts}."]
    return [Span("No clear overconfidence: ", "good bold"), f"{facts}."]
