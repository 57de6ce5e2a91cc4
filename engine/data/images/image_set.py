"""Pictures of one size, with what is known about each."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from engine.data.dataset import Dataset, Feature
from engine.errors import InputError, suggest

Pixels = NDArray[np.uint8]

MAX_CLASSES = 200

POSES = ("left", "right", "straight", "up")
EXPRESSIONS = ("angry", "happy", "neutral", "sad")
EYES = ("open", "sunglasses")


@dataclass(frozen=True, eq=False)
class ImageSet:
    pixels: Pixels  # (pictures, height, width); 0 is black
    names: tuple[str, ...]
    labels: Mapping[str, Sequence[str]]  # each kind of label -> every picture's; the first leads
    notes: tuple[str, ...] = ()

    def kind(self, name: str | None) -> str:
        """The kind of label that the user means, or the leading one."""
        kind = next(iter(self.labels)) if name is None else name.casefold()
        if kind not in self.labels:
            raise InputError(f"These pictures have no label {name!r}. {suggest(kind, self.labels)}")
        return kind

    def dataset(self, target: str, group: str | None = None) -> Dataset:
        """One row for each picture, and one input from 0 to 1 for each pixel."""
        classes, y = np.unique(self.labels[target], return_inverse=True)
        if len(classes) < 2:
            raise InputError(
                f"Every picture has the {target} {str(classes[0])!r}, so there is nothing to "
                "tell apart. Add pictures of another, or choose another --target."
            )
        if len(classes) > MAX_CLASSES:
            raise InputError(f"There are {len(classes):,} classes: keep {MAX_CLASSES} or fewer.")
        groups = None if group is None else np.unique(self.labels[group], return_inverse=True)[1]
        X = self.pixels.reshape(len(y), -1) / np.float32(255)
        features = tuple(Feature(f"pixel {i + 1}") for i in range(X.shape[1]))
        return Dataset(X, y, features, "classification", tuple(classes.tolist()), target, groups)
