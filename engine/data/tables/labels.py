"""Labels: cells that name a category."""

import re
import unicodedata
from collections import Counter, defaultdict

import numpy as np

from engine.arrays import Floats
from engine.data.tables.missing import BLANKS, DASHES
from engine.data.tables.text import fold, quoted

_REGIONS = {"eu", "sa", "emea", "apac"}  # beside these, NA is North America


def label_key(label: str) -> str:
    """Labels with one key are one label: case, spaces and a closing full stop do not count."""
    if not label.isascii():
        label = re.sub("[\uff01-\uff5e]", lambda c: unicodedata.normalize("NFKC", c[0]), label)
        label = label.translate(str.maketrans("‘’“”–—", "''\"\"--"))
    key = "".join(label.split()).casefold()
    return key.removesuffix(".") or key


def read_labels(cells: list[str]) -> tuple[Floats, tuple[str, ...], list[str]]:
    """Each cell's index among the sorted levels, the levels, and the spellings that were merged."""
    counts = Counter(cells)
    spellings: defaultdict[str, list[str]] = defaultdict(list)
    for cell in _without_gaps(list(counts)):
        spellings[label_key(cell)].append(cell)
    if len(spellings) == 1 and len(key := next(iter(spellings))) <= 2:  # genotypes: AA, Aa, aa
        same = spellings.pop(key)
        for cell in same:
            spellings[cell.strip()].append(cell)
    code, levels, merged = dict.fromkeys(counts, np.nan), [], []
    for index, key in enumerate(sorted(spellings, key=_natural if len(spellings) < 5000 else None)):
        usual, *others = sorted(spellings[key], key=lambda cell: (-counts[cell], cell))
        levels.append(" ".join(usual.split()))
        code[usual] = index
        for other in others:
            code[other] = index
            if other.split() != usual.split():
                merged.append(f"{quoted(other)} as {quoted(usual)}")
    return np.fromiter(map(code.__getitem__, cells), float, len(cells)), tuple(levels), merged


def _without_gaps(labels: list[str]) -> list[str]:
    folded = list(map(fold, labels))
    present = set(folded)
    gaps = BLANKS - {"na"} if present & _REGIONS else BLANKS
    if "+" not in present and len(present - BLANKS - DASHES) != 1:  # else "-" is the other answer
        gaps |= DASHES
    return [label for label, key in zip(labels, folded, strict=True) if key not in gaps]


def _natural(key: str) -> tuple[list[str | int], str]:
    """Sorts D2 before D10."""
    parts = re.split(r"(\d{1,18})", key)
    return [int(part) if i % 2 else part for i, part in enumerate(parts)], key
