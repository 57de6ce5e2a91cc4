"""The chosen model, fitted to all rows: what predicts a second table."""

import warnings
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from engine.arrays import Floats, Mask
from engine.data.dataset import Dataset
from engine.data.encoding import Training
from engine.data.new_rows import NewRows, identifiers, load_new_rows
from engine.data.python_values import as_labels
from engine.data.tables.table import Table
from engine.data.writing import csv_text
from engine.errors import InputError
from engine.evaluation.metrics import row_errors
from engine.labs.report.settings import Settings
from engine.models.families.recipe import Recipe


@dataclass(frozen=True, eq=False)
class Predictions:
    """For the rows of a second table."""

    labels: Dataset
    labelled: Mask
    predictions: Floats
    votes: Floats  # the largest is that of the class which is named
    identifiers: dict[str, list[str]]

    @property
    def errors(self) -> Floats:
        """Of the rows that came with a target."""
        return row_errors(self.labels, self.votes)[self.labelled]

    @property
    def error(self) -> float | None:
        return float(self.errors.mean()) if self.labelled.any() else None

    def table(self) -> dict[str, Any]:
        """A line for each row of the file, so that the two can be set side by side."""
        answered = np.ones(len(self.labels), bool)
        own = answers(self.labels, self.labelled, self.predictions, self.votes, answered)
        taken = {"row", *own}
        columns = {f"{n} (file)" if n in taken else n: c for n, c in self.identifiers.items()} | own
        if not self.labelled.any():
            del columns["actual"]
        rows = self.labels.row_numbers
        spread = np.full((len(columns), rows[-1] + 1), None)  # an empty row has no prediction
        spread[:, rows] = np.array(list(columns.values()), object)
        return {
            "row": [*range(1, rows[-1] + 2)],
            **dict(zip(columns, spread.tolist(), strict=True)),
        }


class FittedModel:
    """It predicts a path or a data frame by column name, and warns of what it cannot read."""

    def __init__(self, recipe: Recipe, data: Dataset, first: Table, settings: Settings) -> None:
        self.recipe, self.classes_ = recipe, as_labels(data.classes)
        self._first, self._settings, self._form = first, settings, data.take(np.arange(0))
        self._predict = recipe.fit(Training.of(data, np.arange(len(data))))

    def predict(self, table: Any) -> np.ndarray:
        """A label or a number for each row."""
        votes = self.answer(self._read(table)).votes
        return self.classes_[votes.argmax(1)] if self._form.classes else votes[:, 0]

    def predict_proba(self, table: Any) -> Floats:
        """(rows, classes), in the order of `classes_`."""
        if not self._form.classes:
            raise InputError(f"{self._form.target!r} is a number, so it has no chances.")
        return self.answer(self._read(table)).predictions

    def csv(self, table: Any) -> str:
        """What --predict with --csv writes."""
        return csv_text(self.answer(self._read(table)).table())

    def answer(self, new: NewRows) -> Predictions:
        predictions = self._predict(new.data)
        return Predictions(
            new.data.without_inputs(),
            new.labelled,
            predictions,
            self.recipe.votes(predictions),
            identifiers(new, self._first, self._settings.roles),
        )

    def _read(self, table: Any) -> NewRows:
        hints = replace(self._settings.hints, sheet=None, header=None, skip=())
        new = load_new_rows(table, self._first, self._form, hints)
        for note in new.data.notes:
            warnings.warn(note, stacklevel=3)
        return new

    def __repr__(self) -> str:
        return f"FittedModel({self.recipe.described()})"


def answers(
    data: Dataset, labelled: Mask, predictions: Floats, votes: Floats, answered: Mask
) -> dict[str, Any]:
    """Columns of the targets, the predictions and each class's chance. None is "not known"."""
    actual, predicted, chances = data.y, predictions[:, 0], {}
    if data.classes:
        actual, predicted = np.array(data.classes, object)[[data.y, votes.argmax(1)]]
        pairs = zip(data.classes, predictions.T, strict=True)
        chances = {f"chance_{name}": where(answered, column) for name, column in pairs}
    return {"actual": where(labelled, actual), "predicted": where(answered, predicted)} | chances


def where(known: Mask, values: np.ndarray) -> list[Any]:
    return np.where(known, values.astype(object), np.array(None)).tolist()
