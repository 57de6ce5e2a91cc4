"""A quadratic plus an L1 penalty, minimised exactly, for many folds and lambdas at once.

Cheap proximal steps guess which weights are zero. An active-set search then corrects the guess,
and solves for the other weights, so that no tolerance is left in the answer.
"""

from dataclasses import replace

import numpy as np

from engine.arrays import ROUNDING, Floats, Ints, Mask
from engine.models.penalty import Penalty

FEW = 24  # terms: for fewer, a poor guess is soon put right
_MOST_CONDITION = 1e4  # beyond this condition number, proximal steps barely move
_LAST_STOP = 1e-9  # of the largest lambda: below this, halving it again changes few weights
_NOISE = 1e-13  # of a gradient's terms is rounding, and lets no weight in
_CACHED = 50_000  # numbers in the systems that are solved together
JITTER = 1e-14  # a share added to the diagonal, so that equal columns leave a system solvable


def lasso(Z: Floats, y: Floats, lam: Floats, penalty: Penalty) -> Floats:
    """(folds, lambdas, terms): the v that minimises |y − Z·v|² + lam · cost(m + v), for lam > 0."""
    H, b = 2 * (Z.mT @ Z), 2 * (y[:, None] @ Z)

    def finish(lam: Floats, start: Floats) -> Floats:
        owner = np.repeat(np.arange(len(H)), lam.shape[1])
        each = lam.reshape(-1, 1) * np.ones(H.shape[1])
        l1, l2 = penalty.r * each, 2 * (1 - penalty.r) * each
        v = minimise(H, owner, b[owner, 0], l1, l2, start.reshape(each.shape))
        return v.reshape(start.shape)

    if (guess := _guess(H, b, lam[..., None], penalty, Z.shape[1])) is not None:
        return finish(lam, guess)
    # Come down from the lambda at which all is zero, so that few weights change at a time.
    result = np.zeros((*lam.shape, H.shape[1]))
    v: Floats = np.zeros_like(b)
    stop = top = np.abs(b).max(2) / penalty.r
    for at in np.argsort(-lam[0])[:, None]:
        while (stop / 2 > np.maximum(lam[:, at], _LAST_STOP * top)).any():
            v = finish(stop := np.maximum(stop / 2, lam[:, at]), v)
        result[:, at] = v = finish(lam[:, at], v)
        stop = np.minimum(stop, lam[:, at])
    return result


def _guess(H: Floats, b: Floats, lam: Floats, penalty: Penalty, rows: int) -> Floats | None:
    """Accelerated proximal steps, or None where they would be too slow to help."""
    terms, penalty = H.shape[1], replace(penalty, m=0.0)
    if terms >= max(rows, FEW):
        return None
    diagonal = _positive(np.diagonal(H, axis1=1, axis2=2))[:, None]
    spectrum = np.linalg.eigvalsh(H / np.sqrt(diagonal * diagonal.mT)).clip(ROUNDING)
    condition = (spectrum[:, -1] / spectrum[:, 0]).max()
    if terms >= FEW and condition > _MOST_CONDITION:
        return None
    rate = 1 / (spectrum[:, -1, None, None].clip(1) * diagonal)
    keep, push, strength = np.eye(terms) - H * rate, b * rate, lam * rate
    v = ahead = np.zeros_like(strength)
    # FISTA needs steps in proportion to √condition. Past a few for each term, solving is cheaper.
    for step in range(int(min(10 + 5 * condition**0.5, 30 + 4 * terms))):
        last, v = v, ahead @ keep + push
        penalty.pull(v, strength)
        ahead = v + min(step / (step + 3), 1 - 2 / (condition**0.5 + 1)) * (v - last)
    return v


def minimise(H: Floats, owner: Ints, b: Floats, l1: Floats, l2: Floats, v: Floats) -> Floats:
    """From v, minimise ½v·H[owner]·v − b·v + Σ (l1·|v| + ½l2·v²), for each (member, weight) row."""
    result, members = v.copy(), np.arange(len(v))
    sign, solved = np.sign(v), np.zeros(len(v), bool)
    for _ in range(100 + 20 * v.shape[1]):  # far more than it takes: a guard against cycling
        product = _times(H, owner, v)
        gradient = product - b + l2 * v
        # Only once the free weights are solved for may a zero one join them.
        noise = _NOISE * (np.abs(b) + np.abs(product))
        may_join = solved[:, None] & (sign == 0) & (l1 > 0)
        excess = np.where(may_join, np.abs(gradient) - l1 - noise, 0)
        joins = excess > excess.max(1, keepdims=True, initial=0) / 2
        sign = np.where(joins, -np.sign(gradient), sign)
        going = ~solved | joins.any(1)
        result[members] = v
        if not going.any():
            break
        members, owner, b, l1, l2, v, sign, gradient = (
            each[going] for each in (members, owner, b, l1, l2, v, sign, gradient)
        )
        step = _solve(H, owner, l2, -gradient - l1 * sign, (sign != 0) | (l1 == 0))
        crossing = (step * sign < 0) & (l1 > 0)
        reach = np.divide(-v, step, out=np.full_like(v, np.inf), where=crossing)
        share = reach.min(1, keepdims=True, initial=1)
        stopped = reach <= share
        v, sign = np.where(stopped, 0, v + share * step), np.where(stopped, 0, sign)
        solved = ~stopped.any(1)
    return result


def _times(H: Floats, owner: Ints, v: Floats) -> Floats:
    """H[owner] @ v for sorted owners, without a copy of H for each member."""
    place = np.arange(len(owner)) - np.searchsorted(owner, owner)
    table = np.zeros((len(H), place.max() + 1, v.shape[1]))
    table[owner, place] = v
    return (table @ H)[owner, place]


def _solve(H: Floats, owner: Ints, l2: Floats, target: Floats, free: Mask) -> Floats:
    """Solve (H + l2)·step = target among the free weights; members of like size go together."""
    step, counts = np.zeros_like(target), free.sum(1)
    order, ranked = np.argsort(~free, axis=1, kind="stable"), np.argsort(-counts)
    while len(ranked) and (size := counts[ranked[0]]):
        rows, ranked = np.split(ranked[:, None], [1 + _CACHED // size**2])
        ranked, chosen = ranked[:, 0], order[rows[:, 0], :size]
        used = free[rows, chosen]
        A = H[owner[rows, None], chosen[:, :, None], chosen[:, None]]
        A *= used[:, :, None] & used[:, None]
        step[rows, chosen] = solve_damped(A, l2[rows, chosen], target[rows, chosen] * used)
    return step


def solve_damped(A: Floats, l2: Floats, target: Floats) -> Floats:
    """Solve (A + diag l2)·x = target, for a stack of semidefinite A, which is overwritten."""
    diagonal = np.einsum("...ii->...i", A)
    diagonal[...] = _positive(diagonal + l2) * (1 + JITTER)
    return np.linalg.solve(A, target[..., None])[..., 0]


def _positive(diagonal: Floats) -> Floats:
    return np.where(diagonal > 0, diagonal, 1)
