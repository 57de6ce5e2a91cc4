"""The linear learner: least squares for a number, logistic regression for classes."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats, Ints, Mask
from engine.data.dataset import Dataset
from engine.errors import InputError
from engine.models.learner import Fold
from engine.models.linear.basis import Basis, Terms
from engine.models.linear.lasso import lasso
from engine.models.linear.logistic import Problem, chances, newton
from engine.models.linear.ridge import Axes
from engine.models.penalty import Penalty

BATCH = 400_000  # numbers held for the folds that are fitted together


@dataclass(frozen=True, eq=False)
class Fits:
    """One model for each fold and lambda."""

    basis: Basis
    weights: Floats  # (folds, lambdas, units, terms), as the penalty sees them
    bias: Floats  # (folds, lambdas, units)
    settled: Mask  # (folds, lambdas): False where ever larger weights would fit ever better
    link: str  # "identity", "softmax" (a sigmoid, for one unit), "sigmoids" or "shares"

    def predict(self, X: Floats) -> Floats:
        """(folds, rows, inputs) -> (folds, lambdas, rows, outputs). One fold may omit its axis."""
        flat = self.weights.reshape(len(self.bias), self.bias[0].size, -1) @ self.basis(X).mT
        out = flat.reshape(*self.bias.shape, X.shape[-2]) + self.bias[..., None]
        if self.link == "softmax":
            out = chances(out if out.shape[2] > 1 else np.concatenate([0 * out, out], 2))
        elif self.link != "identity":
            out = chances(out[..., None, :])[..., 0, :]
        return (out / out.sum(2, keepdims=True) if self.link == "shares" else out).mT


@dataclass(frozen=True)
class Linear:
    """A weighted sum of the inputs' powers, fitted to the exact minimum of loss plus penalty.

    A number is fitted by least squares. Classes are fitted by the log loss, or with
    `loss="squared"` by the squared error of a sigmoid.
    """

    degree: int = 1
    loss: str | None = None
    lam: float = 0.0
    penalty: str = "l2"
    prior_mean: float = 0.0
    penalty_version: int = 0
    l1_share: float = 0.5
    scale: bool = True

    def __post_init__(self) -> None:
        if not isinstance(self.degree, int | np.integer) or self.degree < 1:
            raise InputError(f"The degree is a whole number from 1 up, not {self.degree!r}.")
        if self.loss not in (None, "squared", "log"):
            raise InputError(f"The loss is squared or log, not {self.loss!r}.")
        if not 0 <= self.lam < np.inf:
            raise InputError(f"Lambda is a finite number from 0 up, not {self.lam!r}.")
        _ = self.prior  # which checks the rest

    @property
    def prior(self) -> Penalty:
        return Penalty(self.penalty, self.prior_mean, self.penalty_version, self.l1_share)

    @property
    def stages(self) -> Sequence[int]:
        return (0,)

    def fit(self, data: Dataset, lambdas: Floats | None = None) -> Fits:
        """Fit all the rows, as a single fold."""
        lambdas = np.array([self.lam]) if lambdas is None else lambdas
        X, terms = np.ascontiguousarray(data.design().T), Terms.of(data, self.degree)
        return self._fit(data, terms, X.T[None], data.y[None], lambdas[None])

    def predict_folds(self, data: Dataset, folds: Iterable[Fold]) -> Iterator[Floats]:
        columns, terms = np.ascontiguousarray(data.design().T), Terms.of(data, self.degree)
        for batch in _batches(folds, len(terms) + 1, data.outputs):
            alike, answers = defaultdict(list), {}
            for fold in batch:
                alike[len(fold.train), len(fold.lambdas)].append(fold)
            for group in alike.values():
                train = np.array([fold.train for fold in group])
                lambdas = np.array([fold.lambdas for fold in group], float)
                fits = self._fit(data, terms, _rows(columns, train), data.y[train], lambdas)
                most = max(len(fold.test) for fold in group)
                test = np.array([np.resize(fold.test, most) for fold in group], int)
                answers |= dict(zip(group, fits.predict(_rows(columns, test)), strict=True))
            yield from (answers[fold][:, None, : len(fold.test)] for fold in batch)

    def _fit(self, data: Dataset, terms: Terms, X: Floats, y: Floats, lambdas: Floats) -> Fits:
        basis, Z = Basis.fit(terms, X, self.scale)
        lam, m = self.prior.summed(lambdas, X.shape[1]), self.prior_mean
        if data.task == "regression":
            if self.loss == "log":
                raise InputError("The log loss is for classes: a number takes the squared loss.")
            mean = y.mean(1, keepdims=True)
            v = self._least_squares(Z, y - mean - (m * Z.sum(2) if m else 0), lam)
            bias = np.broadcast_to(mean, lam.shape)[..., None]
            return Fits(basis, v[:, :, None] + m, bias, np.ones(lam.shape, bool), "identity")
        Y = y.mT if data.task == "multilabel" else y[:, None] == np.arange(data.outputs)[:, None]
        if data.task == "classification" and (data.outputs == 2 or self.loss != "squared"):
            link, targets = "softmax", [Y[:, 1:] if data.outputs == 2 else Y]
        else:
            link = "sigmoids" if data.task == "multilabel" else "shares"
            targets = np.split(Y, data.outputs, 1)
        solved = [self._logistic(Z, each.astype(float), lam) for each in targets]
        v, bias, settled = (np.concatenate(part, 2) for part in zip(*solved, strict=True))
        return Fits(basis, v + m, bias, settled.all(2), link)

    def _least_squares(self, Z: Floats, y: Floats, lam: Floats) -> Floats:
        """(folds, lambdas, terms): the weights, less the prior mean."""
        if self.prior.r == 0 or not lam.any() or not Z.size:
            return Axes.of(Z, y).ridge(lam)
        v = lasso(Z, y, np.where(lam > 0, lam, lam.max()), self.prior)
        return v if lam.all() else np.where(lam[..., None] > 0, v, Axes.of(Z, y).ridge(lam))

    def _logistic(self, Z: Floats, Y: Floats, lam: Floats) -> tuple[Floats, Floats, Mask]:
        r, m = self.prior.r, self.prior_mean
        offset = m * Z.sum(2)[:, None, None] if m else 0.0
        # An L2 penalty is the same along any axes, and the principal ones are well conditioned.
        V = None if r else Axes.of(Z, Y[:, 0]).V
        A = np.concatenate([Z.mT if V is None else V.mT @ Z.mT, np.ones_like(Y[:, :1])], 1)
        each = lam[..., None, None] * (np.arange(A.shape[1]) < A.shape[1] - 1)
        w = np.zeros((*lam.shape, Y.shape[1], A.shape[1]))
        share = Y.mean(2).clip(1e-14, 1 - 1e-14)[:, None]
        w[..., -1] = np.log(share / (1 - share) if Y.shape[1] == 1 else share)
        problem = Problem(A, Y[:, None], offset, self.loss == "squared")
        w, settled = newton(problem, r * each, 2 * (1 - r) * each, w)
        v = w[..., :-1] if V is None else w[..., :-1] @ V.mT[:, None]
        return v, w[..., -1], settled[..., None]


def _rows(columns: Floats, rows: Ints) -> Floats:
    """(folds, rows, inputs), with the rows innermost in memory, where numpy sums them fastest."""
    return np.moveaxis(columns.take(rows, 1), 0, 2)


def _batches(folds: Iterable[Fold], width: int, outputs: int) -> Iterator[list[Fold]]:
    batch, size = [], 0
    for fold in folds:
        batch.append(fold)
        size += (len(fold.train) + len(fold.test) + width) * (width + len(fold.lambdas) * outputs)
        if size > BATCH:
            yield batch
            batch, size = [], 0
    yield batch
