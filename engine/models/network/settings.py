"""What can be chosen about a network and its training, checked once."""

import math
from dataclasses import dataclass
from numbers import Integral, Real

import numpy as np

from engine.errors import InputError, suggest
from engine.models.penalty import Penalty


@dataclass(frozen=True)
class Settings:
    hidden: int | tuple[int, ...] = 16
    activation: str = "sigmoid"
    loss: str | None = None
    steps: int = 500
    rate: float = 0.1
    momentum: float = 0.9
    batch: int | None = None
    lam: float = 0.0
    penalty: str = "l2"
    prior_mean: float = 0.0
    penalty_version: int = 0
    l1_share: float = 0.5
    scale: bool = True
    seed: int = 0
    init: float | None = None
    soft_targets: float = 0.0
    late_inputs: int = 0
    record: tuple[int, ...] = ()
    dropout: float = 0.0
    input_noise: float = 0.0

    def __post_init__(self) -> None:
        for name in ("hidden", "record"):
            if np.ndim(value := getattr(self, name)) == 1 or name == "record":
                object.__setattr__(self, name, tuple(np.atleast_1d(value).tolist()))
        if not self.widths:
            raise InputError("A network needs at least one hidden layer.")
        for width in self.widths:
            _check_count("hidden", width, 1)
        _check_choice("activation", self.activation, ("sigmoid", "tanh", "relu"))
        _check_choice("loss", "log" if self.loss is None else self.loss, ("log", "squared"))
        for name in ("steps", "seed", "late_inputs"):
            _check_count(name, getattr(self, name), 0)
        _check_count("batch", 1 if self.batch is None else self.batch, 1)
        for step in self.record:
            _check_count("Each step in record", step, 0)
        _check_number("rate", self.rate)
        _check_number("momentum", self.momentum, below=1)
        _check_number("lambda", self.lam)
        _check_number("init", self.init or 0)
        _check_number("soft_targets", self.soft_targets, below=0.5)
        _check_number("dropout", self.dropout, below=1)
        _check_number("input_noise", self.input_noise)
        self._check_together()

    def _check_together(self) -> None:
        if self.rate == 0:
            raise InputError("A rate of 0 learns nothing: use a positive one, such as 0.1.")
        if max(self.record, default=0) > self.steps:
            raise InputError(f"Step {max(self.record)} cannot be recorded in {self.steps} steps.")
        if self.late_inputs and len(self.widths) < 2:
            raise InputError("Late inputs join the second hidden layer: give hidden two sizes.")
        if not isinstance(self.prior_mean, Real) or not isinstance(self.l1_share, Real):
            raise InputError("prior_mean and l1_share must be numbers.")
        _ = self.prior  # which checks the rest

    @property
    def widths(self) -> tuple[int, ...]:
        """The number of units in each hidden layer."""
        return self.hidden if isinstance(self.hidden, tuple) else (self.hidden,)

    @property
    def prior(self) -> Penalty:
        return Penalty(self.penalty, self.prior_mean, self.penalty_version, self.l1_share)

    @property
    def stages(self) -> tuple[int, ...]:
        """The steps after which the network is recorded: those in `record`, and the last."""
        return tuple(sorted({*self.record, self.steps}))

    def batches(self, n: int) -> int:
        """The number of updates in a pass over n rows."""
        return math.ceil(n / (self.batch or n))

    def batch_size(self, n: int) -> int:
        return math.ceil(n / self.batches(n))


def _check_choice(name: str, value: object, known: tuple[str, ...]) -> None:
    if value not in known:
        raise InputError(f"There is no {name} {value!r}. {suggest(str(value), known)}")


def _check_count(name: str, value: object, least: int) -> None:
    if not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{name} must be a whole number from {least} up, not {value!r}.")


def _check_number(name: str, value: object, below: float = math.inf) -> None:
    if not isinstance(value, Real) or not 0 <= float(value) < below:
        limit = "up" if below == math.inf else f"to below {below:g}"
        raise InputError(f"{name} must be a number from 0 {limit}, not {value!r}.")
