"""Write the manual's pages of options, keys and words from the code: python -m docs.reference"""

from collections import Counter
from pathlib import Path

from engine.labs import LABS, find_lab
from tuiapp.glossary import glossary
from tuiapp.screens.lab import LabScreen
from tuiapp.views import find_view

_NOTICE = "<!-- Written by `python -m docs.reference`. Change the code, and run that. -->"
_EDITING = "+-*/"  # keys that the page on the labs explains
_SHARED_BY = 3  # labs: an option that so many word alike is listed once


def table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def code(*texts):
    return " ".join(f"`{text}`" for text in texts)


def option(knob):
    name = "DATA" if knob.flag == "data" else f"--{knob.flag}"
    kind = {int: ["N"], float: ["X"]}.get(knob.kind, [])
    choices = f" ({', '.join(map(code, [*kind, *knob.words]))})" if knob.words else ""
    return code(name), knob.help + choices


def as_it_opens(knob, value):
    """Such as `--lambda 0.1` (`l`)."""
    name = option(knob)[0].strip("`")
    written = "" if knob.kind is bool else knob.write(value)
    return code(f"{name} {written}".strip()) + (f" ({code(knob.keys[0])})" if knob.key else "")


def lab_section(name, shared):
    lab, view = find_lab(name), find_view(name)
    opening = next(lab.run(lab.defaults)).settings
    rows, others = [], []
    for field, knob in opening.knobs().items():
        value = getattr(opening, field)
        if option(knob) not in shared:
            rows.append([as_it_opens(knob, value), option(knob)[1]])
        elif knob.key or (value and knob.flag in ("steps", "rate", "momentum", "folds")):
            others.append(as_it_opens(knob, value))
    actions = [*view.actions, *(action for page in view.pages for action in page.actions)]
    keyed = [each for each in (*actions, *view.cursors) if each.key and each.key not in _EDITING]
    rows += dict.fromkeys((code(each.key), each.help) for each in keyed)
    parts = [f"## [{name}](labs/{name}.md)"]
    if others:
        parts.append(f"Its shared options include {', '.join(others)}.")
    return "\n\n".join([*parts, table(["Option or key", "Meaning"], rows)])


def options_page():
    knobs = [knob for name in LABS for knob in find_lab(name).defaults.knobs().values()]
    counts = Counter(map(option, knobs))
    shared = [each for each, count in counts.items() if count >= _SHARED_BY]
    keys = [
        [code(each.key_display or each.key), each.description]
        for each in LabScreen.BINDINGS
        if each.description
    ]
    return [
        "# Options and keys",
        "`overfit-tui LAB --help` lists all that one lab takes. A knob's key steps it down, and "
        "the capital steps it up. Each lab's options stand here with their keys, and with the "
        "values that it opens with. On other data it may pick other values, which `=` shows.",
        "## Keys in every lab",
        table(["Key", "Does"], keys),
        "## Options that several labs share",
        table(["Option", "Meaning"], shared),
        *(lab_section(name, shared) for name in LABS),
    ]


def glossary_page():
    terms = sorted(glossary(), key=lambda term: term.name.casefold())
    return [
        "# Glossary",
        "On any screen, `?` shows these, beginning with the words that are in sight.",
        *(f"**{term.name}.** {term.meaning}" for term in terms),
    ]


def pages():
    made = {"options.md": options_page(), "glossary.md": glossary_page()}
    return {
        Path(__file__).with_name(name): "\n\n".join([_NOTICE, *parts]) + "\n"
        for name, parts in made.items()
    }


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, "utf-8")
