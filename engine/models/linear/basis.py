"""The terms that a linear model weighs, and the way back to the file's units."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, islice, pairwise, product, starmap
from math import comb, prod

import numpy as np

from engine.arrays import Floats, Ints
from engine.data.dataset import Dataset
from engine.data.scaling import Scaler
from engine.errors import InputError

MOST_PRODUCTS = 250  # of different inputs: enough for 22 inputs at degree 2, or two at degree 22
LARGEST = 1e140  # beyond this, a sum of squares overflows
MOST_DIGITS_LOST = 10  # of the 16 that a number has
_ROUNDING_SPREAD = 1e-14  # of a term's mean
_LOST_A_DEVIATION = 1.5  # about how much each power grows, for each deviation that a mean is from 0

Term = tuple[int, ...]  # the inputs that are multiplied together, in rising order


class IllConditioned(InputError):
    """The raw powers of an input far from 0 differ only in digits that a number does not have."""


@dataclass(frozen=True, eq=False)
class Terms:
    """Every input, then the products of two inputs, then those of three, and so on.

    Each degree brings its products of different inputs while those come to MOST_PRODUCTS in all.
    From there on it brings only each numeric input's own power.
    """

    inputs: tuple[str, ...]
    numeric: Ints  # the inputs that are raised to powers: a power of a 0/1 column is itself
    layers: tuple[tuple[Term, ...], ...]  # the terms of degree 1, of degree 2, ...
    complete: int  # the degree up to which there is every product

    @classmethod
    def of(cls, data: Dataset, degree: int, products: bool = True) -> "Terms":
        # The columns of one category are never 1 together, so they have no products.
        columns = [replace(data, features=(each,)).design_names() for each in data.features]
        sources = np.arange(len(columns)).repeat([len(names) for names in columns]).tolist()
        numeric = [i for i, source in enumerate(sources) if data.features[source].levels is None]
        cofactors = [
            i if data.features[source].levels is None else bisect_right(sources, source)
            for i, source in enumerate(sources)
        ]  # for each input, the first that it can be multiplied by
        layers: list[tuple[Term, ...]] = [tuple((i,) for i in range(len(sources)))]
        room = MOST_PRODUCTS if products else 0
        while len(layers) < degree:
            longer = ((*t, i) for t in layers[-1] for i in range(cofactors[t[-1]], len(sources)))
            layer = tuple(islice(longer, len(numeric) + room + 1))
            if (room := room - (len(layer) - len(numeric))) < 0:
                break
            layers.append(layer)
        complete = len(layers)
        layers += [tuple((i,) * k for i in numeric) for k in range(complete + 1, degree + 1)]
        inputs = tuple(name for names in columns for name in names)
        return cls(inputs, np.array(numeric, int), (layers[0], *filter(None, layers[1:])), complete)

    def __len__(self) -> int:
        return sum(map(len, self.layers))

    def __iter__(self) -> Iterator[Term]:
        return chain.from_iterable(self.layers)

    @property
    def degree(self) -> int:
        return len(self.layers)

    @property
    def has_products(self) -> bool:
        return self.degree > 1 and len(self.layers[1]) > len(self.numeric)

    @cached_property
    def names(self) -> list[str]:
        def power(i: int, k: int) -> str:
            return f"{self.inputs[i]}^{k}" if k > 1 else self.inputs[i]

        return ["*".join(starmap(power, Counter(term).items())) for term in self]

    @cached_property
    def _steps(self) -> list[tuple[Ints, Ints]]:
        """Past degree 1, each term's two factors: one of the degree below, and an input."""
        steps = []
        for below, layer in pairwise(self.layers):
            place = {term: at for at, term in enumerate(below)}
            steps.append((np.array([place[t[:-1]] for t in layer]), np.array(layer)[:, -1]))
        return steps

    def __call__(self, X: Floats) -> Floats:
        """(..., rows, inputs) -> (..., rows, terms), with the rows innermost in memory."""
        parts = [np.ascontiguousarray(X.mT)]
        with np.errstate(over="ignore", invalid="ignore"):
            for lower, inputs in self._steps:
                parts.append(parts[-1].take(lower, -2) * parts[0].take(inputs, -2))
        if not max(parts[-1].max(initial=0), -parts[-1].min(initial=0)) <= LARGEST:
            raise InputError(
                f"The inputs are too large to raise to the power {self.degree}. "
                "Lower the degree, or let them be standardised."
            )
        return np.concatenate(parts, -2).mT


@dataclass(frozen=True, eq=False)
class Basis:
    """Impute, standardise, multiply out and standardise again, for each fold on its own rows.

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
            spread = np.sqrt(np.einsum("frt,frt->ft", X, X)[:, None] / X.shape[1])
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
        place = {term: at for at, term in enumerate([*self.terms, ()])}
        raw = np.zeros((*bias.shape, len(place)))  # the last is for the bias
        for at, term in enumerate(self.terms):
            for lower, multiple in _expanded(term, factor, shift):
                raw[..., place[lower]] += multiple * weights[..., at]
        return raw[..., :-1], bias + raw[..., -1]


def _expanded(term: Term, factor: Floats, shift: Floats) -> Iterator[tuple[Term, float]]:
    """A product of (factor·x + shift) over the term's inputs, as multiples of products of x."""
    binomials = (
        [((i,) * j, comb(k, j) * factor[i] ** j * shift[i] ** (k - j)) for j in range(k + 1)]
        for i, k in Counter(term).items()
    )
    for parts in product(*binomials):
        yield tuple(i for inputs, _ in parts for i in inputs), prod(size for _, size in parts)


def digits_lost(terms: Terms, X: Floats) -> float:
    """About how many digits cancel when a polynomial is written in raw powers of these inputs."""
    if terms.degree == 1:
        return 0.0
    scaler = Scaler.fit(X[..., terms.numeric])
    offset = np.abs(scaler.mean * scaler.factor).max(initial=0)  # of a mean from 0, in deviations
    return (terms.degree - 1) * float(np.log10(1 + _LOST_A_DEVIATION * offset))
