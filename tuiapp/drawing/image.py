"""Pictures in cells: two pixels to a half block in colour, and shading characters without."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

import numpy as np

from engine.arrays import Floats, Ints
from tuiapp.drawing.inks import Look
from tuiapp.drawing.text import Line, Span, joined

# Numbers in the 256-colour palette, which cost half the bytes of full colour.
_GREYS = (16, *range(232, 256), 231)
_DIM, _ZERO = range(233, 245), 236
_BLUE_TO_GOLD = (39, 32, 24, _ZERO, 94, 172, 220)
_SIGNS = "=- +#"


def photo(pixels: Ints, width: int, look: Look) -> list[list[Span]]:
    """A (height, width) picture of 0 to 255, drawn `width` cells wide."""
    shares = _resized(pixels / 255, width, look)
    if _in_colour(look):
        return _half_blocks(_pick(shares, _GREYS))
    shades = " .:-=+*#%@" if look.ascii else " ░▒▓█"
    return _characters(1 - shares if look.theme == "light" else shares, shades)


def signed(
    values: Floats, strong: float, width: int, look: Look, behind: Floats | None = None
) -> list[list[Span]]:
    """Values about zero, in few shades so that few cells change as they do.

    In colour, a picture `behind` them shows dimly wherever they are near zero.
    """
    shares = 0.5 + _resized(values.astype(float), width, look) / (2 * strong or 1)
    if not _in_colour(look):
        return _characters(shares, _SIGNS)
    colours = _pick(shares, _BLUE_TO_GOLD)
    if behind is not None:
        greys = _pick(_resized(behind - behind.min(), width, look) / (np.ptp(behind) or 1), _DIM)
        colours = np.where(colours == _ZERO, greys, colours)
    return _half_blocks(colours)


def signed_key(look: Look) -> Line:
    """The shades of `signed`, from the most negative to the most positive."""
    if _in_colour(look):
        return joined((Span("█", f"color({number})") for number in _BLUE_TO_GOLD), "")
    return f"[{_SIGNS}]"


def rows_for(shape: Sequence[int], width: int) -> int:
    """The lines that a picture takes at this width. A cell is twice as tall as it is wide."""
    return max(1, -(-round(shape[0] * width / shape[1]) // 2))


def width_for(shape: Sequence[int], width: int, height: int) -> int:
    """The widest that a picture fits in so many cells. It is enlarged only by whole numbers."""
    scale = min(width / shape[1], 2 * height / shape[0])
    return max(1, int(shape[1] * (scale if scale < 1 else int(scale))))


def _in_colour(look: Look) -> bool:
    return look.colour and not look.ascii


def _resized(values: Floats, width: int, look: Look) -> Floats:
    rows = rows_for(values.shape, width) * (2 if _in_colour(look) else 1)
    return _overlaps(rows, values.shape[0]) @ values @ _overlaps(width, values.shape[1]).T


def _overlaps(new: int, old: int) -> Floats:
    """(new, old): the share of each new pixel that each old one covers."""
    edges = np.arange(new + 1)[:, None] * old / new - np.arange(old)
    return np.diff(edges.clip(0, 1), axis=0) * new / old


def _pick(shares: Floats, among: Sequence[Any]) -> np.ndarray:
    return np.array(among)[np.rint(shares.clip(0, 1) * (len(among) - 1)).astype(int)]


def _characters(shares: Floats, shades: str) -> list[list[Span]]:
    return [[Span("".join(row))] for row in _pick(shares, [*shades]).tolist()]


def _half_blocks(colours: Ints) -> list[list[Span]]:
    rows = colours.tolist()
    return [
        [
            Span("▀" * len(list(run)), f"color({top}) on color({bottom})")
            for (top, bottom), run in groupby(zip(upper, lower, strict=True))
        ]
        for upper, lower in zip(rows[::2], rows[1::2], strict=True)
    ]
