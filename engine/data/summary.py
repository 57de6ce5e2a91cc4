"""What a column holds, in a few numbers."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats, Ints
from engine.data.tables.table import Column, Kind, Style

_BINS = 48  # at most; it divides evenly into smaller histograms
_MOST_LABELS = 100


@dataclass(frozen=True, eq=False)
class Summary:
    """Labels, and numbers with few values, have `labels`. Other columns have `edges`."""

    name: str
    kind: Kind
    style: Style
    missing: int
    distinct: int
    counts: Ints  # (labels,) or (bins,)
    labels: tuple[str, ...] = ()  # numbers in order; others commonest first
    edges: Floats | None = None  # (bins + 1,)
    span: tuple[str, str] | None = None  # the lowest and highest, as the file would write them
    mean: float | None = None
    median: float | None = None
    deviation: float | None = None


def summarise(column: Column) -> Summary:
    known = column.known
    facts = (column.name, column.kind, column.style, len(column.values) - len(known))
    values, counts = np.unique(known, return_counts=True)
    if column.levels is not None or not len(known):
        order = np.argsort(-counts, kind="stable")[:_MOST_LABELS]
        return Summary(*facts, len(values), counts[order], tuple(map(column.show, values[order])))
    few = len(values) <= 10 and len(known) >= 2 * len(values)
    edges = None if few else _edges(values, len(known), column.whole)
    numeric = column.kind == "number"
    return Summary(
        *facts,
        distinct=len(values),
        counts=counts if edges is None else np.histogram(known, edges)[0],
        labels=tuple(map(column.show, values)) if few else (),
        edges=edges,
        span=(column.show(values[0]), column.show(values[-1])),
        mean=float(known.mean()) if numeric else None,
        median=float(np.median(known)) if numeric else None,
        deviation=float(known.std()) if numeric else None,
    )


def _edges(values: Floats, rows: int, whole: bool) -> Floats:
    """Bins of whole numbers each hold equally many of them, or the histogram would be a comb."""
    low, high, bins = values[0], values[-1], _BINS // (1 if rows > 2000 else 2 if rows > 100 else 4)
    if whole and high - low < 1e6:
        step = np.ceil((high - low + 1) / bins)
        return np.arange(low - 0.5, high + step, step)
    return np.linspace(low, high, bins + 1)
