"""Sources of tables whose truth is known, because fresh rows can be drawn from them without end.

A rule takes five normal inputs for each row, unless it asks for more, and gives the targets.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from engine.data.coerce import as_dataset

NEXT_STRETCH = 0.2  # of the table's span of time


@dataclass(frozen=True)
class Draw:
    random: np.random.Generator
    X: np.ndarray
    when: np.ndarray  # from 0 to 1 in the table, and later for fresh rows
    who: np.ndarray  # fresh rows are each of a new group

    def noise(self):
        return self.random.normal(size=len(self.X))

    def shared(self):
        """Noise that is the same for all the rows of a group."""
        return self.random.normal(size=self.who.max() + 1)[self.who]

    def odds(self, score):
        return score + self.random.logistic(size=len(self.X)) > 0

    def flipped(self, truths, share):
        return truths ^ (self.random.random(len(self.X)) < share)


@dataclass(frozen=True)
class Generator:
    name: str
    rows: int
    rule: Callable  # of a Draw, and then of each input
    inputs: int = 5
    groups: int | None = None
    in_time: bool = False

    def sample(self, seed, fresh=0):
        """A table, and so many fresh rows."""
        random, n = np.random.default_rng([seed, *self.name.encode()]), self.rows
        when = np.append(np.arange(n) / n, 1 + NEXT_STRETCH * np.arange(fresh) / max(fresh, 1))
        who = np.append(np.arange(n) % (self.groups or n), (self.groups or n) + np.arange(fresh))
        X = random.normal(size=(n + fresh, self.inputs))
        if self.groups:  # a group's rows are alike
            X = 0.6 * X + 0.8 * random.normal(size=X.shape)[who]
        y = self.rule(Draw(random, X, when, who), *X.T)
        both = as_dataset(X, y, task="regression" if y.dtype == float else "classification")
        groups, time = who[:n] if self.groups else None, when[:n] if self.in_time else None
        return replace(both.take(slice(n)), groups=groups, time=time), both.take(slice(n, None))


def logistic(slope, shift=0):
    return lambda d, a, b, *_: d.odds(slope * (0.8 * a + 0.6 * b) - shift)


def one_slope(slope, shift=0):
    return lambda d, a, *_: d.odds(slope * a - shift)


def line(r2):
    return lambda d, a, *_: r2**0.5 * a + (1 - r2) ** 0.5 * d.noise()


def all_inputs(r2):
    return lambda d, *x: (r2 / len(x)) ** 0.5 * sum(x) + (1 - r2) ** 0.5 * d.noise()


def xor(share):
    return lambda d, a, b, *_: d.flipped(a * b > 0, share)


def ring(share):
    return lambda d, a, b, *_: d.flipped(a * a + b * b > 1.4, share)


def classes(count, sharpness):
    """The likeliest class is the one whose direction is nearest to the row's."""

    def rule(d, *_):
        directions = np.random.default_rng(count).normal(size=(d.X.shape[1], count))
        scores = sharpness * d.X @ (directions / np.linalg.norm(directions, axis=0))
        return (scores + d.random.gumbel(size=scores.shape)).argmax(1)

    return rule


def curved(noise):
    return lambda d, a, b, c, *_: np.sin(2 * a) + np.tanh(b) * np.tanh(c) + noise * d.noise()


def lognormal(spread):
    return lambda d, a, *_: np.exp(0.5 * a + spread * d.noise())


def student(degrees):
    return lambda d, a, *_: a + d.random.standard_t(degrees, len(a))


def counts(d, a, b, *_):
    return d.random.poisson(np.exp(1 + 0.5 * a + 0.3 * b)).astype(float)


def grouped_number(d, a, *_):
    return a + 0.7 * d.shared() + 0.7 * d.noise()


def grouped_class(d, a, *_):
    return d.odds(2 * a + 1.5 * d.shared())


def turning(degrees, is_class):
    def rule(d, a, b, *_):
        angle = np.radians(degrees) * d.when
        score = 3 * (np.cos(angle) * a + np.sin(angle) * b)
        return d.odds(score) if is_class else score + 2 * d.noise()

    return rule


def noise_times(factor):
    return lambda d, a, *_: 2 * a + (1 + (factor - 1) * d.when) * d.noise()


def growing_class(d, a, *_):
    return d.odds(1.5 * a - 3 + 2.5 * d.when)


def walk(d, *_):
    """The first input is the row before's target, and no more can be known."""
    level = d.noise().cumsum()
    d.X[:, 0] = np.append(0, level[:-1])
    return level


def rises_within(days):
    """Whether a walk will be higher so many days on, from its level and its last moves."""

    def rule(d, *_):
        level = d.random.normal(size=len(d.X) + 2 * days).cumsum()
        now = level[days:-days]
        d.X[:, 0], d.X[:, 1] = now, now - level[: -2 * days]
        return level[2 * days :] > now

    return rule


# The constants of the intervals and the verdicts were set on these.
TUNING = [
    Generator("logistic", 40, logistic(2.5)),
    Generator("logistic", 300, logistic(2.5)),
    Generator("XOR", 150, xor(0.1), inputs=3),
    Generator("ring, no noise", 100, ring(0), inputs=2),
    Generator("ring, no noise", 1000, ring(0), inputs=4),
    Generator("8 classes", 160, classes(8, 4)),
    Generator("a class of 6%", 300, logistic(1.5, 3.6)),
    Generator("40 inputs", 80, all_inputs(0.8), inputs=40),
    Generator("line", 30, line(0.6)),
    Generator("line", 200, line(0.6)),
    Generator("curved", 100, curved(0.3)),
    Generator("curved, little noise", 600, curved(0.05)),
    Generator("curved, little noise", 4000, curved(0.05)),
    Generator("lognormal", 100, lognormal(1)),
    Generator("t₃ noise", 100, student(3)),
    Generator("5 groups", 150, grouped_number, groups=5),
    Generator("30 groups, classes", 180, grouped_class, groups=30),
    Generator("in time, steady", 300, logistic(2.5), in_time=True),
    Generator("rule turns 90°, classes", 400, turning(90, True), in_time=True),
    Generator("noise doubles", 300, noise_times(2), in_time=True),
    Generator("noise halves", 1000, noise_times(0.5), in_time=True),
    Generator("rule turns 90°", 2000, turning(90, False), in_time=True),
]
TUNING_WEAK = [
    Generator("slope 0.7", 100, one_slope(0.7)),
    Generator("XOR, 25% flipped", 100, xor(0.25)),
    Generator("R² 0.1", 150, line(0.1)),
    Generator("R² 0.05", 300, line(0.05)),
]
TUNING_NOISE = [
    Generator("two classes", 100, logistic(0)),
    Generator("a number", 300, line(0)),
    Generator("will a walk rise in 30 days?", 400, rises_within(30), in_time=True),
]

# The manual's tables are of these.
ORDINARY = [
    Generator("logistic", 100, logistic(1.5), inputs=8),
    Generator("ring", 200, ring(0.1), inputs=3),
    Generator("few errors", 150, logistic(12), inputs=3),
    Generator("3 classes", 60, classes(3, 3)),
    Generator("15 classes", 300, classes(15, 5), inputs=8),
    Generator("a class of 4%", 500, logistic(2, 4.8)),
    Generator("line", 60, all_inputs(0.7)),
    Generator("curved", 400, curved(0.2), inputs=4),
]
HARD = [
    Generator("counts", 150, counts),
    Generator("lognormal", 200, lognormal(0.8)),
    Generator("t₄ noise", 80, student(4)),
    Generator("6 groups, classes", 120, grouped_class, groups=6),
    Generator("12 groups", 240, grouped_number, groups=12),
    Generator("in time, steady", 240, line(0.6), in_time=True),
    Generator("rule turns 60°", 300, turning(60, False), in_time=True),
    Generator("a class grows", 500, growing_class, in_time=True),
]
WEAK = [
    Generator("slope 0.6", 160, logistic(0.6)),
    Generator("ring, 30% flipped", 200, ring(0.3), inputs=4),
    Generator("R² 0.15, over 8 inputs", 120, all_inputs(0.15), inputs=8),
    Generator("a class of 10%, slope 0.7", 400, one_slope(0.7, 2.4)),
]
NOISE = [
    Generator("three classes", 200, classes(3, 0)),
    Generator("a skewed number", 400, lambda d, *_: np.exp(d.noise())),
    Generator("60 inputs", 40, logistic(0), inputs=60),
    Generator("20 groups", 120, lambda d, *_: d.shared() + 0.5 * d.noise(), groups=20),
    Generator("a random walk", 300, walk, in_time=True),
]
