"""The order in which the trainer meets the rows: passes of batches, and batches of tiles.

A tile is as many rows as stay in the cache. Each batch's tiles add up to one gradient.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import cycle
from typing import Self

import numpy as np

from engine.arrays import Floats, Ints
from engine.models.network.backprop import Backprop
from engine.models.network.calls import Call, buffer
from engine.models.network.job import Job

# Sizes count float32 numbers.
CACHE = 300_000  # what one tile's inputs and activations should come to
_OPERAND = 120_000  # the largest input to a layer that leaves room for a small product
_FEWEST_ROWS = 128


def tile_rows(job: Job) -> int:
    """The most rows in a tile, however few the networks."""
    return max(_FEWEST_ROWS, _OPERAND // job.widest)


@dataclass(frozen=True)
class Schedule:
    n: int  # training rows
    batches: int  # in a pass
    tiles: int  # in a batch
    rows: int  # in a tile

    @classmethod
    def of(cls, job: Job, n: int, members: int) -> Self:
        most = min(tile_rows(job), max(_FEWEST_ROWS, 2 * CACHE // (job.units * members)))
        tiles = -(-job.batch_size(n) // most)
        return cls(n, job.batches(n), tiles, -(-job.batch_size(n) // tiles))

    def table(self, columns: int, folds: int) -> Floats:
        """Zeros, (columns, folds, rows), with rows to spare and laid out as they will be read."""
        if self.batches > 1:
            return buffer(self.n + 1, columns, folds).transpose(1, 2, 0)
        return buffer(folds, columns, self.tiles * self.rows).swapaxes(0, 1)

    def calls(
        self, table: Floats, backprop: Backprop, gradient: Floats, update: list[Call], seed: int
    ) -> Iterator[list[Call]]:
        """Without end, the calls for each tile in turn. A batch's last tile brings the update."""
        shuffled, room = self.batches > 1, self.tiles * self.rows
        batch = buffer(*table.shape[:2], room) if shuffled else table
        more = buffer(len(gradient))
        programs = []
        for i, rows in enumerate(np.split(batch[:, None], self.tiles, -1)):
            tile = backprop.tile(rows, fixed=not shuffled, ragged=self.batches * room > self.n)
            programs.append(list(backprop.calls(tile, more if i else gradient)))
            if i:
                programs[-1].append(partial(np.add, gradient, more, gradient))
        programs[-1] += update
        return self._shuffled(table, batch, programs, seed) if shuffled else cycle(programs)

    def _shuffled(
        self, table: Floats, batch: Floats, programs: list[list[Call]], seed: int
    ) -> Iterator[list[Call]]:
        by_row, size = table.transpose(2, 0, 1), -(-self.n // self.batches)
        at_once, filled = max(1, _OPERAND // batch.size), batch[..., :size]
        for hands in self._deal(size, np.random.default_rng([seed, 1 << 20])):
            for i in range(0, len(hands), at_once):
                for rows in by_row.take(hands[i : i + at_once], 0).transpose(0, 2, 3, 1):
                    filled[...] = rows
                    yield from programs

    def _deal(self, size: int, random: np.random.Generator) -> Iterator[Ints]:
        """(batches, size) row numbers for a few passes at a time, where n stands for padding.

        Rows are dealt round like cards, so batches differ in size by one row at most.
        """
        passes = max(1, 4096 // self.n)
        order = np.full((passes, size * self.batches), self.n)
        while True:
            order[:, : self.n] = random.permuted(np.tile(np.arange(self.n), (passes, 1)), axis=1)
            yield order.reshape(passes, size, self.batches).mT.reshape(-1, size)
