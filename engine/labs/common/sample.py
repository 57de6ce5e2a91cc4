"""Training and validation rows, drawn from a world or set apart in a file."""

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

VALIDATION_SHARE = 0.25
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


def draw_sample(
    source: WorldOrFile, n: int | None, validation: int | None, world_n: int = 60
) -> Sample:
    """The two sets never overlap, and a smaller training set is the start of a larger one."""
    if world := source.world():
        train = world.sample(n or world_n, source.seed)
        return Sample(train, world.sample(validation or 120, source.seed, stream=1), world, (), {})
    data = require_classes(source.load())
    pool, held = _set_apart(
        data, validation or min(round(len(data) * VALIDATION_SHARE), 5000), source.seed
    )
    if len(pool) < max(n or 0, 2):
        given = " or ".join(f for f, size in (("--n", n), ("--validation", validation)) if size)
        raise InputError(
            f"Of {len(data):,} usable rows, {len(held):,} are held out, which leaves "
            f"{len(pool):,} to train on. Use {f'a smaller {given}, or ' * bool(given)}more rows."
        )
    notes = data.notes
    if n is None and len(pool) > MOST_BY_DEFAULT:
        notes += (f"Training on {MOST_BY_DEFAULT:,} of {len(pool):,} rows; --n takes more.",)
    stops = {
        "n": (*(stop for stop in knobs.N.stops if stop < len(pool)), len(pool)),
        "validation": tuple(
            stop for stop in knobs.VALIDATION.stops if stop <= len(data) - (n or 2)
        ),
    }
    train = data.take(np.sort(pool[: n or MOST_BY_DEFAULT]))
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
    split = order[~held[order]][:: 1 if data.time is not None else -1], np.flatnonzero(held)
    if data.groups is None or data.time is None:
        return split
    return next(without_tested_groups([split], data.groups, seed))
