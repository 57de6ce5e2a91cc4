"""How the estimate lab writes its numbers."""

import math

from engine.labs.common.repeats import Mean
from engine.labs.estimate import Run
from tuiapp.drawing.text import Line, Span, number


def amount(run: Run, value: float, sign: str = "") -> str:
    """Three places for an error rate; three figures for a squared error, which has any size."""
    if run.world.classes and math.isfinite(value):
        return f"{round(value, 3) + 0:{sign}.3f}"
    return (sign if value >= 0 else "") + number(value)


def with_error(run: Run, figure: Mean, sign: str = "") -> Line:
    error = (
        amount(run, figure.standard_error)
        if run.world.classes
        else number(figure.standard_error, 2)
    )
    return [amount(run, figure.mean, sign), Span(f" ± {error}", "faint")]
