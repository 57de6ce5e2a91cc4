"""A lab on screen, without a terminal or a worker."""

from engine.labs import find_lab
from tuiapp.drawing.inks import Look, style
from tuiapp.drawing.text import plain
from tuiapp.layout import lay_out
from tuiapp.session import Session


def opened(lab, **settings):
    """The run has finished, and nothing has played yet."""
    session = Session(lab, find_lab(lab).defaults.changed(settings), Look())
    session.receive(session.lab.finish(session.settings))
    session.busy = False
    return session


def press(session, keys):
    """Press each key, and finish any run that it asks for. Returns the latest run."""
    for key in keys:
        session.press(key)
        if session.settings != session.accepted:
            session.receive(session.lab.finish(session.settings))
    return session.run


def screen(session):
    lines, _ = lay_out(session)
    for ink in {span.ink for line in lines for span in line}:
        style(ink, session.look)  # raises on an unknown ink
    return "\n".join(map(plain, lines))
