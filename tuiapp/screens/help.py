"""What a lab shows, and its keys, listed from the real bindings."""

import textwrap
from collections.abc import Iterable
from inspect import cleandoc
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widgets import Static

from tuiapp.controls import controls
from tuiapp.drawing.text import plain
from tuiapp.screens.dialog import Dialog
from tuiapp.session import Session


class Help(Dialog[None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("question_mark,f1,q,enter", "close")]
    AUTO_FOCUS = "VerticalScroll"

    def __init__(self, session: Session, shared: list[tuple[str, str]]) -> None:
        """`shared` lists the keys that every lab has, each with what it does."""
        super().__init__()
        self._session, self._shared = session, shared

    def compose(self) -> ComposeResult:
        viewpoint = self._session.viewpoint
        with VerticalScroll(classes="dialog") as dialog:
            dialog.border_title = self._session.experiment.lab.name.capitalize()
            dialog.border_subtitle = "↑↓ scroll · esc close"
            if viewpoint.run and viewpoint.run.notes:
                yield from _section("Notes on this run", map(plain, viewpoint.run.notes))
            paragraphs = cleandoc(viewpoint.view.about).split("\n\n")
            about = [" ".join(each.split()) for each in paragraphs]
            yield Static(Content(about[0]))
            yield from _section("Keys in this lab (lower case steps down)", _listed(self._own()))
            yield from _section("Keys in every lab", _listed(self._shared))
            yield from _section("Reading the screen", ["\n\n".join(about[1:])] if about[1:] else [])

    def _own(self) -> list[tuple[str, str]]:
        keys = [(each.keys, each.help) for each in controls(self._session)]
        pages = [page.name.capitalize() for page in self._session.viewpoint.pages]
        return [*keys, (f"1-{len(pages)}", f"Pages: {', '.join(pages)}")] if pages[1:] else keys


def _listed(keys: Iterable[tuple[str, str]]) -> list[Content]:
    def hanging(text: str) -> str:
        return ("\n" + " " * 11).join(textwrap.wrap(text, 63))

    return [Content.assemble((key.ljust(11), "bold $accent"), hanging(does)) for key, does in keys]


def _section(heading: str, lines: Iterable[Content | str]) -> ComposeResult:
    if contents := [Content(line) if isinstance(line, str) else line for line in lines]:
        yield Static(heading, classes="heading")
        yield Static(Content("\n").join(contents))
