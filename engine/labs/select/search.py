"""The search over the grid. It is handed the training rows, and never the sealed ones."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from engine.arrays import Floats
from engine.data.dataset import Dataset, join
from engine.data.worlds import World
from engine.evaluation.choice import Candidate, Choice, choose
from engine.evaluation.folds import count_splits
from engine.evaluation.metrics import row_errors
from engine.evaluation.scoring import Metric
from engine.evaluation.selection import Selection, nest
from engine.labs.common.sample import MOST_BY_DEFAULT
from engine.labs.select.settings import Settings
from engine.models.learner import Fold
from engine.models.mlp import MLP

MOST_INNER_ROWS = 2000  # a fold: each is fitted fifteen times for every candidate
_USUAL_COST, _OUTPUT_COST = 45, 8  # of a row, in inputs; a softmax's output costs several
_LEAST_SHARE = 1 / 5  # however costly they are, a choice needs some hundreds of rows
_NESTED = 0.9  # its rough share of the work

Cell = tuple[int, int]  # a level of the second axis, and a lambda


@dataclass(frozen=True, eq=False)
class Search:
    """Each map is (levels, lambdas), and has fewer levels while it is filling in."""

    candidates: Sequence[Candidate]
    levels: Sequence[int]
    errors: Floats
    standard_errors: Floats
    losses: Floats  # what the choice goes by: the squared error or, for classes, the Brier score
    loss_standard_errors: Floats
    refitted: Floats  # each model fitted to all rows: its true error, or on a file its training's
    minimum: Cell | None = None
    one_se: Cell | None = None
    selection: Selection | None = None
    progress: float = 0

    @property
    def lambdas(self) -> Floats:
        return self.candidates[0].lambdas

    @property
    def limit(self) -> float:
        """The highest loss that is within one standard error of the minimum."""
        return float((self.losses + self.loss_standard_errors)[self.minimum])

    def cell(self, choice: Choice) -> Cell:
        return self.candidates.index(choice.candidate) + choice.cell[1], choice.cell[0]


def affordable(data: Dataset, rows: int = MOST_BY_DEFAULT) -> int:
    """So many rows or, with many inputs or classes, as many hundreds as take about as long."""
    outputs = data.outputs if data.outputs > 2 else 1
    cost = len(data.design_names()) + _OUTPUT_COST * outputs
    return int(round(rows * np.clip(_USUAL_COST / cost, _LEAST_SHARE, 1), -2))


def search(data: Dataset, world: World | None, settings: Settings) -> Iterator[Search]:
    candidates, levels = settings.grid(data.task)
    if isinstance(largest := candidates[-1].learner, MLP):
        tested = len(data) // count_splits(data, settings.folds) if world else len(data)
        largest.check_size(data, len(candidates[-1].lambdas), tested)
    empty = np.empty((0, len(candidates[0].lambdas)))
    latest = Search(candidates, levels, empty, empty, empty, empty, empty)
    yield latest
    options: dict[str, Any] = {"rule": settings.rule, "seed": settings.seed}
    if settings.by_error and data.classes:
        options["metric"] = Metric.of(data, "error")
    inner = affordable(data, MOST_INNER_ROWS)
    for state in nest(data, candidates, settings.folds, most_inner_rows=inner, **options):
        scores, losses = [*state.scores.values()], [*state.losses.values()]
        latest = replace(latest, selection=state.result, progress=_NESTED * state.progress)
        minimum, one_se = (
            latest.cell(choose(candidates[: len(losses)], losses, rule))
            for rule in ("minimum", "one-se")
        )
        latest = replace(
            latest,
            errors=np.vstack([each.curves.T for each in scores]),
            standard_errors=np.vstack([each.curve_standard_errors.T for each in scores]),
            losses=np.vstack([each.curves.T for each in losses]),
            loss_standard_errors=np.vstack([each.curve_standard_errors.T for each in losses]),
            minimum=minimum,
            one_se=one_se,
        )
        yield latest
    for done, candidate in enumerate(candidates, 1):
        refitted = np.vstack([latest.refitted, _refit(candidate, data, world).T])
        progress = 1 - (1 - _NESTED) * (1 - done / len(candidates))
        yield (latest := replace(latest, refitted=refitted, progress=progress))


def _refit(candidate: Candidate, data: Dataset, world: World | None) -> Floats:
    rows, everything = np.arange(len(data)), join([data, world.population]) if world else data
    scored = np.arange(len(data), len(everything)) if world else rows
    (answers,) = candidate.learner.predict_folds(
        everything, [Fold(rows, scored, candidate.lambdas)]
    )
    return world.true_error(answers) if world else row_errors(data, answers).mean(-1)
