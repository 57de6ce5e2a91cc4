"""The loss of logistic regression, with its gradient and its Hessian."""

from dataclasses import dataclass
from functools import reduce

import numpy as np

from engine.arrays import Floats, Mask

BLOCK = 25_000  # numbers that fit the cache, with room for those made from them
_FEWEST_ROWS = 256  # in a block, or numpy's cost per call would outweigh the cache
_LARGEST_EXPONENT = 700  # exp overflows just above
EVERY = slice(None)


def blocks(rows: int, width: int) -> list[slice]:
    """The rows, a cacheful at a time, if each takes `width` numbers."""
    size = max(BLOCK // max(width, 1), _FEWEST_ROWS)
    return [slice(start, start + size) for start in range(0, rows, size)]


def chances(logits: Floats) -> Floats:
    """Sigmoid of (..., 1, rows), or softmax of (..., classes, rows)."""
    if logits.shape[-2] == 1:
        return 1 / (1 + np.exp(np.minimum(-logits, _LARGEST_EXPONENT)))
    odds = np.exp(logits - logits.max(-2, keepdims=True))
    return odds / odds.sum(-2, keepdims=True)


@dataclass(frozen=True, eq=False)
class Point:
    """The loss at some weights. The penalty is not in it, so it serves any lambda."""

    w: Floats  # (folds, lambdas, units, columns)
    loss: Floats  # (folds, lambdas)
    gradient: Floats  # as w
    p: Floats  # (folds, lambdas, units, rows)


@dataclass(frozen=True, eq=False)
class Logistic:
    """One sigmoid unit or a softmax, on several folds of the same size."""

    A: Floats  # (folds, columns, rows); the last column is all ones, for the bias
    Y: Floats  # (folds, 1, units, rows) of 0 and 1
    offset: Floats | None  # the logits when every weight is at the prior mean
    squared: bool

    def __getitem__(self, folds: Mask) -> "Logistic":
        if folds.all():
            return self
        offset = None if self.offset is None else self.offset[folds]
        return Logistic(self.A[folds], self.Y[folds], offset, self.squared)

    def forward(self, w: Floats, rows: slice = EVERY) -> Floats:
        return (w.reshape(len(w), -1, w.shape[3]) @ self.A[..., rows]).reshape(*w.shape[:3], -1)

    def backward(self, delta: Floats, rows: slice = EVERY) -> Floats:
        flat = delta.reshape(len(delta), -1, delta.shape[3]) @ self.A[..., rows].mT
        return flat.reshape(*delta.shape[:3], -1)

    def at(self, w: Floats) -> Point:
        loss, gradient = np.zeros(w.shape[:2]), np.zeros_like(w)
        p = np.empty((*w.shape[:3], self.A.shape[2]))
        measure = _squared_loss if self.squared else _log_loss
        for rows in self._blocks(w):
            z = self.forward(w, rows)
            if self.offset is not None:
                z += self.offset[..., rows]
            part, p[..., rows], delta = measure(z, self.Y[..., rows])
            loss += part
            gradient += self.backward(delta, rows)
        return Point(w, loss, gradient, p)

    def curvature(self, p: Floats) -> Floats:
        """Each row's curvature along each logit. The squared loss's is raised to be positive."""
        if not self.squared:
            return p * (1 - p)
        return np.maximum(self._squared_curvature(p), 2 * np.square(p * (1 - p)))

    def _squared_curvature(self, p: Floats) -> Floats:
        return 2 * p * (1 - p) * (p * (1 - p) + (p - self.Y) * (1 - 2 * p))

    def hessian_times(self, p: Floats, curvature: Floats, direction: Floats) -> Floats:
        """The Hessian times a direction, without the Hessian."""
        product = np.zeros_like(direction)
        for rows in self._blocks(direction):
            change = self.forward(direction, rows)
            if p.shape[2] == 1:
                change *= curvature[..., rows]
            else:
                change *= p[..., rows]
                change -= p[..., rows] * change.sum(2, keepdims=True)
            product += self.backward(change, rows)
        return product

    def diagonal(self, curvature: Floats) -> Floats:
        """(folds, lambdas, 1, columns): the Hessian's diagonal, averaged over the units."""
        mean, parts = curvature.mean(2), blocks(self.A.shape[2], self.A.shape[1])
        return reduce(np.add, (mean[..., r] @ np.square(self.A[..., r]).mT for r in parts))[
            :, :, None
        ]

    def _blocks(self, w: Floats) -> list[slice]:
        return blocks(self.A.shape[2], max(w[..., 0].size, w.shape[3] // 4))

    def hessian(self, p: Floats, l2: Floats) -> Floats:
        """(folds, lambdas, weights, weights): the Hessian, or where it is unsafe a convex one."""
        if p.shape[2] > 1:
            return self._softmax_hessian(p)
        convex = self._gram(self.curvature(p))
        if not self.squared:
            return convex
        exact = self._gram(self._squared_curvature(p))
        safe = np.linalg.eigvalsh(exact + l2 * np.eye(l2.shape[3]))[..., :1, None] > 0
        return np.where(safe, exact, convex)

    def _gram(self, curvature: Floats) -> Floats:
        A, parts = self.A[:, None], blocks(self.A.shape[2], self.A.shape[1])
        return reduce(np.add, ((A[..., r] * curvature[..., r]) @ A[..., r].mT for r in parts))

    def _softmax_hessian(self, p: Floats) -> Floats:
        (folds, lambdas, units, _), columns = p.shape, self.A.shape[1]
        pairs = np.zeros((folds, lambdas, units, columns, units, columns))
        H = pairs.reshape(folds, lambdas, units * columns, -1)
        for rows in blocks(self.A.shape[2], units * columns):
            weighted = p[:, :, :, None, rows] * self.A[:, None, None, :, rows]
            flat = weighted.reshape(*H.shape[:3], -1)
            for k in range(columns, units * columns, columns):  # each class with those before it
                H[..., k : k + columns, :k] -= flat[..., k : k + columns, :] @ flat[..., :k, :].mT
        H += H.mT
        # Shifting every class alike changes nothing, so a class's own block offsets its others.
        np.einsum("flkikj->flkij", pairs)[...] = -pairs.sum(4)
        return H


def _squared_loss(z: Floats, Y: Floats) -> tuple[Floats, Floats, Floats]:
    """The summed loss, the chances, and the loss's gradient along each logit."""
    p = chances(z)
    return np.square(p - Y).sum((2, 3)), p, 2 * (p - Y) * p * (1 - p)


def _log_loss(z: Floats, Y: Floats) -> tuple[Floats, Floats, Floats]:
    """Likewise: log(Σ odds) − the right logit, shifted so that the odds cannot overflow."""
    sigmoid = z.shape[2] == 1
    top = np.maximum(z, 0) if sigmoid else z.max(2, keepdims=True)
    z -= top
    loss = -np.vecdot(z, Y).sum(2)
    p = np.exp(z, out=z)
    if sigmoid:
        loss += np.vecdot(top, 1 - Y)[..., 0]
        total = p + np.exp(-top)
    else:
        total = p.sum(2, keepdims=True)
    p /= total
    return loss + np.log(total).sum((2, 3)), p, p - Y
