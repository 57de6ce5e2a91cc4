"""`backprop.forward` and `backprop.backward` for a whole stack, tuned for speed.

Every array is float32, made once and then overwritten. Its axes are (units, lambdas, folds, x),
where x is the rows for outputs and deltas, and the inputs and then the bias for weights. A layer's
outputs are so one long run of memory, and a fold's first layers at all its lambdas are one matrix.

numpy's tanh is faster than its exp, so sigmoids use σ(net) = (1 + tanh(net/2)) / 2. To spare every
update the two halvings, they are made once, in the weights:

- A sigmoid's incoming weights are held halved, so that its sum is already net/2.
- It puts out 1 + tanh(net/2) = 2σ, so its outgoing weights are held halved too.
- An output sigmoid's tanh is 2σ − 1, so its targets are held as 2t − 1.
- A weight held as v = s·w has dE/dv = (dE/dw)/s, and must move s times as far as w. So its learning
  rate is s² times the usual.

`scale_of` gives each end's share of s, and `Stack` applies it. The tests check all this against
backprop.py.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from engine.arrays import Floats
from engine.models.network.backprop import Identity, ReLU, Sigmoid, Softmax, Tanh, Unit
from engine.models.network.network import Architecture
from engine.models.network.products import Call, product

Buffers = Callable[[object, int], Floats]  # an array of ones, by its name and number of units

_ONE = np.ones((), np.float32)  # numpy takes as long to convert a Python 1 as to make a small call
_FEW = 500  # so few activations that the number of calls matters more than their work
_FAR_SMALLER = 3  # times: enough to pay for a product for each member, in place of each fold


def scale_of(unit: Unit) -> float:
    """A weight is held multiplied by this for the unit at each of its ends."""
    return 0.5 if isinstance(unit, Sigmoid) else 1.0


def delta_factor(architecture: Architecture) -> float:
    """The constant that the output deltas leave out, for the learning rate to supply."""
    return 1.0 if architecture.loss == "log" else 2 * scale_of(architecture.kinds[-1]) ** 2


# Hidden units. `output` turns net into o, and `slope` turns o into do/dnet.


class _Tanh:
    def output(self, net: Floats) -> None:
        np.tanh(net, net)

    def slope(self, o: Floats) -> None:
        o *= o
        np.subtract(_ONE, o, o)


class _TwiceSigmoid:
    def output(self, net: Floats) -> None:
        np.tanh(net, net)
        net += _ONE

    def slope(self, o: Floats) -> None:
        o -= _ONE
        o *= o
        np.subtract(_ONE, o, o)


class _ReLU:
    def output(self, net: Floats) -> None:
        zeros = np.zeros(net.shape[1:], np.float32)  # numpy is slow at the maximum with a number
        np.maximum(net, zeros, out=net)

    def slope(self, o: Floats) -> None:
        o[...] = o > 0


@dataclass(frozen=True, eq=False)
class _Dropout:
    unit: _Tanh | _TwiceSigmoid | _ReLU
    factors: Floats  # 1/keep where a unit is kept, and 0 where it is dropped
    keep: Floats

    def output(self, net: Floats) -> None:
        self.unit.output(net)
        net *= self.factors

    def slope(self, o: Floats) -> None:
        o *= self.keep
        self.unit.slope(o)
        o *= self.factors


_HIDDEN_UNITS: dict[type, _Tanh | _TwiceSigmoid | _ReLU] = {
    Tanh: _Tanh(),
    Sigmoid: _TwiceSigmoid(),
    ReLU: _ReLU(),
}

# Output units. Each turns net into delta. Sigmoids' targets are held as 2t − 1, as tanh's would be.


def _identity_delta(o: Floats, t: Floats, spare: Floats) -> None:
    o -= t


def _sigmoid_log_delta(o: Floats, t: Floats, spare: Floats) -> None:
    np.tanh(o, o)
    o -= t


def _sigmoid_squared_delta(o: Floats, t: Floats, spare: Floats) -> None:
    np.tanh(o, o)
    np.multiply(o, o, spare)
    np.subtract(_ONE, spare, spare)
    o -= t
    o *= spare


def _softmax_delta(o: Floats, t: Floats, spare: Floats) -> None:
    o -= np.maximum.reduce(o, 0, out=spare[0])
    np.exp(o, o)
    o /= np.add.reduce(o, 0, out=spare[0])
    o -= t


_OUTPUT_DELTAS = {
    (Identity, "squared"): _identity_delta,
    (Sigmoid, "log"): _sigmoid_log_delta,
    (Sigmoid, "squared"): _sigmoid_squared_delta,
    (Softmax, "log"): _softmax_delta,
}


@dataclass(eq=False, slots=True)
class _Layer:
    """A layer's matrix products, each bound to its arrays."""

    o: Floats  # holds in turn the layer's net, its output, its slope and its delta
    find_net: Call  # o = w @ x
    find_gradient: Call  # gradient = o @ xᵀ
    send_back: Call | None = None  # back = wᵀ @ o
    back: Floats = field(init=False)
    unit: _Tanh | _TwiceSigmoid | _ReLU | _Dropout = field(init=False)  # of a hidden layer


class Gradient:
    """`compute` fills `gradients` from a tile: some rows of each fold, in an array that stays put.

    The tile is (columns, 1, folds, rows): the inputs, a 1 for the bias, late inputs, and targets.
    If it is `padded`, a row without that 1 teaches nothing. Under dropout, `kept` has what each
    hidden layer's outputs are multiplied by, as (units, 1, 1, rows).
    """

    def __init__(
        self,
        architecture: Architecture,
        weights: Sequence[Floats],
        gradients: Sequence[Floats],
        tile: Floats,
        buffers: Buffers,
        padded: bool,
        in_span: bool,
        kept: Sequence[Floats],
    ) -> None:
        x, late, self._t = np.split(tile, [weights[0].shape[-1], -len(weights[-1])])
        # What each later layer reads: the outputs of the one below, any late inputs, and ones.
        reads = [buffers(i, w.shape[-1]) for i, w in enumerate(weights[1:])]
        o = [read[: len(w)] for read, w in zip(reads, weights, strict=False)]
        o.append(buffers("output", len(weights[-1])))
        self._late = (reads[0][len(o[0]) : -1], late) if len(late) else None
        self._is_row = x[-1:] if padded else None
        self._spare = buffers("spare", len(o[-1]))

        layers = [_first_layer(weights[0], gradients[0], x, o[0], in_span)]
        for i, read in enumerate(reads, 1):
            w, gradient, below, net = map(_by_member, (weights[i], gradients[i], read, o[i]))
            layer = _Layer(o[i], product(w, below, net), product(net, below.mT, gradient))
            layers.append(layer)
            if i == 1 and len(o[1]) == 1 and o[0].size > _FEW:
                layers[0].find_gradient = _under_one_unit(
                    layers[0], gradients[0], x, weights[1], o[1], buffers
                )
            else:
                back = buffers("back", len(read))
                layer.send_back = product(w.mT, net, _by_member(back))
                layer.back = back[: len(o[i - 1])]  # the ones and late inputs need no delta
        self._hidden, self._last = layers[:-1], layers[-1]
        self._downward = list(zip(layers[:0:-1], layers[-2::-1], strict=True))
        unit, keep = _HIDDEN_UNITS[type(architecture.kinds[0])], _ONE - architecture.net.dropout
        for i, layer in enumerate(self._hidden):
            layer.unit = _Dropout(unit, kept[i], keep) if kept else unit
        self._output_delta = _OUTPUT_DELTAS[type(architecture.kinds[-1]), architecture.loss]

    def compute(self) -> None:
        last = self._last
        if self._late:
            np.copyto(*self._late)
        for layer in self._hidden:
            layer.find_net()
            layer.unit.output(layer.o)
        last.find_net()

        self._output_delta(last.o, self._t, self._spare)
        if self._is_row is not None:
            last.o *= self._is_row
        for layer, below in self._downward:
            layer.find_gradient()
            below.unit.slope(below.o)
            if layer.send_back:
                layer.send_back()
                below.o *= layer.back
        self._hidden[0].find_gradient()


def _first_layer(w: Floats, gradient: Floats, x: Floats, o: Floats, in_span: bool) -> _Layer:
    """A fold's lambdas all read the same rows, so their first layers share one product."""
    w, gradient, x, net = map(_by_fold, (w, gradient, x, o))
    if in_span:
        return _Layer(o, product(w, x, net), partial(_span_gradient, net, x.mT[..., -1:], gradient))
    return _Layer(o, product(w, x, net), product(net, x.mT, gradient))


def _under_one_unit(
    first: _Layer, gradient: Floats, x: Floats, w: Floats, delta: Floats, buffers: Buffers
) -> Call:
    """The first layer's gradient from its slopes, when it feeds one unit with this w and delta.

    Each hidden delta is then slope · w · delta, and they need never be formed: w can multiply the
    gradient, which is far smaller, and delta can multiply x if that is far smaller than the slopes.
    """
    w = w[..., : len(gradient)].swapaxes(0, -1)
    factor, weighted, find = first.o, first.o, first.find_gradient
    if len(first.o) >= _FAR_SMALLER * len(x):
        factor, weighted = x, buffers("weighted", len(x))
        find = product(_by_member(first.o), _by_member(weighted).mT, _by_member(gradient))

    def find_gradient() -> None:
        np.multiply(factor, delta, weighted)
        find()
        np.multiply(gradient, w, gradient)

    return find_gradient


def _span_gradient(delta: Floats, ones: Floats, out: Floats) -> None:
    """In the span of the rows, each row's delta is the gradient of that row's part in the mix."""
    out[..., : delta.shape[-1]] = delta
    np.matmul(delta, ones, out[..., -1:])


def _by_member(array: Floats) -> Floats:
    """A (lambdas, folds, units, x) view."""
    return array.transpose(1, 2, 0, 3)


def _by_fold(array: Floats) -> Floats:
    """A (folds, units × lambdas, x) view."""
    units, lambdas, folds, x = array.shape
    return array.reshape(units * lambdas, folds, x).swapaxes(0, 1)
