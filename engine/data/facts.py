"""Facts such as "canary can sing", and the examples that teach them to a network."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from engine.arrays import Ints, Mask
from engine.data.dataset import Dataset, Feature
from engine.data.loading import load_table
from engine.data.tables.hints import NO_HINTS, Hints
from engine.data.tables.table import Column, Table
from engine.data.tables.text import normalise
from engine.errors import InputError, suggest

BUILT_IN = "living-things"
PARTS = ("item", "relation", "attribute")
LIMITS = (64, 16, 500)

Fact = tuple[str, str, str]

# Rumelhart's domain, as McClelland and Rogers (2003) use it: each kind's parent and its own
# properties. A kind also has all the properties of its ancestors.
_KINDS = {
    "living thing": ("", "is living, can grow"),
    "plant": ("living thing", "has roots"),
    "animal": ("living thing", "can move, has skin"),
    "tree": ("plant", "is big, has bark, has branches"),
    "flower": ("plant", "is pretty, has leaves, has petals"),
    "bird": ("animal", "can fly, has wings, has feathers"),
    "fish": ("animal", "can swim, has gills, has scales"),
    "pine": ("tree", "is green"),
    "oak": ("tree", "has leaves"),
    "rose": ("flower", "is red"),
    "daisy": ("flower", "is yellow"),
    "robin": ("bird", "is red"),
    "canary": ("bird", "is yellow, can sing"),
    "sunfish": ("fish", "is yellow"),
    "salmon": ("fish", "is red"),
}


@dataclass(frozen=True, eq=False)
class Facts:
    items: tuple[str, ...]
    relations: tuple[str, ...]
    attributes: tuple[str, ...]
    holds: Mask  # (items, relations, attributes); what is not stated is false

    @classmethod
    def of(cls, facts: Iterable[Fact]) -> Self:
        """Names keep the order and the spelling in which they first appear."""
        names, codes = zip(*map(_coded, zip(*facts, strict=True)), strict=True)
        for part, distinct, most in zip(PARTS, names, LIMITS, strict=True):
            if len(distinct) > most:
                raise InputError(f"There are {len(distinct):,} {part}s: keep {most} or fewer.")
        if len(names[0]) < 2:
            raise InputError(f"Every fact is about {names[0][0]!r}. Add another item to compare.")
        holds = np.zeros(tuple(map(len, names)), bool)
        holds[codes] = True
        return cls(names[0], names[1], names[2], holds)

    def dataset(self) -> Dataset:
        """A row for each item with each relation: one input for each, and every attribute."""
        items, relations, _ = self.holds.shape
        X = np.hstack([np.eye(items).repeat(relations, 0), np.tile(np.eye(relations), (items, 1))])
        features = tuple(map(Feature, self.items + self.relations))
        y = self.holds.reshape(len(X), -1).astype(int)
        return Dataset(X, y, features, "multilabel", self.attributes, "attribute")

    def members(self, name: str) -> Ints:
        """The item of this name, or else all that have this attribute."""
        if normalise(name) in map(normalise, self.items):
            return np.flatnonzero([normalise(item) == normalise(name) for item in self.items])
        if normalise(name) in (attributes := list(map(normalise, self.attributes))):
            return np.flatnonzero(self.holds[:, :, attributes.index(normalise(name))].any(1))
        hint = suggest(name, self.items + self.attributes)
        raise InputError(f"{name!r} is neither an item nor an attribute. {hint}")

    def name_of(self, members: Sequence[int]) -> str | None:
        """The one item's name, or else the first attribute that just these items have."""
        if len(members) == 1:
            return self.items[members[0]]
        among = np.isin(np.arange(len(self.items)), members)
        exact = np.flatnonzero((among == self.holds.any(1).T).all(1))
        return self.attributes[exact[0]] if len(exact) else None

    def question(self, words: str) -> tuple[int, int]:
        """The item and the relation that words such as "canary can" ask about."""
        asked = {
            f"{item} {relation}": (i, r)
            for i, item in enumerate(self.items)
            for r, relation in enumerate(self.relations)
        }
        for question, place in asked.items():
            if normalise(question) == normalise(words.replace(",", " ").rstrip("?. ")):
                return place
        raise InputError(f"A query is an item, then a relation. {suggest(words, asked, most=4)}")


def load_facts(name: str, hints: Hints = NO_HINTS) -> Facts:
    """The built-in facts, or those of a table with an item, a relation and an attribute a row."""
    if name.casefold() == BUILT_IN:
        return Facts.of(_inherited())
    if name != "-" and not Path(os.path.expanduser(name)).exists():
        raise InputError(f"There is no file of facts {name!r}. {suggest(name, [BUILT_IN])}")
    return Facts.of(_stated(load_table(name, hints)))


def _coded(names: Iterable[str]) -> tuple[tuple[str, ...], list[int]]:
    first: dict[str, tuple[int, str]] = {}
    codes = [first.setdefault(normalise(name), (len(first), name))[0] for name in names]
    return tuple(name for _, name in first.values()), codes


def _inherited() -> Iterator[Fact]:
    parents = {parent for parent, _ in _KINDS.values()}
    for item in (kind for kind in _KINDS if kind not in parents):
        lineage = [item]
        while parent := _KINDS[lineage[0]][0]:
            lineage.insert(0, parent)
        for kind in lineage:
            yield item, "isa", kind
            for relation, attribute in map(str.split, _KINDS[kind][1].split(",")):
                yield item, relation, attribute


def _stated(table: Table) -> Iterator[Fact]:
    named = [column for part in PARTS if (column := table.find(part))]
    columns = named if len(named) == 3 else list(table.columns)
    if len(columns) != 3:
        raise InputError(
            f"A file of facts has three columns, item, relation and attribute, as in "
            f"'canary,can,sing'. This one has {len(columns)}."
        )
    for part, column in zip(PARTS, columns, strict=True):
        if column.missing.any():
            row = table.row_numbers[column.missing.argmax()] + 1
            raise InputError(f"Data row {row} has no {part}. Leave its line out with --skip.")
    item, relation, attribute = columns
    # A first line of words looks like a header, unless its words recur below it.
    if table.named and len(named) < 3 and any(map(_recurs, columns)):
        yield item.name, relation.name, attribute.name
    for i, r, a in zip(item.values, relation.values, attribute.values, strict=True):
        yield item.show(i), relation.show(r), attribute.show(a)


def _recurs(column: Column) -> bool:
    return normalise(column.name) in map(normalise, column.levels or ())
