"""What kind of terminal this is."""

import os
import sys
from collections.abc import Mapping

from tuiapp.drawing.inks import TRUE_COLOUR, Look


def has_screen() -> bool:
    """Whether a full-screen app can run here. Textual draws on standard error."""
    return (
        os.isatty(1) and os.isatty(2) and os.environ.get("TERM", "dumb") not in ("dumb", "unknown")
    )


def look_of(environ: Mapping[str, str], ascii: bool, theme: str) -> Look:
    term = environ.get("TERM", "")
    ancient = term in ("linux", "ansi") or term.startswith("vt")
    return Look(ascii or ancient or not _is_utf8(environ), _colours(environ, term), theme)


def _colours(environ: Mapping[str, str], term: str) -> int:
    if environ.get("NO_COLOR") or term.startswith("vt"):
        return 0
    if environ.get("COLORTERM", "").lower() in ("truecolor", "24bit"):
        return TRUE_COLOUR
    return 256 if term.endswith(("256color", "kitty")) else 16


def _is_utf8(environ: Mapping[str, str]) -> bool:
    # In the C locale Python itself sets LC_CTYPE to C.UTF-8, and turns UTF-8 mode on.
    coerced = sys.flags.utf8_mode and environ.get("LC_CTYPE") == "C.UTF-8"
    names = ("LC_ALL", "LANG") if coerced else ("LC_ALL", "LC_CTYPE", "LANG")
    locale = next(filter(None, map(environ.get, names)), "C")
    return "utf8" in locale.lower().replace("-", "")
