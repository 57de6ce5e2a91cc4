"""A target that was computed from inputs: a sum, a share or a product, or a range of one.

Least squares finds a weighted sum of any length. A beam search finds short pieces of arithmetic,
and asks only that they put the rows in the target's order: so `a / b` stands for the share
`a / (a + b)`, for its percentage, and for a class that it decides.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations_with_replacement
from typing import NamedTuple

import numpy as np

from engine.arrays import ROUNDING, Floats, Ints
from engine.data.dataset import Dataset
from engine.data.tables.table import Column
from engine.evaluation.findings.finding import Finding, leaking
from engine.evaluation.findings.target_leakage import FEW_VALUES, spread_within, touching
from engine.evaluation.ranking import ranks

_SLIPS = 0.06  # of the rows, in which a formula may fail
# The share of the variance that a formula may leave. Free weights fit many an honest table closely.
EXACT, _ARITHMETIC, _ROUNDED = 1e-5, 1e-3, 1e-2
_FEWEST_ROWS, _FEWEST_OF_A_CLASS = 20, 50  # that do not fall in order by luck
_FITTED_ROWS, _ROWS_A_TERM, _MOST_TERMS = 600, 3, 100
_SEARCHED_ROWS, _SEARCHED_COLUMNS, _BEAM, _MOST_STEPS = 200, 20, 12, 4
_PROGRESS = 0.9  # of what was left before: a step that leaves more ends the search
_SIGNS = {"+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide}


class _Term(NamedTuple):
    text: str
    columns: tuple[str, ...]
    values: Floats  # (rows,); NaN where a column is missing


def formulas(data: Dataset, columns: Sequence[Column]) -> Iterator[Finding]:
    """The rows are shuffled. Each formula's columns are set aside before the next is sought."""
    numbers = [c for c in columns if c.levels is None and 2 * c.missing.sum() < len(data)]
    terms = [_Term(c.name, (c.name,), c.values) for c in numbers if c.varies]
    while terms and len(data) >= _FEWEST_ROWS and (found := _formula(data, terms)):
        how = "is decided by" if data.classes else "follows from"
        evidence = f"{data.target!r} {how} {found.text}, in all or nearly all rows."
        names = [*dict.fromkeys(found.columns)]
        yield leaking("formula" if len(names) > 1 else "leak", names, evidence)
        terms = [term for term in terms if term.text not in names]


def _formula(data: Dataset, terms: list[_Term]) -> _Term | None:
    y = _in_order(data.y, terms) if data.classes else data.y
    closeness = [abs(ranks(np.nan_to_num(term.values)) @ ranks(y)) for term in terms]
    terms = [terms[j] for j in np.argsort(np.negative(closeness), kind="stable")[:_MOST_TERMS]]
    rows = np.isnan([term.values for term in terms]).sum(0).argsort(kind="stable")
    with np.errstate(all="ignore"):
        found = _of_classes(data, y, terms, rows) if data.classes else _of_numbers(y, terms, rows)
        return next(filter(None, found), None)


def _of_numbers(y: Floats, terms: list[_Term], rows: Ints) -> Iterator[_Term | None]:
    yield _weighted_sum(y, terms, rows)
    yield from (term for term in _arithmetic(y, terms, rows) if _orders(*_known(term.values, y)))
    if len(terms) ** 2 <= 2 * _MOST_TERMS:
        products = [_joined(a, "*", b) for a, b in combinations_with_replacement(terms, 2)]
        yield _weighted_sum(y, terms + products, rows)


def _of_classes(data: Dataset, y: Floats, terms: list[_Term], rows: Ints) -> Iterator[_Term | None]:
    if data.outputs > 2 and all(map(str.isdecimal, data.classes)):  # a small count, read as classes
        yield _weighted_sum(np.array([*map(float, data.classes)])[data.y], terms, rows)
    # Only amounts: a rule on bits or signs, like XOR, is there to be learned.
    terms = [t for t in terms if np.nanmin(t.values) >= 0 and len(np.unique(t.values)) > FEW_VALUES]
    if terms:
        yield from (t for t in _arithmetic(y, terms, rows) if _decides(*_known(t.values, y)))


def _in_order(y: Ints, terms: list[_Term]) -> Floats:
    """The classes as numbers, in the order of the column that tells them apart best."""
    places = min((ranks(np.nan_to_num(t.values)) for t in terms), key=lambda x: spread_within(y, x))
    return np.asarray(np.bincount(y, places) / np.maximum(np.bincount(y), 1))[y]


def _weighted_sum(y: Floats, terms: list[_Term], rows: Ints) -> _Term | None:
    rows = rows[:_FITTED_ROWS]
    terms, y = terms[: len(rows) // _ROWS_A_TERM], y[rows]
    X = np.nan_to_num([term.values[rows] for term in terms], posinf=0, neginf=0).T
    kept: Ints = np.arange(len(y))
    used = np.arange(len(terms))

    def misses(columns: Ints) -> tuple[Floats, Floats]:
        centred, scale = X[:, columns] - X[kept][:, columns].mean(0), np.ptp(X[:, columns], axis=0)
        scale[scale == 0] = 1
        weights = np.linalg.lstsq(centred[kept] / scale, y[kept] - y[kept].mean())[0] / scale
        return y - y[kept].mean() - centred @ weights, weights

    def left(columns: Ints) -> float:
        squares = np.square(misses(columns)[0][kept]).sum()
        return float(squares / (len(kept) - len(columns) - 1) / y[kept].var())

    for _ in range(4):  # each fit is less swayed by the slips than the last
        kept = _without_slips(misses(used)[0], y)
    step = np.diff(np.unique(y)).min(initial=np.inf)  # rounding to it adds step² / 12
    if not (least := left(used)) <= np.clip(step**2 / 12 / y[kept].var(), EXACT, _ROUNDED):
        return None
    for j in np.argsort(np.abs(misses(used)[1]) * X.std(0), kind="stable"):
        if len(used) > 1 and left(used[used != j]) <= max(2 * least, ROUNDING):
            used = used[used != j]
    if _disorder((y - misses(used)[0])[kept], ranks(y[kept])) > _ROUNDED:
        return None  # it only fits the few huge targets that make all of the variance
    signs = (f"{'-' if w < 0 else '+'} {abs(w):.3g} * " for w in misses(used)[1])
    parts = (sign.replace(" 1 *", "") + terms[j].text for sign, j in zip(signs, used, strict=True))
    return _Term(" ".join(parts).removeprefix("+ "), sum((terms[j].columns for j in used), ()), y)


def _arithmetic(y: Floats, columns: list[_Term], rows: Ints) -> Iterator[_Term]:
    """The best expression of one column, then of two, and so on while they improve."""
    columns, rows = columns[:_SEARCHED_COLUMNS], rows[:_SEARCHED_ROWS]
    parts = [_joined(c, "/", columns[0]) for c in columns[1:]]  # that add up to 1 / a share
    rates = [
        _Term(f"({whole} {sign} {c.text})", c.columns, whole + way * c.values)
        for c in columns
        if np.nanmin(c.values) >= 0 and np.nanmax(c.values) <= 100
        for whole in [1 if np.nanmax(c.values) <= 1 else 100]
        for sign, way in (("+", 1), ("-", -1))
    ]
    steps = [(sign, c) for sign in _SIGNS for c in columns]
    steps += [*(("*", rate) for rate in rates), *(("+", part) for part in parts)]
    beam, target = columns + parts, ranks(y[rows])
    left = _disorder(np.array([c.values[rows] for c in columns]), target)
    yield columns[left.argmin()]
    for _ in range(_MOST_STEPS):
        so_far, before = np.array([term.values[rows] for term in beam]), left.min()
        scores = np.array([_disorder(_SIGNS[s](so_far, c.values[rows]), target) for s, c in steps])
        # A column that is added twice has a weight, which is for least squares to judge.
        twice = [[s in "+-" and c.columns[0] in term.columns for term in beam] for s, c in steps]
        left = np.where(twice, np.inf, scores).ravel()
        if left.min() >= _PROGRESS * before:
            return
        best = np.unique(left, return_index=True)[1][:_BEAM]  # a + b and b + a count once
        beam = [_joined(beam[at % len(beam)], *steps[at // len(beam)]) for at in best]
        yield beam[0]


def _joined(a: _Term, sign: str, b: _Term) -> _Term:
    is_sum = " + " in a.text or " - " in a.text
    first = f"({a.text})" if is_sum and sign in "*/" else a.text
    return _Term(
        f"{first} {sign} {b.text}", a.columns + b.columns, _SIGNS[sign](a.values, b.values)
    )


def _displaced(values: Floats, target: Floats) -> Floats:
    """(..., rows): how far each ranked target is from its place, with the rows sorted by values."""
    met, rising = target[values.argsort()], np.sort(target)
    return np.asarray(met - np.where((met @ rising > 0)[..., None], rising, rising[::-1]))


def _disorder(values: Floats, target: Floats) -> Floats:
    return np.asarray(np.square(_displaced(values, target)).mean(-1) / (target.var() or 1))


def _orders(values: Floats, y: Floats) -> bool:
    if len(y) < _FEWEST_ROWS:
        return False
    order = values.argsort()
    kept = order[_without_slips(_displaced(values, ranks(y)), y)]
    is_varied = len(kept) - _commonest(y[kept]) >= _FEWEST_ROWS / 2
    return is_varied and bool(_disorder(values[kept], ranks(y[kept])) <= _ARITHMETIC)


def _decides(values: Floats, y: Floats) -> bool:
    enough = len(y) - _commonest(y) >= _FEWEST_OF_A_CLASS
    return enough and bool(_disorder(values, ranks(y)) <= _ARITHMETIC) and touching(values, y)


def _without_slips(misses: Floats, y: Floats) -> Ints:
    """Where most targets are alike, the others are not slips."""
    slips = int(_SLIPS * (len(y) - _commonest(y)))
    return np.sort(np.abs(misses).argsort(kind="stable")[: len(y) - slips])


def _commonest(y: Floats) -> int:
    return int(np.unique(y, return_counts=True)[1].max(initial=0))


def _known(values: Floats, y: Floats) -> tuple[Floats, Floats]:
    return values[np.isfinite(values)], y[np.isfinite(values)]
