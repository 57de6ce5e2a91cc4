"""Single Braille dots, of which a cell has two across and four down."""

import numpy as np

from engine.arrays import Floats
from tuiapp.drawing.canvas import Canvas

_BLANK = 0x2800
_BITS = np.array([[1, 8], [2, 16], [4, 32], [64, 128]])  # by a dot's row and column in its cell


def is_dots(character: str) -> bool:
    return "⠀" <= character <= "⣿"


def put_dots(canvas: Canvas, columns: Floats, rows: Floats, ink: str, stand_in: str = "") -> None:
    """Dots at positions given in cells. With a stand-in, each cell gets that character instead."""
    inside = (columns >= 0) & (columns < canvas.width) & (rows >= 0) & (rows < canvas.height)
    across, down = (columns[inside] * 2).astype(int), (rows[inside] * 4).astype(int)
    cells = np.zeros((canvas.height, canvas.width), int)
    np.bitwise_or.at(cells, (down // 4, across // 2), _BITS[down % 4, across % 2])
    for row, column in np.argwhere(cells).tolist():
        under = canvas.text[row][column]
        kept = ord(under) if is_dots(under) and canvas.inks[row][column] == ink else _BLANK
        canvas.put(column, row, stand_in or chr(kept | cells[row, column]), ink)
