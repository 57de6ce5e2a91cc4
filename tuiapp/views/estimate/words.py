"""How the estimate lab writes its numbers."""

from engine.labs.common.simulation import Mean
from engine.labs.estimate.snapshot import Run
from tuiapp.drawing.text import Line, Span, number
from tuiapp.views.common.words import error_figure


def amount(run: Run, value: float, sign: str = "") -> str:
    return error_figure(value, bool(run.world.classes), sign)


def with_error(run: Run, figure: Mean, sign: str = "") -> Line:
    error = (
        amount(run, figure.standard_error)
        if run.world.classes
        else number(figure.standard_error, 2)
    )
    return [amount(run, figure.mean, sign), Span(f" ± {error}", "faint")]
