"""A network's shape and starting weights, and a trained network."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from engine.arrays import Floats
from engine.data.dataset import Dataset, Task
from engine.data.scaling import Scaler
from engine.errors import InputError
from engine.models.network.backprop import (
    Identity,
    Layer,
    ReLU,
    Sigmoid,
    Softmax,
    Tanh,
    Unit,
    forward,
)
from engine.models.network.settings import Settings

MOST_WEIGHTS = 20_000_000  # training one such network takes about 1 GB
MOST_PREDICTIONS = 300_000_000  # that one fold asks for, which take 2.4 GB
RUNAWAY = 1e6  # a network with a larger weight has diverged
_FARTHEST = 1e15  # a wild row to be predicted is clipped to this, so that its prediction is finite
_AT_ONCE = 200_000  # inputs and activations in one forward pass, which so stays in the cache

_HIDDEN_UNITS: dict[str, Unit] = {"sigmoid": Sigmoid(), "tanh": Tanh(), "relu": ReLU()}

# Each layer's weights are (..., units, inputs + 1), with the biases last.
Weights = Sequence[Floats]


@dataclass(frozen=True)
class Architecture:
    """What the settings and the data together decide: the layers, their units, and the loss."""

    net: Settings
    inputs: int
    task: Task
    outputs: int  # the width of a prediction

    @classmethod
    def of(cls, net: Settings, data: Dataset) -> Self:
        self = cls(net, data.take(slice(0)).design().shape[1], data.task, data.outputs)
        if data.task == "regression" and net.loss == "log":
            raise InputError("The log loss is for classes: use the squared loss for a number.")
        if net.late_inputs and net.late_inputs >= self.inputs:
            raise InputError(f"Of {self.inputs} inputs, at most {self.inputs - 1} can be late.")
        if self.weights > MOST_WEIGHTS:
            raise InputError(
                f"This network would have {self.weights:,} weights, and the limit is "
                f"{MOST_WEIGHTS:,}. Use fewer hidden units or inputs."
            )
        return self

    def check_predictions(self, lambdas: int, rows: int) -> None:
        """Refuse a fold that would return too much."""
        if (count := lambdas * len(self.stages) * rows * self.outputs) > MOST_PREDICTIONS:
            raise InputError(
                f"Testing {rows:,} rows at each lambda and recorded step would make {count:,} "
                f"predictions at once, and the limit is {MOST_PREDICTIONS:,}. Use fewer rows."
            )

    @property
    def loss(self) -> str:
        return self.net.loss or ("squared" if self.task == "regression" else "log")

    @cached_property
    def output_units(self) -> int:
        """Two classes share one unit, which gives the chance of the second."""
        return 1 if self.task == "classification" and self.outputs == 2 else self.outputs

    @cached_property
    def kinds(self) -> list[Unit]:
        """The kind of unit in each layer."""
        output: Unit = Sigmoid()
        if self.task == "regression":
            output = Identity()
        elif self.task == "classification" and self.output_units > 1 and self.loss == "log":
            output = Softmax()
        return [*(_HIDDEN_UNITS[self.net.activation] for _ in self.net.widths), output]

    @cached_property
    def shapes(self) -> list[tuple[int, int]]:
        """(units, inputs + 1) for each layer."""
        late, widths = self.net.late_inputs, self.net.widths
        inputs = [self.inputs - late, widths[0] + late, *widths[1:]]
        return [(u, n + 1) for u, n in zip([*widths, self.output_units], inputs, strict=True)]

    @cached_property
    def widest(self) -> int:
        """The most inputs to any layer."""
        return max(inputs for _, inputs in self.shapes)

    @cached_property
    def units(self) -> int:
        return sum(units for units, _ in self.shapes)

    @cached_property
    def weights(self) -> int:
        return sum(units * inputs for units, inputs in self.shapes)

    @cached_property
    def stages(self) -> tuple[int, ...]:
        return self.net.stages

    def starting_weights(self, start: int = 0) -> list[Floats]:
        """Drawn hidden unit by hidden unit, so that one more leaves the others as they were."""
        layers, init = [], self.net.init
        for i, (units, width) in enumerate(self.shapes):
            drawn = np.random.default_rng([self.net.seed, start, i]).uniform(-1, 1, units * width)
            # The hidden units are the first layer's rows, and a later layer's columns.
            w = drawn.reshape(width, units).T if i else drawn.reshape(units, width)
            reach = math.sqrt(3 / max(width - 1, 1)) if init is None else init  # variance 1/inputs
            biases = w[:, :1] * (init or 0)  # they start at 0, unless `init` is given
            layers.append(np.hstack([w[:, 1:] * reach, biases], dtype=np.float32))
        return layers

    def targets(self, y: Floats) -> Floats:
        """(output units, ...): what each unit should put out. A number is already standardised."""
        if self.task == "regression":
            return y[None]
        if self.task == "multilabel":
            on = np.moveaxis(y, -1, 0)
        else:
            on = np.equal.outer(np.arange(self.outputs)[-self.output_units :], y)
        soft = self.net.soft_targets
        shared_by = self.outputs - 1 if isinstance(self.kinds[-1], Softmax) else 1
        return np.where(on, 1 - soft, soft / shared_by)

    def layers(self, weights: Weights) -> list[Layer]:
        pairs = zip(weights, self.kinds, strict=True)
        return [Layer(w[..., :-1], w[..., -1:], unit) for w, unit in pairs]

    def hidden_outputs(self, layers: Sequence[Layer], x: Floats) -> list[Floats]:
        """For each hidden layer, (..., units, rows)."""
        hidden, late = layers[:-1], self.net.late_inputs
        if not late:
            return forward(hidden, x)[1:]
        _, o = forward(hidden[:1], x[..., :-late, :])
        joined = np.broadcast_to(x[..., -late:, :], (*o.shape[:-2], late, o.shape[-1]))
        return [o, *forward(hidden[1:], np.concatenate([o, joined], -2))[1:]]

    @np.errstate(all="ignore")
    def predict(self, layers: Sequence[Layer], x: Floats, scaling: "Scaling") -> Floats:
        """(..., outputs, rows): chances, or a number in the target's units."""
        w, b, unit = layers[-1]
        net = _finite(w @ self.hidden_outputs(layers, x)[-1] + b).astype(float, copy=False)
        if self.task == "regression":
            return net * scaling.spread + scaling.mean
        if self.output_units < self.outputs:  # not 1 − o, which would round a small chance to 0
            return unit.output(np.concatenate([-net, net], -2))
        if self.task == "classification" and isinstance(unit, Sigmoid):
            return Softmax().output(-np.logaddexp(0, -net))  # o / Σo, even where every o underflows
        return unit.output(net)

    def row_slices(self, rows: int, networks: int = 1) -> Iterator[slice]:
        """A forward pass takes a few rows at a time, so that its memory does not grow with them."""
        some = max(64, _AT_ONCE // (self.inputs + networks * self.units))
        return (slice(i, i + some) for i in range(0, max(rows, 1), some))


@dataclass(frozen=True, eq=False)
class Scaling:
    """What is learned from the training rows before any weight: how to scale inputs and target."""

    inputs: Scaler
    mean: Floats  # (..., 1, 1), as is `spread`; 0 and 1 unless the target is a number
    spread: Floats

    @np.errstate(all="ignore")
    def x(self, X: Floats) -> Floats:
        """A network's (..., inputs, rows), from (..., rows, inputs) as given."""
        return _finite(self.inputs(X).mT)

    def of_fold(self, i: int) -> "Scaling":
        scaler = Scaler(self.inputs.mean[i], self.inputs.centre[i], self.inputs.factor[i])
        return Scaling(scaler, self.mean[i], self.spread[i])


@dataclass(frozen=True, eq=False)
class Network:
    """One network as it stood after `step` passes. Its weights apply to scaled inputs.

    One that has `diverged` holds the weights of the last stage at which they were sound.
    """

    step: int
    layers: Weights
    diverged: bool
    architecture: Architecture
    scaling: Scaling

    @property
    def weights(self) -> tuple[Floats, ...]:
        """For each layer, (inputs, units)."""
        return tuple(layer[:, :-1].T for layer in self.layers)

    @property
    def biases(self) -> tuple[Floats, ...]:
        """For each layer, (units,)."""
        return tuple(layer[:, -1] for layer in self.layers)

    @np.errstate(all="ignore")
    def activations(self, data: Dataset) -> list[Floats]:
        """For each hidden layer, (rows, units)."""
        x = self.scaling.x(self._design(data))
        return [o.T for o in self.architecture.hidden_outputs(self._plain_layers(), x)]

    def predict(self, data: Dataset) -> Floats:
        """(rows, data.outputs): the chance of each class or 0/1 target, or one number."""
        X, layers = self._design(data), self._plain_layers()
        parts = [
            self.architecture.predict(layers, self.scaling.x(X[rows]), self.scaling)
            for rows in self.architecture.row_slices(len(X))
        ]
        return np.hstack(parts).T

    def _plain_layers(self) -> list[Layer]:
        """In float64: a float32 product rounds a row differently by the rows beside it."""
        return self.architecture.layers([layer.astype(float) for layer in self.layers])

    def _design(self, data: Dataset) -> Floats:
        X, inputs = data.design(), self.architecture.inputs
        if X.shape[1] != inputs:
            raise InputError(f"This network takes {inputs} inputs, not {X.shape[1]}.")
        return np.asarray(X, float)


def _finite(x: Floats) -> Floats:
    if np.abs(x).max(initial=0) <= _FARTHEST:
        return x
    return np.nan_to_num(x).clip(-_FARTHEST, _FARTHEST)
