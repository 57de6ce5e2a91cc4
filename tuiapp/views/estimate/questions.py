"""The lecture's first four questions, each with its picture and its computed answer."""

import numpy as np

from engine.labs.estimate.snapshot import RULES, Run
from tuiapp.drawing.axis import Axis, ceiling
from tuiapp.drawing.bars import bar
from tuiapp.drawing.chart import Rule, Series, chart, legend
from tuiapp.drawing.table import table
from tuiapp.drawing.text import Line, Span, number
from tuiapp.views.common.view import Picture, Scene
from tuiapp.views.estimate.words import amount, with_error

_RULES = {
    "end": "Never stop early",
    "first_rise": "At the first rise",
    "lowest": "At the lowest validation error",
    "end_on_all": "Never stop early, on all rows",
    "folds": "Average the folds' curves, refit",
    "oracle": "If the truth were known",
}
_CURVES = ("train", "validation", "true")
_DIRECTIONS = {0: "same", 1: "up", -1: "down"}


def _error_axis(run: Run) -> Axis:
    """From 0 to the error of guessing, which holds still while the samples come in."""
    if run.world.classes:
        return Axis("error", 0, 1 if len(run.world.classes) > 2 else 0.52)
    return Axis("squared error", 0, ceiling(float(run.world.truth.var()) + run.world.floor))


def _curves(scene: Scene[Run], run: Run, title: str, suffix: str = "") -> Picture:
    """The curves averaged over the samples. Lambda falls to the right, so that fits get closer."""
    x, across = run.stages, Axis("step", log=True)
    if run.unit == "lambda":
        x = np.arange(len(run.stages), dtype=float)
        across = Axis("lambda, falling", ticks=dict(enumerate(map(number, run.stages))))
    series = [Series(x, run.curve(name + suffix), name, name) for name in _CURVES]
    if run.settings.view == "double-validation":  # the means are alike; the noise is the point
        low, high = run.noise_band("validation" + suffix, "true" + suffix)
        series[:2] = [
            Series(x, low, "validation", "80% of validation curves"),
            Series(x, high, "validation"),
        ]
    lines = chart(scene, series, across, _error_axis(run), [Rule("noise floor", y=run.world.floor)])
    return Picture(title, lines, legend=legend(series))


def mean_curves(scene: Scene[Run], run: Run) -> Picture:
    return _curves(scene, run, f"Mean curves, training on {run.settings.n} rows")


def rules(scene: Scene[Run], run: Run) -> Picture:
    n, best = run.settings.n, run.best_rules()[0]
    worst, size = max(run.figure(rule).mean for rule in _RULES) or 1, max(scene.width - 65, 0)
    rows: list[list[Line]] = [
        [
            Span(f"{'▸' if rule == best else ' '}{name}", "bold" if rule == best else ""),
            str(n if rule in RULES[:3] else n + run.settings.validation),
            number(run.usual_stop(rule)),
            with_error(run, run.figure(rule)),
            bar(run.figure(rule).mean / worst, size, "faint" if rule == "oracle" else "true"),
        ]
        for rule, name in _RULES.items()
    ]
    header, *lines = table(
        [" when to stop", "rows", run.unit, "true error", ""], rows, scene.width, "<>><"
    )
    return Picture("Stopping rules", lines, [header], "▸ best; rows fitted; median stop")


def stopping_answer(run: Run) -> Line:
    ways = {
        "end": "not stopping",
        "first_rise": "the first rise",
        "lowest": "the lowest validation error",
        "end_on_all": "not stopping, on all rows",
        "folds": "averaging the folds' curves",
    }
    best, *close = run.best_rules()
    usual_rival = "lowest" if best == "first_rise" else "first_rise"
    other = close[0] if close else usual_rival
    return [
        Span("How many updates? " if run.unit == "step" else "How close a fit? ", "bold"),
        f"Best here is {ways[best]}, with true error {amount(run, run.figure(best).mean)}; ",
        f"{ways[other]} gives {amount(run, run.figure(other).mean)}",
        ", which is not clearly worse." if close else ".",
    ]


def split_costs(scene: Scene[Run], run: Run) -> Picture:
    series = [
        Series(run.stages, run.curve("best_true"), "faint", "if it stopped perfectly"),
        Series(run.stages, run.curve("true"), "true", "true error of the choice"),
        Series(run.stages, run.curve("miss"), "validation", "off by"),
    ]
    total = run.settings.n + run.settings.validation
    across, best = Axis(f"validation rows, of {total}", 0, total), run.best_splits()[0]
    lines = chart(scene, series, across, _error_axis(run), [Rule("best", x=best)])
    return Picture("What each division costs", lines, legend=legend(series))


def split_table(scene: Scene[Run], run: Run) -> Picture:
    total = run.settings.n + run.settings.validation
    rows = [
        [" training rows", *(number(total - size) for size in run.stages)],
        [" true error", *(amount(run, value) for value in run.curve("true"))],
        [" estimate is off by", *(amount(run, value) for value in run.curve("miss"))],
    ]
    header = [" validation rows", *map(number, run.stages)]
    return Picture("Each way to divide", table(header, rows, scene.width, "<" + ">" * 9))


def split_answer(run: Run) -> Line:
    best, low, high = run.best_splits()
    total = run.settings.n + run.settings.validation
    close = f" ({low} to {high} do about as well)" if low < high else ""
    return [
        Span(f"How to divide {total} rows? ", "bold"),
        f"Here, {best} for validation{close}. ",
        "Training rows lower the error; validation rows lower the noise.",
    ]


def _doubled(run: Run) -> tuple[int, str]:
    if run.settings.view == "double-train":
        return run.settings.n, "training"
    return run.settings.validation, "validation"


def before(scene: Scene[Run], run: Run) -> Picture:
    return _curves(scene, run, "{} {} rows".format(*_doubled(run)), "_before")


def after(scene: Scene[Run], run: Run) -> Picture:
    rows, kind = _doubled(run)
    return _curves(scene, run, f"{2 * rows} {kind} rows", "_after")


def changes(scene: Scene[Run], run: Run) -> Picture:
    names = {
        "train": "Final training error",
        "best": "Lowest true error on the way",
        "final": "Final true error",
        "mean": "Height of the validation curve",
        "noise": "Its usual distance from the truth",
        "optimism": "Optimism of its minimum",
        "chosen": "True error of the model chosen",
    }
    rows: list[list[Line]] = [
        [
            f" {name}",
            *(amount(run, run.figure(f"{key}_{when}").mean) for when in ("before", "after")),
            with_error(run, change := run.figure(f"{key}_change"), "+"),
            Span(_DIRECTIONS[change.sign], "bold" if change.sign else "faint"),
        ]
        for key, name in names.items()
        if f"{key}_change" in run.found.figures
    ]
    header, *lines = table(["", "before", "after", "change", ""], rows, scene.width, "<>><")
    return Picture("Averaged over the samples", lines, [header])


def _moves(run: Run, key: str) -> str:
    change = run.figure(f"{key}_change")
    size = amount(run, abs(change.mean))
    return {0: "shows no clear change", 1: f"rises by {size}", -1: f"falls by {size}"}[change.sign]


def double_train_answer(run: Run) -> Line:
    return [
        Span("Double the training set? ", "bold"),
        f"Training error {_moves(run, 'train')}; the lowest true error {_moves(run, 'best')}; "
        f"the final one {_moves(run, 'final')}.",
    ]


def double_validation_answer(run: Run) -> Line:
    old, new = (run.figure(f"noise_{when}").mean for when in ("before", "after"))
    return [
        Span("Double the validation set? ", "bold"),
        f"The curve {_moves(run, 'mean')}; its noise is divided by "
        f"{number(old / new if new else None, 2)} (in theory 1.4); "
        f"optimism {_moves(run, 'optimism')}.",
    ]
