"""The rows above the data: titles, the columns' names, and rows that give their types or units."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from engine.data.tables.body import Body, filled, form_of, is_comment
from engine.data.tables.grid import Declared, Row
from engine.data.tables.missing import DASHES
from engine.data.tables.table import Kind
from engine.data.tables.text import normalise

_MOST_TITLES = 40  # rows above the header
_MOST_DESCRIPTIONS = 5  # rows under it
_SENTENCE = re.compile(r"[A-Z][a-z]+( [a-z]+)+[.:]?")
_PROSE = {"of", "the", "for", "my", "our", "and", "with", "by"}
# Orange writes a row of types and a row of roles, or puts both before each name: cD#species.
_KINDS: dict[str, Kind] = {"continuous": "number", "c": "number"}
_KINDS |= dict.fromkeys(
    ["discrete", "d", "nominal", "categorical", "category", "factor"], "category"
)
_ROLES = dict.fromkeys(["meta", "m", "ignore", "i", "weight", "w"], "ignored")
_ROLES |= {"class": "target", "c": "target"}
_PREFIXED = re.compile(r"(?=\w)([cmiw]?)([CDST]?)#([^\W\d].*)")
_TYPE = re.compile(
    rf"<?({'|'.join(_KINDS)}|[st]|str(ing)?|text|time|date(time)?|numeric|number|real|double|dbl"
    r"|(u?int|float|[iuf])(8|16|32|64)?|integer|bool(ean)?|object|chr|fct|(var)?char.*)>?"
)


@dataclass(frozen=True)
class Header:
    start: int  # the index of the first row of data
    rows: Sequence[Row] = ()  # those that name the columns, if any do
    names: Sequence[str] = ()
    declared: dict[int, Declared] = field(default_factory=dict)  # by position


def find_header(
    head: list[Row], body: Body, spaced: bool, known: Sequence[str] | None, stated: int | str | None
) -> Header:
    """`known` is the header to expect, maybe (). A line that is `stated` is the first here."""
    if isinstance(stated, int):
        return _header_at(0, head, body)
    head = _as_meant(head, body, spaced)
    rows = [cells for _, cells in head]
    adjoins = [below[0] == row[0] + 1 for row, below in pairwise(head)] + [True]
    fits = [len(filled(cells)) <= body.width for cells in rows]
    candidates = (i for i in range(min(len(rows), _MOST_TITLES)) if fits[i] or adjoins[i])
    full = [i for i in candidates if not body.is_remark(rows[i])] or [0]
    first_data = next((i for i in full if body.is_data(rows[i])), len(rows))

    def merit(i: int) -> tuple[int, ...]:
        return not is_comment(rows[i]), fits[i], len(set(filled(rows[i]))), adjoins[i]

    headings = [i for i in full if i < first_data and body.is_heading(rows[i])]
    at = max(headings, key=merit, default=full[0])
    expected = len({*map(normalise, known or ())} & {*map(normalise, rows[at])}) > len(rows[at]) / 2
    if stated is None and (headings or expected or (known != () and body.is_header(rows[at]))):
        return _header_at(at, head, body)
    at = full[0]
    while at and (body.is_data(rows[at - 1]) or not any(map(form_of, rows[at - 1]))):
        at -= 1  # rows of data with many gaps
    return Header(at)


def _header_at(at: int, head: list[Row], body: Body) -> Header:
    near = head[: at + _MOST_DESCRIPTIONS + 4]  # with three rows of names, and one of data
    rows = [[" ".join(cell.split()) for cell in cells] for _, cells in near]
    first, end, names = at, at + 1, rows[at]
    if at and _repeats(names) and (joined := _joined(rows[at - 1], names)):
        first, names = at - 1, joined
    elif _is_second_level(rows[at:], body) and (joined := _joined(names, rows[end])):
        end, names = end + 1, joined
    if (
        (first or end - first > 1)
        and end < len(rows) - 1
        and _names_the_index(rows[end], names, body)
    ):
        names = [index or name for index, name in zip(rows[end], names, strict=True)]
        end += 1
    start = end
    while start < min(end + _MOST_DESCRIPTIONS, len(rows) - 1):
        if not (_describes(rows[start], body) or (start > end and _gives_roles(rows[start]))):
            break
        start += 1
    names, declared = _declared(_at_width(names, body), rows[end:start])
    return Header(start, head[first:end], names, declared)


def _repeats(names: list[str]) -> bool:
    return len(set(filled(names))) < len(filled(names))


def _joined(upper: list[str], lower: list[str]) -> list[str] | None:
    """The names that two levels give, if they all differ. An upper name may span empty cells."""
    if len(upper) != len(lower):
        return None
    groups = upper.copy()
    for i in range(1, len(groups)):
        groups[i] = groups[i] or groups[i - 1]
    names = [f"{group} {name}".strip() for group, name in zip(groups, lower, strict=True)]
    return None if _repeats(names) else names


def _is_second_level(rows: list[list[str]], body: Body) -> bool:
    """Whether the second row is needed to tell the columns apart, and is not data."""
    if len(rows) < 3:
        return False
    upper, lower, below = rows[:3]
    spans = any(name and not group for group, name in zip(upper[1:], lower[1:], strict=False))
    needed = _repeats(upper) or (_repeats(lower) and spans)
    return needed and (body.is_heading(lower) or _names_the_index(below, upper, body))


def _names_the_index(cells: list[str], names: list[str], body: Body) -> bool:
    """Under two levels of names, pandas gives the names of its index in a row of their own."""
    index = filled(cells)
    leading = cells[: len(index)] == index and len(index) < len(cells) == len(names)
    return leading and set(map(form_of, index)) == {"word"} and not body.recurring(cells)


def _describes(cells: list[str], body: Body) -> bool:
    """Whether a row gives types, units or descriptions, and is not data with a typing error."""
    if set(filled(cells)) <= DASHES:
        return True
    words = [cell for cell in cells if form_of(cell) == "word"]
    types = [word for word in words if _TYPE.fullmatch(word.lower())]
    misfits, fits = body.tally(cells)
    if misfits or fits:
        bracketed = any(word[0] in "([" for word in words)
        clear = misfits > 1 or len(words) == 1 or bracketed or types or body.surprising(cells)
        over_numbers, _ = body.tally([cell if cell in words else "" for cell in cells])
        return bool(clear and over_numbers) and body.is_heading(cells)
    spelled_out = len(types) == len(cells) and min(map(len, types)) > 1
    return not body.recurring(cells) and (spelled_out or body.surprising(cells) == len(cells) > 1)


def _gives_roles(cells: list[str]) -> bool:
    words = " ".join(cells).split()
    return "class" in words or all(word in _ROLES or "=" in word for word in words)


def _declared(names: list[str], below: list[list[str]]) -> tuple[list[str], dict[int, Declared]]:
    """The names without Orange's prefixes, and what those or the rows below say of the columns."""
    kinds: dict[int, str] = {}
    roles: dict[int, str] = {}
    if below and sum(bool(_TYPE.fullmatch(cell.lower())) for cell in below[0]) > len(names) / 2:
        kinds = dict(enumerate(below[0]))
        if len(below) > 1 and _gives_roles(below[1]):
            roles = {
                i: word
                for i, cell in enumerate(below[1])
                for word in cell.split()
                if word in _ROLES
            }
    for i, name in enumerate(names):
        if prefixed := _PREFIXED.fullmatch(name):
            roles[i], kinds[i], names[i] = prefixed.groups()
    return names, {
        i: Declared(_KINDS.get(kinds.get(i, "").lower()), role=_ROLES.get(roles.get(i, "")))
        for i in kinds.keys() | roles.keys()
    }


def _at_width(names: list[str], body: Body) -> list[str]:
    names = [re.sub(r"^# ?(?!of )(?=\w)", "", names[0]), *names[1:]]  # numpy comments its header
    if body.has_row_names(names):
        return ["", *names]
    if any(map(any, body.columns[len(names) :])):
        return names  # the first row that is too long will be reported
    return names + [""] * (body.width - len(names))


def _as_meant(head: list[Row], body: Body, spaced: bool) -> list[Row]:
    """The rows above the data may not be split as the data is: comments, or any between spaces."""
    meant = head.copy()
    for index, ((line, cells), (next_line, _)) in enumerate(pairwise(head[:_MOST_TITLES])):
        if body.is_data(cells):
            break
        if spaced or cells[0].startswith("#"):
            meant[index] = line, _split_again(cells, body, spaced, apart=next_line > line + 1)
    return meant


def _split_again(cells: list[str], body: Body, spaced: bool, apart: bool) -> list[str]:
    """Prose becomes one cell, and as many words as there are columns become their names."""

    def fits(names: list[str]) -> bool:
        return len(names) == body.width or body.has_row_names(names)

    text = " ".join(cells)
    words = text.removeprefix("#").replace(",", " ").split()
    cut_into_words = spaced and cells == text.split()
    if fits(cells) and not cut_into_words:
        return cells
    if _PROSE.intersection(map(str.casefold, words)) or (apart and _SENTENCE.fullmatch(text)):
        return [text]
    if not (words and fits(words)):
        return cells
    return [f"#{words[0]}", *words[1:]] if text.startswith("#") else words
