"""A penalty read as a prior: Bayes' rule in chances and in bits."""

import math

import numpy as np

from engine.labs.regularize.path import Point
from engine.labs.regularize.snapshot import Run
from tuiapp.drawing.axis import Axis
from tuiapp.drawing.chart import Series, chart, legend
from tuiapp.drawing.table import table
from tuiapp.drawing.text import Line, Span, number, paragraphs
from tuiapp.views.common.prose import inset
from tuiapp.views.common.view import Picture, Scene
from tuiapp.views.regularize.paths import in_bits

_SCALES_SHOWN = 3  # of the prior, on each side of its mean
_FLAT = 0.1  # of the plot's height, for the prior that lambda 0 stands for
_ROOMY = 60  # columns


def bayes_rule(scene: Scene[Run]) -> Picture:
    """For this lambda, beside the one with the shortest message."""
    run, width = scene.run, scene.width - 2
    points = [run.point, *({_shortest(run)} - {run.point})]
    data, model, both = zip(
        *((p.bits.data_bits, p.bits.model_bits, p.bits.total_bits) for p in points), strict=True
    )
    rows: list[list[Line]] = [
        [Span("  P(d|h)", "train"), *map(_chance, data)],
        [Span("× P(h)", "class3"), *map(_chance, model)],
        [Span("= P(h|d) P(d)", "bold"), *map(_chance, both)],
        [Span("-log2 gives bits:", "faint"), *("" for _ in points)],
        [Span("  data", "train"), *map(in_bits, data)],
        [Span("+ model", "class3"), *map(in_bits, model)],
        [Span("= sum", "bold"), *map(in_bits, both)],
    ]
    header = ["", *(f"λ {number(point.lam)}" for point in points)]
    rule = Span("P(h|d) = P(d|h) × P(h) / P(d)", "bold")
    words: list[Line] = ["", "So the likeliest weights make the shortest message."]
    if scene.width > _ROOMY:
        words[1] = [words[1], " ", _objective(run)]
    lines = [
        *paragraphs([rule, Span("h: the weights, d: the data", "faint"), ""], width),
        *table(header, rows, width, "<>>"),
        *paragraphs([*words, f"P(h) is {_belief(run)}."], width),
    ]
    return Picture("Bayes' rule", inset(lines))


def prior(scene: Scene[Run]) -> Picture:
    """The chance that lambda gives each value of a weight, with the fitted weights on it."""
    run, m, best = scene.run, scene.run.settings.prior_mean, _shortest(scene.run)
    weights = run.weights[run.at, scene.at["unit"]]

    def height(point: Point, w: np.ndarray) -> np.ndarray:
        if not point.lam:
            return np.full(len(w), _FLAT)
        gaussian, laplace = point.bits.gaussian or math.inf, point.bits.laplace or math.inf
        return np.exp(-np.square((w - m) / gaussian) / 2 - np.abs(w - m) / laplace)

    scale = min(filter(None, (run.point.bits.gaussian, run.point.bits.laplace)), default=0)
    reach = max(_SCALES_SHOWN * scale, 1.1 * np.abs(weights - m).max()) or 1
    values = m + reach * np.linspace(-1, 1, 2 * (scene.width - 1) - 1)
    series = [
        Series(values, height(best, values), "faint", f"at lambda {number(best.lam)}"),
        Series(values, height(run.point, values), "class3", "now"),
        Series(
            weights, height(run.point, weights), "accent bold", "fitted weights", style="points"
        ),
    ]
    lines = chart(scene, series, Axis("weight"), Axis("likelier", 0, 1.1, ticks={}))
    return Picture("The prior, P(h)", lines, legend=legend(series[::-1]))


def sentence(scene: Scene[Run]) -> Line:
    run, bits, best = scene.run, scene.run.point.bits, _shortest(scene.run)
    least = number(best.bits.total_bits)
    shortest = f"Lambda {number(best.lam)} gives the shortest message, {least} bits."
    if not run.point.lam:
        return f"Lambda 0 lets a weight be anything, so naming one takes endless bits. {shortest}"
    return (
        f"Sending the weights takes {number(bits.model_bits)} bits, and then the targets take "
        f"{number(bits.data_bits)}. {shortest}"
    )


def _shortest(run: Run) -> Point:
    return run.points[run.bits("total").argmin()]


def _chance(bits: float) -> str:
    """2 to the power of minus so many bits, which may be too small for a float."""
    if not math.isfinite(bits):
        return "0"
    power, fraction = divmod(-bits * math.log10(2), 1)
    digits, _, carried = f"{10**fraction:.1e}".partition("e")
    return number(2**-bits, 2) if bits < 10 else f"{digits}e{int(power) + int(carried)}"


def _objective(run: Run) -> str:
    point, noise = run.point, run.point.bits.noise
    return (
        f"They also minimise the objective: its loss ({number(point.loss_term)}) stands for the "
        f"data's bits, and its penalty ({number(point.penalty_term)}) for the model's."
        + (f" P(d|h) takes the noise to be Gaussian, with σ = {number(noise)}." if noise else "")
    )


def _belief(run: Run) -> str:
    bits = run.point.bits
    shapes = [
        f"a Gaussian of deviation {number(bits.gaussian)}" if bits.gaussian else "",
        f"a Laplace of scale {number(bits.laplace)}" if bits.laplace else "",
    ]
    if not any(shapes):
        return "spread endlessly thin at lambda 0"
    shape = " times ".join(filter(None, shapes))
    return f"{shape} around {run.settings.prior_mean:g}, for each weight"
