"""How the select lab writes a candidate and an error."""

from engine.labs.select.search import Cell
from engine.labs.select.snapshot import SearchRun
from tuiapp.views.common.words import error_figure


def named(run: SearchRun, cell: Cell) -> str:
    level, lam = run.search.levels[cell[0]], run.search.lambdas[cell[1]]
    return f"lambda {lam:g}, {run.settings.axis} {level}"


def value(run: SearchRun, error: float) -> str:
    return error_figure(error, bool(run.labels.classes))
