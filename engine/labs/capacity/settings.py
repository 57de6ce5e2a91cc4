"""The knobs of the capacity lab."""

from dataclasses import dataclass

from engine.labs.capacity.families import FAMILIES
from engine.labs.common import knobs
from engine.labs.common.knob import Knob
from engine.labs.common.repeats import MOST_ROWS
from engine.labs.common.simulation import SAMPLES
from engine.labs.common.source import WorldOrFile

MODEL = Knob("model", "The learner", str, words=tuple(FAMILIES), key="a")
SIZES = Knob(
    "sizes", "The degrees, units, depths or values of k to try, as in 1,2,4", int, 0, many=True
)


@dataclass(frozen=True)
class Settings(WorldOrFile):
    data: str = knobs.DATA.at("sine")
    lam: float = knobs.LAMBDA.at(0.0)
    n: int | None = knobs.N.at(None, high=MOST_ROWS)
    model: str = MODEL.at("polynomial")
    sizes: tuple[int, ...] = SIZES.at(())
    samples: int | None = SAMPLES.at(None, high=10_000)
    steps: int | None = knobs.STEPS.at(None)
    folds: int | str | None = knobs.FOLDS.at(None)
