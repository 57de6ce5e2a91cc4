"""The loss of logistic regression, with its slope and its curvature."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats

BLOCK = 100_000  # numbers that fit the cache


def chances(logits: Floats) -> Floats:
    """Sigmoid of (..., 1, rows), or softmax of (..., classes, rows)."""
    if logits.shape[-2] == 1:
        return 1 / (1 + np.exp(np.minimum(-logits, 700)))
    odds = np.exp(logits - logits.max(-2, keepdims=True))
    return odds / odds.sum(-2, keepdims=True)


@dataclass(frozen=True, eq=False)
class Point:
    """The loss at some weights. The penalty is not in it, so it serves any lambda."""

    w: Floats  # (folds, lambdas, units, columns)
    loss: Floats  # (folds, lambdas)
    slope: Floats  # as w
    p: Floats  # (folds, lambdas, units, rows)


@dataclass(frozen=True, eq=False)
class Logistic:
    """One sigmoid unit or a softmax, on several folds of the same size."""

    A: Floats  # (folds, columns, rows); the last column is all ones, for the bias
    Y: Floats  # (folds, 1, units, rows) of 0 and 1
    offset: Floats | None  # the logits when every weight is at the prior mean
    squared: bool

    def forward(self, w: Floats) -> Floats:
        return (w.reshape(len(w), -1, w.shape[3]) @ self.A).reshape(*w.shape[:3], -1)

    def backward(self, blame: Floats) -> Floats:
        flat = blame.reshape(len(blame), -1, blame.shape[3]) @ self.A.mT
        return flat.reshape(*blame.shape[:3], -1)

    def at(self, w: Floats) -> Point:
        z = self.forward(w)
        if self.offset is not None:
            z += self.offset
        if self.squared:
            p = chances(z)
            miss = p - self.Y
            return Point(w, np.square(miss).sum((2, 3)), self.backward(2 * miss * p * (1 - p)), p)
        # Both forms are log(Σ odds) − the right logit, shifted so that the odds cannot overflow.
        top = np.maximum(z, 0) if w.shape[2] == 1 else z.max(2, keepdims=True)
        z -= top
        loss = -np.vecdot(z, self.Y).sum(2)
        p = np.exp(z, out=z)
        if w.shape[2] == 1:
            loss += np.vecdot(top, 1 - self.Y)[..., 0]
            total = p + np.exp(-top)
        else:
            total = p.sum(2, keepdims=True)
        p /= total
        return Point(w, loss + np.log(total).sum((2, 3)), self.backward(p - self.Y), p)

    def bend(self, p: Floats) -> Floats:
        """Each row's curvature along each logit. Of the squared loss, the part that is convex."""
        return 2 * np.square(p * (1 - p)) if self.squared else p * (1 - p)

    def curvature_along(self, p: Floats, bend: Floats, direction: Floats) -> Floats:
        """The Hessian times a direction, without the Hessian."""
        change = self.forward(direction)
        if p.shape[2] == 1:
            return self.backward(bend * change)
        change *= p
        return self.backward(change - p * change.sum(2, keepdims=True))

    def curvature(self, p: Floats, l2: Floats) -> Floats:
        """(folds, lambdas, weights, weights): the Hessian, or where it is unsafe a convex one."""
        if p.shape[2] > 1:
            return self._softmax_curvature(p)
        convex = self._gram(self.bend(p))
        if not self.squared:
            return convex
        exact = convex + self._gram(2 * p * (1 - p) * (p - self.Y) * (1 - 2 * p))
        safe = np.linalg.eigvalsh(exact + l2 * np.eye(l2.shape[3]))[..., :1, None] > 0
        return np.where(safe, exact, convex)

    def _gram(self, bend: Floats) -> Floats:
        A = self.A[:, None]
        return np.add.reduce([(A[..., r] * bend[..., r]) @ A[..., r].mT for r in self._blocks(1)])

    def _softmax_curvature(self, p: Floats) -> Floats:
        (folds, lambdas, units, _), columns = p.shape, self.A.shape[1]
        H = np.zeros((folds, lambdas, units * columns, units * columns))
        own = np.einsum("flkikj->flkij", H.reshape(folds, lambdas, units, columns, units, columns))
        for rows in self._blocks(units):
            A = self.A[:, None, None, :, rows]
            spread = p[:, :, :, None, rows] * A
            flat = spread.reshape(*H.shape[:3], -1)
            H -= flat @ flat.mT
            own += spread @ A.mT
        return H

    def _blocks(self, units: int) -> list[slice]:
        size = max(BLOCK // (units * self.A.shape[1]), 512)
        return [slice(start, start + size) for start in range(0, self.A.shape[2], size)]
