"""Estimates beside the truth, and the lecture's five questions."""

from collections.abc import Callable

from engine.labs.common.simulation import FEWEST_SAMPLES
from engine.labs.estimate.snapshot import Run
from tuiapp.drawing.text import Line
from tuiapp.views.common.cursors import sample_cursor
from tuiapp.views.common.prose import message
from tuiapp.views.common.view import Page, Pane, Picture, Row, Scene, View
from tuiapp.views.common.words import problem_title
from tuiapp.views.estimate import bias, doubling, questions

ABOUT = """
A built-in world has a known true error, so an estimate can be checked. This lab draws many samples,
and on each one trains the model, estimates its error in several ways, and subtracts the truth.

Each histogram counts the samples by how far the estimate missed. If the misses average more than
three standard errors from zero, the estimate is biased: optimistic if too low, and pessimistic if
too high. The typical miss is how far off you are on the one sample that you really have. The lowest
validation error is set against the true error of the model that it chose.

Pages 2 to 6 are the lecture's five questions: when to stop, how to divide the examples, what
doubling the training set or the validation set does, and which estimate is unbiased. The
linear model and the tree have no steps, so they get closer fits from a falling lambda instead.
"""


def _pane(draw: Callable[[Scene[Run], Run], Picture]) -> Pane[Run]:
    """A pane that draws the run as it stood at the cursor."""

    def drawn(scene: Scene[Run]) -> Picture:
        if not scene.run.done:
            return message(scene, "", "Training on the first samples…")
        return draw(scene, scene.run.first(scene.at["sample"] + 1))

    return Pane(drawn, cursor="sample")


_ANSWERS = {
    "estimators": bias.estimators_answer,
    "stopping": questions.stopping_answer,
    "split": questions.split_answer,
    "double-train": doubling.double_train_answer,
    "double-validation": doubling.double_validation_answer,
    "unbiased": bias.unbiased_answer,
}


def sentence(scene: Scene[Run]) -> Line:
    run = scene.run.first(scene.at["sample"] + 1)
    if run.done >= FEWEST_SAMPLES:
        return _ANSWERS[run.settings.view](run)
    return (
        f"Each sample is {run.settings.n} fresh examples to train on. "
        f"It takes {FEWEST_SAMPLES} samples or more to tell a bias from luck."
    )


MISSES, SCATTER, COVERAGE = map(_pane, (bias.misses, bias.against_truth, bias.coverage))
CURVES, SAMPLE, RULES = map(_pane, (questions.mean_curves, questions.one_sample, questions.rules))
COSTS = [_pane(questions.split_errors), _pane(questions.split_misses)]
SIZES = [_pane(doubling.training_errors), _pane(doubling.true_errors)]
NOISE = [_pane(doubling.before), _pane(doubling.after)]
SPLITS, CHANGES = [_pane(questions.split_table)], [_pane(doubling.changes)]
EVERY_SAMPLE = [Row([MISSES], 27), Row([SCATTER, COVERAGE], 13)]

VIEW = View(
    lambda run: problem_title(run.settings.data, run.world.population, run.world),
    sentence,
    [
        Page("estimators", [Row([MISSES])], EVERY_SAMPLE, short="Bias"),
        Page(
            "stopping",
            [Row([CURVES], 10), Row([RULES], 9)],
            [Row([CURVES, SAMPLE], 31), Row([RULES], 9)],
            short="Stop",
        ),
        Page("split", [Row(COSTS, 13), Row(SPLITS, 6)], [Row(COSTS, 34), Row(SPLITS, 6)]),
        Page(
            "double-train",
            [Row(SIZES, 13), Row(CHANGES, 6)],
            [Row(SIZES, 34), Row(CHANGES, 6)],
            short="2×train",
        ),
        Page(
            "double-validation",
            [Row(NOISE, 12), Row(CHANGES, 7)],
            [Row(NOISE, 33), Row(CHANGES, 7)],
            short="2×validation",
        ),
        Page("unbiased", [Row([MISSES])], EVERY_SAMPLE, short="Test"),
    ],
    ABOUT,
    [sample_cursor(lambda run: run.done)],
    page_setting="view",
)
