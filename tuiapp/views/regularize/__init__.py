"""Linear, polynomial and logistic fits along lambda."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from engine.evaluation.calibration import Reliability
from engine.labs.regularize.snapshot import Run
from tuiapp.drawing.text import Line, Span, measure, number
from tuiapp.views.common.cursors import measure_cursor
from tuiapp.views.common.editing import CROSSHAIR, edit_page
from tuiapp.views.common.editing import HELP as EDITING
from tuiapp.views.common.reliability import reliability_picture, reliability_sentence
from tuiapp.views.common.view import Action, Cursor, Page, Pane, Picture, Row, Scene, View
from tuiapp.views.common.words import VERDICTS, problem_title, verdict_sentence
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

Bits: a penalty is a prior. By Bayes' rule, the likeliest weights make the shortest message: first
the weights, then the targets given the weights. Each number is sent only as finely as it is known.

Choose: the rules that learn lambda, and the same objective in scikit-learn's and glmnet's terms.
For classes the rules go by the loss, since with a rare class every lambda has the same error rate.

Confidence: as lambda falls, a classifier grows sure of itself long before its error rate moves. In
the reliability plot, points below the diagonal claim more than they deliver.
"""
_TITLE_ROOM = 64  # columns that the usual window has after the lab's name


def title(run: Run) -> Line:
    problem = problem_title(run.settings.data, run.shown, run.world)
    terms = f"loss {number(run.point.loss_term)} + penalty {number(run.point.penalty_term)}"
    whole: Line = [problem, Span(" · ", "faint"), terms]
    return whole if measure(whole) <= _TITLE_ROOM else problem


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
    if not run.point.lam:
        return f"With no penalty {reach}. Press L and watch them shrink."
    zeros = f"Exactly {m:g}: {np.sum(distances[run.at] == 0):,} of {distances[0].size:,} weights"
    if run.settings.penalty == "l2" and distances[run.at].all():
        zeros = f"L2 makes none exactly {m:g}; press P for L1"
    return f"Now {reach}, against {free} with no penalty. {zeros}."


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
CHOICES, LIBRARIES = Pane(choosing.choices), Pane(choosing.other_libraries, share=6)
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
            large=[Row([PATHS, FIT], 3), Row([replace(TABLE, share=6), PRIOR], 2)],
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
            [Row([CHOICES], 7), Row([LIBRARIES, RULES], 12)],
            large=[Row([replace(CHOICES, share=6), LIBRARIES], 2), Row([RULES, FIT], 7)],
        ),
        Page(
            "Confidence",
            [Row([RELIABILITY, CONFIDENCE])],
            large=[Row([RELIABILITY, CONFIDENCE], 3), Row([CHANCES, replace(ERRORS, share=1)], 2)],
            sentence=lambda scene: reliability_sentence(_held_out(scene.run)),
            when=lambda run: bool(run.shown.classes),
        ),
        edit_page(fit.model_fit, lambda run: run.shown, ERRORS),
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
