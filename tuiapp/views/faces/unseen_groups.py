"""The accuracy on people whom the network has never seen."""

from engine.evaluation.intervals import Interval
from engine.labs.faces.snapshot import Run
from tuiapp.drawing.bars import bar
from tuiapp.drawing.text import Line, Span, beside, fit, measure
from tuiapp.views.common.prose import message
from tuiapp.views.common.view import Picture, Scene
from tuiapp.views.faces.words import group_name, with_interval

_BEFORE_BARS = 28  # columns


def picture(scene: Scene[Run]) -> Picture:
    found, kind = scene.run.unseen, group_name(scene.run)
    title = f"Share correct on familiar and on new {kind}"
    if not found:
        return message(scene, title, "Holding out each in turn…")
    columns = 2 if scene.width >= 70 and len(found.by_group) > scene.height - 4 else 1
    width = (scene.width + 2) // columns - 2
    gutter = min(max(map(measure, found.by_group)), width // 3)
    if columns == 1:  # so that every bar has the same scale
        gutter = _BEFORE_BARS - 8
    lines: list[Line] = [
        [
            fit(name, gutter),
            f" {'•' if name in found.tested else ' '}{right:5.0%} ",
            bar(right, width - gutter - 8, "validation"),
        ]
        for name, right in sorted(found.by_group.items(), key=lambda item: -item[1])
    ]
    half = -(-len(lines) // columns)
    header = [
        _overall("familiar", found.usual, scene.width, "faint"),
        _overall("new", found.accuracy, scene.width, "validation"),
        "",
        Span(f"Each {scene.run.settings.group}, when held out of training:", "faint"),
    ]
    body = beside([lines[:half], lines[half:]], 2)
    return Picture(title, body, header, "• in this run's test set")


def _overall(name: str, accuracy: Interval, width: int, ink: str) -> Line:
    figure = Span(f"{name:10}{with_interval(accuracy):18}", "bold")
    return [figure, bar(accuracy.error, width - _BEFORE_BARS, ink)]
