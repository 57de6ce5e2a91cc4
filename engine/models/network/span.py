"""Training in the span of the rows, for data with more inputs than rows.

Gradient steps add multiples of training rows to a first-layer unit's weights, and L2 toward 0 only
scales them. So they remain a mix of the rows and of the starting weights, and the trainer can learn
that mix instead. Its inputs are then dot products, and its gradient takes no matrix product at all.
"""

import numpy as np

from engine.arrays import Floats
from engine.models.network.network import Architecture
from engine.models.network.products import buffer
from engine.threads import check_cancelled

_MOST_ROWS = 3000  # the dot products take memory as the square of this
_AT_ONCE = 500_000_000  # multiplications between chances to stop


def is_cheaper(architecture: Architecture, n: int, lambdas: int) -> bool:
    """Whether the span gives the same networks for clearly fewer multiplications."""
    net, (units, inputs) = architecture.net, architecture.shapes[0]
    if net.prior.r or net.prior_mean or net.batches(n) > 1 or n > _MOST_ROWS:
        return False
    if net.input_noise:  # noisy rows leave the span
        return False
    uses = net.steps * lambdas * units
    return n * inputs + uses * (n + units + 32) < 1.6 * uses * inputs


def enter(table: Floats, first: Floats) -> tuple[Floats, Floats, Floats]:
    """The basis, (folds, rows + units, inputs), and the table and first layers in its terms."""
    (folds, units, width), rows = first.shape, table.shape[-1]
    x = table[: width - 1].swapaxes(0, 1)
    basis = np.concatenate([x.mT, first[..., :-1]], 1, dtype=np.float32)
    dots = buffer(folds, rows + units + len(table) - (width - 1), rows).swapaxes(0, 1)
    out, strip = dots[: rows + units].swapaxes(0, 1), max(32, _AT_ONCE // x.size)
    for i in range(0, rows + units, strip):
        check_cancelled()
        np.matmul(basis[:, i : i + strip], x, out=out[:, i : i + strip])
    dots[rows + units :] = table[width - 1 :]
    mix = np.zeros((folds, units, rows + units + 1))
    mix[..., rows:-1], mix[..., -1] = np.eye(units), first[..., -1]
    return basis, dots, mix


def leave(basis: Floats, mix: Floats) -> Floats:
    """The first layers, (lambdas, folds, units, inputs + 1), that a mix stands for."""
    return np.concatenate([mix[..., :-1] @ basis, mix[..., -1:]], -1)
