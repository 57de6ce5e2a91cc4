"""ARFF, Weka's format: a header declares each attribute, and the rows may be dense or sparse."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

import numpy as np

from engine.data.tables.decimals import plain_numbers
from engine.data.tables.grid import Cells, Declared, Grid, Row, gather
from engine.data.tables.hints import Hints
from engine.data.tables.java_dates import compile_pattern, respelled
from engine.data.tables.limits import check_size
from engine.data.tables.text import normalise, quoted
from engine.errors import InputError, counted, suggest

_TOKEN = re.compile(r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|%.*|[{}]|[^\s,{}%]+""")
_WEIGHT = "row weight"  # the column that holds the weights, if rows have them


@dataclass(frozen=True)
class _Attribute:
    name: str
    declared: Declared
    date_pattern: str = ""
    weighted: bool = False

    @property
    def zero(self) -> str:
        """The value that a sparse row leaves out."""
        return (self.declared.levels or ["0" if self.declared.kind == "number" else ""])[0]

    def check(self, cell: str) -> str:
        """The cell in its usual spelling."""
        if self.declared.levels is not None and cell not in self.declared.levels:
            same = [level for level in self.declared.levels if normalise(level) == normalise(cell)]
            if len(same) != 1:
                hint = suggest(cell, self.declared.levels)
                raise ValueError(f"{quoted(cell)} is not a declared value of {self.name}. {hint}")
            return same[0]
        if self.declared.kind == "number" and plain_numbers(cell) is None:
            raise ValueError(f"{self.name} is numeric, but holds {quoted(cell)}.")
        if self.declared.kind != "date":
            return cell
        if date := respelled(cell, self.date_pattern):
            return date
        raise ValueError(f"{quoted(cell)} is not in {self.name}'s date format.")


def is_arff(lines: list[str]) -> bool:
    starts = (line.lstrip()[:10].lower() for line in lines)
    return next((s for s in starts if s and s[0] != "%"), "").startswith(("@relation", "@attr"))


def read_arff(lines: list[str], reading: dict[str, str], hints: Hints) -> Grid:
    numbered = ((n, line) for n, line in enumerate(map(str.strip, lines), 1) if line[:1] not in "%")
    attributes = _header(numbered)
    data = list(numbered)
    kept = (row for row in data if not hints.skips(row[0])) if hints.skips_any else iter(data)
    texts, numbers = gather(_rows(kept, attributes), len(attributes) + 1)
    *texts, weights = texts
    pairs = zip(attributes, texts, strict=True)
    columns = [_checked(a, Cells(a.name, text, numbers, a.declared)) for a, text in pairs]
    if weights.strip("1\n"):
        line = next(n for n, weight in zip(numbers, weights.split(), strict=True) if weight != "1")
        problem = (
            f"Line {line} gives its row a weight, which the models cannot use. "
            f"To count each row once, add --ignore '{_WEIGHT}'."
        )
        columns.insert(0, Cells(_WEIGHT, weights, numbers, Declared("number", problem=problem)))
    weighted = ", ".join(attribute.name for attribute in attributes if attribute.weighted)
    notes = (f"The weights of these attributes are not used: {weighted}.",) if weighted else ()
    places = np.searchsorted([number for number, _ in data], numbers)
    return Grid(columns, places, reading=reading, notes=notes)


@contextmanager
def _on_line(number: int, in_data: bool = True) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        remedy = f" Leave the row out with --skip {number}." if in_data else ""
        raise InputError(f"Line {number}: {error}{remedy}") from None


def _header(lines: Iterator[tuple[int, str]]) -> list[_Attribute]:
    attributes: dict[str, _Attribute] = {}
    number = 0
    for number, line in lines:
        with _on_line(number, in_data=False):
            keyword, *rest = _tokens(line) or [line]
            if keyword.lower() == "@data" and attributes and not rest:
                return list(attributes.values())
            if keyword.lower() == "@attribute":
                while "{" in rest and "}" not in rest and (more := next(lines, None)):
                    if more[1].startswith("@"):
                        break
                    rest += _tokens(more[1])
                attribute = _attribute(rest)
                if attributes.setdefault(attribute.name, attribute) is not attribute:
                    raise ValueError(f"{attribute.name} is declared twice.")
                check_size(columns=len(attributes))
            elif keyword.lower() != "@relation":
                raise ValueError(f"expected @attribute lines and then @data, not {quoted(line)}.")
    raise InputError(f"Line {number}: the file ends without a @data line. It may be cut short.")


def _attribute(tokens: list[str]) -> _Attribute:
    if len(tokens) < 2:
        raise ValueError("@attribute needs a name and a type, as in: @attribute age numeric")
    name, kind, rest = _value(tokens[0]) or "?", tokens[1].lower(), tokens[2:]
    weighted = len(rest) > 2 and rest[-3] == "{" and rest[-1] == "}"
    return replace(_typed(name, kind, rest[:-3] if weighted else rest), weighted=weighted)


def _typed(name: str, kind: str, rest: list[str]) -> _Attribute:
    if kind == "{":
        levels = tuple(_value(token) or "?" for token in rest[:-1])
        if rest[-1:] != ["}"] or not levels or len(set(levels)) < len(levels):
            raise ValueError(f"{name} must list each value once, between {{ and }}.")
        return _Attribute(name, Declared("category", levels))
    if kind == "date":
        pattern = _value(rest[0]) if rest else "yyyy-MM-dd'T'HH:mm:ss"
        compile_pattern(pattern)  # so that a bad one is blamed on this line
        return _Attribute(name, Declared("date"), pattern)
    if kind == "string":
        return _Attribute(name, Declared("text"))
    if re.match(r"(numeric|real|integer)\b", kind):  # a range may follow
        return _Attribute(name, Declared("number"))
    raise ValueError(
        f"the type of {name} must be numeric, string, date or {{a, list}}, not "
        f"{quoted(kind)}. A name with spaces needs quotes."
    )


def _rows(lines: Iterator[tuple[int, str]], attributes: list[_Attribute]) -> Iterator[Row]:
    """Each row's cells, and then its weight."""
    zeros = [attribute.zero for attribute in attributes]
    for number, line in lines:
        cells = f"{line},1".split(",")
        if len(cells) != len(zeros) + 1 or _needs_care(line):
            with _on_line(number):
                cells = _cells(_tokens(line), zeros)
        yield number, cells


def _needs_care(line: str) -> bool:
    return any(map(line.__contains__, "'\"{%? \t")) or ",," in f",{line},"


def _cells(tokens: list[str], zeros: list[str]) -> list[str]:
    weight = "1"
    if len(tokens) > 3 and tokens[-3] == "{" and tokens[-1] == "}":
        tokens, weight = tokens[:-3], f"{float(tokens[-2]):g}"
    if tokens[:1] == ["{"]:
        return [*_sparse(tokens, zeros), weight]
    if len(tokens) != len(zeros):
        raise ValueError(f"{counted(len(tokens), 'value')} for {counted(len(zeros), 'attribute')}.")
    return [*map(_value, tokens), weight]


def _sparse(tokens: list[str], zeros: list[str]) -> list[str]:
    if tokens[-1] != "}" or len(tokens) % 2:
        raise ValueError("a sparse row must be {index value, index value}.")
    cells = zeros.copy()
    for index, token in zip(tokens[1:-1:2], tokens[2:-1:2], strict=True):
        if not index.isdecimal() or int(index) >= len(cells):
            raise ValueError(f"an index must be from 0 to {len(cells) - 1}, not {quoted(index)}.")
        cells[int(index)] = _value(token)
    return cells


def _tokens(line: str) -> list[str]:
    tokens = _TOKEN.findall(line)
    return tokens[:-1] if tokens and tokens[-1][0] == "%" else tokens


def _value(token: str) -> str:
    """A token without its quotes. Only a missing value is empty."""
    if token[0] not in "'\"":
        return "" if token == "?" else token
    if len(token) < 2 or token[-1] != token[0]:
        raise ValueError(f"the quote at {token[:40]} is not closed.")
    text = token[1:-1].replace("\t", " ")
    if "\\" in text:
        text = re.sub(r"\\(.)", lambda match: " " if match[1] in "nrt" else match[1], text)
    return text or "''"


def _checked(attribute: _Attribute, column: Cells) -> Cells:
    if attribute.declared.kind == "number" and plain_numbers(column.text) is not None:
        return column
    cells = column.all()
    spelled = {cell: cell for cell in ("", *(attribute.declared.levels or ()))}
    for cell, line in zip(cells, column.lines.tolist(), strict=True):
        if cell not in spelled:
            with _on_line(line):
                spelled[cell] = attribute.check(cell)
    return replace(column, text="\n".join(map(spelled.__getitem__, cells)))
