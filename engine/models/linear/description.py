"""The objective read as probabilities: the prior that a lambda stands for, bits, and evidence.

Divided by a temperature, the objective is −log P(data | weights) − log P(weights). The temperature
is 1 for the log loss, and 2σ² for the squared loss with noise σ.
"""

from dataclasses import dataclass, replace

import numpy as np

from engine.arrays import TINY, Floats
from engine.models.linear.model import Linear
from engine.models.linear.ridge import PrincipalAxes
from engine.models.penalty import Penalty

_TAIL, _WIDEST = 20, 1e150  # a prior is nothing so many scales out; a wider one would overflow
_GRID, _ZOOMS = 200, 4  # points, and searches among them: that gives lambda to five figures


@dataclass(frozen=True)
class Description:
    """The length of a message that sends the weights, and then the targets given the weights."""

    data_bits: float
    model_bits: float  # infinite at lambda 0: a flat prior gives every weight the chance 0
    noise: float | None  # σ, under the squared loss
    gaussian: float | None  # the deviation τ of the prior's L2 part, if it has one
    laplace: float | None  # the scale b of its L1 part

    @property
    def total_bits(self) -> float:
        return self.data_bits + self.model_bits


@dataclass(frozen=True, eq=False)
class Code:
    """A real number takes infinitely many bits, so each is sent only as finely as it is known."""

    noise: float | None  # a target under the squared loss is sent to the nearest σ
    targets: int  # how many numbers that is
    precisions: Floats  # how finely the weights are sent, along each principal axis of each unit

    @classmethod
    def of(cls, Z: Floats, units: int, noise: float | None, sigmoid: bool) -> "Code":
        """For centred (rows, terms) and so many output units."""
        axes = PrincipalAxes.of(Z[None], Z[None, :, 0])
        spread = (0.5 if noise is None else noise) * (4 if sigmoid else 1)  # its slope is 1/4
        precisions = spread * np.sqrt(2 * np.pi / axes.squares[0, axes.V[0].any(0)])
        return cls(noise, len(Z) * units, np.tile(precisions, units))

    def describe(self, loss: float, weights: Floats, lam: float, prior: Penalty) -> Description:
        """`loss` is summed over the rows, and `lam` is the version 0 lambda."""
        temperature = 1 if self.noise is None else 2 * self.noise**2
        data = loss / temperature + (self.targets * np.log(2 * np.pi) / 2 if self.noise else 0)
        if not (strength := lam / temperature):
            return Description(data / np.log(2), np.inf, self.noise, None, None)
        gaussian = (2 * strength * (1 - prior.r)) ** -0.5 if prior.r < 1 else None
        laplace = 1 / (strength * prior.r) if prior.r else None
        offsets = np.linspace(0, _TAIL * min(gaussian or np.inf, laplace or np.inf, _WIDEST), 1000)
        width = 2 * np.trapezoid(np.exp(-strength * replace(prior, m=0).cost(offsets)), offsets)
        # Naming a place within the prior's width; one narrower than the precision needs no name.
        places = np.log(np.hypot(1, width / self.precisions)).sum()
        model = strength * prior.cost(weights).sum() + places
        return Description(data / np.log(2), model / np.log(2), self.noise, gaussian, laplace)


def likeliest_lambda(model: Linear, Z: Floats, y: Floats) -> float:
    """The ridge lambda under which the data are likeliest, with the weights integrated out.

    The noise takes its likeliest value too, and the bias has a flat prior. Z and y are centred.
    """
    axes = PrincipalAxes.of(Z[None], y[None])
    real = axes.V[0].any(0)
    if not real.any():
        return 0.0
    squares, explained = axes.squares[0, real], axes.along[0, real] ** 2 / axes.squares[0, real]
    left = np.square(y - Z @ axes.ridge(np.zeros((1, 1)))[0, 0]).sum() + TINY
    low, high = squares.min() * 1e-8, squares.max() * 1e6  # past either, nothing changes
    for _ in range(_ZOOMS):  # a grid cannot be caught by a lesser peak; each round looks closer
        lam = np.geomspace(low, high, _GRID)[:, None]
        objective = left + (explained * lam / (squares + lam)).sum(1)
        minus_log_evidence = (len(y) - 1) * np.log(objective) + np.log1p(squares / lam).sum(1)
        best = int(minus_log_evidence.argmin())
        low, high = lam[max(best - 1, 0), 0], lam[min(best + 1, _GRID - 1), 0]
    return float(f"{low / model.prior.summed(1.0, len(y)):.5g}")
