"""Built-in worlds: sources of examples whose true error can be computed."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from engine.arrays import Floats, Mask
from engine.data.dataset import Dataset, Feature, Task
from engine.errors import InputError

_MOST_NOISE = 0.5  # past this, of two classes the wrong label would be the likelier
_PLANE_POINTS = 2584  # a Fibonacci number, for which the golden-ratio lattice is the most even


@dataclass(frozen=True, eq=False)
class World:
    """A distribution over inputs, and a noisy rule that labels them."""

    name: str
    features: tuple[Feature, ...]
    classes: tuple[str, ...]  # empty for regression
    place: Callable[[Floats], Floats]  # points of the unit cube -> inputs
    rule: Callable[[Floats], Floats]  # inputs -> (rows, outputs): P(class) or f(x), before noise
    lattice: Floats  # (points, dimensions): equally likely points that fill the unit cube
    noise: float  # the share of labels changed, or the deviation added to a number

    @property
    def task(self) -> Task:
        return "classification" if self.classes else "regression"

    def with_noise(self, noise: float | None) -> Self:
        if noise is not None and self.classes and noise > _MOST_NOISE:
            raise InputError(f"Noise is the share of labels changed: use 0 to 0.5, not {noise:g}.")
        return self if noise is None else replace(self, noise=noise)

    def expected(self, X: Floats) -> Floats:
        """(rows, outputs): the chance of each noisy label at X, or the mean target there."""
        clean = self.rule(X)
        if not self.classes:
            return clean
        return clean * (1 - self.noise) + (1 - clean) * self.noise / (len(self.classes) - 1)

    def sample(self, n: int, seed: int, stream: int = 0) -> Dataset:
        """n fresh examples. Streams are independent, and a small sample begins a larger one."""
        u = np.random.default_rng([seed, stream]).random((n, self.lattice.shape[1] + 2))
        X = self.place(u[:, 2:])
        if not self.classes:
            return self._dataset(X, self.rule(X)[:, 0] + self.noise * _normals(u)[:, 0])
        # The clean label is drawn apart from the noise, so more noise only changes more labels.
        k = len(self.classes)
        clean = (u[:, :1] >= self.rule(X).cumsum(1)[:, :-1]).sum(1)
        shift = 1 + (u[:, 1] * 1e6).astype(int) % (k - 1)  # its low digits pick the other class
        return self._dataset(X, np.where(u[:, 1] < self.noise, (clean + shift) % k, clean))

    @cached_property
    def population(self) -> Dataset:
        """Equally likely inputs that stand for all inputs, each with its likeliest target."""
        X = self.place(self.lattice)
        return self._dataset(X, self.rule(X).argmax(1) if self.classes else self.rule(X)[:, 0])

    @cached_property
    def truth(self) -> Floats:
        """(points, outputs): what is expected at each input of the population."""
        return self.expected(self.population.X)

    def true_error(self, predictions: Floats) -> Floats:
        """(...,): the error against noisy labels of (..., points, outputs) on the population."""
        if not self.classes:
            return np.square(predictions - self.truth).mean((-2, -1)) + self.noise**2
        return 1 - self.truth[np.arange(len(self.truth)), predictions.argmax(-1)].mean(-1)

    @cached_property
    def floor(self) -> float:
        """The true error of the best possible hypothesis."""
        return float(self.true_error(self.truth))

    @cached_property
    def baseline(self) -> float:
        """The true error of the best hypothesis that ignores the inputs."""
        return float(self.true_error(np.broadcast_to(self.truth.mean(0), self.truth.shape)))

    def _dataset(self, X: Floats, y: np.ndarray) -> Dataset:
        return Dataset(X, y, self.features, self.task, self.classes)


def flipped(world: World | None, data: Dataset) -> Mask:
    """(rows,): the examples whose label the world's rule, before noise, could not have given."""
    if world is None or not world.classes:
        return np.zeros(len(data), bool)
    chances = world.rule(data.X[:, : len(world.features)])
    return (chances.max(1) == 1) & (chances.argmax(1) != data.y)


def _normals(u: Floats) -> Floats:
    """(rows, 2) standard normal numbers from the first two columns of uniform ones."""
    radius, angle = np.sqrt(-2 * np.log1p(-u[:, :1])), 2 * np.pi * u[:, 1]
    return radius * np.column_stack([np.cos(angle), np.sin(angle)])


def _even_points(count: int, dimensions: int) -> Floats:
    """Points that fill the unit cube more evenly than random ones do."""
    steps = np.array([1 / count, (5**0.5 - 1) / 2, 2**0.5 - 1])[:dimensions]
    return (np.arange(count)[:, None] + 0.5) * steps % 1


def two_classes(second: np.ndarray) -> Floats:
    return np.column_stack([~second, second]).astype(float)


def _bits() -> World:
    every_input = (np.arange(256)[:, None] >> np.arange(7, -1, -1)) & 1
    return World(
        "bits",
        tuple(Feature(f"b{i}", ("0", "1")) for i in range(1, 9)),
        ("0", "1"),
        place=np.rint,
        rule=_majority_of_three,
        lattice=every_input.astype(float),
        noise=0.15,
    )


def _majority_of_three(X: Floats) -> Floats:
    return two_classes(X[:, :3].sum(1) >= 2)


def _square(u: Floats) -> Floats:
    return 2 * u - 1


def _inside_circle(X: Floats) -> Floats:
    return two_classes(np.square(X).sum(1) < 2 / np.pi)  # half of the square


def _signs_differ(X: Floats) -> Floats:
    return two_classes(X.prod(1) < 0)


def _spiral_arm(X: Floats) -> Floats:
    return two_classes(np.sin(np.arctan2(X[:, 1], X[:, 0]) - 5 * np.hypot(*X.T)) > 0)


def plane_world(name: str, rule: Callable[[Floats], Floats]) -> World:
    features = (Feature("x1"), Feature("x2"))
    return World(
        name, features, ("0", "1"), _square, rule, _even_points(_PLANE_POINTS, 2), noise=0.1
    )


def _sine(X: Floats) -> Floats:
    return np.sin(np.pi * X)


# Summaries of Peterson and Barney's (1952) measurements: the geometric means of the first two
# formants in Hz, the deviations of their logarithms, and the correlation between those.
_VOWELS = {
    "heed": (296, 2622, 0.19, 0.14, 0.53),
    "hid": (432, 2294, 0.17, 0.15, 0.55),
    "head": (583, 2156, 0.16, 0.15, 0.55),
    "had": (789, 1945, 0.21, 0.14, 0.57),
    "hud": (714, 1337, 0.15, 0.14, 0.69),
    "hod": (822, 1189, 0.17, 0.13, 0.80),
    "hawed": (592, 899, 0.16, 0.16, 0.70),
    "hood": (468, 1133, 0.15, 0.17, 0.65),
    "who'd": (350, 946, 0.21, 0.22, 0.56),
    "heard": (505, 1534, 0.14, 0.15, 0.35),
}
_F1, _F2, _SPREAD1, _SPREAD2, _RHO = np.array(list(_VOWELS.values())).T


def _formants(u: Floats) -> Floats:
    vowel, (a, b) = (u[:, 0] * len(_VOWELS)).astype(int), _normals(u[:, 1:]).T
    b = _RHO[vowel] * a + np.sqrt(1 - _RHO[vowel] ** 2) * b
    f1, f2 = _F1[vowel] * np.exp(_SPREAD1[vowel] * a), _F2[vowel] * np.exp(_SPREAD2[vowel] * b)
    return np.column_stack([f1, f2])


def _vowel_chances(X: Floats) -> Floats:
    a, b = np.log(X[:, :1] / _F1) / _SPREAD1, np.log(X[:, 1:] / _F2) / _SPREAD2
    distance = (a * a - 2 * _RHO * a * b + b * b) / (1 - _RHO**2)
    density = np.exp((distance.min(1, keepdims=True) - distance) / 2)
    density /= _SPREAD1 * _SPREAD2 * np.sqrt(1 - _RHO**2)
    return density / density.sum(1, keepdims=True)


WORLDS = {
    world.name: world
    for world in (
        _bits(),
        plane_world("circle", _inside_circle),
        plane_world("xor", _signs_differ),
        plane_world("spiral", _spiral_arm),
        World("sine", (Feature("x"),), (), _square, _sine, _even_points(400, 1), noise=0.3),
        World(
            "vowels",
            (Feature("f1"), Feature("f2")),
            tuple(_VOWELS),
            _formants,
            _vowel_chances,
            _even_points(3000, 3),
            noise=0.0,
        ),
    )
}
