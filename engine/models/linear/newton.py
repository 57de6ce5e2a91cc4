"""Newton's method for penalised logistic regression, along a path of lambdas."""

import numpy as np

from engine.arrays import ROUNDING, TINY, Floats, Mask
from engine.models.linear.lasso import minimise, solve_damped
from engine.models.linear.logistic import Logistic, Point
from engine.threads import check_cancelled

MOST_STEPS = 200
# On the decrease in the objective that a step predicts, absolute and relative. That step is taken.
TOLERANCE, RELATIVE_TOLERANCE = 1e-8, 1e-10
SMALL = 150_000  # numbers: below this, numpy's cost per call outweighs the arithmetic
MOST_DENSE = 120  # weights, or twice that on tall data: beyond, conjugate gradients beat a Hessian
_TALL = 30  # rows for each weight
_MOST_HESSIAN = 800  # weights: up to here, a Hessian takes over where conjugate gradients stall
_MOST_BACKTRACKS = 40  # each quarters the step, so that these leave nothing of it
_MOST_CONJUGATE = 500
_CONJUGATE_SHARE = 1e-3  # of the squared residual may remain: the next Newton step mends the rest
_LEAST_SHARE = 1e-14  # of a class, so that an absent one starts at a finite bias
_FLAT = 1e-14  # curvature added to every direction, since some have none


def follow_path(
    problem: Logistic, lam: Floats, r: float, start: Floats, guess: Floats | None = None
) -> tuple[Floats, Mask]:
    """(folds, lambdas, units, columns) weights, and whether each set of them converged.

    The objective is loss + lam · Σ (r·|w| + (1 − r)·w²), over all columns but the last.
    `start` is (folds, columns − 1) weights that make every logit 0.
    `guess` is near the result, or NaN where there is none.
    """
    units, columns = problem.Y.shape[2], problem.A.shape[1]
    each = lam[..., None, None] * (np.arange(columns) < columns - 1)
    w, converged = np.zeros((*lam.shape, units, columns)), np.ones(lam.shape, bool)
    w[..., :-1] = start[:, None, None]
    share = problem.Y.mean(3).clip(_LEAST_SHARE, 1 - _LEAST_SHARE)
    w[..., -1] = np.log(share / (1 - share) if units == 1 else share)
    together = w.size * (problem.A.shape[2] + units * columns) < SMALL
    search = None
    for at in [slice(None)] if together else np.argsort(-lam[0])[:, None]:
        # Where the minimum may not be unique, the start must not depend on the other lambdas.
        if search is None or guess is not None or problem.squared or not lam[:, at].all():
            first = _begin(problem, w[:, at], None if guess is None else guess[:, at])
            search = Search(problem, first)
        l1, l2 = r * each[:, at], 2 * (1 - r) * each[:, at]
        w[:, at], last, converged[:, at] = search.descend(l1, l2)
        if not lam[:, at].all():
            converged[:, at] &= _at_rest(problem, w[:, at], last) | (lam[:, at] > 0)
    return w, converged


def _at_rest(problem: Logistic, w: Floats, step: Floats) -> Mask:
    """Toward a minimum at infinity the objective flattens, but each step adds about 1 to a logit.

    At rest, none moves by a tenth of that. A far-out row's are huge, and may move by 0.2% more.
    """
    logits, moved = problem.forward(w), problem.forward(step)
    if w.shape[2] > 1:
        logits, moved = np.ptp(logits, 2, keepdims=True), np.ptp(moved, 2, keepdims=True)
    return np.max(np.abs(moved) - np.abs(logits) / 500, (2, 3)) < 0.1


def _begin(problem: Logistic, w: Floats, guess: Floats | None) -> Point:
    """At the guess where that does better than chance, and else at w."""
    if guess is None:
        return problem.at(w)
    point = problem.at(guess)
    better = point.loss < problem.A.shape[2] * np.log(max(w.shape[2], 2))
    return point if better.all() else problem.at(np.where(better[..., None, None], guess, w))


class Search:
    """A descent that can go on at another lambda from where it stopped."""

    def __init__(self, problem: Logistic, point: Point) -> None:
        self.problem, self.point = problem, point
        self.size = point.w[0, 0].size  # the number of weights
        self.H: Floats | None = None  # (folds, lambdas, weights, weights), once one is needed
        self.stale = np.ones(len(point.w), bool)  # the folds whose Hessians must be made anew
        most = 2 * MOST_DENSE if problem.A.shape[2] > _TALL * self.size else MOST_DENSE
        self.conjugate = np.full(len(point.w), self.size > most)  # the folds that need no Hessian

    def descend(self, l1: Floats, l2: Floats) -> tuple[Floats, Floats, Mask]:
        """The minimum of loss + Σ (l1·|w| + ½l2·w²), the last step, and whether that reached it."""
        going = np.ones(self.point.loss.shape, bool)
        last, before = np.zeros_like(self.point.w), np.full(going.shape, np.inf)
        cheap = self.problem.A[0].size * last.shape[2] <= SMALL / 10  # to make a Hessian anew
        # An old Hessian serves while each step leaves less than this share. A dear one gets longer.
        patience = min(self.size / 800, 1 / 8)
        for _ in range(MOST_STEPS):
            check_cancelled()
            w, gradient = self.point.w, self.point.gradient + l2 * self.point.w
            last[going] = self._step(gradient, l1, l2, np.asarray(going.any(1)))[going]
            decrease = -(gradient * last + l1 * (np.abs(w + last) - np.abs(w))).sum((2, 3))
            enough = TOLERANCE + RELATIVE_TOLERANCE * _objective(self.point, l1, l2)
            going &= decrease > enough
            if not going.any():
                break
            left = decrease / before
            # On a loss that falls like exp(−z), each step leaves 1/e of it: take four at once.
            # The last few are taken singly, since they tell whether the weights came to rest.
            hurry = (np.abs(left - 1 / np.e) < 0.06) & (decrease > 1000 * enough)
            self.stale |= (going & (left > patience)).any(1) | cheap
            before, start = np.where(going, decrease, np.inf), self.point
            steps = np.where(going, np.where(hurry, 4, 1), 0)
            self._line_search(last * steps[..., None, None], l1, l2)
            self._correct_hessian(start)
        self.stale |= cheap
        return self.point.w + np.where(going[..., None, None], 0, last), last, ~going

    def _line_search(self, step: Floats, l1: Floats, l2: Floats) -> None:
        start, limit = self.point.w, _objective(self.point, l1, l2) * (1 + ROUNDING / 10)
        for _ in range(_MOST_BACKTRACKS):
            self.point = self.problem.at(start + step)
            if not (worse := _objective(self.point, l1, l2) > limit).any():
                return
            step[worse] /= 4
            self.stale |= worse.any(1)

    def _correct_hessian(self, start: Point) -> None:
        """BFGS: make the old Hessian agree with how the gradient changed over the last move."""
        if self.H is None or self.stale.all():
            return
        moved = (self.point.w - start.w).reshape(*self.H.shape[:3], 1)
        seen, expected = (self.point.gradient - start.gradient).reshape(moved.shape), self.H @ moved
        a, b = moved.mT @ seen, moved.mT @ expected
        sound = (a > ROUNDING) & (b > ROUNDING)
        self.H += seen / np.where(sound, a, np.inf) * seen.mT
        self.H -= expected / np.where(sound, b, np.inf) * expected.mT

    def _step(self, gradient: Floats, l1: Floats, l2: Floats, folds: Mask) -> Floats:
        """For these folds, the step to the minimum of the objective's quadratic model."""
        step: Floats = np.zeros_like(gradient)
        by_hessian = folds if l1.any() else folds & ~self.conjugate
        if by_hessian.any():
            step[by_hessian] = self._hessian_step(gradient, l1, l2, by_hessian)
        if (rest := folds & ~by_hessian).any():
            p = self.point.p if rest.all() else self.point.p[rest]
            step[rest], rounds = _conjugate_step(self.problem[rest], p, gradient[rest], l2[rest])
            # They slow down as the classes come apart. A round for every four weights costs about
            # what a Hessian does.
            self.conjugate[rest] = (rounds < self.size / 4) | (self.size > _MOST_HESSIAN)
        return step

    def _hessian_step(self, gradient: Floats, l1: Floats, l2: Floats, folds: Mask) -> Floats:
        if self.H is None:
            self.H = np.zeros((*gradient.shape[:2], self.size, self.size))
        if (stale := self.stale & folds).any():
            self.H[stale] = self.problem[stale].hessian(self.point.p[stale], l2[stale])
            self.stale &= ~stale
        H, shape = self.H[folds].reshape(-1, self.size, self.size), gradient.shape
        gradient, l1, l2, w = (
            np.broadcast_to(each, shape)[folds].reshape(-1, self.size)
            for each in (gradient, l1, l2, self.point.w)
        )
        l2 = l2 + ROUNDING * np.diagonal(H, axis1=1, axis2=2) + _FLAT
        if l1.any():
            b = (H @ w[..., None])[..., 0] + l2 * w - gradient
            return (minimise(H, np.arange(len(w)), b, l1, l2, w) - w).reshape(-1, *shape[1:])
        return solve_damped(H, l2, -gradient).reshape(-1, *shape[1:])


def _objective(at: Point, l1: Floats, l2: Floats) -> Floats:
    return at.loss + (l1 * np.abs(at.w) + l2 * at.w**2 / 2).sum((2, 3))


def _conjugate_step(
    problem: Logistic, p: Floats, gradient: Floats, l2: Floats
) -> tuple[Floats, Floats]:
    """Newton's step by conjugate gradients, and (folds,): how many rounds each took.

    The columns are orthogonal, so the Hessian's diagonal is a good preconditioner.
    """

    def dot(a: Floats, b: Floats) -> Floats:
        return (a * b).sum((2, 3), keepdims=True) + TINY

    curvature = problem.curvature(p)
    # One preconditioner for all the units, so that no step shifts every class alike.
    diagonal = problem.diagonal(curvature)
    l2 = l2 + ROUNDING * diagonal + _FLAT
    diagonal = diagonal + l2
    step: Floats = np.zeros_like(gradient)
    residual, rounds = -gradient, np.zeros(len(p))
    direction = residual / diagonal
    size = dot(residual, direction)
    enough = np.maximum(size * _CONJUGATE_SHARE, TOLERANCE**2 / 100)
    for _ in range(min(2 * gradient[0, 0].size, _MOST_CONJUGATE)):
        going = size > enough
        rounds[going.any((1, 2, 3))] += 1
        product = problem.hessian_times(p, curvature, direction) + l2 * direction
        length = np.where(going, size, 0) / dot(direction, product)
        step, residual = step + length * direction, residual - length * product
        before, size = size, dot(residual, residual / diagonal)
        if (size <= enough).all():
            break
        direction = residual / diagonal + size / before * direction
    return step, rounds
