"""A network as it trains: its error curves, hidden units, regions and confidence."""

from engine.labs.train.snapshot import Run
from tuiapp.drawing.text import Line
from tuiapp.views.common.cursors import measure_cursor, step_cursor
from tuiapp.views.common.reliability import reliability_picture, reliability_sentence
from tuiapp.views.common.trace import HELD, trace_cursor, trace_picture
from tuiapp.views.common.view import Page, Pane, Picture, Row, Scene, View
from tuiapp.views.common.words import data_title, diverged_sentence, verdict_sentence
from tuiapp.views.train.curves import error_curves, loss_curves
from tuiapp.views.train.regions import fitted_curve, plain_inputs, regions, responses
from tuiapp.views.train.units import columns_wanted, unit_table

ABOUT = """
A network trains on a small, noisy sample. Its training error keeps falling, but after a while its
true error rises: it has begun to fit the noise. Press L to penalise large weights, or N for more
examples, and compare with the grey curves of the run before.

A hypothesis overfits when another is worse on the training set and better in truth. The sentence
names that other one, if it saves at least 0.03 of true error (a tenth, for squared error). If the
other is better on both, this one underfits. A file has no true error, so there the two are compared
on the same held-out rows, and the answer may be "cannot tell".

Error: true error is computed from the world itself, against its noisy labels, so nothing can get
below the noise floor. "best" marks the step with the lowest validation error so far.

Hidden units: how the network re-describes each training example. A cross marks one that it gets
wrong. Where room is short, each value is one digit, from 0 for low to 9 for high.

Leave one out: for each example in turn, a new network trains on all the others, up to the step
shown, and is tested on that one. e counts the mistakes among the m examples tested so far. Tab to
this pane, and the arrows step through the examples.

Regions, for data with two inputs: the class that the network gives each point of the plane, deeper
where it is sure, and the response of each hidden unit from which those regions are built.

Confidence: overfitting shows first as overconfidence. The held-out loss climbs while the error
barely moves, and the reliability curve sags below the diagonal, where stated chances come true.
"""


def title(run: Run) -> Line:
    layers, sample = run.networks[0].weights, run.sample
    shape = "-".join(map(str, [len(layers[0]), *(weights.shape[1] for weights in layers)]))
    return f"{data_title(run.settings.data, sample.train, sample.world)} · {shape} network"


def sentence(scene: Scene[Run]) -> Line:
    run, frame = scene.run, scene.at["step"]
    if run.networks[frame].diverged:
        return diverged_sentence(run.settings.rate)
    held_out = None if run.sample.world else len(run.sample.validation)
    return verdict_sentence(*run.verdict(frame), held_out)


def trace(scene: Scene[Run]) -> Picture:
    frame = scene.at["step"]
    return trace_picture(scene, scene.run.trace, frame, f" at step {scene.run.steps[frame]}")


def confidence(scene: Scene[Run]) -> Picture:
    return reliability_picture(scene, scene.run.reliability(scene.at["step"]))


CURVES = Pane(error_curves, cursor="step")
UNITS = Pane(unit_table, wants=columns_wanted, cursor="step")
TRACE = Pane(trace, cursor=HELD)
REGIONS, RESPONSES = Pane(regions, share=3, cursor="step"), Pane(responses, share=2, cursor="step")

VIEW = View(
    title,
    sentence,
    [
        Page("Errors", [Row([CURVES, UNITS], 14), Row([TRACE], 5)]),
        Page(
            "Regions",
            [Row([REGIONS, RESPONSES])],
            large=[Row([REGIONS, RESPONSES], 2), Row([CURVES])],
            when=lambda run: plain_inputs(run) == 2,
        ),
        Page(
            "Fit",
            [Row([Pane(fitted_curve, cursor="step"), CURVES])],
            when=lambda run: plain_inputs(run) == 1 and not run.sample.train.classes,
        ),
        Page(
            "Confidence",
            [Row([Pane(loss_curves, cursor="step"), Pane(confidence, cursor="step")])],
            sentence=lambda scene: reliability_sentence(scene.run.reliability(scene.at["step"])),
            when=lambda run: bool(run.sample.train.classes),
        ),
    ],
    ABOUT,
    [
        step_cursor(lambda run: run.steps, seconds=3),
        trace_cursor(lambda run: run.trace),
        measure_cursor(),
    ],
)
