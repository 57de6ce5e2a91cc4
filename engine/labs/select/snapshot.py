"""What the select lab has found so far."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from engine.arrays import Floats
from engine.data.dataset import Dataset
from engine.data.worlds import World
from engine.evaluation.folds import split_rows
from engine.labs.common.lab import Snapshot
from engine.labs.common.simulation import Estimates
from engine.labs.common.weight_options import PRUNES, describe_penalty
from engine.labs.select import leaks
from engine.labs.select.diagrams import TEST, Diagram
from engine.labs.select.luck import Repeat
from engine.labs.select.seal import Seal
from engine.labs.select.search import Cell, Search
from engine.labs.select.settings import Settings


@dataclass(frozen=True, eq=False, kw_only=True)
class Run(Snapshot):
    """Each page has its own kind of run."""

    settings: Settings


@dataclass(frozen=True, eq=False, kw_only=True)
class DataRun(Run):
    labels: Dataset  # the rows that the search may use, without their inputs
    world: World | None
    seal: Seal


@dataclass(frozen=True, eq=False, kw_only=True)
class SearchRun(DataRun):
    search: Search

    @property
    def lambda_meaning(self) -> str:
        if self.settings.axis == "leaf":
            return PRUNES
        return describe_penalty(self.settings.penalty, self.settings.penalty_version)

    @property
    def candidates(self) -> int:
        return len(self.search.levels) * len(self.search.lambdas)

    @property
    def chosen(self) -> Cell | None:
        return self.search.minimum if self.settings.rule == "minimum" else self.search.one_se

    @property
    def true_error(self) -> float | None:
        """That of the chosen model, on a world, once it is known."""
        known = self.world and self.chosen and len(self.search.refitted) > self.chosen[0]
        return float(self.search.refitted[self.chosen]) if known else None

    def table(self) -> dict[str, Any]:
        found = self.search
        levels, lambdas = np.meshgrid(
            found.levels[: len(found.errors)], found.lambdas, indexing="ij"
        )
        names = (str(self.settings.axis), "lambda", "cv_error", "standard_error")
        columns = (levels, lambdas, found.errors, found.standard_errors)
        return {name: column.ravel() for name, column in zip(names, columns, strict=True)}

    def results(self) -> dict[str, Any]:
        found, selection, score = self.search, self.search.selection, self.seal.score
        assert selection and found.minimum and found.one_se and self.chosen

        def describe(cell: Cell) -> dict[str, Any]:
            level, lam = found.levels[cell[0]], found.lambdas[cell[1]]
            return {"lambda": lam, str(self.settings.axis): level}

        cells = {"choice": self.chosen, "minimum": found.minimum, "one_se": found.one_se}
        return {
            "best_cv_error": selection.best_cv_error,
            "nested_error": selection.nested_error,
            "estimate": selection.estimate._asdict(),
            "true_error": self.true_error,
            **{key: describe(at) | {"cv_error": found.errors[at]} for key, at in cells.items()},
            "fold_choices": [describe(found.cell(choice)) for choice in selection.fold_choices],
            "map": {
                "lambda": found.lambdas,
                str(self.settings.axis): found.levels,
                "cv_error": found.errors,
                "standard_error": found.standard_errors,
                "cv_loss": found.losses,
                "loss_standard_error": found.loss_standard_errors,
                "true_error" if self.world else "train_error": found.refitted,
            },
            "test": {
                "rows": self.seal.rows,
                "looks": self.seal.looks,
                "score": score and score._asdict(),
            },
        }


@dataclass(frozen=True, eq=False, kw_only=True)
class LuckRun(SearchRun):
    repeats: tuple[Repeat, ...]

    def figures(self, name: str) -> Floats:
        """(samples,): "lowest", "nested" or "true"."""
        return np.array([getattr(each, name) for each in self.repeats])

    def estimates(self, name: str) -> Estimates:
        return Estimates(self.figures(name), self.figures("true"))

    def results(self) -> dict[str, Any]:
        names = {"best_cv_error": "lowest", "nested_error": "nested"}
        averages = {key: self.estimates(name).results() for key, name in names.items()}
        names |= {"true_error": "true", "rows": "rows"}
        each = {key: self.figures(name) for key, name in names.items()}
        return super().results() | {"on_average": averages, "each_sample": each}


@dataclass(frozen=True, eq=False, kw_only=True)
class FoldsRun(DataRun):
    own: Diagram
    gallery: tuple[Diagram, ...]

    def table(self) -> dict[str, Any]:
        splits = split_rows(self.labels, self.settings.folds, self.settings.seed)
        train, test = zip(*((len(train), len(test)) for train, test in splits), strict=True)
        return {"fold": range(1, len(train) + 1), "train_rows": train, "test_rows": test}

    def results(self) -> dict[str, Any]:
        tests = {d.name: [np.flatnonzero(row == TEST) + 1 for row in d.roles] for d in self.gallery}
        return {"folds": {"kind": self.own.name, **self.table()}, "examples": tests}


@dataclass(frozen=True, eq=False, kw_only=True)
class LeaksRun(Run):
    errors: Floats  # (samples, leaks, 2): the wrong way, then the right way

    def estimates(self, leak: int, right: bool) -> Estimates:
        errors = self.errors[:, leak, 1 if right else 0]
        return Estimates(errors, np.full(len(errors), leaks.TRUE_ERROR))

    def table(self) -> dict[str, Any]:
        names = [f"{leak}_{way}" for leak in leaks.LEAKS for way in ("wrong", "right")]
        columns = zip(names, self.errors.reshape(len(self.errors), len(names)).T, strict=True)
        return {"sample": range(1, len(self.errors) + 1), **dict(columns)}

    def results(self) -> dict[str, Any]:
        return {
            "leaks": {
                name: {
                    way: self.estimates(leak, way == "right").results()
                    for way in ("wrong", "right")
                }
                for leak, name in enumerate(leaks.LEAKS)
            }
        }
