"""The 8-3-8 network's table and its three training plots."""

from collections.abc import Sequence

import numpy as np

from engine.arrays import Floats
from engine.labs.encoder import PATTERNS, SIZE, Run
from tuiapp.drawing.axis import Axis, ceiling
from tuiapp.drawing.chart import Series, chart
from tuiapp.drawing.inks import class_ink, shade
from tuiapp.drawing.text import Line, Span, joined, share
from tuiapp.views.common.clicks import along, by_line
from tuiapp.views.common.cursors import step_cursor
from tuiapp.views.common.view import Cursor, Page, Pane, Picture, Row, Scene, View
from tuiapp.views.common.words import diverged_sentence, tick

ABOUT = """
The network must copy each of eight patterns from its inputs to its outputs, through only three
hidden units. Nobody tells it how: it invents a code. Press h to take units away, and see whether
two are enough, or one.

The table shows each pattern's hidden values, and those values rounded to bits. A pattern is right
when its largest output is the right one. The code is often not binary: a hidden unit can take any
value between 0 and 1, which is why two of them usually do.

The plots show each output's squared error, summed over the patterns; the hidden values for the
chosen input; and the nine weights into the chosen unit (b is its bias). A digit on a curve names
its output, unit or input. A step is one pass over the patterns, with an update after each.
"""
_ONE_UNIT = "One unit puts the patterns on a line, and an output can single out only its ends."


def sentence(scene: Scene[Run]) -> Line:
    run, frame = scene.run, scene.at["step"]
    correct, codes = run.correct(frame), len(set(run.codes(frame)))
    right = f"{correct} of {SIZE} patterns come out right"
    if run.diverged and frame == len(run.steps) - 1:
        return diverged_sentence(run.settings.rate)
    if correct < SIZE and run.steps[frame] < run.settings.steps:
        return [Span("Learning: ", "bold"), f"{right} so far."]
    if correct < SIZE:
        if run.settings.hidden == 1:
            advice = _ONE_UNIT
        elif run.settings.lam:
            advice = "Try another seed or less lambda, or more steps."
        else:
            advice = "Try another seed, or more steps."
        return [Span("Not learned: ", "bad bold"), f"{right}. {advice}"]
    how = "8 different codes: it has invented a binary code."
    if codes < SIZE:
        how = f"only {codes} different codes: it also uses values in between."
    return [
        Span("Learned: ", "good bold"),
        f"{right}. Rounded to bits, the hidden values give {how}",
    ]


def code_table(scene: Scene[Run]) -> Picture:
    run, frame = scene.run, scene.at["step"]
    arrow, units = Span(" → ", "faint"), run.settings.hidden
    with_codes = scene.width >= _columns(run)
    with_outputs = scene.width >= _columns(run) - units - 2
    lines: list[Line] = [
        [
            Span(f" {pattern}", "selected" if i == scene.at["input"] else ""),
            arrow,
            joined((Span(share(value), shade(value)) for value in run.hidden[frame, i]), " "),
            Span(f" {code}" if with_codes else "", "faint"),
            [arrow, PATTERNS[output]] if with_outputs else "",
            [" ", tick(output == i)],
        ]
        for i, (pattern, code, output) in enumerate(
            zip(PATTERNS, run.codes(frame), run.outputs[frame].argmax(1), strict=True)
        )
    ]
    names = [Span(f"h{i + 1}  ", "key" if i == scene.at["unit"] else "faint") for i in range(units)]
    header: Line = [
        Span(" input      ", "faint"),
        names,
        " " * (units + 1) if with_codes else "",
        Span("  output" if with_outputs else "", "faint"),
    ]
    return Picture(
        "Hidden values",
        lines,
        [header] if scene.height > SIZE else [],
        f"{run.correct(frame)} of {SIZE} right",
        click=by_line("input", range(SIZE)),
    )


def _columns(run: Run) -> int:
    return 26 + 5 * run.settings.hidden


def errors(scene: Scene[Run]) -> Picture:
    return _plot(scene, "Error of each output", scene.run.output_errors, Axis("squared", 0, 1))


def hidden_values(scene: Scene[Run]) -> Picture:
    pattern = scene.at["input"]
    return _plot(
        scene,
        f"Hidden values for {PATTERNS[pattern]}",
        scene.run.hidden[:, pattern],
        Axis("value", 0, 1),
    )


def weights(scene: Scene[Run]) -> Picture:
    unit, reach = scene.at["unit"], ceiling(max(np.abs(scene.run.weights).max(), 5))
    ends = {at: f"{at:g}" for at in (-reach, 0, reach)}  # round ticks may not fit a short pane
    y = Axis("weight", -reach, reach, ticks=ends if scene.height < 10 else None)
    return _plot(scene, f"Weights into h{unit + 1}", scene.run.weights[..., unit], y, "b12345678")


def _plot(
    scene: Scene[Run], title: str, curves: Floats, y: Axis, names: Sequence[str] = "12345678"
) -> Picture:
    run, shown = scene.run, scene.at["step"] + 1
    series = [
        Series(run.steps[:shown], values[:shown], class_ink(i), marker=names[i])
        for i, values in enumerate(curves.T)
    ]
    lines = chart(scene, series, Axis("step", 0, run.settings.steps), y)
    return Picture(title, lines, click=along(lines, "step", run.steps))


TABLE = Pane(code_table, wants=_columns, cursor="step", selects="input")
ERRORS, HIDDEN, WEIGHTS = (Pane(draw, cursor="step") for draw in (errors, hidden_values, weights))

VIEW = View(
    lambda run: f"{SIZE}-{run.settings.hidden}-{SIZE} network",
    sentence,
    [
        Page(
            "Code",
            [Row([TABLE, ERRORS], 10), Row([HIDDEN, WEIGHTS], 9)],
            large=[Row([TABLE, ERRORS], 2), Row([HIDDEN, WEIGHTS], 3)],
        )
    ],
    ABOUT,
    [
        step_cursor(lambda run: run.steps, seconds=4),
        Cursor(
            "input",
            lambda run: SIZE,
            lambda run, at: f"input {at + 1}",
            start=1,
        ),
        Cursor(
            "unit",
            lambda run: run.settings.hidden,
            lambda run, at: f"unit {at + 1}",
            key="u",
            help="The hidden unit whose weights are plotted",
        ),
    ],
)
