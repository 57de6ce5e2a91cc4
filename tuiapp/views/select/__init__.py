"""Choosing by cross-validation: the map, the folds, the sealed test set and three leaks."""

from typing import Any

from engine.errors import counted
from engine.labs.select.snapshot import DataRun, LeaksRun, Run
from tuiapp.drawing.text import Line
from tuiapp.views.common.cursors import sample_cursor
from tuiapp.views.common.view import Action, Page, Pane, Row, View
from tuiapp.views.common.words import data_title
from tuiapp.views.select import diagrams, estimates, leaks, maps, seal

ABOUT = """
The map shows the cross-validated score of every candidate: lambda across, and a second choice
down (press a for steps, hidden units, a polynomial's degree or a tree's least leaf size). ◆ is the
minimum. ○ is the simplest candidate within one standard error of it; press j to choose that one.

The winner's own score is too low on average, because it won partly by luck. The nested estimate
makes the whole choice again inside each fold, and scores it on rows that had no say. On one sample
either may be nearer the truth; page 4 shows the averages.

Page 2 draws the folds. Page 3 holds the test set: a quarter of a file, or fresh rows from a world,
which the search never gets. Press Enter there to open it. Page 4 shows three leaks on pure noise,
whatever data is loaded.
"""


def title(run: Run) -> Line:
    if not isinstance(run, DataRun):
        return "pure noise"
    data = data_title(run.settings.data, run.labels, run.world)
    return f"{data} · test set: {counted(run.seal.looks, 'look')}"


MAP, CHOICES = Pane(maps.held_out_map, 27), Pane(maps.fold_choices, 13)
SLICE, ESTIMATES = Pane(maps.along_lambda, 19), Pane(estimates.picture, 21)
REFITTED, TEST_SET = Pane(maps.refitted_map, 27), Pane(seal.picture)
OWN, GALLERY = Pane(diagrams.own), Pane(diagrams.gallery)

VIEW: View[Any] = View(
    title,
    estimates.sentence,
    [
        Page(
            "map",
            [Row([MAP, CHOICES], 11), Row([SLICE, ESTIMATES], 9)],
            large=[
                Row([MAP, REFITTED], 31),
                Row([SLICE, ESTIMATES, Pane(maps.fold_choices, 8)], 12),
            ],
        ),
        Page(
            "folds",
            [Row([OWN], 7), Row([GALLERY], 12)],
            large=[Row([OWN], 8), Row([GALLERY], 35)],
            sentence=diagrams.sentence,
        ),
        Page(
            "test",
            [Row([TEST_SET], 10), Row([ESTIMATES], 9)],
            large=[Row([TEST_SET], 9), Row([MAP], 17), Row([ESTIMATES], 17)],
            sentence=seal.sentence,
        ),
        Page("leaks", [Row([Pane(leaks.picture, cursor="sample")])], sentence=leaks.sentence),
    ],
    ABOUT,
    [sample_cursor(lambda run: len(run.errors) if isinstance(run, LeaksRun) else 0)],
    [Action("enter", "test set", "Go to the sealed test set; there, open it", seal.look)],
    page_setting="view",
)
