"""Diagrams of folds: a line for each split, and a cell for each row."""

import numpy as np

from engine.arrays import Ints
from engine.labs.select import FoldsRun
from engine.labs.select.diagrams import Diagram
from tuiapp.drawing.text import Line, Span, beside, fit
from tuiapp.views.common.view import Picture, Scene

_CELLS = (Span(" "), Span("·", "train"), Span("█", "validation"))  # unused, train, test
_KEY: Line = [_CELLS[1], " train  ", _CELLS[2], " test  blank: not used"]


def sentence(scene: Scene[FoldsRun]) -> Line:
    run = scene.run
    return (
        f"The search scores each candidate on {run.own.count:,} splits, {run.own.name}. "
        "Rows of one person need --group, and rows in time order need --time."
    )


def _strip(roles: Ints, width: int) -> Line:
    """Exactly `width` cells, each showing the row that falls there."""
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
    shown = f"{total} rows →" if total <= width else f"{min(width, rows)} of {total:,} rows →"
    return Picture(f"This search: {shown}", lines, legend=_KEY)


def _block(diagram: Diagram, zoom: int, height: int) -> list[Line]:
    width = zoom * diagram.roles.shape[1]
    letters = diagram.key if " " in diagram.key else "".join(c.ljust(zoom) for c in diagram.key)
    key = [Span(letters.replace(" ", " " * (1 + (zoom - 1) * 5), 1), "faint")] if letters else []
    lines = [
        fit(Span(diagram.name, "bold"), width),
        *key,
        *(_strip(r, width) for r in diagram.roles),
    ]
    if len(lines) > height:
        lines[height - 1 :] = [Span("and so on", "faint")]
    return lines


def gallery(scene: Scene[FoldsRun]) -> Picture:
    diagrams = scene.run.gallery
    rows = diagrams[0].roles.shape[1]
    across = min(max((scene.width - 1) // (rows + 1), 1), 4)
    zoom = max(((scene.width - 1) // across - 1) // rows, 1)
    blocks = [_block(diagram, zoom, max(min(scene.height // 2 - 1, 9), 5)) for diagram in diagrams]
    lines: list[Line] = []
    for first in range(0, len(blocks), across):
        gap = (scene.width - 1 - across * zoom * rows) // max(across - 1, 1)
        lines += [[" ", line] for line in beside(blocks[first : first + across], min(gap, 4))]
        lines += [""] * (scene.height > 10)
    return Picture(f"Every splitter, on {rows} rows", lines)
