"""Examples in the one form that every learner takes."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Floats, Ints
from engine.data.tables.table import show_date

Task = Literal["classification", "regression", "multilabel"]


@dataclass(frozen=True)
class Feature:
    """An input: a number, or a category whose values are stored as indices into `levels`."""

    name: str
    levels: tuple[str, ...] | None = None
    common: tuple[int, ...] | None = None  # of very many levels, those that get a 0/1 column
    is_date: bool = False  # a number of years, such as 2010.5
    is_text: bool = False  # a category whose levels are made of words

    def show(self, value: float) -> str:
        if np.isnan(value):
            return "?"
        if self.is_date:
            return show_date(value)
        return f"{value:.4g}" if self.levels is None else self.levels[int(value)]


@dataclass(frozen=True, eq=False)
class Dataset:
    """Inputs and targets as given: nothing here is scaled, imputed or otherwise fitted."""

    X: Floats  # (rows, features); NaN where missing
    y: NDArray[Any]  # (rows,) class indices or numbers, or (rows, targets) of 0 and 1
    features: tuple[Feature, ...]
    task: Task
    classes: tuple[str, ...] = ()  # the names of the classes, or of the 0/1 targets
    target: str = "y"
    groups: Ints | None = None  # (rows,): rows with one code belong in one fold
    time: Floats | None = None  # (rows,)
    source_rows: Ints | None = None  # (rows,): each row's index among the file's data rows
    notes: tuple[str, ...] = ()  # what was left out or set aside on the way here

    def __len__(self) -> int:
        return len(self.X)

    @property
    def outputs(self) -> int:
        """The width of a prediction: a probability for each class or target, or one number."""
        return 1 if self.task == "regression" else len(self.classes)

    @property
    def row_numbers(self) -> Ints:
        return np.arange(len(self)) if self.source_rows is None else self.source_rows

    def take(self, rows: Ints | slice) -> Self:
        return replace(
            self,
            X=self.X[rows],
            y=self.y[rows],
            groups=None if self.groups is None else self.groups[rows],
            time=None if self.time is None else self.time[rows],
            source_rows=self.row_numbers[rows],
        )

    def without(self, names: Collection[str]) -> Self:
        """The same rows, without the inputs of these names."""
        kept = [j for j, feature in enumerate(self.features) if feature.name not in names]
        return replace(self, X=self.X[:, kept], features=tuple(self.features[j] for j in kept))

    def without_inputs(self) -> Self:
        """The same rows with no columns, from which `take` is cheap."""
        return replace(self, X=self.X[:, :0], features=())

    def design(self) -> Floats:
        """(rows, inputs): numbers as they are, categories as 0/1 columns; missing stays NaN."""
        if all(feature.levels is None for feature in self.features):
            return self.X
        pairs = zip(self.features, self.X.T, strict=True)
        return np.hstack([_columns(feature, values[:, None]) for feature, values in pairs])

    def targets(self) -> Floats:
        """(rows, outputs): the prediction that would be exactly right."""
        if self.task == "classification":
            return np.equal.outer(self.y, np.arange(self.outputs)).astype(float)
        return self.y.reshape(len(self), -1).astype(float)

    def design_names(self) -> list[str]:
        return [
            name
            for f in self.features
            for name in (
                [f.name] if f.levels is None else [f"{f.name}={f.levels[i]}" for i in _coded(f)]
            )
        ]


def join(parts: Sequence[Dataset]) -> Dataset:
    """The rows of data sets with the same columns, one after another, without groups or times."""
    X, y = np.concatenate([part.X for part in parts]), np.concatenate([part.y for part in parts])
    return replace(parts[0], X=X, y=y, groups=None, time=None, source_rows=None)


def _coded(feature: Feature) -> Sequence[int]:
    """The levels that get a column. Of two levels, the second says it all."""
    count = len(feature.levels or ())
    return feature.common or range(1 if count == 2 else 0, count)


def _columns(feature: Feature, values: Floats) -> Floats:
    if feature.levels is None:
        return values
    return np.where(np.isnan(values), np.nan, values == np.array(_coded(feature)))
