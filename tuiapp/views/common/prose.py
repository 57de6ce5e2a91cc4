"""Panes that hold words."""

from collections.abc import Iterable
from typing import Any

from tuiapp.drawing.text import Line, Span, paragraphs, restyled
from tuiapp.views.common.view import Picture, Scene


def inset(lines: Iterable[Line]) -> list[Line]:
    """The lines, a cell away from the pane's border."""
    return [restyled(line, [" ", line]) for line in lines]


def message(scene: Scene[Any], title: Line, text: str) -> Picture:
    """Why a pane has nothing to show, or nothing yet."""
    return Picture(title, inset(paragraphs([Span(text, "faint")], scene.width - 1)))
