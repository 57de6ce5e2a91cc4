"""A finished run as a document: every pane of every page, one below another."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from engine.labs.common.knob import Settings
from engine.labs.common.lab import Snapshot
from tuiapp.drawing.ascii import plain_symbols
from tuiapp.drawing.inks import Look
from tuiapp.drawing.text import Line, Span, crop, joined, plain, wrap
from tuiapp.views import find_view
from tuiapp.views.common.view import Page, Picture

_LONGEST_PANE = 200


@dataclass(frozen=True)
class Section:
    """One page, without what an earlier page has said or shown."""

    name: str
    sentence: Line
    pictures: list[Picture]


def sections(
    lab: str, run: Snapshot, look: Look, width: int, pages: Sequence[Page[Any]]
) -> Iterator[Section]:
    view = find_view(lab)
    scene = view.result_scene(run, look, width, height=18)
    shown: set[Any] = set()
    for page in pages:
        sentence = page.sentence or view.sentence
        draws = dict.fromkeys(pane.draw for row in page.rows for pane in row.panes)
        pictures = [_whole(draw(scene)) for draw in draws if draw not in shown]
        yield Section(page.name, "" if sentence in shown else sentence(scene), pictures)
        shown |= {sentence, *draws}


def pages_to_print(lab: str, run: Snapshot, name: str = "") -> list[Page[Any]]:
    """The page of this name, or all that the run has computed."""
    view = find_view(lab)
    wanted = getattr(run.settings, view.page_setting) if view.page_setting else name
    return [page for page in view.pages_of(run) if wanted in ("", page.name)]


def about_run(lab: str, run: Snapshot) -> list[Line]:
    title: Line = [f"{lab.capitalize()}: ", find_view(lab).title(run)]
    remarks = [run.lambda_meaning, *(f"Note: {note}" for note in run.notes)]
    return [joined([title, _knobs(run.settings)], " · "), *filter(None, remarks)]


def as_text(lab: str, run: Snapshot, width: int = 80) -> str:
    lines: list[Line] = []
    look, about = Look(ascii=True, colours=0), about_run(lab, run)
    for section in sections(lab, run, look, width, pages_to_print(lab, run)):
        for paragraph in filter(None, map(plain, [section.sentence, *about])):
            lines += [*wrap(paragraph, width), ""]
        for picture in section.pictures:
            lines += [*wrap(joined([picture.title, picture.legend], "   "), width), "-" * width]
            lines += [*(crop(line, width) for line in picture.lines), ""]
        about = []
    return "\n".join(plain_symbols(plain(line)).rstrip() for line in lines[:-1])


def _knobs(settings: Settings) -> str:
    """Those that have keys, and any other that has left a default of its own."""
    shown = []
    for name, knob in settings.knobs().items():
        value, default = getattr(settings, name), getattr(type(settings), name)
        if value is not None and (knob.key or (name != "data" and default not in (None, value))):
            shown.append(f"{knob.flag} {knob.write(value)}")
    return ", ".join(shown)


def _whole(picture: Picture) -> Picture:
    """The picture with its header among its lines, and nothing left to scroll."""
    lines = [*picture.header, *picture.lines[:_LONGEST_PANE]]
    while lines and not plain(lines[-1]).strip():
        lines.pop()
    if (more := len(picture.lines) - _LONGEST_PANE) > 0:
        lines.append(Span(f"... and {more:,} more lines; --json has the numbers.", "faint"))
    return replace(picture, header=(), lines=lines)
