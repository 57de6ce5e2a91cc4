"""How well the network does: its curves, its confusions, its mistakes and its strangers."""

from engine.evaluation.intervals import Interval
from engine.labs.faces.snapshot import FacesRun, Frame, Mistake
from tuiapp.drawing.axis import Axis, ceiling
from tuiapp.drawing.bars import bar
from tuiapp.drawing.chart import Rule, Series, chart, legend
from tuiapp.drawing.image import photo, width_for
from tuiapp.drawing.table import table
from tuiapp.drawing.text import Line, Span, beside, fit, inked, measure, paragraphs
from tuiapp.views.common.confusion import confusion_picture
from tuiapp.views.common.view import Picture, Scene

_SEALED = "The test set stays sealed until training has ended."


def playable(run: FacesRun) -> list[Frame]:
    """Training from start to end, and then a return to the weights that were kept."""
    if not run.training:
        return []
    return [*run.training.frames, run.training.kept] if run.score else [*run.training.frames]


def frame_at(scene: Scene[FacesRun]) -> Frame:
    return playable(scene.run)[scene.at["step"]]


def is_result(run: FacesRun, at: int) -> bool:
    return bool(run.score) and at == len(playable(run)) - 1


def curves(scene: Scene[FacesRun]) -> Picture:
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
    return Picture("Error", lines, legend=legend(series + ghosts))


def confusion(scene: Scene[FacesRun]) -> Picture:
    score, title = scene.run.score, "Test set"
    if not score:
        return _message(title, _SEALED, scene)
    classes = scene.run.problem.classes
    return confusion_picture(score.confusion, classes, scene.width, title, scene.height)


def mistake_list(scene: Scene[FacesRun]) -> Picture:
    score, classes, at = scene.run.score, scene.run.problem.classes, scene.at["mistake"]
    if not score or not score.mistakes:
        return _message("Mistakes", "Every test picture is right." if score else _SEALED, scene)
    wide = scene.width >= 60
    rows = [
        [classes[m.label], classes[m.predicted], f"{m.chances[m.predicted]:.0%}", _file(m)][
            : 3 + wide
        ]
        for m in score.mistakes
    ]
    header, *lines = table(
        ["true", "called", "sure", "picture"][: 3 + wide], rows, scene.width, "<<>"
    )
    lines[at] = inked(fit(lines[at], scene.width), "selected")
    return Picture("Mistakes", lines, [header], "↑↓ browse", follow=at)


def mistake(scene: Scene[FacesRun]) -> Picture:
    score = scene.run.score
    if not score or not score.mistakes:
        return Picture("Picture", [])
    wrong = score.mistakes[scene.at["mistake"]]
    if wrong.pixels is None:
        return _message(wrong.name, "Only the most confident mistakes are drawn.", scene)
    width = width_for(wrong.pixels.shape, scene.width - 16, scene.height)
    outputs = _outputs(scene, wrong, min(scene.width - width - 1, 30))
    return Picture(_file(wrong), beside([photo(wrong.pixels, width, scene.look), outputs]))


def _outputs(scene: Scene[FacesRun], wrong: Mistake, width: int) -> list[Line]:
    """The likeliest classes, and always the true one."""
    ranked = (-wrong.chances).argsort().tolist()
    others = [i for i in ranked if i != wrong.label][: max(scene.height // 3 - 1, 1)]
    lines: list[Line] = []
    for i in (i for i in ranked if i == wrong.label or i in others):
        mark, ink = {wrong.label: ("✓ ", "good"), wrong.predicted: ("✗ ", "bad")}.get(
            i, ("", "faint")
        )
        chance: Line = [f"{wrong.chances[i]:4.0%} ", bar(wrong.chances[i], width - 5, ink)]
        lines += [fit([Span(mark, ink), scene.run.problem.classes[i]], width), chance, ""]
    return lines[:-1]


def strangers(scene: Scene[FacesRun]) -> Picture:
    found, title = scene.run.strangers, f"Accuracy on each {scene.run.settings.group} as a stranger"
    if not found:
        return _message(title, "Holding out each in turn…", scene)
    columns = 2 if scene.width >= 70 and len(found.by_group) > scene.height - 3 else 1
    width = (scene.width + 2) // columns - 2
    gutter = min(max(map(measure, found.by_group)), width // 3)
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
        _overall("seen in training", found.usual, scene.width, "train"),
        _overall("strangers", found.accuracy, scene.width, "validation"),
        "",
    ]
    return Picture(
        title, beside([lines[:half], lines[half:]], 2), header, "• in this run's test set"
    )


def with_interval(accuracy: Interval) -> str:
    return f"{accuracy.error:.0%} ({accuracy.low * 100:.0f} to {accuracy.high:.0%})"


def _file(wrong: Mistake) -> str:
    return wrong.name.rpartition("/")[2]


def _overall(name: str, accuracy: Interval, width: int, ink: str) -> Line:
    figure = Span(f"{name:17}{with_interval(accuracy):18}", "bold")
    return [figure, bar(accuracy.error, width - 35, ink)]


def _message(title: str, text: str, scene: Scene[FacesRun]) -> Picture:
    return Picture(title, paragraphs([Span(text, "faint")], scene.width))
