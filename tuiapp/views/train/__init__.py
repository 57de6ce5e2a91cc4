"""A network as it trains: its error curves, hidden units, regions and confidence."""

from dataclasses import replace
from functools import partial

from engine.labs.train.snapshot import Run
from tuiapp.drawing.text import Line
from tuiapp.views.common.bits import bits_map, is_bits
from tuiapp.views.common.cursors import measure_cursor, step_cursor
from tuiapp.views.common.editing import CROSSHAIR, edit_page
from tuiapp.views.common.editing import HELP as EDITING
from tuiapp.views.common.reliability import reliability_picture, reliability_sentence
from tuiapp.views.common.trace import HELD, trace_cursor, trace_picture
from tuiapp.views.common.view import Cursor, Page, Pane, Picture, Row, Scene, View
from tuiapp.views.common.words import VERDICTS, diverged_sentence, problem_title, verdict_sentence
from tuiapp.views.train import network
from tuiapp.views.train.curves import error_curves, loss_curves
from tuiapp.views.train.regions import network_fit, plain_inputs, regions, responses
from tuiapp.views.train.units import columns_wanted, unit_table

ABOUT = f"""
A network trains on a small, noisy sample. Its training error keeps falling, but after a while its
true error rises: it has begun to fit the noise. Press L to penalise large weights, or N for more
examples, and compare with the grey curves of the run before.

{VERDICTS}

Error: true error is computed from the world itself, against its noisy labels, so nothing can get
below the noise floor. The red area is the true error that has been lost since its minimum. The
upright line marks the step that validation would choose. The first steps are left off the plot
unless the cursor is among them.

Hidden units: how the network re-describes each training example. Those whose label the world
flipped come first, marked !. A second ! after the output means that the network has memorised the
wrong label, and ✗ that the output is not the label. Where room is short, each value is a small bar.

Leave one out: for each example in turn, a new network trains on all the others, up to the step
shown, and is tested on that one. e counts the mistakes among the m examples tested so far. Tab to
this pane, and the arrows step through the examples.

Regions: the class that the network gives each input, deeper where it is sure. As it overfits, it
crosses the true boundary to reach the flipped examples. On a plane, each hidden unit's response is
drawn too.

Network: each line is a weight, denser as it grows. L2 thins them all, and L1 (press P) removes
some. The up and down arrows choose the example that passes through, and u the unit that is opened.

Confidence: overfitting shows first as overconfidence. The held-out loss climbs while the error
barely moves, and the reliability curve sags below the diagonal, where stated chances come true.
"""


def title(run: Run) -> Line:
    return problem_title(run.settings.data, run.sample.train, run.sample.world)


def sentence(scene: Scene[Run], arrows: bool = True) -> Line:
    run, frame = scene.run, scene.at["step"]
    if run.networks[frame].diverged:
        return diverged_sentence(run.settings.rate)
    if not run.verdicts:
        return "Training this network, and then its rivals: other lambdas and other sizes."
    return verdict_sentence(run.verdicts[frame], run.settings, arrows)


def trace(scene: Scene[Run]) -> Picture:
    run, frame = scene.run, scene.at["step"]
    return trace_picture(scene, run.trace, run.sample.world, frame, f" at step {run.steps[frame]}")


def confidence(scene: Scene[Run]) -> Picture:
    return reliability_picture(scene, scene.run.reliability(scene.at["step"]))


CURVES = Pane(error_curves, cursor="step")
UNITS = Pane(unit_table, wants=columns_wanted, cursor="step")
TRACE = Pane(trace, cursor=HELD)
FIT, RESPONSES = Pane(regions, share=3, cursor="step"), Pane(responses, share=2, cursor="step")
BITS = Pane[Run](lambda scene: bits_map(scene, network_fit(scene)), cursor="step")
DIAGRAM = Pane(network.diagram, share=3, cursor="step", selects=network.EXAMPLE)
INSIDE = Pane(network.inside_unit, wants=lambda run: 31, cursor="step", selects=network.EXAMPLE)
GROWTH = Pane(network.growth, cursor="step")
LOSS, RELIABILITY = Pane(loss_curves, cursor="step"), Pane(confidence, cursor="step")

VIEW = View(
    title,
    sentence,
    [
        Page(
            "Errors",
            [Row([CURVES, UNITS], 14), Row([TRACE], 5)],
            large=[Row([CURVES, UNITS], 5), Row([TRACE, GROWTH], 2)],
        ),
        Page(
            "Regions",
            [Row([BITS])],
            large=[Row([BITS]), Row([CURVES])],
            when=lambda run: is_bits(run.sample.world),
        ),
        Page(
            "Regions",
            [Row([FIT, RESPONSES])],
            large=[Row([FIT, RESPONSES], 2), Row([CURVES])],
            when=lambda run: plain_inputs(run) == 2,
        ),
        Page(
            "Fit",
            [Row([FIT, replace(CURVES, share=3)])],
            when=lambda run: plain_inputs(run) == 1 and not run.sample.train.classes,
        ),
        Page(
            "Network",
            [Row([DIAGRAM, INSIDE])],
            large=[Row([DIAGRAM, INSIDE], 2), Row([GROWTH, CURVES])],
            sentence=network.sentence,
        ),
        Page(
            "Confidence",
            [Row([LOSS, RELIABILITY])],
            sentence=lambda scene: reliability_sentence(scene.run.reliability(scene.at["step"])),
            when=lambda run: bool(run.sample.train.classes),
        ),
        edit_page(
            network_fit, lambda run: run.sample.train, CURVES, partial(sentence, arrows=False)
        ),
    ],
    ABOUT + "\n" + EDITING,
    [
        step_cursor(lambda run: run.steps, seconds=3),
        trace_cursor(lambda run: run.trace),
        measure_cursor(),
        Cursor(network.EXAMPLE, lambda run: len(run.sample.train), lambda run, at: ""),
        Cursor(
            network.UNIT,
            lambda run: (run.settings.hidden or 1) * run.settings.layers,
            lambda run, at: f"unit {at + 1}",
            key="u",
            help="The hidden unit that is opened up on the Network page",
            page="Network",
        ),
        *CROSSHAIR,
    ],
)
