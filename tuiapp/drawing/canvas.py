"""A grid of cells to draw on."""

from itertools import groupby
from operator import itemgetter

from rich.cells import cell_len

from tuiapp.drawing.text import Span


class Canvas:
    def __init__(self, width: int, height: int) -> None:
        self.width, self.height = width, height
        self.text = [[" "] * width for _ in range(height)]
        self.inks = [[""] * width for _ in range(height)]

    def put(self, column: int, row: int, text: str, ink: str = "") -> None:
        """Write rightward from a cell. What falls outside is lost."""
        if not 0 <= row < self.height:
            return
        for character in text:
            size = cell_len(character)
            if size and 0 <= column <= self.width - size:
                self.text[row][column : column + size] = [character, ""][:size]
                self.inks[row][column : column + size] = [ink] * size
            column += size

    def is_blank(self, column: int, row: int, width: int, blanks: str = " ") -> bool:
        inside = 0 <= row < self.height and 0 <= column <= self.width - width
        return inside and all(cell in blanks for cell in self.text[row][column : column + width])

    def lines(self) -> list[list[Span]]:
        return [
            [
                Span("".join(text for text, _ in run), ink)
                for ink, run in groupby(zip(texts, inks, strict=True), itemgetter(1))
            ]
            for texts, inks in zip(self.text, self.inks, strict=True)
        ]
