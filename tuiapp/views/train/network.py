"""The network itself: its units and weights, with one example passing through."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from engine.arrays import Floats
from engine.data.dataset import Dataset
from engine.labs.train.snapshot import Run
from tuiapp.drawing.axis import Axis, ceiling
from tuiapp.drawing.canvas import Canvas
from tuiapp.drawing.chart import Series, chart, legend
from tuiapp.drawing.dots import put_dots
from tuiapp.drawing.inks import shade
from tuiapp.drawing.text import Line, Span, crop, joined, measure, number, plain
from tuiapp.views.common.clicks import along
from tuiapp.views.common.view import Picture, Scene
from tuiapp.views.common.words import answer, tick
from tuiapp.views.train.units import unit_depth, unit_value

EXAMPLE, UNIT = "example", "unit"
POSITIVE, NEGATIVE = "class6", "class3"
_LEAST_SCALE = 4.0  # weights are drawn against at least this, so that small ones look small
# A weight's line, by its share of the scale: the least share, and the gap between dots in cells.
_STROKES = ((0.0, 4.0), (0.08, 2.0), (0.2, 1.0), (0.4, 0.25))
_HEAVY = 0.4  # from this share, a line has its colour at full strength and is drawn double
_MOST_LINES = 400  # of a larger layer, only the strongest are drawn


def diagram(scene: Scene[Run]) -> Picture:
    run, network = scene.run, scene.run.networks[scene.at["step"]]
    layers = _nodes(scene)
    shown = [min(len(layer), scene.height) for layer in layers]
    rows = [((np.arange(count) + 0.5) * scene.height / count).astype(int) for count in shown]
    widths = [max(map(measure, layer[:count])) for layer, count in zip(layers, shown, strict=True)]
    gap = max((scene.width - 2 - sum(widths)) // (len(layers) - 1), 1)
    lefts = 1 + np.cumsum([0, *(width + gap for width in widths[:-1])])
    canvas, scale = Canvas(scene.width, scene.height), _scale(scene)
    for i, (starts, ends) in enumerate(pairwise(rows)):
        shares = network.weights[i][: len(starts), : len(ends)] / scale
        between = lefts[i] + widths[i] + 1, lefts[i + 1] - 1
        _draw_weights(canvas, shares, between, starts, ends, scene.look.ascii)
    for layer, places, left in zip(layers, rows, lefts.tolist(), strict=True):
        for node, row in zip(layer, places.tolist(), strict=False):
            column = left
            for span in node:
                canvas.put(column, row, span.text, span.ink)
                column += measure(span)
    hidden = sum(map(len, layers)) - sum(shown)
    key: list[Line] = [Span("+ weight", POSITIVE), Span("− weight", NEGATIVE), "denser is larger"]
    row = run.sample.train.row_numbers[scene.at[EXAMPLE]] + 1
    shape = "-".join(str(len(layer)) for layer in layers)
    title = f"The {shape} network, on row {row} (↑↓)"
    if hidden:
        title = f"Part of the {shape} network, on row {row}"
    return Picture(title, canvas.lines(), legend=joined(key))


def _nodes(scene: Scene[Run]) -> list[list[list[Span]]]:
    """For each layer, each unit's name and value."""
    run, network = scene.run, scene.run.networks[scene.at["step"]]
    data = run.sample.train.take(np.array([scene.at[EXAMPLE]]))
    names = [plain(crop(name, 6)) for name in _input_names(data)]
    given = zip(names, data.design()[0].tolist(), strict=True)
    layers = [[[Span(f"{name} ", "faint"), Span(number(x, 2))] for name, x in given]]
    count = 0
    for values in network.activations(data):
        layers.append([])
        for value, depth in zip(
            values[0].tolist(), unit_depth(run, values[0]).tolist(), strict=True
        ):
            count += 1
            name = Span(f"h{count} ", "key" if count == scene.at[UNIT] + 1 else "faint")
            layers[-1].append([name, Span(unit_value(run, value), shade(depth))])
    prediction, outputs = network.predict(data)[0], network.weights[-1].shape[1]
    if not data.classes:
        return [*layers, [[Span("out ", "faint"), Span(number(prediction[0]), "bold")]]]
    chances = zip(data.classes[-outputs:], prediction[-outputs:].tolist(), strict=True)
    last = [
        [Span(f"P({plain(crop(name, 6))}) ", "faint"), Span(f"{chance:.2f}", shade(chance))]
        for name, chance in chances
    ]
    return [*layers, last]


def _input_names(data: Dataset) -> list[str]:
    bits = {f"{each.name}=1": each.name for each in data.features if each.levels == ("0", "1")}
    return [bits.get(name, name) for name in data.design_names()]


def _draw_weights(
    canvas: Canvas, shares: Floats, span: tuple[int, int], starts: Floats, ends: Floats, ascii: bool
) -> None:
    """The weak first, so that the strong lie over them. A weight of exactly zero has no line."""
    order = np.argsort(np.abs(shares), axis=None)[-_MOST_LINES:]
    for i, j in zip(*np.unravel_index(order, shares.shape), strict=True):
        size, sign = abs(shares[i, j]), "+" if shares[i, j] > 0 else "-"
        if size == 0:
            continue
        gap = next(gap for least, gap in reversed(_STROKES) if size >= least)
        length = max(span[1] - span[0], 2 * abs(ends[j] - starts[i]))
        along_it = np.arange(0.5, length, gap) / length
        columns = span[0] + along_it * (span[1] - span[0])
        rows = starts[i] + 0.5 + along_it * (ends[j] - starts[i])
        ink = POSITIVE if sign == "+" else NEGATIVE
        if size < _STROKES[1][0]:
            ink = "ghost"
        if size >= _HEAVY:
            columns, rows = np.tile(columns, 2), np.r_[rows, rows - 0.25]
        put_dots(canvas, columns, rows, ink, (sign if size >= _HEAVY else ".") if ascii else "")


def _scale(scene: Scene[Run]) -> float:
    """One scale for the whole run and the run before, so that growing and shrinking can be seen."""
    runs = [scene.run, *([scene.ghost] if scene.ghost else [])]
    return max(_LEAST_SCALE, *(np.abs(_all_weights(run, -1)).max() for run in runs))


def _all_weights(run: Run, frame: int) -> Floats:
    return np.concatenate([layer.ravel() for layer in run.networks[frame].weights])


def inside_unit(scene: Scene[Run]) -> Picture:
    """One hidden unit's sum, term by term, and the function that squashes it."""
    run, network = scene.run, scene.run.networks[scene.at["step"]]
    data = run.sample.train.take(np.array([scene.at[EXAMPLE]]))
    width = network.weights[0].shape[1]
    layer, unit = divmod(scene.at[UNIT], width)
    x, names = network.scaling.x(np.asarray(data.design(), float))[:, 0], _input_names(data)
    if layer:
        x = network.activations(data)[layer - 1][0]
        names = [f"h{(layer - 1) * width + i + 1}" for i in range(width)]
    w, bias = network.weights[layer][:, unit], float(network.biases[layer][unit])
    net = float(w @ x) + bias
    room = max(min(scene.height - 9, 12), 1)
    listed = range(len(w)) if len(w) <= room else np.argsort(-np.abs(w * x))[: room - 1].tolist()
    lines: list[Line] = [
        _term(names[i], f"{x[i]:.2f} ×", _weight(w[i]), w[i] * x[i]) for i in listed
    ]
    if len(listed) < len(w):
        rest = net - bias - sum(w[i] * x[i] for i in listed)
        lines.append(_term("rest", "", "", rest))
    lines += [_term("bias", "", "", bias), _term("sum", "", "", net, "bold")]
    squash = network.architecture.kinds[layer].output
    reach = ceiling(max(abs(net), 5))
    sums, output = np.linspace(-reach, reach, 80), float(squash(np.array(net).clip(-500, 500)))
    series = [
        Series(sums, squash(sums.clip(-500, 500)), "faint"),
        Series(net, output, "key", style="points"),
    ]
    low = -1 if run.settings.activation == "tanh" else 0
    y = Axis("output", low, 1, ticks={low: str(low), 1: "1"})
    if run.settings.activation == "relu":
        y = Axis("output", 0, reach, tight=True)
    below = replace(scene, height=scene.height - len(lines) - 1)
    curve = chart(below, series, Axis("sum", -reach, reach), y)
    scaled = "input" if layer or run.settings.no_scale else "scaled input"
    header = Span(f" {scaled:>12} {'weight':>6}", "faint")
    name = f"h{scene.at[UNIT] + 1}"
    result = Span(f"{name} = {run.settings.activation}({net:.2f}) = {output:.2f}", "key")
    return Picture(f"Inside {name}", [*lines, *curve], [header], result)


def _term(name: str, x: str, weight: Line, product: float, ink: str = "") -> Line:
    shown = f"{product:.2f}" if abs(product) < 1000 else number(product, 2)
    weight = weight or " " * 6
    return [
        Span(f" {plain(crop(name, 5)):5}", "faint"),
        f"{x:>7} ",
        weight,
        Span(f"{shown:>7}", ink),
    ]


def _weight(w: float) -> Span:
    if w == 0:
        return Span(f"{0:>6}", "faint")
    return Span(f"{w:>+6.2f}" if abs(w) < 100 else f"{w:>+6.0f}", POSITIVE if w > 0 else NEGATIVE)


def growth(scene: Scene[Run]) -> Picture:
    run, shown = scene.run, scene.at["step"] + 1
    series = [Series(run.steps[:shown], _mean_sizes(run)[:shown], "accent", "this run")]
    if scene.ghost:
        series.insert(0, Series(scene.ghost.steps, _mean_sizes(scene.ghost), "ghost", "before"))
    top = max(_mean_sizes(each).max() for each in (run, scene.ghost or run))
    x, y = Axis("step", 1, run.settings.steps, log=True), Axis("mean size", 0, ceiling(top))
    lines = chart(scene, series, x, y)
    return Picture(
        "How large the weights are",
        lines,
        legend=legend(series),
        click=along(lines, "step", run.steps),
    )


def _mean_sizes(run: Run) -> Floats:
    return np.array([np.abs(_all_weights(run, i)).mean() for i in range(len(run.networks))])


def sentence(scene: Scene[Run]) -> Line:
    run, frame = scene.run, scene.at["step"]
    weights, data = _all_weights(run, frame), run.sample.train.take(np.array([scene.at[EXAMPLE]]))
    then, when = _all_weights(run, run.best_frame(frame)), "at the best step on validation"
    if scene.ghost:
        then, when = _all_weights(scene.ghost, -1), "before"
    zeros = f" {(weights == 0).sum()} of {len(weights)} are exactly 0." if 0 in weights else ""
    prediction = run.networks[frame].predict(data)[0]
    said = prediction.argmax() if data.classes else prediction[0]
    return [
        "The weights' mean size is ",
        Span(number(np.abs(weights).mean(), 2), "bold"),
        f"; {when} it was {number(np.abs(then).mean(), 2)}.{zeros} For this row it says ",
        f"{answer(data, said)}, and the label is {answer(data, data.y[0])}",
        [" ", tick(said == data.y[0])] if data.classes else ".",
    ]
