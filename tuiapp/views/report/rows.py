"""Row by row: the held-out mistakes, the stated chances, and a second file's predictions."""

from engine.arrays import Floats
from engine.data.dataset import Dataset
from engine.labs.report.snapshot import Report
from tuiapp.drawing.axis import Axis
from tuiapp.drawing.chart import Rule, Series, chart
from tuiapp.drawing.table import table
from tuiapp.drawing.text import Line, Span, measure, number
from tuiapp.views.common.confusion import confusion_picture
from tuiapp.views.common.reliability import reliability_picture
from tuiapp.views.common.view import Picture, Scene
from tuiapp.views.common.words import answer
from tuiapp.views.report.words import waiting

_MOST_LISTED = 200


def mistakes(scene: Scene[Report]) -> Picture:
    data, outcome = scene.run.labels, scene.run.outcome
    if outcome is None:
        return waiting(scene, "Confusion" if data.classes else "Residuals")
    if outcome.confusion is not None:
        return confusion_picture(outcome.confusion, data.classes, scene.width, height=scene.height)
    predicted = outcome.predictions[:, 0]
    points = Series(predicted, data.y - predicted, "validation", marker="•", style="points")
    lines = chart(scene, [points], Axis("predicted"), Axis("residual"), [Rule(y=0)])
    return Picture("Residuals", lines, legend=Span("actual − predicted", "faint"))


def worst_rows(scene: Scene[Report]) -> Picture:
    outcome = scene.run.outcome
    if outcome is None:
        return waiting(scene, "Worst rows")
    data = outcome.worst
    if not len(data):
        return Picture("Worst rows", ["Every held-out row was predicted right."])
    columns = _answers(data, outcome.worst_predictions, [True] * len(data))
    room = scene.width - sum(max(map(measure, column)) + 2 for column in columns)
    for feature, values in zip(data.features, data.X.T, strict=True):
        column: list[Line] = [feature.name, *(Span(feature.show(v), "faint") for v in values)]
        if (room := room - max(map(measure, column)) - 2) < -2:
            break
        columns.append(column)
    return _listed("Worst rows", columns, scene.width, "check their targets first")


def calibration(scene: Scene[Report]) -> Picture:
    outcome = scene.run.outcome
    if outcome is None or outcome.reliability is None:
        return waiting(scene, "Reliability")
    return reliability_picture(scene, outcome.reliability)


def predictions(scene: Scene[Report]) -> Picture:
    new_rows = scene.run.new_rows
    if new_rows is None:
        return waiting(scene, "Predictions")
    shown, count = slice(_MOST_LISTED), len(new_rows.labels)
    known = new_rows.labelled[shown].tolist()
    columns = _answers(new_rows.labels.take(shown), new_rows.predictions[shown], known)
    some = f"the first {_MOST_LISTED} of {count:,}" if count > _MOST_LISTED else ""
    return _listed("Predictions", columns, scene.width, some)


def _answers(data: Dataset, predicted: Floats, known: list[bool]) -> list[list[Line]]:
    """Columns, each with its heading first."""
    guesses = predicted.argmax(1) if data.classes else predicted[:, 0]
    actual = (answer(data, y) if given else "?" for y, given in zip(data.y, known, strict=True))
    columns: list[list[Line]] = [["row", *(str(row + 1) for row in data.row_numbers)]]
    if any(known):
        columns.append(["actual", *actual])
    columns.append(["predicted", *(Span(answer(data, each), "validation") for each in guesses)])
    if data.classes:
        columns.append(["sure", *(f"{chance:.0%}" for chance in predicted.max(1))])
    elif all(known):
        columns.append(["miss", *map(number, data.y - guesses)])
    return columns


def _listed(title: str, columns: list[list[Line]], width: int, legend: str) -> Picture:
    heads, *rows = zip(*columns, strict=True)
    header, *lines = table(heads, rows, width, ">" * len(heads))
    return Picture(title, lines, [header], Span(legend, "faint"))
