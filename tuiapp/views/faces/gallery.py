"""Pictures side by side: the hidden units' weights, and the inputs."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from engine.arrays import Floats
from engine.labs.faces.snapshot import Run
from tuiapp.drawing.image import photo, rows_for, signed, signed_key, width_for
from tuiapp.drawing.text import Lazy, Line, Span, fit, joined, measure
from tuiapp.views.common.view import Picture, Scene
from tuiapp.views.common.words import asked
from tuiapp.views.faces.frames import frame_at
from tuiapp.views.faces.scores import curves

_NARROWEST = 24  # three to a line of 80
_WEIGHTS_LISTED, _EXAMPLES_ACROSS = 4, 4
_LEAST_CHART = 8  # lines: with this many to spare, the error curves are drawn below the units


def hidden_units(scene: Scene[Run]) -> Picture:
    run, frame, classes = scene.run, frame_at(scene), scene.run.problem.classes
    assert run.training
    count, listed = len(run.training.frames[0].from_pixels), _listed(scene)
    strong, strongest_out = run.training.strong, np.abs(run.training.kept.to_classes).max()

    def tile(unit: int, width: int, room: int) -> list[Line]:
        out = _output_weights(classes, frame.to_classes[unit], strongest_out, room, listed)
        weights = signed(frame.from_pixels[unit], strong, width, scene.look, run.problem.average)
        votes = frame.to_classes[unit]
        favoured = ", ".join(classes[i] for i in np.argsort(-votes) if votes[i] > 0)
        heading: Line = [Span(f"h{unit + 1}", "bold"), f" votes {favoured}" if favoured else ""]
        return [heading, *weights, *out]

    lines = gallery(scene, count, 1 + listed, tile)
    if (spare := scene.height - len(lines) - 1) >= _LEAST_CHART:
        below = curves(replace(scene, height=spare - 1))
        lines = [*lines, "", joined([below.title, below.legend]), *below.lines]
    units = len(frame.to_classes)
    title = f"The weights of {count} of {units} units" if count < units else "Each unit's weights"
    key = ["a bright pixel here turns it off ", signed_key(scene.look), " on"]
    return Picture(title, lines, legend=key)


def inputs(scene: Scene[Run]) -> Picture:
    problem = scene.run.problem

    def tile(i: int, width: int, _: int) -> list[Line]:
        label = Span(problem.classes[problem.example_classes[i]], "bold")
        return [label, *photo(problem.examples[i], width, scene.look)]

    height, width = problem.shape
    lines = gallery(scene, len(problem.examples), 1, tile, across=_EXAMPLES_ACROSS)
    return Picture("Training pictures", lines, legend=f"{width}×{height} pixels, one input each")


def inputs_sentence(scene: Scene[Run]) -> Line:
    problem = scene.run.problem
    return asked(
        "What does it see?",
        f"It trains on {problem.sizes['train']:,} pictures like these. It gets each as "
        f"{problem.shape[0] * problem.shape[1]:,} shades of grey, and is not told which pixels "
        "are neighbours.",
    )


def _listed(scene: Scene[Run]) -> int:
    return min(len(scene.run.problem.classes), _WEIGHTS_LISTED if scene.height > 13 else 2)


def _output_weights(
    classes: Sequence[str], weights: Floats, strongest: float, width: int, count: int
) -> list[Line]:
    """Of many classes, those that the unit speaks for most and against most."""
    gutter = min(max(map(measure, classes)), width // 3)
    half = (width - gutter - 7) // 2

    def line(i: int) -> Line:
        cells = "▆" * min(round(half * abs(weights[i]) / (strongest or 1)), half)
        left, right = (cells, "") if weights[i] < 0 else ("", cells)
        bars = [Span(left.rjust(half), "class0"), Span("│", "ghost"), Span(right, "class1")]
        return [fit(Span(classes[i], "faint"), gutter), f"{weights[i]:+5.1f} ", bars]

    order = np.argsort(-weights).tolist()
    extremes = order[: count // 2] + order[-(count // 2) :]
    return list(map(line, range(count) if count == len(classes) else extremes))


def gallery(
    scene: Scene[Run],
    count: int,
    captions: int,
    tile: Callable[[int, int, int], list[Line]],
    across: int = 3,
) -> Sequence[Line]:
    """`tile(index, picture's width, tile's width)` is a picture and `captions` more lines.

    The pictures shrink until at least `across` fit side by side.
    """
    shape = scene.run.problem.shape
    across = min(count, across)
    width = width_for(shape, (scene.width + 1) // across - 1, scene.height - captions)
    if count > across:
        width = min(width, max(shape[1], shape[1] * (32 // shape[1])))
    across = min(count, max(1, (scene.width + 1) // (max(width, _NARROWEST - 6) + 1)))
    room = (scene.width + 1) // across - 1
    height = rows_for(shape, width) + captions + 1
    if -(-count // across) * height - 1 > scene.height:  # spaced out, so that none is cut off
        height = max(height, -(-scene.height // max((scene.height + 1) // height, 1)))
    drawn = cache(lambda i: [*tile(i, width, min(room, max(width, _NARROWEST))), *[""] * height])

    def line(y: int) -> Line:
        first, inner = y // height * across, max(room - max(width, _NARROWEST), 0) // 2
        tiles = range(first, min(first + across, count))
        return joined((fit([" " * inner, drawn(i)[y % height]], room) for i in tiles), " ")

    return Lazy(-(-count // across) * height - 1, line)
