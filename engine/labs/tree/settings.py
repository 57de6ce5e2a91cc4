"""The tree lab's knobs, and the rows that they lead to."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from engine.arrays import Floats
from engine.data.dataset import Dataset, Feature
from engine.errors import InputError
from engine.labs.common import knobs
from engine.labs.common.edits import EDITS, edited
from engine.labs.common.knob import Knob
from engine.labs.common.sample import Sample, draw_sample, n_stops, some_rows
from engine.labs.common.source import WorldOrFile
from engine.models.tree.flat_trees import mistakes
from engine.models.tree.learner import ALGORITHMS, PRUNINGS, Tree
from engine.models.tree.pessimistic_error import lambda_of

ALGORITHM = Knob("algorithm", "How splits are chosen", str, words=ALGORITHMS, key="a")
DEPTH = Knob(
    "depth",
    "The most tests on the way to a leaf (default: no limit)",
    int,
    low=1,
    key="d",
    stops=(1, 2, 3, 4, 5, 6, 8, 10, 12, 16, 24, 32, 64),
)
PRUNING = Knob(
    "pruning",
    "What decides that a subtree goes (default: pessimistic, unless a class is rare)",
    str,
    words=PRUNINGS,
    key="p",
)
CONFIDENCE = Knob("confidence", "C4.5's confidence factor, in place of lambda", low=1e-12, high=0.5)
MIN_CASES = Knob("min-cases", "A split needs two branches this large", int, low=1)
NO_RAISING = Knob("no-raising", "Never put a subtree's largest branch in its place", bool)
RULES = Knob("rules", "Leave-one-out tests the post-pruned rule list, not the tree", bool)
IDENTIFIER = Knob("identifier", "Add a column that names each row, to fool plain gain", bool)

WORLD_N = 240  # a tree needs more rows than a network does, to grow branches worth pruning
MOST_IDENTIFIED = 2000  # rows: the column has a branch for each
_COMMON = 0.8  # where one class has this share of the rows, the others are rare
_ROWS_TO_SUIT = 2000  # enough to see whether C4.5 ever names a rare class


@dataclass(frozen=True)
class Settings(WorldOrFile):
    lam: float | None = knobs.LAMBDA.at(
        None,
        help="Pruning strength: 0 is none, 1 is confidence 0.25 (default: 1; for ID3, 0)",
        stops=(0, 0.1, 0.3, 1, 2, 3, 5, 10, 30),
    )
    n: int | None = knobs.N.at(None)
    depth: int | None = DEPTH.at(None)
    algorithm: str = ALGORITHM.at("c4.5")
    pruning: str | None = PRUNING.at(None)
    confidence: float | None = CONFIDENCE.at(None)
    min_cases: int | None = MIN_CASES.at(None)
    no_raising: bool = NO_RAISING.at(False)
    rules: bool = RULES.at(False)
    identifier: bool = IDENTIFIER.at(False)
    validation: int | None = knobs.VALIDATION.at(
        None, help="Number of validation examples (a file has none by default)", low=0, key=""
    )
    folds: int | str | None = knobs.FOLDS.at(None)
    edits: tuple[str, ...] = EDITS.at(())

    def learner(self, data: Dataset) -> Tree:
        pruning = self.pruning or self._suited_pruning(data)
        if self.lam is not None:
            lam = self.lam
        elif self.confidence:
            lam = lambda_of(self.confidence)
        else:  # the textbook's ID3 does not prune
            lam = 0.0 if (self.algorithm, pruning) == ("id3", "pessimistic") else 1.0
        return Tree(
            self.algorithm,
            lam,
            self.min_cases,
            pruning,
            not self.no_raising,
            self.rules,
            self.seed,
            self.depth,
        )

    def sample(self) -> tuple[Sample, dict[str, Any]]:
        """The rows, and the settings that were left to the data.

        A file's rows are all for training, unless --n or --validation says otherwise.
        """
        if self.world():
            drawn = draw_sample(self, self.n, self.validation or WORLD_N, WORLD_N)
        elif self.validation:
            drawn = draw_sample(self, self.n, self.validation)
        else:
            drawn = self._without_validation(self.load())
        sample = replace(drawn, train=edited(drawn.train, self.edits))
        return _identified(sample) if self.identifier else sample, drawn.chosen

    def _suited_pruning(self, data: Dataset) -> str:
        """C4.5's own, unless a class is so rare that counting errors would prune it away."""
        if self.algorithm == "id3" or self.confidence or self.world() or not has_rare_classes(data):
            return "pessimistic"
        some = some_rows(data, min(len(data), _ROWS_TO_SUIT), 0)
        tree = Tree().grow(some)
        left, guessing = tree.summed(mistakes(tree.counts))[0], mistakes(tree.counts[0])
        return "log-loss" if left > guessing / 2 else "pessimistic"

    def _without_validation(self, data: Dataset) -> Sample:
        if len(data) < 2:
            raise InputError("There is only one usable row. A tree needs two or more.")
        train = some_rows(data, self.n, self.seed)
        return Sample(train, data.take(slice(0)), None, data.notes, {"n": n_stops(len(data))})


def has_rare_classes(data: Dataset) -> bool:
    return data.task == "classification" and bool(np.bincount(data.y).max() >= _COMMON * len(data))


def with_blank_identifier(X: Floats, like: Dataset) -> Floats:
    """Inputs of other rows, which have no value for an identifier that training added."""
    return np.pad(X, ((0, 0), (0, len(like.features) - X.shape[1])), constant_values=np.nan)


def _identified(sample: Sample) -> Sample:
    train, other = sample.train, sample.validation
    if len(train) > MOST_IDENTIFIED:
        raise InputError(f"--identifier takes up to {MOST_IDENTIFIED:,} rows. Use a smaller --n.")
    features = (*train.features, Feature("ID", tuple(f"#{row + 1}" for row in train.row_numbers)))
    train = replace(train, X=np.column_stack([train.X, np.arange(len(train))]), features=features)
    other = replace(other, X=with_blank_identifier(other.X, train), features=features)
    note = "ID has the highest gain possible, yet says nothing about a new row."
    return replace(sample, train=train, validation=other, notes=(note, *sample.notes))
