"""The tree as an outline that folds, and the path that one example takes through it."""

from collections.abc import Collection
from functools import lru_cache
from typing import NamedTuple

from engine.data.dataset import Dataset
from engine.labs.tree.history import History
from engine.labs.tree.snapshot import Run
from engine.models.tree.forest import Forest
from engine.models.tree.rules import Condition, branches
from tuiapp.drawing.inks import class_ink
from tuiapp.drawing.text import Lazy, Line, Span, apart, crop, fit, inked, measure, paragraphs
from tuiapp.views.common.view import Picture, Scene
from tuiapp.views.common.words import example, tick

STEP, NODE, EXAMPLE = "step", "node", "example"
_GUIDES = 64  # levels of indentation that are remembered


class Entry(NamedTuple):
    node: int
    way: Condition | None  # from the parent
    depth: int
    guides: str


@lru_cache(maxsize=4)
def tree_at(history: History, step: int) -> Forest:
    return history.tree_at(step)


@lru_cache(maxsize=4)
def entries(forest: Forest, folded: frozenset[int] = frozenset()) -> list[Entry]:
    listed, stack = [], [Entry(0, None, 0, "")]
    while stack:
        listed.append(entry := stack.pop())
        if entry.node not in folded:
            stem = entry.guides[-2 * _GUIDES :].replace("├", "│").replace("└", " ")
            stack += [
                Entry(child, way, entry.depth + 1, stem + ("├ " if i else "└ "))
                for i, (child, way) in enumerate(reversed(list(branches(forest, entry.node))))
            ]
    return listed


def cases(weight: float) -> str:
    return f"{weight:,.1f}".removesuffix(".0")


def plural(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def label(data: Dataset, index: int) -> Span:
    return Span(data.classes[index], f"{class_ink(index)} bold")


def shown(scene: Scene[Run]) -> tuple[Forest, list[Entry]]:
    history = scene.run.history
    forest = tree_at(history, scene.at[STEP])
    return forest, entries(forest, frozenset(history.order[list(scene.marks)].tolist()))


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
    run, (forest, listed), changed = scene.run, shown(scene), changed_node(scene)
    selected = line_of(scene, scene.at[NODE])
    active = None if changed is None else line_of(scene, run.history.places[changed])
    folded, labels = run.history.order[list(scene.marks)], _labels(forest)

    def draw(at: int) -> Line:
        line = _line(run.sample.train, forest, labels, listed[at], scene.width - 2, folded)
        chosen = at == selected and (selected or active is None)
        return [Span("▶" if at == active else " ", "accent"), inked(line, "selected" * chosen)]

    nodes = entries(forest)
    leaves = sum(not forest.width[entry.node] for entry in nodes)
    below = int(forest.width[listed[active].node]) if active is not None else 0
    return Picture(
        f"{plural(len(nodes), 'node')}, {plural(leaves, 'leaf', 'leaves')}",
        Lazy(len(listed), draw),
        legend=Span("↑↓ enter folds · cases/wrong", "faint"),
        follow=selected or (active and active + min(below, 2)) or 0,
    )


@lru_cache(maxsize=4)
def _labels(forest: Forest) -> list[int]:
    return forest.chances().argmax(1).tolist()


def _line(
    data: Dataset,
    forest: Forest,
    labels: list[int],
    entry: Entry,
    width: int,
    folded: Collection[int] = (),
) -> Line:
    node, counts = entry.node, forest.counts[entry.node]
    words: list[Line] = [entry.way.show(data.features) if entry.way else "all rows"]
    tally = cases(counts.sum())
    if not forest.width[node]:
        words += [Span(": ", "faint"), crop(label(data, labels[node]), 18)]
        tally += f"/{cases(wrong)}" if (wrong := counts.sum() - counts.max()) >= 0.05 else ""
    elif node in folded:
        words.append(Span(" ▸ …", "accent bold"))
    # The words matter more than the indentation, and the class more than the test.
    room = width - len(tally) - 1
    guides, spare = entry.guides, max(room - measure(words), 8)
    if len(guides) > spare:
        guides = f"{entry.depth}…"
        guides += entry.guides[-max(spare - len(guides), 2) :]
    test = crop(words[0], room - len(guides) - measure(words[1:]))
    return apart([Span(guides, "ghost"), test, words[1:]], Span(tally, "faint"), width)


def examples(scene: Scene[Run]) -> Picture:
    run, data = scene.run, scene.run.sample.train
    digits = len(str(data.row_numbers.max() + 1))
    names = min(max(map(measure, data.classes)), 12)

    def draw(row: int) -> Line:
        number = Span(f" {data.row_numbers[row] + 1:>{digits}}  ", "faint")
        ending: Line = [
            " ",
            fit(label(data, data.y[row]), names),
            " ",
            tick(not run.wrong[row]),
            " ",
        ]
        line = apart([number, example(data, row)], ending, scene.width)
        return inked(line, "selected" * (row == scene.at[EXAMPLE]))

    room = max(scene.height, 1)
    rows = range(len(data))[scene.at[EXAMPLE] // room * room :][:room]
    title = f"Examples {rows[0] + 1:,} to {rows[-1] + 1:,} of {len(data):,}"
    hint = Span(f"{run.wrong.sum():,} wrong; ↑↓ choose", "faint")
    return Picture(title, [*map(draw, rows)], legend=hint)


def path(scene: Scene[Run]) -> Picture:
    run, data, row = scene.run, scene.run.sample.train, scene.at[EXAMPLE]
    passed, labels, lines = run.path(row), _labels(run.tree), list[Line]()
    for entry in (entry for entry in entries(run.tree) if entry.node in passed):
        corner = entry._replace(guides=("  " * entry.depth + "└ ")[2:][-2 * _GUIDES :])
        why = _why_here(data, row, entry.way, passed[entry.node])
        line = _line(data, run.tree, labels, corner, scene.width - 15)
        lines.append([" ", fit(Span(why, "accent"), 12), " ", line])
    answer = int(run.chances[row].argmax())
    ending: Line = [
        ["The tree says ", label(data, answer), f" ({run.chances[row, answer]:.2f});"],
        [" the label is ", label(data, data.y[row]), " ", tick(not run.wrong[row])],
    ]
    lines += ["", *([" ", line] for line in paragraphs([ending], scene.width - 2))]
    header = apart(f" {'its value':<13}branch", "cases/wrong ", scene.width)
    title = f"The path of row {data.row_numbers[row] + 1}"
    return Picture(title, lines, header=[inked(header, "faint")])


def _why_here(data: Dataset, row: int, way: Condition | None, weight: float) -> str:
    if way is None:
        return ""
    value = data.features[way.feature].show(data.X[row, way.feature])
    return value if weight > 0.9995 else f"{value} ({weight:.0%})"
