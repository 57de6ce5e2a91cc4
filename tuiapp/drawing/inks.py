"""What each named ink looks like. Hues follow Okabe and Ito's colour-blind-safe set."""

from dataclasses import dataclass
from functools import lru_cache

from rich.color import blend_rgb, parse_rgb_hex
from rich.style import Style

SHADES = 6
MARKERS = {"train": "•", "validation": "+", "true": "*"}
CLASS_MARKERS = "ox+*#@%&=v"
TRUE_COLOUR = 1 << 24


@dataclass(frozen=True)
class Look:
    """What the terminal can show, and the theme."""

    ascii: bool = False
    colours: int = TRUE_COLOUR  # or 256, 16 or 0
    theme: str = "dark"

    @property
    def colour(self) -> bool:
        """Whether there are colours enough to shade with. If not, shade with characters."""
        return self.colours >= 256


THEMES = {
    "dark": {
        "paper": "#17181b",
        "text": "#dadde2",
        "faint": "#8f96a0",
        "ghost": "#575d66",
        "accent": "#c9a2f5",
        "train": "#56b4e9",
        "validation": "#f0b030",
        "true": "#3ecfa0",
        "bad": "#ff7059",
    },
    "light": {
        "paper": "#fafafa",
        "text": "#22242a",
        "faint": "#646b76",
        "ghost": "#b4b8be",
        "accent": "#7038b8",
        "train": "#0067a8",
        "validation": "#ad6a00",
        "true": "#007f5c",
        "bad": "#c43000",
    },
}
_DEEPEST = {"dark": "#2f6ea8", "light": "#7db8e8"}
_CLASSES = {
    "dark": "#56b4e9 #f0b030 #3ecfa0 #e68fc0 #f0e442 #ff7059 #9d9dff #b5d66b #dadde2 #c49a76",
    "light": "#0067a8 #ad6a00 #007f5c #b04a86 #7d7500 #c43000 #5252cc #557a00 #22242a #80552f",
}
# Blends fall between the 256 colours, so there the backgrounds are picked by number.
_SHADES_256 = {"dark": (233, 235, 237, 24, 25, 26), "light": (231, 255, 195, 153, 117, 75)}
_TINTS_256 = {
    "dark": (17, 58, 23, 53, 236, 52, 54, 22, 238, 94),
    "light": (153, 223, 158, 225, 230, 217, 189, 193, 253, 187),
}
_WITHOUT_COLOUR = {
    "faint": "dim",
    "ghost": "dim",
    "selected": "reverse",
    "flipped": "reverse",
    "bad": "bold",
    "key": "bold",
}
_WITHOUT_COLOUR |= {word: word for word in ("bold", "reverse", "underline", "italic")}
_BASIC = {"train": "cyan", "validation": "yellow", "true": "green", "good": "green"}
_BASIC |= {"bad": "bold red", "accent": "magenta", "key": "bold magenta"}
_BASIC |= {
    f"class{i}": hue for i, hue in enumerate(["cyan", "yellow", "green", "magenta", "red"] * 2)
}


def shade(value: float) -> str:
    """The ink for a cell whose background deepens as `value` goes from 0 to 1."""
    return f"shade{round(min(value, 1) * (SHADES - 1)) if value > 0 else 0}"


def class_ink(index: int) -> str:
    return f"class{index % 10}"


def tint(index: int, strong: bool = False) -> str:
    """A background in the colour of a class."""
    return f"{'tint' if strong else 'wash'}{index % 10}"


@lru_cache(maxsize=8192)
def style(ink: str, look: Look) -> Style:
    if look.colour:
        named = _palette(look.theme, look.colours)
        return Style.parse(" ".join(named.get(word, word) for word in f"base {ink}".split()))
    # The terminal's own foreground and background, whatever its theme.
    named = (
        _WITHOUT_COLOUR | (_BASIC if look.colours else {}) | {"shade4": "bold", "shade5": "bold"}
    )
    return Style.parse(" ".join(named[word] for word in ink.split() if word in named))


def colours(ink: str, look: Look) -> tuple[str, str]:
    """The text's and the background's, as #rrggbb."""
    found = style(ink, look)
    text, paper = (each.get_truecolor().hex for each in (found.color, found.bgcolor) if each)
    return (paper, text) if found.reverse else (text, paper)


@lru_cache
def _palette(theme: str, colours: int) -> dict[str, str]:
    own = THEMES[theme]

    def behind(colour: str, strength: float, among_256: int) -> str:
        blend = blend_rgb(parse_rgb_hex(own["paper"][1:]), parse_rgb_hex(colour[1:]), strength)
        return f"on color({among_256})" if colours == 256 else f"on {blend.hex}"

    inks = own | {
        "base": f"{own['text']} on {own['paper']}",
        "good": own["true"],
        "flipped": f"bold {own['paper']} on {own['text']}",  # not red, which means wrong
        "lost": behind(own["bad"], 0.3, _TINTS_256[theme][5]),
        "key": f"bold {own['accent']}",
        "selected": f"bold {behind(own['accent'], 0.25, _TINTS_256[theme][6])}",
    }
    for level, number in enumerate(_SHADES_256[theme]):
        inks[f"shade{level}"] = behind(_DEEPEST[theme], level / (SHADES - 1), number)
    for index, (colour, number) in enumerate(
        zip(_CLASSES[theme].split(), _TINTS_256[theme], strict=True)
    ):
        inks[f"class{index}"] = colour
        inks[f"wash{index}"] = behind(colour, 0.14, number)
        inks[f"tint{index}"] = behind(colour, 0.3, number)
    return inks
