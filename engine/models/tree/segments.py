"""Segmented arithmetic: each node's cases are one run in an array, so one call serves all nodes."""

from collections.abc import Iterator

import numpy as np

from engine.arrays import TINY, Floats, Ints

EPSILON = 1e-6  # weights and gains this close are equal, as they are to J48
_NEAR = 32 * EPSILON  # only scores this close to the best can bear on which one wins


def xlogx(x: Floats) -> Floats:
    return x * np.log2(np.maximum(x, TINY))


def add_up(bins: Ints, weights: Floats, size: int = 0) -> Floats:
    """The total weight in each bin."""
    return np.bincount(bins, weights, size).astype(float, copy=False)


def spans(starts: Ints, lengths: Ints) -> Ints:
    """The ranges from each start, of each length, one after another."""
    ends = lengths.cumsum()
    return np.arange(ends[-1] if len(ends) else 0) + (starts - ends + lengths).repeat(lengths)


def stable_order(keys: Ints, beyond: int) -> Ints:
    """The argsort of keys from 0 up to `beyond`, by 16-bit digits, which numpy sorts by radix."""
    shifts = range(16, (int(beyond) - 1).bit_length(), 16)
    return np.lexsort([keys.astype(np.uint16), *((keys >> s).astype(np.uint16) for s in shifts)])


def run_starts(keys: Ints) -> Ints:
    """Where each run of equal keys begins."""
    begins = np.ones(len(keys), bool)
    np.not_equal(keys[1:], keys[:-1], out=begins[1:])
    return begins.nonzero()[0]


def running_sums(weights: Floats, lengths: Ints) -> tuple[Floats, Floats]:
    """Along each row of weights: the sum so far within each run, and each run's total."""
    sums = weights.cumsum(1)
    ends = sums[:, lengths.cumsum() - 1]
    before = np.zeros_like(ends)
    before[:, 1:] = ends[:, :-1]
    sums -= before.repeat(lengths, 1)
    return sums, ends - before


def first_best(scores: Floats, lengths: Ints) -> Ints:
    """The winner of each run, when a later score must beat the leader by EPSILON to replace it."""
    starts = lengths.cumsum() - lengths
    winners = starts.copy()
    near_best = np.maximum.reduceat(scores, starts) - _NEAR
    rivals = (scores > near_best.repeat(lengths)).nonzero()[0]
    runs = starts.searchsorted(rivals, "right") - 1
    while len(rivals):
        firsts = run_starts(runs)
        winners[runs[firsts]] = rivals[firsts]
        better = scores[rivals] > scores[winners[runs]] + EPSILON
        rivals, runs = rivals[better], runs[better]
    return winners


def blocks(costs: Ints, budget: int) -> Iterator[slice]:
    """Consecutive items that cost about `budget` together; a dearer one stands alone."""
    spent, start = costs.cumsum(), 0
    while start < len(costs):
        stop = int(spent.searchsorted(spent[start] - costs[start] + budget, "right"))
        stop = max(stop, start + 1)
        yield slice(start, stop)
        start = stop
