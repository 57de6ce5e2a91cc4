"""One request to the trainer, and what its networks will cost."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from engine.arrays import Floats
from engine.data.dataset import Dataset
from engine.errors import InputError
from engine.models.network.outputs import Output, output_for
from engine.models.network.settings import Settings

_MOST_WEIGHTS = 20_000_000  # training one such network takes about 1 GB


@dataclass(frozen=True, eq=False)
class Job:
    """What all the networks of one request have in common."""

    net: Settings
    by_input: Floats  # (inputs, rows)
    y: Floats
    output: Output

    @classmethod
    def of(cls, net: Settings, data: Dataset) -> Self:
        X = data.design()
        if net.late_inputs and net.late_inputs >= X.shape[1]:
            raise InputError(f"Of {X.shape[1]} inputs, at most {X.shape[1] - 1} can be late.")
        job = cls(net, np.ascontiguousarray(X.T, float), data.y, output_for(net, data))
        if job.weights > _MOST_WEIGHTS:
            raise InputError(
                f"This network would have {job.weights:,} weights, and the limit is "
                f"{_MOST_WEIGHTS:,}. Use fewer hidden units or inputs."
            )
        return job

    @property
    def inputs(self) -> int:
        return len(self.by_input)

    @cached_property
    def shapes(self) -> list[tuple[int, int]]:
        """(units, inputs + 1) for each layer."""
        late, widths = self.net.late_inputs, self.net.widths
        inputs = [self.inputs - late, widths[0] + late, *widths[1:]]
        return [(u, n + 1) for u, n in zip([*widths, self.output.units], inputs, strict=True)]

    @cached_property
    def widest(self) -> int:
        """The most inputs to any layer."""
        return max(inputs for _, inputs in self.shapes)

    @cached_property
    def units(self) -> int:
        return sum(units for units, _ in self.shapes)

    @cached_property
    def weights(self) -> int:
        return sum(units * inputs for units, inputs in self.shapes)

    @cached_property
    def stages(self) -> tuple[int, ...]:
        return self.net.stages

    @cached_property
    def columns(self) -> int:
        """The numbers in a training row: inputs, a 1 for the bias, and targets."""
        return self.inputs + 1 + self.output.units

    def batches(self, n: int) -> int:
        """The number of updates in a pass over n rows."""
        return -(-n // (self.net.batch or n))

    def batch_size(self, n: int) -> int:
        return -(-n // self.batches(n))
