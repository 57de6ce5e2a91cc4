"""Estimates beside the truth, and the lecture's five questions."""

from collections.abc import Callable

from engine.labs.estimate.snapshot import Run
from tuiapp.drawing.text import Line
from tuiapp.views.common.cursors import sample_cursor
from tuiapp.views.common.prose import message
from tuiapp.views.common.view import Page, Pane, Picture, Row, Scene, View
from tuiapp.views.common.words import data_title
from tuiapp.views.estimate import bias, questions

ABOUT = """
A built-in world has a known true error, so an estimate can be checked. This lab draws many samples,
and on each one trains the model, estimates its error in several ways, and subtracts the truth.

Bias is the mean miss ± its standard error; it is called clear beyond three of those. Spread is
the deviation of the misses: how far off you are on the one sample that you really have. "Covers" is
how often the estimate's 95% interval held the truth. The validation minimum is set against the true
error of the model that it chose.

Pages 2 to 6 are the lecture's five questions: when to stop, how to divide the rows, what doubling
the training set does, what doubling the validation set does, and which estimate is unbiased. The
linear model and the tree have no steps, so they get closer fits from a falling lambda instead.
"""


def title(run: Run) -> Line:
    settings = run.settings
    model = {"network": f"{settings.hidden} hidden units", "linear": f"degree {settings.degree}"}
    world = data_title(settings.data, run.world.population, run.world)
    return f"{world} · {model.get(settings.model, 'tree')}"


def _pane(draw: Callable[[Scene[Run], Run], Picture], share: int = 1) -> Pane[Run]:
    """A pane that draws the run as it stood at the cursor."""

    def drawn(scene: Scene[Run]) -> Picture:
        if not scene.run.done:
            return message(scene, "", "Training on the first samples…")
        return draw(scene, scene.run.first(scene.at["sample"] + 1))

    return Pane(drawn, share, cursor="sample")


_ANSWERS = {
    "estimators": bias.estimators_answer,
    "stopping": questions.stopping_answer,
    "split": questions.split_answer,
    "double-train": questions.double_train_answer,
    "double-validation": questions.double_validation_answer,
    "unbiased": bias.unbiased_answer,
}


def sentence(scene: Scene[Run]) -> Line:
    run = scene.run.first(scene.at["sample"] + 1)
    if run.done < 2:
        return "Drawing samples from the world, and training on each."
    return _ANSWERS[run.settings.view](run)


MISSES, SCATTER, COVERAGE = (
    _pane(bias.misses, 3),
    _pane(bias.against_truth, 2),
    _pane(bias.coverage, 2),
)
CURVES, RULES = _pane(questions.mean_curves), _pane(questions.rules)
COSTS, SPLITS = _pane(questions.split_costs), _pane(questions.split_table)
BOTH, CHANGES = [_pane(questions.before), _pane(questions.after)], [_pane(questions.changes)]

VIEW = View(
    title,
    sentence,
    [
        Page(
            "estimators",
            [Row([MISSES])],
            [Row([MISSES], 27), Row([SCATTER, COVERAGE], 16)],
            short="Bias",
        ),
        Page(
            "stopping",
            [Row([CURVES], 10), Row([RULES], 9)],
            [Row([CURVES], 7), Row([RULES], 2)],
            short="Stop",
        ),
        Page("split", [Row([COSTS], 13), Row([SPLITS], 6)], [Row([COSTS], 5), Row([SPLITS], 1)]),
        Page(
            "double-train",
            [Row(BOTH, 13), Row(CHANGES, 6)],
            [Row(BOTH, 5), Row(CHANGES, 1)],
            short="2×train",
        ),
        Page(
            "double-validation",
            [Row(BOTH, 12), Row(CHANGES, 7)],
            [Row(BOTH, 4), Row(CHANGES, 1)],
            short="2×validation",
        ),
        Page("unbiased", [Row([MISSES])], [Row([MISSES, SCATTER])], short="Test"),
    ],
    ABOUT,
    [sample_cursor(lambda run: run.done)],
    page_setting="view",
)
