"""The tree as an outline, whose nodes can be collapsed."""

from collections.abc import Collection
from functools import lru_cache
from typing import NamedTuple

from engine.data.dataset import Dataset
from engine.errors import counted
from engine.labs.tree.history import History
from engine.labs.tree.snapshot import Run
from engine.models.tree.flat_trees import FlatTrees, mistakes
from engine.models.tree.rules import Condition, branches
from tuiapp.drawing.inks import class_ink
from tuiapp.drawing.text import Lazy, Line, Span, apart, crop, inked, measure
from tuiapp.views.common.clicks import by_line
from tuiapp.views.common.view import Picture, Scene

STEP, NODE = "step", "node"
GUIDES = 64  # levels of indentation that are remembered
TALLIES = Span("examples wrong", "faint")
NO_CASES = 0.05  # a weight that `cases` writes as 0


class Entry(NamedTuple):
    node: int
    condition: Condition | None  # from the parent
    depth: int
    guides: str


@lru_cache(maxsize=4)
def tree_at(history: History, step: int) -> FlatTrees:
    return history.tree_at(step)


@lru_cache(maxsize=4)
def entries(tree: FlatTrees, collapsed: frozenset[int] = frozenset()) -> list[Entry]:
    listed, stack = [], [Entry(0, None, 0, "")]
    while stack:
        listed.append(entry := stack.pop())
        if entry.node not in collapsed:
            stem = entry.guides[-2 * GUIDES :].replace("├", "│").replace("└", " ")
            stack += [
                Entry(child, condition, entry.depth + 1, stem + ("├ " if i else "└ "))
                for i, (child, condition) in enumerate(reversed(list(branches(tree, entry.node))))
            ]
    return listed


def cases(weight: float) -> str:
    return f"{weight:,.1f}".removesuffix(".0")


def label(data: Dataset, index: int) -> Span:
    return Span(data.classes[index], f"{class_ink(index)} bold")


def shown(scene: Scene[Run]) -> tuple[FlatTrees, list[Entry]]:
    history = scene.run.history
    tree = tree_at(history, scene.at[STEP])
    return tree, entries(tree, frozenset(history.order[list(scene.marks)].tolist()))


def places(scene: Scene[Run]) -> list[int]:
    """The node cursor counts through the grown tree; these are the places now in sight."""
    place = scene.run.history.places
    return [place[entry.node] for entry in shown(scene)[1]]


def line_of(scene: Scene[Run], place: int) -> int:
    """The line of a node or, if it is hidden, of the nearest one above."""
    return sum(each <= place for each in places(scene)) - 1


def changed_node(scene: Scene[Run]) -> int | None:
    cut = scene.run.history.cut_at(scene.at[STEP])
    return cut.node if cut else scene.run.history.split_at(scene.at[STEP])


def outline(scene: Scene[Run]) -> Picture:
    run, (tree, listed), changed = scene.run, shown(scene), changed_node(scene)
    selected = line_of(scene, scene.at[NODE])
    active = None if changed is None else line_of(scene, run.history.places[changed])
    collapsed, labels = run.history.order[list(scene.marks)], labels_of(tree)

    def draw(at: int) -> Line:
        line = branch_line(run, tree, labels, listed[at], scene.width - 2, collapsed)
        chosen = at == selected and (selected > 0 or active is None)
        mark = Span("▶" if at == active else " ", "accent")
        return [mark, inked(line, "selected") if chosen else line]

    nodes = entries(tree)
    leaves = sum(not tree.width[entry.node] for entry in nodes)
    below = int(tree.width[listed[active].node]) if active is not None else 0
    return Picture(
        [
            f"{run.settings.algorithm.upper()}: ",
            f"{counted(len(nodes), 'node')}, {counted(leaves, 'leaf', 'leaves')}",
        ],
        Lazy(len(listed), draw),
        [apart("", TALLIES, scene.width - 1)],
        legend=Span("↑↓ choose; enter hides" if scene.enter_is_free else "↑↓ choose", "faint"),
        follow=selected or (active and active + min(below, 2)) or 0,
        click=by_line(NODE, places(scene)),
    )


@lru_cache(maxsize=4)
def labels_of(tree: FlatTrees) -> list[int]:
    return tree.chances().argmax(1).tolist()


def branch_line(
    run: Run,
    tree: FlatTrees,
    labels: list[int],
    entry: Entry,
    width: int,
    collapsed: Collection[int] = (),
) -> Line:
    data, node, counts = run.sample.train, entry.node, tree.counts[entry.node]
    name = data.features[entry.condition.feature].name if entry.condition else "root"
    words: list[Line] = [
        name,
        run.thresholds.show(entry.condition)[len(name) :] if entry.condition else "",
    ]
    wrong = ""
    if not tree.width[node]:
        words += [Span(": ", "faint"), crop(label(data, labels[node]), 18)]
        wrong = cases(float(mistakes(counts)))
    elif node in collapsed:
        words.append(Span(" ▸ …", "accent bold"))
    tally = f"{cases(counts.sum())} {wrong:>5}"
    guides, most = entry.guides, 2 * (width // 5)
    if 2 * entry.depth > most:
        guides = f"{entry.depth}…".ljust(4) + guides[-max(most - 4, 2) :]
    # Where room is short the tally goes first, then the middle of the attribute's name.
    room = width - len(guides) - measure(words[1:])
    tally = f" {tally}" if room - len(tally) > min(measure(name), 12) else ""
    if (kept := max(room - len(tally), 5)) < measure(name):
        words[0] = [crop(name, kept // 2 + 1), name[-((kept - 1) // 2) :]]
    return apart([Span(guides, "ghost"), words], Span(tally, "faint"), width)
