"""The 8-3-8 network's table and its three training plots."""

from collections.abc import Sequence

import numpy as np

from engine.arrays import Floats
from engine.errors import counted
from engine.labs.encoder import PATTERNS, SIZE, Run
from tuiapp.drawing.axis import Axis
from tuiapp.drawing.chart import Series, chart
from tuiapp.drawing.inks import class_ink, shade
from tuiapp.drawing.text import Line, Span, joined, share
from tuiapp.views.common.clicks import along, by_line
from tuiapp.views.common.cursors import step_cursor
from tuiapp.views.common.view import Cursor, Page, Pane, Picture, Row, Scene, View
from tuiapp.views.common.words import asked, diverged_sentence, error_figure, tick

ABOUT = """
The network must copy each of eight patterns from its inputs to its outputs, through only three
hidden units. Nobody tells it how: it invents a code. Press h to take units away, and see whether
two are enough, or one.

The table shows each pattern's hidden values, and those values rounded to bits. A pattern is right
when its largest output is the right one. The code is often not binary: a hidden unit can take any
value between 0 and 1, which is why two of them usually do.

The plots show each output's squared error, summed over the patterns; the hidden values for the
chosen input; and the nine weights into the chosen unit: w1 comes from input 1, and b, the bias
weight, is always added. A step is one pass over the patterns, with an update after each.
"""
_DIGITS = "12345678"
_NAME_ROOM = 4  # columns
_LAST_NAMED = 0.9  # of the steps: a name further right would be cut off
_ONE_UNIT = "One unit puts the patterns on a line, and an output can single out only its ends."


def title(run: Run) -> Line:
    units = run.settings.hidden
    return f"{SIZE}-{units}-{SIZE}: copy {SIZE} patterns through {counted(units, 'hidden unit')}"


def sentence(scene: Scene[Run]) -> Line:
    run, frame = scene.run, scene.at["step"]
    correct, codes = run.correct(frame), len(set(run.codes(frame)))
    question = f"Can {counted(run.settings.hidden, 'unit')} carry {SIZE} patterns?"
    if run.diverged and frame == len(run.steps) - 1:
        return diverged_sentence(run.settings.rate)
    if correct < SIZE and run.steps[frame] < run.settings.steps:
        return asked(question, f"Not yet: the network copies {correct} of them so far.")
    if correct < SIZE:
        if run.settings.hidden == 1:
            advice = _ONE_UNIT
        elif run.settings.lam:
            advice = "Try less lambda, another seed, or more steps."
        else:
            advice = "Try another seed, or more steps."
        return asked(
            question, Span("Not here: ", "bad bold"), f"it copies {correct} of them. {advice}"
        )
    how = "8 different codes, which nobody taught it."
    if codes < SIZE:
        how = f"only {counted(codes, 'code')}: it also uses values in between."
    return asked(
        question,
        Span("Yes: ", "good bold"),
        f"the network copies them all. Rounded to bits, the hidden values give {how}",
    )


def training_sentence(scene: Scene[Run]) -> Line:
    run, frame, pattern, unit = scene.run, scene.at["step"], scene.at["input"], scene.at["unit"]
    bias, weight = run.weights[frame, [0, pattern + 1], unit]
    return asked(
        f"Where does h{unit + 1} come from?",
        f"Only input {pattern + 1} is on (↑↓ choose), so the unit adds w{pattern + 1} + b = ",
        f"{weight:z.2f} {'−' if bias < 0 else '+'} {abs(bias):.2f}, ",
        "and the sigmoid squashes that to between 0 and 1: ",
        Span(f"{run.hidden[frame, pattern, unit]:.2f}", f"{class_ink(unit)} bold"),
        ".",
    )


def code_table(scene: Scene[Run]) -> Picture:
    run, frame, units = scene.run, scene.at["step"], scene.run.settings.hidden
    arrow, codes, outputs = Span(" → ", "faint"), run.codes(frame), run.outputs[frame]
    with_codes = scene.width >= _columns(run)
    with_outputs = scene.width >= _columns(run) - max(units, 4) - 1
    with_values = scene.width >= _columns(run) + 3 * SIZE

    def line(i: int) -> Line:
        output = _shaded(outputs[i]) if with_values else PATTERNS[outputs[i].argmax()]
        return [
            Span(f" {PATTERNS[i]}", "selected" if i == scene.at["input"] else ""),
            [arrow, _shaded(run.hidden[frame, i])],
            Span(f" {codes[i]:4}" if with_codes else "", "bold"),
            [arrow, output] if with_outputs else "",
            [" ", tick(outputs[i].argmax() == i)],
        ]

    header = " input      " + "".join(f"h{i + 1}  " for i in range(units))
    header += "code".ljust(units) if with_codes else ""
    header += ("   output" if with_codes else "  output") if with_outputs else ""
    gap = max((scene.height - 1) // SIZE, 1)
    return Picture(
        "The hidden code",
        [each for i in range(SIZE) for each in [*[""] * (gap - 1), line(i)]],
        [Span(header, "faint")] if scene.height > SIZE else [],
        f"{run.correct(frame)} of {SIZE} right",
        click=by_line("input", np.arange(SIZE).repeat(gap).tolist()),
    )


def _shaded(values: Floats) -> Line:
    return joined((Span(share(value), shade(value)) for value in values), " ")


def _columns(run: Run) -> int:
    return 25 + 4 * run.settings.hidden + max(run.settings.hidden, 4)


def errors(scene: Scene[Run]) -> Picture:
    curves = scene.run.output_errors
    total = f"in all {error_figure(curves[scene.at['step']].sum(), is_rate=True)}"
    y = Axis("squared error", 0, 1, tight=True)
    return _plot(scene, "Error of outputs 1 to 8", total, curves, y, _DIGITS)


def hidden_values(scene: Scene[Run]) -> Picture:
    pattern = scene.at["input"]
    curves = scene.run.hidden[:, pattern]
    now = enumerate(curves[scene.at["step"]])
    key = joined((Span(f"h{i + 1} {value:.2f}", class_ink(i)) for i, value in now), " ")
    title, y = f"Hidden units, given input {pattern + 1}", Axis("value", 0, 1, tight=True)
    return _plot(scene, title, key, curves, y, [f"h{i + 1}" for i in range(curves.shape[1])])


def weights(scene: Scene[Run]) -> Picture:
    unit, reach = scene.at["unit"], max(np.abs(scene.run.weights).max(), 1)
    curves = np.roll(scene.run.weights[..., unit], -1, axis=1)  # the bias last
    title, key = f"Weights into h{unit + 1}", "w: from an input; b: constant"
    names, y = [*(f"w{digit}" for digit in _DIGITS), "b"], Axis.around("weight", -reach, reach)
    inks = [class_ink(unit) if i in (scene.at["input"], SIZE) else "ghost" for i in range(SIZE + 1)]
    return _plot(scene, title, key, curves, y, names, inks)


def _plot(
    scene: Scene[Run],
    title: str,
    key: Line,
    curves: Floats,
    y: Axis,
    names: Sequence[str],
    inks: Sequence[str] = (),
) -> Picture:
    """Each curve is named where it is farthest from the others, and clear of their names."""
    run, shown = scene.run, scene.at["step"] + 1
    steps, curves = np.array(run.steps[:shown]), curves[:shown].T
    inks = inks or [*map(class_ink, range(len(curves)))]
    series = [Series(steps, each, ink) for each, ink in zip(curves, inks, strict=True)]
    scale = y.fitted([])
    columns, rows = steps / run.settings.steps * scene.width, scale.place(curves) * scene.height
    is_free = (curves <= scale.high) & (steps <= _LAST_NAMED * run.settings.steps)
    for i, each in enumerate(curves):
        room = np.abs(np.delete(curves, i, 0) - each).min(0, initial=np.inf)
        at, ink = np.where(is_free[i], room, -1).argmax(), inks[i].replace("ghost", "faint")
        is_free &= (np.abs(columns - columns[at]) > _NAME_ROOM) | (np.abs(rows - rows[i, at]) > 1.2)
        series.append(Series(steps[at], each[at], f"{ink} bold", "", names[i], "points"))
    lines = chart(scene, series, Axis("step", 0, run.settings.steps), y)
    return Picture(title, lines, legend=key, click=along(lines, "step", run.steps))


TABLE = Pane(code_table, 11, cursor="step", selects="input")
ERRORS, WEIGHTS = Pane(errors, 9, cursor="step"), Pane(weights, 9, cursor="step")
HIDDEN = Pane(hidden_values, 11, cursor="step", selects="input")

VIEW = View(
    title,
    sentence,
    [
        Page(
            "Code",
            [Row([TABLE, ERRORS])],
            large=[Row([TABLE, ERRORS], 19), Row([HIDDEN, WEIGHTS], 21)],
        ),
        Page("Training", [Row([HIDDEN, WEIGHTS])], sentence=training_sentence),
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
