"""Cutting a stream of folds into blocks that fit the cache and share out evenly among the cores.

A block is trained to the end before its core takes another, so memory stays flat. How the cuts fall
changes the time taken, and the results only by rounding.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from heapq import heapreplace
from itertools import pairwise, product

from engine.errors import InputError
from engine.models.learner import Fold
from engine.models.network.crew import Crew
from engine.models.network.job import Job
from engine.models.network.schedule import CACHE, tile_rows

# Sizes count float32 numbers.
_MEMORY = 12_000_000  # what a block may hold, in the cache or not
_ANSWERS = 4_000_000  # its predictions, which may then wait their turn
_FEWEST_ROWS = 256  # lambdas are split among blocks sooner than make tiles shorter than this
_WINDOW = 8  # blocks for each core that are planned together

# Rough seconds. Only their ratios matter, except in deciding that a job is too small to share.
_BLOCK, _INPUT, _UNIT, _WEIGHT, _WEIGHT_UPDATE = 7e-4, 6e-9, 8e-10, 4e-11, 5e-10
_UPDATE, _UPDATE_IN_THREADS = 12e-6, 80e-6

Numbered = tuple[int, Fold]  # with its place in the stream


@dataclass(frozen=True, eq=False)
class Block:
    folds: Sequence[Fold]  # with this block's share of their lambdas
    places: Sequence[int]
    last: bool  # whether that share ends the folds' lambdas


def windows(job: Job, folds: Iterable[Fold], cores: int) -> Iterator[list[Numbered]]:
    """As many folds at a time as make a few blocks for each core."""
    window: list[Numbered] = []
    blocks = 0.0
    for place, fold in enumerate(folds):
        if not len(fold.train) or not len(fold.lambdas):
            raise InputError("A network needs at least one training row and one lambda.")
        if blocks >= _WINDOW * cores:
            yield window
            window, blocks = [], 0.0
        window.append((place, fold))
        blocks += min(1, _fullness(job, fold, len(fold.lambdas), CACHE))
    if window:
        yield window


def plan(job: Job, window: list[Numbered], crew: Crew) -> list[Block]:
    """Blocks that hold each network of the window once, the earliest folds first."""
    blocks = [block for family in _families(job, window) for block in _cut(job, family, crew)]
    return sorted(blocks, key=lambda block: min(block.places))


def seconds(job: Job, fold: Fold, lambdas: int) -> float:
    """Roughly how long this fold takes at so many lambdas, calls' own costs aside."""
    n = len(fold.train)
    one_pass = n * (job.units * _UNIT + job.weights * _WEIGHT)
    one_pass += job.batches(n) * job.weights * _WEIGHT_UPDATE
    return n * job.columns * _INPUT + lambdas * job.net.steps * one_pass


def _families(job: Job, window: list[Numbered]) -> Iterator[list[Numbered]]:
    """Folds that can share a stack, where the shorter ones are padded by an eighth at most."""

    def shape(item: Numbered) -> tuple[int, int, int]:
        return len(item[1].lambdas), len(item[1].train), len(item[1].test)

    family: list[Numbered] = []
    lambdas = most = 0
    for item in sorted(window, key=shape):
        its_lambdas, n, _ = shape(item)
        if its_lambdas != lambdas or n > most:
            if family:
                yield family
            family, lambdas = [], its_lambdas
            most = n if job.net.batch and job.net.batch < n + n // 8 else n + n // 8
        family.append(item)
    yield family


def _cut(job: Job, family: list[Numbered], crew: Crew) -> Iterator[Block]:
    lambdas = len(family[0][1].lambdas)
    down, across = _grid(job, [fold for _, fold in family], crew)
    for some, share in product(_parts(len(family), down), _parts(lambdas, across)):
        places, folds = zip(*family[some.start : some.stop], strict=True)
        if across > 1:
            folds = tuple(replace(fold, lambdas=fold.lambdas[share]) for fold in folds)
        yield Block(folds, places, share.stop == lambdas)


def _grid(job: Job, folds: list[Fold], crew: Crew) -> tuple[int, int]:
    """Into how many parts to cut the folds, and their lambdas, so as to finish soonest."""
    fold = max(folds, key=lambda fold: len(fold.train) + len(fold.test))
    lambdas, n = len(fold.lambdas), len(fold.train)
    threaded = crew.size > 1 and not crew.processes
    cache = CACHE * (2 if threaded else 1)
    rows = min(job.batch_size(n), _FEWEST_ROWS)
    most_lambdas = max(1, min(cache // (job.units * rows), _MEMORY // (12 * job.weights)))
    least_across = _each(lambdas, most_lambdas)
    most_folds = max(1, int(1 / _fullness(job, fold, _each(lambdas, least_across), cache)))
    least_down = _each(len(folds), most_folds)

    def time(grid: tuple[int, int]) -> float:
        update = _UPDATE_IN_THREADS if threaded and grid != (1, 1) else _UPDATE
        calls = _BLOCK + job.net.steps * job.batches(n) * update
        shares = [seconds(job, fold, len(share)) for share in _parts(lambdas, grid[1])]
        busy = [0.0] * crew.size  # each block goes to the core that is free first
        for some, share in product(_parts(len(folds), grid[0]), shares):
            heapreplace(busy, busy[0] + calls + len(some) * share)
        return max(busy)

    downs = range(least_down, len(folds) + 1)[: 3 * crew.size]
    acrosses = range(least_across, lambdas + 1)[: crew.size]
    return min(product(downs, acrosses), key=time)


def _fullness(job: Job, fold: Fold, lambdas: int, cache: int) -> float:
    """The share of a block's cache, or of its memory, that this fold takes."""
    n, tested = len(fold.train), len(fold.test)
    cached = min(job.batch_size(n), tile_rows(job)) * (job.columns + lambdas * job.units)
    predictions = 2 * len(job.stages) * tested * job.output.width
    held = (n + tested) * (job.columns + 2) + lambdas * 12 * job.weights
    return max(cached / cache, held / _MEMORY, lambdas * predictions / _ANSWERS, 1 / 1024)


def _each(total: int, parts: int) -> int:
    return -(-total // parts)


def _parts(total: int, parts: int) -> list[range]:
    return [range(*ends) for ends in pairwise(total * i // parts for i in range(parts + 1))]
