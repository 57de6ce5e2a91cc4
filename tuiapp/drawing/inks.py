"""What each named ink looks like. Hues follow Okabe and Ito's colour-blind-safe set."""

from dataclasses import dataclass
from functools import lru_cache

from rich.color import blend_rgb, parse_rgb_hex
from rich.style import Style

SHADES = 6
MARKERS = {"train": "•", "validation": "+", "true": "*"}
CLASS_MARKERS = "ox+*#@%&=v"


@dataclass(frozen=True)
class Look:
    """What the terminal can show, and the theme."""

    ascii: bool = False
    colour: bool = True
    theme: str = "dark"


THEMES = {
    "dark": {
        "paper": "#14171c",
        "text": "#d8dee6",
        "faint": "#8b95a3",
        "ghost": "#525b68",
        "accent": "#c9a2f5",
        "train": "#56b4e9",
        "validation": "#f0a830",
        "true": "#3ecfa0",
        "bad": "#ff7a59",
        "depth": "#2f6ea8",
        "classes": "#56b4e9 #f0a830 #3ecfa0 #e68fc0 #f0e442 "
        "#ff7a59 #9d9dff #b5d66b #d8dee6 #c49a76",
    },
    "light": {
        "paper": "#fbfaf7",
        "text": "#20242b",
        "faint": "#626b78",
        "ghost": "#b4bac3",
        "accent": "#7038b8",
        "train": "#0067a8",
        "validation": "#ad6a00",
        "true": "#007f5c",
        "bad": "#c43c00",
        "depth": "#7db8e8",
        "classes": "#0067a8 #ad6a00 #007f5c #b04a86 #7d7500 "
        "#c43c00 #5252cc #557a00 #20242b #80552f",
    },
}
_WITHOUT_COLOUR = {"bold", "reverse", "underline", "italic"}
_PLAIN_INKS = {"faint": "dim", "ghost": "dim", "selected": "reverse", "bad": "bold", "key": "bold"}


def shade(value: float) -> str:
    """The ink for a cell whose background deepens as `value` goes from 0 to 1."""
    return f"shade{round(min(max(value, 0), 1) * (SHADES - 1))}"


def class_ink(index: int) -> str:
    return f"class{index % 10}"


def tint(index: int, strong: bool = False) -> str:
    """A background in the colour of a class."""
    return f"{'tint' if strong else 'wash'}{index % 10}"


@lru_cache(maxsize=8192)
def style(ink: str, look: Look) -> Style:
    if not look.colour:
        words = [_PLAIN_INKS.get(word, word) for word in ink.split()]
        return Style.parse(" ".join(w for w in words if w in _WITHOUT_COLOUR or w == "dim"))
    named = _palette(look.theme)
    return Style.parse(" ".join(named.get(word, word) for word in f"base {ink}".split()))


@lru_cache
def _palette(theme: str) -> dict[str, str]:
    colours = THEMES[theme]

    def behind(colour: str, strength: float) -> str:
        paper, ink = parse_rgb_hex(colours["paper"][1:]), parse_rgb_hex(colour[1:])
        return f"on {blend_rgb(paper, ink, strength).hex}"

    inks = colours | {
        "base": f"{colours['text']} on {colours['paper']}",
        "good": colours["true"],
        "key": f"bold {colours['accent']}",
        "selected": f"bold {behind(colours['accent'], 0.25)}",
    }
    for level in range(SHADES):
        inks[f"shade{level}"] = behind(colours["depth"], level / (SHADES - 1))
    for index, colour in enumerate(colours["classes"].split()):
        inks |= {f"class{index}": colour}
        inks |= {f"wash{index}": behind(colour, 0.14), f"tint{index}": behind(colour, 0.3)}
    return inks
