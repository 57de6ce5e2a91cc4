"""The lab's knobs, and the rows that they lead to."""

from dataclasses import dataclass, replace

import numpy as np

from engine.data.dataset import Dataset
from engine.data.loading import require_classes
from engine.errors import InputError
from engine.labs.common import knobs
from engine.labs.common.source import WorldOrFile
from engine.models.linear import Linear

RULES = ("cv", "one-se", "evidence")
SYNONYMS = {"1se": "one-se"}  # glmnet's spelling, which --lambda takes and the JSON gives too
_BY_WORLD = {"bits": (60, 1), "sine": (15, 12), "vowels": (120, 2), "spiral": (120, 5)}  # n, degree
_OTHER_WORLDS = (60, 5)


@dataclass(frozen=True)
class Settings(WorldOrFile):
    data: str = knobs.DATA.at("sine")
    lam: float | str = knobs.LAMBDA.at(
        0.0,
        words=RULES,
        synonyms=tuple(SYNONYMS),
        help="Penalty strength, or a rule that learns it",
    )
    n: int | None = knobs.N.at(None, help="Number of examples (default: all of a file)")
    degree: int | None = knobs.DEGREE.at(None)
    penalty: str = knobs.PENALTY.at("l2")
    l1_share: float = knobs.L1_SHARE.at(0.5)
    prior_mean: float = knobs.PRIOR_MEAN.at(0.0)
    penalty_version: int = knobs.VERSION.at(0)
    loss: str | None = knobs.LOSS.at(None)
    no_scale: bool = knobs.NO_SCALE.at(False)
    folds: int | str | None = knobs.FOLDS.at(None)

    def model(self) -> Linear:
        return Linear(
            degree=self.degree or 1,
            loss=self.loss,
            lam=0.0 if isinstance(self.lam, str) else self.lam,
            penalty=self.penalty,
            prior_mean=self.prior_mean,
            penalty_version=self.penalty_version,
            l1_share=self.l1_share,
            scale=not self.no_scale,
        )


def gather(settings: Settings) -> tuple[Settings, Dataset, tuple[int, ...]]:
    """The settings with the data's own values filled in, the rows to fit, and the stops for n."""
    if world := settings.world():
        n, degree = _BY_WORLD.get(world.name, _OTHER_WORLDS)
        data, stops = world.sample(settings.n or n, settings.seed), knobs.N.stops
        settings = replace(settings, noise=world.noise, degree=settings.degree or degree)
    else:
        data = settings.load()
        stops = (*(stop for stop in knobs.N.stops if stop < len(data)), len(data))
        data = require_classes(_some_rows(data, settings.n or len(data), settings.seed))
        settings = replace(settings, target=data.target, degree=settings.degree or 1)
    loss = settings.loss or ("log" if data.classes else "squared")
    return replace(settings, n=len(data), task=data.task, loss=loss), data, stops


def _some_rows(data: Dataset, n: int, seed: int) -> Dataset:
    if n > len(data):
        raise InputError(f"There are only {len(data):,} usable rows. Use a smaller --n, or none.")
    if n == len(data):
        return data
    return data.take(np.sort(np.random.default_rng(seed).permutation(len(data))[:n]))
