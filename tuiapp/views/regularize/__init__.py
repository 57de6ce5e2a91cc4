"""Linear, polynomial and logistic fits along lambda."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from engine.evaluation.calibration import Reliability
from engine.labs.regularize.snapshot import Run
from tuiapp.drawing.text import Line, number
from tuiapp.views.common.cursors import measure_cursor
from tuiapp.views.common.editing import CROSSHAIR, edit_page
from tuiapp.views.common.editing import HELP as EDITING
from tuiapp.views.common.reliability import reliability_picture, reliability_sentence
from tuiapp.views.common.view import Action, Cursor, Page, Pane, Picture, Row, Scene, View
from tuiapp.views.common.words import VERDICTS, asked, problem_title, verdict_sentence
from tuiapp.views.regularize import bayes, choosing, fit, paths

ABOUT = f"""
A flexible model fitted to few examples follows their noise. Press L: the penalty pulls the weights
in, the training error rises, and the true error falls. Go too far and the model underfits. Press d
for a lower degree, or j to let the data choose lambda.

{VERDICTS}

Fit: the model over the data, and its errors at every lambda. On a curve, the red area is how far
the model is from the truth. Validation is by cross-validation, and every fold is imputed and
standardised on its own training rows. From degree 2, inputs are also multiplied by each other.

Weights: each weight's path. L2 shrinks them all; L1 (press P) sets them exactly to the prior mean,
one after another. The table gives each weight as the penalty sees it, and as a coefficient in the
data's own units.

Bits: a penalty is a prior. By Bayes' rule, the likeliest weights describe the data in the fewest
bits: first the weights, then the errors that they leave. Each number is written only as
finely as it is known.

Choose: the rules that learn lambda. Cv takes the lowest validation loss, one-se the largest lambda
within one standard error of that, and evidence the one under which the data are likeliest.
For classes the rules go by the loss, since with a rare class every lambda has the same error rate.
Below the rules is the same fit in scikit-learn's and glmnet's terms.

Confidence: as lambda falls, a classifier grows sure of itself long before its error rate moves. In
the reliability plot, points below the diagonal claim more than they deliver.
"""


def title(run: Run) -> Line:
    return problem_title(run.settings.data, run.shown, run.world)


def sentence(scene: Scene[Run]) -> Line:
    if (verdict := scene.run.verdict) is None:
        return "Fitting this model's rivals: polynomials of other degrees."
    return verdict_sentence(verdict, scene.run.settings)


def weights_sentence(scene: Scene[Run]) -> Line:
    run, m = scene.run, scene.run.settings.prior_mean
    distances = np.abs(run.weights - m)
    largest, free = (number(distances[at].max()) for at in (run.at, 0))
    reach = (
        f"the furthest weight from {m:g} is {largest} away"
        if m
        else f"the largest weight is ±{largest}"
    )
    question = "What does lambda do to the weights?"
    if not run.point.lam:
        return asked(question, f"It pulls them in. With no penalty {reach}: press L and watch.")
    zeros = f"Exactly {m:g}: {np.sum(distances[run.at] == 0):,} of {distances[0].size:,} weights"
    if run.settings.penalty == "l2" and distances[run.at].all():
        zeros = f"L2 makes none exactly {m:g}; press P for L1"
    return asked(question, f"Now {reach}, against {free} with no penalty. {zeros}.")


def reliability(scene: Scene[Run]) -> Picture:
    return reliability_picture(scene, _held_out(scene.run))


def _held_out(run: Run) -> Reliability:
    assert run.point.confidence
    return run.point.confidence.held_out


def next_rule(scene: Scene[Run]) -> dict[str, Any]:
    return {"lam": scene.run.next_rule}


def _starts_with_loss(run: Run) -> int:
    """With a rare class the error rate is flat, and only the loss shows anything."""
    return 1 if run.verdict and run.verdict.measure == "Brier score" else 0


FIT, ERRORS = Pane(fit.the_fit, share=6), Pane(paths.errors, share=6)
PATHS, TABLE = Pane(paths.weight_paths, share=6), Pane(fit.coefficients, share=7)
BITS, BAYES, PRIOR = Pane(paths.bits, 6), Pane(bayes.bayes_rule, 6), Pane(bayes.prior, 6)
RELIABILITY, CHANCES, CONFIDENCE = Pane(reliability), Pane(fit.chances), Pane(paths.confidence)
CHOICES, LIBRARIES = Pane(choosing.choices), Pane(choosing.other_libraries)
RULES = Pane(partial(paths.errors, every_rule=True), share=6)

VIEW = View(
    title,
    sentence,
    [
        Page(
            "Fit",
            [Row([FIT, ERRORS])],
            large=[Row([FIT, ERRORS], 3), Row([PATHS, replace(TABLE, share=6)], 2)],
        ),
        Page(
            "Weights",
            [Row([PATHS, TABLE])],
            large=[Row([PATHS, FIT], 3), Row([replace(TABLE, share=6), ERRORS], 2)],
            sentence=weights_sentence,
        ),
        Page(
            "Bits",
            [Row([BITS, BAYES])],
            large=[Row([BITS, BAYES]), Row([PRIOR, ERRORS])],
            sentence=bayes.sentence,
        ),
        Page(
            "Choose",
            [Row([Pane(choosing.choices_above_code)], 7), Row([RULES], 12)],
            large=[Row([CHOICES, LIBRARIES], 11), Row([RULES, FIT], 29)],
            sentence=choosing.sentence,
        ),
        Page(
            "Confidence",
            [Row([RELIABILITY, CONFIDENCE])],
            large=[Row([RELIABILITY, CONFIDENCE], 3), Row([CHANCES, replace(ERRORS, share=1)], 2)],
            sentence=lambda scene: reliability_sentence(_held_out(scene.run)),
            when=lambda run: bool(run.shown.classes),
        ),
        edit_page(fit.model_fit, lambda run: run.shown, ERRORS, sentence),
    ],
    ABOUT + "\n" + EDITING,
    [
        Cursor(
            "unit",
            count=lambda run: len(run.units),
            label=lambda run, at: f"class {run.units[at]}",
            key="u",
            help="Of many classes, the one whose weights are shown",
        ),
        replace(measure_cursor(lambda run: bool(run.shown.classes)), start=_starts_with_loss),
        *CROSSHAIR,
    ],
    [Action("j", "auto", "Learn lambda by the next rule: cv, one-se or evidence", next_rule)],
)
