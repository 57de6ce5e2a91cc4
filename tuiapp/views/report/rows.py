"""Row by row: the held-out mistakes, the stated chances, and a second file's predictions."""

import numpy as np

from engine.arrays import Floats
from engine.data.dataset import Dataset
from engine.labs.report.snapshot import Report
from tuiapp.drawing.axis import Axis
from tuiapp.drawing.chart import Rule, Series, chart
from tuiapp.drawing.inks import shade
from tuiapp.drawing.table import table
from tuiapp.drawing.text import Line, Span, crop, measure, number
from tuiapp.views.common.confusion import confusion_picture
from tuiapp.views.common.reliability import reliability_picture, reliability_sentence
from tuiapp.views.common.view import Picture, Scene
from tuiapp.views.common.words import answer
from tuiapp.views.report.words import WAIT, amount, error_words, model_name, quantity, waiting

_MOST_LISTED, _MOST_TABLED = 200, 10  # rows; and classes
_LONGEST_CELL = 24


def mistakes(scene: Scene[Report]) -> Picture:
    data, outcome = scene.run.labels, scene.run.outcome
    if outcome is None:
        return waiting(scene, "Confusion" if data.classes else "Residuals")
    if outcome.confusion is not None:
        return confusion_picture(outcome.confusion, data.classes, scene.width, height=scene.height)
    predicted = outcome.tested.predictions[:, 0]
    points = Series(predicted, data.y - predicted, "validation", marker="•", style="points")
    lines = chart(scene, [points], Axis("predicted"), Axis("residual"), [Rule(y=0)])
    return Picture("Residuals", lines, legend=Span("actual − predicted", "faint"))


def mistakes_table(scene: Scene[Report]) -> Picture:
    """For a web page: the confusion matrix as a plain table, if it is small enough."""
    classes, outcome = scene.run.labels.classes, scene.run.outcome
    if outcome is None or outcome.confusion is None or len(classes) > _MOST_TABLED:
        return mistakes(scene)
    rows: list[list[Line]] = [
        [f"really {name}", *(Span(f"{n:,}", shade(n / max(row.sum(), 1))) for n in row)]
        for name, row in zip(classes, outcome.confusion, strict=True)
    ]
    heads = ["", *(f"called {name}" for name in classes)]
    return Picture("Confusion", table(heads, rows, scene.width, "<" + ">" * len(classes)))


def worst_rows(scene: Scene[Report]) -> Picture:
    outcome = scene.run.outcome
    if outcome is None:
        return waiting(scene, "Worst rows")
    data = outcome.worst
    if not len(data):
        return Picture("Worst rows", ["Every held-out row was predicted right."])
    tested, rows = outcome.tested, outcome.worst_rows
    columns = _answers(data, tested.predictions[rows], tested.votes[rows], [True] * len(data))
    room = scene.width - sum(max(map(measure, column)) + 2 for column in columns)
    for feature, values in zip(data.features, data.X.T, strict=True):
        cells: list[Line] = [feature.name, *(Span(feature.show(v), "faint") for v in values)]
        column: list[Line] = [crop(cell, _LONGEST_CELL) for cell in cells]
        if (room := room - max(map(measure, column)) - 2) < -2:
            break
        columns.append(column)
    return _listed("Worst rows", columns, scene.width, "check their targets first")


def calibration(scene: Scene[Report]) -> Picture:
    outcome = scene.run.outcome
    if outcome is None or outcome.reliability is None:
        return waiting(scene, "Reliability")
    return reliability_picture(scene, outcome.reliability)


def predictions(scene: Scene[Report], most: int = _MOST_LISTED) -> Picture:
    new_rows = scene.run.new_rows
    if new_rows is None:
        return waiting(scene, "Predictions")
    shown, count = slice(most), len(new_rows.labels)
    known = new_rows.labelled[shown].tolist()
    labels, chances = new_rows.labels.take(shown), new_rows.predictions[shown]
    columns = _answers(labels, chances, new_rows.votes[shown], known)
    for name, texts in [*new_rows.identifiers.items()][:1]:
        columns.insert(1, [crop(cell, _LONGEST_CELL) for cell in (name, *texts[shown])])
    some = f"the first {most} of {count:,}" if count > most else ""
    return _listed("Predictions", columns, scene.width, some)


def _answers(
    data: Dataset, predicted: Floats, votes: Floats, known: list[bool]
) -> list[list[Line]]:
    """Columns, each with its heading first."""
    guesses = votes.argmax(1) if data.classes else predicted[:, 0]
    actual = (answer(data, y) if given else "?" for y, given in zip(data.y, known, strict=True))
    columns: list[list[Line]] = [["row", *(str(row + 1) for row in data.row_numbers)]]
    if any(known):
        columns.append(["actual", *actual])
    columns.append(["predicted", *(Span(answer(data, each), "validation") for each in guesses)])
    if data.classes:
        chances = predicted[np.arange(len(data)), votes.argmax(1)]
        columns.append(["sure", *(f"{chance:.0%}" for chance in chances)])
    elif all(known):
        columns.append(["miss", *map(number, data.y - guesses)])
    return columns


def _listed(title: str, columns: list[list[Line]], width: int, legend: str) -> Picture:
    heads, *rows = zip(*columns, strict=True)
    header, *lines = table(heads, rows, width, ">" * len(heads))
    return Picture(title, lines, [header], Span(legend, "faint"))


def mistakes_sentence(scene: Scene[Report]) -> Line:
    outcome = scene.run.outcome
    if outcome is None:
        return WAIT
    text = {
        name: f"undefined ({figure.reason})" if figure.value is None else quantity(figure.value)
        for name, figure in outcome.figures.items()
    }
    if outcome.confusion is None:
        return (
            f"Half of the held-out predictions miss by less than {text['median_absolute_error']}. "
            f"The root mean squared error is {text['rmse']}, and R² is {text['r2']} against "
            f"{outcome.r2_against}."
        )
    baseline = number(1 / max((outcome.confusion.sum(1) > 0).sum(), 1))
    return (
        f"Balanced accuracy, which counts each class equally, is {text['balanced_accuracy']}; a "
        f"guess gets {baseline}. AUC, which scores the ranking, is {text['auc']}; a guess gets 0.5."
        f"{'' if outcome.signal.is_learned else ' Any lead over a guess could be luck.'}"
    )


def calibration_sentence(scene: Scene[Report]) -> Line:
    outcome = scene.run.outcome
    return reliability_sentence(outcome.reliability) if outcome and outcome.reliability else WAIT


def predictions_sentence(scene: Scene[Report]) -> Line:
    run, new_rows = scene.run, scene.run.new_rows
    if new_rows is None or run.outcome is None:
        return WAIT
    said = (
        f"The {model_name(run.outcome.recipe.name)}, refitted on all {len(run.labels):,} rows, "
        f"predicts {len(new_rows.labels):,} more."
    )
    if new_rows.error is None:
        return said
    where = "above the interval, but within the luck of so few rows"
    if run.is_unexpected:
        where = "which is outside the interval"
    elif new_rows.error <= run.outcome.estimate.high:
        where = "no worse than the interval allows"
    return (
        f"{said} On the {new_rows.labelled.sum():,} with a target, its {error_words(run)} is "
        f"{amount(run, new_rows.error)}, {where}."
    )
