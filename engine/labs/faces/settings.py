"""The knobs of the faces lab."""

from dataclasses import dataclass

from engine.data.images.sources import CMU, DRAWN
from engine.labs.common import knob, knobs
from engine.labs.common.knob import Knob

SIZE = Knob("size", "Shrink pictures to at most this many pixels a side", int, low=4, high=128)


@dataclass(frozen=True)
class Settings(knob.Settings):
    data: str = knobs.DATA.at(
        DRAWN, help=f"A folder or archive of pictures, {CMU} or {DRAWN}", built_in=(DRAWN, CMU)
    )
    target: str | None = knobs.TARGET.at(
        None,
        help="pose, person, expression or eyes; class, for folders of pictures",
        key="t",
        stops=("pose", "person", "expression", "eyes"),
    )
    group: str | None = knobs.GROUP.at(
        None, help="Test on new people: person holds out whole people"
    )
    n: int | None = knobs.N.at(None, help="Number of training pictures (default: 60% of all)")
    lam: float = knobs.LAMBDA.at(1.0)
    hidden: int | None = knobs.HIDDEN.at(
        None, help="Hidden units (default: 3, or one for each of many classes)", high=256
    )
    penalty: str = knobs.PENALTY.at("l2", key="")
    l1_share: float = knobs.L1_SHARE.at(0.5)
    prior_mean: float = knobs.PRIOR_MEAN.at(0.0)
    penalty_version: int = knobs.VERSION.at(0)
    seed: int = knobs.SEED.at(0)
    steps: int = knobs.STEPS.at(400)
    rate: float = knobs.RATE.at(0.1)
    momentum: float = knobs.MOMENTUM.at(0.9)
    loss: str = knobs.LOSS.at("log")
    no_scale: bool = knobs.NO_SCALE.at(False)
    size: int = SIZE.at(32)
