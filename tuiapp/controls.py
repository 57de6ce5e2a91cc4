"""The open lab's own keys, listed once for the line of knobs, the help and the command palette."""

from dataclasses import dataclass

from engine.labs.common.knob import Knob
from tuiapp.drawing.text import number
from tuiapp.session import Session

_FIRST, _LAST = ("lambda", "n"), ("noise", "seed")  # the two that matter most, and the least
_LEADING = 2  # the knobs that come before a lab's actions and cursors
_CAPITALS = ("l1", "l2", "id3", "c4.5")  # in lower case, l2 reads as twelve


@dataclass(frozen=True)
class Control:
    keys: tuple[str, ...]  # one, or the two that step it down and up
    label: str
    help: str
    value: str = ""
    setting: str = ""  # the field that it changes, if it is a knob
    applies: bool = True

    @property
    def shown_keys(self) -> str:
        return "/".join(self.keys)


def controls(session: Session) -> list[Control]:
    """The most useful first, since a narrow window shows only some."""
    keyed = [(name, knob) for name, knob in session.experiment.settings.knobs().items() if knob.key]
    keyed.sort(key=lambda item: _rank(item[1].flag))
    knobs = [_knob(name, knob, session.experiment.value(name)) for name, knob in keyed]
    view, run, at = session.viewpoint.view, session.viewpoint.run, session.viewpoint.playback.at
    if run is None:
        return knobs
    page = session.viewpoint.page
    actions = [
        Control((each.key,), each.label, each.help, applies=each.when(run))
        for each in session.viewpoint.actions
    ]
    cursors = [
        Control(
            (each.key, each.key.upper()),
            each.label(run, at[each.name]),
            each.help,
            applies=each.count(run) > 1 and (not each.page or each.page == page.name),
        )
        for each in view.cursors
        if each.key
    ]
    leading = [knob for knob in knobs if knob.applies][:_LEADING]
    return [*leading, *actions, *cursors, *(knob for knob in knobs if knob not in leading)]


def _rank(flag: str) -> int:
    if flag in _FIRST:
        return _FIRST.index(flag) - len(_FIRST)
    return _LAST.index(flag) + 1 if flag in _LAST else 0


def _knob(name: str, knob: Knob, value: object) -> Control:
    text = number(value, 4) if isinstance(value, float) else knob.write(value)[:24]
    text = text.upper() if text in knob.words and text in _CAPITALS else text
    keys = knob.keys[:1] if knob.typed else knob.keys
    return Control(keys, knob.flag, knob.help, text, name, value is not None)
