"""The semantic network's representations, their tree, their distances and its answers."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from engine.arrays import Mask
from engine.errors import listed
from engine.labs.concepts import APART, YES, Frame, Run
from tuiapp.drawing.axis import Axis, ceiling
from tuiapp.drawing.bars import bar, sparkline, tenths
from tuiapp.drawing.chart import Chart, Rule, Series, chart, legend
from tuiapp.drawing.dendrogram import dendrogram
from tuiapp.drawing.inks import CLASS_MARKERS, class_ink
from tuiapp.drawing.text import Line, Span, fit, joined, measure, share
from tuiapp.views.common.clicks import along
from tuiapp.views.common.cursors import step_cursor
from tuiapp.views.common.view import Action, Click, Page, Pane, Picture, Row, Scene, View
from tuiapp.views.common.words import tick

ABOUT = """
The network learns facts such as "canary can sing". It is given an item and a relation, and must
switch on every attribute that completes them. The item passes through a small representation layer
before the relation joins it, so that layer must sum up all that is true of the item.

Nobody tells it what is alike. At first all items have the same representation. Then plants part
from animals, then birds from fish and trees from flowers, and last a robin from a canary: broad
distinctions come first because they explain the most facts. This is the model of McClelland and
Rogers, after Rumelhart.

The bars are each item's values in the representation layer, from 0 to 1. The tree joins the two
nearest clusters of items again and again; a branch is named after an attribute that just its items
have. Two groups count as parted once their centres are 0.5 apart. An output above 0.5 counts as a
yes. Use ← and → to move through training, and a, i and r to ask something else.
"""


def title(run: Run) -> Line:
    (items, relations, attributes), settings = run.facts.holds.shape, run.settings
    shape = f"{items}-{settings.representation}(+{relations})-{settings.hidden}-{attributes}"
    return f"{Path(settings.data).name} · {shape} network"


def sentence(scene: Scene[Run]) -> Line:
    run, now = scene.run, _now(scene)
    parted = sorted(
        (c.parted, f"{c.first} from {c.second}")
        for c in run.contrasts
        if c.parted is not None and c.parted <= now.epoch
    )
    if not parted:
        return (
            f"After {now.epoch:,} epochs it has parted none of the groups: they look alike to it."
        )
    order = ", then ".join(f"{names} at {epoch:,}" for epoch, names in parted[:3])
    facts = int(run.facts.holds.sum())
    known = f". It knows {facts - now.missed:,} of the {facts:,} facts."
    return [Span("Parted: ", "bold"), order.replace(" at ", " at epoch ", 1), known]


def tree_sentence(scene: Scene[Run]) -> Line:
    def named(frame: Frame) -> list[str]:
        return [name for name in reversed(frame.names[:-1]) if name]

    now, past = _now(scene), scene.run.frames[: scene.at["epoch"] + 1]
    tidiest = max(reversed(past), key=lambda frame: len(named(frame)))
    found = ", ".join(named(now)[:6]) or "none"
    drift = f" Learning each item's details has since blurred the tree of epoch {tidiest.epoch:,}."
    return [
        Span("Branches that match an attribute: ", "bold"),
        f"{found}.",
        "" if tidiest is now else drift,
    ]


def ask_sentence(scene: Scene[Run]) -> Line:
    run, outputs = scene.run, _now(scene).answers
    yes, true = outputs > YES, run.facts.holds[run.question]

    def names(which: Mask) -> str:
        return listed([run.facts.attributes[i] for i in np.argsort(-outputs) if which[i]], most=4)

    missed, invented = names(true & ~yes), names(yes & ~true)
    return [
        Span(f"Asked '{run.settings.query}': ", "bold"),
        f"the network answers {names(yes) or 'nothing'}.",
        f" It misses {missed}." if missed else "",
        f" It is wrong about {invented}." if invented else "",
        "" if missed or invented else " That is just what the facts say.",
    ]


def representations(scene: Scene[Run]) -> Picture:
    run, now, items = scene.run, _now(scene), scene.run.facts.items
    gutter, units = min(max(map(measure, items)), 12), run.settings.representation
    by_epoch = {frame.epoch: frame for frame in run.frames}
    epochs = run.milestones[-max(min((scene.width - gutter) // (max(units, 10) + 2) - 1, 3), 1) :]
    columns = [(f"epoch {epoch}", by_epoch.get(epoch)) for epoch in epochs]
    columns.append((f"now: {now.epoch}", now))
    room = (scene.width - gutter) // len(columns)
    pitch, rows = max((room - 1) // units, 1), min(max((scene.height - 1) // len(items), 1), 4)

    def bars(frame: Frame | None, item: int, row: int) -> Line:
        values = frame.representations[item] if frame else np.zeros(units)
        # The top of the last row stays clear, so that a full bar does not touch the item above.
        cells = sparkline(values * (rows - 0.25) - row).text
        if frame and scene.look.ascii and row == 0:  # ASCII has too few heights of bar
            cells = "".join(map(tenths, values))
        thick = "".join(cell.ljust(pitch, " " if scene.look.ascii else cell) for cell in cells)
        return fit([" ", Span(thick.rstrip(), class_ink(item))], room)

    lines: list[Line] = [
        [fit("" if row else name, gutter, ">"), [bars(frame, item, row) for _, frame in columns]]
        for item, name in enumerate(items)
        for row in reversed(range(rows))
    ]
    heads = [
        fit(Span(f" {name}", "bold" if "now" in name else "faint"), room) for name, _ in columns
    ]
    key = "each unit's value, " + ("in tenths" if scene.look.ascii else "as a bar from 0 to 1")
    return Picture("Representations", lines, [[" " * gutter, heads]], key)


def tree(scene: Scene[Run]) -> Picture:
    run, now = scene.run, _now(scene)
    far = ceiling(max(2, *(frame.hierarchy.heights[-1] for frame in run.frames)))
    leaves = [Span(name, class_ink(i)) for i, name in enumerate(run.facts.items)]
    lines = dendrogram(scene, now.hierarchy, leaves, now.names, far)
    return Picture("Clusters", lines, legend=f"{run.settings.linkage} linkage")


def distances(scene: Scene[Run]) -> Picture:
    run, epochs = scene.run, _epochs(scene)
    series = [
        Series(epochs, c.distances[: len(epochs)], class_ink(i), f"{c.first}/{c.second}", marker)
        for i, (c, marker) in enumerate(zip(run.contrasts, CLASS_MARKERS, strict=False))
    ]
    y = Axis("distance", 0, ceiling(max(2, *(c.distances.max() for c in run.contrasts))))
    key = legend(series)
    header = [] if measure(key) <= scene.width - 2 else [legend([each]) for each in series]
    room = replace(scene, height=scene.height - len(header))
    lines = chart(room, series, Axis("epoch", 0, run.settings.steps), y, [Rule("parted", y=APART)])
    return Picture("Distances", lines, header, "" if header else key, click=_to_epoch(scene, lines))


def answers(scene: Scene[Run]) -> Picture:
    run, outputs = scene.run, _now(scene).answers
    names, true = run.facts.attributes, run.facts.holds[run.question]
    gutter = min(max(map(measure, names)), scene.width // 3)
    # Ties at two places keep the facts' own order, so that the list does not flicker.
    strongest = np.argsort(-outputs.round(2), kind="stable")
    spare = max(scene.height - true.sum(), 3)
    shown = [
        i
        for i, others in zip(strongest, (~true[strongest]).cumsum(), strict=True)
        if true[i] or others <= spare
    ]

    def line(i: int) -> Line:
        yes = outputs[i] > YES
        word = "right" if yes == true[i] else "false" if yes else "missed"
        judged: Line = [tick(yes == true[i]), f" {word}"] if yes or true[i] else ""
        strength = bar(outputs[i], scene.width - gutter - 14, "accent" if yes else "ghost")
        return joined([fit(names[i], gutter), share(outputs[i]), strength, judged], " ")

    return Picture(f"{run.settings.query} …", list(map(line, shown)), legend="above .50 is a yes")


def errors(scene: Scene[Run]) -> Picture:
    run, epochs = scene.run, _epochs(scene)
    frames = run.frames[: len(epochs)]
    series = [
        Series(epochs, [frame.missed for frame in frames], "train", "facts missed"),
        Series(epochs, [frame.invented for frame in frames], "bad", "false claims", "x"),
    ]
    y = Axis("count", 0, ceiling(run.facts.holds.sum()))
    lines = chart(scene, series, Axis("epoch", 0, run.settings.steps), y)
    return Picture("Errors", lines, legend=legend(series), click=_to_epoch(scene, lines))


def _to_epoch(scene: Scene[Run], lines: Chart) -> Click:
    return along(lines, "epoch", scene.run.epochs)


def _now(scene: Scene[Run]) -> Frame:
    return scene.run.frames[scene.at["epoch"]]


def _epochs(scene: Scene[Run]) -> list[int]:
    return scene.run.epochs[: scene.at["epoch"] + 1]


def _ask_next(scene: Scene[Run], items: int, relations: int) -> dict[str, str]:
    facts, (item, relation) = scene.run.facts, scene.run.question
    item, relation = (
        (item + items) % len(facts.items),
        (relation + relations) % len(facts.relations),
    )
    return {"query": f"{facts.items[item]} {facts.relations[relation]}"}


BARS, TREE, DISTANCES, ANSWERS, ERRORS = (
    Pane(draw, cursor="epoch") for draw in (representations, tree, distances, answers, errors)
)

VIEW = View(
    title,
    sentence,
    [
        Page("Bars", [Row([BARS])], large=[Row([BARS, TREE], 9), Row([DISTANCES, ANSWERS], 11)]),
        Page("Tree", [Row([TREE, DISTANCES])], sentence=tree_sentence),
        Page("Ask", [Row([ANSWERS, ERRORS])], sentence=ask_sentence),
    ],
    ABOUT,
    [step_cursor(lambda run: run.epochs, seconds=12, name="epoch")],
    [
        Action("(", "item", "Ask about the next item", lambda scene: _ask_next(scene, 1, 0)),
        Action(")", "relation", "Ask with the next relation", lambda scene: _ask_next(scene, 0, 1)),
    ],
)
