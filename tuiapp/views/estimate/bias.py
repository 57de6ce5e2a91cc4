"""The pages that set estimators beside the truth."""

import numpy as np

from engine.errors import counted
from engine.labs.common.simulation import Estimates
from engine.labs.estimate.snapshot import Run
from tuiapp.drawing.axis import Axis
from tuiapp.drawing.chart import Series, chart, legend
from tuiapp.drawing.table import table
from tuiapp.drawing.text import Line, Span, fit, paragraphs
from tuiapp.views.common.histograms import Histogram, average_key, misses_histograms
from tuiapp.views.common.view import Picture, Scene
from tuiapp.views.common.words import asked
from tuiapp.views.estimate.words import amount, size

_MARGIN = 35  # columns for the words beside each histogram
_MOST = 0.95  # squared errors have no bound, so an axis reaches to this share of them
_INKS = {"no clear bias": "good", "cannot tell": "faint"}


def _names(run: Run) -> dict[str, str]:
    folds = "Folds of one" if run.settings.folds == "loo" else f"{run.settings.folds}-fold"
    names = {
        "train": "Training error",
        "test": "Test error" if run.settings.view == "estimators" else "Test, used once",
        "validation": "Lowest validation",
        "kfold": folds,
        "loo": "Leave-one-out",
        "peeked": "Test, used to stop",
    }
    return {key: names[key] for key in run.found.estimators}


def _typical_miss(run: Run, found: Estimates) -> str:
    return amount(run, float(np.abs(found.misses).mean()))


def misses(scene: Scene[Run], run: Run) -> Picture:
    each = []
    for key, name in _names(run).items():
        found = run.estimator(key)
        verdict = found.verdict
        words: list[Line] = [
            [fit(Span(f" {name}", "bold"), 20), Span(verdict, _INKS.get(verdict, "bad bold"))],
            [
                [Span(" bias ", "faint"), amount(run, found.bias.mean, "+")],
                [Span("  typical miss ", "faint"), _typical_miss(run, found)],
            ],
        ]
        each.append(Histogram(words, found.misses, "train" if key == "train" else "validation"))
    every = np.array([scene.run.estimator(key).misses for key in _names(run)])
    lines = misses_histograms(scene, each, every, "true error", _MARGIN)
    model = (
        "A fully trained model" if run.settings.view == "estimators" else "A model stopped early"
    )
    title = f"{model}, on {counted(run.done, 'sample')} of {run.settings.n} examples"
    return Picture(title, lines, legend=average_key(scene.height, len(each)))


def against_truth(scene: Scene[Run], run: Run) -> Picture:
    held_out = "loo" if run.settings.view == "estimators" else "test"
    ways = {held_out: ("validation", "+"), "train": ("train", "•")}
    whole, most = scene.run.estimator(held_out), 1 if run.world.classes else _MOST
    true, top = np.quantile(whole.true, [0, most]), np.quantile(whole.estimated, most)
    series = [Series(true, true, "true", "a perfect estimate")]
    for key, (ink, marker) in ways.items():
        found, name = run.estimator(key), _names(run)[key].lower()
        series.append(Series(found.true, found.estimated, ink, name, marker, "points"))
    x, y = Axis.around("true error", true), Axis.around("estimate", 0, top, true)
    return Picture("Each sample", chart(scene, series, x, y), legend=legend(series))


def coverage(scene: Scene[Run], run: Run) -> Picture:
    rows = []
    for key, name in _names(run).items():
        found = run.estimator(key)
        means = (amount(run, float(each.mean())) for each in (found.estimated, found.true))
        rows.append([f" {name}", *means, f"{found.coverage:.0%} of samples"])
    names = ["", "estimate", "true error", "truth within its 95% interval"]
    words: list[Line] = []
    if run.settings.view == "estimators":
        bias = amount(run, run.figure("loo_bias_m_minus_1").mean, "+")
        words = [
            "",
            " Folds share their training examples, so their intervals are made wider.",
            f" Against a model of {run.settings.n - 1} examples, leave-one-out's bias is {bias}.",
        ]
    lines = table(names, rows, scene.width, "<>>>")
    return Picture("On average", [*lines, *paragraphs(words, scene.width - 1, 1)])


def _says(run: Run, key: str) -> Line:
    bias = run.estimator(key).bias
    if run.estimator(key).verdict == "cannot tell":
        return "is too erratic to judge"
    by = size(run, bias)
    return {0: "has no clear bias", 1: f"is {by} too high", -1: f"is {by} too low"}[bias.sign]


def estimators_answer(run: Run) -> Line:
    return asked(
        "Which estimates are right on average?",
        ["Training error ", _says(run, "train"), "; test error ", _says(run, "test")],
        ["; leave-one-out ", _says(run, "loo"), "."],
    )


def unbiased_answer(run: Run) -> Line:
    return asked(
        "Which is unbiased?",
        ["A test used once ", _says(run, "test")],
        [". The lowest validation error ", _says(run, "validation")],
        ["; a test used to stop ", _says(run, "peeked"), "."],
    )
