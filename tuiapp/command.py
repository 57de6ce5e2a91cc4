"""The command that reproduces a run."""

import shlex

from engine.labs import find_lab
from engine.labs.common.knob import Settings


def asked_for(settings: Settings, usual: Settings) -> dict[str, str | None]:
    """The settings that differ from the usual ones, by flag, as they would be typed."""
    return {
        knob.flag: None if value is None else knob.write(value)
        for name, knob in settings.knobs().items()
        if (value := getattr(settings, name)) != getattr(usual, name)
    }


def command(lab: str, settings: Settings, place: str = "") -> str:
    asked, words = asked_for(settings, find_lab(lab).defaults), ["overfit-tui", lab]
    if data := asked.pop("data", ""):
        words.append(f"./{data}" if data.startswith("-") and data != "-" else data)
    switches = {knob.flag for knob in settings.knobs().values() if knob.kind is bool}
    for flag, text in asked.items():
        words += [f"--{flag}"] if flag in switches else [f"--{flag}", str(text)]
    return shlex.join(words + ["--at", place] * bool(place))
