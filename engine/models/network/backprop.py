"""The gradient of the loss, for every member of a stack at once.

Every array here is (units, lambdas, folds, x): x is the rows for activations, and the inputs and
then the bias for weights. Each unit's activations are so one long run of memory, which is what
numpy is fast at, and a fold's first layers at all lambdas are one matrix.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from engine.arrays import Floats
from engine.models.network.calls import Calls, buffer, product
from engine.models.network.outputs import Output
from engine.models.network.units import ReLU, Tanh
from engine.models.network.weights import Layout

_FEW = 500  # so few activations that the number of calls matters more than their work
_WIDE, _SHORT = 140, 200  # inputs, and rows, past which BLAS is slow on a transposed matrix


@dataclass(frozen=True, eq=False)
class Tile:
    """Some of each fold's training rows. A row of zeros is padding, and teaches nothing."""

    x: Floats  # (inputs + 1, 1, folds, rows); the last input is 1, for the bias
    late: Floats  # (late inputs, 1, folds, rows)
    t: Floats  # (output units, 1, folds, rows)
    padded: bool
    fixed: bool  # whether these arrays hold the same rows at every step


class Backprop:
    def __init__(
        self, unit: Tanh | ReLU, output: Output, layout: Layout, weights: Floats, in_span: bool
    ) -> None:
        """`in_span` says that the first layer's weights are a mix of the rows: see span.py."""
        self.unit, self.output, self.layout, self.in_span = unit, output, layout, in_span
        self.weights = layout.layers(weights)
        self._buffers: dict[object, Floats] = {}

    def tile(self, rows: Floats, fixed: bool, ragged: bool) -> Tile:
        """From (columns, 1, folds, rows). `ragged` says that some rows to come are padding."""
        inputs, outputs = self.weights[0].shape[-1], self.output.units
        x, late, t = rows[:inputs], rows[inputs:-outputs], rows[-outputs:]
        t = np.ascontiguousarray(t) if fixed else t
        return Tile(x, late, t, not x[-1].all() if fixed else ragged, fixed)

    def calls(self, tile: Tile, gradient: Floats) -> Calls:
        """Fill the flat `gradient` with sums over the tile's rows."""
        rows = tile.x.shape[-1]
        # Each layer's activations, followed by whatever else the next layer reads.
        layers = [self._buffer(i, w.shape[-1], rows) for i, w in enumerate(self.weights[1:])]
        z = self._buffer("output", self.output.units, rows)
        yield from self._forward(tile, layers, z)
        yield from self.output.error(z, tile.t)
        if tile.padded:
            yield partial(np.multiply, z, tile.x[-1:], z)
        yield from self._backward(tile, layers, z, self.layout.layers(gradient))

    def _forward(self, tile: Tile, layers: list[Floats], z: Floats) -> Calls:
        first, *later = self.weights
        if len(tile.late):
            yield partial(np.copyto, layers[0][len(first) : -1], tile.late)
        summed = layers[0][: len(first)]
        yield from product(_by_fold(first), _by_fold(tile.x), _by_fold(summed))
        for w, below, above in zip(later, layers, [*layers[1:], z], strict=True):
            yield from self.unit.forward(summed)
            summed = above[: len(w)]
            yield from product(_by_member(w), _by_member(below), _by_member(summed))

    def _backward(
        self, tile: Tile, layers: list[Floats], delta: Floats, gradients: Sequence[Floats]
    ) -> Calls:
        for i, below in reversed(list(enumerate(layers))):
            w, a = self.weights[i + 1], below[: len(self.weights[i])]
            yield from product(
                _by_member(delta), _by_member(below).mT, _by_member(gradients[i + 1])
            )
            yield from self.unit.slope(a)
            if i == 0 and len(w) == 1 and a.size > _FEW:
                yield from self._through_one_unit(tile, a, delta, gradients[0])
                return
            blame = self._buffer("blame", len(below), a.shape[-1])
            yield from product(_by_member(w).mT, _by_member(delta), _by_member(blame))
            yield partial(np.multiply, a, blame[: len(a)], a)
            delta = a
        yield from self._first_gradient(tile, delta, gradients[0])

    def _through_one_unit(self, tile: Tile, slope: Floats, delta: Floats, out: Floats) -> Calls:
        """The first layer's gradient under a single unit, whose weights can come in last."""
        if len(slope) >= 3 * len(tile.x):  # far fewer inputs than units to multiply by delta
            weighted = self._buffer("blame", len(tile.x), slope.shape[-1])
            x = np.ascontiguousarray(tile.x) if tile.fixed else tile.x
            yield partial(np.multiply, x, delta, weighted)
            yield from product(_by_member(slope), _by_member(weighted).mT, _by_member(out))
        else:
            yield partial(np.multiply, slope, delta, slope)
            yield from self._first_gradient(tile, slope, out)
        yield partial(np.multiply, out, self.weights[1][..., : len(out)].swapaxes(0, -1), out)

    def _first_gradient(self, tile: Tile, delta: Floats, out: Floats) -> Calls:
        x = _by_fold(tile.x).mT
        if self.in_span:
            yield partial(np.copyto, out[..., : delta.shape[-1]], delta)
            yield from product(_by_fold(delta), x[..., -1:], _by_fold(out)[..., -1:])
            return
        rows, inputs = x.shape[-2:]
        if tile.fixed and (inputs > _WIDE or (rows < _SHORT and inputs >= 14)):
            x = np.ascontiguousarray(x)
        yield from product(_by_fold(delta), x, _by_fold(out))

    def _buffer(self, name: object, units: int, rows: int) -> Floats:
        """Tiles share their buffers, which so stay in the cache. Ones serve the biases."""
        if (name, units) not in self._buffers:
            self._buffers[name, units] = buffer(units, *self.weights[0].shape[1:3], rows, fill=1)
        return self._buffers[name, units]


def _by_member(array: Floats) -> Floats:
    """A (lambdas, folds, units, x) view."""
    return array.transpose(1, 2, 0, 3)


def _by_fold(array: Floats) -> Floats:
    """A (folds, units × lambdas, x) view."""
    units, lambdas, folds, x = array.shape
    return array.reshape(units * lambdas, folds, x).swapaxes(0, 1)
