"""An honest verdict on a table."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from engine.errors import InputError, counted
from engine.evaluation.reliance import MOST_LEADING
from engine.labs.report.snapshot import Report
from tuiapp.drawing.text import Line
from tuiapp.views.common.view import Action, Page, Pane, Row, Scene, View
from tuiapp.views.common.words import data_title
from tuiapp.views.report import advice, curves, rows, summary, threshold, why, words

ABOUT = """
The rows are split into folds. For each fold, every choice is made again from the other rows alone:
how the columns are encoded, each model's lambda and stopping step, the weights of their blend, the
winner and any threshold. The winner is then scored on that fold. The result is the nested error:
what to expect on new rows from the model marked as chosen, refitted on all rows.

Errors: "train" is a model's error on the rows that it was fitted to. "best CV" is the lowest
cross-validation score among its lambdas, and is too low for having been picked. "nested" has no
such bias. "best of all" also pays for picking among the models. "won" counts the folds that picked
each one, and "weight" is its share of the chosen model.

On the Why page, "without" is the score once the column is left out and the models are fitted again.
Other columns may stand in for it, so that can be good although its "sway" is large.

A model overfits when another here is worse in training and clearly better on held-out rows, and
underfits when another is better on both. A gap between training and held-out error is not
overfitting by itself.

Findings marked ! may make the estimate too good. Only you know whether a column is available before
the target is: press i to act on the first such finding, or ! to accept it. Where rows may belong
to groups or be in time order, they are split both ways, and a clear difference is a suspicion.

The verdict is "signal" if the held-out predictions clearly beat a constant or rank the rows, or if
the target goes with the inputs far better than shuffled targets do. It is "no signal" if there is
no hint of that, on rows enough to have shown it, and otherwise "cannot tell".
"""


def title(run: Report) -> Line:
    settings, count = run.settings, len(run.inputs)
    parts = [
        data_title(settings.data, run.labels, settings.world()),
        f"{len(run.labels):,} rows, {counted(count, 'input')}",
        settings.group and f"grouped by {settings.group}",
        settings.time and f"forward in {settings.time}",
        "forward through the rows" if settings.in_order else "",
    ]
    return " · ".join(filter(None, parts))


def _any_suspect(run: Report) -> bool:
    return any(finding.remedy or finding.waiver for finding in run.suspects)


def mend(scene: Scene[Report]) -> Mapping[str, Any]:
    return _applied(scene.run, [finding.remedy for finding in scene.run.suspects])


def trust(scene: Scene[Report]) -> Mapping[str, Any]:
    return _applied(scene.run, [finding.waiver for finding in scene.run.suspects])


def _applied(run: Report, choices: list[Mapping[str, Any]]) -> Mapping[str, Any]:
    """The first that changes anything. Columns join those that a setting already has."""
    if not (changes := next(filter(None, choices), None)):
        raise InputError("No setting does that. The finding says what to change in the file.")
    return {
        flag: (*getattr(run.settings, flag), *value) if isinstance(value, tuple) else value
        for flag, value in changes.items()
    }


def _has_classes(run: Report) -> bool:
    return bool(run.labels.classes)


def _predicts(run: Report) -> bool:
    return bool(run.settings.predict)


SCORES, FINDINGS, STEPS = Pane(summary.scores), Pane(advice.findings), Pane(advice.next_steps)
DETAILS, FOLDS = Pane(summary.details), Pane(summary.folds)
COLUMNS, EFFECT = Pane(why.columns, selects=why.COLUMN), Pane(why.effect)
EFFECTS = [Pane(partial(why.effect_of, rank)) for rank in range(MOST_LEADING)]
LEARNING, LAMBDAS = Pane(curves.learning_curve), Pane(curves.lambda_curves)
MISTAKES, WORST = Pane(rows.mistakes, share=4), Pane(rows.worst_rows, share=5)
ALARMS, CALIBRATION = Pane(threshold.curve, cursor=threshold.THRESHOLD), Pane(rows.calibration)
PREDICTIONS = Pane(rows.predictions)
USE = Action("enter", "use threshold", "Predict with the threshold shown", threshold.use)

PAGES = [
    Page(
        "Verdict",
        [Row([Pane(summary.scores, 8), Pane(advice.findings_and_steps, 9)])],
        large=[Row([SCORES, FINDINGS], 16), Row([COLUMNS, STEPS], 10), Row([LEARNING, EFFECT], 16)],
    ),
    Page(
        "Why",
        [Row([COLUMNS, EFFECT])],
        large=[Row([COLUMNS, EFFECT]), Row([Pane(partial(why.effect, later=i)) for i in (1, 2)])],
        sentence=why.sentence,
    ),
    Page(
        "Models",
        [Row([DETAILS], 13), Row([FOLDS], 5)],
        large=[Row([Pane(summary.details, 3), FOLDS], 1), Row([LAMBDAS, LEARNING], 2)],
        sentence=summary.details_sentence,
    ),
    Page("Mistakes", [Row([MISTAKES, WORST])], sentence=rows.mistakes_sentence, short="Misses"),
    Page(
        "Chances",
        [Row([ALARMS, CALIBRATION])],
        sentence=threshold.sentence,
        when=threshold.has_threshold,
        actions=[USE],
        short="Odds",
    ),
    Page(
        "Chances",
        [Row([CALIBRATION])],
        sentence=rows.calibration_sentence,
        when=lambda run: len(run.labels.classes) > 2,
        short="Odds",
    ),
    Page("Curves", [Row([LEARNING, LAMBDAS])], sentence=curves.more_data_sentence),
    Page(
        "Predictions",
        [Row([PREDICTIONS])],
        sentence=rows.predictions_sentence,
        when=_predicts,
        short="New",
    ),
]
WEB_PAGES = [
    Page("Verdict", [Row([STEPS, FINDINGS])]),
    Page(
        "The second file",
        [Row([Pane(partial(rows.predictions, most=10))])],
        sentence=rows.predictions_sentence,
        when=_predicts,
    ),
    Page("How the models compare", [Row([SCORES, FOLDS])], sentence=summary.method_sentence),
    Page("What it relies on", [Row([COLUMNS, *EFFECTS])], sentence=why.sentence),
    Page(
        "Catches and false alarms",
        [Row([ALARMS])],
        sentence=threshold.sentence,
        when=threshold.has_threshold,
    ),
    Page(
        "Its mistakes", [Row([Pane(rows.mistakes_table), WORST])], sentence=rows.mistakes_sentence
    ),
    Page(
        "Whether its chances come true",
        [Row([CALIBRATION])],
        sentence=rows.calibration_sentence,
        when=_has_classes,
    ),
    Page("Whether more data would help", [Row([LEARNING])], sentence=curves.more_data_sentence),
    Page("Notes", [Row([Pane(advice.notes)])]),
]

VIEW = View(
    title,
    words.verdict_sentence,
    PAGES,
    ABOUT,
    cursors=[why.CURSOR, threshold.CURSOR],
    actions=[
        Action("i", "fix leak", "Apply the remedy for the first suspicion", mend, _any_suspect),
        Action("!", "trust", "Accept what is suspected as fair", trust, _any_suspect),
    ],
    web_pages=WEB_PAGES,
)
