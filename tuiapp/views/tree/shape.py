"""The whole tree in one picture: a row for each depth, and each node as wide as its cases."""

from collections.abc import Collection

import numpy as np

from engine.arrays import Floats
from engine.labs.tree.snapshot import Run
from engine.models.tree.flat_trees import FlatTrees, mistakes
from tuiapp.drawing.canvas import Canvas
from tuiapp.drawing.inks import class_ink, tint
from tuiapp.drawing.text import Span, joined, measure, plain
from tuiapp.views.common.view import Picture, Scene
from tuiapp.views.tree.examples import EXAMPLE
from tuiapp.views.tree.outline import STEP, Entry, cases, changed_node, entries, labels_of, tree_at

_TALLEST = 5  # rows for one depth
_NAMED_CLASSES = 6


def growing(scene: Scene[Run]) -> Picture:
    return _picture(
        scene, tree_at(scene.run.history, scene.at[STEP]), [changed_node(scene)], "changed"
    )


def final(scene: Scene[Run]) -> Picture:
    return _picture(scene, scene.run.tree, [], "")


def with_path(scene: Scene[Run]) -> Picture:
    return _picture(
        scene, scene.run.tree, scene.run.path(scene.at[EXAMPLE]), "the chosen row's path"
    )


def _picture(
    scene: Scene[Run], tree: FlatTrees, marked: Collection[int | None], why: str
) -> Picture:
    """A leaf reaches down to the foot, so that the last row shows every answer."""
    listed, labels = entries(tree), labels_of(tree)
    levels = 1 + max(entry.depth for entry in listed)
    tall = min(max(scene.height / (levels + 1), 1), _TALLEST)
    canvas, (lefts, rights) = Canvas(scene.width, scene.height), _edges(tree, scene.width + 1)
    for entry in listed:
        node, top = entry.node, int(entry.depth * tall)
        left, is_leaf = int(lefts[node]), not tree.width[node]
        if (width := int(rights[node]) - left) < 1 or top >= scene.height:
            continue
        width = max(width - 1, 1)  # a gap parts it from its neighbour
        ink = "selected" if node in marked else tint(labels[node], strong=is_leaf)
        bottom = scene.height if is_leaf else int((entry.depth + 1) * tall)
        words = [each for each in _words(scene.run, tree, entry) if measure(each) <= width]
        for row in range(top, bottom):
            text = words[row - top] if row - top < len(words) else ""
            spare = width - measure(text)
            fill = "─" if row == top else " "
            line = fill * (spare // 2) + text + fill * (spare - spare // 2)
            canvas.put(left, row, line, f"{ink} {class_ink(labels[node])}" if is_leaf else ink)
    classes = scene.run.sample.train.classes[:_NAMED_CLASSES]
    key = joined(
        Span(f" says {name} ", f"{tint(i, True)} {class_ink(i)}") for i, name in enumerate(classes)
    )
    if any(node is not None for node in marked):
        key = joined([key, Span(f" {why} ", "selected")])
    title = "Each branch, as wide as its share of the examples"
    return Picture(title, canvas.lines(), legend=key)


def _edges(tree: FlatTrees, width: int) -> tuple[Floats, Floats]:
    """The columns at which each node starts and ends."""
    sizes, starts = tree.counts.sum(1), np.zeros(len(tree))
    for nodes in tree.levels():
        inner = nodes[tree.width[nodes] > 0]
        children, widths = tree.children(inner), tree.width[inner]
        before = sizes[children].cumsum() - sizes[children]
        starts[children] = before + (starts[inner] - before[widths.cumsum() - widths]).repeat(
            widths
        )
    return (starts / sizes[0] * width).round(), ((starts + sizes) / sizes[0] * width).round()


def _words(run: Run, tree: FlatTrees, entry: Entry) -> list[str]:
    counts = tree.counts[entry.node]
    test = plain(run.thresholds.show(entry.condition)) if entry.condition else "all"
    if tree.width[entry.node]:
        return [test, f"{cases(counts.sum())} examples"]
    answer = plain(run.sample.train.classes[labels_of(tree)[entry.node]])
    return [
        test,
        f"→ {answer}",
        f"{cases(counts.sum())} examples",
        f"{cases(float(mistakes(counts)))} wrong",
    ]
