"""The user's own estimator, from FILE.py:NAME or from Python."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from engine.arrays import Floats, Ints
from engine.data.dataset import Dataset, Feature
from engine.data.encoding import Training
from engine.data.python_values import as_labels
from engine.data.tables.table import seconds_since_epoch
from engine.errors import InputError, suggest
from engine.given import Given
from engine.models.adapter import predictions_of
from engine.models.families.model import Model, OnNumbers, Predictor

_PROBED_ROWS = 200
_LONGEST_MESSAGE = 300  # characters of another library's


class ModelError(InputError):
    """The user's model has failed, which need not stop the others."""


@dataclass(frozen=True, kw_only=True)
class Own(Model):
    """It is given the table's own columns if it can take them, and else the encoded numbers."""

    source: str
    label: str = "your model"
    encoded: bool = False

    family, in_threads, most_numbers = "own", False, sys.maxsize

    @property
    def name(self) -> str:
        return self.label

    def suited_to(self, data: Dataset) -> "Own":
        """Try it on a few rows, with a gap from each column that has one."""
        _check_task(load(self.source), self.source, data)
        spaced = np.linspace(0, len(data) - 1, _PROBED_ROWS).astype(int)
        firsts = np.unique(data.y, return_index=True)[1] if data.classes else spaced
        rows = np.unique(np.concatenate([spaced, firsts, np.isnan(data.X).argmax(0)]))
        for each in (self, replace(self, encoded=True)):
            try:
                each.fit(Training.of(data, rows))(data.take(rows))
                return each
            except ModelError:
                continue
        return self  # these rows may just have been too few

    def fit(self, training: Training) -> Predictor:
        train = training.data.take(training.rows)
        if self.encoded or not np.ptp(train.y):
            return super().fit(training)
        return partial(_on_table, self._fitted(as_table(train), train))

    def _fit(self, train: Dataset) -> OnNumbers:
        return self._fitted(train.X, train)

    def _fitted(self, X: Any, train: Dataset) -> OnNumbers:
        from sklearn.base import clone

        template, labels = load(self.source), as_labels(train.classes)
        with _guarded(f"Your model {self.source} failed to fit"):
            estimator = clone(template, safe=False)
            settings = estimator.get_params() if hasattr(estimator, "set_params") else {}
            for name, value in settings.items():
                if name.rpartition("__")[2] == "random_state" and value is None:
                    estimator.set_params(**{name: self.seed % 2**32})
            estimator.fit(X, labels[train.y] if train.classes else train.y)
        seen = np.unique(train.y) if train.classes else np.arange(0)
        seen = seen[labels[seen].argsort()]  # in the estimator's order
        return partial(_predict, estimator, self.source, train.take(np.arange(0)), seen)


def _on_table(predict: OnNumbers, data: Dataset) -> Floats:
    return predict(as_table(data))


def _predict(estimator: Any, source: str, form: Dataset, seen: Ints, X: Any) -> Floats:
    with _guarded(f"Your model {source} failed to predict"):
        predictions = predictions_of(estimator, X, form, seen)
        if predictions.shape != (len(X), form.outputs) or not np.isfinite(predictions).all():
            raise ValueError("it must give one finite prediction for each row")
    return predictions[None]


def as_table(data: Dataset) -> Any:
    """The inputs under their names, with labels and dates as such. Without pandas, as an array."""
    columns = {f.name: _cells(f, values) for f, values in zip(data.features, data.X.T, strict=True)}
    if not find_spec("pandas"):
        labelled = any(each.dtype.kind != "f" for each in columns.values())
        return np.array([*columns.values()], object).T if labelled else data.X
    import pandas

    return pandas.DataFrame(columns)


def _cells(feature: Feature, values: Floats) -> np.ndarray:
    if feature.is_date:
        return seconds_since_epoch(values).astype("datetime64[s]")
    if feature.levels is None:
        return values
    gap = "" if feature.is_text else np.nan
    return np.array([*feature.levels, gap], object)[np.nan_to_num(values, nan=-1).astype(int)]


def split_source(source: str) -> tuple[str, str]:
    """The path and the name in FILE.py:NAME. An object from Python has no path."""
    if isinstance(source, Given):
        return "", str(source)
    path, _, name = source.rpartition(":")
    if not path or not name.isidentifier():
        raise InputError(f"--model takes FILE.py:NAME, as in mine.py:model, not {source!r}.")
    return os.path.expanduser(path), name


def load(source: str) -> Any:
    """The estimator, which may be named by a class or a function that makes it."""
    path, name = split_source(source)
    if isinstance(source, Given):
        found = source.value
    elif not os.path.isfile(path):
        raise ModelError(f"Your model {source} failed to load: there is no file {path!r}.")
    else:
        names = vars(_module(os.path.abspath(path), os.stat(path).st_mtime_ns, source))
        if name not in names:
            hint = suggest(name, (each for each in names if not each.startswith("_")))
            raise ModelError(f"Your model {source} failed to load: it has no {name!r}. {hint}")
        found = names[name]
    with _guarded(f"Your model {source} failed to load"):
        if isinstance(found, type) or (callable(found) and not hasattr(found, "fit")):
            found = found()
        if not (hasattr(found, "fit") and hasattr(found, "predict")):
            raise TypeError(f"{type(found).__name__} has no fit and predict, as an estimator has")
    return found


@lru_cache(maxsize=16)
def _module(path: str, version: int, source: str) -> ModuleType:
    """The file, run once as `python FILE.py` would run it, but not as __main__."""
    module = ModuleType(f"overfit_model_{Path(path).stem}")
    module.__file__, sys.modules[module.__name__] = path, module
    sys.path.append(folder := os.path.dirname(path))
    try:
        with _guarded(f"Your model {source} failed to load"):
            exec(compile(Path(path).read_bytes(), path, "exec"), vars(module))
    finally:
        sys.path.remove(folder)
    return module


def _check_task(estimator: Any, source: str, data: Dataset) -> None:
    with _guarded(f"Your model {source} failed to load"):
        tagged = hasattr(estimator, "__sklearn_tags__")
        kind = estimator.__sklearn_tags__().estimator_type if tagged else None
    if kind == ("regressor" if data.classes else "classifier"):
        raise ModelError(
            f"Your model {source} is a {kind}, but the task is {data.task}. "
            "Use another estimator, or set --task."
        )


@contextmanager
def _guarded(what: str) -> Iterator[None]:
    """Around the user's code: it prints apart from our output, and starts no process."""
    from joblib import parallel_config

    try:
        with redirect_stdout(sys.stderr), parallel_config("sequential"):
            yield
    except (Exception, SystemExit) as error:
        message = " ".join(str(error).split())[:_LONGEST_MESSAGE].removesuffix(".")
        raise ModelError(f"{what}: {type(error).__name__}: {message}.") from error
