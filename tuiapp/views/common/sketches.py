"""A model that is drawn from its kept answers: over its inputs or, if it has many, row by row."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from engine.arrays import Floats
from engine.data.dataset import Dataset, join
from engine.evaluation.metrics import confusion
from engine.labs.common.repeats import Sketch
from tuiapp.drawing.axis import Axis
from tuiapp.drawing.chart import Series, chart, legend
from tuiapp.drawing.text import crop, measure
from tuiapp.views.common.bits import bits_map, is_bits
from tuiapp.views.common.confusion import confusion_picture
from tuiapp.views.common.plane import Fit, examples_key, fit_picture
from tuiapp.views.common.view import TITLE_MARGIN, Picture, Scene

_BITS_WIDTH = 37  # columns, that the map of all inputs needs


def sketch_picture(
    scene: Scene[Any], sketch: Sketch, drawn: Floats, titles: Sequence[str]
) -> Picture:
    """It gets the first of the titles that fits."""
    grid, tested = sketch.grid, sketch.tested
    title = next((t for t in titles if measure(t) <= scene.width - TITLE_MARGIN), titles[-1])
    if grid is None and tested.classes:
        counts = confusion(tested, drawn)
        return confusion_picture(counts, tested.classes, scene.width, title, scene.height)
    if grid is None:
        return _against_real(scene, tested, drawn, title)
    fit = Fit(sketch.train, lambda X: drawn[grid.nearest(X)], extent(sketch), sketch.world, "fit")
    if not is_bits(sketch.world):
        return replace(fit_picture(scene, replace(fit, shades_miss=True)), title=title)
    picture = bits_map(replace(scene, width=max(scene.width, _BITS_WIDTH)), fit)
    lines = [crop(line, scene.width) for line in picture.lines]
    is_long = measure(picture.legend) > scene.width - TITLE_MARGIN
    return Picture(
        title, lines, legend=examples_key(fit.data, fit.world) if is_long else picture.legend
    )


def extent(sketch: Sketch) -> Dataset:
    """Rows that the axes must take in."""
    assert sketch.grid
    return join([sketch.grid.corners, sketch.train])


def _against_real(scene: Scene[Any], tested: Dataset, answers: Floats, title: str) -> Picture:
    ends = np.array([tested.y.min(), tested.y.max()])
    series = [
        Series(tested.y, answers[:, 0], "validation", "held-out rows", style="dots"),
        Series(ends, ends, "faint", "exact"),
    ]
    lines = chart(scene, series, Axis.around(tested.target, ends), Axis.around("predicted", ends))
    return Picture(title, lines, legend=legend(series))
