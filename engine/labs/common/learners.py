"""A network for labs that train thousands: small, and quick to overfit."""

from collections.abc import Iterable

from engine.models.mlp import MLP


def quick_network(
    task: str, hidden: int, steps: int, seed: int, record: Iterable[int] = (), lam: float = 0.0
) -> MLP:
    rate = 0.05 if task == "regression" else 0.5
    return MLP(hidden, "tanh", steps=steps, rate=rate, lam=lam, seed=seed, record=tuple(record))
