"""The models that a report tries, and how much work it gives to a table of this size."""

import math
from dataclasses import dataclass, replace

import numpy as np

from engine.data.dataset import Dataset
from engine.errors import InputError
from engine.evaluation.choice import Candidate
from engine.evaluation.folds import count_splits, most_folds
from engine.labs.common.knob import log_grid
from engine.labs.report.settings import Settings
from engine.models.baseline import Baseline
from engine.models.boosting import BoostedTrees
from engine.models.linear import Linear
from engine.models.linear.screening import ScreenedLasso
from engine.models.mlp import MLP
from engine.models.tree import Tree

MOST_FOLDS = 200
LARGE, LARGE_CELLS = 20_000, 4_000_000  # rows, or rows × inputs, past which there are three folds
FULL_BATCH = 2_000  # rows
BATCH = 256
_CHOOSING_ROWS = 8_000  # in each fold; fewer if they are wide
_CURVE_ROWS = 16_000
_LASSO_WEIGHTS = 500
_LONG_CATEGORY, _RARE_LEVEL = 20, 10  # values, and rows
_TREE, _NETWORK = np.array([0.3, 1, 3, 10]), np.array([0.03, 0.3, 3, 10])  # lambdas
_BOOSTED = np.array([1.0, 100.0])


@dataclass(frozen=True, eq=False)
class Plan:
    candidates: tuple[Candidate, ...]  # the simplest first
    folds: int | str
    steps: int
    choosing_rows: int
    curve_rows: int
    notes: tuple[str, ...]


def make_plan(data: Dataset, settings: Settings) -> Plan:
    n, width = len(data), len(data.design_names())
    large = n > LARGE or n * width > LARGE_CELLS
    folds = settings.folds or max(min(3 if large else 5, most_folds(data)), 2)
    if count_splits(data, folds) > MOST_FOLDS:
        raise InputError(
            f"A report makes every choice again in each fold, so it takes up to {MOST_FOLDS} of "
            "them. Use --folds 10, which is as accurate on this many rows."
        )
    network = _network(data, settings, width)
    leaf = max(2 * n // LARGE, 2)  # on noise, growing smaller leaves would be most of the work
    own = np.unique(settings.lambdas)
    lasso = _lasso(data, width)
    candidates = [
        Candidate("baseline", Baseline(), np.zeros(1)),
        Candidate("linear", Linear(), own if own.size else _linear_lambdas(data, width)),
        *lasso,
    ]
    if data.classes:
        candidates.append(Candidate("tree", Tree(min_cases=leaf), _TREE))
    candidates.append(Candidate("network", network, own if own.size else _NETWORK))
    network.check_size(data, len(candidates[-1].lambdas), n // count_splits(data, folds))
    if settings.boosted:
        candidates.append(Candidate("boosted", BoostedTrees(settings.seed), _BOOSTED))
    notes = []
    if large and settings.folds is None:
        notes.append(f"The table is large, so there are {folds} folds; --folds sets more.")
    if lasso and width > (most := _short_list(data)):
        notes.append(f"In each fold, the lasso starts from the {most} strongest inputs.")
    if data.classes and leaf > 2:
        notes.append(f"The tree's splits need two branches of {leaf} rows or more.")
    if network.batch:
        notes.append(f"The network trains on minibatches of {BATCH} rows.")
    if n > _CURVE_ROWS * 1.25:
        notes.append(f"The learning curve refits on up to {_CURVE_ROWS:,} rows a fold.")
    choosing = max(min(_CHOOSING_ROWS, 1_000_000 // (width * max(data.outputs - 1, 1))), 2000)
    return Plan(tuple(candidates), folds, network.steps, choosing, _CURVE_ROWS, tuple(notes))


def without_rare_levels(data: Dataset) -> Dataset:
    """Where a long category has a tail of rare values, those get no 0/1 column to overfit with."""
    features, notes = list(data.features), data.notes
    for j, (feature, values) in enumerate(zip(data.features, data.X.T, strict=True)):
        if (levels := len(feature.levels or ())) <= _LONG_CATEGORY:
            continue
        counts = np.bincount(values[~np.isnan(values)].astype(int), minlength=levels)
        coded = feature.common or range(levels)
        common = tuple(level for level in coded if counts[level] >= _RARE_LEVEL)
        if 0 < len(common) < len(coded) and 2 * counts[[*common]].sum() >= counts[[*coded]].sum():
            features[j] = replace(feature, common=common)
            rare = f"values of {feature.name} with under {_RARE_LEVEL} rows"
            notes += (f"The linear models and the network treat {rare} as one.",)
    return replace(data, features=tuple(features), notes=notes)


def _linear_lambdas(data: Dataset, width: int) -> np.ndarray:
    largest = 10_000 if width > 100 else 1000
    # Least squares costs the same for any number of lambdas, and logistic regression does not.
    return np.array(log_grid(0.01, largest)[::2] if data.classes else log_grid(0.001, largest))


def _lasso(data: Dataset, width: int) -> list[Candidate]:
    """Among many inputs, an L2 penalty cannot find the few that matter."""
    if 5 * width < len(data) or width < 10:
        return []
    # At about this lambda, no input of pure noise gets a weight.
    quiet = math.sqrt(2 * len(data) * math.log(width)) * (0.5 if data.classes else 2)
    lambdas = log_grid(quiet / (12 if data.classes else 40), 2 * quiet)
    return [Candidate("lasso", ScreenedLasso(_short_list(data)), np.array(lambdas))]


def _short_list(data: Dataset) -> int:
    return max(_LASSO_WEIGHTS // (data.outputs if data.outputs > 2 else 1), 1)


def _network(data: Dataset, settings: Settings, width: int) -> MLP:
    n = len(data)
    batch = BATCH if n > FULL_BATCH else None
    # A step of a small table costs little, and a hard boundary takes many.
    work = n * (width + 2 * data.outputs + 16)
    if batch:
        usual = min(max(round(40_000_000 // work, -1), 20 if work > 10_000_000 else 60), 300)
    else:
        usual = min(max(round(10_000_000 // work, -2), 500), 1500)
    steps = settings.steps or usual
    return MLP(
        hidden=settings.hidden,
        activation="tanh",
        steps=steps,
        rate=(0.3 if data.classes else 0.05) * (0.5 if batch else 1),
        batch=batch,
        seed=settings.seed,
        record=tuple({max(steps // part, 1) for part in (50, 20, 10, 5, 2)}),
    )
