"""Ridge's leave-one-out without refitting.

The textbook's shortcut, residual / (1 − leverage), holds for a fixed design and a fixed summed
penalty. Standardising on each fold changes the design a little, and `residuals` corrects for that.
"""

from dataclasses import dataclass

import numpy as np

from engine.arrays import ROUNDING, Floats
from engine.data.dataset import Dataset
from engine.models.linear.logistic import blocks
from engine.models.linear.model import Linear
from engine.models.linear.ridge import PrincipalAxes

# The slack of a row is 1 − leverage.
LEAST_SLACK = 1e-3  # dividing by less would cost too many digits
_NO_SLACK = 1e-13  # 0, but for rounding
_MOST_CHANGE = 0.5  # in a term's variance: each round of the correction then halves what is left
_MOST_ROUNDS = 45  # which halve it down to rounding


def has_shortcut(model: Linear, data: Dataset) -> bool:
    """Whether `residuals` applies. Imputed values and standardised powers differ in each fold."""
    plain = data.groups is None and data.time is None and not np.isnan(data.X).any()
    ridge = model.prior.r == 0 and (model.degree == 1 or not model.scale)
    return data.task == "regression" and plain and (ridge or model.lam == 0)


@dataclass(frozen=True, eq=False)
class Ridge:
    """One decomposition of all the rows, which answers for every lambda and every row left out."""

    model: Linear
    Z: Floats  # (rows, terms), centred
    y: Floats  # centred, less what the prior mean predicts
    axes: PrincipalAxes

    @classmethod
    def of(cls, model: Linear, data: Dataset) -> "Ridge":
        Z, y = model.centred(data)
        return cls(model, Z, y, PrincipalAxes.of(Z[None], y[None]))

    def weights(self, lam: float) -> Floats:
        """(terms,): the fit to all the rows, at a version 0 lambda."""
        return self.model.prior_mean + self.axes.ridge(np.array([[lam]]))[0, 0]

    def fixed_design_errors(self, lambdas: Floats) -> Floats:
        """(lambdas,): the shortcut's mean squared error, with the terms as all rows made them."""
        lam, total = self.model.prior.summed(lambdas, len(self.Z) - 1), np.zeros(len(lambdas))
        for rows in blocks(len(self.Z), len(lam)):
            residuals, slack = self._shortcut(rows, lam)
            residuals /= np.where(slack > _NO_SLACK, slack, np.nan)
            total += np.vecdot(residuals, residuals)
        return total / len(self.Z)

    def residuals(self) -> Floats:
        """(rows,): what refitting without each row would miss it by; NaN where it takes a refit.

        Those are the rows so unlike the others that they settle some direction almost alone.
        """
        lam, parts = self.model.prior.summed(self.model.lam, len(self.Z) - 1), []
        for rows in blocks(*self.Z.shape):
            (residuals,), (slack,) = self._shortcut(rows, np.array([lam]))
            slack = np.where(slack > LEAST_SLACK, slack, np.nan)
            if self.model.scale and lam:
                residuals = self._rescaled(rows, lam, residuals, slack)
            parts.append(residuals / slack)
        return np.concatenate(parts)

    def _shortcut(self, rows: slice, lam: Floats) -> tuple[Floats, Floats]:
        """(lambdas, rows) each: the residuals of the full fit, and 1 − leverage."""
        T = self.axes.V[0].T @ self.Z[rows].T
        inverse = 1 / (self.axes.squares + lam[:, None])
        return self.y[rows] - (inverse * self.axes.along) @ T, 1 - 1 / len(self.Z) - inverse @ T**2

    def _rescaled(self, rows: slice, lam: float, residuals: Floats, slack: Floats) -> Floats:
        """The residuals, corrected for each fold's own standardising.

        Without a row, term j has variance d_j in place of 1, which acts as a penalty λ·d_j toward
        m/√d_j. That is so near the fixed design that iterating on the difference soon converges.
        """
        n, z, V, squares = len(self.Z), self.Z[rows].T, self.axes.V[0], self.axes.squares.T
        d = (n - n / (n - 1) * z**2) / (n - 1)
        slow = np.abs(1 - d).max(0, initial=0) > _MOST_CHANGE
        d[:, slow] = 1
        lever = V @ (V.T @ z / (squares + lam))  # (ZᵀZ + λ)⁻¹ z
        damp = np.eye(len(V)) - V @ (V.T * squares / (squares + lam))  # λ (ZᵀZ + λ)⁻¹
        full = self.weights(lam)[:, None]
        pull, lever = self.model.prior_mean * (np.sqrt(d) - 1), lever / slack
        corrected, moved = residuals, 0.0
        for _ in range(_MOST_ROUNDS):
            before, moved = moved, damp @ ((1 - d) * (full + moved - lever * corrected) + pull)
            corrected = residuals - (z * moved).sum(0)
            if not (np.abs(moved - before) > ROUNDING * np.abs(full).max(initial=0)).any():
                break
        return np.where(slow, np.nan, corrected)
