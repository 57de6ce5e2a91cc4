"""Learn0 and Learn1, one update at a time."""

import math

import numpy as np

from engine.labs.shrink.snapshot import Run
from tuiapp.drawing.axis import Axis
from tuiapp.drawing.chart import Rule, Series, chart, legend
from tuiapp.drawing.text import Lazy, Line, Span, fit, joined, number
from tuiapp.views.common.clicks import along, by_line
from tuiapp.views.common.view import Cursor, Picture, Scene
from tuiapp.views.common.words import asked
from tuiapp.views.shrink.versions import INKS, figure, operand

UPDATE = Cursor[Run](
    "update",
    count=lambda run: run.learning[0].trace.size,
    label=lambda run, at: f"pass {at // (2 * run.stream.n) + 1} of {run.settings.steps}",
    seconds=8,
)


def learn0(scene: Scene[Run]) -> Picture:
    return _path(scene, 0)


def learn1(scene: Scene[Run]) -> Picture:
    return _path(scene, 1)


def _path(scene: Scene[Run], version: int) -> Picture:
    run, learning = scene.run, scene.run.learning[version]
    p = np.r_[run.settings.prior_mean, learning.trace.ravel()]
    passes, seen = np.arange(len(p)) / (2 * run.stream.n), scene.at["update"] + 2
    goals = [learning.closed_form, run.settings.prior_mean]
    reach = 10 * (np.ptp([*goals, run.ordered.min(), run.ordered.max()]) or 1)
    y = Axis.around("estimate p", p[np.abs(p - goals[0]) < reach], goals)
    if learning.settles is None:
        y = Axis("estimate p", goals[0] - reach, goals[0] + reach)
    ends = slice(2 * run.stream.n, seen, 2 * run.stream.n)
    series = [
        Series(passes[:seen], p[:seen], "ghost", "updates"),
        Series([0, passes[-1]], [goals[0]] * 2, "accent"),
        Series(passes[ends], p[ends], f"{INKS[version]} bold", "end of a pass", style="points"),
    ]
    goal = Rule(f"exact {figure(goals[0])}", y=goals[0], ink="accent")
    lines = chart(scene, series, Axis("passes over the values", 0, passes[-1]), y, [goal])
    fate = "diverges" if learning.settles is None else f"settles at {figure(learning.settles)}"
    return Picture(
        [f"Learn{version} ", Span(fate, "bad" if learning.settles is None else INKS[version])],
        lines,
        legend=legend(series),
        click=along(lines, "update", passes[1:]),
    )


def updates(scene: Scene[Run]) -> Picture:
    run, n = scene.run, scene.run.stream.n
    m, rate, half = run.settings.prior_mean, run.settings.rate, (scene.width - 14) // 2

    def update(version: int, at: int) -> Line:
        path, pull, example = run.learning[version].trace.ravel(), at % 2, at // 2 % n
        if pull and not version and example < n - 1:
            return Span("waits for the end of the pass", "ghost")
        p = path[at - 1] if at else m
        step, goal = (rate * run.settings.lam, m) if pull else (rate, run.ordered[example])
        result = Span(figure(path[at]), f"{INKS[version]} bold")
        sum_ = f"p − {figure(step)}({figure(p)} − {operand(goal)}) = "
        return [sum_ if len(sum_ + result.text) <= half else "p = ", result]

    def row(what: Line, first: Line, second: Line) -> Line:
        return joined([[" ", fit(what, 9)], fit(first, half), fit(second, half)])

    def draw(at: int) -> Line:
        what = Span("pull to m", "faint") if at % 2 else f"d = {number(run.ordered[at // 2 % n])}"
        return row(what, update(0, at), update(1, at))

    header = row(
        "", Span("Learn0: pulls once a pass", "faint"), Span("Learn1: after each value", "faint")
    )
    seen = scene.at["update"] + 1
    click = by_line("update", range(seen))
    return Picture("Updates", Lazy(seen, draw), [header], follow=seen - 1, click=click)


def _gap(a: float, b: float) -> str:
    return "0" if math.isclose(a, b) else number(abs(a - b), 2)


def sentence(scene: Scene[Run]) -> Line:
    learning = scene.run.learning
    for version, each in enumerate(learning):
        if each.settles is None:
            both = (
                "Both diverge"
                if learning[1 - version].settles is None
                else f"Learn{version} diverges"
            )
            size = number(each.factor) if np.isfinite(each.factor) else "more than 1e308"
            return [
                Span(f"{both}: ", "bad bold"),
                f"each pass of Learn{version} multiplies its distance from the resting point by "
                f"{size}, and only a size below 1 shrinks it. Press [ to lower the rate.",
            ]
    gaps = [_gap(each.settles or 0, each.closed_form) for each in learning]
    return asked(
        "Do small updates reach page 1's exact p?",
        f"At rate {scene.run.settings.rate:g}, Learn0 settles {gaps[0]} from it, and Learn1 "
        f"{gaps[1]}. Both gaps vanish as the rate goes to 0: press [.",
    )
