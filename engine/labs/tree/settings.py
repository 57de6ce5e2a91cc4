"""The tree lab's knobs, and the rows that they lead to."""

from dataclasses import dataclass, replace

import numpy as np

from engine.arrays import Floats
from engine.data.dataset import Dataset, Feature
from engine.errors import InputError
from engine.labs.common import knobs
from engine.labs.common.knob import Knob
from engine.labs.common.sample import Sample, draw_sample, n_stops, some_rows
from engine.labs.common.source import WorldOrFile
from engine.models.tree.learner import ALGORITHMS, PRUNINGS, Tree
from engine.models.tree.pessimistic_error import lambda_of

ALGORITHM = Knob("algorithm", "How splits are chosen", str, words=ALGORITHMS, key="a")
PRUNING = Knob("pruning", "What decides that a subtree goes", str, words=PRUNINGS, key="p")
CONFIDENCE = Knob("confidence", "C4.5's confidence factor, in place of lambda", low=1e-12, high=0.5)
MIN_CASES = Knob("min-cases", "A split needs two branches this large", int, low=1)
NO_RAISING = Knob("no-raising", "Never put a subtree's largest branch in its place", bool)
RULES = Knob("rules", "Leave-one-out tests the post-pruned rule list, not the tree", bool)
IDENTIFIER = Knob("identifier", "Add a column that names each row, to fool plain gain", bool)

WORLD_N = 240  # a tree needs more rows than a network does, to grow branches worth pruning
MOST_IDENTIFIED = 2000  # rows: the column has a branch for each


@dataclass(frozen=True)
class Settings(WorldOrFile):
    lam: float | None = knobs.LAMBDA.at(
        None,
        help="Pruning strength: 0 is none, 1 is confidence 0.25 (default: 1; for ID3, 0)",
        stops=(0, 0.1, 0.3, 1, 2, 3, 5, 10, 30),
    )
    n: int | None = knobs.N.at(None)
    algorithm: str = ALGORITHM.at("c4.5")
    pruning: str = PRUNING.at("pessimistic")
    confidence: float | None = CONFIDENCE.at(None)
    min_cases: int | None = MIN_CASES.at(None)
    no_raising: bool = NO_RAISING.at(False)
    rules: bool = RULES.at(False)
    identifier: bool = IDENTIFIER.at(False)
    validation: int | None = knobs.VALIDATION.at(
        None, help="Number of validation examples (a file has none by default)", low=0, key=""
    )
    folds: int | str | None = knobs.FOLDS.at(None)

    def learner(self) -> Tree:
        if self.lam is not None:
            lam = self.lam
        elif self.confidence:
            lam = lambda_of(self.confidence)
        else:  # the textbook's ID3 does not prune
            lam = 0.0 if (self.algorithm, self.pruning) == ("id3", "pessimistic") else 1.0
        return Tree(
            self.algorithm,
            lam,
            self.min_cases,
            self.pruning,
            not self.no_raising,
            self.rules,
            self.seed,
        )

    def sample(self) -> Sample:
        """A file's rows are all for training, unless --n or --validation says otherwise."""
        if self.world():
            sample = draw_sample(self, self.n, self.validation or WORLD_N, WORLD_N)
        elif self.validation:
            sample = draw_sample(self, self.n, self.validation)
        else:
            sample = self._without_validation(self.load())
        return _identified(sample) if self.identifier else sample

    def _without_validation(self, data: Dataset) -> Sample:
        if len(data) < 2:
            raise InputError("There is only one usable row. A tree needs two or more.")
        train = some_rows(data, self.n, self.seed)
        return Sample(train, data.take(slice(0)), None, data.notes, {"n": n_stops(len(data))})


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
