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

from tuiapp.chrome import both_cases
from tuiapp.drawing.text import plain
from tuiapp.screens.dialog import Dialog
from tuiapp.session import Session


class Help(Dialog[None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("question_mark,f1,q,enter", "close")]
    AUTO_FOCUS = "VerticalScroll"

    def __init__(self, session: Session, bindings: Iterable[Binding]) -> None:
        super().__init__()
        self._session = session
        self._shared = [(b.key_display or b.key, b.description) for b in bindings if b.description]

    def compose(self) -> ComposeResult:
        session = self._session
        with VerticalScroll(classes="dialog") as dialog:
            dialog.border_title = session.lab.name.capitalize()
            dialog.border_subtitle = "↑↓ scroll · esc close"
            if session.run and session.run.notes:
                yield from _section("Notes on this run", map(plain, session.run.notes))
            about = [" ".join(part.split()) for part in cleandoc(session.view.about).split("\n\n")]
            yield Static(Content(about[0]))
            yield from _section("Keys in this lab (lower case steps down)", _listed(self._own()))
            yield from _section("Keys in every lab", _listed(self._shared))
            yield from _section("Reading the screen", ["\n\n".join(about[1:])] if about[1:] else [])

    def _own(self) -> list[tuple[str, str]]:
        session = self._session
        pages = ", ".join(page.name for page in session.pages)
        return [
            *((both_cases(knob.key), knob.help) for knob in session.keyed_knobs().values()),
            *((both_cases(c.key), c.help) for c in session.view.cursors if c.key),
            *((action.key, action.help) for action in session.view.actions),
            *([(f"1-{len(session.pages)}", f"Pages: {pages}")] if session.pages[1:] else []),
        ]


def _listed(keys: Iterable[tuple[str, str]]) -> list[Content]:
    def hanging(text: str) -> str:
        return ("\n" + " " * 11).join(textwrap.wrap(text, 63))

    return [Content.assemble((key.ljust(11), "bold $accent"), hanging(does)) for key, does in keys]


def _section(heading: str, lines: Iterable[Content | str]) -> ComposeResult:
    if contents := [Content(line) if isinstance(line, str) else line for line in lines]:
        yield Static(heading, classes="heading")
        yield Static(Content("\n").join(contents))
