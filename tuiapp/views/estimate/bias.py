"""The pages that set estimators beside the truth."""

import numpy as np

from engine.labs.estimate.snapshot import Run
from tuiapp.drawing.axis import Axis, ceiling
from tuiapp.drawing.chart import Rule, Series, chart, legend
from tuiapp.drawing.table import table
from tuiapp.drawing.text import Line, Span, fit, paragraphs
from tuiapp.views.common.histograms import Histogram, histograms
from tuiapp.views.common.view import Picture, Scene
from tuiapp.views.estimate.words import amount, with_error

_MARGIN = 34  # columns for the words beside each histogram
_MOST = 0.9  # squared errors have no bound, so an axis leaves room around this share of them
_INKS = {"no clear bias": "good", "cannot tell": "faint"}


def _names(run: Run) -> dict[str, str]:
    folds = "Folds of one" if run.settings.folds == "loo" else f"{run.settings.folds}-fold"
    names = {
        "train": "Training error",
        "test": "Test error" if run.settings.view == "estimators" else "Test, scored once",
        "validation": "Validation minimum",
        "kfold": folds,
        "loo": "Leave-one-out",
        "peeked": "Test, used to stop",
    }
    return {key: names[key] for key in run.found.estimators}


def misses(scene: Scene[Run], run: Run) -> Picture:
    reach = 0.5
    if run.world.task == "regression":
        sizes = [np.abs(scene.run.estimator(key).misses) for key in _names(run)]
        reach = ceiling(1.5 * float(np.quantile(sizes, _MOST)))
    edges = np.linspace(-reach, reach, max(scene.width - _MARGIN, 4) // (1 + scene.width // 100))
    each = []
    for key, name in _names(run).items():
        found = run.estimator(key)
        words: list[Line] = [
            [
                fit(Span(f" {name}", "bold"), 20),
                Span(found.verdict, _INKS.get(found.verdict, "bad")),
            ],
            [Span("  bias ", "faint"), with_error(run, found.bias, "+")],
            [
                [Span("  spread ", "faint"), amount(run, found.spread)],
                [Span(", covers ", "faint"), f"{found.coverage:.0%}"],
            ],
        ]
        ink = "train" if key == "train" else "validation"
        each.append(Histogram(words, found.counts(edges, misses=True), ink))
    lines = histograms(
        scene, each, edges, "estimate − truth", Rule("truth", x=0, ink="true"), _MARGIN
    )
    return Picture("How far each estimate falls from the true error", lines)


def against_truth(scene: Scene[Run], run: Run) -> Picture:
    keys = ("loo" if run.settings.view == "estimators" else "test", "train")
    pairs = [(key, run.estimator(key)) for key in keys]
    top = 0.7 if run.world.classes else ceiling(1.5 * float(np.quantile(pairs[0][1].true, _MOST)))
    inks = ("validation", "train")
    series = [Series([0, top], [0, top], "ghost", "a perfect estimate")] + [
        Series(found.true, found.estimated, ink, _names(run)[key].lower(), style="points")
        for (key, found), ink in zip(pairs, inks, strict=True)
    ]
    lines = chart(scene, series, Axis("true error", 0, top), Axis("estimate", 0, top))
    return Picture("Sample by sample", lines, legend=legend(series))


def coverage(scene: Scene[Run], run: Run) -> Picture:
    rows = []
    for key, name in _names(run).items():
        found, naive = run.estimator(key), f"{key}_naive_coverage"
        plain = f"{run.figure(naive).mean:.0%}" if naive in run.found.figures else ""
        rows.append([f" {name}", amount(run, found.mean), f"{found.coverage:.0%}", plain])
    bias = with_error(run, run.figure("loo_bias_m_minus_1"), "+")
    words: list[Line] = [
        "",
        " Folds share their training rows, so their interval is widened. Without that, it takes "
        "the rows for an independent test set, and covers too seldom.",
        "",
        [f" Leave-one-out's bias against {run.settings.n - 1} training rows: ", bias],
    ]
    head = table(["", "mean", "covers", "if not widened"], rows, scene.width, "<>>>")
    return Picture("How often 95% intervals cover", [*head, *paragraphs(words, scene.width - 1, 1)])


def _says(run: Run, key: str) -> Line:
    bias = run.estimator(key).bias
    if run.estimator(key).verdict == "cannot tell":
        return "is too erratic to judge"
    size = amount(run, abs(bias.mean))
    return {0: "shows no clear bias", 1: f"is {size} too high", -1: f"is {size} too low"}[bias.sign]


def estimators_answer(run: Run) -> Line:
    return [
        ["Training error ", _says(run, "train"), "; test error ", _says(run, "test")],
        [". Leave-one-out ", _says(run, "loo"), ", but on any one sample it is off by about "],
        [amount(run, run.estimator("loo").spread), "."],
    ]


def unbiased_answer(run: Run) -> Line:
    return [
        Span("Best unbiased estimate? ", "bold"),
        ["A third set, scored once: it ", _says(run, "test")],
        [". The validation minimum ", _says(run, "validation")],
        ["; a test set that chose ", _says(run, "peeked"), "."],
    ]
