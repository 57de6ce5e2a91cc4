"""Finding the table among a file's rows: titles, header, units, row names, totals and footnotes."""

import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice, pairwise

from engine.data.tables.body import Body, filled, is_comment, kind_of, usual_kind
from engine.data.tables.grid import Cells, Grid, Row, gather
from engine.data.tables.missing import DASHES
from engine.data.tables.text import fold, quoted
from engine.errors import InputError, counted

_RULE = re.compile(r"[:+]?[-=]{2}[-=:+ ]*|```\w*")  # as Markdown and databases draw them
_TOTAL = re.compile(r"(grand )?(totals?|sum|average|mean):?")
_ROW_NAMES = ("", "unnamed: 0", "rownames", "row.names")
_MOST_FOOTERS = 10


def arrange(rows: Iterable[Row], reading: dict[str, str], known: Sequence[str] | None) -> Grid:
    """The table in these rows. `known` is the header to expect, if that is known; it may be ()."""
    rows = (row for row in rows if any(map(str.strip, row[1])))
    head = list(islice(rows, 100))
    head[:5] = [row for row in head[:5] if not all(map(_RULE.fullmatch, filled(row[1])))]
    if not head:
        raise InputError("The file is empty. Save the table again.")
    body = Body([cells for _, cells in head])
    header, start = _find_header([_uncommented(row, body) for row in head], body, known)
    line, heading = header or (0, [])
    above = [row for row in head[:start] if row[0] != line]
    below: list[Row] = []
    columns = _columns(_data_rows(chain(head[start:], rows), body, heading, below), body, heading)
    notes = [*_skipped(above, "above the data"), *_skipped(below, "among or below the data")]
    reading = reading | {"header": f"line {line}" if header else "none"}
    if header and len(columns) > 1 and (row_names := _row_names(columns)):
        columns.remove(row_names)
        reading["row names"] = "left out"
        if not _counts_rows(row_names):
            notes.append("Left out the row names. To use them, give their column a heading.")
    return Grid(_named(columns), header is not None, reading, tuple(notes))


def _columns(rows: Iterator[Row], body: Body, header: list[str]) -> list[Cells]:
    """The columns that have a name or a value."""
    names = _names(header, body) if header else [""] * body.width
    used = (i for i, name in enumerate(names) if name or any(map(any, body.columns[i : i + 1])))
    texts, lines = gather(_at_width(rows, len(names), max(used, default=0) + 1), len(names))
    pairs = zip(names, texts, strict=True)
    return [Cells(name, text, lines) for name, text in pairs if name or text.strip()]


def _uncommented(row: Row, body: Body) -> Row:
    """numpy.savetxt writes a header as a comment, and between spaces the # is a cell."""
    line, cells = row
    lone = cells[0] == "#" and len(cells) == body.width + 1
    return (line, [f"# {cells[1]}", *cells[2:]]) if lone else row


def _find_header(
    head: list[Row], body: Body, known: Sequence[str] | None
) -> tuple[Row | None, int]:
    """The header, and the index of the first row of data."""
    rows = [cells for _, cells in head]
    adjoins = [below[0] == row[0] + 1 for row, below in pairwise(head)] + [True]
    fits = [len(filled(cells)) <= body.width for cells in rows]
    candidates = (i for i in range(min(len(rows), 40)) if fits[i] or adjoins[i])
    full = [i for i in candidates if not body.is_remark(rows[i])] or [0]
    first_data = next((i for i in full if body.is_data(rows[i])), len(rows))

    def merit(i: int) -> tuple[int, ...]:
        return not is_comment(rows[i]), fits[i], len(set(filled(rows[i]))), adjoins[i]

    headings = [i for i in full if i < first_data and body.is_heading(rows[i])]
    at = max(headings, key=merit, default=full[0])
    expected = 2 * len({*map(fold, known or ())} & {*map(fold, rows[at])}) > len(rows[at])
    if not (headings or expected or (known != () and body.is_header(rows[at]))):
        while at and (body.is_data(rows[at - 1]) or not any(map(kind_of, rows[at - 1]))):
            at -= 1  # rows of data with many gaps
        return None, at
    end = at + 1
    while end < min(at + 3, len(rows) - 1) and _holds_units(rows[end], body):
        end += 1
    return head[at], end


def _holds_units(cells: list[str], body: Body) -> bool:
    """A single word over numbers may instead be a slip in the first row of data."""
    words = [cell for cell in filled(cells) if kind_of(cell) == "word"]
    clear = body.tally(cells)[0] > 1 or len(words) == 1 or any(word[0] in "([" for word in words)
    return set(filled(cells)) <= DASHES or (clear and body.is_heading(cells))


def _names(header: list[str], body: Body) -> list[str]:
    names = [" ".join(cell.split()) for cell in header]
    names[0] = re.sub(r"^# ?(?!of )(?=\w)", "", names[0])
    if body.has_row_names(names):
        return ["", *names]
    if any(map(any, body.columns[len(names) :])):
        return names  # the first row that is too long will be reported
    return names + [""] * (body.width - len(names))


def _data_rows(
    rows: Iterator[Row], body: Body, header: list[str], skipped: list[Row]
) -> Iterator[Row]:
    """Comments, repeats of the header and footers go to `skipped`."""
    last: deque[Row] = deque()
    for row in rows:
        comment = len(row[1]) != body.width and row[1][0].startswith(("#", "```"))
        if comment or (row[1] == header and not body.is_data(header)):
            skipped.append(row)
            continue
        last.append(row)
        if len(last) > _MOST_FOOTERS:
            yield last.popleft()
    while len(last) > 1 and _is_footer(last[-1], last[-2], body):
        skipped.append(last.pop())
    yield from last


def _is_footer(row: Row, before: Row, body: Body) -> bool:
    (line, cells), (first, *others) = row, filled(row[1])
    if kind_of(first) in ("", "number", "date") or body.recurring(cells) or body.width == 1:
        return False
    if _TOTAL.fullmatch(fold(first)):
        return "word" not in map(kind_of, others)
    apart = line > before[0] + 1 and body.filled > 1
    wordy = body.tally(cells)[0] > 0 and " " in first
    return not others and (apart or wordy or len(cells) < body.width or ": " in first)


def _at_width(rows: Iterator[Row], width: int, least: int) -> Iterator[Row]:
    """Rows may differ in their trailing separators, beyond the `least` columns that are in use."""
    for row in rows:
        line, cells = row
        if len(cells) == width:
            yield row
        elif len(cells) >= least and not filled(cells[width:]):
            yield line, (cells + [""] * width)[:width]
        else:
            short = len(cells) < width
            remedy = (
                "Mark each missing value with ?" if short else "Quote cells that hold a separator"
            )
            raise InputError(
                f"Line {line} has {counted(len(cells), 'cell')}, but the table has "
                f"{counted(least, 'column')}: {_shown(cells)}. {remedy}, or correct the line."
            )


def _row_names(columns: list[Cells]) -> Cells | None:
    """The column that R or pandas added, if there is one."""
    first, last = columns[0], columns[-1]
    if first.name.casefold() in _ROW_NAMES:
        head = [cell.strip() for cell in first.head(100)]
        words = usual_kind(head) == "word" and len(set(head)) > len(head) / 2
        if words or all(map(str.isdigit, head)) or _counts_rows(first):
            return first
    return last if not last.name and _counts_rows(last) else None


def _counts_rows(column: Cells) -> bool:
    head = [cell.strip().removesuffix(".0") for cell in column.head(100)]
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
    more = f", and {len(rows) - 1:,} more" * (len(rows) > 1)
    return [f"Skipped {where}: line {line}, {_shown(cells)}{more}."]


def _shown(cells: list[str]) -> str:
    return quoted(" ".join(" ".join(cells[:50]).split()))
