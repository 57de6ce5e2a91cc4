"""Finding the table among a file's rows, without comments, totals, footnotes or row names."""

import re
from bisect import bisect_right
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice

import numpy as np

from engine.data.tables.body import Body, filled, form_of, usual_forms
from engine.data.tables.grid import Cells, Declared, Grid, Row, gather
from engine.data.tables.header import Header, find_header
from engine.data.tables.hints import Hints, option
from engine.data.tables.text import normalise, quoted
from engine.errors import InputError, counted

EMPTY = "The file is empty. Name another."
ROW_NAMES = "row names"  # what --kinds calls the column that is otherwise dropped
_RULE = re.compile(r"[:+]?[-=]{2}[-=:+ ]*|```\w*")  # as Markdown and databases draw them
_TOTAL = re.compile(r"(grand )?(totals?|totale|sum|summe|somme|gesamt|average|mean):?")
_ROW_COUNT = re.compile(r"[(\[]?\d+ rows?\b.*")
_INDEX = re.compile(r"|unnamed: 0(\.\d)?|row\.?names")
_HEAD = 100  # rows that show what the data is like
_RULED = 5  # the first rows, among which a rule may be drawn
_MOST_INDEXES = 10  # pandas adds one each time that a file is saved
_MOST_FOOTERS = 10
_MOST_BREAKS = 20  # empty lines after which a second table is looked for


def arrange(
    rows: Iterable[Row], reading: dict[str, str], hints: Hints, known: Sequence[str] | None
) -> Grid:
    """The table in these rows. `known` is the header to expect, if that is known; it may be ()."""
    every_line: list[int] = []
    rows = _not_empty(rows, every_line)
    head = list(islice(rows, _HEAD))
    head[:_RULED] = [row for row in head[:_RULED] if not all(map(_RULE.fullmatch, filled(row[1])))]
    if isinstance(hints.header, int) and (not head or head[0][0] != hints.header):
        raise InputError(f"Line {hints.header} is empty, or skipped. Give --header another line.")
    if not head:
        raise InputError(EMPTY)
    body = Body([cells for _, cells in head])
    header = find_header(head, body, "spaces" in reading.get("separator", ""), known, hints.header)
    named = [line for line, _ in header.rows]
    above = [row for row in head[: header.start] if row[0] not in named]
    below: list[Row] = []
    data = _data_rows(chain(head[header.start :], rows), body, header, below)
    columns = _columns(data, body, header)
    notes = [*_skipped(above, "above the data"), *_skipped(below, "among or below the data")]
    reading = reading | {"header": " and ".join(f"line {line}" for line in named) or "none"}
    top = head[header.start - 1][0] if header.start else 0  # the last line that is not data
    places = np.searchsorted(every_line, columns[0].lines) - bisect_right(every_line, top)
    return with_tidy_columns(Grid(columns, places, bool(named), reading, tuple(notes)), hints)


def with_tidy_columns(grid: Grid, hints: Hints) -> Grid:
    """Without row names, and with a name of its own for each column."""
    grid = _without_row_names(grid, hints) if grid.named else grid
    return replace(grid, columns=_named(grid.columns))


def _without_row_names(grid: Grid, hints: Hints, most: int = _MOST_INDEXES) -> Grid:
    if not most or len(grid.columns) == 1 or not (index := _row_names(grid.columns)):
        return grid
    if any(normalise(entry).startswith(f"{ROW_NAMES}=") for entry in hints.kinds):
        columns = [replace(c, name=ROW_NAMES) if c is index else c for c in grid.columns]
        return replace(grid, columns=columns)
    note = f"Left out the row names. To use them, add {option('kinds', ROW_NAMES, 'category')}."
    notes = grid.notes if _counts_rows(index) or note in grid.notes else (*grid.notes, note)
    columns = [column for column in grid.columns if column is not index]
    reading = grid.reading | {ROW_NAMES: "left out"}
    return _without_row_names(
        replace(grid, columns=columns, reading=reading, notes=notes), hints, most - 1
    )


def _not_empty(rows: Iterable[Row], every_line: list[int]) -> Iterator[Row]:
    """The rows that hold anything. The line of each row, empty or not, goes to `every_line`."""
    for row in rows:
        line, cells = row
        every_line.append(line)
        if (cells and cells[0].strip()) or filled(cells):  # the first test is only for speed
            yield row


def _columns(rows: Iterator[Row], body: Body, header: Header) -> list[Cells]:
    """The columns that have a name or a value."""
    names = header.names or [""] * body.width
    used = (i for i, name in enumerate(names) if name or any(map(any, body.columns[i : i + 1])))
    texts, lines = gather(_at_width(rows, len(names), max(used, default=0) + 1), len(names))
    return [
        Cells(name, text, lines, header.declared.get(i, Declared()))
        for i, (name, text) in enumerate(zip(names, texts, strict=True))
        if name or text.strip()
    ]


def _data_rows(
    rows: Iterator[Row], body: Body, header: Header, skipped: list[Row]
) -> Iterator[Row]:
    """Comments, repeats of the header and footers go to `skipped`."""
    headings = [cells for _, cells in header.rows if not body.is_data(cells)]
    last: deque[Row] = deque()
    resumed: list[Row] = []  # the first few rows that follow an empty line
    for row in rows:
        line, cells = row
        comment = cells[0].startswith(("#", "```")) and _is_commented_out(cells, body)
        if comment or cells in headings:
            skipped.append(row)
            continue
        if last and line > last[-1][0] + 1 and len(resumed) < _MOST_BREAKS:
            resumed.append(row)
        last.append(row)
        if len(last) > _MOST_FOOTERS:
            yield last.popleft()
    while len(last) > 1 and _is_footer(last[-1], last[-2], body):
        skipped.append(last.pop())
    for line, cells in resumed:
        if line < last[-1][0] and body.is_heading(cells) and body.tally(cells)[0] > 1:
            raise InputError(
                f"Line {line} seems to begin a second table: {_shown(cells)}. Read the first "
                f"with --skip {line}-, the second with --header {line}, or both with --skip {line}."
            )
    yield from last


def _is_commented_out(cells: list[str], body: Body) -> bool:
    """A label may begin with #, and so may a spreadsheet's error, but no number does."""
    numbers = bool(body.forms[0] - {"word"})
    return len(cells) != body.width or (numbers and not re.match("#[#A-Z¡]", cells[0]))


def _is_footer(row: Row, before: Row, body: Body) -> bool:
    (line, cells), (first, *others) = row, filled(row[1])
    misfits, _ = body.tally(cells)
    short, form = len(cells) < body.width, form_of(first)
    if _ROW_COUNT.fullmatch(" ".join(cells)) and (misfits or short):
        return True
    wordy = form == "word" or (form == "marked number" and short)
    if not wordy or body.recurring(cells) or body.width == 1:
        return False
    if _TOTAL.fullmatch(normalise(first)):
        return "word" not in map(form_of, others)
    after_empty_line = line > before[0] + 1 and body.filled > 1
    prose_over_numbers = misfits > 0 and " " in first
    captioned = ": " in first
    signs = [after_empty_line, prose_over_numbers, short, captioned].count(True)
    return signs >= (2 if others else 1)  # a row with several cells is more like data


def _at_width(rows: Iterator[Row], width: int, least: int) -> Iterator[Row]:
    """Rows may differ in their trailing separators, beyond the `least` columns that are in use."""
    for row in rows:
        line, cells = row
        if len(cells) == width:
            yield row
        elif len(cells) >= least and not filled(cells[width:]):
            yield line, (cells + [""] * width)[:width]
        else:
            raise InputError(
                f"Line {line} has {counted(len(cells), 'cell')}, but the table has "
                f"{counted(least, 'column')}: {_shown(cells)}. Its values may have slipped "
                f"sideways. Leave it out with --skip {line}."
            )


def _row_names(columns: list[Cells]) -> Cells | None:
    """The column that R or pandas added, if there is one."""
    first, last = columns[0], columns[-1]
    if _INDEX.fullmatch(first.name.casefold()):
        head = [cell.strip() for cell in first.head(_HEAD)]
        words = "word" in usual_forms(head) and len(set(head)) > len(head) / 2
        if words or all(map(str.isdigit, head)) or _counts_rows(first):
            return first
    return last if not last.name and _counts_rows(last) else None


def _counts_rows(column: Cells) -> bool:
    head = [cell.strip().removesuffix(".0") for cell in column.head(_HEAD)]
    return any(head == list(map(str, range(i, i + len(head)))) for i in (0, 1))


def _named(columns: list[Cells]) -> list[Cells]:
    """Columns without a name are numbered, and so are those that repeat a name."""
    seen: Counter[str] = Counter()
    named = []
    for position, column in enumerate(columns, 1):
        name = wanted = column.name or str(position)
        while seen[name]:
            seen[wanted] += 1
            name = f"{wanted} ({seen[wanted]})"
        seen[name] += 1
        named.append(replace(column, name=name))
    return named


def _skipped(rows: list[Row], where: str) -> list[str]:
    if not rows:
        return []
    line, cells = min(rows)
    more = f", and {len(rows) - 1:,} more" if len(rows) > 1 else ""
    return [f"Skipped {where}: line {line}, {_shown(cells)}{more}."]


def _shown(cells: list[str]) -> str:
    return quoted(" ".join(" ".join(cells).split()))
