"""How wrong predictions are. Predictions are (..., rows, outputs), as learners give them."""

from typing import Literal, NamedTuple

import numpy as np

from engine.arrays import Floats, Ints, Mask
from engine.data.dataset import Dataset
from engine.data.worlds import World
from engine.errors import InputError

_LEAST_CHANCE = 1e-15  # so that one confident mistake costs about 35, not infinity


class Figure(NamedTuple):
    """A score, or None and the reason why it is undefined."""

    value: float | None
    reason: str = ""


def row_errors(data: Dataset, predictions: Floats) -> Floats:
    """(..., rows): 1 for a wrong class, the share of wrong 0/1 targets, or the squared error."""
    if data.task == "regression":
        misses = np.subtract(predictions[..., 0], data.y, dtype=float)
        return np.square(misses, out=misses)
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
            return _log_loss(np.where(data.y, predictions, 1 - predictions)).sum(-1)
        return np.square(predictions - data.y, dtype=float).sum(-1)
    if _is_log(loss):
        return _log_loss(predictions[..., np.arange(len(data)), data.y])
    return _squared_loss(predictions, data.y[:, None] == np.arange(data.outputs))


def true_loss(world: World, predictions: Floats, loss: str) -> Floats:
    """(...,): the loss expected on a new example, from predictions on the world's population."""
    if world.task == "regression":
        return world.true_error(predictions)
    if _is_log(loss):
        return (world.truth * _log_loss(predictions)).sum(-1).mean(-1)
    return _squared_loss(predictions, world.truth).mean(-1)


def confusion(data: Dataset, predictions: Floats) -> Ints:
    """(classes, classes): how many rows of each class (down) were called each class (across)."""
    k = data.outputs
    return np.bincount(data.y * k + predictions.argmax(-1), minlength=k * k).reshape(k, k)


def balanced_accuracy(data: Dataset, predictions: Floats) -> Figure:
    """The share right within each class that occurs, averaged over those classes."""
    if reason := _why_not_classes(data):
        return Figure(None, reason)
    counts = confusion(data, predictions)
    sizes = counts.sum(1)
    return Figure(float(np.mean(counts.diagonal()[sizes > 0] / sizes[sizes > 0])))


def auc(
    data: Dataset, predictions: Floats, folds: Ints | None = None, positive: int | None = None
) -> Figure:
    """The chance that a row of a class is ranked above a row of another, averaged over classes.

    With each row's fold number, only rows of one fold are compared. Pooling would rank the
    chances of different models: under leave-one-out, that gives a constant model an AUC of 0.
    Forward in time they are pooled, since within any stretch of a random walk the lows later rise.
    """
    if reason := _why_not_classes(data):
        return Figure(None, reason)
    if folds is None or data.time is not None:
        folds = np.zeros(len(data), int)
    fold = np.unique(folds, return_inverse=True)[1]
    classes = np.unique(data.y) if positive is None else [positive]
    counts = [_ranked_pairs(predictions[:, k], data.y == k, fold) for k in classes]
    if not (shares := [right / pairs for right, pairs in counts if pairs]):
        return Figure(None, "no fold tests rows of two classes, so there is nothing to rank")
    return Figure(float(np.mean(shares)))


def average_precision(data: Dataset, predictions: Floats, positive: int | None = None) -> Figure:
    """The area under the precision-recall curve, of one class or averaged over them all."""
    if reason := _why_not_classes(data):
        return Figure(None, reason)
    areas = []
    for k in np.unique(data.y) if positive is None else [positive]:
        members = data.y == k
        if not members.any():
            return Figure(None, "no tested row is of the positive class")
        caught, alarms = alarms_at(predictions[:, k], members, predictions[members, k], "left")
        areas.append(np.mean(caught / alarms))
    return Figure(float(np.mean(areas)))


def alarms_at(
    chances: Floats, members: Mask, thresholds: Floats, side: Literal["left", "right"] = "right"
) -> tuple[Ints, Ints]:
    """How many members, and how many rows, are above each threshold; or at it too, if "left"."""
    caught, alarms = (
        len(some) - np.searchsorted(np.sort(some), thresholds, side)
        for some in (chances[members], chances)
    )
    return caught, alarms


def _why_not_classes(data: Dataset) -> str:
    if data.task != "classification":
        return "the target is not one column of classes"
    return "the tested rows hold fewer than two classes" if len(np.unique(data.y)) < 2 else ""


def _ranked_pairs(chances: Floats, members: Mask, fold: Ints) -> tuple[float, int]:
    """Of the pairs of a member and an outsider in one fold: those in order (ties half), and all."""
    n = len(chances)
    keys = fold * n + np.unique(chances, return_inverse=True)[1]
    outsiders, own, floor = np.sort(keys[~members]), keys[members], fold[members] * n
    first, below, up_to, end = np.searchsorted(outsiders, [floor, own, own + 1, floor + n])
    return float(((below + up_to) / 2 - first).sum()), int((end - first).sum())


def _is_log(loss: str) -> bool:
    if loss not in ("log", "squared"):
        raise InputError(f"The loss is log or squared, not {loss!r}.")
    return loss == "log"


def _log_loss(chances: Floats) -> Floats:
    return -np.log(np.maximum(chances, _LEAST_CHANCE), dtype=float)


def _squared_loss(predictions: Floats, chances: np.ndarray) -> Floats:
    """Expected against 0/1 targets that are 1 with these chances. Two classes have one output."""
    first = 1 if chances.shape[-1] == 2 else 0
    p, q = predictions[..., first:], chances[:, first:].astype(float)
    return (np.square(p - q) + q * (1 - q)).sum(-1)
