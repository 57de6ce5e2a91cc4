"""Choosing by cross-validation: its luck, the map, the folds, a sealed test set and three leaks."""

from typing import Any

from engine.errors import counted
from engine.labs.select.snapshot import DataRun, LeaksRun, LuckRun, Run
from tuiapp.drawing.text import Line
from tuiapp.views.common.cursors import sample_cursor
from tuiapp.views.common.view import Action, Page, Pane, Row, View
from tuiapp.views.common.words import problem_title
from tuiapp.views.select import diagrams, estimates, leaks, luck, maps, seal

ABOUT = """
Cross-validation scores many models, and picks one. The lowest of their errors is too low on
average, because some model is always lucky. The nested estimate makes the whole choice again inside
each fold, and scores it on rows that had no say. It tends to be a little too high, since each fold
trains on fewer rows. On one sample either may be nearer the truth, so page 1 repeats the search on
many. A file has no truth: there each search gets a part of the rows, and the others judge it.

Page 2 is one search. Its map has lambda across and a second choice down; press a for another model.
The pick goes by the loss: the squared error or, for classes, that of the chances (the Brier score).
◆ is the lowest. ○ is the simplest model within one standard error of it, which j picks.

Page 3 draws the folds. Page 4 holds the test set: a quarter of a file, or fresh rows from a world,
which no search ever gets. Press Enter there to open it. Page 5 shows three leaks on pure noise,
whatever data is loaded.
"""


def title(run: Run) -> Line:
    if not isinstance(run, DataRun):
        return "pure noise: every label is a coin flip"
    problem = problem_title(run.settings.data, run.labels, run.world)
    if isinstance(run, LuckRun) or not run.seal.looks:
        return problem
    return f"{problem} · {counted(run.seal.looks, 'look')}"


def _samples(run: Run) -> int:
    if isinstance(run, LuckRun):
        return len(run.repeats)
    return len(run.errors) if isinstance(run, LeaksRun) else 0


AVERAGES, TRACE, MISSES = (
    Pane(draw, cursor="sample") for draw in (luck.averages, luck.trace, luck.misses)
)
MAP, CHOICES = Pane(maps.held_out_map, 27), Pane(maps.fold_choices, 13)
SLICE, ESTIMATES = Pane(maps.along_lambda, 27), Pane(estimates.picture, 27)
REFITTED, TEST_SET = Pane(maps.refitted_map, 27), Pane(seal.picture, 27)
OWN, GALLERY = Pane(diagrams.own), Pane(diagrams.gallery)

VIEW: View[Any] = View(
    title,
    estimates.sentence,
    [
        Page(
            "luck",
            [Row([AVERAGES], 13), Row([TRACE], 6)],
            large=[Row([AVERAGES], 23), Row([TRACE, MISSES], 17)],
            sentence=luck.sentence,
        ),
        Page(
            "map",
            [Row([MAP, CHOICES], 10), Row([ESTIMATES], 9)],
            large=[Row([MAP, REFITTED], 24), Row([SLICE, ESTIMATES, CHOICES], 16)],
        ),
        Page(
            "folds",
            [Row([OWN], 7), Row([GALLERY], 12)],
            large=[Row([OWN], 7), Row([GALLERY], 33)],
            sentence=diagrams.sentence,
        ),
        Page(
            "test",
            [Row([TEST_SET], 11), Row([ESTIMATES], 8)],
            large=[Row([TEST_SET, MAP], 24), Row([ESTIMATES], 16)],
            sentence=seal.sentence,
        ),
        Page("leaks", [Row([Pane(leaks.picture, cursor="sample")])], sentence=leaks.sentence),
    ],
    ABOUT,
    [sample_cursor(_samples)],
    [Action("enter", "test set", "Go to the sealed test set; there, open it", seal.look)],
    page_setting="view",
)
