"""Logistic regression by Newton's method, for many folds and lambdas at once."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats, Mask
from engine.models.linear.lasso import minimise, solve_damped

MOST_STEPS = 100
TOLERANCE = 1e-10  # on the fall in the objective that a step promises


def chances(logits: Floats) -> Floats:
    """Sigmoid of (..., 1, rows), or softmax of (..., classes, rows)."""
    if logits.shape[-2] == 1:
        return 1 / (1 + np.exp(-logits.clip(-700, 700)))
    odds = np.exp(logits - logits.max(-2, keepdims=True))
    return odds / odds.sum(-2, keepdims=True)


@dataclass(frozen=True, eq=False)
class Problem:
    """Weights are (folds, lambdas, outputs, columns); the last column is the bias."""

    A: Floats  # (folds, columns, rows)
    Y: Floats  # (folds, 1, outputs, rows) of 0 and 1
    offset: Floats | float  # the logits when every weight is at the prior mean
    squared: bool

    def logits(self, w: Floats) -> Floats:
        flat = w.reshape(len(w), -1, w.shape[3]) @ self.A
        return flat.reshape(*w.shape[:3], -1) + self.offset

    def loss(self, w: Floats) -> tuple[Floats, Floats]:
        """The summed loss, and the chances that it comes from."""
        p = chances(self.logits(w))
        if self.squared:
            return np.square(p - self.Y).sum((2, 3)), p
        right = np.abs(1 - self.Y - p)[:, :, 0] if w.shape[2] == 1 else (p * self.Y).sum(2)
        return -np.log(np.maximum(right, 1e-300)).sum(2), p

    def slope(self, p: Floats) -> Floats:
        blame = 2 * (p - self.Y) * p * (1 - p) if self.squared else p - self.Y
        return (blame.reshape(len(p), -1, p.shape[3]) @ self.A.mT).reshape(*p.shape[:3], -1)

    def curvature(self, p: Floats) -> Floats:
        """(folds, lambdas, weights, weights). For the squared loss, its Gauss-Newton part."""
        A, (folds, lambdas, outputs, _) = self.A[:, None], p.shape
        if outputs == 1:
            bend = 2 * np.square(p * (1 - p)) if self.squared else p * (1 - p)
            return (A * bend) @ A.mT
        spread = p[:, :, :, None] * A[:, :, None]
        flat = spread.reshape(folds, lambdas, -1, p.shape[3])
        H = -flat @ flat.mT
        blocks = H.reshape(folds, lambdas, outputs, -1, outputs, A.shape[2])
        np.einsum("flkikj->flkij", blocks)[...] += spread @ A[:, :, None].mT
        return H


def newton(problem: Problem, l1: Floats, l2: Floats, w: Floats) -> tuple[Floats, Mask]:
    """From w, minimise loss + Σ (l1·|w| + ½l2·w²). Also says whether the weights came to rest."""

    def objective(w: Floats) -> tuple[Floats, Floats]:
        loss, p = problem.loss(w)
        return loss + (l1 * np.abs(w) + l2 * w * w / 2).sum((2, 3)), p

    value, p = objective(w)
    going, last = np.ones(value.shape, bool), np.zeros_like(w)
    for _ in range(MOST_STEPS):
        slope = problem.slope(p) + l2 * w
        step = _step(problem.curvature(p), slope, l1, l2, w) * going[..., None, None]
        promise = -(slope * step + l1 * (np.abs(w + step) - np.abs(w))).sum((2, 3))
        for _ in range(40):
            new, p = objective(w + step)
            if not (worse := new > value * (1 + 1e-13) + 1e-13).any():
                break
            step[worse] /= 4
        w, value, last[going] = w + step, new, step[going]
        going &= promise > TOLERANCE
        if not going.any():
            break
    return w, np.abs(problem.logits(last) - problem.offset).max((2, 3)) < 0.1


def _step(H: Floats, slope: Floats, l1: Floats, l2: Floats, w: Floats) -> Floats:
    """The step to the minimum of the objective's quadratic model."""
    shape, size = w.shape, H.shape[-1]
    H = H.reshape(-1, size, size)
    slope, l1, l2, w = (np.broadcast_to(a, shape).reshape(-1, size) for a in (slope, l1, l2, w))
    damping = 1e-12 * np.diagonal(H, axis1=1, axis2=2) + 1e-14
    if not l1.any():
        return solve_damped(H, l2 + damping, -slope).reshape(shape)
    b = (H @ w[..., None])[..., 0] + (l2 + damping) * w - slope
    return (minimise(H, np.arange(len(H)), b, l1, l2 + damping, w) - w).reshape(shape)
