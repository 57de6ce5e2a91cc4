"""From a name to a set of pictures."""

import os
from collections.abc import Generator, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

from engine.data.images.drawn import drawn_faces
from engine.data.images.image_set import ImageSet
from engine.errors import InputError, suggest

DRAWN, CMU = "drawn-faces", "cmu-faces"

T = TypeVar("T")


@dataclass(frozen=True)
class Progress:
    doing: str
    share: float


def load_images(name: str, size: int = 32) -> Iterator[Progress | ImageSet]:
    """Word of any long wait, and last the pictures, with no side longer than `size`."""
    if name.casefold() == DRAWN:
        note = f"These faces are drawn. For photographs, run overfit-tui faces {CMU}"
        yield replace(drawn_faces(size), notes=(note,))
        return
    from engine.data.images.reading import read_images  # the drawn faces need no Pillow

    path = Path(os.path.expanduser(name))
    if name.casefold() == CMU:
        from engine.data.images.download import fetch_cmu_faces

        path = yield from _reporting("Downloading the CMU faces", fetch_cmu_faces())
    if not name or not path.exists():
        hint = suggest(name, (DRAWN, CMU))
        raise InputError(f"There is no folder, archive or built-in set {name!r}. {hint}")
    yield (yield from _reporting("Reading the pictures", read_images(path, size)))


def _reporting(doing: str, job: Generator[float, None, T]) -> Generator[Progress, None, T]:
    try:
        while True:
            yield Progress(doing, next(job))
    except StopIteration as end:
        return end.value
