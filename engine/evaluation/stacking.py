"""Nested cross-validation of several models and their blend, which is called stacking.

Each fold chooses every model's lambda and step, the blend's weights, the winner and any threshold
from trials that never saw that fold's rows.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from itertools import zip_longest
from statistics import fmean
from typing import Any

import numpy as np

from engine.arrays import ROUNDING, Floats, Ints
from engine.data.dataset import Dataset
from engine.data.encoding import Training
from engine.evaluation.blending import Evidence, Goal, alone, best, blend
from engine.evaluation.fitting import each_result
from engine.evaluation.intervals import refit_gain
from engine.evaluation.metrics import row_errors, row_losses
from engine.evaluation.nesting import ALL_ROWS, NestedSplits
from engine.evaluation.splitters import Split
from engine.evaluation.tested import Tested
from engine.models.families.model import Model
from engine.models.families.recipe import Recipe

_SCORED_ROWS = 20_000  # of a trial's, for one choice: more would seldom change it
_OWN_ROWS = 3000  # of all the folds' training rows, on which the training error is measured


@dataclass(frozen=True, eq=False)
class Entry:
    """One model's way through the folds. The keys are the folds' numbers, and ALL_ROWS."""

    model: Model
    cells: dict[int, int]  # the lambda and step that each chose
    inner: dict[int, Floats]  # at that cell, the predictions that each chooses by
    held_out: list[Floats]  # for each fold, at its own cell
    fitted: list[Floats]  # likewise, for some of its own training rows
    errors: Floats  # (lambdas, steps): of plain cross-validation
    is_sampled: bool  # whether it learned from only some of the training rows


@dataclass(frozen=True, eq=False)
class Chosen:
    """A way of choosing: what it comes to on all rows and in each fold, and how well it does."""

    recipe: Recipe
    fold_recipes: list[Recipe]
    tested: Tested
    train_error: float  # the mean over the folds, as is the next
    train_loss: float  # the squared error or the Brier score


class Stacking:
    def __init__(
        self, data: Dataset, splits: Iterable[Split], goal: Goal, seed: int, thorough: bool = True
    ) -> None:
        self.data, self.goal, self.labels = data, goal, data.without_inputs()
        plan = NestedSplits(data, splits, most_rows=_SCORED_ROWS, seed=seed)
        self.tests, self.entries = plan.tests, list[Entry]()
        trials = list(plan.shared_trials(thorough))
        encode, rows = partial(Training.of, data), [trial.train for trial in trials]
        # The first goes alone, since it imports and caches whatever the others need.
        self.trainings = [encode(rows[0]), *each_result(encode, rows[1:], data)]
        self._asked = [np.unique(np.concatenate([*trial.tests.values()])) for trial in trials]
        self._asked[: len(self.tests)] = map(np.sort, self.tests)
        some = max(_OWN_ROWS // len(self.tests), 1)
        self._own = [each.rows[each.order[:some]] for each in self.trainings[: len(self.tests)]]
        # For each choice: the trials that it goes by, each with places among its asked rows.
        self._serving: dict[int, list[tuple[int, Ints]]] = {}
        for index, (trial, asked) in enumerate(zip(trials, self._asked, strict=True)):
            for fold, test in trial.tests.items():
                self._serving.setdefault(fold, []).append((index, np.searchsorted(asked, test)))

    def enter(self, model: Model) -> Iterator[float]:
        """Take a model through every trial, and yield the share done. The baseline comes first."""
        for module in model.needs:
            import_module(module)
        folds, answers, fitted = len(self.tests), [], []
        tasks = [*zip_longest(self.trainings, self._asked, self._own, fillvalue=np.arange(0))]
        for own, held in each_result(partial(_try, model), tasks, self.data, model.in_threads):
            answers.append(held)
            fitted.append(own)
            yield len(answers) / len(tasks)
        cells, inner = {}, {}
        for fold, serving in self._serving.items():
            predictions = np.concatenate([answers[trial][:, at] for trial, at in serving], 1)
            rows = self._inner_rows(fold)
            cells[fold] = _best_cell(model, self.goal.proper(rows).losses(rows, predictions))
            inner[fold] = predictions[cells[fold]].copy()
        errors = sum(
            row_errors(self.labels.take(self._asked[i]), answers[i]).sum(-1) for i in range(folds)
        )
        largest = self.trainings[folds - 1]
        self.entries.append(
            Entry(
                model,
                cells,
                inner,
                [answers[i][cells[i]].copy() for i in range(folds)],
                [fitted[i][cells[i]].copy() for i in range(folds)],
                np.reshape(errors, (len(model.lambdas), -1)) / sum(map(len, self.tests)),
                is_sampled=len(model.rows_used(largest)) < len(largest.rows),
            )
        )

    def alone(self, index: int) -> Chosen:
        """One entry, as if it had no rivals."""
        return self._chosen(lambda evidence: alone(evidence, self.goal, index))

    def blend(self) -> Chosen:
        return self._chosen(lambda evidence: blend(evidence, self.goal))

    def best(self) -> Chosen:
        """The whole procedure, which chooses among the entries and their blend."""

        def choose(evidence: Evidence) -> Recipe:
            singles = (alone(evidence, self.goal, i) for i in range(len(self.entries)))
            return best(evidence, self.goal, [*singles, blend(evidence, self.goal)])

        return self._chosen(choose)

    def unnested_error(self, recipe: Recipe) -> float:
        """On the very predictions that the final recipe was chosen by: too low, on average."""
        evidence = self._evidence(ALL_ROWS)
        return float(row_errors(evidence.rows, evidence.answers(recipe)).mean())

    def _chosen(self, choose: Callable[[Evidence], Recipe]) -> Chosen:
        predictions = np.full((len(self.data), self.data.outputs), np.nan)
        fold_numbers, recipes, fitted, inner = np.full(len(self.data), -1), [], [], []
        for fold, rows in enumerate(self._asked[: len(self.tests)]):
            evidence = self._evidence(fold)
            recipes.append(recipe := choose(evidence))
            inner.append(_loss(evidence, recipe))
            members = [self.entries[evidence.models.index(each)] for each in recipe.members]
            predictions[rows] = recipe.combine([entry.held_out[fold] for entry in members])
            fitted.append(recipe.combine([entry.fitted[fold] for entry in members]))
            fold_numbers[rows] = fold
        favour = None
        if any(recipe.favour for recipe in recipes):
            favour = np.array([each.favour or (1,) * self.data.outputs for each in recipes])
        final = choose(evidence := self._evidence(ALL_ROWS))
        sizes, count = [len(each.rows) for each in self.trainings], len(self.tests)
        outer = fmean(sizes[:count]), _loss(evidence, final)
        gain = refit_gain(self.data, (fmean(sizes[count:]), fmean(inner)), outer)
        tested = Tested(self.labels, predictions, fold_numbers, favour, gain)
        own = self.labels.take(np.concatenate(self._own))
        error = row_errors(own, np.vstack([*map(Recipe.votes, recipes, fitted)])).mean()
        loss = row_losses(own, np.vstack(fitted), "squared").mean()
        return Chosen(final, recipes, tested, float(error), float(loss))

    def _evidence(self, fold: int) -> Evidence:
        sizes = [len(places) for _, places in self._serving[fold]]
        return Evidence(
            self._inner_rows(fold),
            np.arange(len(sizes)).repeat(sizes),
            [entry.model.at(entry.cells[fold]) for entry in self.entries],
            [entry.inner[fold] for entry in self.entries],
        )

    def _inner_rows(self, fold: int) -> Dataset:
        rows = [self._asked[trial][places] for trial, places in self._serving[fold]]
        return self.labels.take(np.concatenate(rows))


def _loss(evidence: Evidence, recipe: Recipe) -> float:
    return float(row_losses(evidence.rows, evidence.answers(recipe), "squared").mean())


def _try(model: Model, task: tuple[Any, Ints, Ints]) -> list[Floats]:
    """(cells, rows, outputs) predictions, for some training rows and for those that are tested."""
    training, tested, own = task
    predictions = model.fit(training)(training.data.take(np.append(own, tested)))
    return np.split(predictions, [len(own)], axis=1)


def _best_cell(model: Model, losses: Floats) -> int:
    """A tie goes to the larger lambda, and then to the earlier step."""
    losses = np.nan_to_num(losses, nan=np.inf, posinf=np.inf)
    lams, steps = np.divmod(
        np.flatnonzero(losses <= losses.min() * (1 + ROUNDING)), len(model.steps)
    )
    return int(lams[-1] * len(model.steps) + steps[lams == lams[-1]][0])
