"""A permutation test of whether the target goes with the inputs. It needs no model and no folds.

On a small table it sees a weak signal that models, which must also learn it, cannot yet show.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from engine.arrays import Floats, Ints
from engine.data.dataset import Dataset
from engine.evaluation.ranking import ranks
from engine.threads import one_blas_thread

_SHUFFLES = 1000
_MOST_ROWS, _FEWEST_ROWS = 3000, 200  # a larger table's models see all that this test could
_MOST_WORK = 2_000_000  # rows × terms × targets
_MOST_LEVELS = 10  # of a category or of the target: the commonest
_MOST_PAIRED = 20  # terms, whose products are tried
_WEIGHTS = np.array([[0.5], [0.25], [0.25]])  # of one column, of all together, and of one product


class Association(NamedTuple):
    p: float  # how often shuffled targets go as well with the inputs
    rows: float  # the test's worth, in rows of two even classes


def association(data: Dataset) -> Association:
    """By rank correlations. The same table always gives the same answer, whatever the seed."""
    random = np.random.default_rng(0)
    data = data.take(_independent_rows(data, random))
    targets = _standardised(_indicators(data.y) if data.classes else [ranks(data.y)], len(data))
    terms = _standardised([*_terms(data)], len(data))
    if not len(targets) or not len(terms):
        return Association(1.0, _worth(data))
    first, second = np.triu_indices(min(len(terms), _MOST_PAIRED))
    every = np.vstack([terms, _standardised(terms[first] * terms[second], len(data))])
    orders = np.tile(np.arange(len(data)), (_SHUFFLES, 1))
    orders[1:] = random.permuted(orders[1:], axis=1)  # the first is the table as it is
    with one_blas_thread():
        squares = np.sum([np.square(every @ target[orders].T) for target in targets], axis=0)
    singles, products = np.split(squares, [len(terms)])
    found = singles.max(0), singles.sum(0), products.max(0, initial=0)
    least = (np.array([*map(_share_as_large, found)]) / _WEIGHTS).min(0)
    return Association(float(np.mean(least <= least[0])), _worth(data))


def _independent_rows(data: Dataset, random: np.random.Generator) -> Ints:
    """One of each group, and of a large table a sample that keeps the rarer classes."""
    rows = random.permutation(len(data))
    if data.groups is not None:
        rows = rows[np.sort(np.unique(data.groups[rows], return_index=True)[1])]
    width = sum(min(len(each.levels or "x"), _MOST_LEVELS) for each in data.features)
    targets = min(data.outputs, _MOST_LEVELS)
    most = np.clip(_MOST_WORK // max(width * targets, 1), _FEWEST_ROWS, _MOST_ROWS)
    if len(rows) <= most or not data.classes:
        return rows[:most]
    y = data.y[rows]
    return np.concatenate([rows[y == each][: most // targets] for each in _commonest(y)])


def _terms(data: Dataset) -> Iterator[Floats]:
    for feature, values in zip(data.features, data.X.T, strict=True):
        missing = np.isnan(values)
        if feature.levels:
            yield from _indicators(np.where(missing, -1, values))
        else:
            ranked = np.zeros(len(values))
            ranked[~missing] = ranks(values[~missing])
            yield from (ranked, missing.astype(float))


def _commonest(values: np.ndarray) -> np.ndarray:
    kinds, counts = np.unique(values, return_counts=True)
    return kinds[np.argsort(-counts, kind="stable")[:_MOST_LEVELS]]


def _indicators(values: np.ndarray) -> list[Floats]:
    """Of two kinds, one says it all."""
    kinds = _commonest(values)
    return [(values == each).astype(float) for each in (kinds[:1] if len(kinds) == 2 else kinds)]


def _standardised(terms: list[Floats] | Floats, rows: int) -> Floats:
    """(terms, rows), without those that never vary."""
    table = np.array(terms, np.float32).reshape(-1, rows)
    table = table[np.ptp(table, axis=1) > 0]
    return (table - table.mean(1, keepdims=True)) / table.std(1, keepdims=True)


def _share_as_large(values: Floats) -> Floats:
    """For each value. Those that differ only by rounding are ties."""
    return 1 - np.searchsorted(np.sort(values), values * (1 - 1e-4)) / len(values)


def _worth(data: Dataset) -> float:
    commonest = max(np.bincount(data.y).max() / len(data), 1 / 2) if data.classes else 1 / 2
    return float(4 * commonest * (1 - commonest) * len(data))
