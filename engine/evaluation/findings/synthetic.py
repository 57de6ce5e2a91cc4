"""A class that was padded with made-up rows: between two of its own, or just beside one.

It is padded up to the size of another class, whose rows show what real ones look like.
"""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from engine.arrays import Floats, Ints, Mask
from engine.data.dataset import Dataset
from engine.data.scaling import Scaler
from engine.errors import InputError
from engine.evaluation.findings.duplicates import equal_rows
from engine.evaluation.findings.finding import Finding

_ASKED, _AT_ONCE, _CLASSES, _COLUMNS = 60, 20, 10, 30  # rows of a class, and so on, looked at
_NEAR, _FAR = 8, 400  # neighbours, among which one end of a row's line is sought, and the other
_VARIED, _PLACES = 10, 7  # values that make a measurement; decimal places that are ever written
_DIFFERING = 3  # columns, in which a row must differ from another to count as its neighbour
_LEAST_SPREAD = 0.05  # in any direction: less may be rounding, which must not be magnified
_LIMITS = (0.1, 0.05, 0.02, 0.005, 0.001, 0.0002)  # on a bend or a gap, the loosest first
_FEWEST_CLUMPS = 6  # in a class: fewer may well be kinds of it
_FULL = 0.8  # of a class's rows, for another to be about as large
_SHARE, _LUCK = 0.2, 0.05  # of a padded class's rows meet a limit, and of another's twice that
_FEWEST_ROWS, _MOST_TO_DROP = 20, 30_000  # of a class; finding them all takes its size squared

Test = Callable[[Ints], Mask]  # from places among a class's rows, to whether each was made up


def synthetic_rows(data: Dataset, seed: int) -> Iterator[Finding]:
    if data.classes and (found := next(_padding(_distinct(data)[0], seed), None)):
        label, sign, share, _ = found
        message = (
            f"About {share:.0%} of the rows of class {data.classes[label]!r} {sign}. A rare class "
            "that is padded with synthetic rows (SMOTE) is tested on echoes of its own training "
            "rows. To leave out those that can be told, use --repeats drop; better, use the file "
            "as it was before padding."
        )
        remedy, waiver = {"repeats": "drop"}, {"repeats": "apart"}
        yield Finding("synthetic", None, message, True, "synthetic rows", remedy, waiver)


def without_synthetic(data: Dataset, seed: int) -> Dataset:
    """A class at a time, and again until none is found: in a crowd, rounding hides some."""
    while True:
        distinct, code = _distinct(data)
        if not (found := next(_padding(distinct, seed), None)):
            return data
        label, _, _, is_made_up = found
        rows = np.flatnonzero(distinct.y == label)
        made_up = rows[is_made_up(np.arange(len(rows)))]
        data = data.take(np.flatnonzero(~np.isin(code, made_up)))


def _distinct(data: Dataset) -> tuple[Dataset, Ints]:
    """Copies would all share one row's luck. Also gives each row's place among those kept."""
    _, first, code = np.unique(equal_rows(data.X), return_index=True, return_inverse=True)
    return data.take(np.sort(first)), first.argsort().argsort()[code]


def _padding(data: Dataset, seed: int) -> Iterator[tuple[int, str, float, Test]]:
    """A class, the sign of padding in words, the share of its rows that show it, and the test."""
    counts = np.bincount(data.y) if data.classes else np.arange(0)
    labels = [k for k in np.argsort(-counts, kind="stable").tolist() if counts[k] >= _FEWEST_ROWS]
    pairs = [(k, j) for k in labels[:_CLASSES] for j in labels[:_CLASSES] if j != k]
    pairs = [(k, j) for k, j in pairs if counts[j] >= _FULL * counts[k]]
    if not pairs:
        return
    random = np.random.default_rng([seed, 7])
    asked = {k: random.permutation(counts[k])[:_ASKED] for k in labels[:_CLASSES]}
    numbers = data.X[:, [j for j, f in enumerate(data.features) if f.levels is None][:_COLUMNS]]
    places = {k: _places(numbers[data.y == k]) for k in asked}
    for k, j in pairs:
        test = partial(_are_finer, numbers[data.y == k], places[j])
        if (share := float(test(asked[k]).mean())) >= _SHARE and not test(
            np.arange(counts[k])
        ).all():
            yield k, "have more decimals than another class ever has, as blends do", share, test
    if (X := _measurements(data)).shape[1] < 2:
        return
    for sign, measure in (
        ("lie on a line between two others", _bends),
        ("lie in tight clumps, like copies with noise", _gaps),
    ):
        offsets = {k: np.concatenate([*measure(X[data.y == k], asked[k])]) for k in asked}
        for k, j in pairs:
            limit = next((at for at in _LIMITS if np.mean(offsets[j] < 2 * at) <= _LUCK), 0)
            if (share := float(np.mean(offsets[k] < limit))) >= _SHARE:
                yield k, sign, share, partial(_are_within, measure, X[data.y == k], 2 * limit)


def _places(X: Floats) -> Floats:
    """(columns,): the most decimals in each; NaN if they have no end, or it does not vary."""
    X, places = np.nan_to_num(X[:: len(X) // 2000 + 1]), np.full(X.shape[1], np.nan)
    for count in reversed(range(_PLACES)):
        places[~_has_more(X, count).any(0) & (np.ptp(X, axis=0) > 0)] = count
    return places


def _has_more(X: Floats, places: Floats | int) -> Mask:
    shifted = X * 10.0**places
    return np.asarray(np.abs(shifted - shifted.round()) > 1e-3)


def _are_finer(X: Floats, places: Floats, asked: Ints) -> Mask:
    """In two columns, and by two places: a number of significant figures can give one more."""
    return np.asarray(_has_more(X[asked], places + 1).sum(1) > 1)


def _are_within(
    measure: Callable[[Floats, Ints], Iterator[Floats]], X: Floats, limit: float, asked: Ints
) -> Mask:
    if len(asked) > _MOST_TO_DROP:
        raise InputError(
            f"--repeats drop finds such rows in a class of up to {_MOST_TO_DROP:,}, and this one "
            f"has {len(asked):,}. Use the file as it was before padding."
        )
    return np.concatenate([*measure(X, asked)]) < limit


def _measurements(data: Dataset) -> Floats:
    """Whole numbers may have been rounded after blending, so they are a last resort."""
    some = data.X[:: len(data) // 1000 + 1].T
    numbers = (j for j, feature in enumerate(data.features) if feature.levels is None)
    counts = {j: np.unique(some[j], return_counts=True)[1] for j in numbers}
    varied = [j for j in counts if len(counts[j]) > _VARIED]
    if len(varied) <= _DIFFERING:  # then a column that is mostly one value leaves few to compare
        varied = [j for j in varied if counts[j].max() <= counts[j].sum() / 2]
    fine = [j for j in varied if (some[j] % 1 > 0).any()]
    X = data.X[:, (fine if len(fine) > 2 else varied)[:_COLUMNS]]
    return Scaler.fit(X)(X)  # which fills the gaps


def _bends(X: Floats, asked: Ints) -> Iterator[Floats]:
    """The least angle by which a path turns that goes through the row, between two others."""
    for _, arms, reach in _neighbours(X, asked):
        arms /= reach[..., None]
        near = np.take_along_axis(arms, reach.argsort()[:, :_NEAR, None], 1)
        yield np.arccos(np.clip(-(near @ arms.mT).min((1, 2)), -1, 1))


def _gaps(X: Floats, asked: Ints) -> Iterator[Floats]:
    """Of a clump that the row shares with an earlier one: (its radius / the next distance)²."""
    most = min(_FAR, len(X)) // _FEWEST_CLUMPS
    for is_earlier, _, reach in _neighbours(X, asked):
        order = reach.argsort()[:, : most + 1]
        radii = np.take_along_axis(reach, order, 1)
        counts = np.take_along_axis(is_earlier, order, 1).cumsum(1)[:, :-1] > 0
        counts &= np.isfinite(radii[:, 1:])
        yield (
            np.divide(radii[:, :-1], radii[:, 1:], np.ones(counts.shape), where=counts).min(1) ** 2
        )


def _neighbours(X: Floats, asked: Ints) -> Iterator[tuple[Mask, Floats, Floats]]:
    """(a few rows, neighbours): whether each is earlier, the way to it, and that way's length."""
    X = Scaler.fit(X)(X)
    variances, axes = np.linalg.eigh(X.T @ X / len(X))
    white = X @ axes / np.sqrt(np.maximum(variances, _LEAST_SPREAD**2))  # no direction stands out
    lengths, far = np.vecdot(white, white), min(_FAR, len(X) - 1)
    for rows in np.array_split(asked, -(-len(asked) // _AT_ONCE)):
        others = (lengths - 2 * white[rows] @ white.T).argpartition(far)[:, : far + 1]
        arms = white[others] - white[rows, None]
        reach, differing = np.linalg.norm(arms, axis=-1), (X[others] != X[rows, None]).sum(-1)
        # Rows that share nearly all values, as zeros or on a grid, line up by nature.
        reach[differing < min(X.shape[1], _DIFFERING)] = np.inf
        yield others < rows[:, None], arms, reach
