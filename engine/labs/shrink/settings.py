"""The knobs of the shrink lab."""

from dataclasses import dataclass

from engine.labs.common import knobs
from engine.labs.common.knob import Knob
from engine.labs.common.source import Reading
from engine.models.one_number import FOR_CHANCES, LOSSES, Objective

VALUES = Knob("values", "The values, as in 1,1,1,0", many=True, key="f", low=-1e15, high=1e15)
BIAS = Knob("p", "The coin's chance of a 1", low=0, high=1)
LAMBDA1 = Knob("lambda1", "With both penalties at once: the one charged per example", low=0)
ORDER = Knob(
    "order",
    "The order in which Learn0 and Learn1 see the values",
    str,
    words=("given", "reversed", "sorted"),
)


@dataclass(frozen=True)
class Settings(Reading):
    data: str | None = knobs.DATA.at(
        None, help="A file, or coin; or else use --values", built_in=("coin",)
    )
    target: str | None = knobs.TARGET.at(None, help="The file's column (default: the last)")
    lam: float = knobs.LAMBDA.at(2.0, stops=(0, 0.1, 0.3, 0.5, 1, 2, 3, 5, 10, 20, 30, 100))
    n: int | None = knobs.N.at(None, low=1, help="Number of values; typed ones are repeated")
    prior_mean: float = knobs.PRIOR_MEAN.at(0.5, key="<>", stops=(0, 0.25, 0.5, 0.75, 1))
    rate: float = knobs.RATE.at(0.1, key="[]", stops=(0.01, 0.03, 0.1, 0.3, 0.5, 1, 1.5, 2, 2.5))
    values: tuple[float, ...] | None = VALUES.at(None)
    order: str = ORDER.at("given")
    loss: str = knobs.LOSS.at("squared", words=LOSSES)
    penalty: str = knobs.PENALTY.at(
        "l2", words=(*knobs.PENALTY.words, *FOR_CHANCES), stops=knobs.PENALTY.words
    )
    l1_share: float = knobs.L1_SHARE.at(0.5)
    penalty_version: int | None = knobs.VERSION.at(None, help="Changes nothing: both are shown")
    lambda1: float = LAMBDA1.at(0.5)
    steps: int | None = knobs.STEPS.at(None, help="Passes to trace (default: until they settle)")
    p: float | None = BIAS.at(None)
    seed: int | None = knobs.SEED.at(None, help="Picks the coin's flips")

    @property
    def objective(self) -> Objective:
        return Objective(self.prior_mean, self.loss, self.penalty, self.l1_share)
