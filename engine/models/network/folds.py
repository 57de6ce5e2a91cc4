"""Training and testing any number of folds: block by block, and on several cores."""

from collections import defaultdict
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from functools import partial
from itertools import chain

import numpy as np

from engine.arrays import Floats, Mask
from engine.models.learner import Fold
from engine.models.network.blocks import Block, plan, seconds, windows
from engine.models.network.crew import Check, Crew
from engine.models.network.job import Job
from engine.models.network.network import forward
from engine.models.network.schedule import CACHE
from engine.models.network.stack import Stack
from engine.threads import cores, may_start_processes, one_blas_thread

_WORTH_A_PROCESS = 0.015  # seconds of work
_MOST_COPIED = 32_000_000  # bytes of data that a helper process may be sent

Outcome = tuple[Floats, Mask]  # (lambdas, stages, test rows, outputs), and (lambdas,) diverged


def train_folds(job: Job, folds: Iterable[Fold]) -> Generator[Outcome, None, None]:
    """Each fold's outcome in turn."""
    stream = windows(job, folds, cores())
    if not (first := next(stream, None)):
        return
    work = sum(seconds(job, fold, len(fold.lambdas)) for _, fold in first)
    processes = may_start_processes() and work > _WORTH_A_PROCESS and job.X.nbytes < _MOST_COPIED
    crew = Crew(cores(), processes)
    blocks = (block for window in chain([first], stream) for block in plan(job, window, crew))
    with closing(crew.map(partial(_train_block, job), blocks)) as results:
        yield from _in_order(results)


def _in_order(results: Iterable[tuple[dict[int, Outcome], bool]]) -> Iterator[Outcome]:
    """Join each fold's shares of lambdas, and hand the folds over as they were handed in."""
    shares, whole, wanted = defaultdict[int, list[Outcome]](list), set[int](), 0
    for outcomes, last in results:
        for place, outcome in outcomes.items():
            shares[place].append(outcome)
        whole.update(outcomes if last else ())
        while wanted in whole:
            predictions, diverged = zip(*shares.pop(wanted), strict=True)
            yield np.concatenate(predictions), np.concatenate(diverged)
            whole.remove(wanted)
            wanted += 1


def _train_block(
    job: Job, block: Block, check: Check = lambda: None
) -> tuple[dict[int, Outcome], bool]:
    with one_blas_thread():
        stack = Stack(job, block.folds, check)
        shape = len(job.stages), len(stack.diverged)
        summed = [  # (stages, lambdas, folds, output units, test rows)
            np.empty((*shape, len(peers.test), job.output.units, peers.test.shape[-1]), np.float32)
            for peers in stack.peers
        ]
        for stage, _ in enumerate(stack.stages()):
            layers = stack.layers()
            for peers, z in zip(stack.peers, summed, strict=True):
                _test(job, [layer[:, peers.at] for layer in layers], peers.test, z[stage], check)
    predictions = chain.from_iterable(
        peers.frame.predict(job.output, z).swapaxes(0, 2)
        for peers, z in zip(stack.peers, summed, strict=True)
    )
    outcomes = zip(predictions, stack.diverged.T, strict=True)
    return dict(zip(block.places, outcomes, strict=True)), block.last


def _test(job: Job, layers: list[Floats], x: Floats, out: Floats, check: Check) -> None:
    """Fill `out` with the outputs' summed inputs, as many rows at a time as stay in the cache."""
    rows = max(64, CACHE // (2 * job.units * len(out) * len(x)))
    for i in range(0, x.shape[-1], rows):
        check()
        out[..., i : i + rows] = forward(job.net, layers, x[..., i : i + rows])[-1]
