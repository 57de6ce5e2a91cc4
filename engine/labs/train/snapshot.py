"""The train lab's snapshot: one network at each recorded step, and what is known about it."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from engine.arrays import Floats
from engine.data.dataset import Dataset
from engine.evaluation.calibration import Reliability, reliability, true_reliability
from engine.evaluation.metrics import true_loss
from engine.evaluation.overfitting import Verdict, judge, judge_held_out
from engine.labs.common.lab import Snapshot
from engine.labs.common.sample import Sample
from engine.labs.common.trace import Trace
from engine.labs.common.weight_options import describe_penalty
from engine.labs.train.scores import Scores, stacked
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
    rival_lambdas: tuple[float, ...] = ()
    rival_scores: Scores | None = None  # after the last step, at each of those lambdas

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

    def verdict(self, frame: int) -> tuple[Verdict, str]:
        """The verdict and its rival's name. Other lambdas are rivals only at the last step."""
        scores, names = self.scores, [f"step {step}" for step in self.steps]
        if self.rival_scores and frame == len(names) - 1:
            # An earlier step is the rival that the curves show, so it is named if it will do.
            by_step = self._judge(frame, scores)
            scores = stacked([scores, self.rival_scores])
            names += [f"lambda {lam:g}" for lam in self.rival_lambdas]
            if by_step.kind == self._judge(frame, scores).kind == "overfit":
                return by_step, names[by_step.rival]
        verdict = self._judge(frame, scores)
        return verdict, names[verdict.rival]

    def _judge(self, frame: int, scores: Scores) -> Verdict:
        if self.sample.world:
            return judge(frame, scores.train, scores.true, self.sample.world)
        return judge_held_out(frame, scores.train, scores.validation_rows, self.sample.validation)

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
        curves = {name: values for name, values in vars(self.scores).items() if values.ndim == 1}
        return {"step": self.steps, **curves}

    def results(self) -> dict[str, Any]:
        last, data = len(self.networks) - 1, self.sample.train
        verdict, rival = self.verdict(last)
        unknown = {} if self.sample.world else {"true": None, "true_loss": None}
        return {
            "curves": self.table() | unknown,
            "best_step": self.steps[self.best_frame(last)],
            "noise_floor": self.floor(loss=False),
            "verdict": verdict.results(rival),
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
