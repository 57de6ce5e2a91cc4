"""Training and testing any number of folds: block by block, and on several cores."""

from collections import defaultdict
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from functools import partial, reduce
from itertools import chain

import numpy as np

from engine.arrays import Floats, Mask
from engine.models.learner import Fold
from engine.models.network.blocks import Block, plan, seconds, windows
from engine.models.network.crew import Check, Crew
from engine.models.network.examples import Peers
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
    worth_it = work > _WORTH_A_PROCESS and job.by_input.nbytes < _MOST_COPIED
    crew = Crew(cores(), worth_it and may_start_processes())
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
            yield reduce(_joined, shares.pop(wanted))
            whole.remove(wanted)
            wanted += 1


def _joined(one: Outcome, other: Outcome) -> Outcome:
    return np.concatenate([one[0], other[0]]), np.concatenate([one[1], other[1]])


def _train_block(
    job: Job, block: Block, check: Check = lambda: None
) -> tuple[dict[int, Outcome], bool]:
    np.empty(8 << 20, np.uint8)  # having freed this, glibc keeps blocks' memory between blocks
    with one_blas_thread():
        stack = Stack(job, block.folds, check)
        shape = len(stack.diverged), len(job.stages), job.output.width
        found = [np.empty((len(p.test), *shape, p.test.shape[-1])) for p in stack.peers]
        for stage, _ in enumerate(stack.stages()):
            layers = stack.layers()
            for peers, out in zip(stack.peers, found, strict=True):
                _test(job, layers, peers, out[:, :, stage].swapaxes(0, 1), check)
    outcomes = zip(chain.from_iterable(out.mT for out in found), stack.diverged.T, strict=True)
    return dict(zip(block.places, outcomes, strict=True)), block.last


def _test(job: Job, layers: list[Floats], peers: Peers, out: Floats, check: Check) -> None:
    """Fill (lambdas, folds, outputs, rows), as many rows at a time as stay in the cache."""
    own = [layer[:, peers.at] for layer in layers]
    rows = max(64, CACHE // (2 * job.units * len(out) * len(peers.test)))
    for i in range(0, out.shape[-1], rows):
        check()
        z = forward(job.net, own, peers.test[..., i : i + rows])[-1]
        out[..., i : i + rows] = peers.frame.predict(job.output, z)
