"""Families of models that differ in size: which sizes to try, and the learners that have them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

from engine.data.dataset import Dataset
from engine.errors import InputError, counted
from engine.labs.common import knobs
from engine.labs.common.repeats import network_work
from engine.models.baseline import Baseline
from engine.models.learner import Learner
from engine.models.least_norm import Legendre, RandomFeatures
from engine.models.linear.basis import Terms
from engine.models.neighbours import Neighbours
from engine.models.presets import quick_network
from engine.models.regression_tree import RegressionTree
from engine.models.tree import Tree

MOST_FOR_PEAK = 120  # rows: an exact fit of more takes too long to repeat on many samples
_AROUND_PEAK = (0.7, 0.85, 1.1, 1.25, 1.5, 2, 3, 5)  # sizes, as multiples of n
_FARTHEST = 10  # times n
_MOST_SIZES = 50
_MOST_NUMBERS = 30_000_000  # rows × weights in one least-squares fit: 240 MB


@dataclass(frozen=True, eq=False)
class Family:
    """`data` shows the columns. Work is in the units of `QUICK`, and was fitted to timings."""

    data: Dataset
    n: int
    seed: int = 0
    steps: int | None = None
    in_unit_box: bool = False  # whether every possible input is known to lie between -1 and 1

    unit: ClassVar[str]  # what a size counts
    least: ClassVar[int] = 1
    most: ClassVar[int]
    overfits_at: ClassVar[int]  # a size that is usually too large
    larger_is_simpler: ClassVar[bool] = False

    def usual_sizes(self) -> Sequence[int]:
        raise NotImplementedError

    def learners(self, sizes: Sequence[int]) -> list[Learner]:
        """Their stages, one after another, are these sizes."""
        raise NotImplementedError

    def work(self, size: int, trained: float, tested: int) -> float:
        raise NotImplementedError

    def name(self, size: int) -> str:
        return f"{self.unit} {size}"

    def weights(self, size: int) -> int | None:
        """With the bias, for a family that shows double descent."""
        return None

    def notes(self, sizes: Sequence[int]) -> tuple[str, ...]:
        return ()

    def largest_size(self) -> int:
        return self.most

    def opening_size(self) -> int:
        return self.overfits_at

    @cached_property
    def inputs(self) -> int:
        return len(self.data.design_names())

    def sizes(self, asked: Sequence[int] = ()) -> list[int]:
        """From the simplest model to the most flexible."""
        low, high = self.least, self.largest_size()
        if len(set(asked)) not in (0, *range(2, _MOST_SIZES + 1)):
            raise InputError(f"Give --sizes from 2 to {_MOST_SIZES} different sizes, as in 1,2,4.")
        for size in asked:
            if not low <= size <= high:
                raise InputError(
                    f"This model's size ({self.unit}) runs from {low} to {high:,}, not {size:,}. "
                    "Change --sizes."
                )
            if self.n * (self.weights(size) or 0) > _MOST_NUMBERS:
                raise InputError(
                    f"{self.n:,} rows of {self.weights(size):,} terms are past the limit of "
                    f"{_MOST_NUMBERS:,} numbers. Use a smaller --n or smaller --sizes."
                )
        return sorted(set(asked or self.usual_sizes()), reverse=self.larger_is_simpler)

    def _through_the_peak(self, ladder: Sequence[int]) -> Sequence[int]:
        """For a size that is one less than the weights: on to ten times n, if that is quick."""
        if self.n > MOST_FOR_PEAK:
            return ladder
        near = [round(share * self.n) for share in _AROUND_PEAK]
        return [*(size for size in ladder if size < near[0]), *near, self.n - 1, _FARTHEST * self.n]

    def _least_squares_work(self, size: int, trained: float, tested: int) -> float:
        weights = self.weights(size) or 0
        fewer = min(trained, weights)
        solving = trained * weights * fewer / 8 + fewer**3 / 2 + 170 * fewer**2
        return 1e-9 * (15_000 + (trained + tested) * (5 * weights + 30 * self.inputs) + solving)


class Polynomials(Family):
    unit, least, most = "degree", 0, 1200
    _MOST_TERMS = 300  # of several inputs, where the peak is out of reach
    _AMPLE_DEGREE = 5  # past this, a degree is tried only with all of its products

    def usual_sizes(self) -> Sequence[int]:
        if self.inputs == 1 and self.data.features[0].levels is None:
            return self._through_the_peak((*range(11), 12, 14, 16, 20, 24, 32, 48, 64))
        sizes = [0, 1]
        most = _FARTHEST * self.n if self.n <= MOST_FOR_PEAK else self._MOST_TERMS
        for degree in (2, 3, 4, 5, 6, 7, 8, 9, 10, 12, 14, 17, 22):
            so_far = self.weights(sizes[-1])
            is_enough = so_far >= most or Terms.of(self.data, degree).complete < degree
            if (degree > self._AMPLE_DEGREE and is_enough) or self.weights(degree) == so_far:
                break
            sizes.append(degree)
        return sizes

    def largest_size(self) -> int:
        return self.most if self.inputs == 1 else int(knobs.DEGREE.high)

    def opening_size(self) -> int:
        return {1: 8, 2: 6}.get(self.inputs, 2)

    def learners(self, sizes: Sequence[int]) -> list[Learner]:
        return [Legendre(d, scale=not self.in_unit_box) if d else Baseline() for d in sizes]

    def weights(self, size: int) -> int:
        if size not in self._weights:
            self._weights[size] = 1 + len(Terms.of(self.data, size))
        return self._weights[size]

    @cached_property
    def _weights(self) -> dict[int, int]:
        return {0: 1}

    def work(self, size: int, trained: float, tested: int) -> float:
        return self._least_squares_work(size, trained, tested)

    def notes(self, sizes: Sequence[int]) -> tuple[str, ...]:
        complete = Terms.of(self.data, max(sizes)).complete
        note = f"Past degree {complete}, only each input's own powers are added, and no products."
        return (note,) if complete < max(sizes) else ()


class Networks(Family):
    unit, most, overfits_at = "hidden units", 1024, 16

    def usual_sizes(self) -> Sequence[int]:
        return (1, 2, 3, 4, 6, 8, 12, 16, 32)

    def name(self, size: int) -> str:
        return f"hidden {size}"

    def learners(self, sizes: Sequence[int]) -> list[Learner]:
        return [quick_network(self.data.task, size, self.steps or 1, self.seed) for size in sizes]

    def work(self, size: int, trained: float, tested: int) -> float:
        return network_work(self.inputs, size, self.data.outputs, self.steps or 1, trained, tested)


class Trees(Family):
    unit, least, most, overfits_at = "depth", 0, 50, 8

    def usual_sizes(self) -> Sequence[int]:
        return (*range(9), 10, 12)

    def learners(self, sizes: Sequence[int]) -> list[Learner]:
        if self.data.task == "regression":
            return [RegressionTree(tuple(sizes))]
        return [Tree("id3", depth=size) for size in sizes]  # C4.5 would stop short of the depth

    def work(self, size: int, trained: float, tested: int) -> float:
        if self.data.task == "regression":  # one level: a tree serves all of its depths
            return 1e-9 * (120_000 + 50 * trained * self.inputs + 30 * tested)
        features, classes = len(self.data.features), self.data.outputs
        return 1e-9 * size * (trained * features * (30 + 3 * classes) + 25 * tested)


class NearestNeighbours(Family):
    unit, most, overfits_at, larger_is_simpler = "k", 10_000, 1, True

    def usual_sizes(self) -> Sequence[int]:
        odd = (1, 3, 5, 7, 9, 13, 19, 27, 41, 61, 91, 135, 201, 301, 451)  # so that no vote is tied
        return [k for k in odd if k <= max(0.8 * self.n, 3)]

    def sizes(self, asked: Sequence[int] = ()) -> list[int]:
        if max(asked, default=0) > self.n:
            raise InputError(f"{counted(self.n, 'row')} cannot give {max(asked):,} neighbours.")
        return super().sizes(asked)

    def name(self, size: int) -> str:
        return f"k = {size}"

    def learners(self, sizes: Sequence[int]) -> list[Learner]:
        return [Neighbours(tuple(sizes))]

    def work(self, size: int, trained: float, tested: int) -> float:
        return 1e-9 * (
            20_000 + tested * (trained * (1.5 + self.inputs / 100) + 30 * self.data.outputs)
        )


class Features(Family):
    unit, most, overfits_at = "random features", 5000, 24

    def usual_sizes(self) -> Sequence[int]:
        return self._through_the_peak((1, 2, 4, 6, 8, 12, 16, 24, 32, 48, 64, 128, 256))

    def name(self, size: int) -> str:
        return f"size {size}"

    def learners(self, sizes: Sequence[int]) -> list[Learner]:
        return [RandomFeatures(size, seed=self.seed) for size in sizes]

    def weights(self, size: int) -> int:
        return size + 1

    def work(self, size: int, trained: float, tested: int) -> float:
        drawing = 1e-9 * size * self.inputs * (10 + (trained + tested) / 20)
        return drawing + self._least_squares_work(size, trained, tested)


FAMILIES: dict[str, type[Family]] = {
    "polynomial": Polynomials,
    "network": Networks,
    "tree": Trees,
    "neighbours": NearestNeighbours,
    "random-features": Features,
}
