"""What a report will do with this table: its folds, its models, and what it aims for."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.data.dataset import Dataset
from engine.errors import InputError
from engine.evaluation.blending import Goal
from engine.evaluation.folds import count_splits, fold_notes, most_folds, split_rows
from engine.evaluation.scoring import Metric
from engine.evaluation.splitters import Split
from engine.labs.report.settings import Settings
from engine.models.families import sizing
from engine.models.families.classic import NeuralNetwork, Ridge
from engine.models.families.model import Model, suits_logarithms
from engine.models.families.own import Own, split_source
from engine.models.families.recipe import BLEND, FAMILIES

MOST_FOLDS = 200
LARGE, LARGE_CELLS = 20_000, 4_000_000  # rows, or rows × inputs, past which there are three folds
RARE = 0.15  # of the rows: where all but the commonest class have no more, an error rate misleads
_AMPLE = 4000  # rows, of which a fifth are enough to choose by
_ROWS_A_CASE = 8  # a group, or a row of a rarer class, tells about as much as so many rows
_LOTS, _MOST_FORWARD = 5, 10
_SIDE_ROWS = 1200  # tested rows that are enough for the learning curve, and for reliance


@dataclass(frozen=True, eq=False)
class Plan:
    folds: int | str
    splits: list[Split]
    models: tuple[Model, ...]  # the simplest and quickest first
    steps: int  # the network's most
    goal: Goal
    headline: Metric
    thorough: bool  # whether each choice needs all of the other folds
    notes: tuple[str, ...]

    def side_splits(self, data: Dataset) -> dict[int, Split]:
        """As few of the folds as will do. Of many, those that chose alike are tested together."""
        splits = dict(enumerate(self.splits))
        if len(splits) > _LOTS and data.time is None:
            tests = (np.concatenate([t for _, t in self.splits[i::_LOTS]]) for i in range(_LOTS))
            splits = {i: (np.delete(np.arange(len(data)), t), t) for i, t in enumerate(tests)}
        sizes = np.cumsum([_worth(data, test) for _, test in reversed(splits.values())])
        wanted = _SIDE_ROWS // 4 if sizing.is_costly(data) else _SIDE_ROWS
        count = min(int(np.searchsorted(sizes, wanted)) + 1, _MOST_FORWARD)
        return dict([*splits.items()][-count:])


def make_plan(data: Dataset, settings: Settings) -> Plan:
    goal, headline = _aims(data, settings)
    large = len(data) > LARGE or len(data) * sizing.width_of(data) > LARGE_CELLS
    folds = settings.folds or max(min(3 if large else 5, most_folds(data)), 2)
    if (count := count_splits(data, folds)) > MOST_FOLDS:
        raise InputError(
            f"A report makes every choice again in each fold, so it takes up to {MOST_FOLDS} of "
            "them. Use --folds 10, which is as accurate on this many rows."
        )
    if headline.name == "auc" and count == len(data):
        raise InputError("AUC compares the rows of one fold, so it needs fewer --folds than rows.")
    network = sizing.network(data, settings.seed, settings.steps)
    models = [*_built_in(data, settings, replace(network, hidden=settings.hidden)), *_own(settings)]
    notes = [*fold_notes(data, folds)]
    if large and settings.folds is None:
        notes.append(f"The table is large, so there are {folds} folds; --folds sets more.")
    splits = [*split_rows(data, folds, settings.seed)]
    thorough = _worth(data, np.arange(len(data))) < (
        _AMPLE // 2 if sizing.is_costly(data) else _AMPLE
    )
    return Plan(folds, splits, (*models,), network.steps[-1], goal, headline, thorough, (*notes,))


def needed(models: Sequence[Model], targets: Iterator[np.ndarray]) -> list[Model]:
    """Where no training rows suit logarithms, the log-linear model is the linear one again."""
    if {"linear", "log-linear"} <= {each.family for each in models} and not any(
        map(suits_logarithms, targets)
    ):
        return [each for each in models if each.family != "log-linear"]
    return [*models]


def has_rare_class(data: Dataset) -> bool:
    return bool(data.classes) and np.bincount(data.y).max() >= (1 - RARE) * len(data)


def _aims(data: Dataset, settings: Settings) -> tuple[Goal, Metric]:
    """What the choices go by, and what the headline measures."""
    name = settings.metric
    if name == "auto":
        name = "error" if data.classes else "rmse"
        if has_rare_class(data) or (data.classes and (settings.cost or settings.threshold)):
            name = "pr-auc" if data.outputs == 2 else "balanced-error"
    headline = Metric.of(data, name, settings.positive)
    if (settings.cost or settings.threshold) and data.outputs != 2:
        raise InputError(
            f"--cost and --threshold are for a target of two classes, which {data.target!r} is not."
        )
    deciding = Metric.squared(data).name if settings.metric == "auto" else name
    return Goal(replace(headline, name=deciding), settings.cost, settings.threshold), headline


def _built_in(data: Dataset, settings: Settings, network: NeuralNetwork) -> Iterator[Model]:
    every = sizing.usual_models(data, settings.seed, settings.metric == "mae", network)
    wanted = {each.family for each in every if each.family != "lasso" or sizing.is_wide(data)}
    if settings.only:
        wanted = {"baseline", *settings.only, *(["boosted"] if settings.boosted else [])}
    if absent := wanted - {each.family for each in every}:
        raise InputError(f"--only names {min(absent)}, which is not for {data.task}. Leave it out.")
    for model in (each for each in every if each.family in wanted):
        if settings.lambdas and isinstance(model, Ridge | NeuralNetwork):
            model = replace(model, lambdas=tuple(sorted(set(settings.lambdas))))
        if isinstance(model, NeuralNetwork):
            model.learner(data.task).check_size(
                data.without_inputs(), len(model.lambdas), len(data) // 3
            )
        yield model


def _own(settings: Settings) -> Iterator[Own]:
    taken = {*FAMILIES, BLEND}
    for source in settings.model:
        label = name = split_source(source)[1]
        while label in taken:
            label = f"your {name}" if label == name else f"{label}'"
        taken.add(label)
        yield Own(source=source, label=label, seed=settings.seed)


def _worth(data: Dataset, rows: np.ndarray) -> int:
    """About how many ordinary rows would tell as much as these."""
    cases = [len(rows)]
    if data.classes:
        cases.append(len(rows) - np.bincount(data.y[rows]).max())
    if data.groups is not None:
        cases.append(len(np.unique(data.groups[rows])))
    return int(min(len(rows), _ROWS_A_CASE * min(cases)))
