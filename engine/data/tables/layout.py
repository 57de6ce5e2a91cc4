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
_TOTAL = re.compile(r"(grand )?(totals?|totale|sum|summe|somme|gesamt|average|mean):?")
_ROW_COUNT = re.compile(r"[(\[]?\d+ rows?\b.*")
_ROW_NAMES = re.compile(r"|unnamed: 0(\.\d)?|row\.?names")
_SENTENCE = re.compile(r"[A-Z][a-z]+( [a-z]+)+[.:]?")
_PROSE = {"of", "the", "for", "my", "our", "and", "with", "by"}
_MOST_FOOTERS = 10


def arrange(rows: Iterable[Row], reading: dict[str, str], known: Sequence[str] | None) -> Grid:
    """The table in these rows. `known` is the header to expect, if that is known; it may be ()."""
    rows = (row for row in rows if any(map(str.strip, row[1])))
    head = list(islice(rows, 100))
    head[:5] = [row for row in head[:5] if not all(map(_RULE.fullmatch, filled(row[1])))]
    if not head:
        raise InputError("The file is empty. Save the table again.")
    body = Body([cells for _, cells in head])
    spaced = "spaces" in reading.get("separator", "")
    header, start = _find_header(_as_meant(head, body, spaced), body, known)
    line, heading = header or (0, [])
    above = [row for row in head[:start] if row[0] != line]
    below: list[Row] = []
    columns = _columns(_data_rows(chain(head[start:], rows), body, heading, below), body, heading)
    notes = [*_skipped(above, "above the data"), *_skipped(below, "among or below the data")]
    reading = reading | {"header": f"line {line}" if header else "none"}
    while header and len(columns) > 1 and (row_names := _row_names(columns)):
        columns.remove(row_names)
        reading["row names"] = "left out"
        if not _counts_rows(row_names):
            notes.append("Left out the row names. To use them, give their column a heading.")
    return Grid(_named(columns), header is not None, reading, tuple(dict.fromkeys(notes)))


def _columns(rows: Iterator[Row], body: Body, header: list[str]) -> list[Cells]:
    """The columns that have a name or a value."""
    names = _names(header, body) if header else [""] * body.width
    used = (i for i, name in enumerate(names) if name or any(map(any, body.columns[i : i + 1])))
    texts, lines = gather(_at_width(rows, len(names), max(used, default=0) + 1), len(names))
    pairs = zip(names, texts, strict=True)
    return [Cells(name, text, lines) for name, text in pairs if name or text.strip()]


def _as_meant(head: list[Row], body: Body, spaced: bool) -> list[Row]:
    """The rows above the data may not be split as the data is: comments, or any between spaces."""
    meant = head.copy()
    for index, ((line, cells), (next_line, _)) in enumerate(pairwise(head[:40])):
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
    return ["#" * text.startswith("#") + words[0], *words[1:]] if words and fits(words) else cells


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
    resumed: list[Row] = []  # the first few rows that follow an empty line
    for row in rows:
        line, cells = row
        comment = cells[0].startswith(("#", "```")) and _is_commented_out(cells, body)
        if comment or (cells == header and not body.is_data(header)):
            skipped.append(row)
            continue
        if last and line > last[-1][0] + 1 and len(resumed) < 20:
            resumed.append(row)
        last.append(row)
        if len(last) > _MOST_FOOTERS:
            yield last.popleft()
    while len(last) > 1 and _is_footer(last[-1], last[-2], body):
        skipped.append(last.pop())
    for line, cells in resumed:
        if line < last[-1][0] and body.is_heading(cells) and body.tally(cells)[0] > 1:
            raise InputError(
                f"Line {line} seems to begin a second table: {_shown(cells)}. "
                "Save each table as a file of its own, or remove the line."
            )
    yield from last


def _is_commented_out(cells: list[str], body: Body) -> bool:
    """A label may begin with #, and so may a spreadsheet's error, but no number does."""
    numbers = body.kinds[0] not in ("", "word")
    return len(cells) != body.width or (numbers and not re.match("#[#A-Z¡]", cells[0]))


def _is_footer(row: Row, before: Row, body: Body) -> bool:
    (line, cells), (first, *others) = row, filled(row[1])
    if _ROW_COUNT.fullmatch(" ".join(cells)) and body.tally(cells)[0]:
        return True
    if kind_of(first) in ("", "number", "date") or body.recurring(cells) or body.width == 1:
        return False
    if _TOTAL.fullmatch(fold(first)):
        return "word" not in map(kind_of, others)
    apart = line > before[0] + 1 and body.filled > 1
    wordy = body.tally(cells)[0] > 0 and " " in first
    signs = apart + wordy + (len(cells) < body.width) + (": " in first)
    return signs > bool(others)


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
    if _ROW_NAMES.fullmatch(first.name.casefold()):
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
