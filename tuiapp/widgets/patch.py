"""The escape codes that turn one screenful of lines into the next.

Textual resends a changed line from its left edge, with both colours before every span. That is
several times what a shared link can spare, so the frames of an animation are sent this way.
"""

from functools import lru_cache
from itertools import accumulate, zip_longest
from typing import NamedTuple

from rich.cells import cell_len
from rich.color import ColorSystem

from tuiapp.drawing.inks import Look, style
from tuiapp.drawing.text import Span

_ATTRIBUTES = {"bold": "1", "dim": "2", "italic": "3", "underline": "4", "reverse": "7"}
_DEFAULT = {True: "39", False: "49"}  # the terminal's own foreground and background


class Pen(NamedTuple):
    attributes: str
    colour: str
    background: str


def patch(old: list[list[Span]], new: list[list[Span]], look: Look, system: ColorSystem) -> str:
    sent: list[str] = []
    held: Pen | None = None
    for y, (before, after) in enumerate(zip(old, new, strict=True)):
        if before == after:
            continue
        column = -1  # where the terminal's cursor is
        for x, text, pen in _changes(before, after, look, system):
            if x != column:
                sent.append(f"\x1b[{y + 1};{x + 1}H" if column < 0 else f"\x1b[{x - column}C")
            if held and not pen.colour:  # a blank has no colour to change
                pen = pen._replace(colour=held.colour)
            sent += [_take_up(pen, held), text]
            held, column = pen, x + cell_len(text)
    return "".join(sent) + "\x1b[0m" * bool(sent)


def _changes(
    before: list[Span], after: list[Span], look: Look, system: ColorSystem
) -> list[tuple[int, str, Pen]]:
    if all(len(span.text) == cell_len(span.text) for span in before + after):
        pairs = enumerate(zip_longest(_cells(before, look, system), _cells(after, look, system)))
        return [(x, cell[0], cell[1]) for x, (was, cell) in pairs if cell and cell != was]
    # Characters and cells are not one to one here, so the whole line goes.
    starts = accumulate((cell_len(span.text) for span in after), initial=0)
    return [(x, s.text, _pens(s.ink, look, system)[0]) for x, s in zip(starts, after, strict=False)]


def _cells(line: list[Span], look: Look, system: ColorSystem) -> list[tuple[str, Pen]]:
    cells = []
    for span in line:
        pens = _pens(span.ink, look, system)
        cells += [(character, pens[character == " "]) for character in span.text]
    return cells


@lru_cache(maxsize=8192)
def _pens(ink: str, look: Look, system: ColorSystem) -> tuple[Pen, Pen]:
    """The pen for a character in this ink, and the pen for a blank."""
    wanted = style(ink, look)
    attributes = ";".join(code for name, code in _ATTRIBUTES.items() if getattr(wanted, name))
    colour, background = (
        ";".join(each.downgrade(system).get_ansi_codes(foreground))
        if each
        else _DEFAULT[foreground]
        for each, foreground in ((wanted.color, True), (wanted.bgcolor, False))
    )
    pen = Pen(attributes, colour, background)
    return pen, pen if wanted.reverse or wanted.underline else pen._replace(colour="")


def _take_up(pen: Pen, held: Pen | None) -> str:
    if pen == held:
        return ""
    if held is None or pen.attributes != held.attributes:
        return f"\x1b[{';'.join(['0', *filter(None, pen)])}m"
    return f"\x1b[{';'.join(new for new, old in zip(pen, held, strict=True) if new != old)}m"
