"""The lab's knobs, and the rows that they lead to."""

from dataclasses import dataclass, replace

from engine.data.dataset import Dataset
from engine.data.loading import require_classes
from engine.labs.common import knobs
from engine.labs.common.edits import EDITS
from engine.labs.common.sample import n_stops, some_rows
from engine.labs.common.source import WorldOrFile
from engine.labs.common.weight_options import weight_options
from engine.models.linear import Linear

RULES = ("cv", "one-se", "evidence")
SYNONYMS = {"1se": "one-se"}  # glmnet's spelling, which --lambda takes and the JSON gives too
_BY_WORLD = {  # n and degree
    "bits": (60, 1),
    "circle": (60, 5),
    "xor": (60, 1),  # to show what a model without products cannot do
    "spiral": (120, 5),
    "sine": (15, 12),
    "vowels": (120, 2),
}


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
    no_products: bool = knobs.NO_PRODUCTS.at(False)
    by_error: bool = knobs.BY_ERROR.at(False)
    folds: int | str | None = knobs.FOLDS.at(None)
    edits: tuple[str, ...] = EDITS.at(())

    def model(self) -> Linear:
        lam = 0.0 if isinstance(self.lam, str) else self.lam
        options = weight_options(self)
        return Linear(self.degree or 1, self.loss, lam, products=not self.no_products, **options)


def draw_rows(settings: Settings) -> tuple[Settings, Dataset, tuple[int, ...]]:
    """The settings with the data's values filled in, the rows before edits, and n's stops."""
    if world := settings.world():
        n, degree = _BY_WORLD[world.name]
        data, stops = world.sample(settings.n or n, settings.seed), knobs.N.stops
        settings = replace(settings, noise=world.noise, degree=settings.degree or degree)
    else:
        data = settings.load()
        stops = n_stops(len(data))
        data = require_classes(some_rows(data, settings.n, settings.seed))
        settings = replace(settings, target=data.target, degree=settings.degree or 1)
    loss = settings.loss or ("log" if data.classes else "squared")
    return replace(settings, n=len(data), task=data.task, loss=loss), data, stops
