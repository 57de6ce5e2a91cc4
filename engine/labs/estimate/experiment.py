"""Many samples from a world, and a learner fitted to parts of each, all as one stack."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.arrays import Floats, Ints
from engine.data.dataset import join
from engine.data.worlds import World
from engine.evaluation.cross_validation import predict_each
from engine.evaluation.metrics import row_errors
from engine.evaluation.splitters import Split
from engine.models.learner import Fold, Learner
from engine.models.mlp import MLP


@dataclass(frozen=True, eq=False)
class FitPath:
    """Ever closer fits, the last being the model itself: a network's steps, or falling lambdas."""

    learner: Learner
    lambdas: Floats

    @property
    def unit(self) -> str:
        return "step" if isinstance(self.learner, MLP) else "lambda"

    @property
    def stages(self) -> Floats:
        return np.array(self.learner.stages, float) if self.unit == "step" else self.lambdas

    def last(self) -> "FitPath":
        learner = self.learner
        alone = replace(learner, record=()) if isinstance(learner, MLP) else learner
        return FitPath(alone, self.lambdas[-1:])


@dataclass(frozen=True, eq=False)
class Fitted:
    errors: Floats  # (samples, stages, rows): on each of the sample's rows
    true: Floats  # (samples, stages)

    def on(self, rows: Ints) -> Floats:
        """(samples, stages): the mean error on some rows."""
        return self.errors[..., rows].mean(-1)


class Experiment:
    """Each sample has parts of the given sizes. Making one part larger changes no other row."""

    def __init__(
        self, world: World, path: FitPath, seed: int, samples: range, sizes: Sequence[int]
    ) -> None:
        self.world, self.path, self.samples, self.size = world, path, samples, sum(sizes)
        self.parts = np.split(np.arange(self.size), np.cumsum(sizes)[:-1])
        drawn = [
            world.sample(size, seed, stream=3 * sample + part)
            for sample in samples
            for part, size in enumerate(sizes)
        ]
        self.data = join([*drawn, world.population])
        self._starts = np.arange(len(samples)) * self.size
        self._population = np.arange(len(samples) * self.size, len(self.data))
        self._labels = self.data.without_inputs()

    def fit(self, train: Ints, path: FitPath | None = None) -> Fitted:
        """Fit these rows of each sample, and score every stage on all its rows and in truth."""
        path, errors, true = path or self.path, [], []
        requests = (
            (own, Fold(own[train], np.append(own, self._population), path.lambdas, sample))
            for sample, own in zip(self.samples, self._rows(np.arange(self.size)), strict=True)
        )
        for own, predictions in predict_each(path.learner, self.data, requests):
            stages = predictions.reshape(-1, *predictions.shape[2:])
            errors.append(row_errors(self._labels.take(own), stages[:, : self.size]))
            true.append(self.world.true_error(stages[:, self.size :]))
        return Fitted(np.array(errors), np.array(true))

    def hold_out(self, splits: Iterable[Split], path: FitPath) -> tuple[Floats, Ints]:
        """Held-out errors (samples, stages, rows) in the order tested, and each row's fold."""
        tests: list[Ints] = []

        def folds() -> Iterable[Fold]:
            for train, test in splits:
                tests.append(test)
                for sample, start in zip(self.samples, self._starts, strict=True):
                    yield Fold(start + train, start + test, path.lambdas, sample)

        answers, count = [*path.learner.predict_folds(self.data, folds())], len(self.samples)
        by_sample = np.concatenate([a for i in range(count) for a in answers[i::count]], axis=-2)
        errors = row_errors(self._labels.take(self._rows(np.concatenate(tests)).ravel()), by_sample)
        fold = np.arange(len(tests)).repeat([*map(len, tests)])
        return errors.reshape(-1, count, len(fold)).swapaxes(0, 1), fold

    def _rows(self, rows: Ints) -> Ints:
        """(samples, rows): where these rows of each sample are in the data."""
        return self._starts[:, None] + rows
