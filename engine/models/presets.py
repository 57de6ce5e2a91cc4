"""A network for the labs that train thousands: small, and quick to overfit."""

from collections.abc import Iterable
from typing import Any

from engine.models.mlp import MLP

# A linear output's gradient is not bounded as a sigmoid's is, so a number needs smaller steps.
_RATE_FOR_CLASSES, _RATE_FOR_NUMBERS = 0.5, 0.05
_STABLE_UNITS = 64  # the curvature grows with the units, so past these a number's rate must fall


def quick_network(
    task: str, hidden: int, steps: int, seed: int, record: Iterable[int] = (), **options: Any
) -> MLP:
    rate = _RATE_FOR_CLASSES
    if task == "regression":
        rate = _RATE_FOR_NUMBERS * min(_STABLE_UNITS / hidden, 1)
    return MLP(hidden, "tanh", steps=steps, rate=rate, seed=seed, record=tuple(record), **options)


def usual_hidden(data: str) -> int:
    """Enough units to overfit the built-in world of this name, or a file."""
    return 4 if data.casefold() == "bits" else 8


def usual_steps(data: str) -> int:
    """Enough for `quick_network` to overfit the world of this name, or a file."""
    return 2000 if data.casefold() == "sine" else 500
