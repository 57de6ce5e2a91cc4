"""Where a stack's weights lie in one flat array, and where they start."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats, Mask
from engine.models.network.calls import buffer
from engine.models.network.job import Job


@dataclass(frozen=True)
class Layout:
    shapes: Sequence[tuple[int, ...]]  # for each layer, (units, lambdas, folds, inputs + 1)

    def layers(self, flat: Floats) -> list[Floats]:
        """A view of each layer."""
        views, at = [], 0
        for shape in self.shapes:
            views.append(flat[at : (at := at + math.prod(shape))].reshape(shape))
        return views

    def flat(self, by_layer: Iterable[Floats | float]) -> Floats:
        """A flat array from a value for each layer, which is broadcast."""
        flat = buffer(sum(map(math.prod, self.shapes)))
        for layer, value in zip(self.layers(flat), by_layer, strict=True):
            layer[...] = value
        return flat

    def spread(self, by_member: Floats | Mask | float, biases: bool = True) -> Floats:
        """Each member's value, from (lambdas, folds), at all its weights; else 0 at the biases."""
        flat = self.flat([np.asarray(by_member)[..., None]] * len(self.shapes))
        if not biases:
            for layer in self.layers(flat):
                layer[..., -1] = 0
        return flat


def starting_layers(job: Job, starts: Sequence[int]) -> list[Floats]:
    """(folds, units, inputs + 1) for each layer, given each fold's start."""
    distinct, which = np.unique(starts, return_inverse=True)
    return [
        np.array([_draw(job, int(start), layer) for start in distinct], np.float32)[which]
        for layer in range(len(job.shapes))
    ]


def _draw(job: Job, start: int, layer: int) -> Floats:
    """Drawn hidden unit by hidden unit, so that one more leaves the others' draws as they were."""
    (units, width), init = job.shapes[layer], job.net.init
    drawn = np.random.default_rng([job.net.seed, start, layer]).uniform(-1, 1, units * width)
    w = drawn.reshape(width, units).T if layer else drawn.reshape(units, width)
    reach = math.sqrt(3 / max(width - 1, 1)) if init is None else init  # a variance of 1/inputs
    return np.hstack([w[:, 1:] * reach, w[:, :1] * (init or 0)])
