"""Charts along lambda: errors, weights, bits and confidence."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.arrays import Floats
from engine.labs.regularize.snapshot import Run
from tuiapp.drawing.axis import Axis, ceiling
from tuiapp.drawing.chart import Rule, Series, chart, legend
from tuiapp.drawing.inks import class_ink
from tuiapp.drawing.text import Line, Span, number, paragraphs
from tuiapp.views.common.clicks import along
from tuiapp.views.common.prose import inset
from tuiapp.views.common.view import Picture, Scene
from tuiapp.views.common.words import error_figure, error_name, readout

TAGS = "abcdefghijklmnopqrstuvwxyz"
_MOST_CURVES = 20
_ROOMY = 70  # columns
_LONGEST_SHOWN = 2.5  # times the shortest message, so that the dip in their sum shows
_LEAST_GAP_SHOWN = 10  # so that a gap of a point or two does not look wide
_WIDE_RANGE = 8  # errors that reach this many times the lowest get a log axis
_REACH = 30  # times a typical value: what lies further would flatten the rest of a chart
_MOST_OF_IT = 0.5  # of the validation error
_LEAST_WITH_REMARK = 14  # lines


def errors(scene: Scene[Run], every_rule: bool = False) -> Picture:
    run = scene.run
    loss = "_loss" if run.shown.classes and scene.at["measure"] else ""
    fields = {"train": "train", "validation": "cv"} | ({"true": "true"} if run.world else {})
    curves = {name: run.curve(field + loss) for name, field in fields.items()}
    series = [Series(run.curve("lam"), values, name) for name, values in curves.items()]
    rules = []
    if every_rule:
        for lam in set(run.learned.values()):
            names = (name for name, each in run.learned.items() if each == lam)
            rules.append(Rule(", ".join(names), x=lam, ink="validation"))
    elif loss or not run.shown.classes:  # lambda is chosen by the loss, not the error rate
        rules.append(Rule("lowest", x=run.learned["cv"], ink="validation"))
    if run.world and not loss:
        rules.append(Rule("noise floor", y=run.world.floor))
    y = _error_axis(f"{run.settings.loss} loss" if loss else error_name(run.shown), curves)
    is_rate = bool(run.shown.classes) and not loss
    now = {name: error_figure(values[run.at], is_rate) for name, values in curves.items()}
    title = "Loss" if loss else "Error"
    if scene.width > _ROOMY:
        title += f", validated {held_out_name(run)}"
    return _picture(scene, *readout(title, now, scene.width), series, y, rules, _why_so_high(scene))


def _why_so_high(scene: Scene[Run]) -> str:
    point, least = scene.run.point, scene.run.curve("cv").min()
    is_wild = point.cv > _WIDE_RANGE * least and point.cv_worst_share > _MOST_OF_IT
    if scene.run.shown.classes or not is_wild or scene.height < _LEAST_WITH_REMARK:
        return ""
    return f"One example, missed wildly, makes {point.cv_worst_share:.0%} of the validation error."


def _error_axis(label: str, curves: dict[str, Floats]) -> Axis:
    values = np.array([*curves.values()])
    if (best := curves["validation"].min()) > 0 and values.max() > _WIDE_RANGE * best:
        low = max(values.min() * 0.8, best / _REACH)
        return Axis(label, low, min(values.max(), _REACH * values[:, -1].max()), log=True)
    return Axis.around(label, values)


def weight_paths(scene: Scene[Run]) -> Picture:
    run, weights = scene.run, scene.run.weights[:, scene.at["unit"]]
    # Weights soar as lambda nears 0, so past a typical size the axis turns logarithmic.
    typical = np.abs(weights[np.searchsorted(run.curve("lam"), run.learned["one-se"])]).max()
    knee = 10.0 ** math.floor(math.log10(typical or np.median(np.abs(weights).max(1)) or 1))
    level = run.settings.prior_mean  # that the penalty pulls toward
    y = Axis.around("weight", weights, level)
    if (reach := np.abs(weights).max()) > _REACH * knee:
        decades = math.ceil(math.log10(reach / knee))
        powers = range(0, decades, math.ceil(decades / max(scene.height // 5, 2)))
        marks = [0, *(sign * 10.0**power for power in powers for sign in (1, -1))]
        y = Axis(
            "weight (log)", ticks={math.asinh(3 * mark): number(mark * knee) for mark in marks}
        )
        weights, level = np.arcsinh(3 * weights / knee), math.asinh(3 * level / knee)
    series = [
        Series(run.curve("lam"), weights[:, term], class_ink(place), marker=TAGS[place])
        for place, term in enumerate(drawn_terms(scene))
    ]
    title = "Each weight, as lambda grows"
    if len(series) < len(run.names):
        title = f"The largest {len(series)} of {len(run.names):,} weights"
    terms = f"summed loss {number(run.point.loss_term)} + penalty {number(run.point.penalty_term)}"
    return _picture(scene, title, terms, series, y, [Rule(y=level)])


def drawn_terms(scene: Scene[Run]) -> list[int]:
    """The terms that get a curve and a letter."""
    size = np.abs(scene.run.weights[:, scene.at["unit"]]).mean(0)
    return sorted(np.argsort(-size)[:_MOST_CURVES].tolist())


def bits(scene: Scene[Run]) -> Picture:
    run, total = scene.run, scene.run.bits("total")
    series = [
        Series(run.curve("lam"), run.bits("data"), "train", "errors"),
        Series(run.curve("lam"), run.bits("model"), "class3", "weights", "x"),
        Series(run.curve("lam"), total, "bold", "total", "◆"),
    ]
    rules = [Rule("fewest", x=run.points[total.argmin()].lam)]
    y = Axis("bits", 0, ceiling(min(total[1:].max(), _LONGEST_SHOWN * total.min())))
    return _picture(scene, "Bits to describe the data", legend(series), series, y, rules)


def confidence(scene: Scene[Run]) -> Picture:
    found = [point.confidence.held_out for point in scene.run.points if point.confidence]
    sure, right = 100 * np.array([(each.mean_confidence, each.mean_accuracy) for each in found]).T
    lambdas, at = scene.run.curve("lam"), scene.run.at
    series = [
        Series(lambdas, sure, "class3", f"{sure[at]:.0f}% sure", "x"),
        Series(lambdas, right, "validation", f"{right[at]:.0f}% right"),
    ]
    y = Axis.around("percent", sure, right, sure.max() - _LEAST_GAP_SHOWN)
    return _picture(scene, "On validation, at each lambda", legend(series), series, y)


def held_out_name(run: Run) -> str:
    if run.shown.time is not None:
        return "forward in time"
    if run.settings.folds == "loo":
        return "by leave-one-out" if run.shown.groups is None else "by group"
    return f"on {run.settings.folds} folds"


def _picture(
    scene: Scene[Run],
    title: Line,
    key: Line,
    series: Sequence[Series],
    y: Axis,
    rules: Sequence[Rule] = (),
    remark: str = "",
) -> Picture:
    """Lambda 0 has no place on a log axis, so it stands a little left of the smallest."""
    run, lambdas = scene.run, scene.run.curve("lam")
    low, high = lambdas[1], lambdas[-1]
    zero = low / (high / low) ** 0.1
    most = max(scene.width // 8, 2)
    ticks = {zero: "0"} | Axis(low=low, high=high, log=True).fitted([]).ticks(most)
    here = Rule("now", x=run.point.lam, ink="accent bold")
    x = Axis("lambda", zero, high, log=True, ticks=ticks)
    below = inset(paragraphs([Span(remark, "validation")], scene.width - 1)) if remark else []
    lines = chart(replace(scene, height=scene.height - len(below)), series, x, y, [here, *rules])
    lines.extend(below)
    rounded = [float(f"{lam:.3g}") for lam in lambdas]
    return Picture(title, lines, legend=key, click=along(lines, "lam", lambdas, rounded))
