"""Exporting what is on screen."""

from pathlib import Path

from engine.errors import InputError
from tuiapp.drawing.svg import svg
from tuiapp.keeping import formats
from tuiapp.keeping.files import write_new
from tuiapp.layout import lay_out
from tuiapp.session import Session

EXPORTS = {
    "svg": "The screen, as a picture",
    "html": "Every pane of this run, as one page",
    "json": "All the numbers, as --json prints them",
    "csv": "The run's main table, for a spreadsheet",
}


def export(session: Session, kind: str) -> Path:
    """Write a new file in the working folder."""
    return write_new(f"overfit-{session.lab.name}", kind, _content(session, kind))


def _content(session: Session, kind: str) -> str:
    lab, run = session.lab.name, session.run
    if kind == "svg":
        return svg(lay_out(session)[0], session.look.theme)
    if run is None or session.busy:
        raise InputError("The run has not finished. Export it when it has.")
    if kind == "html":
        return formats.as_html(lab, session.accepted, run)
    return formats.as_csv(run) if kind == "csv" else formats.as_json(lab, run) + "\n"
