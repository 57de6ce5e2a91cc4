"""Stand-ins for terminals that show nothing but ASCII. Each keeps its symbol's width."""

import unicodedata

from rich.cells import cell_len

_STAND_INS = {
    "-": "↔─━╌┄–—−▁▂╴╶",
    "|": "↕│┃║▏▕▎▊",
    ":": "┊┆╎░",
    "+": "╭╮╰╯┌┐└┘├┤┬┴┼┏┓┗┛✓▒",
    "#": "█▉▋▌▐▆▇▓■▀",
    "=": "▃▄▅▍═",
    "o": "•●○◦",
    ".": "·…",
    "x": "✗×",
    ">": "→▶▸►⇒",
    "<": "←◀◂◄",
    "^": "↑▲▴",
    "v": "↓▼▾√",
    "*": "◆◇★",
    "~": "≈±",
    "'": "′’‘",
    '"': "“”",
    "2": "²",
    "0": "₀",
    "1": "₁",
    "L": "λ",
    "r": "η",
    "S": "Σ",
    "s": "σ",
    "t": "τ",
    "d": "δ",
    "p": "π",
    "/": "÷",
}
# These need more than a cell, and take it from the spaces beside them.
_PHRASES = {" ± ": "+/-", " ≠ ": "!= ", " = sin(πx)": "=sin(pi*x)"}
_SYMBOLS = {ord(symbol): plain for plain, symbols in _STAND_INS.items() for symbol in symbols}


def plain_symbols(text: str) -> str:
    """Our own symbols in ASCII; the letters in users' names are kept."""
    for phrase, stand_in in _PHRASES.items():
        text = text.replace(phrase, stand_in)
    return text.translate(_SYMBOLS)


def to_ascii(text: str) -> str:
    return text if text.isascii() else "".join(map(_stand_in, plain_symbols(text)))


def _stand_in(character: str) -> str:
    base = unicodedata.normalize("NFKD", character)[0]
    return (base if base.isascii() else "?") * cell_len(character)
