"""A quadratic plus an L1 penalty, minimised exactly, for many folds and lambdas at once.

Cheap proximal steps guess which weights are zero. An active-set search then corrects the guess,
and solves for the other weights, so that no tolerance is left in the answer.
"""

from dataclasses import replace

import numpy as np

from engine.arrays import Floats, Ints, Mask
from engine.models.penalty import Penalty

JITTER = 1e-14  # added to a unit diagonal, so that equal columns leave a system solvable


def lasso(Z: Floats, y: Floats, lam: Floats, penalty: Penalty) -> Floats:
    """(folds, lambdas, terms): the v that minimises |y − Z·v|² + lam · cost(m + v)."""
    H, b = 2 * Z.mT @ Z, 2 * y[:, None] @ Z
    guess = _guess(H, b, lam[..., None], replace(penalty, m=0.0))
    owner = np.repeat(np.arange(len(Z)), lam.shape[1])
    each = lam.reshape(-1, 1) * np.ones(Z.shape[2])
    l1, l2 = penalty.r * each, 2 * (1 - penalty.r) * each
    v = minimise(H, owner, b[owner, 0], l1, l2, guess.reshape(each.shape))
    return v.reshape(guess.shape)


def _guess(H: Floats, b: Floats, lam: Floats, penalty: Penalty) -> Floats:
    """Accelerated proximal steps, each weight at a rate that suits its column's length."""
    length = np.sqrt(_positive(np.diagonal(H, axis1=1, axis2=2)))[:, None]
    top = np.linalg.eigvalsh(H / length / length.mT).max(1, initial=1)
    rate = 1 / (top[:, None, None] * length**2)
    keep, push, strength = np.eye(H.shape[1]) - H * rate, b * rate, lam * rate
    v = ahead = np.zeros_like(strength)
    for step in range(30 + min(H.shape[1], 200)):
        last, v = v, ahead @ keep + push
        penalty.pull(v, strength)
        ahead = v + step / (step + 3) * (v - last)
    return v


def minimise(H: Floats, owner: Ints, b: Floats, l1: Floats, l2: Floats, v: Floats) -> Floats:
    """From v, minimise ½v·H[owner]·v − b·v + Σ (l1·|v| + ½l2·v²), for each (member, weight) row."""
    result, members = v.copy(), np.arange(len(v))
    sign, solved = np.sign(v), np.zeros(len(v), bool)
    for _ in range(100 + 20 * v.shape[1]):
        product = _times(H, owner, v)
        slope = product - b + l2 * v
        # Only once the free weights are solved for may a zero one join them.
        noise = 1e-13 * (np.abs(b) + np.abs(product))
        joins = solved[:, None] & (sign == 0) & (l1 > 0) & (np.abs(slope) > l1 + noise)
        sign = np.where(joins, -np.sign(slope), sign)
        going = ~solved | joins.any(1)
        result[members] = v
        if not going.any():
            break
        members, owner, b, l1, l2, v, sign, slope = (
            each[going] for each in (members, owner, b, l1, l2, v, sign, slope)
        )
        step = _solve(H, owner, l2, -slope - l1 * sign, (sign != 0) | (l1 == 0))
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
        rows, ranked = np.split(ranked[:, None], [1 + 50_000 // size**2])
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
