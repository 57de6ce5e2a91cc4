"""Which rows each splitter trains on and tests, for drawing."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice

import numpy as np

from engine.arrays import Ints
from engine.data.dataset import Dataset
from engine.evaluation import splitters
from engine.evaluation.folds import count_splits, split_rows, times_or_groups
from engine.evaluation.splitters import Split

UNUSED, TRAIN, TEST = range(3)
_MOST_SPLITS, _MOST_ROWS = 20, 400


@dataclass(frozen=True, eq=False)
class Diagram:
    name: str
    roles: Ints  # (splits, rows): UNUSED, TRAIN or TEST; only the first splits, if there are many
    count: int
    key: str = ""  # a letter for each row: its class, group or time


def own_folds(data: Dataset, folds: int | str, seed: int) -> Diagram:
    """The folds of the search itself. Rows are put in order of time or group, and thinned."""
    side = times_or_groups(data)
    order = np.arange(len(data)) if side is None else side.argsort(kind="stable")
    shown = order[:: -(-len(data) // _MOST_ROWS)]
    roles = _roles(islice(split_rows(data, folds, seed), _MOST_SPLITS), len(data))[:, shown]
    name = "stratified by class" if data.classes and folds != "loo" else "shuffled"
    if side is not None:
        name = "by group" if data.time is None else "forward in time"
    plain_loo = folds == "loo" and side is None
    return Diagram("one row each" if plain_loo else name, roles, count_splits(data, folds, seed))


def gallery(seed: int) -> tuple[Diagram, ...]:
    """Every splitter, on 18 rows."""
    classes, groups, times = "aaaaaaaaaaaabbbbbb", "AAAABBBCCCCDDEEEFF", "111223334445566777"
    examples: list[tuple[str, splitters.Splitter, str]] = [
        ("Holdout", splitters.Holdout(1 / 3, seed=seed), ""),
        ("K-fold", splitters.KFold(3, seed=seed), ""),
        ("Repeated 2-fold", splitters.RepeatedKFold(2, 2, seed=seed), ""),
        ("Leave one out", splitters.LeaveOneOut(), ""),
        ("Stratified: class", splitters.StratifiedKFold(3, seed=seed), classes),
        ("Grouped: person", splitters.GroupKFold(3, seed=seed), groups),
        ("Forward: day", splitters.ForwardSplit(3), times),
    ]
    diagrams = []
    for name, splitter, key in examples:
        side = [*key] or None
        roles = _roles(splitter.split(classes, side, side), len(classes))
        diagrams.append(Diagram(name, roles, len(roles), key))
    outer, _ = next(splitters.KFold(4, shuffle=False).split(classes))
    inner = splitters.KFold(3, shuffle=False).split(outer)
    roles = _roles(((outer[train], outer[test]) for train, test in inner), len(classes))
    return (*diagrams, Diagram("Nested", roles, len(roles)))


def _roles(splits: Iterable[Split], rows: int) -> Ints:
    roles = []
    for train, test in splits:
        roles.append(np.full(rows, UNUSED, np.int8))
        roles[-1][train], roles[-1][test] = TRAIN, TEST
    return np.array(roles)
