"""Labels: cells that name a category, and digits that are codes and not amounts."""

import re
import statistics
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator

import numpy as np

from engine.data.tables.grid import Cells
from engine.data.tables.hints import CASES, Context, option
from engine.data.tables.missing import BLANKS, DASHES, NULLS
from engine.data.tables.shapes import in_ascii
from engine.data.tables.table import Column, Kind
from engine.data.tables.text import normalise, quoted

BLANK_LABEL = "(blank)"
_ANSWERS = dict.fromkeys(["yes", "y", "true", "t", "1"], "yes")
_ANSWERS |= dict.fromkeys(["no", "n", "false", "f", "0"], "no")
_TICKS = {"x", "✓", "✔", "yes", "y", "true", "checked"}
# Beside these, NA is North America, Namibia or sodium, however rare it is.
_BESIDE_NA = {"eu", "sa", "emea", "apac", "za", "mg", "cl", "fe"}
_SENTINEL = re.compile(r"-9{2,}|9{3,}")
_GENOTYPE = re.compile(r"(?:([a-z])/?\1)+")
_QUOTES = str.maketrans("‘“”—", '\'""-')
_MOST_LEVELS = 20  # beyond these, labels with fewer than two rows each are text
_MOST_SORTED_NATURALLY = 5000  # it is slow, and nobody reads a longer list
_MOST_CLASSES = 6  # among more labels, gaps too may be as common as one of them
_FEWEST_ROWS = 3  # for a spelling to be more than a typing error
_SHORT_CODE = 3  # letters
_MOST_NAMED = 3  # merged spellings in a note


def read_labels(cells: Cells, context: Context) -> Column:
    texts = cells.all()
    counts = Counter(texts)
    labels, notes = _without_gaps(counts, cells.name, context)
    groups = list(_spellings(labels, counts, context))
    blanks = [cell for cell in counts if not cell.strip()] if len(groups) == 1 else []
    if blanks and _key(labels[0]) in _TICKS:  # a box that is ticked or not
        groups.insert(0, blanks)
    code, levels, merged = dict.fromkeys(counts, np.nan), [], []
    for index, (usual, *others) in enumerate(groups):
        levels.append(" ".join(usual.split()) or BLANK_LABEL)
        code |= dict.fromkeys([usual, *others], index)
        merged += [(other, usual) for other in others if other.split() != usual.split()]
    if merged:
        notes.append(_merged_note(merged, cells.name))
    values = np.fromiter(map(code.__getitem__, texts), float, len(texts))
    text = len(levels) > max(_MOST_LEVELS, np.isfinite(values).sum() / 2)
    kind: Kind = "text" if text else "category"
    return Column(cells.name, kind, values, tuple(levels), notes=tuple(notes))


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
        label = in_ascii(label).translate(_QUOTES)
    key = "".join(label.split()).casefold()
    return (key.removesuffix(".") or key).removeprefix(BLANK_LABEL)


def _spellings(labels: list[str], counts: Counter[str], context: Context) -> Iterator[list[str]]:
    """For each label in sorted order, the cells that spell it, commonest first."""
    by_key, case = defaultdict(list), context.style(CASES)
    for cell, key in zip(labels, map(key_among(labels), labels), strict=True):
        by_key[key].append(cell)
    for key in sorted(by_key, key=_natural if len(by_key) < _MOST_SORTED_NATURALLY else None):
        if len(cells := by_key[key]) == 1:
            yield cells
            continue
        cells.sort(key=lambda cell: (-counts[cell], cell))
        by_case = defaultdict(list)
        for cell in cells:
            spelling = cell.strip() if case == "exact" else "".join(cell.split()).removesuffix(".")
            by_case[spelling].append(cell)
        rows = {spelling: sum(counts[cell] for cell in same) for spelling, same in by_case.items()}
        if case == "exact" or (not case and _case_matters(key, rows)):
            yield from (by_case[spelling] for spelling in sorted(by_case))
        else:
            yield cells


def _case_matters(key: str, rows: dict[str, int]) -> bool:
    """Whether spellings that differ in case are different labels, given the rows that each has."""
    if len(rows) < 2 or key in _ANSWERS or key == "m":  # M and m are male, beside F and f
        return False
    if _GENOTYPE.fullmatch(key):  # AA, Aa, aa
        return True
    # Careless typing gives lower case, capitals or a first capital, and never aB3x beside Ab3X.
    tails = {spelling[1:] for spelling in rows}
    if len(key) > _SHORT_CODE:
        regular = any(tail.islower() or tail.isupper() for tail in tails)
        return key.isalnum() and len(tails) > 1 and not regular
    # In a short code such as a and A, Co and CO, or mW and MW, a slip is rare and a label is not.
    commonest, second, *_ = sorted(rows.values(), reverse=True)
    odd = any(spelling[0].islower() and not spelling.islower() for spelling in rows)
    deliberate = odd or len(key) == 1 or (len(key) == 2 and key not in rows)
    return deliberate and second >= max(_FEWEST_ROWS, commonest / 3)


def _without_gaps(counts: Counter[str], name: str, context: Context) -> tuple[list[str], list[str]]:
    """The cells that are labels, and notes on those that could have been read the other way."""
    keys = {cell: normalise(cell) for cell in counts}
    present = set(keys.values()) - BLANKS
    gaps = set(BLANKS)
    if "+" not in present and len(present - DASHES) != 1:  # else "-" is the other answer
        gaps |= DASHES
    numbered = [key for key in present if key[-1].isdigit()]
    if len(numbered) == 1 and _SENTINEL.fullmatch(numbered[0]):  # -999 among words
        gaps.add(numbered[0])
    if present - {"none"} == {"true", "false"}:  # as Python writes them
        gaps.add("none")
    others = {cell: counts[cell] for cell, key in keys.items() if key not in gaps}
    labels, notes = list(others), []
    for cell in sorted(counts.keys() - others.keys()):
        word, rows = cell.strip(), counts[cell]
        if word in context.not_na:
            labels.append(cell)
        elif keys[cell] not in NULLS or not others:
            continue
        elif _is_label(word, rows, others, context):
            labels.append(cell)
            remedy = f"If it means missing, use {option('na', name, word)}."
            notes.append(f"In {name}, read {word!r} as a label. {remedy}")
        elif not context.marks_gaps(word) and (
            _is_written_like(word, others) or _is_common(rows, others.values())
        ):
            remedy = f"If it is a label, use {option('not-na', name, word)}."
            notes.append(f"In {name}, read {word!r} as missing. {remedy}")
    return labels, notes


def _is_label(word: str, rows: int, others: dict[str, int], context: Context) -> bool:
    """Whether a word such as null or NA names a class, beside these labels and their rows."""
    keys = set(map(_key, others))
    if len(keys) == 1 or (word.lower() == "na" and keys & _BESIDE_NA):
        return True
    if word.lower() == "n/a" or keys <= _ANSWERS.keys() or context.marks_gaps(word):
        return False
    return _is_written_like(word, others) and _is_common(rows, others.values())


def _is_written_like(word: str, labels: Iterable[str]) -> bool:
    """As null is like effect, and NA like TX. NULL is not like effect, nor NA like M."""
    if word.isupper():
        return all(label.isupper() and len(label) > 1 for label in labels)
    if word.islower():
        return all(label.islower() and len(label) > 1 for label in labels)
    return word.istitle() and all(label[0].isupper() for label in labels)


def _is_common(rows: int, others: Collection[int]) -> bool:
    """Whether it has about as many rows as a class has, among a few classes."""
    few = len(others) <= _MOST_CLASSES
    return few and rows >= max(_FEWEST_ROWS, statistics.median(others) / 2)


def _merged_note(merged: list[tuple[str, str]], name: str) -> str:
    named = ", ".join(
        f"{quoted(other)} as {quoted(usual)}" for other, usual in merged[:_MOST_NAMED]
    )
    if len(merged) > _MOST_NAMED:
        named += f", and {len(merged) - _MOST_NAMED:,} more spellings"
    return f"In {name}, read {named}. If they differ, use {option('kinds', name, CASES[0])}."


def _natural(key: str) -> tuple[list[str | int], str]:
    """Sorts D2 before D10."""
    parts = re.split(r"(\d{1,18})", key)
    return [int(part) if i % 2 else part for i, part in enumerate(parts)], key
