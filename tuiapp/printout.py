"""A finished run as a plain document: every pane of every page, one below another."""

from typing import Any

from engine.labs.common.lab import Snapshot
from tuiapp.drawing.ascii import plain_symbols
from tuiapp.drawing.inks import Look
from tuiapp.drawing.text import Line, Span, crop, inked, joined, paragraphs, plain, wrap
from tuiapp.views import find_view
from tuiapp.views.common.view import Picture

_LONGEST_PANE = 200


def printout(lab: str, run: Snapshot, look: Look, width: int = 80) -> list[Line]:
    view = find_view(lab)
    scene = view.result_scene(run, look, width, height=18)
    pages = [p for p in view.pages_of(run) if p.name == getattr(run.settings, "view", p.name)]
    lines: list[Line] = []
    shown: set[Any] = set()
    for page in pages:
        if (sentence := page.sentence or view.sentence) not in shown:
            lines += [*wrap(sentence(scene), width), ""]
        if page is pages[0]:
            knobs = (
                f"{k.flag} {k.write(value)}"
                for name, k in run.settings.knobs().items()
                if k.key and (value := getattr(run.settings, name)) is not None
            )
            about = [[f"{lab.capitalize()}: ", view.title(run)], ", ".join(knobs)]
            lines += [
                *paragraphs(
                    [*filter(None, about), *(f"Note: {note}" for note in run.notes)], width, 2
                ),
                "",
            ]
        for draw in (pane.draw for row in page.rows for pane in row.panes):
            if draw not in shown:
                lines += _section(draw(scene), width)
            shown |= {draw, sentence}
    return lines[:-1]


def as_text(lab: str, run: Snapshot, width: int = 80) -> str:
    lines = printout(lab, run, Look(ascii=True, colour=False), width)
    return "\n".join(plain_symbols(plain(line)).rstrip() for line in lines)


def _section(picture: Picture, width: int) -> list[Line]:
    lines = [*picture.header, *picture.lines[:_LONGEST_PANE]]
    while lines and not plain(lines[-1]).strip():
        lines.pop()
    if (more := len(picture.lines) - _LONGEST_PANE) > 0:
        lines.append(Span(f"... and {more:,} more lines; --json has the numbers.", "faint"))
    heading = wrap(joined([inked(picture.title, "bold"), picture.legend], "   "), width)
    return [*heading, Span("─" * width, "ghost"), *(crop(line, width) for line in lines), ""]
