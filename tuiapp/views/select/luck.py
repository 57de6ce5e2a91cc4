"""The search on many samples: the averages as they settle, and each sample's figures."""

from dataclasses import replace

import numpy as np

from engine.labs.common.simulation import FEWEST_SAMPLES
from engine.labs.select.snapshot import LuckRun
from tuiapp.drawing.axis import Axis
from tuiapp.drawing.chart import Rule, Series, band, chart
from tuiapp.drawing.table import table
from tuiapp.drawing.text import Line, Span, fit, joined
from tuiapp.views.common.clicks import along, by_line
from tuiapp.views.common.histograms import Histogram, average_key, misses_histograms
from tuiapp.views.common.view import Picture, Scene
from tuiapp.views.common.words import asked, error_name
from tuiapp.views.select import estimates
from tuiapp.views.select.words import FIGURES, candidate, figure_name, value

_SETTLED = 0.15  # of the samples: before that an average swings too wildly to set the axis by
_LEAST_VIEW = np.array([0.85, 1.1])  # times the truth, so that a slight gap looks slight
_MARGIN = 16  # columns for the words beside each histogram
_WIDE = 70  # columns that leave room for each figure's whole name
_LEADS = {
    -1: Span("No: ", "bad bold"),
    0: Span("Cannot tell: ", "bold"),
    1: Span("Not here: ", "bold"),
}


def sentence(scene: Scene[LuckRun]) -> Line:
    run, seen = scene.run, scene.at["sample"] + 1
    if not run.repeats:
        return estimates.sentence(scene) if run.search.selection else ""
    if seen < FEWEST_SAMPLES:
        return (
            f"On each sample, cross-validation scores {run.candidates} models and picks one. "
            f"It takes {FEWEST_SAMPLES} samples or more to tell a bias from luck."
        )
    lowest, nested = (run.estimates(name).first(seen) for name in ("lowest", "nested"))
    return asked(
        "Is the winner's error fair?",
        _LEADS[lowest.bias.sign],
        f"it averages {_off(run, lowest.bias.mean)}. Nested, on examples with no say in the pick, ",
        f"it is {_off(run, nested.bias.mean)}",
        "." if nested.bias.sign else ", maybe by luck.",
    )


def _is_lucky(run: LuckRun, seen: int) -> bool:
    return seen >= FEWEST_SAMPLES and run.estimates("lowest").first(seen).bias.sign < 0


def _off(run: LuckRun, bias: float) -> str:
    return f"{value(run, abs(bias))} too {'low' if bias < 0 else 'high'}"


def averages(scene: Scene[LuckRun]) -> Picture:
    run, seen = scene.run, scene.at["sample"] + 1
    if not run.repeats:  # not yet, or the file is too small to have any
        return estimates.picture(scene)
    x = np.arange(1.0, len(run.repeats) + 1)
    total = len(x) if run.progress == 1 else run.settings.samples or 0
    means = {name: run.figures(name).cumsum() / x for name in FIGURES}
    series = [
        Series(x[:seen], means[name][:seen], ink, marker=marker)
        for name, (ink, marker) in FIGURES.items()
    ]
    settled = (each[min(int(_SETTLED * total), len(x) - 1) :] for each in means.values())
    up = Axis.around(f"average {error_name(run.labels)}", *settled, means["true"][-1] * _LEAST_VIEW)
    lowest, true = means["lowest"][:seen], means["true"][:seen]
    gap = band(x[:seen], lowest, true, "lost") if _is_lucky(run, seen) else None
    said = Rule(_off(run, lowest[-1] - true[-1]), y=(lowest[-1] + true[-1]) / 2, ink="bold")
    rules = [replace(said, line=False)] if gap and seen == len(x) == total else []
    lines = chart(scene, series, Axis("samples so far", 1, total), up, rules, gap)
    names = {name: figure_name(run, name) for name in FIGURES}
    if scene.width < _WIDE:
        names = {"lowest": "lowest", "nested": "nested", "true": "true" if run.world else "others"}
    key = joined(
        Span(f"{marker} {names[name]}: {value(run, means[name][seen - 1])}", ink)
        for name, (ink, marker) in FIGURES.items()
    )
    title = f"Pick the best of {run.candidates} models, again and again"
    return Picture(title, lines, legend=key, click=along(lines, "sample", x))


def trace(scene: Scene[LuckRun]) -> Picture:
    run, seen = scene.run, scene.at["sample"] + 1
    wide = scene.width >= _WIDE
    rows: list[list[Line]] = [
        [
            f" {number}",
            f"{each.rows:,}" if wide else "",
            candidate(run, each.lam, each.level),
            *(Span(value(run, getattr(each, name)), ink) for name, (ink, _) in FIGURES.items()),
        ]
        for number, each in enumerate(run.repeats[:seen], 1)
    ]
    names = [" sample" if wide else "", "examples" if wide else "", "its pick"]
    names += [figure_name(run, name) for name in FIGURES]
    header, *lines = table(names, rows, scene.width, ">><>>>", gap=2 if wide else 1)
    title = "Each sample is fresh examples" if run.world else "Each sample is a part of the file"
    return Picture(title, lines, [header], follow=seen - 1, click=by_line("sample", range(seen)))


def misses(scene: Scene[LuckRun]) -> Picture:
    run, title = scene.run, "How far off, sample by sample"
    if not run.repeats:
        return Picture(title, [])
    whole = {name: run.estimates(name).misses for name in ("lowest", "nested")}
    each = [
        Histogram(
            [fit(Span(f" {figure_name(run, name)}", "bold"), _MARGIN)],
            values[: scene.at["sample"] + 1],
            FIGURES[name][0],
        )
        for name, values in whole.items()
    ]
    every, truth = np.array([*whole.values()]), figure_name(run, "true")
    lines = misses_histograms(scene, each, every, truth, _MARGIN)
    return Picture(title, lines, legend=average_key(scene.height, len(each)))
