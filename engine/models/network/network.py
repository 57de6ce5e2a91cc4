"""A trained network, and the plain forward pass that makes every prediction."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats
from engine.data.dataset import Dataset
from engine.data.scaling import Scaler
from engine.errors import InputError
from engine.models.network.outputs import Output
from engine.models.network.settings import Settings
from engine.models.network.units import UNITS

_FARTHEST = 1e15  # a wild row to be predicted is clipped to this, so that its prediction is finite


@dataclass(frozen=True, eq=False)
class Frame:
    """What is learned from the training rows before any weight: how to scale inputs and target."""

    inputs: Scaler
    mean: Floats  # (..., 1, 1), as is `spread`; 0 and 1 unless the target is a number
    spread: Floats

    def read(self, X: Floats, dtype: type = np.float32) -> Floats:
        """The first layer's (..., inputs, rows) from (..., rows, inputs) as given."""
        with np.errstate(all="ignore"):
            return _finite(np.ascontiguousarray(self.inputs(X).mT, dtype))

    def of_fold(self, i: int) -> "Frame":
        scaler = Scaler(self.inputs.mean[i], self.inputs.centre[i], self.inputs.gain[i])
        return Frame(scaler, self.mean[i], self.spread[i])

    def predict(self, output: Output, z: Floats) -> Floats:
        """(..., outputs, rows) from the output units' summed inputs, (..., units, rows)."""
        predictions = output.predict(_finite(z).astype(float))
        return predictions * self.spread + self.mean if output.standardised else predictions


@dataclass(frozen=True, eq=False)
class Network:
    """One network as it stood after `step` passes. Its weights apply to scaled inputs.

    One that has `diverged` holds the weights of the last stage at which they were sound.
    """

    step: int
    layers: tuple[Floats, ...]  # each (units, inputs + 1), with the biases last
    diverged: bool
    settings: Settings
    output: Output
    frame: Frame

    @property
    def weights(self) -> tuple[Floats, ...]:
        """For each layer, (inputs, units)."""
        return tuple(layer[:, :-1].T for layer in self.layers)

    @property
    def biases(self) -> tuple[Floats, ...]:
        """For each layer, (units,)."""
        return tuple(layer[:, -1] for layer in self.layers)

    def activations(self, data: Dataset) -> list[Floats]:
        """For each hidden layer, (rows, units)."""
        return [a.T.astype(float) for a in self._forward(data)[:-1]]

    def predict(self, data: Dataset) -> Floats:
        """(rows, data.outputs): the chance of each class or 0/1 target, or one number."""
        return self.frame.predict(self.output, self._forward(data)[-1]).T

    def _forward(self, data: Dataset) -> list[Floats]:
        X, inputs = data.design(), self.frame.inputs.mean.shape[-1]
        if X.shape[1] != inputs:
            raise InputError(f"This network takes {inputs} inputs, not {X.shape[1]}.")
        return forward(self.settings, self.layers, self.frame.read(X, np.float64))


@np.errstate(all="ignore")
def forward(net: Settings, layers: Sequence[Floats], x: Floats) -> list[Floats]:
    """Each hidden layer's activations and then the outputs' summed inputs: (..., units, rows)."""
    early = x.shape[-2] - net.late_inputs
    values = [x[..., :early, :]]
    for i, layer in enumerate(layers):
        width = values[-1].shape[-2]
        z = layer[..., :width] @ values[-1]
        z += layer[..., -1:]
        if i == 1 and net.late_inputs:
            z += layer[..., width:-1] @ x[..., early:, :]
        values.append(UNITS[net.activation].value(z) if i < len(net.widths) else z)
    return values[1:]


def _finite(x: Floats) -> Floats:
    if np.abs(x).max(initial=0) <= _FARTHEST:
        return x
    return np.nan_to_num(x).clip(-_FARTHEST, _FARTHEST)
