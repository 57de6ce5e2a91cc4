"""Chance in training: which hidden units dropout keeps, and the noise that is added to the inputs.

Both are drawn afresh for each update, example by example. So an example's share depends only on the
seed and on its place in the batch, and a network is the same alone as in any stack.
"""

from itertools import accumulate, pairwise

import numpy as np

from engine.arrays import Floats, Mask
from engine.models.network.settings import Settings

_DROPOUT, _INPUTS = 1 << 21, 1 << 22  # streams apart from the starting weights' and the shuffle's


def kept_units(net: Settings, update: int, rows: int) -> list[Mask]:
    """For each hidden layer, (units, rows): which units each example keeps."""
    random = np.random.default_rng([net.seed, _DROPOUT, update])
    kept = net.dropout <= random.random((rows, sum(net.widths)), np.float32).T
    return [kept[first:end] for first, end in pairwise([0, *accumulate(net.widths)])]


def input_noise(net: Settings, update: int, rows: int, inputs: int) -> Floats:
    """(inputs, rows): normal noise, to add to the scaled inputs."""
    random = np.random.default_rng([net.seed, _INPUTS, update])
    return net.input_noise * random.standard_normal((rows, inputs), np.float32).T
