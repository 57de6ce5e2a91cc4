"""How well the network does: its error curves and its confusion matrix."""

from engine.labs.faces.snapshot import Run
from tuiapp.drawing.axis import Axis
from tuiapp.drawing.chart import Rule, Series, chart
from tuiapp.views.common.clicks import along
from tuiapp.views.common.confusion import confusion_picture
from tuiapp.views.common.prose import message
from tuiapp.views.common.view import Picture, Scene
from tuiapp.views.common.words import error_figure, readout
from tuiapp.views.faces.frames import frame_at, is_result
from tuiapp.views.faces.words import SEALED

# The errors of the first steps would flatten the rest, so the axis stops short of them.
_ABOVE_THE_END, _LEAST_TOP, _HEADROOM = 3, 0.2, 1.05


def curves(scene: Scene[Run]) -> Picture:
    run, training = scene.run, scene.run.training
    assert training
    done = is_result(run, scene.at["step"])
    shown = training.steps <= (run.settings.steps if done else frame_at(scene).step)
    series = [
        Series(training.steps[shown], errors[shown], name, name)
        for name, errors in (("train", training.train), ("validation", training.validation))
    ]
    before = scene.ghost and scene.ghost.training
    ghosts = [Series(before.steps, before.validation, "ghost")] if before else []
    rules = [Rule("lowest validation: kept", x=training.kept.step)] if done else []
    after = training.validation[training.validation.argmin() :]
    highest = max(_ABOVE_THE_END * after.max(), _LEAST_TOP)
    if training.validation[shown].min() > highest or highest > 1:  # there is no rest to see
        highest = min(_HEADROOM * max(training.train.max(), training.validation.max()), 1)
    x, y = Axis("step", 0, run.settings.steps), Axis("error rate", 0, highest, tight=True)
    lines = chart(scene, ghosts + series, x, y, rules)
    click = along(lines, "step", [frame.step for frame in training.frames])
    title, key = readout("Error", errors_at(scene), scene.width)
    return Picture(title, lines, legend=key, click=click)


def errors_at(scene: Scene[Run]) -> dict[str, str]:
    training = scene.run.training
    assert training
    at = training.steps.searchsorted(frame_at(scene).step)
    errors = {"train": training.train[at], "validation": training.validation[at]}
    return {name: error_figure(error, is_rate=True) for name, error in errors.items()}


def confusion(scene: Scene[Run]) -> Picture:
    score, title = scene.run.score, "Test set"
    if not score:
        return message(scene, title, SEALED)
    classes = scene.run.problem.classes
    return confusion_picture(score.confusion, classes, scene.width, title, scene.height)
