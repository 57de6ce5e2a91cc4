"""Rows that are nearly equal, such as one thing measured twice, with nothing to say so."""

import math
from collections.abc import Iterator

import numpy as np

from engine.arrays import Floats, Ints, Mask
from engine.data.dataset import Dataset
from engine.data.scaling import Scaler
from engine.evaluation.findings.finding import Finding
from engine.evaluation.ranking import ranks

_ASKED, _AT_ONCE = 160, 16  # rows whose neighbours are found
_COLUMNS = 30
_NEIGHBOURS = 25  # neighbours of each; the outer ones are taken to be no duplicates
_OUTER = 10
_ROOMS = (0.02, 0.1, 0.3)  # around a row, in units of what holds one other row on average
_SHARE = 0.2  # of the rows must have a near-duplicate, beyond those that luck gives one
_CLEAR = 4  # standard errors
# Outer neighbours' targets differ nearly as much as any two rows', and a duplicate's far less.
_OUTER_GAP, _DUPLICATE_GAP = 0.6, 0.2
_FEWEST_MISMATCHES = 10  # that the close pairs would have by luck
_VARIED, _MANY = 10, 4  # values that make a measurement; measurements that never all tie by luck


def near_duplicates(data: Dataset, seed: int) -> Iterator[Finding]:
    """Such a row is nearer than luck would put it, and shares the target as others near do not."""
    if len(data) < 2 * _NEIGHBOURS or np.ptp(data.y) == 0:
        return
    rows = np.random.default_rng([seed, 6]).permutation(len(data))[:_ASKED]
    X = data.X[:, :_COLUMNS]
    measured = np.array([len(np.unique(column[rows])) > _VARIED for column in X.T])
    measured &= [feature.levels is None for feature in data.features[:_COLUMNS]]
    # Rows that share their categories are close by nature, unless there are very many of those.
    if measured.sum() > 1 or X.shape[1] < _COLUMNS // 2:
        X = X[:, measured]
    if not X.size:
        return
    others, distances = _neighbours(Scaler.fit(X)(X), rows)
    room = _room(distances)
    if measured.sum() < _MANY:
        room[room == 0] = np.inf
    for limit in _ROOMS:
        close, luck = room < limit, -math.expm1(-limit)
        doubt = _CLEAR * math.sqrt(2 * luck * (1 - luck) / len(rows))  # rows are close in pairs
        if close.mean() > luck + max(doubt, _SHARE) and _alike(data, rows, others, close):
            message = (
                f"About {close.mean():.0%} of the rows have a near-duplicate with much the same "
                f"{data.target!r}, while their other neighbours differ. If those are one thing "
                "measured again, add a column that says which, and name it with --group; if they "
                "are separate cases, use --repeats apart."
            )
            yield Finding(
                "near-duplicates", None, message, True, "repeated rows", {}, {"repeats": "apart"}
            )
            return


def _room(distances: Floats) -> Floats:
    """The empty volume around each row. Among separate rows it is exponential, with mean 1.

    In d dimensions the k-th neighbour's distance grows as k ** (1 / d), so the outer ones give d.
    """
    nearest, middle, farthest = distances[:, [0, _NEIGHBOURS // 2, -1]].T
    apart = middle > 0
    if not (growth := np.log(farthest[apart] / middle[apart]).sum()):
        return np.full(len(distances), np.inf)
    dimensions = apart.sum() * math.log(2) / growth
    ratio = np.divide(nearest, farthest, out=np.ones_like(nearest), where=apart)
    return np.asarray(_NEIGHBOURS * ratio**dimensions)


def _alike(data: Dataset, rows: Ints, others: Ints, close: Mask) -> bool:
    y = data.y if data.classes else ranks(data.y)

    def gap(pairs: Ints) -> float:
        own = y[rows[close], None]
        return float(np.mean(own != y[pairs] if data.classes else np.square(own - y[pairs])))

    near, far, anyone = gap(others[close, :1]), gap(others[close, -_OUTER:]), gap(rows[None])
    enough = not data.classes or far * close.sum() >= _FEWEST_MISMATCHES
    return bool(enough and far > _OUTER_GAP * anyone and near < _DUPLICATE_GAP * far)


def _neighbours(X: Floats, rows: Ints) -> tuple[Ints, Floats]:
    """(rows, neighbours), nearest first, and the distance to each."""
    lengths, found = np.vecdot(X, X), []
    for some in np.array_split(rows, -(-len(rows) // _AT_ONCE)):
        squares = X[some] @ X.T
        squares *= -2
        squares += lengths
        squares[np.arange(len(some)), some] = np.inf
        found.append(squares.argpartition(_NEIGHBOURS)[:, :_NEIGHBOURS].copy())
    others = np.vstack(found)
    distances = np.linalg.norm(X[others] - X[rows, None], axis=-1)
    return np.take_along_axis(others, distances.argsort(), 1), np.sort(distances)
