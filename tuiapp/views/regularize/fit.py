"""The fit at the current lambda: over the data, and as a table of coefficients."""

from dataclasses import replace

import numpy as np

from engine.labs.regularize.path import CHANCE_EDGES
from engine.labs.regularize.snapshot import Run
from tuiapp.drawing.axis import Axis
from tuiapp.drawing.bars import sparkline
from tuiapp.drawing.chart import Series, chart, legend
from tuiapp.drawing.inks import class_ink
from tuiapp.drawing.text import Lazy, Line, Span, fit, joined, measure, number
from tuiapp.views.common.histograms import binned
from tuiapp.views.common.plane import Fit, fit_picture, numeric_inputs
from tuiapp.views.common.view import Picture, Scene
from tuiapp.views.regularize.paths import TAGS, drawn_terms


def the_fit(scene: Scene[Run]) -> Picture:
    run, data = scene.run, scene.run.shown
    if numeric_inputs(data) == 1 and data.outputs <= 2:
        before = scene.ghost.predict if scene.ghost else None
        return fit_picture(scene, Fit(data, run.predict, data, run.world, "fit", before))
    if numeric_inputs(data) == 2 and data.classes:
        return fit_picture(scene, Fit(data, run.predict, data, run.world, "model"))
    if data.classes:
        return chances(scene)
    ends = [data.y.min(), data.y.max()]
    series = [
        Series(ends, ends, "faint", "exact"),
        Series(run.predict(data.X)[:, 0], data.y, "train", "train", style="points"),
    ]
    lines = chart(scene, series, Axis("fitted"), Axis(data.target))
    return Picture("The fit", lines, legend=legend(series))


def chances(scene: Scene[Run]) -> Picture:
    """A confident mistake is a row at the far left."""
    found = scene.run.point.confidence
    assert found
    held_out = binned(CHANCE_EDGES, found.held_out_chances, "validation", "held out")
    series = [
        replace(held_out, marker="█"),
        Series(held_out.x, found.train_chances, "train bold", "train", "•", "points"),
    ]
    lines = chart(scene, series, Axis("chance", 0, 1), Axis("share of rows", 0))
    return Picture("Chance given to the label", lines, legend=legend(series))


def coefficients(scene: Scene[Run]) -> Picture:
    run, unit = scene.run, scene.at["unit"]
    (values, intercept), names, weights = run.coefficients, run.names, run.weights[:, unit]
    offsets = np.abs(weights - run.settings.prior_mean)
    places = {term: place for place, term in enumerate(drawn_terms(scene))}
    digits = 7 if scene.width > 60 else 3
    widths = [1, min(max(5, *map(measure, names)), scene.width // 4), digits + 6, 8]
    strip = np.linspace(0, len(offsets) - 1, max(scene.width - sum(widths) - 5, 1))
    columns = strip.round().astype(int)

    def row(*cells: Line) -> Line:
        return joined([*map(fit, cells, widths, "<<>>"), cells[-1]], " ")

    def draw(term: int) -> Line:
        ink = class_ink(places[term]) if term in places else "faint"
        sizes = (offsets[columns, term] / (offsets[:, term].max() or 1)) ** 0.4 * 0.75
        return row(
            Span(TAGS[places[term]] if term in places else "", ink),
            names[term],
            number(values[unit, term], digits),
            Span(number(weights[run.at, term]), "" if offsets[run.at, term] else "faint"),
            Span(sparkline(sizes).text.replace(" ", "·"), ink),
        )

    here: Line = [" " * int(np.abs(strip - run.at).argmin()), Span("▼", "accent")]
    titles = (Span(title, "faint") for title in ("", "term", "in units", "weight"))
    what = {1: "Coefficients for", 2: "Log odds of"}.get(run.shown.outputs, "Score of")
    whose = f"{run.shown.target} = {run.units[unit]}" if run.shown.classes else run.shown.target
    return Picture(
        f"{what} {whose}",
        Lazy(len(names), draw),
        [row(*titles, here), row("", "bias", number(intercept[unit], digits), "", "")],
        Span(f"bars: along lambda; · is exactly {run.settings.prior_mean:g}", "faint"),
    )
