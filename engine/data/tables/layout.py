"""Finding the table among a file's rows: titles, header, units, row names, totals and footnotes."""

import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, pairwise
from statistics import median_low

from engine.data.tables.dates import is_date
from engine.data.tables.grid import Cells, Grid, Row, gather
from engine.data.tables.limits import check_size
from engine.data.tables.missing import DASHES, GAPS
from engine.data.tables.numbers import is_money, shape_of
from engine.data.tables.text import counted, fold, quoted
from engine.errors import InputError

_RULE = re.compile(r"[-=:+ ]*[-=]{3}[-=:+ ]*|```\w*")  # as Markdown and databases draw them
_TOTAL = re.compile(r"(grand )?(totals?|sum|average|mean):?")
_ROW_NAMES = ("", "unnamed: 0", "rownames", "row.names")


def arrange(rows: Iterable[Row], reading: dict[str, str], known: Sequence[str] = ()) -> Grid:
    """The table in these rows. A row of `known` names is a header, whatever it looks like."""
    rows = (row for row in rows if "".join(row[1]).strip())
    head = list(islice(rows, 100))
    head = [row for row in head if not all(map(_RULE.fullmatch, _filled(row[1])))]
    if not head:
        raise InputError("The file is empty. Save the table again.")
    body = _Body([cells for _, cells in head])
    header, above, head = _split_head(head, body, {fold(name) for name in known})
    names = _names(header[1] if header else [], body)
    below: list[Row] = []
    kept = _data_rows(chain(head, rows), body, header, names, below)
    texts, lines = gather(kept, len(names))
    columns = [Cells(name, text, lines) for name, text in zip(names, texts, strict=True)]
    columns = [column for column in columns if column.name or column.text.strip()]
    reading = reading | {"header": f"line {header[0]}" if header else "none"}
    for end, place in ((0, "first"), (-1, "last")):
        if header and len(columns) > 1 and _holds_row_names(columns[end], or_words=end == 0):
            reading["row names"] = f"the {place} column, not counted"
            del columns[end]
    notes = [*_skipped(above, "above the data"), *_skipped(below, "among or below the data")]
    return Grid(_named(columns), header is not None, reading, tuple(notes))


class _Body:
    """What the data rows are like, judged by the first few."""

    def __init__(self, rows: list[list[str]]) -> None:
        widths = Counter(map(len, rows[1:] or rows))
        self.width = max(widths, key=lambda width: (widths[width] * min(width, 2), width))
        check_size(columns=self.width)
        rows = [cells for cells in rows[1:] or rows if len(cells) == self.width]
        self.filled = median_low(len(_filled(cells)) for cells in rows[len(rows) // 2 :])
        self.columns = [[cell.strip() for cell in column] for column in zip(*rows, strict=True)]
        self.kinds = [_usual_kind(column) for column in self.columns]

    def tally(self, cells: list[str]) -> tuple[int, int]:
        """How many cells are out of place in a column of numbers or dates, and how many fit."""
        pairs = zip(map(_kind, reversed(cells)), reversed(self.kinds), strict=False)
        if len(cells) != self.width - 1 or not any(self.columns[-1]):  # no row names to skip
            pairs = zip(map(_kind, cells), self.kinds, strict=False)
        fits = [kind == usual for kind, usual in pairs if kind and usual not in ("", "word")]
        return fits.count(False), fits.count(True)

    def recurring(self, cells: list[str], least: int) -> int:
        """How many cells are labels that their column holds at least so often."""
        triples = zip(cells, self.columns, self.kinds, strict=False)
        return sum(
            kind == "word" == _kind(cell) and column.count(cell.strip()) >= least
            for cell, column, kind in triples
        )

    def is_remark(self, cells: list[str]) -> bool:
        """Whether a row is too sparse to be the header, or reads as a comment."""
        filled = _filled(cells)
        if filled[0].endswith(":") or filled[0].startswith("#"):
            return len(cells) != self.width or len(filled) <= max(2, self.filled / 2)
        alone = len(filled) == 1 and self.filled > 1 and (self.width > 2 or cells[0].strip() != "")
        return alone or len(filled) < self.filled / 2 or len(cells) < self.width / 2 + 0.5

    def is_header(self, cells: list[str], least: int) -> bool:
        strange, fitting = self.tally(cells)
        if not fitting:
            return strange > 0 or self.recurring(cells, least) < self.kinds.count("word") / 2
        # Columns may be named 0, 1, 2 or 2019, 2020, 2021.
        numbers = {i: int(c) for i, c in enumerate(cells) if re.fullmatch(r"\d{1,9}", c.strip())}
        steps = {b - a for a, b in pairwise(numbers.values())}
        if len(numbers) < fitting or len(steps) != 1 or (fitting < 3 and steps != {1}):
            return strange >= fitting and not self.recurring(cells, least)
        unlike = sum(self._is_unlike(i, number) for i, number in numbers.items())
        return min(steps) > 0 and (strange > 0 or unlike > fitting / 2)

    def _is_unlike(self, index: int, number: int) -> bool:
        """Whether a whole number is far from what its column holds."""
        known = [cell for cell in self.columns[min(index, self.width - 1)] if _kind(cell)]
        whole = [int(cell) for cell in known if re.fullmatch(r"-?\d{1,18}", cell)]
        if len(whole) <= len(known) / 5:
            return True
        spread = max(whole) - min(whole)
        return len(known) > 2 and not min(whole) - spread - 1 <= number <= max(whole) + spread + 1


def _split_head(
    head: list[Row], body: _Body, known: set[str]
) -> tuple[Row | None, list[Row], list[Row]]:
    """The header, the other rows above the data, and the data."""
    start = next((i for i, (_, cells) in enumerate(head) if not body.is_remark(cells)), 0)
    cells = head[start][1]
    if not (
        len(known & set(map(fold, cells))) > len(cells) / 2
        or body.is_header(cells, 1 + (start > 0))
    ):
        while (
            start and len(cells := head[start - 1][1]) == body.width and not _is_title(cells, body)
        ):
            start -= 1  # a row of data with many gaps
        return None, head[:start], head[start:]
    end = start + 1
    while end < min(start + 3, len(head) - 1) and _is_subheading(head[end][1], body):
        end += 1
    header = max(head[start:end], key=lambda row: len(set(_filled(row[1]))))
    return header, [row for row in head[:end] if row is not header], head[end:]


def _is_title(cells: list[str], body: _Body) -> bool:
    strange, fitting = body.tally(cells)
    return strange > 0 or not (fitting or body.recurring(cells, 2)) or cells[0].endswith(":")


def _is_subheading(cells: list[str], body: _Body) -> bool:
    """Whether a row under a header holds units or more names."""
    strange, fitting = body.tally(cells)
    words = sum(_kind(cell) == "word" for cell in cells)
    lone = strange == 1 and words > 1 and not any(cell.strip()[:1] in ("(", "[") for cell in cells)
    unitless = set(_filled(cells)) <= DASHES
    return unitless or (strange > 0 and not (fitting or lone or body.recurring(cells, 2)))


def _names(header: list[str], body: _Body) -> list[str]:
    names = [" ".join(cell.split()) for cell in header]
    if names and re.fullmatch(r"# ?\w.*", names[0]) and not names[0].startswith("# of"):
        names[0] = names[0].lstrip("# ")  # as numpy.savetxt writes a header
    if names[:1] == ["#"] and len(names) == body.width + 1:
        del names[0]
    if names and len(names) == body.width - 1 and _could_name_rows(body.columns[0], body):
        names.insert(0, "")  # R leaves the heading off its row names
    if header and any(map(any, body.columns[len(names) :])):
        return names  # the first row that is too long will be reported
    return names + [""] * (body.width - len(names))


def _could_name_rows(first: list[str], body: _Body) -> bool:
    unique = len(set(first)) == len(first) and any(body.columns[-1])
    return unique and (body.kinds[0] == "word" or all(map(str.isdigit, first)))


def _data_rows(
    rows: Iterator[Row], body: _Body, header: Row | None, names: list[str], skipped: list[Row]
) -> Iterator[Row]:
    """The rows, all of one width. Comments, repeated headers and footers go to `skipped`."""
    width, heading = len(names), header[1] if header else None
    least = max((i + 1 for i, name in enumerate(names) if name), default=0)
    least = max(least, *(i + 1 for i, column in enumerate(body.columns) if any(column)), 1)
    last: deque[Row] = deque()
    for row in rows:
        comment = len(row[1]) != width and row[1][0].startswith(("#", "```"))
        if comment or (row[1] == heading and body.tally(row[1])[0]):
            skipped.append(row)
        else:
            last.append(row)
            if len(last) > 10:
                row = last.popleft()
                yield row if len(row[1]) == width else _fitted(row, least, width)
    while len(last) > 1 and _is_footer(last[-1], last[-2], body):
        skipped.append(last.pop())
    yield from (_fitted(row, least, width) for row in last)


def _fitted(row: Row, least: int, width: int) -> Row:
    """The row at the table's width, if they differ only in trailing separators."""
    line, cells = row
    if len(cells) >= min(least, width) and not _filled(cells[width:]):
        return line, (cells + [""] * width)[:width]
    remedy = (
        "Mark each missing value with ?"
        if len(cells) < width
        else "Quote cells that hold the separator"
    )
    raise InputError(
        f"Line {line} has {counted(len(cells), 'cell')}, but the table has "
        f"{counted(min(least, width), 'column')}: {_shown(cells)}. {remedy}, or correct the line."
    )


def _is_footer(row: Row, before: Row, body: _Body) -> bool:
    (line, cells), filled = row, _filled(row[1])
    if _kind(filled[0]) != "word" or body.recurring(cells, 2) or body.width == 1:
        return False
    if _TOTAL.fullmatch(fold(filled[0])):
        return True
    apart = line > before[0] + 1 or len(cells) < body.width or body.tally(cells)[0] > 0
    return len(filled) == 1 and (apart or ": " in filled[0])


def _holds_row_names(column: Cells, or_words: bool) -> bool:
    if column.name.casefold() not in _ROW_NAMES:
        return False
    head = [cell.strip().removesuffix(".0") for cell in column.head(100)]
    if not or_words:
        return head == [str(number) for number in range(1, len(head) + 1)]
    distinct = len(set(head))
    return distinct > len(head) / 2 and (all(map(str.isdigit, head)) or _usual_kind(head) == "word")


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
        named.append(Cells(name, column.text, column.lines))
    return named


def _skipped(rows: list[Row], where: str) -> list[str]:
    if not rows:
        return []
    line, cells = min(rows)
    more = f", and {len(rows) - 1:,} more" * (len(rows) > 1)
    return [f"Skipped {where}: line {line}, {_shown(cells)}{more}."]


def _shown(cells: list[str]) -> str:
    return quoted(" ".join(" ".join(cells[:50]).split()))


def _filled(cells: list[str]) -> list[str]:
    return list(filter(None, map(str.strip, cells)))


def _kind(cell: str) -> str:
    if shape := shape_of(cell):
        return "number" + ("" if is_money(shape.unit) else shape.unit)
    return "" if fold(cell) in GAPS else "date" if is_date(cell) else "word"


def _usual_kind(column: list[str]) -> str:
    """What most cells hold. The last are asked, since the first may be headings."""
    kinds = Counter(filter(None, map(_kind, _filled(column)[-12:])))
    if not kinds:
        return ""
    kind, count = max(kinds.items(), key=lambda item: (item[0] != "word", item[1]))
    return kind if count >= max(kinds.total() - 1, 1) * 0.75 else "word"
