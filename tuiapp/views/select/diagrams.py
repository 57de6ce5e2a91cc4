"""Diagrams of folds: a line for each split, and a cell for each row."""

import numpy as np

from engine.arrays import Ints
from engine.labs.select.diagrams import Diagram
from engine.labs.select.snapshot import FoldsRun
from tuiapp.drawing.text import Line, Span, beside, fit, wrap
from tuiapp.views.common.prose import inset
from tuiapp.views.common.view import Picture, Scene
from tuiapp.views.common.words import asked

_CELLS = (Span("x", "ghost"), Span("·", "train"), Span("■", "validation"))  # unused, train, test
_KEY: Line = [_CELLS[1], " trains  ", _CELLS[2], " is held out"]
# For each example: its name in 18 columns, and what it is for.
_EXAMPLES = (
    ("One split", "Cheap, and noisy"),
    ("3 folds", "Every example is held out once"),
    ("2 folds, twice", "A second shuffle averages out the luck of the first"),
    ("Leave one out", "Trains on the most examples, and takes the longest"),
    ("Even classes a, b", "Stratified: each fold has the same mix of classes"),
    ("Whole people A-F", "Grouped: it is scored on people whom it has never seen"),
    ("Days 1-7, forward", "It never trains on the future"),
    (
        "Nested inner folds",
        "The pick is made on these folds, and then scored on those that sat out",
    ),
)
_LEAST_HEIGHT = 5  # of a diagram: its name, its letters and three splits
_ADVICE = " Use --group for related ones, and --time for dated ones."


def sentence(scene: Scene[FoldsRun]) -> Line:
    run = scene.run
    return asked(
        "Which examples score a model?",
        f"Those held out of it, in {run.own.count:,} splits, {run.own.name}.",
        "" if run.settings.group or run.settings.time else _ADVICE,
    )


def _strip(roles: Ints, width: int) -> Line:
    """`width` cells, each showing the row that falls there."""
    if (zoom := width // len(roles)) > 1:  # with a gap, so that the rows can be counted
        return [fit([_CELLS[role]] * (zoom - 1), zoom) for role in roles.tolist()]
    return [_CELLS[role] for role in roles[np.arange(width) * len(roles) // width].tolist()]


def own(scene: Scene[FoldsRun]) -> Picture:
    diagram, room = scene.run.own, scene.width - 10
    rows = diagram.roles.shape[1]
    width = room // rows * rows or room
    lines: list[Line] = [
        [Span(f" fold {fold:<3}", "faint"), _strip(roles, width)]
        for fold, roles in enumerate(diagram.roles, 1)
    ]
    if more := diagram.count - len(lines):
        lines.append(Span(f" and {more:,} more", "faint"))
    total = len(scene.run.labels)
    shown = (
        f"{total} examples →" if total <= width else f"{min(width, rows)} of {total:,} examples →"
    )
    return Picture(f"This search: {shown}", lines, legend=_KEY)


def _block(diagram: Diagram, name: str, use: str, zoom: int, height: int) -> list[Line]:
    width = zoom * diagram.roles.shape[1]
    lines: list[Line] = [fit(Span(name, "bold"), width)]
    if height > _LEAST_HEIGHT:
        lines += (fit(line, width) for line in wrap(Span(use, "faint"), width))
    if diagram.key:
        lines.append("".join(letter.ljust(zoom) for letter in diagram.key))
    lines += (_strip(roles, width) for roles in diagram.roles)
    if len(lines) > height:
        lines[height - 1 :] = [Span("and so on", "faint")]
    return lines


def gallery(scene: Scene[FoldsRun]) -> Picture:
    diagrams, width = scene.run.gallery, scene.width - 1
    rows = diagrams[0].roles.shape[1]
    across = 2 if scene.height >= 27 else min(max(width // (rows + 1), 1), 4)
    zoom, bands = max((width // across - 1) // rows, 1), -(-len(diagrams) // across)
    height = max((scene.height + 1) // bands - 1, _LEAST_HEIGHT)
    blocks = [_block(d, *words, zoom, height) for d, words in zip(diagrams, _EXAMPLES, strict=True)]
    gap = min((width - across * zoom * rows) // max(across - 1, 1), 6)
    lines: list[Line] = []
    for first in range(0, len(blocks), across):
        if first > 0 and scene.height > _LEAST_HEIGHT * bands:
            lines.append("")
        lines += inset(beside(blocks[first : first + across], gap))
    return Picture(
        f"Other ways to split {rows} examples",
        lines,
        legend=["a line for each split  ", _CELLS[0], " sits out"],
    )
