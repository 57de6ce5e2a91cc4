"""Least squares under an L2 penalty, solved along the principal axes of the terms."""

from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats, Mask
from engine.threads import one_blas_thread

EPSILON = np.finfo(float).eps
_FOR_THREADS, _WIDE = 2e8, 200  # operations, and terms
_LEAST_EIGENVALUE = 1e-5  # of the largest: the normal equations then keep eleven digits
_CLEAR = 32  # times the rounding


def threads_for(rows: int, terms: int) -> AbstractContextManager[None]:
    """BLAS's threads gain nothing on a small or narrow problem; on a busy machine, they stall."""
    large = terms >= _WIDE and rows * terms * min(rows, terms) >= _FOR_THREADS
    return nullcontext() if large else one_blas_thread()


@dataclass(frozen=True, eq=False)
class PrincipalAxes:
    """Z·V has orthogonal columns. Along a direction that the rows never take, V is zero."""

    V: Floats  # (folds, terms, axes)
    squares: Floats  # (folds, axes): each column's sum of squares, or 1 where V is zero
    along: Floats  # (folds, axes): each column's product with the target

    @classmethod
    def of(cls, Z: Floats, y: Floats) -> "PrincipalAxes":
        """From centred (folds, rows, terms) and (folds, rows)."""
        with threads_for(*Z.shape[1:]):
            return cls._by_gram(Z, y) or cls._by_qr(Z, y)

    @classmethod
    def _by_gram(cls, Z: Floats, y: Floats) -> "PrincipalAxes | None":
        tall = Z.shape[1] > Z.shape[2]
        squares, V = np.linalg.eigh(Z.mT @ Z if tall else Z @ Z.mT)
        if not tall:  # centring has emptied one axis
            squares, V = squares[:, 1:], V[..., 1:]
        # The normal equations are quick, but lose twice the digits that QR does. They serve if
        # each axis is long or else empty, as one is for the 0/1 columns of each category.
        long = squares > _LEAST_EIGENVALUE * squares[:, -1:]
        if not long.all():
            short = (V * ~long[:, None])[..., ~long.all(0)]
            if not tall or _is_real(_lengths(Z @ short)[:, 0], _lengths(Z), short).any():
                return None
            V, squares = V * long[:, None], np.where(long, squares, 1)
        V = V if tall else Z.mT @ (V / np.sqrt(squares[:, None]))
        return cls(V, squares, (y[:, None] @ Z @ V)[:, 0])

    @classmethod
    def _by_qr(cls, Z: Floats, y: Floats) -> "PrincipalAxes":
        R = np.concatenate([Z.mT, y[:, None]], 1).mT
        R = np.asarray(np.linalg.qr(R, "r")) if Z.shape[1] > Z.shape[2] else R
        R, y = R[..., :-1], R[..., -1]
        lengths = _lengths(R)
        # Longest columns first: the SVD then resolves columns of very different sizes.
        order = np.argsort(-lengths)
        U, s, Vt = np.linalg.svd(np.take_along_axis(R, order, 2), full_matrices=False)
        V = np.take_along_axis(Vt, np.argsort(order), 2).mT
        real = _is_real(s, lengths, V) & ((lengths > 0).sum(2) > np.arange(s.shape[1]))
        real[:, Z.shape[1] - 1 :] = False  # centring has used up one row
        along = (y[:, None] @ U)[:, 0] * s
        return cls(V * real[:, None], np.where(real, s * s, 1), along * real)

    def ridge(self, lam: Floats) -> Floats:
        """(folds, lambdas, terms). At lambda 0, the shortest of the weights that fit best."""
        return (self.along[:, None] / (self.squares[:, None] + lam[..., None])) @ self.V.mT


def _lengths(columns: Floats) -> Floats:
    """(folds, rows, columns) -> (folds, 1, columns)"""
    return np.sqrt(np.vecdot(columns.mT, columns.mT))[:, None]


def _is_real(sizes: Floats, lengths: Floats, V: Floats) -> Mask:
    """Whether each axis stands clear of the rounding in the columns that make it up."""
    return sizes > _CLEAR * EPSILON * np.sqrt(V.shape[1]) * (lengths @ np.abs(V))[:, 0]
