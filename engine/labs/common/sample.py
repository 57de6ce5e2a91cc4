"""Training and validation rows, drawn from a world or set apart in a file."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from engine.arrays import Ints
from engine.data.dataset import Dataset
from engine.data.loading import require_classes
from engine.data.worlds import World
from engine.errors import InputError
from engine.evaluation.folds import without_tested_groups
from engine.evaluation.ranking import sampling_order
from engine.labs.common import knobs
from engine.labs.common.source import WorldOrFile

WORLD_N, WORLD_VALIDATION = 60, 120  # few enough to overfit, and enough to see that it has
VALIDATION_SHARE = 0.25
MOST_HELD_OUT = 5000  # rows, which already know an error rate to within about a point
MOST_BY_DEFAULT = 20_000  # training rows of a file, unless --n asks for more


@dataclass(frozen=True, eq=False)
class Sample:
    train: Dataset
    validation: Dataset
    world: World | None
    notes: tuple[str, ...]
    stops: dict[str, tuple[int, ...]]  # for the knobs n and validation

    @property
    def chosen(self) -> dict[str, Any]:
        """The settings that were left to the data."""
        return {
            "n": len(self.train),
            "validation": len(self.validation),
            "noise": self.world and self.world.noise,
            "target": None if self.world else self.train.target,
            "task": self.train.task,
        }


def some_rows(data: Dataset, n: int | None, seed: int) -> Dataset:
    """A random n of a file's rows, in the file's order. A smaller n takes some of the same."""
    if n is None or n == len(data):
        return data
    if n > len(data):
        raise InputError(f"There are only {len(data):,} usable rows. Use a smaller --n, or none.")
    return data.take(np.sort(np.random.default_rng(seed).permutation(len(data))[:n]))


def n_stops(rows: int, stops: tuple[int, ...] = knobs.N.stops) -> tuple[int, ...]:
    """Where the key for n stops, when there are only so many rows."""
    return (*(stop for stop in stops if stop < rows), rows)


def draw_sample(
    source: WorldOrFile,
    n: int | None,
    validation: int | None,
    world_n: int = WORLD_N,
    most_rows: Callable[[Dataset], int] = lambda data: MOST_BY_DEFAULT,
) -> Sample:
    """The two sets never overlap, and a smaller training set is the start of a larger one."""
    if world := source.world():
        train = world.sample(n or world_n, source.seed)
        held_out = world.sample(validation or WORLD_VALIDATION, source.seed, stream=1)
        return Sample(train, held_out, world, (), {})
    data = require_classes(source.load())
    wanted = validation or min(round(len(data) * VALIDATION_SHARE), MOST_HELD_OUT)
    pool, held = _set_apart(data, wanted, source.seed)
    if len(pool) < max(n or 0, 2):
        given = " or ".join(f for f, size in (("--n", n), ("--validation", validation)) if size)
        remedy = f"a smaller {given}, or more rows" if given else "more rows"
        raise InputError(
            f"Of {len(data):,} usable rows, {len(held):,} are held out, which leaves "
            f"{len(pool):,} to train on. Use {remedy}."
        )
    notes, most = data.notes, most_rows(data)
    if n is None and len(pool) > most:
        notes += (f"Training on {most:,} of {len(pool):,} rows; --n takes more.",)
    spare = len(data) - (n or 2)
    stops = {
        "n": n_stops(len(pool)),
        "validation": tuple(stop for stop in knobs.VALIDATION.stops if stop <= spare),
    }
    train = data.take(np.sort(pool[: n or most]))
    return Sample(train, data.take(np.sort(held)), None, notes, stops)


def _set_apart(data: Dataset, wanted: int, seed: int) -> tuple[Ints, Ints]:
    """The rows left for training, in the order to take them, and about `wanted` held-out rows."""
    rank = sampling_order(data, np.random.default_rng(seed))
    order = np.argsort(rank, kind="stable")
    held = rank <= rank[order[min(max(wanted, 1), len(data)) - 1]]  # equal ranks stay together
    if held.all():
        held = rank < rank.max()
    if not held.any():
        raise InputError("Every row has the same group or time, so none can be held out.")
    rest = order[~held[order]]  # in time, the latest come first
    split = rest[::-1] if data.time is None else rest, np.flatnonzero(held)
    if data.groups is None or data.time is None:
        return split
    return next(without_tested_groups([split], data.groups, seed))
