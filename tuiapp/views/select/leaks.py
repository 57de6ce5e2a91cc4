"""Three leaks on pure noise, each beside the right way."""

import math

import numpy as np

from engine.labs.select.leaks import FEATURES, KEPT, MODELS
from engine.labs.select.snapshot import LeaksRun
from tuiapp.drawing.chart import Rule
from tuiapp.drawing.text import Line, Span, fit
from tuiapp.views.common.histograms import Histogram, histograms
from tuiapp.views.common.view import Picture, Scene
from tuiapp.views.common.words import tick

_LEAKS = (
    (f"Choosing among {MODELS} models", "report the best score", "nest the choice"),
    (f"Keeping {KEPT} of {FEATURES:,} inputs", "before splitting", "inside each fold"),
    ("Every row appears twice", "copies in any fold", "copies kept together"),
)
_MARGIN = 31  # columns for the words beside each histogram
_HIGHEST = 0.8  # the axis's end: coin flips are seldom scored worse


def sentence(scene: Scene[LeaksRun]) -> Line:
    truth = "The labels are coin flips, so every model's true error is 0.50. "
    if not len(scene.run.errors):
        return truth
    wrong, right = (
        ", ".join(
            f"{scene.run.estimates(leak, way).first(scene.at['sample'] + 1).mean:.2f}"
            for leak in range(len(_LEAKS))
        )
        for way in (False, True)
    )
    return [
        truth,
        "The leaks report ",
        Span(wrong, "bad bold"),
        "; done right, ",
        Span(right, "good bold"),
        ".",
    ]


def picture(scene: Scene[LeaksRun]) -> Picture:
    run, n = scene.run, scene.run.settings.n or 1
    # A bin holds a whole number of errors; an even one, since copies are wrong together.
    step = 2 * math.ceil(_HIGHEST * n / max(scene.width - _MARGIN, 8) * 0.75)
    edges = (np.arange(0, _HIGHEST * n + step, step) - 0.5) / n
    each = []
    for leak, (title, *ways) in enumerate(_LEAKS):
        for right, way in zip((False, True), ways, strict=True):
            found = run.estimates(leak, right).first(scene.at["sample"] + 1)
            mean = f"{found.mean:.2f}" if len(found.estimated) else ""
            words: list[Line] = [["  ", tick(right), fit(f" {way}", 23), Span(mean, "bold")]]
            heading = "" if right else Span(f" {title}", "bold")
            each.append(
                Histogram(
                    words, found.counts(edges, misses=False), "good" if right else "bad", heading
                )
            )
    lines = histograms(
        scene, each, edges, "reported error", Rule("truth", x=0.5, ink="true"), _MARGIN
    )
    return Picture("The wrong way and the right way, on pure noise", lines)
