"""The knobs of the cures lab, and the overfitted network that they describe."""

from dataclasses import dataclass

from engine.labs.common import knobs
from engine.labs.common.repeats import MOST_ROWS
from engine.labs.common.simulation import SAMPLES
from engine.labs.common.source import WorldOrFile
from engine.models.mlp import MLP
from engine.models.presets import quick_network, usual_steps

N_BY_WORLD = {"circle": 80, "spiral": 120, "sine": 15}


@dataclass(frozen=True)
class Settings(WorldOrFile):
    data: str = knobs.DATA.at("circle")
    n: int | None = knobs.N.at(None, high=MOST_ROWS)
    hidden: int = knobs.HIDDEN.at(16, low=2, stops=knobs.HIDDEN.stops[1:])
    samples: int | None = SAMPLES.at(None, high=10_000, stops=(10, *SAMPLES.stops[:4]))
    steps: int | None = knobs.STEPS.at(None, low=2)
    folds: int | str | None = knobs.FOLDS.at(None)

    def network(self, task: str) -> MLP:
        return quick_network(task, self.hidden, self.steps or usual_steps(self.data), self.seed)
