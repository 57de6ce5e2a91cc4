"""How the select lab writes a candidate and an error."""

from engine.errors import counted
from engine.labs.select.search import Cell
from engine.labs.select.snapshot import SearchRun
from tuiapp.views.common.words import error_figure

# The three figures for a search, each with its ink and its marker.
FIGURES = {"lowest": ("bad", "x"), "nested": ("validation", "+"), "true": ("true", "*")}
LEVEL_NAMES = {"steps": "steps", "hidden": "units", "degree": "degree", "leaf": "leaf"}


def figure_name(run: SearchRun, figure: str) -> str:
    true = "true error" if run.world else "on the others"
    return {"lowest": f"lowest of {run.candidates}", "nested": "nested", "true": true}[figure]


def level_name(run: SearchRun, level: int) -> str:
    names = {
        "steps": counted(level, "step"),
        "hidden": counted(level, "unit"),
        "degree": f"degree {level}",
        "leaf": f"leaves of {level}",
    }
    return names[str(run.settings.axis)]


def candidate(run: SearchRun, lam: float, level: int) -> str:
    return f"lambda {lam:g}, {level_name(run, level)}"


def named(run: SearchRun, cell: Cell) -> str:
    return candidate(run, run.search.lambdas[cell[1]], run.search.levels[cell[0]])


def value(run: SearchRun, error: float) -> str:
    return error_figure(error, bool(run.labels.classes))
