"""Rows that are nearly equal, such as one thing measured twice, with nothing to say so."""

from collections.abc import Iterator

import numpy as np

from engine.arrays import Floats, Ints
from engine.data.dataset import Dataset
from engine.data.scaling import Scaler
from engine.evaluation.findings.finding import Finding
from engine.evaluation.ranking import ranks

_ASKED, _AT_ONCE = 160, 16  # rows whose neighbours are found
_COLUMNS = 30
_STRANGER = 25  # the neighbour, counted outward, that is taken to be no twin
_CLOSE = 0.15  # of the distance to that one


def twins(data: Dataset, seed: int) -> Iterator[Finding]:
    """A twin is far nearer than the other neighbours, and shares the target as they do not."""
    if len(data) < 2 * _STRANGER or np.ptp(data.y) == 0:
        return
    rows = np.random.default_rng([seed, 6]).permutation(len(data))[:_ASKED]
    X = data.X[:, :_COLUMNS]
    others, distances = _neighbours(Scaler.fit(X)(X), rows)
    close = (distances[:, 0] < _CLOSE * distances[:, -1]) & (distances[:, 0] > 1e-5)
    if close.mean() < 0.4:
        return
    y = data.y if data.classes else ranks(data.y)

    def gap(pairs: Ints) -> float:
        own = y[rows[close], None]
        return float(np.mean(own != y[pairs] if data.classes else np.square(own - y[pairs])))

    twin, far, anyone = gap(others[close, :1]), gap(others[close, -10:]), gap(rows[None])
    enough = not data.classes or far * close.sum() >= 10  # mismatches that twins would have by luck
    if enough and far > 0.6 * anyone and twin < 0.1 * far:
        message = (
            f"About {close.mean():.0%} of the rows have a near twin with much the same "
            f"{data.target!r}, while their other neighbours differ. If twins are one thing "
            "measured again, add a column that says which, and name it with --group; if they are "
            "separate cases, use --repeats apart."
        )
        yield Finding("near-duplicates", None, message, suspect=True)


def _neighbours(X: Floats, rows: Ints) -> tuple[Ints, Floats]:
    """(rows, neighbours), nearest first, and the distance to each."""
    lengths, found = np.vecdot(X, X), []
    for some in np.array_split(rows, -(-len(rows) // _AT_ONCE)):
        squares = X[some] @ X.T
        squares *= -2
        squares += lengths
        squares[np.arange(len(some)), some] = np.inf
        found.append(squares.argpartition(_STRANGER)[:, :_STRANGER].copy())
    others = np.vstack(found)
    distances = np.linalg.norm(X[others] - X[rows, None], axis=-1)
    return np.take_along_axis(others, distances.argsort(), 1), np.sort(distances)
