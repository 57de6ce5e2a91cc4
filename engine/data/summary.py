"""What a column holds, in a few numbers."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from engine.arrays import Floats, Ints
from engine.data.tables.sentinels import value_of
from engine.data.tables.table import Column, Kind

_BINS = 48  # at most; it divides evenly into smaller histograms
_MOST_LABELS = 100
_FEW = 10  # so few different numbers, if they repeat, are shown as labels are
MOST_VALUES = 14  # in a list of a column's values


class Value(NamedTuple):
    text: str
    rows: int
    missing: bool


@dataclass(frozen=True, eq=False)
class Summary:
    """Labels, and numbers with few values, have `labels`. Other columns have `edges`."""

    name: str
    kind: Kind
    unit: str
    style: str | None
    problem: str | None
    missing: int
    distinct: int
    values: tuple[Value, ...]  # the commonest labels, or the lowest and highest numbers
    counts: Ints  # (labels,) or (bins,)
    labels: tuple[str, ...] = ()  # numbers in order; others commonest first
    edges: Floats | None = None  # (bins + 1,)
    span: tuple[str, str] | None = None  # the lowest and highest, as the file would write them
    mean: float | None = None
    median: float | None = None
    deviation: float | None = None


def summarise(column: Column) -> Summary:
    known = column.known
    values, counts = np.unique(known, return_counts=True)
    missing, listed = len(column.values) - len(known), _listed(column, values, counts)
    described = (column.name, column.kind, column.unit, column.style, column.problem)
    facts = (*described, missing, len(values), listed)
    if column.levels is not None or not len(known):
        order = np.argsort(-counts, kind="stable")[:_MOST_LABELS]
        return Summary(*facts, counts[order], tuple(map(column.show, values[order])))
    few = len(values) <= _FEW and len(known) >= 2 * len(values)
    edges = None if few else _edges(values, len(known), column.whole)
    numeric = column.kind == "number"
    return Summary(
        *facts,
        counts=counts if edges is None else np.histogram(known, edges)[0],
        labels=tuple(map(column.show, values)) if few else (),
        edges=edges,
        span=(column.show(values[0]), column.show(values[-1])),
        mean=float(known.mean()) if numeric else None,
        median=float(np.median(known)) if numeric else None,
        deviation=float(known.std()) if numeric else None,
    )


def _listed(column: Column, values: Floats, counts: Ints) -> tuple[Value, ...]:
    """Those most worth a look. A value keeps its place whether or not it is read as missing."""
    half = MOST_VALUES // 2
    order = np.argsort(-counts, kind="stable") if column.levels else np.arange(len(values))
    ends = {*order[:MOST_VALUES].tolist(), *order[-half:].tolist()}
    listed = [Value(column.show(values[i]), int(counts[i]), False) for i in ends]
    listed += [Value(text, rows, True) for text, rows in column.gaps.items()]
    if column.levels:
        return tuple(sorted(listed, key=lambda value: (-value.rows, value.text))[:MOST_VALUES])

    def size(value: Value) -> tuple[float, str]:
        number = value_of(value.text)
        return number if isinstance(number, float) else -np.inf, value.text

    listed.sort(key=size)
    return (*listed[:half], *listed[half:][-half:])


def _edges(values: Floats, rows: int, whole: bool) -> Floats:
    """Bins of whole numbers each hold equally many of them, or the histogram would be a comb."""
    low, high, bins = values[0], values[-1], _BINS // (1 if rows > 2000 else 2 if rows > 100 else 4)
    if whole and high - low < 1e6:
        step = np.ceil((high - low + 1) / bins)
        return np.arange(low - 0.5, high + step, step)
    return np.linspace(low, high, bins + 1)
