"""A chosen model, down to its last setting: all that it takes to fit it again with no search."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from functools import partial
from typing import Any

import numpy as np

from engine.arrays import Floats
from engine.data.dataset import Dataset
from engine.data.encoding import Training
from engine.errors import InputError, suggest
from engine.models.families.classic import DecisionTree, Lasso, LogRidge, NeuralNetwork, Ridge
from engine.models.families.ensembles import Boosted, Forest
from engine.models.families.model import Model, Predictor
from engine.models.families.own import Own

FAMILIES = {
    kind.family: kind
    for kind in (Model, Ridge, LogRidge, Lasso, DecisionTree, NeuralNetwork, Forest, Boosted, Own)
}
BLEND = "blend"


@dataclass(frozen=True, eq=False)
class Recipe:
    """A weighted mean of models, each at one lambda and step."""

    members: tuple[Model, ...]
    weights: tuple[float, ...] = (1,)
    sharpness: float = 1  # chances are raised to this power, since a mean of them is too timid
    favour: tuple[float, ...] = ()  # the class to name has the largest chance times its favour

    @property
    def name(self) -> str:
        return self.members[0].name if len(self.members) == 1 else BLEND

    @property
    def in_threads(self) -> bool:
        return all(model.in_threads for model in self.members)

    def fit(self, training: Training) -> Predictor:
        """Its predictor gives (rows, outputs)."""
        return partial(_predict, self, [model.fit(training) for model in self.members])

    def combine(self, predictions: Sequence[Floats]) -> Floats:
        """From each member's (rows, outputs)."""
        pairs = zip(self.weights, predictions, strict=True)
        mean = np.asarray(sum(weight * each.astype(float) for weight, each in pairs))
        if mean.shape[1] == 1:
            return mean
        mean **= self.sharpness
        return mean / mean.sum(1, keepdims=True)

    def votes(self, predictions: Floats) -> Floats:
        return predictions * self.favour if self.favour else predictions

    def described(self) -> dict[str, Any]:
        """As plain data, which `Recipe.read` takes."""
        pairs = zip(self.members, self.weights, strict=True)
        found: dict[str, Any] = {"models": [_described(*pair) for pair in pairs]}
        if self.sharpness != 1:
            found["sharpness"] = self.sharpness
        return found | {"favour": list(self.favour)} if self.favour else found

    @classmethod
    def read(cls, described: Mapping[str, Any]) -> "Recipe":
        try:
            members, weights = zip(*(_member(**each) for each in described["models"]), strict=True)
            rest = {name: value for name, value in described.items() if name != "models"}
            return cls(members, weights, **rest)
        except (TypeError, KeyError) as error:
            raise InputError(f"The recipe is not as --script writes it: {error}.") from None


def _predict(recipe: Recipe, fitted: list[Predictor], data: Dataset) -> Floats:
    return recipe.combine([predict(data)[0] for predict in fitted])


def _described(model: Model, weight: float) -> dict[str, Any]:
    settings = {each.name: getattr(model, each.name) for each in fields(model)}
    chosen = {"lam": settings.pop("lambdas")[0], "steps": settings.pop("steps")[0]}
    given = {name: value for name, value in (chosen | settings).items() if value}
    return {"family": model.family, "weight": weight, **given}


def _member(
    family: str, weight: float, lam: float = 0, steps: int = 0, **settings: Any
) -> tuple[Model, float]:
    if family not in FAMILIES:
        raise InputError(f"There is no family {family!r}. {suggest(family, FAMILIES)}")
    return FAMILIES[family](lambdas=(lam,), steps=(steps,), **settings), weight
