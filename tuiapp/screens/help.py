"""Help in three tabs: the words on the screen, the keys, and how to read the lab."""

import textwrap
from collections.abc import Iterable
from inspect import cleandoc
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalGroup, VerticalScroll
from textual.content import Content
from textual.widgets import Static, Tab, Tabs

from tuiapp.controls import controls
from tuiapp.drawing.text import plain
from tuiapp.glossary import glossary
from tuiapp.screens.dialog import Dialog
from tuiapp.session import Session

Sections = dict[str, list[Content]]  # paragraphs, by heading


class Help(Dialog[None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("question_mark,f1,q,enter", "close"),
        Binding("right,tab", "turn(True)", priority=True),
        Binding("left,shift+tab", "turn(False)", priority=True),
    ]
    AUTO_FOCUS = "VerticalScroll"

    def __init__(self, session: Session, shared: list[tuple[str, str]], screen_text: str) -> None:
        """`shared` lists the keys that every lab has, each with what it does."""
        super().__init__()
        self._lab = session.experiment.lab.name.capitalize()
        self._pages = {
            "Words": _words(session, screen_text),
            "Keys": _keys(session, shared),
            "This lab": _about(session),
        }

    def compose(self) -> ComposeResult:
        with VerticalGroup(classes="dialog") as dialog:
            dialog.border_title = f"Help for {self._lab}"
            dialog.border_subtitle = "←→ words, keys, this lab · ↑↓ scroll · esc close"
            tabs = Tabs(*map(Tab, self._pages))
            tabs.can_focus = False
            yield tabs
            yield VerticalScroll(Static(id="text"))

    def action_turn(self, onward: bool) -> None:
        tabs = self.query_one(Tabs)
        if onward:
            tabs.action_next_tab()
        else:
            tabs.action_previous_tab()

    def on_tabs_tab_activated(self, event: Tabs.TabActivated) -> None:
        sections = [
            Content("\n").join([Content.styled(heading, "bold underline"), *paragraphs])
            for heading, paragraphs in self._pages[event.tab.label_text].items()
            if paragraphs
        ]
        self.query_one("#text", Static).update(Content("\n\n").join(sections))
        self.query_one(VerticalScroll).scroll_home(animate=False)


def _words(session: Session, screen_text: str) -> Sections:
    run = session.viewpoint.run
    here = [term for term in glossary() if term.is_in(screen_text)]
    others = [term for term in glossary() if term not in here]
    return {
        "Notes on this run": [Content(plain(note)) for note in run.notes] if run else [],
        "Words on this screen": _listed(((term.name, term.meaning) for term in here), 19),
        "Other words": _listed(((term.name, term.meaning) for term in others), 19),
    }


def _keys(session: Session, shared: list[tuple[str, str]]) -> Sections:
    own = [(each.shown_keys, each.help) for each in controls(session)]
    if len(pages := session.viewpoint.pages) > 1:
        own.append((f"1-{len(pages)}", f"Pages: {', '.join(page.tab for page in pages)}"))
    return {
        "Keys in this lab (lower case steps down)": _listed(own, 11),
        "Keys in every lab": _listed(shared, 11),
    }


def _about(session: Session) -> Sections:
    paragraphs = cleandoc(session.viewpoint.view.about).split("\n\n")
    first, *rest = (" ".join(each.split()) for each in paragraphs)
    return {
        "What it shows": [Content(first)],
        "Reading the screen": [Content("\n\n".join(rest))] if rest else [],
    }


def _listed(entries: Iterable[tuple[str, str]], indent: int) -> list[Content]:
    def hanging(text: str) -> str:
        return ("\n" + " " * indent).join(textwrap.wrap(text, 74 - indent))

    return [
        Content.assemble((name.ljust(indent), "bold $accent"), hanging(text))
        for name, text in entries
    ]
