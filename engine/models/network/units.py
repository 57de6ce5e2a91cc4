"""The kinds of hidden unit, each with its derivative beside its forward rule.

`value` is the rule as a textbook has it. `forward` and `slope` are what the trainer runs, in place:
the first turns summed inputs into activations, and the second turns those into its derivative.
"""

from functools import partial

import numpy as np

from engine.arrays import Floats
from engine.models.network.calls import ONE, Calls, buffer


class Tanh:
    scale = 1.0  # value(z) = scale · forward(scale · z)

    def value(self, z: Floats) -> Floats:
        return np.tanh(z)

    def forward(self, z: Floats) -> Calls:
        yield partial(np.tanh, z, z)

    def slope(self, a: Floats) -> Calls:
        yield partial(np.multiply, a, a, a)  # faster than np.square
        yield partial(np.subtract, ONE, a, a)


class Sigmoid(Tanh):
    """σ(z) = (tanh(z/2) + 1)/2, which cannot overflow. The trainer keeps both halves in weights."""

    scale = 0.5

    def value(self, z: Floats) -> Floats:
        return 0.5 * np.tanh(0.5 * z) + 0.5

    def forward(self, z: Floats) -> Calls:
        yield from super().forward(z)
        yield partial(np.add, z, ONE, z)

    def slope(self, a: Floats) -> Calls:
        yield partial(np.subtract, a, ONE, a)
        yield from super().slope(a)


class ReLU:
    scale = 1.0

    def value(self, z: Floats) -> Floats:
        return np.maximum(z, 0)

    def forward(self, z: Floats) -> Calls:
        # numpy vectorises the maximum of two arrays, but not of an array and a number.
        yield partial(np.maximum, z, buffer(*z.shape[1:]), out=z)

    def slope(self, a: Floats) -> Calls:
        active = np.empty(a.shape, bool)
        yield partial(np.greater, a, 0 * ONE, active)
        yield partial(np.copyto, a, active)


UNITS: dict[str, Tanh | ReLU] = {"sigmoid": Sigmoid(), "tanh": Tanh(), "relu": ReLU()}
