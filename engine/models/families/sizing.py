"""Which models suit a table, and how large. Only its shape counts: none of its values."""

import math
from dataclasses import replace

import numpy as np

from engine.data.dataset import Dataset
from engine.models.families.classic import DecisionTree, Lasso, LogRidge, NeuralNetwork, Ridge
from engine.models.families.ensembles import Boosted, Forest
from engine.models.families.model import Model

FULL_BATCH, BATCH = 2_000, 256  # rows
_CATEGORY, _DATE = 4, 30  # about how many inputs each is encoded as
_COSTLY = 400  # inputs × outputs, past which a report makes do with fewer fits
_FOREST_WORK = 10_000_000  # trees × rows × inputs
_MOST_PREDICTIONS = 60_000_000  # of one model, at all its lambdas and steps


def width_of(data: Dataset) -> int:
    return sum(_DATE if f.is_date else _CATEGORY if f.levels else 1 for f in data.features)


def is_costly(data: Dataset) -> bool:
    return width_of(data) * data.outputs > _COSTLY


def is_wide(data: Dataset) -> bool:
    """Among many inputs, an L2 penalty cannot find the few that matter, and the lasso can."""
    return 5 * width_of(data) >= len(data) and width_of(data) >= 10


def usual_models(data: Dataset, seed: int, median: bool, net: NeuralNetwork) -> list[Model]:
    """The simplest first. With `median`, those that can aim at the typical target do."""
    linear = _linear(data)
    models = [Model(), linear]
    if not data.classes:
        models.append(LogRidge(lambdas=linear.lambdas, median=median))
    models.append(_lasso(data))
    if data.classes:
        models.append(DecisionTree(lambdas=(0.3, 1, 3, 10)))
    models += [net, _forest(data, seed), _boosted(data, seed, median)]
    return [_thinned(model, data) for model in models]


def quick_models(data: Dataset, seed: int, median: bool) -> list[Model]:
    linear, forest, boosted = _linear(data), _forest(data, seed), _boosted(data, seed, median)
    steps = max(boosted.steps[-1] // 4, 8)
    return [
        Model(),
        replace(linear, lambdas=linear.lambdas[1::2]),
        replace(forest, trees=forest.trees // 4),
        replace(boosted, steps=(steps // 2, steps), rate=0.35, leaves=boosted.leaves * 3 // 4),
    ]


def _linear(data: Dataset) -> Ridge:
    # Least squares costs the same for any number of lambdas, and logistic regression does not.
    largest = 4 if width_of(data) > 100 else 3
    if data.classes:
        least = 0 if is_costly(data) else -2  # with many weights, small lambdas take most time
        return Ridge(lambdas=tuple(10.0**power for power in range(least, largest + 1)))
    return Ridge(lambdas=_ones_and_threes(0.001, 10**largest))


def _lasso(data: Dataset) -> Lasso:
    # At about this lambda, no input of pure noise gets a weight.
    quiet = math.sqrt(2 * len(data) * math.log(width_of(data) + 1)) * (0.5 if data.classes else 2)
    return Lasso(lambdas=_ones_and_threes(quiet / (12 if data.classes else 40), 2 * quiet))


def _ones_and_threes(low: float, high: float) -> tuple[float, ...]:
    stops = (float(f"{digit}e{power}") for power in range(-3, 7) for digit in (1, 3))
    return tuple(stop for stop in stops if low <= stop <= high)


def network(data: Dataset, seed: int, steps: int | None = None) -> NeuralNetwork:
    """A step of a small table costs little, and a hard boundary takes many."""
    work = len(data) * (width_of(data) + 2 * data.outputs + 16)
    batch = BATCH if len(data) > FULL_BATCH else None
    if batch:
        usual = min(max(round(12_000_000 // work, -1), 20 if work > 2_000_000 else 40), 200)
    else:
        usual = min(max(round(5_000_000 // work, -2), 300), 1500)
    stops = sorted({max((steps or usual) // part, 1) for part in (50, 20, 10, 5, 2, 1)})
    return NeuralNetwork(lambdas=(0.03, 0.3, 3), steps=tuple(stops), batch=batch, seed=seed)


def _forest(data: Dataset, seed: int) -> Forest:
    # A number's trees try every input and grow deeper, so each costs more.
    work = min(len(data), 40_000) * min(len(data.features), 30) * (1 if data.classes else 2)
    return Forest(trees=int(np.clip(_FOREST_WORK // max(2 * work, 1), 16, 40)), seed=seed)


def _boosted(data: Dataset, seed: int, median: bool) -> Boosted:
    """More rows repay larger trees. Many classes take a tree each, so they get fewer steps."""
    leaves = int(np.interp(len(data), [400, 3000, 10_000, 100_000], [10, 16, 31, 63]))
    steps = 50 if data.outputs > 2 else 160 if len(data) > 20_000 else 80
    stops = steps // 8, steps // 4, steps // 2, steps
    rate = 0.25 if data.outputs > 2 else 0.2
    return Boosted(steps=stops, leaves=leaves, rate=rate, median=median, seed=seed)


def _thinned(model: Model, data: Dataset) -> Model:
    """With fewer lambdas and steps, if a huge table's predictions at them all would fill memory."""
    while model.cells > 1 and model.cells * len(data) * data.outputs > _MOST_PREDICTIONS:
        if len(model.steps) > 1:
            model = replace(model, steps=model.steps[::-2][::-1])
        else:
            model = replace(model, lambdas=model.lambdas[::2])
    return model
