"""The lines around the panes: the title above; the sentence, the knobs and the keys below."""

from collections.abc import Sequence

from tuiapp.drawing.text import Line, Span, apart, crop, inked, joined, measure, wrap
from tuiapp.session import Session


def title_line(session: Session) -> Line:
    place = f"{session.guidance.place} · " if session.guidance else ""
    name = Span(f" {place}{session.lab.name.capitalize()}", "key")
    about = session.view.title(session.run) if session.run else ""
    return apart(
        joined([name, about], Span(" · ", "faint")), [" ", _status(session), " "], session.size[0]
    )


def foot_lines(session: Session) -> list[Line]:
    width = session.size[0] - 2
    lines = [
        *_sentence(session, width),
        *_notes(session, width),
        _knobs(session, width),
        _keys(session, width),
    ]
    return [[" ", line] for line in lines]


def hint(keys: str, label: Line) -> Line:
    return [Span(keys, "key"), " ", label]


def both_cases(key: str) -> str:
    return f"{key}/{key.upper()}"


def _status(session: Session) -> Line:
    run = session.run
    if run and session.busy:
        done = run.progress if session.accepted == session.settings else 0
        left = session.seconds * (1 - done) / done if done and session.seconds > 1 else None
        return Span(f"computing {done:.0%}" + (f", {left:.0f} s left" if left else ""), "accent")
    if not (run and session.in_sight and session.page_cursors):
        return ""
    name = session.page_cursors[0]
    cursor = session.playback.cursors[name]
    paused = Span("paused", "accent") if cursor.seconds and name in session.playback.held else ""
    return joined([paused, cursor.label(run, session.playback.at(run)[name])])


def _sentence(session: Session, width: int) -> list[Line]:
    room = 2 if width >= 78 else 3
    sentence: Line = Span(session.notice, "bad")
    if session.guidance and not session.notice:
        sentence = session.guidance.words
    if session.run and not measure(sentence):
        sentence = (session.page.sentence or session.view.sentence)(session.scene(width, room))
    lines = wrap(sentence, width)
    room = max(
        room, min(len(lines), session.size[1] // 4)
    )  # the panes give way rather than cut a sentence short
    blank: list[Line] = [""] * room
    return [*lines[: room - 1], crop(lines[room - 1 :], width), *blank][:room]


def _notes(session: Session, width: int) -> list[Line]:
    if session.tip:
        return [*wrap(Span(session.tip, "accent"), width)[:6]]
    if not (session.run and session.in_sight and session.run.notes):
        return []
    notes = Span("Note: " + " ".join(session.run.notes), "faint")
    return [notes if measure(notes) <= width else apart(notes, [" ", hint("?", "more")], width)]


def _knobs(session: Session, width: int) -> Line:
    """As many as fit, which always includes lambda and n."""
    knobs = session.keyed_knobs().items()
    hints = [
        hint(
            "fixed" if knob.flag in session.locked else both_cases(knob.key),
            [f"{knob.flag} ", Span(_shown(knob.write(value), value), "bold")],
        )
        for name, knob in knobs
        if (value := session.value(name)) is not None
    ]
    if session.run:
        at = session.playback.at(session.run)
        hints[3:3] = [
            *(hint(a.key, a.label) for a in session.view.actions if a.when(session.run)),
            *(
                hint(both_cases(c.key), c.label(session.run, at[c.name]))
                for c in session.view.cursors
                if c.key and c.count(session.run) > 1
            ),
        ]
    return _as_many_as_fit(hints, width)


def _shown(text: str, value: object) -> str:
    return f"{value:.4g}" if isinstance(value, float) and len(text) > 8 else text[:24]


def _keys(session: Session, width: int) -> Line:
    onward = inked(hint("enter", session.guidance.onward), "selected") if session.guidance else ""
    always = joined(
        [
            onward,
            hint("z", "unzoom") if session.zoomed else "",
            hint("?", "help"),
            hint("q", "quit"),
        ]
    )
    tabs = _tabs(session, width - measure(always) - 10)
    plays = any(session.playback.cursors[name].seconds for name in session.page_cursors)
    hints = [
        hint("space", "pause" if session.playing else "play") if plays else "",
        hint("=", "set"),
        hint("m", "steps" if session.guidance else "labs"),
        hint("←→", "step") if session.page_cursors else "",
        hint("tab", "pane"),
        "" if session.zoomed else hint("z", "zoom"),
        "" if session.guidance else hint("o", "open"),
        hint("c", "command"),
        hint("x", "export"),
    ]
    room = width - measure([tabs, always]) - 4
    return apart(tabs, joined([_as_many_as_fit(hints, room), always]), width)


def _tabs(session: Session, width: int) -> Line:
    """Each page's digit, with its name if there is room, and always the open page's name."""
    pages, current = session.pages, session.page

    def tabs(named: bool) -> Line:
        return joined(
            (
                inked(hint(f" {digit}", f"{page.name.capitalize()} "), "selected")
                if page is current
                else [
                    Span(f" {digit}", "key"),
                    Span(f" {page.name.capitalize()} " * named, "faint"),
                ]
                for digit, page in enumerate(pages, 1)
            ),
            "" if named else " ",
        )

    return tabs(named=measure(tabs(named=True)) <= width) if len(pages) > 1 else ""


def _as_many_as_fit(hints: Sequence[Line], width: int) -> Line:
    shown = []
    for each in hints:
        if 0 < (size := measure(each)) <= width:
            shown.append(each)
            width -= size + 2
    return joined(shown)
