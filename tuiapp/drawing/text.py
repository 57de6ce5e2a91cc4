"""Lines of styled text, measured in terminal cells. Text is never parsed for markup."""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import zip_longest
from typing import Any, TypeAlias

from rich.cells import cell_len, chop_cells, set_cell_size

# A short aside in brackets stays whole, and so does a marker with its label.
_WORDS = re.compile(r"^[^aAI\s.,;:(] \S+ *$|(?:\([^()]{1,18}\)|\S)+ *| +")
_LONGEST_PLAIN = len("0.00001")


@dataclass(frozen=True, slots=True)
class Span:
    text: str
    ink: str = ""  # words from inks.py, or colours: "train bold", "#ffffff on #000000"
    action: str = ""  # what a click on it does, as Textual writes actions


Line: TypeAlias = str | Span | Sequence["Line"]


class Drawn(list[Span]):
    """A line that knows what it is part of, so that a web page can draw that whole thing afresh."""

    def __init__(self, line: Line, source: object, place: int = 0) -> None:
        super().__init__(spans(line))
        self.source, self.place = source, place


@dataclass(frozen=True, eq=False)
class Paragraph:
    line: Line  # before it was wrapped


class Lazy(Sequence[Line]):
    """Lines that are drawn only when looked at, so that a long table costs no more than a short."""

    def __init__(self, count: int, draw: Callable[[int], Line]) -> None:
        self._rows, self._draw = range(count), draw

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, index: Any) -> Any:
        rows = self._rows[index]
        return [*map(self._draw, rows)] if isinstance(rows, range) else self._draw(rows)


def spans(line: Line) -> list[Span]:
    """The line flattened, with any control character made harmless."""
    flat: list[Span] = []
    for part in (line,) if isinstance(line, (str, Span)) else line:
        span = Span(part) if isinstance(part, str) else part
        if not isinstance(span, Span):
            flat += spans(span)
        elif not span.text.isprintable():
            flat.append(Span("".join(c if c.isprintable() else " " for c in span.text), span.ink))
        elif span.text:
            flat.append(span)
    return flat


def plain(line: Line) -> str:
    return "".join(span.text for span in spans(line))


def measure(line: Line) -> int:
    return _cells(spans(line))


def _cells(parts: list[Span]) -> int:
    return cell_len("".join([span.text for span in parts]))


def inked(line: Line, ink: str) -> list[Span]:
    """The line with `ink` laid over its own."""
    return restyled(line, [Span(s.text, f"{s.ink} {ink}", s.action) for s in spans(line)])


def restyled(old: Line, new: Line) -> list[Span]:
    """The new line, as part of whatever the old one was part of."""
    return Drawn(new, old.source, old.place) if isinstance(old, Drawn) else spans(new)


def clickable(line: Line, action: str) -> list[Span]:
    return [Span(span.text, span.ink, action) for span in spans(line)]


def crop(line: Line, width: int) -> list[Span]:
    """At most `width` cells of the line, ending in … if any was lost."""
    parts = spans(line)
    if _cells(parts) <= width:
        return parts
    kept: list[Span] = []
    room = width - 1
    for span in parts:
        if (size := cell_len(span.text)) > room:
            return (
                [*kept, Span(set_cell_size(span.text, room) + "…", span.ink)] if width > 0 else []
            )
        kept.append(span)
        room -= size
    return kept


def fit(line: Line, width: int, align: str = "<") -> list[Span]:
    """Exactly `width` cells: cropped, or padded to align left (<), centre (^) or right (>)."""
    parts = crop(line, width)
    spare = width - _cells(parts)
    if spare <= 0:
        return parts
    left = {"<": 0, "^": spare // 2, ">": spare}[align]
    return [*spans(" " * left), *parts, *spans(" " * (spare - left))]


def apart(left: Line, right: Line, width: int) -> list[Span]:
    """One line with `right` at its right edge; `left` gives way."""
    right = crop(right, width)
    return [*fit(left, width - measure(right)), *right]


def joined(parts: Iterable[Line], between: Line = "  ") -> list[Span]:
    """The parts that are not empty, with `between` them."""
    filled = [part for part in map(spans, parts) if part]
    return spans([[between, part] if i else part for i, part in enumerate(filled)])


def wrap(line: Line, width: int, indent: int = 0, whole: bool = False) -> list[list[Span]]:
    """Break at spaces, or only between `whole` spans, into lines of at most `width` cells.

    Later lines are indented.
    """
    lines: list[list[Span]] = [[]]
    used = 0
    for word in _words(line, max(width - indent, 2), whole):
        if used + cell_len(plain(word).rstrip()) > width and plain(word).strip():
            lines.append(spans(" " * indent))
            used = indent
        for span in word:
            size = min(cell_len(span.text), width - used)
            lines[-1].append(Span(set_cell_size(span.text, size), span.ink))
            used += size
    return lines


def _words(line: Line, longest: int, whole: bool) -> list[list[Span]]:
    """Each with the spaces after it. A word can change ink, as a figure and its full stop do."""
    words: list[list[Span]] = []
    for span in spans(line):
        for text in [span.text] if whole else _WORDS.findall(span.text):
            for piece in (
                [text] if cell_len(text.rstrip()) <= longest else chop_cells(text, longest)
            ):
                before = plain(words[-1]) if words else " "
                if before.endswith(" ") or cell_len(before + piece.rstrip()) > longest:
                    words.append([])
                words[-1].append(Span(piece, span.ink))
    return words


def paragraphs(parts: Iterable[Line], width: int, indent: int = 0) -> list[list[Span]]:
    """Each part wrapped on lines of its own; an empty part is a blank line."""
    whole = map(Paragraph, parts)
    return [Drawn(line, each) for each in whole for line in wrap(each.line, width, indent)]


def beside(blocks: Sequence[Sequence[Line]], gap: int = 1) -> list[list[Span]]:
    """Blocks of lines side by side, each as wide as its widest line."""
    widths = [max(map(measure, block), default=0) for block in blocks]
    return [
        joined((fit(line, width) for line, width in zip(row, widths, strict=True)), " " * gap)
        for row in zip_longest(*blocks, fillvalue="")
    ]


def number(value: float | None, digits: int = 3) -> str:
    """A number to about `digits` figures, in plain notation where that is short."""
    if value is None or not math.isfinite(value):
        return "n/a"
    if 10**digits <= abs(value) < 1e7:
        return f"{value:,.0f}" if abs(value) >= 10_000 else f"{value:.0f}"
    rounded = f"{value + 0:.{digits}g}"
    if len(f"{abs(Decimal(rounded)):f}") <= _LONGEST_PLAIN:
        return f"{Decimal(rounded):f}"
    return re.sub(r"e\+?(-?)0*", r"e\1", rounded)


def share(value: float) -> str:
    """A value from 0 to 1 in three cells, as the lecture prints them: .89, .04, 1.0."""
    return "1.0" if value >= 0.995 else f"{abs(value):.2f}"[1:]
