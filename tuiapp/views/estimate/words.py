"""How the estimate lab writes its numbers."""

from engine.labs.common.simulation import Mean
from engine.labs.estimate.snapshot import Run
from tuiapp.drawing.text import number
from tuiapp.views.common.words import error_figure

_LEAST_FIXED, _MOST_FIXED = 0.02, 10


def amount(run: Run, value: float, sign: str = "") -> str:
    """A world with noise gives its squared errors a size, so they line up as error rates do."""
    is_usual = run.world.floor >= _LEAST_FIXED and abs(value) < _MOST_FIXED
    return error_figure(value, bool(run.world.classes) or is_usual, sign)


def size(run: Run, change: Mean) -> str:
    """Of a clear change, which must not be written as zero."""
    written = amount(run, abs(change.mean))
    return number(abs(change.mean), 1) if written == "0.000" else written


def unit_name(run: Run) -> str:
    return "error rate" if run.world.classes else "squared error"
