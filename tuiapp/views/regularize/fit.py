"""The fit at the current lambda: over the data, and as a table of coefficients."""

import numpy as np

from engine.labs.regularize.path import CHANCE_EDGES
from engine.labs.regularize.run import Run
from tuiapp.drawing.axis import Axis
from tuiapp.drawing.bars import sparkline
from tuiapp.drawing.chart import Series, chart, legend
from tuiapp.drawing.inks import class_ink
from tuiapp.drawing.text import Lazy, Line, Span, fit, joined, measure, number
from tuiapp.views.common.plane import curve_picture, numeric_inputs, regions_picture
from tuiapp.views.common.view import Picture, Scene
from tuiapp.views.regularize.along import TAGS, drawn_terms


def the_fit(scene: Scene[Run]) -> Picture:
    run, data = scene.run, scene.run.shown
    if numeric_inputs(data) == 1 and data.outputs <= 2:
        before = scene.ghost.predict if scene.ghost else None
        return curve_picture(scene, data, run.predict, data, run.world, "fit", before)
    if numeric_inputs(data) == 2 and data.classes:
        return regions_picture(scene, data, run.predict, data)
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
    centres = (CHANCE_EDGES[1:] + CHANCE_EDGES[:-1]) / 2
    series = [
        Series(centres, found.held_out_chances, "validation", "held out", "█", "bars"),
        Series(centres, found.train_chances, "train bold", "train", "•", "points"),
    ]
    lines = chart(scene, series, Axis("chance", 0, 1), Axis("share of rows", 0))
    return Picture("Chance given to the label", lines, legend=legend(series))


def coefficients(scene: Scene[Run]) -> Picture:
    run, unit = scene.run, scene.at["unit"]
    (values, intercept), names = run.coefficients(), run.names
    offsets = np.abs(run.weights()[:, unit] - run.settings.prior_mean)
    places = {term: place for place, term in enumerate(drawn_terms(scene))}
    digits = 6 if scene.width > 50 else 4
    name_width = min(max(9, *map(measure, names)), scene.width // 3)
    cells = max(scene.width - name_width - digits - 13, 1)
    columns = np.linspace(0, len(offsets) - 1, min(cells, 40)).round().astype(int)
    here = int(np.abs(columns - run.at).argmin())

    def row(tag: Line, name: Line, value: Line, strip: Line) -> Line:
        return joined(
            [fit(tag, 2, ">"), fit(name, name_width), fit(value, digits + 7, ">"), strip], " "
        )

    def draw(line: int) -> Line:
        if (term := line - 1) < 0:
            return row("", "intercept", number(intercept[unit], digits), "")
        ink = class_ink(places[term]) if term in places else "faint"
        sizes = (offsets[columns, term] / (offsets[:, term].max() or 1)) ** 0.25
        strip = sparkline(sizes).text.replace(" ", "·")
        value = Span(number(values[unit, term], digits), "" if offsets[run.at, term] else "faint")
        return row(
            Span(TAGS[places[term]] if term in places else "", ink),
            names[term],
            value,
            Span(strip, ink),
        )

    marker = [" " * here, Span("▼", "accent")]
    header = row("", Span("term", "faint"), Span("coefficient", "faint"), marker)
    title = f"Log odds of {run.units[unit]}" if run.shown.outputs == 2 else run.units[unit]
    return Picture(
        f"Coefficients for {title}" if run.shown.outputs != 2 else title,
        Lazy(len(names) + 1, draw),
        [header],
        Span(f"size along lambda; · is exactly {run.settings.prior_mean:g}", "faint"),
    )
