"""The semantic network's tree of items, their representations, and its answers."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from engine.arrays import Floats, Mask
from engine.errors import counted, listed
from engine.labs.concepts import APART, YES, Frame, Run
from engine.models.clustering import distances as all_distances
from tuiapp.drawing.axis import Axis
from tuiapp.drawing.bars import bar, sparkline, tenths
from tuiapp.drawing.chart import Rule, Series, chart, legend
from tuiapp.drawing.dendrogram import dendrogram
from tuiapp.drawing.inks import CLASS_MARKERS, class_ink
from tuiapp.drawing.text import Lazy, Line, Span, fit, joined, measure
from tuiapp.views.common.clicks import along, by_line
from tuiapp.views.common.cursors import step_cursor
from tuiapp.views.common.view import Cursor, Page, Pane, Picture, Row, Scene, View
from tuiapp.views.common.words import asked, tick

ABOUT = """
The network learns facts such as "canary can sing". It is given an item and a relation, and must
switch on every attribute that completes them. The item passes through a small representation layer
before the relation joins it, so that layer must sum up all that is true of the item.

Nobody tells it what is alike. At first all items have the same representation. Then plants part
from animals, then birds from fish and trees from flowers, and last a robin from a canary: broad
distinctions come first because they explain the most facts. This is the model of McClelland and
Rogers, after Rumelhart. A slight penalty keeps the details small. With lambda 0 (press l)
they can take over: a robin may end up beside a salmon, because both are red.

The tree joins the two nearest clusters of items again and again; a branch is named after an
attribute that just its items have. Two groups count as parted once their centres are 0.5 apart. The
bars are each item's values in the representation layer. An output above 0.5 counts as a yes. Use ←
and → to move through training, and on the last page ↑ and ↓ to ask something else.
"""
_MOST_NAMED = 4  # items, pairs or attributes in a sentence
_HEADROOM = 1.1
_ALIKE = "What does the network find alike?"


def tree_sentence(scene: Scene[Run]) -> Line:
    frame, items = _now(scene), scene.run.facts.items
    if _is_one_lump(frame):
        stuck = frame.epoch == scene.run.settings.steps and scene.run.settings.lam
        advice = " Press l for less penalty." if stuck else ""
        return asked(_ALIKE, f"All items still look alike: no two are {APART} apart.{advice}")
    members, names = frame.hierarchy.members(), (*items, *frame.names)
    first, second = (
        names[side] or listed([items[i] for i in members[side]], 2)
        for side in frame.hierarchy.joins[-1]
    )
    pairs = sorted(each for each in members[len(items) : -1] if len(each) == 2)
    paired = listed([f"{items[a]} with {items[b]}" for a, b in pairs], _MOST_NAMED)
    return asked(
        _ALIKE, f"It parts {first} from {second}", f", and pairs {paired}." if pairs else "."
    )


def bars_sentence(scene: Scene[Run]) -> Line:
    parted = sorted(
        (c.parted, f"{c.first}/{c.second} at {c.parted}")
        for c in scene.run.contrasts
        if c.parted is not None and c.parted <= _now(scene).epoch
    )
    steps = listed([each for _, each in parted], 3).replace(" at ", " parted at step ", 1)
    return asked(
        "How does it tell items apart?",
        "Similar items get similar bars. ",
        f"So far {steps}." if parted else "None of the groups on page 1 has parted yet.",
    )


def ask_sentence(scene: Scene[Run]) -> Line:
    run, at = scene.run, scene.at["question"]
    outputs, true = run.outputs(_now(scene))[at], run.truths[at]

    def names(which: Mask) -> str:
        return listed(_strongest(run, outputs, which), _MOST_NAMED)

    yes = outputs > YES
    missed, invented = names(true & ~yes), int((yes & ~true).sum())
    return asked(
        f"How does it complete '{run.questions[at]}'?",
        f"It answers {names(yes) or 'nothing'}.",
        f" It is wrong about {invented} of those." if invented else "",
        f" It misses {missed}." if missed else "",
        "" if missed or invented else " That is just what the facts say.",
    )


def tree(scene: Scene[Run]) -> Picture:
    run, now = scene.run, _now(scene)
    far = _HEADROOM * max(2 * APART, *(frame.hierarchy.heights[-1] for frame in run.frames))
    leaves = list(map(Span, run.facts.items, _inks(now)))
    return Picture("What it finds alike", dendrogram(scene, now.hierarchy, leaves, now.names, far))


def distances(scene: Scene[Run]) -> Picture:
    run, at = scene.run, scene.at["epoch"]
    series = [
        Series(
            run.epochs[: at + 1],
            c.distances[: at + 1],
            class_ink(i + 2),
            f"{c.first}/{c.second} {c.distances[at]:.2f}",
            marker,
        )
        for i, (c, marker) in enumerate(zip(run.contrasts, CLASS_MARKERS, strict=False))
    ]
    far = _HEADROOM * max(2 * APART, *(c.distances.max() for c in run.contrasts))
    key = legend(series)
    header = [] if measure(key) <= scene.width else [[" ", legend([each])] for each in series]
    room = replace(scene, height=scene.height - len(header or [key]))
    x, y = Axis("step", 0, run.settings.steps), Axis("distance apart", 0, far, tight=True)
    lines = chart(room, series, x, y, [Rule("parted", y=APART)])
    click = along(lines, "epoch", run.epochs)
    return Picture("When groups part", lines, header or [key], click=click)


def representations(scene: Scene[Run]) -> Picture:
    run, now, items = scene.run, _now(scene), scene.run.facts.items
    gutter, units = min(max(map(measure, items)), 12), run.settings.representation
    earlier = [frame for frame in run.frames[:-1] if frame.epoch in (0, *run.milestones)]
    count = max((scene.width - gutter) // (max(2 * units, 10) + 1) - 1, 0)
    columns = {f"step {frame.epoch}": frame for frame in earlier[max(len(earlier) - count, 0) :]}
    columns[f"now: {now.epoch}"] = now
    room = (scene.width - gutter) // len(columns)
    pitch, rows = max((room - 1) // units, 1), min(max((scene.height - 1) // len(items), 1), 5)

    def bars(frame: Frame, item: int, row: int) -> Line:
        values = frame.representations[item]
        # The top of the last row stays clear, so that a full bar does not touch the item above.
        cells = sparkline(values * (rows - 0.4) - row).text
        if scene.look.ascii and row == 0:  # ASCII has too few heights of bar
            cells = "".join(map(tenths, values))
        thick = 1 if scene.look.ascii else max(pitch - 1, 1)
        apart = "".join((cell * thick).ljust(pitch) for cell in cells)
        return fit([" ", Span(apart.rstrip(), _inks(frame)[item])], room)

    def line(at: int) -> Line:
        item, row = at // rows, rows - 1 - at % rows
        name = fit("" if row else items[item], gutter, ">")
        return [name, [bars(frame, item, row) for frame in columns.values()]]

    heads = [fit(Span(f" {name}", "bold" if "now" in name else "faint"), room) for name in columns]
    mark = "digit, in tenths," if scene.look.ascii else "bar"
    key = f"a {mark} for each of {units} units that feed the hidden layer"
    lines = Lazy(rows * len(items), line)
    return Picture("Items' codes", lines, [[" " * gutter, heads]], key)


def questions(scene: Scene[Run]) -> Picture:
    run, chosen = scene.run, scene.at["question"]
    outputs = run.outputs(_now(scene))
    right = ((outputs > YES) == run.truths).all(1)

    def line(at: int) -> Line:
        said = ", ".join(_strongest(run, outputs[at], outputs[at] > YES))
        question = Span(run.questions[at], "selected" if at == chosen else "bold")
        return fit(
            ["▸" if at == chosen else " ", tick(right[at]), " ", question, " ", said], scene.width
        )

    title, click = (
        f"{right.sum():,} of {len(right):,} answers right",
        by_line("question", range(len(right))),
    )
    return Picture(title, Lazy(len(right), line), legend="↑↓ ask", follow=chosen, click=click)


def answers(scene: Scene[Run]) -> Picture:
    run, chosen = scene.run, scene.at["question"]
    names, outputs, true = (
        run.facts.attributes,
        run.outputs(_now(scene))[chosen],
        run.truths[chosen],
    )
    gutter = min(max(map(measure, names)), scene.width // 3)
    # Ties at two places keep the facts' own order, so that the list does not flicker.
    strongest = np.argsort(-outputs.round(2), kind="stable")
    others = (~true[strongest]).cumsum()
    shown = strongest[true[strongest] | (others <= max(scene.height - true.sum(), 3))]

    def line(i: int) -> Line:
        yes = outputs[i] > YES
        word = "right" if yes == true[i] else "false" if yes else "missed"
        judged: Line = [tick(yes == true[i]), f" {word}"] if yes or true[i] else ""
        strength = bar(outputs[i], scene.width - gutter - 15, "accent" if yes else "ghost")
        return joined([fit(names[i], gutter), f"{outputs[i]:.2f}", strength, judged], " ")

    return Picture(f"{run.questions[chosen]} …", [*map(line, shown)], legend="above 0.5 is a yes")


def errors(scene: Scene[Run]) -> Picture:
    run, now, total = scene.run, _now(scene), int(scene.run.facts.holds.sum())
    frames = run.frames[: scene.at["epoch"] + 1]
    epochs, missed, invented = np.array([(f.epoch, f.missed, f.invented) for f in frames]).T
    series = [
        Series(epochs, missed, "train", f"{now.missed:,} of {total:,} facts missed"),
        Series(epochs, invented, "bad", counted(now.invented, "false claim"), "x"),
    ]
    x, y = Axis("step", 0, run.settings.steps), Axis("mistakes", 0, total, tight=True)
    lines = chart(scene, series, x, y)
    return Picture(
        "Mistakes", lines, legend=legend(series), click=along(lines, "epoch", run.epochs)
    )


def _now(scene: Scene[Run]) -> Frame:
    return scene.run.frames[scene.at["epoch"]]


def _is_one_lump(frame: Frame) -> bool:
    return bool(all_distances(frame.representations).max() < APART)


def _inks(frame: Frame) -> list[str]:
    """For each item, the side of the tree's widest division that it is on, once that is wide."""
    tree, count = frame.hierarchy, len(frame.representations)
    if tree.heights[-1] < APART:
        return ["faint"] * count
    first = tree.members()[tree.joins[-1, 0]]
    return [class_ink(0 if item in first else 1) for item in range(count)]


def _strongest(run: Run, outputs: Floats, which: Mask) -> list[str]:
    order = np.argsort(-outputs.round(2), kind="stable")
    return [run.facts.attributes[i] for i in order[which[order]]]


def _title(run: Run) -> Line:
    facts, items = counted(run.facts.holds.sum(), "fact"), counted(len(run.facts.items), "item")
    return f"{Path(run.settings.data).name}: {facts} about {items}"


BARS, TREE, DISTANCES, ERRORS = (
    Pane(draw, cursor="epoch") for draw in (representations, tree, distances, errors)
)
ASK = [Pane(draw, cursor="epoch", selects="question") for draw in (questions, answers)]

VIEW = View(
    _title,
    tree_sentence,
    [
        Page("Tree", [Row([TREE, DISTANCES])], [Row([TREE, DISTANCES], 21), Row([BARS], 19)]),
        Page("Bars", [Row([BARS])], sentence=bars_sentence),
        Page(
            "Ask",
            [Row(ASK, 10), Row([ERRORS], 9)],
            [Row(ASK, 26), Row([ERRORS], 14)],
            sentence=ask_sentence,
        ),
    ],
    ABOUT,
    [
        step_cursor(lambda run: run.epochs, seconds=12, name="epoch"),
        Cursor(
            "question",
            lambda run: len(run.questions),
            lambda run, at: run.questions[at],
            start=lambda run: run.asked,
        ),
    ],
)
