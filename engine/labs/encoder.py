"""The 8-3-8 network: eight patterns must pass through a few hidden units, so it invents a code."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from engine.arrays import Floats
from engine.data.dataset import Dataset, Feature
from engine.labs.common import knob, knobs
from engine.labs.common.lab import Lab, Snapshot
from engine.labs.common.weight_options import describe_penalty
from engine.models.mlp import MLP

SIZE = 8
PATTERNS = tuple("0" * i + "1" + "0" * (SIZE - 1 - i) for i in range(SIZE))
_IDENTITY = Dataset(
    np.eye(SIZE), np.eye(SIZE, dtype=int), tuple(map(Feature, PATTERNS)), "multilabel", PATTERNS
)


@dataclass(frozen=True)
class Settings(knob.Settings):
    """The textbook's settings. Its rate of 0.3 is for half the squared error."""

    hidden: int = knobs.HIDDEN.at(3, high=SIZE, stops=())
    lam: float = knobs.LAMBDA.at(0.0, stops=(0, *knob.log_grid(0.001, 0.1)))
    seed: int = knobs.SEED.at(0)
    steps: int = knobs.STEPS.at(5000)
    rate: float = knobs.RATE.at(0.15)
    momentum: float = knobs.MOMENTUM.at(0.0)
    plain: bool = knobs.PLAIN.at(False)


@dataclass(frozen=True, eq=False, kw_only=True)
class Run(Snapshot):
    settings: Settings
    steps: tuple[int, ...]
    hidden: Floats  # (frames, patterns, units)
    outputs: Floats  # (frames, patterns, outputs)
    weights: Floats  # (frames, 1 + inputs, units): the bias first
    diverged: bool

    @property
    def lambda_meaning(self) -> str:
        return describe_penalty()

    @property
    def output_errors(self) -> Floats:
        """(frames, outputs): each output's squared error, summed over the patterns."""
        return np.square(self.outputs - _IDENTITY.y).sum(1)

    def correct(self, frame: int) -> int:
        return int((self.outputs[frame].argmax(1) == np.arange(SIZE)).sum())

    def codes(self, frame: int) -> list[str]:
        """Each pattern's hidden values, rounded to bits."""
        return ["".join(str(int(value > 0.5)) for value in row) for row in self.hidden[frame]]

    def table(self) -> dict[str, Any]:
        errors = {f"error_{i}": each for i, each in enumerate(self.output_errors.T, 1)}
        return {"step": self.steps, **errors}

    def results(self) -> dict[str, Any]:
        rows = zip(PATTERNS, self.hidden[-1], self.codes(-1), self.outputs[-1], strict=True)
        return {
            "hidden": [
                dict(zip(("input", "hidden", "code", "output"), row, strict=True)) for row in rows
            ],
            "correct": self.correct(-1),
            "distinct_codes": len(set(self.codes(-1))),
            "diverged": self.diverged,
            "curves": {
                "step": self.steps,
                "output_errors": self.output_errors,
                "hidden": self.hidden,
                "weights": self.weights,
            },
        }


def run(settings: Settings) -> Iterator[Run]:
    record = tuple(np.linspace(0, settings.steps, 101).astype(int).tolist())
    chosen = {name: value for name, value in vars(settings).items() if name != "plain"}
    net = MLP(**chosen, loss="squared", batch=1, init=0.1, scale=False, record=record)
    steps, frames = [], []
    for network in net.train_plainly(_IDENTITY) if settings.plain else net.train(_IDENTITY):
        steps.append(network.step)
        into_hidden = np.vstack([network.biases[0], network.weights[0]])
        frames.append((network.activations(_IDENTITY)[0], network.predict(_IDENTITY), into_hidden))
        hidden, outputs, weights = map(np.array, zip(*frames, strict=True))
        yield Run(
            settings=settings,
            steps=tuple(steps),
            hidden=hidden,
            outputs=outputs,
            weights=weights,
            diverged=network.diverged,
            progress=1 if network.diverged else network.step / settings.steps,
        )
        if network.diverged:
            return


LAB = Lab("encoder", Settings(), run)
