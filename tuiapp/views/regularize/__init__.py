"""Linear, polynomial and logistic fits along lambda."""

from typing import Any

import numpy as np

from engine.evaluation.calibration import Reliability
from engine.labs.regularize.snapshot import Run
from tuiapp.drawing.text import Line, Span, number
from tuiapp.views.common.cursors import measure_cursor
from tuiapp.views.common.reliability import reliability_picture, reliability_sentence
from tuiapp.views.common.view import Action, Cursor, Page, Pane, Picture, Row, Scene, View
from tuiapp.views.common.words import data_title, verdict_sentence
from tuiapp.views.regularize import fit, meaning, paths

ABOUT = """
A flexible model fitted to few examples follows their noise. Press L: the penalty pulls the weights
in, the training error rises, and the true error falls. Go too far and the model underfits. Press j
to let the data choose lambda. The top line shows the objective's two terms.

Fit: the model over the data, and its errors at every lambda. "min" marks the lowest held-out error,
and "one-se" the largest lambda within one standard error of it. Every fold is imputed and
standardised on its own training rows. True error is measured against noisy labels, so it has a
floor.

Weights: each weight's path. L2 shrinks them all; L1 (press P) sets them exactly to the prior mean,
one after another. The table gives each weight as the penalty sees it, and as a coefficient in the
data's own units.

Bits: a penalty is a prior, and the best weights make the shortest message: first the weights, then
the targets given the weights. Each number is sent only as finely as it is known.

Confidence: as lambda falls, a classifier grows sure of itself long before its error rate moves. In
the reliability plot, points below the diagonal claim more than they deliver.

Choose: the rules that learn lambda, and the same objective in scikit-learn's and glmnet's terms.
"""


def title(run: Run) -> Line:
    return [
        data_title(run.settings.data, run.shown, run.world),
        Span(" · ", "faint"),
        f"loss {number(run.point.loss_term)} + penalty {number(run.point.penalty_term)}",
    ]


def sentence(scene: Scene[Run]) -> Line:
    if (verdict := scene.run.verdict) is None:
        return "Fitting this model's rivals: polynomials of other degrees."
    return verdict_sentence(verdict, scene.run.settings)


def weights_sentence(scene: Scene[Run]) -> Line:
    run, m = scene.run, scene.run.settings.prior_mean
    weights = run.weights
    largest, free = (number(np.abs(weights[at] - m).max()) for at in (run.at, 0))
    reach = f"the largest weight is {largest}" + (f" from {m:g}" if m else "")
    if not run.point.lam:
        return f"With no penalty {reach}. Press L and watch them shrink."
    at_rest = f"Exactly {m:g}: {np.sum(weights[run.at] == m):,} of {weights[0].size:,} weights"
    if run.settings.penalty == "l2":
        at_rest = f"L2 shrinks weights but never makes one exactly {m:g}"
    return f"{at_rest}. Now {reach}; with no penalty it was {free}."


def reliability(scene: Scene[Run]) -> Picture:
    return reliability_picture(scene, _held_out(scene.run))


def _held_out(run: Run) -> Reliability:
    assert run.point.confidence
    return run.point.confidence.held_out


def next_rule(scene: Scene[Run]) -> dict[str, Any]:
    return {"lam": scene.run.next_rule}


FIT, ERRORS = Pane(fit.the_fit), Pane(paths.errors)
PATHS, TABLE = Pane(paths.weight_paths, share=6), Pane(fit.coefficients, share=7)
BITS, PRIOR = Pane(paths.bits, share=3), Pane(meaning.prior, share=2)
RELIABILITY, CHANCES, CONFIDENCE = Pane(reliability), Pane(fit.chances), Pane(paths.confidence)
CHOICES, LIBRARIES = Pane(meaning.choices), Pane(meaning.other_libraries)

VIEW = View(
    title,
    sentence,
    [
        Page("Fit", [Row([FIT, ERRORS])], large=[Row([FIT, ERRORS], 4), Row([PATHS, TABLE], 3)]),
        Page("Weights", [Row([PATHS, TABLE])], sentence=weights_sentence),
        Page(
            "Bits",
            [Row([BITS, PRIOR])],
            large=[Row([BITS, ERRORS], 3), Row([PRIOR])],
            sentence=meaning.bits_sentence,
        ),
        Page(
            "Choose",
            [Row([CHOICES], 7), Row([LIBRARIES, ERRORS], 12)],
            large=[Row([ERRORS], 3), Row([CHOICES, LIBRARIES])],
        ),
        Page(
            "Confidence",
            [Row([RELIABILITY, CONFIDENCE], 11), Row([CHANCES], 8)],
            sentence=lambda scene: reliability_sentence(_held_out(scene.run)),
            when=lambda run: bool(run.shown.classes),
        ),
    ],
    ABOUT,
    [
        Cursor(
            "unit",
            count=lambda run: len(run.units),
            label=lambda run, at: f"class {run.units[at]}",
            key="u",
            help="Of many classes, the one whose weights are shown",
        ),
        measure_cursor(lambda run: bool(run.shown.classes)),
    ],
    [Action("j", "auto", "Learn lambda by the next rule: cv, one-se or evidence", next_rule)],
)
