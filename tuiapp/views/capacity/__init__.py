"""Error against the size of the model; bias and variance; and double descent."""

from collections.abc import Callable

from engine.labs.capacity.snapshot import Run
from tuiapp.drawing.text import Line
from tuiapp.views.capacity import curves, parts, words
from tuiapp.views.capacity.axes import SIZE
from tuiapp.views.common.prose import message
from tuiapp.views.common.sketches import sketch_picture
from tuiapp.views.common.view import Cursor, Page, Pane, Picture, Row, Scene, View
from tuiapp.views.common.words import error_figure, problem_title, verdict_sentence

ABOUT = """
A model that is too small misses the pattern, and one that is too large fits the noise. The arrows
change its size, and A the kind of model. Training error only falls as the size grows, but the error
on new examples falls and then rises.

Size: each size is fitted to many samples. Validation is the cross-validated error within each. For
a number the curves are medians, since a few wild fits would rule a mean. The sentence compares the
size at the cursor with the best of the others, whose error comes first in each bracket.

Bias and variance: the fits to several samples lie over each other. Their spread is the variance,
and the gap between their mean and the truth is the bias. Squared bias, variance and noise add up to
the mean true error; for classes, to the Brier score. Press L or N, and see which part gives way. A
file has no truth, so it shows only the variance, by fitting resamples of its rows.

Double descent: with as many weights as examples there is just one exact fit, and it is wild. With
more there are many, and the one with the smallest weights is smoother, so the error falls again.
Lambda removes the peak. Cross-validation trains on fewer rows, so its peak comes sooner.
"""
_WAIT = "Fitting each size…"


def _pane(
    draw: Callable[[Scene[Run]], Picture], share: int, of_one_size: bool = False
) -> Pane[Run]:
    def drawn(scene: Scene[Run]) -> Picture:
        is_ready = len(scene.run.points) > (scene.at[SIZE] if of_one_size else 0)
        return draw(scene) if is_ready else message(scene, "", _WAIT)

    return Pane(drawn, share, cursor=SIZE)


def _once_done(say: Callable[[Scene[Run]], Line]) -> Callable[[Scene[Run]], Line]:
    return lambda scene: say(scene) if scene.run.verdicts else _WAIT


def _fit(scene: Scene[Run], at: int, title: str = "") -> Picture:
    run, sketch = scene.run, scene.run.sketch
    usual = "One sample" if sketch.world else "The fit" if sketch.grid else "Held-out rows"
    titles = [f"{title or usual}: {run.names[at]}"]
    if sketch.world:
        error = error_figure(run.points[at].true[0], bool(sketch.train.classes))
        titles = [f"{titles[0]}, true error {error}", f"{titles[0]}, true {error}", *titles]
    return sketch_picture(scene, sketch, run.points[at].drawn, titles)


def _best_fit(scene: Scene[Run]) -> Picture:
    return _fit(scene, int(scene.run.telling.argmin()), "The best size")


def _verdict(scene: Scene[Run]) -> Line:
    return verdict_sentence(scene.run.verdicts[scene.at[SIZE]], scene.run.settings)


CURVES, DESCENT = _pane(curves.u_curves, 6), _pane(curves.descent_curves, 9)
FIT, BEST = _pane(lambda scene: _fit(scene, scene.at[SIZE]), 6, True), _pane(_best_fit, 6)
STACK = _pane(parts.stack, 6)
OVERLAY = _pane(lambda scene: parts.overlay(scene, scene.run.points[scene.at[SIZE]]), 6, True)

VIEW = View(
    lambda run: problem_title(run.settings.data, run.sketch.train, run.sketch.world),
    _once_done(_verdict),
    [
        Page("Size", [Row([CURVES, FIT])], [Row([CURVES, FIT]), Row([STACK, OVERLAY])]),
        Page(
            "Variance",
            [Row([STACK, OVERLAY])],
            sentence=_once_done(words.parts_sentence),
            short="Bias and variance",
        ),
        Page(
            "Descent",
            [Row([DESCENT])],
            [Row([DESCENT], 4), Row([BEST, FIT], 3)],
            sentence=_once_done(words.descent_sentence),
            when=lambda run: bool(run.weights),
            short="Double descent",
        ),
    ],
    ABOUT,
    [
        Cursor(
            SIZE,
            lambda run: len(run.sizes),
            lambda run, at: f"← {run.names[at]} →",
            start=lambda run: run.opening,
        )
    ],
)
