"""The train lab's snapshot: one network at each recorded step, and what is known about it."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from engine.arrays import Floats
from engine.data.dataset import Dataset
from engine.evaluation.calibration import Reliability, reliability, true_reliability
from engine.evaluation.metrics import true_loss
from engine.evaluation.overfitting import Verdict
from engine.labs.common.lab import Snapshot
from engine.labs.common.sample import Sample
from engine.labs.common.trace import Trace
from engine.labs.common.weight_options import describe_penalty
from engine.labs.train.scores import Scores
from engine.labs.train.settings import Settings
from engine.models.mlp import Network


@dataclass(frozen=True, eq=False, kw_only=True)
class Run(Snapshot):
    """A frame is an index into `networks`."""

    settings: Settings
    sample: Sample
    networks: tuple[Network, ...]
    scores: Scores  # of `networks`
    trace: Trace
    verdicts: tuple[Verdict, ...] = ()  # on each frame, once the rivals have been trained

    @property
    def lambda_meaning(self) -> str:
        return describe_penalty(self.settings.penalty, self.settings.penalty_version)

    @property
    def steps(self) -> list[int]:
        return [network.step for network in self.networks]

    @property
    def diverged(self) -> bool:
        return self.networks[-1].diverged

    def best_frame(self, frame: int) -> int:
        """Up to a frame: the lowest validation error, with ties going to the lowest loss."""
        known = slice(frame + 1)
        return int(
            np.lexsort([self.scores.validation_loss[known], self.scores.validation[known]])[0]
        )

    def floor(self, loss: bool) -> float | None:
        """The least true error, or loss, that any hypothesis could have."""
        world = self.sample.world
        if world and loss:
            return float(true_loss(world, world.truth, str(self.settings.loss)))
        return world.floor if world else None

    def encode(self, frame: int, data: Dataset) -> tuple[Floats, Floats]:
        """The hidden values (rows, units), layer after layer, and the predictions."""
        network = self.networks[frame]
        return np.hstack(network.activations(data)), network.predict(data)

    def probe(self, frame: int, X: Floats) -> tuple[Floats, Floats]:
        """As `encode`, at inputs of the caller's choosing."""
        return self.encode(frame, replace(self.sample.train, X=X))

    def reliability(self, frame: int) -> Reliability:
        network, world = self.networks[frame], self.sample.world
        if world:
            return true_reliability(world, network.predict(world.population))
        return reliability(self.sample.validation, network.predict(self.sample.validation))

    def table(self) -> dict[str, Any]:
        return {"step": self.steps, **vars(self.scores)}

    def results(self) -> dict[str, Any]:
        last, data = len(self.networks) - 1, self.sample.train
        unknown = {} if self.sample.world else {"true": None, "true_loss": None}
        return {
            "curves": self.table() | unknown,
            "best_step": self.steps[self.best_frame(last)],
            "noise_floor": self.floor(loss=False),
            "verdict": self.verdicts[last].results() if self.verdicts else None,
            "diverged": self.diverged,
            "hidden": self._hidden_table(last),
            "loo": self.trace.results(last),
            "reliability": self.reliability(last).results() if data.classes else None,
        }

    def _hidden_table(self, frame: int) -> list[dict[str, Any]]:
        data = self.sample.train
        hidden, predictions = self.encode(frame, data)
        outputs, labels = predictions[:, 0], data.y
        if data.classes:
            outputs, labels = np.array(data.classes)[[predictions.argmax(1), data.y]]
        columns = (data.row_numbers + 1, data.X, hidden, outputs, labels)
        names = ("row", "input", "hidden", "output", "label")
        return [
            dict(zip(names, row, strict=True))
            for row in zip(*(c.tolist() for c in columns), strict=True)
        ]
