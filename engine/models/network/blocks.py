"""Training any number of folds: a block at a time on each core, so that memory stays flat.

A block is as many folds and lambdas as make one stack. How the cuts fall changes the time taken,
and the results only by rounding.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise, product

import numpy as np

from engine.arrays import Floats, Mask
from engine.errors import InputError
from engine.models.learner import Fold
from engine.models.network.examples import Examples
from engine.models.network.stack import FEWEST_ROWS, TILE, Stack, tile_rows
from engine.threads import check_cancelled, cores, one_blas_thread, parallel_map

# Work is counted in activations, for one tile of rows. A block should come to one TILE.
_MULTIPLICATIONS = 24  # by a weight, which take as long as one activation
_THREAD_WORK = 150_000  # threads queue for the interpreter between calls, so less is faster on one

_MEMORY = 12_000_000  # float32 numbers that a block may hold
_COPIES = 16  # of each weight: its gradient, its last move, its rate, its penalty, and so on
_PREDICTION = 8  # a prediction is float64, and waits to be read beside those of other blocks
_MOST_FOLDS = 1024  # in a block, however small they are
_BLOCKS_AHEAD = 2  # for each core: so many are read and trained before any result is returned

Outcome = tuple[Floats, Mask]  # (lambdas, stages, test rows, outputs), and (lambdas,) diverged


@dataclass(frozen=True)
class _Block:
    places: Sequence[int]  # of its folds, among those that were read together
    lambdas: slice


def train_folds(examples: Examples, folds: Iterable[Fold]) -> Iterator[Outcome]:
    """Each fold's outcome in turn. Nothing runs while the caller holds one."""
    for some in _read_ahead(examples, folds):
        large, small = list[_Block](), list[_Block]()
        for places in _alike(examples, some):
            longest = some[places[-1]]
            work = len(places) * _work(examples, longest, len(longest.lambdas))
            workers = min(cores(), 1 + int(work / (2 * _THREAD_WORK)))
            (large if work >= _THREAD_WORK else small).extend(
                _cut(examples, longest, places, workers)
            )
        train = partial(_train_block, examples, some)
        results = [*parallel_map(train, large), *map(train, small)]
        shares: list[list[Outcome]] = [[] for _ in some]  # of each fold's lambdas
        for block, outcomes in zip([*large, *small], results, strict=True):
            for place, outcome in zip(block.places, outcomes, strict=True):
                shares[place].append(outcome)
        yield from map(_joined, shares)


def _joined(shares: list[Outcome]) -> Outcome:
    if len(shares) == 1:
        return shares[0]
    predictions, diverged = zip(*shares, strict=True)
    return np.concatenate(predictions), np.concatenate(diverged)


def _read_ahead(examples: Examples, folds: Iterable[Fold]) -> Iterator[list[Fold]]:
    """As many folds at a time as make a few blocks for each core."""
    some: list[Fold] = []
    blocks, workers = 0.0, cores()
    for fold in folds:
        if not len(fold.train) or not len(fold.lambdas):
            raise InputError("A network needs at least one training row and one lambda.")
        examples.architecture.check_predictions(len(fold.lambdas), len(fold.test))
        share = _fullness(examples, fold, len(fold.lambdas))
        if some and blocks + share > _BLOCKS_AHEAD * workers and len(some) % workers == 0:
            yield some
            some, blocks = [], 0.0
        some.append(fold)
        blocks += share
    if some:
        yield some


def _alike(examples: Examples, folds: Sequence[Fold]) -> list[list[int]]:
    """The places of folds that can share a stack, with the longest of each group last."""
    shapes = [(len(fold.lambdas), len(fold.train), len(fold.test)) for fold in folds]
    groups: list[list[int]] = []
    group_lambdas = most_rows = 0
    for place in sorted(range(len(folds)), key=shapes.__getitem__):
        lambdas, n, _ = shapes[place]
        if lambdas != group_lambdas or n > most_rows:
            groups.append([])
            group_lambdas, most_rows = lambdas, n + n // 8  # padding wastes an eighth at most
            if examples.architecture.net.batches(most_rows) > 1:  # a stack has one order of rows
                most_rows = n
        groups[-1].append(place)
    return groups


def _cut(examples: Examples, fold: Fold, places: list[int], workers: int) -> list[_Block]:
    """As few blocks of folds like this one as will fit, made up to the same number for each worker.

    They form a grid: the folds are cut into `down` parts, and the lambdas into `across`.
    """
    architecture, folds, lambdas = examples.architecture, len(places), len(fold.lambdas)
    rows = min(architecture.net.batch_size(len(fold.train)), 2 * FEWEST_ROWS)
    fit = min(TILE // (architecture.units * rows), _MEMORY // (_COPIES * architecture.weights))
    across = math.ceil(lambdas / max(fit, 1))
    down = min(folds, math.ceil(folds * _fullness(examples, fold, math.ceil(lambdas / across))))
    blocks = workers * math.ceil(down * across / workers)
    grids = [(min(folds, blocks // a), a) for a in range(across, min(blocks, lambdas) + 1)]
    # Every block reads its folds' rows, however few of their lambdas it has.
    reading = tile_rows(architecture, len(fold.train)) * architecture.inputs / TILE

    def largest_block(grid: tuple[int, int]) -> float:
        each_fold = reading + _fullness(examples, fold, math.ceil(lambdas / grid[1]))
        return math.ceil(folds / grid[0]) * each_fold

    down, across = min(grids, key=largest_block)
    parts = product(_parts(folds, down), _parts(lambdas, across))
    return [_Block(places[some], share) for some, share in parts]


def _parts(total: int, parts: int) -> list[slice]:
    """As equal as can be. The longer come first, so that the workers end together."""
    size, longer = divmod(total, parts)
    return [slice(*ends) for ends in pairwise(i * size + min(i, longer) for i in range(parts + 1))]


def _work(examples: Examples, fold: Fold, lambdas: int) -> float:
    architecture = examples.architecture
    per_row = architecture.units + architecture.weights / _MULTIPLICATIONS
    return lambdas * tile_rows(architecture, len(fold.train)) * per_row


def _fullness(examples: Examples, fold: Fold, lambdas: int) -> float:
    """The share of a block's work, or of its memory, that this fold takes at so many lambdas."""
    architecture, tested = examples.architecture, len(fold.test)
    predictions = len(architecture.stages) * tested * architecture.outputs
    held = (len(fold.train) + tested) * (examples.columns + 2)  # with each row's number
    held += lambdas * (_COPIES * architecture.weights + _PREDICTION * predictions)
    return max(_work(examples, fold, lambdas) / TILE, held / _MEMORY, 1 / _MOST_FOLDS)


def _train_block(examples: Examples, folds: Sequence[Fold], block: _Block) -> list[Outcome]:
    """Train a block as one stack, and test it at each stage."""
    architecture = examples.architecture
    folds = [replace(folds[i], lambdas=folds[i].lambdas[block.lambdas]) for i in block.places]
    with one_blas_thread():
        stack, tests = Stack(examples, folds), []
        for at, scaling in stack.scalings:
            X = examples.x.take(np.array([fold.test for fold in folds[at]], int), 1)
            x = np.ascontiguousarray(scaling.x(X.transpose(1, 2, 0)), np.float32)
            shape = len(stack.diverged), len(x), len(architecture.stages), architecture.outputs
            tests.append((at, scaling, x, np.empty((*shape, x.shape[-1]))))
        for stage, weights in enumerate(stack.train()):
            for at, scaling, x, out in tests:  # out is (lambdas, folds, stages, outputs, rows)
                layers = architecture.layers([w[:, at] for w in weights])
                for rows in architecture.row_slices(x.shape[-1], len(out) * len(x)):
                    check_cancelled()
                    out[:, :, stage, :, rows] = architecture.predict(layers, x[..., rows], scaling)
    predictions = (each for *_, out in tests for each in out.mT.swapaxes(0, 1))
    return list(zip(predictions, stack.diverged.T, strict=True))
