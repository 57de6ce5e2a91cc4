"""Newton's method for penalised logistic regression, along a path of lambdas."""

import numpy as np

from engine.arrays import Floats, Mask
from engine.models.linear.lasso import minimise, solve_damped
from engine.models.linear.logistic import Logistic, Point

MOST_STEPS = 200
TOLERANCE = 1e-8  # on the fall in the objective that a step promises; that step is still taken
SMALL = 150_000  # numbers: below this, numpy's cost per call outweighs the arithmetic
MOST_DENSE = 120  # weights, or twice that on tall data: beyond, conjugate gradients beat a Hessian


def follow_path(
    problem: Logistic, lam: Floats, r: float, start: Floats, near: Floats | None = None
) -> tuple[Floats, Mask]:
    """(folds, lambdas, units, columns) weights, and whether each set of them came to rest.

    The objective is loss + lam · Σ (r·|w| + (1 − r)·w²), over all columns but the last.
    `start` is (folds, columns − 1) weights that make every logit 0.
    `near` is a guess at the result, or NaN where there is none.
    """
    units, columns = problem.Y.shape[2], problem.A.shape[1]
    each = lam[..., None, None] * (np.arange(columns) < columns - 1)
    w, settled = np.zeros((*lam.shape, units, columns)), np.ones(lam.shape, bool)
    w[..., :-1] = start[:, None, None]
    share = problem.Y.mean(3).clip(1e-14, 1 - 1e-14)
    w[..., -1] = np.log(share / (1 - share) if units == 1 else share)
    together = w.size * (problem.A.shape[2] + units * columns) < SMALL
    search = None
    for at in [slice(None)] if together else np.argsort(-lam[0])[:, None]:
        # Where the minimum may not be unique, the start must not depend on the other lambdas.
        if search is None or near is not None or problem.squared or not lam[:, at].all():
            search = Search(
                problem, _begin(problem, w[:, at], None if near is None else near[:, at])
            )
        w[:, at], last, settled[:, at] = search.descend(r * each[:, at], 2 * (1 - r) * each[:, at])
        if not lam[:, at].all():
            settled[:, at] &= _at_rest(problem, w[:, at], last) | (lam[:, at] > 0)
    return w, settled


def _at_rest(problem: Logistic, w: Floats, step: Floats) -> Mask:
    """Toward a minimum at infinity the objective flattens, but each step adds about 1 to a logit.

    The logits of a far-out row are huge, and are allowed to move in proportion.
    """
    logits, moved = problem.forward(w), problem.forward(step)
    if w.shape[2] > 1:
        logits, moved = np.ptp(logits, 2, keepdims=True), np.ptp(moved, 2, keepdims=True)
    return np.max(np.abs(moved) - np.abs(logits) / 500, (2, 3)) < 0.1


def _begin(problem: Logistic, w: Floats, near: Floats | None) -> Point:
    """At the guess where that does better than chance, and else at w."""
    if near is None:
        return problem.at(w)
    point = problem.at(near)
    better = point.loss < problem.A.shape[2] * np.log(max(w.shape[2], 2))
    return point if better.all() else problem.at(np.where(better[..., None, None], near, w))


class Search:
    """A descent that can go on at another lambda from where it stopped."""

    def __init__(self, problem: Logistic, point: Point) -> None:
        self.problem, self.point = problem, point
        self.H: Floats | None = None  # (folds, lambdas, weights, weights), once one is needed
        self.stale = np.ones(len(point.w), bool)  # the folds whose Hessians must be made anew

    def descend(self, l1: Floats, l2: Floats) -> tuple[Floats, Floats, Mask]:
        """The minimum of loss + Σ (l1·|w| + ½l2·w²), the last step, and whether that reached it."""
        going = np.ones(self.point.loss.shape, bool)
        last, before = np.zeros_like(self.point.w), np.full(going.shape, np.inf)
        costly = self.problem.A[0].size * last.shape[2] > SMALL / 10
        # An old Hessian serves while each step leaves less than this share. A dear one gets longer.
        patience = min(last[0, 0].size / 800, 1 / 8)
        for _ in range(MOST_STEPS):
            w, slope = self.point.w, self.point.slope + l2 * self.point.w
            last[going] = self._step(slope, l1, l2)[going]
            promise = -(slope * last + l1 * (np.abs(w + last) - np.abs(w))).sum((2, 3))
            enough = TOLERANCE + 1e-10 * self._objective(self.point, l1, l2)
            going &= promise > enough
            if not going.any():
                break
            left = promise / before
            # On a loss that falls like exp(−z), each step leaves 1/e of it: take four at once.
            # The last few are taken singly, since they tell whether the weights came to rest.
            hurry = (np.abs(left - 1 / np.e) < 0.06) & (promise > 1000 * enough)
            self.stale |= (going & (left > patience)).any(1) | (not costly)
            before, start = np.where(going, promise, np.inf), self.point
            self._move(last * (going * (1 + 3 * hurry))[..., None, None], l1, l2)
            self._correct_curvature(start)
        self.stale |= not costly
        return self.point.w + last * ~going[..., None, None], last, ~going

    @staticmethod
    def _objective(at: Point, l1: Floats, l2: Floats) -> Floats:
        return at.loss + (l1 * np.abs(at.w) + l2 * at.w**2 / 2).sum((2, 3))

    def _move(self, step: Floats, l1: Floats, l2: Floats) -> None:
        start, limit = self.point.w, self._objective(self.point, l1, l2) * (1 + 1e-13)
        for _ in range(40):
            self.point = self.problem.at(start + step)
            if not (worse := self._objective(self.point, l1, l2) > limit).any():
                return
            step[worse] /= 4
            self.stale |= worse.any(1)

    def _correct_curvature(self, start: Point) -> None:
        """BFGS: make the old Hessian agree with how the slope changed over the last move."""
        if self.H is None or self.stale.all():
            return
        moved = (self.point.w - start.w).reshape(*self.H.shape[:3], 1)
        seen, expected = (self.point.slope - start.slope).reshape(moved.shape), self.H @ moved
        a, b = moved.mT @ seen, moved.mT @ expected
        sound = (a > 1e-12) & (b > 1e-12)
        self.H += seen / np.where(sound, a, np.inf) * seen.mT
        self.H -= expected / np.where(sound, b, np.inf) * expected.mT

    def _step(self, slope: Floats, l1: Floats, l2: Floats) -> Floats:
        """The step to the minimum of the objective's quadratic model."""
        shape, size = slope.shape, slope[0, 0].size
        tall = self.problem.A.shape[2] > 30 * size
        if size > MOST_DENSE * (1 + tall) and not l1.any():
            return self._conjugate_step(slope, l2)
        if self.H is None:
            self.H = np.empty((*shape[:2], size, size))
        if (stale := self.stale).any():
            self.H[stale] = self.problem[stale].curvature(self.point.p[stale], l2[stale])
            stale[:] = False
        H = self.H.reshape(-1, size, size)
        slope, l1, l2, w = (
            np.broadcast_to(each, shape).reshape(-1, size) for each in (slope, l1, l2, self.point.w)
        )
        l2 = l2 + 1e-12 * np.diagonal(H, axis1=1, axis2=2) + 1e-14  # some directions are flat
        if not l1.any():
            return solve_damped(H.copy(), l2, -slope).reshape(shape)
        b = (H @ w[..., None])[..., 0] + l2 * w - slope
        return (minimise(H, np.arange(len(w)), b, l1, l2, w) - w).reshape(shape)

    def _conjugate_step(self, slope: Floats, l2: Floats) -> Floats:
        """Conjugate gradients. The columns are orthogonal, so the diagonal is a good guide."""

        def dot(a: Floats, b: Floats) -> Floats:
            return (a * b).sum((2, 3), keepdims=True) + 1e-300

        p, A = self.point.p, self.problem.A
        bend = self.problem.bend(p)
        # One guide for all the units, so that no step shifts every class alike.
        diagonal = (bend.mean(2) @ np.square(A).mT)[:, :, None]
        l2 = l2 + 1e-12 * diagonal + 1e-14
        diagonal = diagonal + l2
        step, rest = np.zeros_like(slope), -slope
        direction = rest / diagonal
        size = dot(rest, direction)
        enough = np.maximum(size / 1000, 1e-18)
        for _ in range(min(2 * slope[0, 0].size, 500)):
            bent = self.problem.curvature_along(p, bend, direction) + l2 * direction
            reach = (size > enough) * size / dot(direction, bent)
            step, rest = step + reach * direction, rest - reach * bent
            before, size = size, dot(rest, rest / diagonal)
            if (size <= enough).all():
                break
            direction = rest / diagonal + size / before * direction
        return step
