"""A class that was padded with made-up rows: between two of its own, or just beside one."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from engine.arrays import ROUNDING, Floats, Ints, Mask
from engine.data.dataset import Dataset
from engine.data.scaling import Scaler
from engine.errors import InputError
from engine.evaluation.findings.finding import Finding, named

_ASKED, _AT_ONCE, _CLASSES, _COLUMNS = 60, 20, 10, 30  # rows of a class, and so on, looked at
_NEAR, _FAR = 8, 400  # neighbours, among which one end of a row's line is sought, and the other
_VARIED = 10  # values that make a measurement
_LEAST_SPREAD = 0.05  # in any direction: less may be rounding, which must not be magnified
_WAYS = ("on a line between two others, as SMOTE makes them", "just beside another, like a copy")
_LIMITS = (0.1, 0.05, 0.02, 0.005, 0.001)  # for either offset: the loosest that luck seldom meets
_FULL = 0.8  # of a class's rows, for another to be about as large
_SHARE, _LUCK = 0.25, 0.05  # of a padded class's rows meet a limit, and of another's twice that
_FEWEST_ROWS, _MOST_TO_DROP = 20, 30_000  # of a class; finding them all takes its size squared


class _Padding(NamedTuple):
    label: int
    way: int
    limit: float
    share: float


def synthetic_rows(data: Dataset, seed: int) -> Iterator[Finding]:
    if padded := [*_padding(data, seed)]:
        names = named([repr(data.classes[each.label]) for each in padded])
        message = (
            f"About {np.mean([each.share for each in padded]):.0%} of the rows of class {names} "
            f"lie {_WAYS[padded[0].way]}. A rare class that is padded with synthetic rows is "
            "tested on echoes of its own training rows. Use the file as it was before padding, "
            "or leave such rows out with --repeats drop."
        )
        remedy, waiver = {"repeats": "drop"}, {"repeats": "apart"}
        yield Finding("synthetic", None, message, True, "synthetic rows", remedy, waiver)


def are_synthetic(data: Dataset, seed: int) -> Mask:
    found = np.zeros(len(data), bool)
    for label, way, limit, _ in _padding(data, seed):
        if len(rows := np.flatnonzero(data.y == label)) > _MOST_TO_DROP:
            raise InputError(
                f"--repeats drop finds the synthetic rows in a class of up to {_MOST_TO_DROP:,}, "
                f"and {data.classes[label]!r} has {len(rows):,}. Use the file from before padding."
            )
        offsets = _offsets(_measurements(data)[rows], np.arange(len(rows)))
        found[rows] = offsets[way] < 2 * limit
    return found


def _padding(data: Dataset, seed: int) -> Iterator[_Padding]:
    """A class is padded up to the size of another, whose rows show what luck does."""
    if not data.classes:
        return
    counts, random = np.bincount(data.y), np.random.default_rng([seed, 7])
    labels = [k for k in np.argsort(-counts, kind="stable").tolist() if counts[k] >= _FEWEST_ROWS]
    if len(labels) < 2 or (X := _measurements(data)).shape[1] < 2:
        return
    offsets = {
        k: _offsets(X[data.y == k], random.permutation(counts[k])[:_ASKED])
        for k in labels[:_CLASSES]
    }
    for label, own in offsets.items():
        others = [offsets[k] for k in offsets if k != label and counts[k] >= _FULL * counts[label]]
        for way in range(len(_WAYS)):
            fair = (at for at in _LIMITS if any(np.mean(o[way] < 2 * at) <= _LUCK for o in others))
            if (share := float(np.mean(own[way] < (limit := next(fair, 0))))) >= _SHARE:
                yield _Padding(label, way, limit, share)
                break


def _measurements(data: Dataset) -> Floats:
    """Whole numbers may have been rounded after blending, so they are a last resort."""
    some = data.X[:: len(data) // 1000 + 1].T
    numbers = (j for j, feature in enumerate(data.features) if feature.levels is None)
    varied = [j for j in numbers if len(np.unique(some[j])) > _VARIED]
    fine = [j for j in varied if (some[j] % 1 > 0).any()]
    return data.X[:, (fine if len(fine) > 2 else varied)[:_COLUMNS]]


def _offsets(X: Floats, asked: Ints) -> Floats:
    """(ways, asked): the least angle by which a path through the row turns, between two others;
    and the distance to the nearest earlier row, as a share of that to a usual neighbour."""
    X = Scaler.fit(X)(X)
    variances, axes = np.linalg.eigh(X.T @ X / len(X))
    round_ = X @ axes / np.sqrt(np.maximum(variances, _LEAST_SPREAD**2))  # no direction stands out
    lengths, found, far = np.vecdot(round_, round_), [], min(_FAR, len(X) - 1)
    for rows in np.array_split(asked, -(-len(asked) // _AT_ONCE)):
        others = (lengths - 2 * round_[rows] @ round_.T).argpartition(far)[:, : far + 1]
        arms = round_[others] - round_[rows, None]  # (rows, neighbours, columns)
        reach = np.linalg.norm(arms, axis=-1)
        usual = np.quantile(reach, 0.75, axis=1).clip(min=_LEAST_SPREAD)
        has_copy = (
            np.count_nonzero(reach < ROUNDING, axis=1) > 1
        )  # or one row's luck would count often
        # Rows that share most of their values, as zeros or on a grid, line up by nature.
        reach[(X[others] != X[rows, None]).sum(-1) <= max(X.shape[1] // 2, 1)] = np.inf
        reach[has_copy] = np.inf
        arms /= reach[..., None]
        near = np.take_along_axis(arms, reach.argsort()[:, :_NEAR, None], 1)
        bend = np.arccos(np.clip(-(near @ arms.mT).min((1, 2)), -1, 1))
        found.append([bend, np.where(others < rows[:, None], reach, np.inf).min(1) / usual])
    return np.concatenate(found, axis=1)
