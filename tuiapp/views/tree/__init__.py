"""Decision trees."""

from dataclasses import replace
from functools import partial

import numpy as np

from engine.data.dataset import join
from engine.data.worlds import flipped
from engine.errors import counted
from engine.labs.common.edits import can_edit
from engine.labs.tree.snapshot import Run
from tuiapp.drawing.text import Line
from tuiapp.views.common.bits import bits_map, is_bits
from tuiapp.views.common.editing import CROSSHAIR, edit_page
from tuiapp.views.common.editing import HELP as EDITING
from tuiapp.views.common.plane import Fit, fit_picture, numeric_inputs
from tuiapp.views.common.prose import message
from tuiapp.views.common.trace import HELD, trace_cursor, trace_picture
from tuiapp.views.common.view import Action, Cursor, Page, Pane, Picture, Row, Scene, View
from tuiapp.views.common.words import VERDICTS, asked, error_figure, problem_title, verdict_sentence
from tuiapp.views.tree import examples, rules, shape
from tuiapp.views.tree.curves import error_curves
from tuiapp.views.tree.examples import EXAMPLE
from tuiapp.views.tree.outline import NODE, STEP, outline, places, tree_at
from tuiapp.views.tree.reasons import reasons

ABOUT = f"""
A tree grows one split at a time, the most informative first. Its training error keeps falling, but
the later splits fit noise, and its true error rises. Then it is pruned from the leaves up. Press l
to prune less and L to prune more: lambda 0 does not prune, and 1 is C4.5's usual confidence, 0.25.
Press d to limit its depth.

{VERDICTS}

Tree: each line is a branch, with the training examples that take it and, at a leaf, how many of
those it gets wrong. The up and down arrows select a node, and Enter collapses it. Once all has
played, the lower pane explains the selected node.

Gains: gain is the entropy, in bits, that a test removes. ID3 takes the highest. That favours tests
with many values, so C4.5 divides by the entropy of the branches themselves, and takes the highest
ratio among tests of at least average gain. Press i under each algorithm to see the difference: it
adds a column that names each row.

Pruning: pessimistic pruning expects more errors on new examples than a leaf made in training, and
relatively more the smaller the leaf. Reduced-error pruning sets a third of the training rows aside
and counts errors there. Log-loss pruning values a split for the chances that it changes, as a rare
class needs. The curve that runs back to the left is the true error while pruning or, on a file, the
held-out error.

On a file the tree uses every row, so the validation curve comes from other trees, ten unless the
file is large. Each is grown without one fold of the rows, and tested on that fold.

Rules: each leaf gives a rule. Post-pruning drops any condition that does not lower the rule's
expected error, and puts the most accurate rules first.

Examples: choose a row to see its path. Where its value is missing it takes every branch, in parts.
Below, a new tree is grown and pruned without each row in turn, and tested on that row.
Examples whose label the world flipped are marked !.

Regions: the class that the tree gives each input, at the step shown. Each test cuts along one
input, and an overfit tree cuts out small boxes around the flipped examples.
"""


def title(run: Run) -> Line:
    return problem_title(run.settings.data, run.sample.train, run.sample.world)


def sentence(scene: Scene[Run], arrows: bool = True) -> Line:
    run, now = scene.run, scene.run.curves.index(scene.at[STEP])
    if verdict := run.verdict(scene.at[STEP]):
        return verdict_sentence(verdict, run.settings, arrows)
    nodes, error = counted(run.curves.size[now], "node"), error_figure(run.curves.train[now], True)
    ending = (
        "Testing it on new rows…" if run.progress < 1 else "To judge it, press = and set folds."
    )
    return f"With {nodes} the training error is {error}, which says little about new rows. {ending}"


def regions_sentence(scene: Scene[Run]) -> Line:
    run, fit = scene.run, tree_fit(scene)
    if not (noisy := flipped(fit.world, fit.data)).any():
        return asked(
            "Where does the tree give each class?",
            "Each split cuts along one input, so each leaf is a box with one answer.",
        )
    learned = np.sum(fit.predict(fit.data.X[noisy]).argmax(1) == fit.data.y[noisy])
    true = run.curves.true[run.curves.index(scene.at[STEP])]
    return asked(
        "Has it learned the noise?",
        f"It repeats {learned:,} of the {counted(noisy.sum(), 'flipped label')}. ",
        f"Its true error is {error_figure(true, True)}, where the world's own rule gets ",
        f"{error_figure(fit.world.floor if fit.world else 0, True)}.",
    )


def step_label(run: Run, step: int) -> str:
    splits, cuts = len(run.history.splits), len(run.history.cuts)
    if step == run.history.last:
        return f"cut from {len(run.history.order)} nodes" if cuts else "fully grown"
    return f"split {step} of {splits}" if step <= splits else f"cut {step - splits} of {cuts}"


def trace(scene: Scene[Run]) -> Picture:
    if scene.run.settings.folds is None:
        return message(scene, "Leave one out", "Not run. Press = and set folds.")
    how = ", by the rules" if scene.run.settings.rules else ""
    return trace_picture(scene, scene.run.trace, scene.run.sample.world, when=how)


def tree_fit(scene: Scene[Run]) -> Fit:
    sample, tree = scene.run.sample, tree_at(scene.run.history, scene.at[STEP])
    extent = join([sample.train, sample.validation])
    return Fit(sample.train, tree.answer, extent, sample.world, "tree")


def regions(scene: Scene[Run]) -> Picture:
    draw = bits_map if is_bits(scene.run.sample.world) else fit_picture
    return draw(scene, tree_fit(scene))


def has_map(run: Run) -> bool:
    return is_bits(run.sample.world) and not run.settings.identifier


def has_plane(run: Run) -> bool:
    inputs = numeric_inputs(run.sample.train)
    return inputs == 2 or (inputs == 1 and run.sample.train.outputs == 2)


TREE = Pane(outline, share=9, cursor=STEP, selects=NODE, places=places)
CURVES, REASONS = Pane(error_curves, share=11, cursor=STEP), Pane(reasons, cursor=STEP)
REGIONS, SHAPE = Pane(regions, share=14, cursor=STEP), Pane(shape.growing, share=14, cursor=STEP)
LEAF_RULES, RULE_LIST = Pane(rules.leaf_rules), Pane(rules.rule_list)
EXAMPLES, PATH = Pane(examples.examples, share=4, selects=EXAMPLE), Pane(examples.path, share=5)
TRACE = Pane(trace, cursor=HELD)

VIEW = View(
    title,
    sentence,
    [
        Page(
            "Tree",
            [Row([TREE, CURVES], 12), Row([REASONS], 7)],
            large=[Row([TREE, CURVES], 17), Row([SHAPE], 14), Row([REASONS, TRACE], 10)],
        ),
        Page(
            "Rules",
            [Row([LEAF_RULES]), Row([RULE_LIST])],
            large=[Row([LEAF_RULES, RULE_LIST], 13), Row([Pane(shape.final)], 27)],
            sentence=rules.sentence,
        ),
        Page(
            "Examples",
            [Row([EXAMPLES, PATH], 12), Row([TRACE], 7)],
            large=[
                Row([EXAMPLES, Pane(shape.with_path, share=10)], 3),
                Row([PATH, replace(TRACE, share=6)]),
            ],
            sentence=examples.sentence,
        ),
        Page(
            "Regions",
            [Row([REGIONS])],
            large=[Row([REGIONS], 27), Row([SHAPE, CURVES], 13)],
            sentence=regions_sentence,
            when=has_map,
        ),
        Page(
            "Regions",
            [Row([REGIONS, CURVES])],
            large=[Row([replace(REGIONS, share=8), CURVES], 2), Row([SHAPE])],
            sentence=regions_sentence,
            when=has_plane,
        ),
        replace(
            edit_page(
                tree_fit, lambda run: run.sample.train, CURVES, partial(sentence, arrows=False)
            ),
            when=lambda run: has_plane(run) and can_edit(run.sample.train),
        ),
    ],
    ABOUT + "\n" + EDITING,
    [
        Cursor(STEP, count=lambda run: run.history.last + 1, label=step_label, seconds=8),
        Cursor(NODE, count=lambda run: len(run.history.order), label=lambda run, at: ""),
        Cursor(EXAMPLE, count=lambda run: len(run.sample.train), label=lambda run, at: ""),
        trace_cursor(lambda run: run.trace),
        *CROSSHAIR,
    ],
    [
        Action(
            "i",
            "identifier",
            "Add or remove a column that names each row",
            lambda scene: {"identifier": not scene.run.settings.identifier},
        )
    ],
)
