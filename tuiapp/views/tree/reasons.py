"""Why a step was taken: the table of gains behind a split, or the errors behind a cut."""

import math

from engine.errors import counted
from engine.labs.tree.history import Candidate, Cut
from engine.labs.tree.snapshot import Run
from engine.models.tree.flat_trees import FlatTrees, entropy, mistakes
from engine.models.tree.rules import Condition
from engine.models.tree.segments import EPSILON
from tuiapp.drawing.bars import bar
from tuiapp.drawing.table import table
from tuiapp.drawing.text import Line, Span, joined, number, paragraphs
from tuiapp.views.common.prose import inset
from tuiapp.views.common.view import Picture, Scene
from tuiapp.views.tree.outline import (
    NO_CASES,
    NODE,
    STEP,
    cases,
    entries,
    label,
    line_of,
    shown,
    tree_at,
)


def reasons(scene: Scene[Run]) -> Picture:
    """Of the step just taken or, between steps, of the selected node."""
    history, (tree, listed) = scene.run.history, shown(scene)
    if cut := history.cut_at(scene.at[STEP]):
        return _cut(scene, cut)
    node = history.split_at(scene.at[STEP])
    if node is None:
        node = listed[line_of(scene, scene.at[NODE])].node
    return _gains(scene, tree, node) if tree.width[node] else _leaf(scene, tree, node)


def _place(run: Run, tree: FlatTrees, node: int) -> str:
    condition = next(entry.condition for entry in entries(tree) if entry.node == node)
    return run.thresholds.show(condition) if condition else "the root"


def _mixture(tree: FlatTrees, node: int) -> Line:
    counts = tree.counts[node]
    return Span(f"{cases(counts.sum())} examples, entropy {entropy(counts):.3f}", "faint")


def _gains(scene: Scene[Run], tree: FlatTrees, node: int) -> Picture:
    run, data = scene.run, scene.run.sample.train
    candidates, c45 = run.history.candidates(tree, node), run.settings.algorithm == "c4.5"
    scores = [each.ratio if c45 else each.gain for each in candidates]
    chosen = Span("◀ highest " + ("gain ratio" if c45 else "gain"), "accent")
    rows: list[list[Line]] = [
        [
            Span(_test(run, each), "" if i else "bold"),
            f"{max(each.gain, 0):.4f}",
            f"{max(each.ratio, 0):.4f}",
            [
                bar(score / max(*scores, 1e-9), scene.width // 6, "faint" if i else "accent"),
                " ",
                "" if i else chosen,
            ]
            if each.eligible or not i
            else Span("ruled out: its gain is below average", "faint"),
        ]
        for i, (each, score) in enumerate(zip(candidates, scores, strict=True))
    ]
    names = ["attribute", "gain", "ratio", ""]
    head, *lines = inset(table(names, rows, scene.width - 1, "<>>"))
    if others := len(data.features) - len(candidates):
        why = (
            "too few examples, one value, or too little gain"
            if c45
            else "one value, or too little gain"
        )
        lines.append([" ", Span(f"{counted(others, 'other')}: {why}", "faint")])
    origin = run.history.origin(tree, node)
    title = f"Gains at {_place(run, tree, node)}"
    if origin != node:
        title += ", before it was raised"
    return Picture(title, lines, [head], _mixture(run.history.grown, origin))


def _test(run: Run, candidate: Candidate) -> str:
    if math.isnan(candidate.threshold):
        return run.sample.train.features[candidate.feature].name
    return run.thresholds.show(Condition(candidate.feature, "<=", candidate.threshold))


def _leaf(scene: Scene[Run], tree: FlatTrees, node: int) -> Picture:
    run, data, counts = scene.run, scene.run.sample.train, tree.counts[node]
    if run.history.grown.width[node]:
        why = "It was pruned." if scene.at[STEP] > len(run.history.splits) else "It will be split."
    elif counts.sum() < NO_CASES:
        why = "No training example comes here, so it answers as its parent would."
    elif mistakes(counts) < EPSILON:
        why = "Its examples are all of one class, so there is nothing to split."
    elif next(each.depth for each in entries(tree) if each.node == node) == run.history.limit:
        why = "The tree may grow no deeper. Press D."
    else:
        why = "No split is allowed here, or none gets more training examples right."
    mixture = joined(
        ([label(data, i), f": {cases(count)}"] for i, count in enumerate(counts) if count), "   "
    )
    title = f"The leaf at {_place(run, tree, node)}"
    return Picture(title, _text(scene, [why, mixture]), legend=_mixture(tree, node))


def _cut(scene: Scene[Run], cut: Cut) -> Picture:
    run, data = scene.run, scene.run.sample.train
    before, after = (tree_at(run.history, scene.at[STEP] - back) for back in (1, 0))
    saved = len(entries(before)) - len(entries(after))
    test = data.features[before.feature[cut.node]].name
    simpler = "as one leaf" if cut.raised < 0 else "with only its largest branch"
    if run.settings.pruning == "log-loss":
        measure = "Bits of log loss, with a charge for each leaf"
    elif run.confidence is None:
        charge = (float(run.settings.lam or 0) - 1) / 2
        measure = "Errors on the rows set aside"
        if charge:
            measure += f", {charge:+g} for each leaf"
    else:
        measure = f"Errors expected on new examples, at confidence {number(run.confidence, 2)}"
    most, width = max(cut.before, cut.after, 1e-9), scene.width // 4
    rows: list[list[Line]] = [
        [f"with the split on {test}", f"{cut.before:.2f}", bar(cut.before / most, width, "faint")],
        [Span(simpler, "bold"), f"{cut.after:.2f}", bar(cut.after / most, width, "accent")],
    ]
    ending = "no worse" if cut.after <= cut.before + EPSILON else "within 0.1"
    lines = [
        Span(f"{measure}:", "faint"),
        *table(["", "", ""], rows, scene.width - 2, "<>")[1:],
        f"The simpler tree is {ending}, so the split goes: {counted(saved, 'node')} fewer.",
    ]
    title = f"{'Cut' if cut.raised < 0 else 'Raise'} at {_place(run, before, cut.node)}"
    return Picture(title, _text(scene, lines), legend=_mixture(before, cut.node))


def _text(scene: Scene[Run], parts: list[Line]) -> list[Line]:
    return inset(paragraphs(parts, scene.width - 1))
