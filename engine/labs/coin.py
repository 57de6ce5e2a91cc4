"""Leave-one-out on coin flips, where every possible sample can be counted.

The learner predicts the side that it has seen more often. A tie counts as half an error.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from engine.arrays import Floats, Ints
from engine.errors import InputError
from engine.labs.common import knob
from engine.labs.common.knob import Knob
from engine.labs.common.lab import Lab, Snapshot

MOST_FLIPS = 1000  # the count of their sequences still fits a float
_FEWEST_PLOTTED = 12  # numbers of flips, so that a short sequence's curve has a shape
FLIPS = Knob("flips", "The flips, as H and T", str, key="f")
P = Knob(
    "p",
    "The coin's true chance of heads",
    low=0,
    high=1,
    key="e",
    stops=tuple(tenths / 10 for tenths in range(11)),
)


@dataclass(frozen=True)
class Settings(knob.Settings):
    flips: str = FLIPS.at("HTHT")
    p: float = P.at(0.5)


@dataclass(frozen=True)
class Flip:
    """One flip, predicted from all the others."""

    label: str
    heads: int  # among the others
    tails: int

    @property
    def prediction(self) -> str:
        if self.heads == self.tails:
            return "tie"
        return "H" if self.heads > self.tails else "T"

    @property
    def error(self) -> float:
        return 0.5 if self.prediction == "tie" else float(self.prediction != self.label)


@dataclass(frozen=True, eq=False)
class Curves:
    """Averages over every sequence of each length, for one coin."""

    sizes: Ints  # numbers of flips, from 1
    true: Floats  # the learner's true error after so many
    loo: Floats  # leave-one-out on so many

    @classmethod
    def of(cls, p: float, most: int) -> "Curves":
        chances = list(enumerate(chances_of_heads(most, p), 1))
        true = [each @ true_errors(size, p) for size, each in chances]
        loo = [each @ loo_scores(size) for size, each in chances]
        return cls(np.arange(1, most + 1), np.array(true), np.array(loo))


@dataclass(frozen=True, eq=False, kw_only=True)
class Run(Snapshot):
    settings: Settings
    trace: tuple[Flip, ...]
    chances: Floats  # (m + 1,): of a sequence of m flips with each number of heads
    scores: Floats  # (m + 1,): the leave-one-out error of such a sequence
    curves: Curves

    @property
    def m(self) -> int:
        return len(self.trace)

    @property
    def heads(self) -> int:
        return self.settings.flips.count("H")

    @property
    def error(self) -> float:
        return float(self.scores[self.heads])

    @property
    def running_errors(self) -> Floats:
        return np.cumsum([flip.error for flip in self.trace])

    @property
    def expected(self) -> dict[str, float]:
        mean = float(self.chances @ self.scores)
        return {
            "loo": mean,
            "true_m_minus_1": float(self.curves.true[self.m - 2]),
            "true_m": float(self.curves.true[self.m - 1]),
            "spread": float(self.chances @ np.square(self.scores - mean)) ** 0.5,
        }

    @property
    def typical_miss(self) -> float:
        """How far leave-one-out is, on average, from the true error of what the flips teach."""
        return float(self.chances @ np.abs(self.scores - true_errors(self.m, self.settings.p)))

    def table(self) -> dict[str, Any]:
        return {"heads": range(self.m + 1), "chance": self.chances, "loo": self.scores}

    def results(self) -> dict[str, Any]:
        curves = self.curves
        folds = [
            {"row": row, "label": flip.label, "prediction": flip.prediction, "error": flip.error}
            for row, flip in enumerate(self.trace, 1)
        ]
        return {
            "loo": {"error": self.error, "folds": folds},
            "expected": self.expected,
            "sequences": self.table(),
            "curves": {"flips": curves.sizes, "true": curves.true, "loo": curves.loo},
        }


def chances_of_heads(m: int, p: float) -> Iterator[Floats]:
    """For 1 to m flips in turn, the chance of each number of heads."""
    chances = np.ones(1)
    for _ in range(m):
        yield (chances := np.convolve(chances, [1 - p, p]))


def loo_scores(m: int) -> Floats:
    """(m + 1,): the leave-one-out error of m flips, for each number of heads."""
    heads = np.arange(m + 1)
    tails = m - heads
    return (heads * _says_heads(tails, heads - 1) + tails * _says_heads(heads, tails - 1)) / m


def true_errors(m: int, p: float) -> Floats:
    """(m + 1,): the chance of missing a new flip after m flips, for each number of heads."""
    says_heads = _says_heads(np.arange(m + 1), np.arange(m, -1, -1))
    return says_heads * (1 - p) + (1 - says_heads) * p


def _says_heads(heads: Ints, tails: Ints) -> Floats:
    """1, 0 or a half. With the arguments swapped, whether it says tails."""
    return (np.sign(heads - tails) + 1) / 2


def _read(typed: str) -> str:
    flips = re.sub(r"[\s,]", "", typed)
    if stray := re.search("[^HTht]", flips):
        raise InputError(f"--flips takes only H and T, but flip {stray.end()} is {stray[0]!r}.")
    if not 2 <= len(flips) <= MOST_FLIPS:
        raise InputError(f"--flips takes 2 to {MOST_FLIPS:,} flips, like HTHT, not {len(flips):,}.")
    return flips.upper()


def run(settings: Settings) -> Iterator[Run]:
    flips, p = _read(settings.flips), settings.p
    m, heads, tails = len(flips), flips.count("H"), flips.count("T")
    without = {"H": Flip("H", heads - 1, tails), "T": Flip("T", heads, tails - 1)}
    *_, chances = chances_of_heads(m, p)
    yield Run(
        settings=replace(settings, flips=flips),
        trace=tuple(without[flip] for flip in flips),
        chances=chances,
        scores=loo_scores(m),
        curves=Curves.of(p, max(m + m // 2, _FEWEST_PLOTTED)),
    )


LAB = Lab("coin", Settings(), run)
