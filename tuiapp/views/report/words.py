"""The report's sentences."""

from engine.labs.report.outcome import Outcome
from engine.labs.report.snapshot import Report
from tuiapp.drawing.text import Line, Span, number
from tuiapp.views.common.prose import message
from tuiapp.views.common.reliability import reliability_sentence
from tuiapp.views.common.view import Picture, Scene

NAMES = {"linear": "linear model", "boosted": "boosted trees"}
_WAIT = "The models are being scored."


def amount(run: Report, error: float | None) -> str:
    """An error: a percentage of the rows, or a mean square in the target's units."""
    if error is None:
        return "…"
    return f"{error:.{2 if 0 < error < 0.01 else 1}%}" if run.labels.classes else number(error)


def waiting(scene: Scene[Report], title: str) -> Picture:
    return message(scene, title, _WAIT)


def verdict_sentence(scene: Scene[Report]) -> Line:
    run = scene.run
    if run.outcome is None:
        scoring = run.names[min(len(run.entries), len(run.names) - 1)]
        return f"Scoring the {NAMES.get(scoring, scoring)} on rows that it has not seen…"
    error, low, high = (amount(run, each) for each in run.outcome.estimate)
    what, baseline = "a mean squared error of", "the mean"
    if run.labels.classes:
        what, baseline = "an error of", "the commonest class"
    return [
        "Cross-validation gives " if run.suspects else "On new rows expect ",
        Span(f"{what} {error}", "bold"),
        f" (95% interval {low} to {high}), against {amount(run, run.baseline_error)} for always "
        f"guessing {baseline}: ",
        _verdict(run, run.outcome),
    ]


def _verdict(run: Report, outcome: Outcome) -> Line:
    if run.suspects:
        first = run.suspects[0]
        through = first.column or ("the rows' order" if first.kind == "sorted" else "repeated rows")
        return [Span("suspected leak", "bad bold"), f" through {through}, so do not trust it yet."]
    if run.verdict == "no-signal":
        return [Span("no signal", "bad bold"), " was found in the inputs."]
    if run.verdict == "cannot-tell":
        return [Span("cannot tell", "bold"), " from these rows whether the inputs help."]
    if outcome.signal.lowers_error:
        return ["the inputs carry real ", Span("signal", "good bold"), "."]
    return [
        "there is ",
        Span("signal", "good bold"),
        ", enough to rank the rows but not to lower the error for sure.",
    ]


def more_data_sentence(scene: Scene[Report]) -> Line:
    run, curve = scene.run, scene.run.curve
    if curve is None:
        return _WAIT
    if len(curve.rows) < 2:
        return [Span("Cannot tell ", "bold"), "whether more data would help: there is too little."]
    (before, after), (fewer, more) = curve.held_out[-2:], curve.rows[-2:]
    head = {
        "helps": Span("More data should help: ", "good bold"),
        "little": Span("More data would help this model little: ", "bold"),
        "cannot-tell": Span("Cannot tell whether more data would help: ", "bold"),
    }[curve.more_data]
    return [
        head,
        f"from {fewer:,.0f} to {more:,.0f} training rows, the held-out error went from "
        f"{amount(run, before)} to {amount(run, after)}.",
    ]


def mistakes_sentence(scene: Scene[Report]) -> Line:
    outcome = scene.run.outcome
    if outcome is None:
        return _WAIT
    text = {
        name: f"undefined ({figure.reason})" if figure.value is None else number(figure.value)
        for name, figure in outcome.figures.items()
    }
    if outcome.confusion is None:
        return (
            f"Half of the held-out predictions miss by less than {text['median_absolute_error']}. "
            f"The root mean squared error is {text['rmse']}, and R² is {text['r2']}."
        )
    baseline = number(1 / max((outcome.confusion.sum(1) > 0).sum(), 1))
    return (
        f"Balanced accuracy, which counts each class equally, is {text['balanced_accuracy']}; a "
        f"guess gets {baseline}. AUC, which scores the ranking, is {text['auc']}; a guess gets 0.5."
    )


def calibration_sentence(scene: Scene[Report]) -> Line:
    outcome = scene.run.outcome
    return reliability_sentence(outcome.reliability) if outcome and outcome.reliability else _WAIT


def predictions_sentence(scene: Scene[Report]) -> Line:
    run, new_rows = scene.run, scene.run.new_rows
    if new_rows is None:
        return _WAIT
    scored = (
        f" On the {new_rows.labelled.sum():,} with a target, its error is "
        f"{amount(run, new_rows.error)}."
    )
    return (
        f"The {NAMES.get(run.chosen.name, run.chosen.name)}, refitted on all {len(run.labels):,} "
        f"rows, predicts {len(new_rows.labels):,} more.{scored * (new_rows.error is not None)} "
        "--csv PATH saves the predictions."
    )
