"""How wrong predictions are. Predictions are (..., rows, outputs), as learners give them."""

import numpy as np

from engine.arrays import Floats
from engine.data.dataset import Dataset
from engine.data.worlds import World
from engine.errors import InputError

_LEAST_CHANCE = 1e-15  # so that one confident mistake costs about 35, not infinity


def row_errors(data: Dataset, predictions: Floats) -> Floats:
    """(..., rows): 1 for a wrong class, the share of wrong 0/1 targets, or the squared error."""
    if data.task == "regression":
        return np.square(predictions[..., 0] - data.y, dtype=float)
    if data.task == "multilabel":
        return ((predictions > 0.5) != data.y).mean(-1)
    if data.outputs == 2:  # many times faster than argmax along so short an axis
        return ((predictions[..., 1] > predictions[..., 0]) != data.y).astype(float)
    return (predictions.argmax(-1) != data.y).astype(float)


def row_losses(data: Dataset, predictions: Floats, loss: str) -> Floats:
    """(..., rows): the "log" or "squared" loss. A number's loss is always its squared error."""
    if data.task == "regression":
        return row_errors(data, predictions)
    if data.task == "multilabel":
        if _is_log(loss):
            return _surprise(np.where(data.y, predictions, 1 - predictions)).sum(-1)
        return np.square(predictions - data.y, dtype=float).sum(-1)
    if _is_log(loss):
        return _surprise(predictions[..., np.arange(len(data)), data.y])
    return _squared_loss(predictions, data.y[:, None] == np.arange(data.outputs))


def true_loss(world: World, predictions: Floats, loss: str) -> Floats:
    """(...,): the loss expected on a new example, from predictions on the world's population."""
    if world.task == "regression":
        return world.true_error(predictions)
    if _is_log(loss):
        return (world.truth * _surprise(predictions)).sum(-1).mean(-1)
    return _squared_loss(predictions, world.truth).mean(-1)


def _is_log(loss: str) -> bool:
    if loss not in ("log", "squared"):
        raise InputError(f"The loss is log or squared, not {loss!r}.")
    return loss == "log"


def _surprise(chances: Floats) -> Floats:
    return -np.log(np.maximum(chances, _LEAST_CHANCE), dtype=float)


def _squared_loss(predictions: Floats, chances: np.ndarray) -> Floats:
    """Expected against 0/1 targets that are 1 with these chances. Two classes have one output."""
    first = 1 if chances.shape[-1] == 2 else 0
    p, q = predictions[..., first:], chances[:, first:].astype(float)
    return (np.square(p - q) + q * (1 - q)).sum(-1)
