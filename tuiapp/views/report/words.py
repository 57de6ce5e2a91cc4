"""The report's figures and its headline."""

import math

from engine.errors import listed
from engine.evaluation.findings.finding import blamed, named
from engine.evaluation.scoring import BY_CLASS, METRICS, Score
from engine.evaluation.signal import last_value_error
from engine.labs.report.outcome import Outcome
from engine.labs.report.plan import has_rare_class
from engine.labs.report.snapshot import Report
from engine.models.families.recipe import Recipe
from tuiapp.drawing.text import Line, Span, number
from tuiapp.views.common.prose import message
from tuiapp.views.common.view import Picture, Scene
from tuiapp.views.common.words import error_figure

WAIT = "The models are being scored."
SHORT = METRICS | {"mse": "MSE", "mae": "MAE", "error": "error", "brier": "Brier"}  # for a heading
_NAMES = {
    "baseline": "constant guess",
    "linear": "linear model",
    "log-linear": "log-linear model",
    "boosted": "boosted trees",
}
_MOST_NAMED = 3


def model_name(name: str) -> str:
    return _NAMES.get(name, name)


def error_words(run: Report) -> str:
    return "error rate" if run.labels.classes else "RMSE"


def amount(run: Report, error: float | None) -> str:
    """An error rate, or the root of a mean square, which is in the target's units."""
    if error is None:
        return "…"
    return error_figure(error, True) if run.labels.classes else quantity(math.sqrt(error))


def figure(run: Report, value: float) -> str:
    """A value of the headline's metric."""
    return error_figure(value, True) if run.labels.classes else quantity(value)


def quantity(value: float) -> str:
    """To three figures, however large: an estimate has no more."""
    return number(float(f"{value:.3g}"))


def span_of(run: Report, score: Score) -> str:
    return f"{figure(run, score.low)} to {figure(run, score.high)}"


def waiting(scene: Scene[Report], title: str) -> Picture:
    return message(scene, title, WAIT)


def recipe_words(recipe: Recipe) -> str:
    if len(recipe.members) == 1:
        return f"the {model_name(recipe.name)}"
    parts = sorted(zip(recipe.weights, recipe.members, strict=True), key=lambda part: -part[0])
    shares = [f"{weight:.0%} {model_name(model.name)}" for weight, model in parts]
    return f"a blend of {', '.join(shares[:-1])} and {shares[-1]}"


def verdict_sentence(scene: Scene[Report]) -> Line:
    run, outcome = scene.run, scene.run.outcome
    if outcome is None:
        return _so_far(run)
    score, constant = outcome.scores.score, run.entries[0].score
    guess = figure(run, constant.value)
    rows = "new rows" if run.labels.time is None else "the next stretch of time"
    opening = "Cross-validation gives " if run.suspects else f"On {rows} expect "
    interval = f"95% interval {span_of(run, score)}"
    against = f"{guess} for {_guessing(run)}"
    if outcome.signal.is_walk:
        repeating = amount(run, last_value_error(outcome.tested))
        against = f"an RMSE of {repeating} for {outcome.r2_against}"
    facts: Line = [
        [opening, Span(_measured(run, score.value), "bold"), f" ({interval})"],
        f", against {against}",
    ]
    if outcome.recipe.name == "baseline" and not run.suspects:
        facts = [
            Span(f"Nothing clearly beats {_guessing(run)}", "bold"),
            f", so that is chosen. It has {_measured(run, constant.value)} ",
            f"(95% interval {span_of(run, constant)})",
        ]
    elif outcome.alarms and (has_rare_class(run.labels) or outcome.recipe.favour):
        facts = [
            "In cross-validation the model " if run.suspects else "On held-out rows the model ",
            Span(_alarms(run, outcome), "bold"),
            f". The {run.metric.words} is {figure(run, score.value)} ({interval}), against ",
            f"{guess} for a guess",
        ]
    warnings = [_drifting(run), _measured_again(run), _second_file(run)]
    return [facts, ": ", _verdict(run, outcome), warnings]


def _so_far(run: Report) -> Line:
    doing = f"Scoring the {model_name(run.waiting[0])}…" if run.waiting else "Blending the models…"
    if len(run.entries) < 2:
        return doing
    best = min(run.entries, key=lambda entry: run.metric.loss_of(entry.score.value))
    return [
        f"So far the {model_name(best.name)} does best, with ",
        Span(_measured(run, best.score.value), "bold"),
        f" (95% interval {span_of(run, best.score)}). {doing}",
    ]


def _measured(run: Report, value: float) -> str:
    article = "an" if run.metric.name in ("error", "auc", "rmse") else "a"
    return f"{article} {run.metric.words} of {figure(run, value)}"


def _guessing(run: Report) -> str:
    if run.metric.name in (*BY_CLASS, "log-loss", "brier"):
        return "a guess that ignores the inputs"
    return f"always guessing the {'commonest class' if run.labels.classes else 'mean'}"


def _alarms(run: Report, outcome: Outcome) -> str:
    assert outcome.alarms
    caught, false, positives = outcome.alarms.caught, outcome.alarms.false, outcome.alarms.positives
    if not caught + false:
        return f"raises no alarm, and so misses all {positives:,} of class {run.positive}"
    return (
        f"catches {caught:,} of {positives:,} in class {run.positive} "
        f"({caught / max(positives, 1):.0%}), and {false / (caught + false):.0%} of its alarms "
        "are false"
    )


def _verdict(run: Report, outcome: Outcome) -> Line:
    if run.suspects:
        through = f" through {run.suspects[0].cause}, so do not trust it yet."
        return [Span("suspected leak", "bad bold"), through]
    if run.verdict == "no-signal":
        return [Span("no signal", "bad bold"), f" was found, and {_ruled_out(run, outcome)}."]
    if run.verdict == "cannot-tell":
        return [Span("cannot tell", "bold"), " from these rows whether the inputs help."]
    if not outcome.signal.is_learned:
        weak = ", but too weak for the models to show a clear gain."
        return ["the inputs carry ", Span("signal", "good bold"), weak]
    # A long tail can spoil the paired test, however far apart the two errors are.
    are_apart = outcome.estimate.high < run.entries[0].nested.low
    if outcome.signal.lowers_error or are_apart or run.metric.name in BY_CLASS:
        return ["the inputs carry real ", Span("signal", "good bold"), "."]
    return [
        "there is ",
        Span("signal", "good bold"),
        ", enough to rank the rows but not to lower the error for sure.",
    ]


def _measured_again(run: Report) -> Line:
    """The score with the rows split the other way, and without the columns that it hangs on."""
    clearest = sorted(run.both_ways, key=lambda each: not each.is_clear)
    split = [f" {each.sentence}" for each in clearest if each.is_worse]
    if not (lean := run.lean):
        return split[0] if split else ""
    them, are_they = ("it", "Is it") if len(lean.columns) == 1 else ("them", "Are they")
    names = Span(named(lean.columns), "bold")
    without = f"the {run.metric.words} is about {figure(run, lean.score_without)}."
    if blamed(run.findings):
        is_named = run.suspects[0].cause == named(lean.columns)
        return [" Without ", them if is_named else names, f", {without}"]
    asked = f": without {them} {without} {are_they} known in advance?"
    return [*split[:1], " The result hangs on ", names, asked]


def _ruled_out(run: Report, outcome: Outcome) -> str:
    """What these models might still gain. Others might gain more."""
    most = outcome.signal.gain.high
    if run.metric.name in BY_CLASS:
        ends = [end for each in (outcome.scores, run.entries[0]) for end in each.score[2:]]
        best = _measured(run, min(ends, key=run.metric.loss_of))
        return f"these models could at best reach {best}"
    if run.labels.classes:
        return f"these models could take at most {amount(run, most)} off the error rate"
    share = most / (outcome.estimate.error + outcome.signal.gain.error)
    return f"these models could take at most {share:.0%} off the squared error"


def _drifting(run: Report) -> Line:
    is_drifting = any(each.kind == "drift" for each in run.findings)
    return Span(" The table drifts with time.", "bad bold") if is_drifting else ""


def _second_file(run: Report) -> Line:
    moved = [each.column for each in run.findings if each.kind == "shift" and each.column]
    columns = f"{listed(moved, _MOST_NAMED)} moved" if moved else ""
    if any(each.kind == "overlap" for each in run.findings):
        columns = "; ".join(filter(None, [columns, "it repeats training rows"]))
    if run.is_unexpected and run.new_rows:
        error = f"{error_words(run)} is {amount(run, run.new_rows.error)}"
        said = Span(f" But the second file's {error}, outside the interval", "bad bold")
        return [said, f": {columns}." if columns else "."]
    return [Span(" Check the second file", "bad bold"), f": {columns}."] if columns else ""
