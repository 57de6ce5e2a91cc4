"""Labels: cells that name a category."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable

import numpy as np

from engine.arrays import Floats
from engine.data.tables.missing import BLANKS, DASHES
from engine.data.tables.text import fold, quoted

# Beside these, NA is North America, Namibia or sodium.
_BESIDE_NA = {"eu", "sa", "emea", "apac", "za", "mg", "cl", "fe"}
_ANSWERS = dict.fromkeys(["yes", "y", "true", "t", "1"], "yes")
_ANSWERS |= dict.fromkeys(["no", "n", "false", "f", "0"], "no")
_TICKS = {"x", "✓", "✔", "yes", "y", "true", "checked"}
_UNTICKED = "(blank)"


def key_among(labels: Iterable[str]) -> Callable[[str], str]:
    """What tells these labels apart. If all are answers, such as Y, yes and TRUE, their sense."""
    keys = set()
    for key in map(_key, labels):
        if key not in _ANSWERS and key not in BLANKS:
            return _key
        keys.add(key)
    if all(len(key) == 1 for key in keys - BLANKS):  # may be codes
        return _key
    return lambda label: _ANSWERS.get(_key(label), _key(label))


def _key(label: str) -> str:
    """Labels with one key are one label: case, spaces and a closing full stop do not count."""
    if not label.isascii():
        label = re.sub("[\uff01-\uff5e]", lambda c: unicodedata.normalize("NFKC", c[0]), label)
        label = label.translate(str.maketrans("‘’“”–—", "''\"\"--"))
    key = "".join(label.split()).casefold()
    return (key.removesuffix(".") or key).removeprefix(_UNTICKED)


def read_labels(cells: list[str]) -> tuple[Floats, tuple[str, ...], list[str]]:
    """Each cell's index among the sorted levels, the levels, and the spellings that were merged."""
    counts = Counter(cells)
    spellings: defaultdict[str, list[str]] = defaultdict(list)
    labels = _without_gaps(list(counts))
    for cell, key in zip(labels, map(key_among(labels), labels), strict=True):
        spellings[key].append(cell)
    blanks = [cell for cell in counts if not cell.strip()] if len(spellings) == 1 else []
    if blanks and _key(labels[0]) in _TICKS:  # a box that is ticked or not
        spellings[""] = blanks
    elif len(spellings) == 1 and len(key := next(iter(spellings))) <= 2:  # genotypes: AA, Aa, aa
        same = spellings.pop(key)
        for cell in same:
            spellings[cell.strip()].append(cell)
    code, levels, merged = dict.fromkeys(counts, np.nan), [], []
    for index, key in enumerate(sorted(spellings, key=_natural if len(spellings) < 5000 else None)):
        usual, *others = sorted(spellings[key], key=lambda cell: (-counts[cell], cell))
        levels.append(" ".join(usual.split()) or _UNTICKED)
        code[usual] = index
        for other in others:
            code[other] = index
            if other.split() != usual.split():
                merged.append(f"{quoted(other)} as {quoted(usual)}")
    return np.fromiter(map(code.__getitem__, cells), float, len(cells)), tuple(levels), merged


def _without_gaps(labels: list[str]) -> list[str]:
    folded = list(map(fold, labels))
    present = set(folded)
    gaps = BLANKS - {"na"} if present & _BESIDE_NA else BLANKS
    if "+" not in present and len(present - BLANKS - DASHES) != 1:  # else "-" is the other answer
        gaps |= DASHES
    return [label for label, key in zip(labels, folded, strict=True) if key not in gaps]


def _natural(key: str) -> tuple[list[str | int], str]:
    """Sorts D2 before D10."""
    parts = re.split(r"(\d{1,18})", key)
    return [int(part) if i % 2 else part for i, part in enumerate(parts)], key
