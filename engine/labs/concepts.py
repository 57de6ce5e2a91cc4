"""The semantic network of McClelland and Rogers, which learns its own idea of what is alike.

An item passes through a representation layer, and the relation joins it at the hidden layer.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from engine.arrays import Floats, Ints, Mask
from engine.data.dataset import Dataset
from engine.data.facts import BUILT_IN, Facts, load_facts
from engine.errors import InputError
from engine.labs.common import knobs
from engine.labs.common.knob import Knob
from engine.labs.common.lab import DIVERGED, Lab, Snapshot
from engine.labs.common.source import Reading
from engine.labs.common.weight_options import describe_penalty
from engine.models.clustering import LINKAGES, Hierarchy, cluster
from engine.models.mlp import MLP, Network

YES = 0.5  # an output above this claims that the attribute holds
APART = 0.5  # two groups have parted once their centres are this far from each other
MILESTONES = (250, 750, 2500)
_FRAMES, _MOST_PAIRS = 100, 10
_LECTURE_PAIRS = ("plant/animal", "bird/fish", "robin/canary")
# Without a penalty, late details such as colour outgrow the kinds in six seeds of ten. A file gets
# none, because the same penalty would keep a network from learning a few facts at all.
_FOR_BUILT_IN, _FOR_A_FILE = {"lam": 0.015, "rate": 0.25}, {"lam": 0.0, "rate": 0.1}

QUERY = Knob("query", "The item and relation to ask about first, as in 'canary can'", str)
COMPARE = Knob("compare", "Pairs of items or attributes to follow: tree/flower", str, many=True)
LINKAGE = Knob("linkage", "How the distance between clusters is measured", str, words=LINKAGES)
REPRESENTATION = Knob("representation", "Units in the representation layer", int, low=1, high=32)


@dataclass(frozen=True)
class Settings(Reading):
    data: str = knobs.DATA.at(
        BUILT_IN, help="A file with an item, relation and attribute a row", built_in=(BUILT_IN,)
    )
    query: str | None = QUERY.at(None)
    compare: tuple[str, ...] = COMPARE.at(())
    lam: float | None = knobs.LAMBDA.at(None, stops=(0, 0.005, 0.015, 0.03, 0.05))
    seed: int = knobs.SEED.at(0, help="Picks the starting weights and the order of examples")
    representation: int = REPRESENTATION.at(8)
    hidden: int = knobs.HIDDEN.at(15, high=256, stops=(2, 4, 8, 15, 30, 60))
    steps: int = knobs.STEPS.at(2500, help="Epochs: passes over every item with every relation")
    rate: float | None = knobs.RATE.at(None)
    linkage: str = LINKAGE.at("average")


@dataclass(frozen=True, eq=False)
class Frame:
    """The network after an epoch."""

    network: Network
    representations: Floats  # (items, units)
    hierarchy: Hierarchy
    names: tuple[str | None, ...]  # for each join, an attribute that just its items have
    missed: int  # facts that the network denies
    invented: int  # claims of the network that are not facts

    @property
    def epoch(self) -> int:
        return self.network.step


@dataclass(frozen=True, eq=False)
class Contrast:
    """The distance between the centres of two groups of items, at each frame."""

    first: str
    second: str
    distances: Floats
    parted: int | None  # the first epoch at which it reaches APART


@dataclass(frozen=True, eq=False, kw_only=True)
class Run(Snapshot):
    settings: Settings
    facts: Facts
    asked: int  # the query, among the questions
    frames: tuple[Frame, ...]
    milestones: tuple[int, ...]  # the epochs to show side by side
    contrasts: tuple[Contrast, ...]

    @property
    def epochs(self) -> list[int]:
        return [frame.epoch for frame in self.frames]

    @property
    def lambda_meaning(self) -> str:
        return describe_penalty()

    @cached_property
    def questions(self) -> list[str]:
        return _questions(self.facts)

    @property
    def truths(self) -> Mask:
        """(questions, attributes)"""
        return self.facts.holds.reshape(-1, len(self.facts.attributes))

    def outputs(self, frame: Frame) -> Floats:
        """(questions, attributes)"""
        return frame.network.predict(self.facts.dataset())

    def results(self) -> dict[str, Any]:
        facts, last = self.facts, self.frames[-1]
        outputs, truths = self.outputs(last)[self.asked], self.truths[self.asked]
        answers = zip(facts.attributes, outputs, truths, strict=True)
        return {
            "items": facts.items,
            "relations": facts.relations,
            "facts": facts.holds.sum(),
            "missed": last.missed,
            "invented": last.invented,
            "snapshots": [self._show(f) for f in self.frames if f.epoch in self.milestones],
            "parted": {f"{c.first}/{c.second}": c.parted for c in self.contrasts},
            "curves": self.table(),
            "answers": [
                {"attribute": attribute, "output": output, "fact": fact}
                for attribute, output, fact in sorted(answers, key=lambda answer: -answer[1])
            ],
        }

    def table(self) -> dict[str, Any]:
        counts = ("epoch", "missed", "invented")
        return {name: [getattr(frame, name) for frame in self.frames] for name in counts} | {
            f"{c.first}/{c.second}": c.distances for c in self.contrasts
        }

    def _show(self, frame: Frame) -> dict[str, Any]:
        items, tree = self.facts.items, frame.hierarchy
        joins = zip(tree.members()[len(items) :], tree.heights, frame.names, strict=True)
        return {
            "epoch": frame.epoch,
            "activations": dict(zip(items, frame.representations, strict=True)),
            "clusters": [
                {"items": [items[i] for i in members], "distance": height, "name": name}
                for members, height, name in joins
            ],
        }


Side = tuple[str, Ints]  # a name, and the items that it stands for


def run(settings: Settings) -> Iterator[Run]:
    facts = load_facts(settings.data, settings.hints)
    asked = int(np.ravel_multi_index(_question(facts, settings.query), facts.holds.shape[:2]))
    usual = _FOR_BUILT_IN if settings.data.casefold() == BUILT_IN else _FOR_A_FILE
    left_open = {name: value for name, value in usual.items() if getattr(settings, name) is None}
    settings = settings.changed(left_open | {"query": _questions(facts)[asked]})
    pairs, data = _named_pairs(facts, settings.compare), facts.dataset()
    milestones = (*(epoch for epoch in MILESTONES if epoch < settings.steps), settings.steps)
    net = _network(settings, facts, milestones)
    frames = []
    for network in net.train(data):
        frames.append(_frame(network, facts, data, settings.linkage))
        sides = pairs or _found_pairs(facts, frames[-1].hierarchy)
        yield Run(
            settings=settings,
            progress=network.step / net.steps,
            notes=(DIVERGED,) if network.diverged else (),
            facts=facts,
            asked=asked,
            frames=tuple(frames),
            milestones=milestones,
            contrasts=tuple(_contrast(frames, *pair) for pair in sides),
        )


def _network(settings: Settings, facts: Facts, milestones: tuple[int, ...]) -> MLP:
    assert settings.rate and settings.lam is not None
    evenly = np.linspace(0, settings.steps, _FRAMES + 1).round().astype(int).tolist()
    return MLP(
        hidden=(settings.representation, settings.hidden),
        late_inputs=len(facts.relations),
        activation="sigmoid",
        loss="squared",
        steps=settings.steps,
        rate=settings.rate,
        lam=settings.lam,
        momentum=0,
        batch=1,
        init=0.1,
        scale=False,
        seed=settings.seed,
        record=(*evenly, *milestones),
    )


def _questions(facts: Facts) -> list[str]:
    return [f"{item} {relation}" for item in facts.items for relation in facts.relations]


def _question(facts: Facts, query: str | None) -> tuple[int, int]:
    if query:
        return facts.question(query)
    if "canary" in facts.items and "can" in facts.relations:
        return facts.question("canary can")
    return 0, 0


def _frame(network: Network, facts: Facts, data: Dataset, linkage: str) -> Frame:
    representations = network.activations(data)[0][:: len(facts.relations)].astype(float)
    hierarchy = cluster(representations, linkage)
    claims = network.predict(data).reshape(facts.holds.shape) > YES
    return Frame(
        network,
        representations,
        hierarchy,
        names=tuple(map(facts.name_of, hierarchy.members()[len(facts.items) :])),
        missed=int((facts.holds & ~claims).sum()),
        invented=int((claims & ~facts.holds).sum()),
    )


def _named_pairs(facts: Facts, compare: tuple[str, ...]) -> list[tuple[Side, Side]]:
    """The pairs asked for; or else the lecture's, if these facts have them."""

    def sides(pair: str) -> tuple[Side, Side]:
        first, slash, second = (part.strip() for part in pair.partition("/"))
        if not slash:
            raise InputError(f"--compare takes pairs such as tree/flower, not {pair!r}.")
        return (first, facts.members(first)), (second, facts.members(second))

    if len(compare) > _MOST_PAIRS:
        raise InputError(f"--compare takes up to {_MOST_PAIRS} pairs, not {len(compare)}.")
    names = {name for pair in _LECTURE_PAIRS for name in pair.split("/")}
    usual = _LECTURE_PAIRS if names <= {*facts.items, *facts.attributes} else ()
    return [sides(pair) for pair in compare or usual]


def _found_pairs(facts: Facts, hierarchy: Hierarchy) -> list[tuple[Side, Side]]:
    """The network's own widest division, a middling one and its finest."""
    members, last = hierarchy.members(), len(hierarchy.joins) - 1

    def side(items: list[int]) -> Side:
        name = facts.name_of(items) or f"{facts.items[items[0]]} +{len(items) - 1}"
        return name, np.array(items)

    joins = hierarchy.joins[list(dict.fromkeys([last, max(last - 1, 0), 0]))]
    return [(side(members[first]), side(members[second])) for first, second in joins]


def _contrast(frames: list[Frame], first: Side, second: Side) -> Contrast:
    history = np.array([frame.representations for frame in frames])
    gaps = np.linalg.norm(history[:, first[1]].mean(1) - history[:, second[1]].mean(1), axis=1)
    parted = next((f.epoch for f, gap in zip(frames, gaps, strict=True) if gap >= APART), None)
    return Contrast(first[0], second[0], gaps, parted)


LAB = Lab("concepts", Settings(), run)
