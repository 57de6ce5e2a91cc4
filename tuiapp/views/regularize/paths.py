"""Charts along lambda: errors, weights, bits and confidence."""

import math
from collections.abc import Sequence

import numpy as np

from engine.arrays import Floats
from engine.labs.regularize.snapshot import Run
from tuiapp.drawing.axis import Axis, ceiling
from tuiapp.drawing.chart import Rule, Series, chart, legend
from tuiapp.drawing.inks import class_ink
from tuiapp.drawing.text import Line, number
from tuiapp.views.common.clicks import along
from tuiapp.views.common.view import Picture, Scene
from tuiapp.views.common.words import error_name

TAGS = "abcdefghijklmnopqrstuvwxyz"
_MOST_CURVES = 20
_WIDE_RANGE = 8  # errors that reach this many times the lowest get a log axis
_REACH = 30  # times a typical value: what lies further would flatten the rest of a chart


def errors(scene: Scene[Run]) -> Picture:
    run = scene.run
    loss = "_loss" if run.shown.classes and scene.at["measure"] else ""
    series = _by_source(run, [run.curve(name + loss) for name in ("train", "cv", "true")])
    # Where the two rules choose the same lambda, it is marked as the minimum.
    chosen = {run.learned["one-se"]: "one-se"} | {run.learned["cv"]: "min"}
    rules = [] if loss else [Rule(name, x=lam, ink="validation") for lam, name in chosen.items()]
    values = np.array([each.y for each in series])
    y = Axis(
        f"{run.settings.loss} loss" if loss else error_name(run.shown), 0, ceiling(values.max())
    )
    if (best := values[1].min()) > 0 and values.max() > _WIDE_RANGE * best:
        low = max(values.min() * 0.8, best / _REACH)
        high = min(values.max(), _REACH * values[:, -1].max())
        y = Axis(y.label, low, high, log=True)
    elif values.min() > values.max() / 2:
        y = Axis(y.label)
    return _picture(scene, "Loss" if loss else "Error", legend(series), series, y, rules)


def weight_paths(scene: Scene[Run]) -> Picture:
    run, weights = scene.run, scene.run.weights[:, scene.at["unit"]]
    # Weights soar as lambda nears 0, so past a typical size the axis turns logarithmic.
    typical = np.abs(weights[np.searchsorted(run.curve("lam"), run.learned["one-se"])]).max()
    knee = 10.0 ** math.floor(math.log10(typical or np.median(np.abs(weights).max(1)) or 1))
    weights = np.where(np.abs(weights) > 3 * np.abs(weights[1:]).max(), np.nan, weights)
    y = Axis("weight")
    if (reach := np.nanmax(np.abs(weights))) > _REACH * knee:
        decades = math.ceil(math.log10(reach / knee))
        powers = range(0, decades, 2 if decades > 5 else 1)
        marks = [0, *(sign * 10.0**power for power in powers for sign in (1, -1))]
        y = Axis("weight", ticks={math.asinh(3 * mark): number(mark * knee) for mark in marks})
        weights = np.arcsinh(3 * weights / knee)
    series = [
        Series(run.curve("lam"), weights[:, term], class_ink(place), marker=TAGS[place])
        for place, term in enumerate(drawn_terms(scene))
    ]
    count = (
        f"the largest {len(series)} of {len(run.names):,}" if len(series) < len(run.names) else ""
    )
    title = "Weights" if run.settings.no_scale else "Standardised weights"
    return _picture(scene, title, count, series, y)


def drawn_terms(scene: Scene[Run]) -> list[int]:
    """The terms that get a curve and a letter."""
    size = np.abs(scene.run.weights[:, scene.at["unit"]]).mean(0)
    return sorted(np.argsort(-size)[:_MOST_CURVES].tolist())


def bits(scene: Scene[Run]) -> Picture:
    run = scene.run
    series = [
        Series(run.curve("lam"), run.bits(name), ink, label, marker)
        for name, ink, label, marker in (
            ("data", "train", "data", "d"),
            ("model", "class3", "model", "m"),
            ("total", "bold", "sum", "s"),
        )
    ]
    total = run.bits("total")
    rules = [Rule("shortest", x=run.points[total.argmin()].lam)]
    y = Axis("bits", 0, ceiling(min(total[1:].max(), 4 * total.min())))
    return _picture(scene, "Description length", legend(series), series, y, rules)


def confidence(scene: Scene[Run]) -> Picture:
    found = [point.confidence.held_out for point in scene.run.points if point.confidence]
    lambdas = scene.run.curve("lam")
    series = [
        Series(lambdas, [float(f.mean_confidence) for f in found], "class3", "says", "s"),
        Series(lambdas, [float(f.mean_accuracy) for f in found], "validation", "is right"),
    ]
    return _picture(scene, "On held-out rows", legend(series), series, Axis("share", high=1))


def held_out_name(run: Run) -> str:
    if run.shown.time is not None:
        return "forward"
    if run.settings.folds == "loo":
        return "leave-one-out" if run.shown.groups is None else "by group"
    return f"{run.settings.folds}-fold"


def _by_source(run: Run, curves: Sequence[Floats]) -> list[Series]:
    names = {"train": "train", "validation": held_out_name(run), "true": "true"}
    series = [
        Series(run.curve("lam"), values, ink, name)
        for (ink, name), values in zip(names.items(), curves, strict=True)
    ]
    return series if run.world else series[:2]


def _picture(
    scene: Scene[Run],
    title: str,
    key: Line,
    series: Sequence[Series],
    y: Axis,
    rules: Sequence[Rule] = (),
) -> Picture:
    """Lambda 0 has no place on a log axis, so it stands a little left of the smallest."""
    run, lambdas = scene.run, scene.run.curve("lam")
    low, high = lambdas[1], lambdas[-1]
    zero = low / (high / low) ** 0.1
    most = max(scene.width // 8, 2)
    ticks = {zero: "0"} | Axis(low=low, high=high, log=True).fitted([]).ticks(most)
    here = Rule(f"λ {number(run.point.lam)} ", x=run.point.lam, ink="accent bold")
    x = Axis("lambda", zero, high, log=True, ticks=ticks)
    lines = chart(scene, series, x, y, [*rules, here])
    rounded = [float(f"{lam:.3g}") for lam in lambdas]
    return Picture(title, lines, legend=key, click=along(lines, "lam", lambdas, rounded))
