"""From 16-bit, 32-bit and floating-point pictures to 8 bits.

Such a file does not say which value is white: a 12-bit camera writes 16-bit files, and floats may
run to 1, to 255 or to anything. Pictures of one kind share a scale, so a dark one stays dark.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.data.images.image_set import Pixels
from engine.errors import counted

_USUAL_WHITES = (1, 2**8 - 1, 2**16 - 1, 2**31 - 1, 2**32 - 1)
_LEAST_USED = 1 / 4  # of a usual scale: pictures that stay below it were made for another

Values = NDArray[Any]  # (height, width)


def to_eight_bits(pictures: Sequence[Values]) -> tuple[list[Pixels], list[str]]:
    """The pictures from 0 to 255, and a note on each scale that was chosen for them."""
    result, notes = list(pictures), []
    while deep := [i for i, each in enumerate(result) if each.dtype != np.uint8]:
        kind = result[deep[0]].dtype
        alike = [i for i in deep if result[i].dtype == kind]
        black, white = _scale([result[i] for i in alike])
        done = 0
        for i in alike:
            levels = np.rint((result[i].astype(float) - black) / (white - black) * 255)
            # A picture that would vanish is on a scale of its own, as 0 to 1 is beside 0 to 255.
            vanishes = kind != np.uint16 and levels.max() <= 1 and np.ptp(result[i]) > 0
            if not vanishes:
                result[i], done = levels.astype(np.uint8), done + 1
        scale = f"{black:.10g} is taken as black and {white:.10g} as white"
        notes.append(f"In {counted(done, 'picture')} of more than 8 bits, {scale}.")
    return result, notes


def _scale(pictures: Sequence[Values]) -> tuple[float, float]:
    """The values of black and white: a usual pair if one fits, and else the pictures' own ends."""
    low = min(float(each.min()) for each in pictures)
    high = max(float(each.max()) for each in pictures)
    for white in _USUAL_WHITES:
        if low >= 0 and _LEAST_USED * white <= high <= np.float32(white):  # as the values are
            return 0, white
    return (low, high) if high > low else (low, low + max(abs(low), 1))
