"""The train lab's knobs, and the values that suit each world."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from engine.data.dataset import Dataset
from engine.labs.common import knobs
from engine.labs.common.edits import EDITS
from engine.labs.common.knob import Knob, log_grid
from engine.labs.common.source import WorldOrFile
from engine.labs.common.weight_options import weight_options
from engine.models.mlp import MLP

ACTIVATION = Knob(
    "activation", "The hidden units' function", str, words=("sigmoid", "tanh", "relu")
)
LAYERS = Knob("layers", "Hidden layers, each of --hidden units", int, low=1, high=8)
BATCH = Knob("batch", "Examples per update (default: all)", int, low=1)
DROPOUT = Knob("dropout", "The chance that a hidden unit is left out in training", low=0, high=0.95)
INPUT_NOISE = Knob(
    "input-noise", "The deviation of noise added to the scaled inputs in training", low=0, high=100
)

_RECORDED_STEPS = 80
# The settings that `MLP` takes under the same names.
_PASSED_ON = ["activation", "loss", "steps", "rate", "momentum", "batch", "lam", "seed"]
_PASSED_ON += ["dropout", "input_noise"]
_USUAL = {"hidden": 4, "activation": "sigmoid", "rate": 0.5, "steps": 1000}
_FOR_NUMBERS = {"activation": "tanh", "rate": 0.05}
_BY_WORLD: dict[str, dict[str, Any]] = {
    "circle": {"activation": "tanh", "hidden": 8},
    "xor": {"activation": "tanh", "hidden": 8},
    "spiral": {"activation": "tanh", "hidden": 16, "steps": 2000},
    "sine": {"rate": 0.1, "hidden": 8, "steps": 2000},
}
N_BY_WORLD = {"spiral": 120, "sine": 15, "vowels": 120}

# Stops at which one press of L or N cures the opening world's overfitting in nine samples of ten.
OPENING_STOPS = {"lam": (0.0, *log_grid(0.3, 30)), "n": (8, 15, 30, 60, 480, 960, 1920, 3840)}


@dataclass(frozen=True)
class Settings(WorldOrFile):
    lam: float = knobs.LAMBDA.at(0.0)
    n: int | None = knobs.N.at(None)
    hidden: int | None = knobs.HIDDEN.at(None)
    validation: int | None = knobs.VALIDATION.at(None)
    penalty: str = knobs.PENALTY.at("l2")
    l1_share: float = knobs.L1_SHARE.at(0.5)
    prior_mean: float = knobs.PRIOR_MEAN.at(0.0)
    penalty_version: int = knobs.VERSION.at(0)
    layers: int = LAYERS.at(1)
    activation: str | None = ACTIVATION.at(None)
    loss: str | None = knobs.LOSS.at(None)
    steps: int | None = knobs.STEPS.at(None)
    rate: float | None = knobs.RATE.at(None)
    momentum: float = knobs.MOMENTUM.at(0.9)
    batch: int | None = BATCH.at(None)
    no_scale: bool = knobs.NO_SCALE.at(False)
    folds: int | str | None = knobs.FOLDS.at(None)
    dropout: float = DROPOUT.at(0.0)
    input_noise: float = INPUT_NOISE.at(0.0)
    plain: bool = knobs.PLAIN.at(False)
    edits: tuple[str, ...] = EDITS.at(())

    def suited(self, data: Dataset) -> dict[str, Any]:
        """Values for the network's settings that the user has left open."""
        numeric = data.task == "regression"
        values = _USUAL | (_FOR_NUMBERS if numeric else {"hidden": 4 if data.outputs < 4 else 16})
        values |= _BY_WORLD.get(self.data.casefold(), {})
        values["loss"] = "squared" if numeric else "log"
        return {name: value for name, value in values.items() if getattr(self, name) is None}

    def network(self) -> MLP:
        """The learner, once every setting has a value. It records evenly on a log scale."""
        recorded = np.geomspace(1, self.steps or 1, _RECORDED_STEPS).round().astype(int)
        return MLP(
            hidden=(self.hidden or 1,) * self.layers,
            record=tuple(recorded.tolist()),
            **{name: getattr(self, name) for name in _PASSED_ON},
            **weight_options(self),
        )
