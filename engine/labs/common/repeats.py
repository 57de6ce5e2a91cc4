"""One experiment on many training sets: fresh samples of a world, or the folds of a file."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self, TypeVar

import numpy as np

from engine.arrays import Floats, Ints
from engine.data.dataset import Dataset, join
from engine.data.loading import require_classes
from engine.data.worlds import World
from engine.errors import InputError
from engine.evaluation.cross_validation import predict_each
from engine.evaluation.folds import (
    count_splits,
    fold_notes,
    most_folds,
    split_rows,
    times_or_groups,
)
from engine.evaluation.splitters import Split
from engine.labs.common.sample import n_stops, some_rows
from engine.labs.common.source import WorldOrFile
from engine.models.learner import Fold, Learner, in_batches

T = TypeVar("T")

_AT_ONCE = 300_000  # predictions
MOST_ROWS = 20_000  # for --n
_MOST_IN_FOLDS = 10_000_000  # row numbers, which are all held at once
USUAL_FOLDS = 5
_MOST_FOLDS_WITH_SPARE = 10  # more folds train so alike that their spread hides their luck
_ROUND_SIZES = (100, 150, 200, 250, 300, 400, 500, 600, 800, 1000, 1500, 2000, 3000, 5000)
_GRIDS = {1: (320,), 2: (72, 40)}  # points along each input: about as many as a large pane shows

# Work is counted in rough seconds on one core. It depends on sizes alone, and never on a clock.
QUICK, TOO_LONG = 2.2, 600


@dataclass(frozen=True, eq=False)
class Grid:
    """Evenly spaced inputs at which a model's answers are kept, so that it can be drawn."""

    corners: Dataset  # the lowest and the highest of each input, and of the target
    shape: tuple[int, ...]

    @classmethod
    def over(cls, data: Dataset, world: World | None) -> Self | None:
        """None unless the model is a curve, regions on a plane, or a table of a world's bits."""
        inputs = len(data.features)
        if all(feature.levels is None for feature in data.features):
            can_draw = (inputs == 1 and data.outputs <= 2) or (inputs == 2 and data.classes)
            shape = _GRIDS[inputs] if can_draw else ()
        else:
            shape = (2,) * inputs if world else ()
        if not shape:
            return None
        X = np.nan_to_num([np.fmin.reduce(data.X), np.fmax.reduce(data.X)])
        y = np.array([data.y.min(), data.y.max()])
        return cls(Dataset(X, y, data.features, data.task, data.classes, data.target), shape)

    @property
    def axes(self) -> list[Floats]:
        return [*map(np.linspace, *self.corners.X, self.shape)]

    @property
    def rows(self) -> Dataset:
        X = np.stack(np.meshgrid(*self.axes, indexing="ij"), -1).reshape(-1, len(self.shape))
        return replace(self.corners, X=X, y=self.corners.y[:1].repeat(len(X)))

    def nearest(self, X: Floats) -> Ints:
        places = (np.interp(x, at, range(len(at))) for x, at in zip(X.T, self.axes, strict=True))
        return np.ravel_multi_index([np.rint(each).astype(int) for each in places], self.shape)


@dataclass(frozen=True, eq=False)
class Sketch:
    """What a model is drawn from: its answers on the grid or, without one, for `tested`."""

    train: Dataset  # the rows of the model that is drawn
    grid: Grid | None
    tested: Dataset  # a file's held-out rows, fold after fold, without their inputs
    world: World | None


@dataclass(frozen=True, eq=False)
class Repeats:
    rows: Dataset  # the samples and then the population; or the file's rows, with groups and time
    trains: Sequence[Ints]
    tests: Sequence[Ints]  # for each: the world's population, or its held-out rows
    whole: Ints  # the first sample; or all of the file's rows that are used to train
    world: World | None
    grid: Grid | None

    @classmethod
    def of_world(cls, world: World, n: int, samples: int, seed: int, folds: int) -> Self:
        """The first sample is the one that every lab draws, and a smaller n begins a larger."""
        _check_rows(samples * folds, n)
        drawn = [world.sample(n, seed, stream) for stream in range(samples)]
        rows, trains = join([*drawn, world.population]), np.arange(samples * n).reshape(-1, n)
        tests = [np.arange(samples * n, len(rows))] * samples
        return cls(rows, [*trains], tests, trains[0], world, Grid.over(world.population, world))

    @classmethod
    def of_file(cls, data: Dataset, n: int, folds: int | str, seed: int, tested: int = 0) -> Self:
        """Folds of n of the rows. Up to `tested` in all, others are dealt in only to be tested."""
        used = rows = require_classes(some_rows(data, n, seed))
        _check_rows(count_splits(used, folds, seed), n)
        trains, held_out = zip(*split_rows(used, folds, seed), strict=True)
        if times_or_groups(data) is None and len(trains) <= _MOST_FOLDS_WITH_SPARE:
            more = some_rows(data, min(max(n, tested), len(data)), seed)
            is_spare = ~np.isin(more.row_numbers, used.row_numbers)
            rows = more.take(is_spare.argsort(kind="stable"))
        spare = np.arange(n, len(rows))
        tests = [np.append(own, spare[i :: len(trains)]) for i, own in enumerate(held_out)]
        return cls(rows, trains, tests, np.arange(n), None, Grid.over(used, None))

    def splits_within(self, rows: Ints, folds: int | str | None, seed: int) -> list[Split]:
        own = self.rows.without_inputs().take(rows)
        splits = split_rows(own, folds or usual_folds(own), seed)
        return [(rows[train], rows[test]) for train, test in splits]

    @property
    def with_grid(self) -> tuple[Dataset, Ints]:
        """The rows followed by the grid's, and where those are."""
        data = join([self.rows, self.grid.rows]) if self.grid else self.rows
        return data, np.arange(len(self.rows), len(data))

    @property
    def fold_numbers(self) -> Ints:
        """Of a file's held-out rows, fold after fold."""
        return np.arange(len(self.tests)).repeat([*map(len, self.tests)])

    def sketch(self) -> Sketch:
        tested = np.arange(0) if self.world else np.concatenate(self.tests)
        train = self.rows.take(self.whole)
        return Sketch(train, self.grid, self.rows.without_inputs().take(tested), self.world)


@dataclass(frozen=True, eq=False)
class FilePlan:
    """A file, and how it is to be used."""

    rows: int  # that the file has
    repeats: Repeats
    chosen: dict[str, Any]  # the settings that were left to the data
    notes: tuple[str, ...]
    stops: dict[str, tuple[int, ...]]


def plan_file(
    source: WorldOrFile,
    n: int | None,
    folds: int | str | None,
    work: Callable[[Dataset, int], float],
    tested: int = 0,
) -> FilePlan:
    """By default, all of the rows or else a round number of them whose `work` is quick."""
    data = require_classes(source.load())
    notes = data.notes
    if n is None:
        fewest, *sizes = n_stops(min(len(data), _ROUND_SIZES[-1]), _ROUND_SIZES)
        n = max([fewest, *(size for size in sizes if work(data, size) <= QUICK)])
        if n < len(data):
            notes += (f"Training on {n:,} of {len(data):,} rows; --n takes more.",)
    folds = folds or usual_folds(some_rows(data, n, source.seed))
    repeats = Repeats.of_file(data, n, folds, source.seed, tested)
    chosen = {"n": n, "folds": folds, "target": data.target, "task": data.task}
    stops = {"n": n_stops(min(len(data), MOST_ROWS))}
    return FilePlan(
        len(data),
        repeats,
        chosen,
        notes + fold_notes(repeats.rows.take(repeats.whole), folds),
        stops,
    )


def predict_in_batches(
    learner: Learner, data: Dataset, requests: Iterable[tuple[T, Fold]]
) -> Iterator[tuple[T, Floats]]:
    """As `predict_each`. Each fold tests a whole population, so few at once keep memory small."""
    rows = _AT_ONCE // (len(learner.stages) * data.outputs)
    for batch in in_batches(requests, lambda request: len(request[1].test), rows):
        yield from predict_each(learner, data, batch)


def usual_folds(data: Dataset) -> int:
    return max(min(USUAL_FOLDS, most_folds(data)), 2)


def affordable_samples(work_of_one: float, fewest: int, most: int) -> int:
    return int(np.clip(QUICK // work_of_one, fewest, most))


def _check_rows(folds: int, n: int) -> None:
    if folds * n > _MOST_IN_FOLDS:
        raise InputError(
            f"{folds:,} folds of {n:,} rows are past the limit of {_MOST_IN_FOLDS:,} rows in all. "
            "Use a smaller --n, or fewer --samples or --folds."
        )


def check_work(work: float, remedy: str) -> None:
    if work > TOO_LONG:
        raise InputError(
            f"This would take about {work / 60:,.0f} minutes, and the limit is {TOO_LONG // 60}. "
            f"Use {remedy}."
        )


def network_work(
    inputs: int, hidden: int, outputs: int, steps: int, n: float, tested: int
) -> float:
    """Of training one network in a stack, and of testing it. The factors were fitted to timings."""
    outputs = outputs if outputs > 2 else 1
    row = 1.2 * hidden + 2.5 * outputs + 0.06 * hidden * (inputs + outputs)
    return 1e-9 * (steps * (n + 10) * row + tested * (row / 2 + 15 * outputs))
