"""The fit at the current lambda: over the data, and as a table of coefficients."""

from dataclasses import replace

import numpy as np

from engine.errors import counted
from engine.labs.regularize.path import CHANCE_EDGES
from engine.labs.regularize.snapshot import Run
from tuiapp.drawing.axis import Axis
from tuiapp.drawing.bars import sparkline
from tuiapp.drawing.chart import Series, band, chart, legend
from tuiapp.drawing.inks import class_ink
from tuiapp.drawing.text import Lazy, Line, Span, fit, joined, measure, number
from tuiapp.views.common.bits import bits_map, is_bits
from tuiapp.views.common.plane import GAP, Fit, fit_picture, input_axis, numeric_inputs
from tuiapp.views.common.view import Picture, Scene
from tuiapp.views.regularize.paths import TAGS, drawn_terms

_HEADROOM = 0.25  # of the targets' range, above and below, for a curve's swings
_SAMPLES_A_COLUMN = 4
_MOST_LARGE = 150  # examples that are drawn as large points
_BITS_WIDTH = 70  # columns, for the map of all inputs and its title


def model_fit(scene: Scene[Run]) -> Fit:
    run = scene.run
    before = scene.ghost.predict if scene.ghost else None
    return Fit(run.shown, run.predict, run.extent, run.world, "fit", before)


def the_fit(scene: Scene[Run]) -> Picture:
    run, data = scene.run, scene.run.shown
    if numeric_inputs(data) == 1 and data.outputs <= 2:
        return _polynomial(scene, model_fit(scene))
    if numeric_inputs(data) == 2 and data.classes:
        return fit_picture(scene, model_fit(scene))
    if is_bits(run.world) and scene.width >= _BITS_WIDTH:
        return bits_map(scene, model_fit(scene))
    if data.classes:
        return chances(scene)
    ends = [data.y.min(), data.y.max()]
    series = [
        Series(ends, ends, "faint", "exact"),
        Series(run.predict(data.X)[:, 0], data.y, "train", "examples", style="points"),
    ]
    lines = chart(scene, series, Axis("predicted"), Axis(data.target))
    return Picture("Predicted against real", lines, legend=legend(series[::-1]))


def _polynomial(scene: Scene[Run], model: Fit) -> Picture:
    """The curve through the examples, with its distance from the truth shaded."""
    data, x = model.data, input_axis(model.extent, 0)
    xs = np.linspace(x.low or 0, x.high or 0, _SAMPLES_A_COLUMN * scene.width)
    ys, (low, high) = model.predict(xs[:, None])[:, -1], model.extent.y
    room = 0 if data.classes else _HEADROOM * (high - low)
    series = [
        Series(xs, ys, "accent bold", "fit"),
        Series(data.X[:, 0], data.y, "train bold", "examples", style="points"),
    ]
    if len(data) > _MOST_LARGE:  # they would bury the curve
        series = [replace(series[1], ink="train", marker="•"), replace(series[0], style="dots")]
    missed = None
    if model.world:
        true = model.world.rule(xs[:, None])[:, -1]
        series.insert(0, Series(xs, true, "true", "true"))
        if scene.look.colour:
            missed = band(xs, np.minimum(ys, true), np.maximum(ys, true), "lost")
    if model.before:
        series.insert(0, Series(xs, model.before(xs[:, None])[:, -1], "ghost"))
    label = f"chance of {data.classes[-1]}" if data.classes else data.target
    lines = chart(
        scene, series, x, Axis(label, low - room, high + room, tight=True), backdrop=missed
    )
    title = f"A degree-{scene.run.settings.degree} fit to {counted(len(data), 'example')}"
    if len(data) < (scene.run.settings.n or 0) - len(scene.run.settings.edits):
        title = f"A degree-{scene.run.settings.degree} fit, and some examples"
    return Picture(title, lines, legend=joined([legend(series[::-1]), GAP if missed else ""]))


def chances(scene: Scene[Run]) -> Picture:
    """A confident mistake is a row at the far left."""
    found = scene.run.point.confidence
    assert found
    middles = (CHANCE_EDGES[1:] + CHANCE_EDGES[:-1]) / 2
    shares = {"train": found.train_chances, "validation": found.held_out_chances}
    series = [Series(middles, each, name, name) for name, each in shares.items()]
    lines = chart(
        scene, series, Axis("chance given to the right class", 0, 1), Axis("share of examples", 0)
    )
    return Picture("How well each example is predicted", lines, legend=legend(series))


def coefficients(scene: Scene[Run]) -> Picture:
    run, unit = scene.run, scene.at["unit"]
    (values, intercept), names, weights = run.coefficients, run.names, run.weights[:, unit]
    offsets = np.abs(weights - run.settings.prior_mean)
    places = {term: place for place, term in enumerate(drawn_terms(scene))}
    digits = 7 if scene.width > 60 else 3
    named = min(max(len("intercept"), *map(measure, names)), scene.width // 4 - 1)
    widths = [1, named, digits + 6, max(digits + 6, len("coefficient"))]
    strip = np.linspace(0, len(offsets) - 1, max(scene.width - sum(widths) - 5, 1))
    columns = strip.round().astype(int)

    def row(*cells: Line) -> Line:
        return fit(joined([*map(fit, cells, widths, "<<>>"), cells[-1]], " "), scene.width)

    def draw(term: int) -> Line:
        ink = class_ink(places[term]) if term in places else "faint"
        sizes = (offsets[columns, term] / (offsets[:, term].max() or 1)) ** 0.4 * 0.75
        return row(
            Span(TAGS[places[term]] if term in places else "", ink),
            names[term],
            Span(number(weights[run.at, term], digits), "" if offsets[run.at, term] else "faint"),
            number(values[unit, term], digits),
            Span(sparkline(sizes).text.replace(" ", "·"), ink),
        )

    here: Line = [" " * int(np.abs(strip - run.at).argmin()), Span("▼", "accent")]
    titles = (Span(title, "faint") for title in ("", "term", "weight", "coefficient", "lambda →"))
    what = {1: "Weights for", 2: "Log odds of"}.get(run.shown.outputs, "Score of")
    whose = f"{run.shown.target} = {run.units[unit]}" if run.shown.classes else run.shown.target
    return Picture(
        f"{what} {whose}",
        Lazy(len(names), draw),
        [row(*titles), row("", "intercept", "", number(intercept[unit], digits), here)],
        Span("coefficient: in the data's own units", "faint"),
    )
