"""The terms that a linear model weighs, and the way back to the file's units."""

from dataclasses import dataclass
from math import comb

import numpy as np

from engine.arrays import Floats, Ints
from engine.data.dataset import Dataset
from engine.data.scaling import Scaler
from engine.errors import InputError

LARGEST = 1e140  # beyond this, a sum of squares overflows
MOST_DIGITS_LOST = 10  # of the 16 that a number has
_ROUNDING_SPREAD = 1e-14  # of a term's mean
_LOST_A_DEVIATION = 1.5  # about how much each power grows, for each deviation that a mean is from 0


class IllConditioned(InputError):
    """The raw powers of an input far from 0 differ only in digits that a number does not have."""


@dataclass(frozen=True, eq=False)
class Terms:
    """Every input, then the squares of the numeric ones, then their cubes, and so on."""

    inputs: tuple[str, ...]
    numeric: Ints  # the inputs that are raised to powers: a power of a 0/1 column is itself
    degree: int

    @classmethod
    def of(cls, data: Dataset, degree: int) -> "Terms":
        inputs = tuple(data.design_names())
        numbers = {feature.name for feature in data.features if feature.levels is None}
        numeric = np.flatnonzero([name in numbers for name in inputs])
        return cls(inputs, numeric, degree if len(numeric) else 1)

    def __len__(self) -> int:
        return len(self.inputs) + len(self.numeric) * (self.degree - 1)

    @property
    def names(self) -> list[str]:
        powers = range(2, self.degree + 1)
        return [*self.inputs, *(f"{self.inputs[i]}^{k}" for k in powers for i in self.numeric)]

    def columns(self, power: int) -> Ints:
        """Where this power of each numeric input is among the terms."""
        if power == 1:
            return self.numeric
        return len(self.inputs) + (power - 2) * len(self.numeric) + np.arange(len(self.numeric))

    def __call__(self, X: Floats) -> Floats:
        """(..., rows, inputs) -> (..., rows, terms), with the rows innermost in memory."""
        parts = [X.mT]
        power = base = X.mT[..., self.numeric, :]
        with np.errstate(over="ignore"):
            for _ in range(1, self.degree):
                parts.append(power := power * base)
        if np.abs(power).max(initial=0) > LARGEST:
            raise InputError(
                f"The inputs are too large to raise to the power {self.degree}. "
                "Lower the degree, or let them be standardised."
            )
        return np.concatenate(parts, -2).mT


@dataclass(frozen=True, eq=False)
class Basis:
    """Impute, standardise, raise to powers and standardise again, for each fold on its own rows.

    Unscaled terms are still centred: that moves only the bias, which is not penalised.
    """

    terms: Terms
    before: Scaler | None  # None if there is nothing to impute and no power to take
    after: Scaler

    @classmethod
    def fit(cls, terms: Terms, X: Floats, scale: bool) -> tuple["Basis", Floats]:
        """The basis of (folds, rows, inputs), and those rows in it. X is used up."""
        before, mean = None, X.mean(1, keepdims=True)
        if terms.degree > 1 or np.isnan(mean).any():
            before = Scaler.fit(X, scale)
            if not scale and digits_lost(terms, X) > MOST_DIGITS_LOST:
                raise IllConditioned(
                    f"Raw powers up to {terms.degree} of these inputs are too alike to fit "
                    "accurately. Let them be standardised (drop --no-scale), or lower the degree."
                )
            X = terms(before(X))
            mean = X.mean(1, keepdims=True)
        X -= mean
        with np.errstate(over="ignore"):
            spread = np.sqrt(np.vecdot(X.mT, X.mT)[:, None] / X.shape[1])
        if (spread > LARGEST).any():
            raise InputError(f"An input goes beyond {LARGEST:g}. Use larger units for it.")
        # The square of an input that is always 1 or -1 varies too, but by rounding alone.
        varies = spread > _ROUNDING_SPREAD * np.abs(mean)
        factor = np.ones_like(spread)
        if scale:
            factor = np.divide(1, spread, out=np.zeros_like(spread), where=varies)
        X *= np.where(varies, factor, 0)
        return cls(terms, before, Scaler(mean, mean, factor)), X

    def __call__(self, X: Floats) -> Floats:
        return self.after(X if self.before is None else self.terms(self.before(X)))

    def in_file_units(self, weights: Floats, bias: Floats) -> tuple[Floats, Floats]:
        """The first fold's (..., terms) weights and (...,) bias, for powers of the raw inputs."""
        weights = weights * self.after.factor[0, 0]
        bias = bias - weights @ self.after.centre[0, 0]
        if self.before is None:
            return weights, bias
        factor = self.before.factor[0, 0]
        shift = -self.before.centre[0, 0] * factor
        raw = np.zeros_like(weights)
        raw[..., : len(factor)] = weights[..., : len(factor)] * factor
        bias = bias + weights[..., : len(factor)] @ shift
        factor, shift = factor[self.terms.numeric], shift[self.terms.numeric]
        for k in range(2, self.terms.degree + 1):  # expand (factor·x + shift)^k
            w = weights[..., self.terms.columns(k)]
            bias = bias + w @ shift**k
            for j in range(1, k + 1):
                raw[..., self.terms.columns(j)] += w * comb(k, j) * factor**j * shift ** (k - j)
        return raw, bias


def digits_lost(terms: Terms, X: Floats) -> float:
    """About how many digits cancel when a polynomial is written in raw powers of these inputs."""
    if terms.degree == 1:
        return 0.0
    scaler = Scaler.fit(X[..., terms.numeric])
    offset = np.abs(scaler.mean * scaler.factor).max()  # of an input's mean from 0, in deviations
    return (terms.degree - 1) * float(np.log10(1 + _LOST_A_DEVIATION * offset))
