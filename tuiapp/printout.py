"""A finished run as a document: every pane of every page, one below another."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from engine.labs.common.knob import Settings
from engine.labs.common.lab import Snapshot
from tuiapp.drawing.ascii import plain_symbols
from tuiapp.drawing.inks import Look
from tuiapp.drawing.text import Line, Span, crop, joined, plain, wrap
from tuiapp.views import find_view
from tuiapp.views.common.view import Picture

_LONGEST_PANE = 200


def printout(
    lab: str, run: Snapshot, look: Look, width: int, page: str = ""
) -> Iterator[str | Picture]:
    """Paragraphs and pictures, each once. The lab's sentence comes first."""
    view = find_view(lab)
    scene = view.result_scene(run, look, width, height=18)
    wanted = getattr(run.settings, view.page_setting) if view.page_setting else page
    shown: set[Any] = set()
    for each in (p for p in view.pages_of(run) if wanted in ("", p.name)):
        if (sentence := each.sentence or view.sentence) not in shown:
            yield plain(sentence(scene))
        if not shown:
            yield plain(
                joined([[f"{lab.capitalize()}: ", view.title(run)], _knobs(run.settings)], " · ")
            )
            if run.lambda_meaning:
                yield run.lambda_meaning
            yield from (plain(f"Note: {note}") for note in run.notes)
        for draw in (pane.draw for row in each.rows for pane in row.panes):
            if draw not in shown:
                yield _whole(draw(scene), width)
            shown |= {draw, sentence}


def as_text(lab: str, run: Snapshot, width: int = 80) -> str:
    lines: list[Line] = []
    for part in printout(lab, run, Look(ascii=True, colours=0), width):
        if isinstance(part, str):
            lines += [*wrap(part, width), ""]
        else:
            lines += [
                *wrap(joined([part.title, part.legend], "   "), width),
                "-" * width,
                *part.lines,
                "",
            ]
    return "\n".join(plain_symbols(plain(line)).rstrip() for line in lines[:-1])


def _knobs(settings: Settings) -> str:
    """Those that have keys, and any other that has left a default of its own."""
    shown = []
    for name, knob in settings.knobs().items():
        value, default = getattr(settings, name), getattr(type(settings), name)
        if value is not None and (knob.key or (name != "data" and default not in (None, value))):
            shown.append(f"{knob.flag} {knob.write(value)}")
    return ", ".join(shown)


def _whole(picture: Picture, width: int) -> Picture:
    """The picture with its header among its lines, and nothing left to scroll."""
    lines = [*picture.header, *picture.lines[:_LONGEST_PANE]]
    while lines and not plain(lines[-1]).strip():
        lines.pop()
    if (more := len(picture.lines) - _LONGEST_PANE) > 0:
        lines.append(Span(f"... and {more:,} more lines; --json has the numbers.", "faint"))
    return replace(picture, header=(), lines=[crop(line, width) for line in lines])
