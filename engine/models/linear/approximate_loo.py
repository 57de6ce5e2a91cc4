"""Approximate leave-one-out: one Newton step stands in for each refit.

Without row i, the objective's gradient at the full fit is minus that row's own. One Newton step
from there moves the row's own outputs by K(I − WK)⁻¹g, where g and W are the gradient and the
curvature of its loss, and K = zᵀH⁻¹z. For ridge this is the textbook's residual/(1 − leverage).
"""

from dataclasses import dataclass

import numpy as np

from engine.arrays import ROUNDING, TINY, Floats
from engine.data.dataset import Dataset
from engine.models.linear.logistic import blocks, chances
from engine.models.linear.model import Fits, Linear


@dataclass(frozen=True, eq=False)
class NewtonSteps:
    predictions: Floats  # (rows, outputs): about what a fit without each row would say of it
    leverage: Floats  # (rows,): from 0 to 1; the nearer 1, the less one step can be trusted
    doubt: Floats  # (rows,): larger where a refit is likelier to change the row's error


def newton_steps(model: Linear, data: Dataset, fit: Fits) -> NewtonSteps:
    """From the `fit` of `model` to all the rows."""
    Z = np.column_stack([fit.basis(data.design())[0], np.ones(len(data))])  # (rows, columns)
    w = np.column_stack([fit.weights[0, 0], fit.bias[0, 0]])  # (units, columns)
    scores, (units, columns) = Z @ w.T, w.shape
    parts = blocks(len(Z), units * units * columns // 8)  # larger than usual, for the products

    hessian = np.zeros((units, units, columns, columns))
    for rows in parts:
        _, W = _derivatives(model, data, scores[rows], data.y[rows])
        weighted = (W[..., None] * Z[rows, None, None]).reshape(len(W), -1)
        hessian += (weighted.T @ Z[rows]).reshape(hessian.shape)
    inverse = _penalised_inverse(model, len(data), hessian, w)

    steps, leverage = np.empty_like(scores), np.empty(len(Z))
    for rows in parts:
        g, W = _derivatives(model, data, scores[rows], data.y[rows])
        K = np.vecdot((Z[rows] @ inverse).reshape(*W.shape, columns), Z[rows, None, None])
        hat = W @ K  # (rows, units, units)
        leverage[rows] = np.linalg.norm(hat, axis=(1, 2)).clip(0, 1)
        rest = np.eye(units) * (1 + ROUNDING) - hat
        steps[rows] = (K @ np.linalg.solve(rest, g[..., None]))[..., 0]

    scores += steps
    doubt = np.abs(steps).max(1)
    if data.classes:  # a step matters only if the two likeliest classes are about as close
        ranked = np.sort(scores if units > 1 else np.column_stack([scores, 0 * scores]))
        doubt = doubt / (ranked[:, -1] - ranked[:, -2] + ROUNDING)
    return NewtonSteps(fit.outputs(scores.T[None, None])[0, 0], leverage, doubt)


def _derivatives(model: Linear, data: Dataset, scores: Floats, y: Floats) -> tuple[Floats, Floats]:
    """Of each row's loss along its (rows, units) scores: g as those, and W (rows, units, units)."""
    units = scores.shape[1]
    if not data.classes:
        return 2 * (scores - y[:, None]), np.full((len(y), 1, 1), 2.0)
    targets = y[:, None] == np.arange(data.outputs)[-units:]
    if model.loss == "squared":  # a sigmoid for each unit, with the Gauss-Newton curvature
        p = chances(scores[..., None, None])[..., 0, 0]
        slope = p * (1 - p)
        return 2 * (p - targets) * slope, 2 * np.square(slope)[..., None] * np.eye(units)
    p = chances(scores.T).T
    return p - targets, p[..., None] * (np.eye(units) - p[:, None])


def _penalised_inverse(model: Linear, n: int, hessian: Floats, w: Floats) -> Floats:
    """(columns, units · units · columns): H⁻¹, for the weights that an L1 penalty leaves free."""
    (units, columns), prior = w.shape, model.prior
    lam, is_bias = prior.summed(model.lam, n - 1), np.arange(w.size) % columns == columns - 1
    H = hessian.transpose(0, 2, 1, 3).reshape(w.size, w.size)
    H = H + np.diag(np.where(is_bias, 0, 2 * lam * (1 - prior.r)))
    free = np.diagonal(H) > 0
    if lam * prior.r:
        free &= is_bias | (w.ravel() != prior.m)
    # With a unit diagonal, only the directions that are truly flat count as flat.
    scale = np.where(free, np.diagonal(H).clip(TINY) ** -0.5, 0)
    scale = np.outer(scale, scale)
    inverse = np.linalg.pinv(H * scale, hermitian=True, rtol=ROUNDING) * scale
    return (
        inverse.reshape(units, columns, units, columns).transpose(1, 0, 2, 3).reshape(columns, -1)
    )
