"""What the network computes, drawn over its inputs: possible when there are only one or two."""

import math
from dataclasses import replace
from functools import partial

import numpy as np

from engine.arrays import Floats
from engine.data.dataset import Dataset, join
from engine.labs.train.snapshot import Run
from tuiapp.drawing.text import Line, Span, beside
from tuiapp.views.common.plane import (
    Fit,
    fit_picture,
    grid,
    input_axis,
    numeric_inputs,
    shaded,
)
from tuiapp.views.common.prose import inset
from tuiapp.views.common.view import Picture, Scene
from tuiapp.views.train.units import unit_depth

_MOST_UNITS = 64  # the pictures of more would be too small to read


def plain_inputs(run: Run) -> int:
    return numeric_inputs(run.sample.train)


def regions(scene: Scene[Run]) -> Picture:
    return fit_picture(scene, network_fit(scene))


def network_fit(scene: Scene[Run]) -> Fit:
    run, ghost = scene.run, scene.ghost
    before = partial(_predict, ghost, -1) if ghost else None
    predict = partial(_predict, run, scene.at["step"])
    return Fit(run.sample.train, predict, _extent(run), run.sample.world, "network", before)


def responses(scene: Scene[Run]) -> Picture:
    """Each hidden unit's value over the same plane, as small pictures."""
    run = scene.run
    units = min((run.settings.hidden or 1) * run.settings.layers, _MOST_UNITS)
    across = max(
        range(1, units + 1),
        key=lambda k: min(scene.width // k - 1, 2 * (scene.height // math.ceil(units / k) - 1)),
    )
    width, height = (
        max(scene.width // across - 1, 3),
        max(scene.height // math.ceil(units / across) - 1, 2),
    )
    x, y = (input_axis(_extent(run), column) for column in (0, 1))
    points = grid(
        np.linspace(x.low or 0, x.high or 0, width), np.linspace(y.high or 0, y.low or 0, height)
    )
    depths = unit_depth(run, run.probe(scene.at["step"], points)[0]).T.reshape(-1, height, width)
    tiles: list[list[Line]] = [
        [Span(f"h{unit}", "faint"), *([shaded(scene, 0.2 + 0.8 * d) for d in row] for row in rows)]
        for unit, rows in enumerate(depths[:units].tolist(), 1)
    ]
    lines = inset(row for at in range(0, units, across) for row in beside(tiles[at : at + across]))
    return Picture(
        "Each unit's response",
        lines,
        legend=["low ", [shaded(scene, i / 5) for i in range(1, 6)], " high"],
    )


def _predict(run: Run, frame: int, X: Floats) -> Floats:
    return run.networks[frame].predict(replace(run.sample.train, X=X))


def _extent(run: Run) -> Dataset:
    return join([run.sample.train, run.sample.validation])
