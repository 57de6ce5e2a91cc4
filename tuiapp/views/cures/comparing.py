"""The selected cure beside no cure: its curves, its regions, and the way to it in `train`."""

import shlex
from bisect import bisect
from dataclasses import replace
from itertools import pairwise
from typing import Any

from engine.errors import InputError
from engine.labs import find_lab
from engine.labs.common.source import WorldOrFile
from engine.labs.cures.measuring import Outcome
from engine.labs.cures.remedies import BAGGING
from engine.labs.cures.snapshot import Run
from tuiapp.command import command
from tuiapp.drawing.axis import Axis
from tuiapp.drawing.chart import Rule, Series, chart, legend
from tuiapp.drawing.text import Line, Span, measure, paragraphs, wrap
from tuiapp.views.common.clicks import by_line
from tuiapp.views.common.prose import inset
from tuiapp.views.common.sketches import sketch_picture
from tuiapp.views.common.view import Picture, Scene
from tuiapp.views.common.words import error_name
from tuiapp.views.cures import words
from tuiapp.views.cures.words import CURE, WHY

_HEADROOM = 1.25  # times the highest final error
NOT_IN_TRAIN = "The train lab has one network, so it cannot show bagging's several."


def curves(scene: Scene[Run]) -> Picture:
    """Means over the samples, or the folds. The axes are the same for every cure."""
    run, cure, none, world = (
        scene.run,
        words.selected(scene),
        scene.run.outcomes[0],
        scene.run.sketch.world,
    )
    telling = "true" if world else "validation"
    series = [
        Series(run.steps, cure.train_curve, "train", "train"),
        Series(run.steps, cure.test_curve, telling, telling),
    ]
    rules = [Rule("noise floor", y=world.floor)] if world else []
    before = []
    if cure is not none:
        before = [
            Series(run.steps, none.train_curve, "ghost"),
            Series(run.steps, none.test_curve, "faint"),
        ]
        rules.append(Rule("no cure", y=none.error, line=False))
    top = _HEADROOM * max(each.error for each in run.outcomes)
    comes_in = int((none.train_curve <= top).argmax())
    x = Axis("step", run.steps[max(comes_in - 1, 0)], log=True)
    y = Axis(error_name(run.sketch.train), 0, top, tight=True)
    lines = chart(scene, [*before, *series], x, y, rules)
    return Picture(f"{words.capital(cure)}, as it trains", lines, legend=legend(series))


def regions(scene: Scene[Run], cure: Outcome) -> Picture:
    run, sketch, name = scene.run, scene.run.sketch, words.capital(cure)
    strength = words.strength(cure, cure.network.get(cure.setting))
    fully = f"{name}, {strength}" if strength else name
    if sketch.world:
        error = words.figure(run, cure.errors[0])
        titles = [f"{fully}, on one sample: true error {error}", f"{name}: error {error} here"]
        sketch = replace(sketch, train=sketch.world.sample(cure.network["n"], run.settings.seed))
    else:
        titles = (
            [f"{fully}, on all rows", name] if sketch.grid else [f"{name}: held-out rows", name]
        )
    return sketch_picture(scene, sketch, cure.drawn, titles)


def in_train(run: Run, cure: Outcome) -> dict[str, Any]:
    """The settings with which `train` has the same problem, and the network that is drawn."""
    if cure.name == BAGGING:
        raise InputError(NOT_IN_TRAIN)
    problem = {name: getattr(run.settings, name) for name in WorldOrFile.knobs()}
    if run.sketch.world:
        return problem | {"task": None} | cure.network
    # It holds out rows of its own, and could not spare them from all of a file.
    has_plenty = run.file_rows >= 2 * cure.network["n"]
    return problem | cure.network | ({} if has_plenty else {"n": None})


def commands(scene: Scene[Run]) -> Picture:
    run, at, width = scene.run, scene.at[CURE], scene.width - 1
    lines: list[Line] = []
    places: list[int] = []
    for place, cure in enumerate(run.ranking):
        name = Span(f"{words.capital(cure)}:", "selected" if place == at else "bold")
        how = [f"  {NOT_IN_TRAIN}"] if cure.name == BAGGING else _command(run, cure, width)
        own = paragraphs([[name, " ", WHY[cure.name]]], width, 2)
        own += [line for each in how for line in wrap(Span(each, "faint"), width)]
        lines += inset(own)
        places += [place] * len(own)
    first, last = places.index(at), bisect(places, at) - 1
    follow = first if 2 * at < len(run.ranking) else last
    title = "The idea of each, and how to see it in train"
    return Picture(title, lines, follow=follow, click=by_line(CURE, places))


def _command(run: Run, cure: Outcome, width: int) -> list[str]:
    """On several lines, in a way that a shell still takes."""
    typed = command("train", find_lab("train").defaults.changed(in_train(run, cure)))
    lines = [" "]
    for word, after in pairwise([*map(shlex.quote, shlex.split(typed)), ""]):
        if word.startswith("--") and measure(f"{lines[-1]} {word} {after} \\") > width:
            lines[-1] += " \\"
            lines.append("   ")
        lines[-1] += f" {word}"
    return lines
