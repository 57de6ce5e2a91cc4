"""Three leaks on pure noise, each beside the right way."""

from engine.labs.select.leaks import FEATURES, KEPT, MODELS, TRUE_ERROR
from engine.labs.select.snapshot import LeaksRun
from tuiapp.drawing.axis import Axis
from tuiapp.drawing.chart import Rule
from tuiapp.drawing.text import Line, Span, fit
from tuiapp.views.common.histograms import Histogram, average_key, histograms
from tuiapp.views.common.view import Picture, Scene
from tuiapp.views.common.words import asked, error_figure, tick

_LEAKS = (
    (f"Picking one of {MODELS} models", "report lowest error", "report nested error"),
    (f"Keeping {KEPT} of {FEATURES:,} inputs", "before splitting", "inside each fold"),
    ("Every example appears twice", "copies in any fold", "copies kept together"),
)
_MARGIN = 32  # columns for the words beside each histogram
_HIGHEST = 0.7  # the axis's end: coin flips are seldom scored worse


def sentence(scene: Scene[LeaksRun]) -> Line:
    truth = asked("Can noise look learnable?", "On coin flips every model's true error is 0.500. ")
    if not len(scene.run.errors):
        return truth
    wrong, right = (
        ", ".join(
            f"{scene.run.estimates(leak, way).first(scene.at['sample'] + 1).mean:.3f}"
            for leak in range(len(_LEAKS))
        )
        for way in (False, True)
    )
    return [
        truth,
        "Yet the leaks report ",
        Span(wrong, "bad bold"),
        "; done right, ",
        Span(right, "validation bold"),
        ".",
    ]


def picture(scene: Scene[LeaksRun]) -> Picture:
    run, each = scene.run, []
    for leak, (title, *ways) in enumerate(_LEAKS):
        for right, way in zip((False, True), ways, strict=True):
            found = run.estimates(leak, right).first(scene.at["sample"] + 1)
            mean = error_figure(found.mean, is_rate=True) if len(found.estimated) else ""
            words: list[Line] = [["  ", tick(right), fit(f" {way}", 23), Span(mean, "bold")]]
            heading = "" if right else Span(f" {title}", "bold")
            ink = "validation" if right else "bad"
            each.append(Histogram(words, found.estimated, ink, heading))
    x, truth = Axis("reported error", 0, _HIGHEST), Rule("true error", x=TRUE_ERROR, ink="true")
    grain = 2 / (run.settings.n or 1)  # copies are wrong together
    lines = histograms(scene, each, x, truth, _MARGIN, grain)
    key = average_key(scene.height - len(_LEAKS), len(each))
    return Picture("Three ways to fool yourself, and how not to", lines, legend=key)
