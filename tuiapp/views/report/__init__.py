"""An honest verdict on a table."""

from collections.abc import Mapping
from typing import Any

from engine.errors import InputError, counted
from engine.labs.report.snapshot import Report
from tuiapp.drawing.text import Line
from tuiapp.views.common.view import Action, Page, Pane, Row, Scene, View
from tuiapp.views.common.words import data_title
from tuiapp.views.report import curves, rows, summary, words

ABOUT = """
The rows are split into folds. For each fold, every choice (the kind of model, its lambda and its
stopping step) is made again from the other rows alone, and the winner is scored on that fold. The
result is the nested error: what to expect on new rows from the model marked as chosen, refitted on
all rows.

Errors: "train" is a model's error on the rows that it was fitted to. "best CV" is the lowest
cross-validation score among its lambdas, and is too low for having been picked. "nested" has no
such bias. "best of all" also pays for picking among the models. "won" counts the folds that picked
each one.

A model overfits when another here is worse in training and clearly better on held-out rows, and
underfits when another is better on both. A gap between training and held-out error is not
overfitting by itself.

Findings marked ! may make the estimate too good. Only you know whether a column is available before
the target is: press i to act on the first such finding, or ! to trust its column.

The verdict is "signal" if the held-out predictions clearly beat a constant, or clearly rank the
rows; "no signal" if they do not, on rows enough to have shown it; and otherwise "cannot tell".
"""


def title(run: Report) -> Line:
    settings, count = run.settings, len(run.inputs)
    parts = [
        data_title(settings.data, run.labels, settings.world()),
        f"{len(run.labels):,} rows, {counted(count, 'input')}",
        settings.group and f"grouped by {settings.group}",
        settings.time and f"forward in {settings.time}",
    ]
    return " · ".join(filter(None, parts))


def _any_suspect(run: Report) -> bool:
    return any(finding.column for finding in run.suspects)


def _suspect(run: Report) -> tuple[str, str]:
    for finding in run.suspects:
        if finding.column:
            return finding.kind, finding.column
    raise InputError("No column is under suspicion.")


def mend(scene: Scene[Report]) -> Mapping[str, Any]:
    settings, (kind, column) = scene.run.settings, _suspect(scene.run)
    if kind == "leak":
        return {"ignore": (*settings.ignore, column)}
    return {"time" if kind == "date" else "group": column}


def trust(scene: Scene[Report]) -> Mapping[str, Any]:
    return {"trust": (*scene.run.settings.trust, _suspect(scene.run)[1])}


MODELS, FINDINGS = Pane(summary.models), Pane(summary.findings)
LEARNING, LAMBDAS = Pane(curves.learning_curve), Pane(curves.lambda_curves)
MISTAKES, WORST = Pane(rows.mistakes, share=4), Pane(rows.worst_rows, share=5)

VIEW = View(
    title,
    words.verdict_sentence,
    [
        Page(
            "Verdict",
            [Row([MODELS]), Row([FINDINGS])],
            large=[
                Row([MODELS], 10),
                Row([FINDINGS], 11),
                Row([LEARNING, Pane(rows.mistakes)], 22),
            ],
        ),
        Page("Curves", [Row([LEARNING, LAMBDAS])], sentence=words.more_data_sentence),
        Page("Mistakes", [Row([MISTAKES, WORST])], sentence=words.mistakes_sentence),
        Page(
            "Chances",
            [Row([Pane(rows.calibration)])],
            sentence=words.calibration_sentence,
            when=lambda run: bool(run.labels.classes),
        ),
        Page(
            "Predictions",
            [Row([Pane(rows.predictions)])],
            sentence=words.predictions_sentence,
            when=lambda run: bool(run.settings.predict),
        ),
    ],
    ABOUT,
    actions=[
        Action("i", "fix leak", "Ignore the suspected column, or split by it", mend, _any_suspect),
        Action("!", "trust", "Accept the suspected column as a fair input", trust, _any_suspect),
    ],
)
