"""The hidden-unit table: input → hidden values → output, for each training example."""

from functools import lru_cache

import numpy as np

from engine.data.worlds import flipped
from engine.evaluation.metrics import row_errors
from engine.labs.train.snapshot import Run
from tuiapp.drawing.bars import sparkline
from tuiapp.drawing.inks import shade
from tuiapp.drawing.text import Lazy, Line, Span, fit, inked, joined, measure, share
from tuiapp.views.common.view import Picture, Scene
from tuiapp.views.common.words import FLIPPED, answer, example, tick

_ARROW = Span(" → ", "faint")
_PAGE = 1000  # rows: of a longer table, only the hidden values near those in view are held


def columns_wanted(run: Run) -> int:
    return _input_width(run) + 4 * _units(run) + _output_width(run) + 7


def unit_table(scene: Scene[Run]) -> Picture:
    run, data = scene.run, scene.run.sample.train
    network = run.networks[scene.at["step"]]
    predictions = network.predict(data)
    errors, answers = (
        row_errors(data, predictions),
        predictions.argmax(1) if data.classes else predictions[:, 0],
    )
    output = _output_width(run)
    spare = scene.width - output - 7
    # Short of room, a unit shrinks to one bar; only then are units left to the zoomed pane.
    least_input = _input_width(run) if _input_width(run) <= 10 else 5
    roomy = 4 * _units(run) - 1 <= spare - least_input
    units = min(_units(run), max(spare - 5, 1))
    values_width = 4 * units - 1 if roomy else units
    inputs = max(min(_input_width(run), spare - values_width), 5)

    noisy = flipped(run.sample.world, data)
    order = np.argsort(~noisy, kind="stable")  # the flipped first: they are the ones to watch

    @lru_cache(maxsize=2)
    def page(number: int) -> tuple[np.ndarray, np.ndarray]:
        rows = order[number * _PAGE : (number + 1) * _PAGE]
        hidden = np.hstack(network.activations(data.take(rows)))
        return hidden, unit_depth(run, hidden)

    def line(at: int) -> Line:
        row, (hidden, depth) = int(order[at]), page(at // _PAGE)
        values = zip(hidden[at % _PAGE, :units].tolist(), depth[at % _PAGE].tolist(), strict=False)
        cells = [
            Span(unit_value(run, v), shade(d)) if roomy else sparkline([0.75 * d], "train")
            for v, d in values
        ]
        predicted: Line = answer(data, answers[row])
        if data.classes and errors[row]:
            predicted = [
                fit(predicted, output - 2),
                " ",
                Span("✗", "faint") if noisy[row] else tick(False),
            ]
        elif noisy[row]:
            predicted = [inked(fit(predicted, output - 2), "bad"), " ", FLIPPED]
        return [
            FLIPPED if noisy[row] else " ",
            fit(example(data, row), inputs),
            _ARROW,
            joined(cells, " " if roomy else ""),
            _ARROW,
            predicted,
        ]

    names = " ".join(f"h{i + 1}".ljust(3) for i in range(units)) if roomy else f"h1-h{units}"
    header: Line = [
        " ",
        fit("input", inputs),
        "   ",
        fit(names, values_width),
        "   ",
        "out",
    ]
    more = f"{units} of {_units(run)}" if units < _units(run) else ""
    key: Line = f"{errors.sum():,.0f} of {len(data):,} wrong" if data.classes else ""
    if noisy.any():
        learned = Span(f"{(errors[noisy] == 0).sum():,} of {noisy.sum():,} memorised", "bold")
        key = [FLIPPED, " flipped: ", learned]
    title = f"Hidden units ({more})" if more else "Hidden units"
    return Picture(title, Lazy(len(data), line), [inked(header, "faint")], key)


def unit_depth(run: Run, hidden: np.ndarray) -> np.ndarray:
    """The units' values brought to between 0 and 1, for shading."""
    if run.settings.activation == "relu":
        return hidden / (hidden.max() or 1)
    return (hidden + 1) / 2 if run.settings.activation == "tanh" else hidden


def unit_value(run: Run, value: float) -> str:
    if run.settings.activation == "tanh":
        return f"{value:+.1f}".replace("0.", ".").replace("1.0", "1").rjust(3)
    if run.settings.activation == "relu" and value >= 1:
        return f"{value:.1f}" if value < 9.95 else f"{min(value, 999):3.0f}"
    return share(value)


def _units(run: Run) -> int:
    return (run.settings.hidden or 1) * run.settings.layers


def _input_width(run: Run) -> int:
    data = run.sample.train
    return max(5, *(measure(example(data, row)) for row in range(min(len(data), 20))))


def _output_width(run: Run) -> int:
    return min(max(map(measure, run.sample.train.classes), default=5), 9) + 2
