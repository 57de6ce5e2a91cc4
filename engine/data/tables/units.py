"""What may follow a number: a unit, a multiplier such as k, or a footnote's letter."""

from collections import Counter
from collections.abc import Iterable, Mapping

import numpy as np

from engine.arrays import Floats

MULTIPLIER, FOOTNOTE, BYTES, TIME = "multiplier", "footnote", "bytes", "time"
_PREFIXES = {"n": 1e-9, "µ": 1e-6, "μ": 1e-6, "u": 1e-6, "m": 1e-3, "": 1, "k": 1e3}
_LARGE = {"M": 1e6, "G": 1e9, "T": 1e12}


def _metric(unit: str, large: bool = False) -> dict[str, float]:
    return {prefix + unit: size for prefix, size in (_PREFIXES | (_LARGE if large else {})).items()}


def _sizes(sizes: Mapping[str, float]) -> dict[str, float]:
    return {word: size for words, size in sizes.items() for word in words.split()}


# Where a suffix has several meanings, the first that explains the most cells is taken.
_SIZES = {
    "length": _metric("m")
    | _sizes({"cm": 0.01, "in inch inche": 0.0254, "ft feet": 0.3048, "mi mile": 1609.344}),
    "mass": _metric("g") | _sizes({"t": 1e6, "lb": 453.59237, "oz": 28.349523125}),
    "volume": _metric("l") | _metric("L") | {"cl": 0.01, "dl": 0.1},
    "age": {"d": 1 / 365.25, "w": 7 / 365.25, "m": 1 / 12, "y": 1},
    TIME: _metric("s")
    | _sizes({"sec second": 1, "m min minute": 60, "h hr hour": 3600, "d day": 86_400})
    | _sizes({"w wk week": 604_800, "mo month": 2_629_800, "yr year": 31_557_600}),
    BYTES: _sizes({"B byte": 1, "kb": 1e3, "mb": 1e6, "gb": 1e9, "tb": 1e12})
    | {"kib": 2**10, "mib": 2**20, "gib": 2**30, "tib": 2**40},
    "share": _sizes({"% pct percent": 0.01, "‰": 0.001, "bp": 0.0001}),
    "power": _metric("W", large=True),
    "energy": _metric("Wh", large=True),
    "voltage": _metric("V"),
    "frequency": _metric("Hz", large=True),
    "pressure": _metric("Pa", large=True),
    "bandwidth": _metric("bps", large=True) | {"Kbps": 1e3},
    FOOTNOTE: _sizes({"a b c d e f g h i j p r s u ab bc cd de abc bcd ep be A B D E J P R U": 1}),
    MULTIPLIER: _sizes({"k K thousand": 1e3, "lakh lac": 1e5, "cr crore": 1e7})
    | _sizes({"m M MM mn mil mln mio million": 1e6, "b B G bn bil bln mrd billion": 1e9})
    | _sizes({"T tn trn trillion": 1e12}),
}


def meanings(suffix: str) -> dict[str, float]:
    """Each thing that a suffix may measure, and its size there. The last is the suffix itself."""
    unit, slash, per = suffix.removesuffix(".").partition("/")
    spellings = [unit] if len(unit) < 2 else [unit, unit.lower()]
    if len(unit) > 2:
        spellings.append(unit.lower().removesuffix("s"))
    known = next((s for s in spellings if any(s in sizes for sizes in _SIZES.values())), None)
    found = {what: sizes[known] for what, sizes in _SIZES.items() if known in sizes}
    return {what + slash + per.lower(): size for what, size in (found | {spellings[-1]: 1}).items()}


def measure_of(suffixes: Mapping[str, int], prefer: str = "") -> str:
    """What most of these suffixes measure, given the number of cells with each."""
    votes: Counter[str] = Counter()
    for suffix, count in sorted(suffixes.items()):
        votes.update(dict.fromkeys(meanings(suffix), count))
    order = [prefer, *_SIZES, *votes]
    return max((what for what in order if votes[what]), key=votes.__getitem__, default="")


def is_known(suffix: str) -> bool:
    return len(meanings(suffix)) > 1


def conversion(unit: str, into: str) -> float | None:
    """The factor from one unit into another, if they measure the same thing."""
    ours, theirs = meanings(unit), meanings(into)
    return next((ours[w] / theirs[w] for w in ours if w in theirs and w != FOOTNOTE), None)


def worth(unit: str) -> float:
    """What one of a unit is as a bare number: 0.01 for %, a million for M, and otherwise 1."""
    found = meanings(unit)
    return found.get("share") or found.get(MULTIPLIER, 1)


def likeliest_factor(values: Floats, like: Floats, factors: Iterable[float]) -> float:
    """The factor that brings the values nearest to those of `like`, as 100 does 0.45 to 45."""
    values, like = (np.abs(each[np.abs(each) > 0]) for each in (values, like))
    if not len(values) or not len(like):
        return 1
    ours, theirs = np.median(values), np.median(like)
    fractions = ours <= max(1, like.max() / 50)  # 2.5 beside 45% is not 250%
    possible = (factor for factor in factors if factor != 100 or fractions)
    return min([1, *possible], key=lambda factor: abs(np.log(factor * ours / theirs)))


def scaled(values: Floats, factors: Floats | float) -> Floats:
    """The products as they would be typed: 7, and not the 7.000000000000001 of 0.07 * 100."""
    products = values * factors
    inexact = np.isfinite(products) & (np.abs(products) != np.abs(values))
    products[inexact] = [float(f"{product:.15g}") for product in products[inexact].tolist()]
    return products
