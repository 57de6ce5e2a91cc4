"""Diagrams of folds: a line for each split, and a cell for each row."""

import numpy as np

from engine.arrays import Ints
from engine.labs.select.diagrams import Diagram
from engine.labs.select.snapshot import FoldsRun
from tuiapp.drawing.text import Line, Span, beside, fit
from tuiapp.views.common.prose import inset
from tuiapp.views.common.view import Picture, Scene

_CELLS = (Span(" "), Span("·", "train"), Span("■", "validation"))  # unused, train, test
_KEY: Line = [_CELLS[1], " train  ", _CELLS[2], " test  blank: not used"]
_USES = (
    "one split: cheap, and noisy",
    "every row is tested once",
    "averages out the shuffle's luck",
    "trains on the most rows, most often",
    "each fold has the same mix",
    "tests people never seen",
    "never trains on the future",
    "chooses without the o rows",
)
_LEAST_HEIGHT = 5  # of a diagram: its name, its letters and three splits
_ADVICE = "Rows of one person need --group, and rows in time order need --time."


def sentence(scene: Scene[FoldsRun]) -> Line:
    run = scene.run
    return f"The search scores each candidate on {run.own.count:,} splits, {run.own.name}. " + (
        "" if run.settings.group or run.settings.time else _ADVICE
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


def _block(diagram: Diagram, use: str, zoom: int, height: int) -> list[Line]:
    width = zoom * diagram.roles.shape[1]
    title = [Span(diagram.name, "bold"), Span(f"  {use}" if zoom > 2 else "", "faint")]
    letters = Span("".join(letter.ljust(zoom) for letter in diagram.key), "faint")
    strips = (_strip(roles, width) for roles in diagram.roles)
    lines = [fit(title, width), letters, *strips] if diagram.key else [fit(title, width), *strips]
    if len(lines) > height:
        lines[height - 1 :] = [Span("and so on", "faint")]
    return lines


def gallery(scene: Scene[FoldsRun]) -> Picture:
    diagrams, width = scene.run.gallery, scene.width - 1
    rows = diagrams[0].roles.shape[1]
    across = 2 if scene.height >= 23 else min(max(width // (rows + 1), 1), 4)
    zoom, bands = max((width // across - 1) // rows, 1), -(-len(diagrams) // across)
    height = max((scene.height + 1) // bands - 1, _LEAST_HEIGHT)
    blocks = [_block(*each, zoom, height) for each in zip(diagrams, _USES, strict=True)]
    gap = min((width - across * zoom * rows) // max(across - 1, 1), 6)
    lines: list[Line] = []
    for first in range(0, len(blocks), across):
        if first > 0 and scene.height > _LEAST_HEIGHT * bands:
            lines.append("")
        lines += inset(beside(blocks[first : first + across], gap))
    return Picture(f"Every splitter, on {rows} rows", lines)
