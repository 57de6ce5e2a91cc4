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
from tuiapp.views.common.words import asked

_SCALES_SHOWN = 3  # of the prior, on each side of its mean
_FLAT = 0.5  # of the plot's height, for the prior that lambda 0 stands for
_ROOMY = 60  # columns


def bayes_rule(scene: Scene[Run]) -> Picture:
    """For this lambda, beside the one that needs the fewest bits."""
    run, width = scene.run, scene.width - 2
    points = [run.point, *({_shortest(run)} - {run.point})]
    data, model, both = zip(
        *((p.bits.data_bits, p.bits.model_bits, p.bits.total_bits) for p in points), strict=True
    )
    rows: list[list[Line]] = [
        [Span("  errors", "train"), *map(_in_bits, data)],
        [Span("+ weights", "class3"), *map(_in_bits, model)],
        [Span("= total", "bold"), *map(_in_bits, both)],
        [""] * (1 + len(points)),
        [Span("as chances", "faint"), *("" for _ in points)],
        [Span("  P(d|h)", "train"), *map(_chance, data)],
        [Span("× P(h)", "class3"), *map(_chance, model)],
        [Span("= P(h|d) P(d)", "bold"), *map(_chance, both)],
    ]
    header = ["bits at lambda", *(number(point.lam) for point in points)]
    rule = (
        "By Bayes' rule, the weights h that need the fewest bits are the likeliest, given data d."
    )
    words = paragraphs(
        ["", rule, _belief(run) if scene.width > _ROOMY or not run.point.lam else ""], width
    )
    return Picture(
        "Fewer bits, likelier weights", inset([*table(header, rows, width, "<>>"), *words])
    )


def prior(scene: Scene[Run]) -> Picture:
    """The chance that lambda gives each value of a weight, with the fitted weights on it."""
    run, m = scene.run, scene.run.settings.prior_mean
    point, weights = run.point, run.weights[run.at, scene.at["unit"]]

    def height(w: np.ndarray) -> np.ndarray:
        if not point.lam:
            return np.full(len(w), _FLAT)
        gaussian, laplace = point.bits.gaussian or math.inf, point.bits.laplace or math.inf
        return np.exp(-np.square((w - m) / gaussian) / 2 - np.abs(w - m) / laplace)

    scale = min(filter(None, (run.point.bits.gaussian, run.point.bits.laplace)), default=0)
    reach = max(_SCALES_SHOWN * scale, 1.1 * np.abs(weights - m).max()) or 1
    values = m + reach * np.linspace(-1, 1, 2 * (scene.width - 1) - 1)
    label = f"at lambda {number(point.lam)}" if point.lam else "lambda 0 favours no weight"
    series = [
        Series(values, height(values), "class3", label),
        Series(weights, height(weights), "accent bold", "fitted weights", style="points"),
    ]
    lines = chart(scene, series, Axis("weight"), Axis("likelier", 0, 1.1, ticks={}))
    return Picture("P(h): how likely a weight is, before any data", lines, legend=legend(series))


def sentence(scene: Scene[Run]) -> Line:
    run, best = scene.run, _shortest(scene.run)
    least = f"{number(best.lam)}, with {_in_bits(best.bits.total_bits)} bits"
    answer = (
        f"{least}. Free weights take many bits to write down, and tight ones leave large errors."
    )
    if best is run.points[-1]:
        answer = (
            f"{least}: the largest tried. These weights cost more bits than they save in errors."
        )
    return asked("Which lambda describes the data most briefly?", answer)


def _shortest(run: Run) -> Point:
    return run.points[run.bits("total").argmin()]


def _in_bits(value: float) -> str:
    return number(round(value, 1)) if math.isfinite(value) else "infinite"


def _chance(bits: float) -> str:
    """2 to the power of minus so many bits, which may be too small for a float."""
    if not math.isfinite(bits):
        return "0"
    power, fraction = divmod(-bits * math.log10(2), 1)
    digits, _, carried = f"{10**fraction:.1e}".partition("e")
    return number(2**-bits, 2) if bits < 10 else f"{digits}e{int(power) + int(carried)}"


def _belief(run: Run) -> str:
    bits = run.point.bits
    shapes = [
        f"a Gaussian of deviation {number(bits.gaussian)}" if bits.gaussian else "",
        f"a Laplace of scale {number(bits.laplace)}" if bits.laplace else "",
    ]
    if not any(shapes):
        return "Lambda 0 allows any weight at all, so naming one takes infinite bits."
    shape = " times ".join(filter(None, shapes))
    noise = f" P(d|h) takes the noise to be Gaussian, of deviation {number(bits.noise)}."
    return f"P(h) is {shape} around {run.settings.prior_mean:g}.{noise if bits.noise else ''}"
