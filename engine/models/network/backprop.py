"""Backpropagation, as the lecture writes it. docs/methods/network.md walks through this file.

Examples are columns: x is (inputs, examples), and a layer's outputs o are (units, examples).
Any axes before those run over separate networks.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from engine.arrays import Floats, Mask

# Each kind of unit turns its summed input, `net`, into an output o. Its slope is do/dnet.


class Sigmoid:
    def output(self, net: Floats) -> Floats:
        return 1 / (1 + np.exp(-net))

    def slope(self, o: Floats) -> Floats:
        return o * (1 - o)


class Tanh:
    def output(self, net: Floats) -> Floats:
        return np.tanh(net)

    def slope(self, o: Floats) -> Floats:
        return 1 - o * o


class ReLU:
    def output(self, net: Floats) -> Floats:
        return np.maximum(net, 0)

    def slope(self, o: Floats) -> Floats:
        return np.where(o > 0, 1.0, 0.0)


class Identity:
    def output(self, net: Floats) -> Floats:
        return net

    def slope(self, o: Floats) -> Floats:
        return np.ones_like(o)


class Softmax:
    """Outputs that sum to 1. They go only with the log loss, whose delta needs no slope."""

    def output(self, net: Floats) -> Floats:
        odds = np.exp(net - net.max(-2, keepdims=True))
        return odds / odds.sum(-2, keepdims=True)

    def slope(self, o: Floats) -> Floats:
        raise TypeError("Each output of a softmax depends on every net, so it has no one slope.")


class Dropout(NamedTuple):
    """Units for one update: those that an example does not keep put out 0, and learn nothing.

    The kept ones are scaled up, so that on average the layer puts out what it does in prediction.
    """

    unit: "Unit"
    kept: Mask  # (units, examples)
    keep: float  # the chance of being kept

    def output(self, net: Floats) -> Floats:
        return self.kept * self.unit.output(net) / self.keep

    def slope(self, o: Floats) -> Floats:
        return self.kept * self.unit.slope(o * self.keep) / self.keep


Unit = Sigmoid | Tanh | ReLU | Identity | Softmax | Dropout


class Layer(NamedTuple):
    w: Floats  # (units, inputs)
    b: Floats  # (units, 1): the biases, which the lecture calls w₀
    unit: Unit


def forward(layers: Sequence[Layer], x: Floats) -> list[Floats]:
    """The inputs, and then each layer's outputs."""
    outputs = [x]
    for w, b, unit in layers:
        net = w @ outputs[-1] + b
        outputs.append(unit.output(net))
    return outputs


def backward(
    layers: Sequence[Layer], outputs: Sequence[Floats], t: Floats, loss: str
) -> list[tuple[Floats, Floats]]:
    """For each layer, the gradient by w and by b of the loss E, summed over the examples.

    `outputs` is what `forward` returned, and t the targets. A unit's delta is dE/dnet.
    """
    o = outputs[-1]
    delta = o - t  # under the log loss, whose own derivative cancels the unit's slope
    if loss == "squared":  # E = Σ (o − t)²
        delta = 2 * layers[-1].unit.slope(o) * (o - t)
    gradients: list[tuple[Floats, Floats]] = []
    for i in reversed(range(len(layers))):
        x = outputs[i]  # what this layer read
        gradients.append((delta @ x.mT, delta.sum(-1, keepdims=True)))
        if i > 0:  # a hidden unit answers for the deltas of the units that it feeds
            delta = layers[i - 1].unit.slope(x) * (layers[i].w.mT @ delta)
    return gradients[::-1]


def descend(
    layers: Sequence[Layer],
    batches: Iterable[tuple[Floats, Floats, Sequence[Unit]]],
    loss: str,
    rate: float,
    momentum: float,
    pull: Callable[[Floats], Floats] | None,
) -> Iterator[None]:
    """Gradient descent. For each batch, change the layers' weights in place, and yield.

    A batch is x, t, and the kind of unit in each layer, which under dropout changes every time.
    `pull` is the penalty's step, from `Penalty.proximal`: it moves w toward m, and returns what it
    took off. It spares the biases.
    """
    moves = [(np.zeros_like(w), np.zeros_like(b)) for w, b, _ in layers]  # the last changes
    for x, t, units in batches:
        now = [Layer(w, b, unit) for (w, b, _), unit in zip(layers, units, strict=True)]
        gradients = backward(now, forward(now, x), t, loss)
        for (w, b, _), (dw, db), (w_move, b_move) in zip(layers, gradients, moves, strict=True):
            w_move[...] = momentum * w_move - rate * dw
            b_move[...] = momentum * b_move - rate * db
            w += w_move
            b += b_move
            if pull:
                taken_off = pull(w)  # this changes w
                w_move -= taken_off  # or momentum would weaken lambda by 1 − momentum
        yield
