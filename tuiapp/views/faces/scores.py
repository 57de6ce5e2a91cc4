"""How well the network does: its error curves and its confusion matrix."""

from engine.labs.faces.snapshot import Run
from tuiapp.drawing.axis import Axis, ceiling
from tuiapp.drawing.chart import Rule, Series, chart, legend
from tuiapp.views.common.clicks import along
from tuiapp.views.common.confusion import confusion_picture
from tuiapp.views.common.prose import message
from tuiapp.views.common.view import Picture, Scene
from tuiapp.views.faces.frames import frame_at, is_result
from tuiapp.views.faces.words import SEALED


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
    ghosts = [Series(before.steps, before.validation, "ghost", "before")] if before else []
    rules = [Rule(f"kept {training.kept.step}", x=training.kept.step)] if done else []
    highest = max(training.train.max(), training.validation.max())
    x, y = Axis("step", 0, run.settings.steps), Axis("error rate", 0, ceiling(highest))
    lines = chart(scene, ghosts + series, x, y, rules)
    click = along(lines, "step", [frame.step for frame in training.frames])
    return Picture("Error", lines, legend=legend(series + ghosts), click=click)


def confusion(scene: Scene[Run]) -> Picture:
    score, title = scene.run.score, "Test set"
    if not score:
        return message(scene, title, SEALED)
    classes = scene.run.problem.classes
    return confusion_picture(score.confusion, classes, scene.width, title, scene.height)
