"""The lines around the panes: the title above; the sentence, the knobs and the keys below."""

import time
from collections.abc import Iterable, Sequence, Set

from tuiapp.controls import Control
from tuiapp.drawing.text import Line, Span, apart, clickable, crop, joined, measure, wrap
from tuiapp.experiment import Experiment
from tuiapp.session import Session
from tuiapp.viewpoint import Viewpoint


def title_line(session: Session, before: str, cursors: Sequence[str], width: int) -> Line:
    """The lab and its data, then how far the run has got or where the first cursor stands."""
    experiment, viewpoint = session.experiment, session.viewpoint
    names = " · ".join(filter(None, [before, experiment.lab.name.capitalize()]))
    about = viewpoint.view.title(viewpoint.run) if viewpoint.run else ""
    status: Line = ""
    if experiment.run and experiment.busy:
        status = _progress(experiment, experiment.run.progress)
    elif cursors:
        status = _position(viewpoint, cursors[0])
    left = joined([Span(names, "key"), about], Span(" · ", "faint"))
    return apart(left, [" ", status], width)


def _progress(experiment: Experiment, done: float) -> Line:
    if experiment.accepted != experiment.settings:
        done = 0
    seconds = time.monotonic() - experiment.started
    left = f", {seconds * (1 - done) / done:.0f} s left" if done and seconds > 1 else ""
    return Span(f"computing {done:.0%}{left}", "accent")


def _position(viewpoint: Viewpoint, name: str) -> Line:
    playback = viewpoint.playback
    cursor = playback.cursors[name]
    paused = Span("paused", "accent") if cursor.seconds and name in playback.paused else ""
    return joined([paused, cursor.label(viewpoint.run, playback.at[name])])


def sentence_lines(sentence: Line, width: int, most: int) -> list[Line]:
    """Two lines, or three in a narrow window. The panes give way rather than cut it short."""
    lines = wrap(sentence, width)
    room = max(2 if width >= 78 else 3, min(len(lines), most))
    blank: list[Line] = [""] * room
    return [*lines[: room - 1], crop(lines[room - 1 :], width), *blank][:room]


def notes_line(notes: Sequence[str], width: int) -> Line:
    line = Span("Note: " + " ".join(notes), "faint")
    if measure(line) <= width:
        return line
    return apart(line, [" ", hint("?", "more", "help")], width)


def knobs_line(controls: Iterable[Control], locked: Set[str], width: int) -> Line:
    """As many as fit, which always includes lambda and n."""
    shown = (each for each in controls if each.applies)
    return as_many_as_fit((_control(each, each.label in locked) for each in shown), width)


def _control(control: Control, locked: bool) -> Line:
    """A click on a letter presses it, and a click on a knob's value asks for a new one."""
    letters = [Span(key, "key", f"screen.press({key!r})") for key in control.keys]
    keys = Span("fixed", "key") if locked else joined(letters, Span("/", "key"))
    words = joined([control.label, Span(control.value, "bold")], " ")
    action = f"edit({control.setting!r})" if control.setting else f"press({control.keys[-1]!r})"
    return [keys, " ", clickable(words, f"screen.{action}")]


def hint(keys: str, label: str, action: str) -> Line:
    return clickable([Span(keys, "key"), " ", label], f"screen.{action}")


def as_many_as_fit(hints: Iterable[Line], width: int) -> Line:
    shown = []
    for each in hints:
        if 0 < (size := measure(each)) <= width:
            shown.append(each)
            width -= size + 2
    return joined(shown)
