"""The linear learner: least squares for a number, logistic regression for classes."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice

import numpy as np

from engine.arrays import Floats, Ints, Mask, transposed
from engine.data.dataset import Dataset
from engine.errors import InputError
from engine.models.learner import Fold, in_batches
from engine.models.linear.basis import Basis, Terms
from engine.models.linear.lasso import lasso
from engine.models.linear.logistic import Logistic, chances
from engine.models.linear.newton import follow_path
from engine.models.linear.ridge import PrincipalAxes, threads_for
from engine.models.penalty import Penalty
from engine.threads import cores, parallel_map

BATCH = 400_000  # numbers held for the folds that are fitted together
_FEWEST_FOLDS, _SHARED_ROWS = 3, 0.9  # a warm start costs a fit, and pays if so many share so much
_BLOCK = 2048  # rows
MOST_SPARSE = 5_000  # weights under an L1 penalty, whose solver holds a square table of them


@dataclass(frozen=True, eq=False)
class Fits:
    """One model for each fold and lambda."""

    basis: Basis
    weights: Floats  # (folds, lambdas, units, terms), as the penalty sees them
    bias: Floats  # (folds, lambdas, units)
    converged: Mask  # (folds, lambdas): False where ever larger weights would fit ever better
    link: str  # "identity", "softmax" (a sigmoid, for one unit), "sigmoids" or "shares"

    def __getitem__(self, at: int) -> "Fits":
        """The models at one lambda."""
        weights, bias, converged = (
            self.weights[:, [at]],
            self.bias[:, [at]],
            self.converged[:, [at]],
        )
        return Fits(self.basis, weights, bias, converged, self.link)

    def predict(self, X: Floats) -> Floats:
        """(folds, rows, inputs) -> (folds, lambdas, rows, outputs). One fold may omit its axis."""
        weights = self.weights.reshape(len(self.bias), self.bias[0].size, -1)
        flat = np.empty((*weights.shape[:2], X.shape[-2]))
        with threads_for(X.shape[-2], weights.shape[2]):
            for start in range(0, X.shape[-2], _BLOCK):  # so that the terms stay within the cache
                rows = slice(start, start + _BLOCK)
                flat[..., rows] = weights @ self.basis(X[..., rows, :]).mT
        out: Floats = flat.reshape(*self.bias.shape, X.shape[-2])
        out += self.bias[..., None]
        return self.outputs(out)

    def outputs(self, out: Floats) -> Floats:
        """From the weighted sums, (folds, lambdas, units, rows), to what `predict` gives."""
        if self.link == "softmax":
            out = chances(out if out.shape[2] > 1 else np.concatenate([0 * out, out], 2))
        elif self.link != "identity":
            out = chances(out[..., None, :])[..., 0, :]
        return (out / out.sum(2, keepdims=True) if self.link == "shares" else out).mT


@dataclass(frozen=True)
class Linear:
    """A polynomial in the inputs, fitted to the exact minimum of loss plus penalty.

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
    products: bool = True  # of different inputs, besides the powers of each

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
        return self._fit(
            data, self.terms(data), transposed(data.design()).T[None], data.y[None], lambdas[None]
        )

    def terms(self, data: Dataset) -> Terms:
        return Terms.of(data, self.degree, self.products)

    def centred(self, data: Dataset) -> tuple[Floats, Floats]:
        """The (rows, terms) that the weights multiply, and what the prior mean leaves of y."""
        Z = Basis.fit(self.terms(data), transposed(data.design()).T[None], self.scale)[1][0]
        return Z, data.y - data.y.mean() - self.prior_mean * Z.sum(1)

    def predict_folds(self, data: Dataset, folds: Iterable[Fold]) -> Iterator[Floats]:
        columns, terms = transposed(data.design()), self.terms(data)
        width = len(terms) + 1

        def size(fold: Fold) -> int:
            rows = len(fold.train) + len(fold.test) + width
            return rows * (width + len(fold.lambdas) * data.outputs)

        batches = in_batches(folds, size, BATCH)
        while some := list(islice(batches, cores())):
            for answers in parallel_map(partial(self._predict_batch, data, terms, columns), some):
                yield from answers

    def _predict_batch(
        self, data: Dataset, terms: Terms, columns: Floats, batch: list[Fold]
    ) -> list[Floats]:
        """Folds of one size, with their zero lambdas in the same places, are fitted together."""
        alike = defaultdict(list)
        answers: dict[Fold, Floats] = {}
        for fold in batch:
            alike[len(fold.train), np.asarray(fold.lambdas, bool).tobytes()].append(fold)
        for group in alike.values():
            train = np.array([fold.train for fold in group])
            lambdas = np.array([fold.lambdas for fold in group], float)
            guess = self._warm_start(data, terms, columns, train, lambdas[:1])
            fits = self._fit(data, terms, _rows(columns, train), data.y[train], lambdas, guess)
            most = max(len(fold.test) for fold in group)
            test = np.array([np.resize(fold.test, most) for fold in group], int)
            answers |= dict(zip(group, fits.predict(_rows(columns, test)), strict=True))
        return [answers[fold][:, None, : len(fold.test)] for fold in batch]

    def _warm_start(
        self, data: Dataset, terms: Terms, columns: Floats, train: Ints, lambdas: Floats
    ) -> Floats | None:
        """(lambdas, units, terms + 1): the fit to the rows that all these folds train on.

        Under leave-one-out that is close to each fold's own fit, and has seen no row that it tests.
        """
        if data.task != "classification" or self.loss == "squared" or len(train) < _FEWEST_FOLDS:
            return None
        trained = np.zeros((len(train), len(data)), bool)
        np.put_along_axis(trained, train, True, 1)
        shared = np.flatnonzero(trained.all(0))[None]
        if shared.size < _SHARED_ROWS * train.shape[1]:
            return None
        fits = self._fit(data, terms, _rows(columns, shared), data.y[shared], lambdas)
        guess = np.concatenate([fits.weights - self.prior_mean, fits.bias[..., None]], 3)[0]
        # Where the classes come wholly apart, a search would end wherever it began.
        right = fits.predict(_rows(columns, shared))[0].argmax(2) == data.y[shared]
        guess[right.all(1) & ~fits.converged[0]] = np.nan
        return guess

    def _fit(
        self,
        data: Dataset,
        terms: Terms,
        X: Floats,
        y: Floats,
        lambdas: Floats,
        guess: Floats | None = None,
    ) -> Fits:
        link, targets = self._units(data, y)
        self._check_size(len(terms) * targets[0].shape[1])
        basis, Z = Basis.fit(terms, X, self.scale)
        lam = self.prior.summed(lambdas, X.shape[1])
        w = np.zeros((*lam.shape, len(targets), targets[0].shape[1], len(terms) + 1))
        converged = np.ones(lam.shape, bool)
        sparse = (lam[0] > 0) & (self.prior.r * len(terms) > 0)  # lambda 0 is the same for all
        for at, prior in [(sparse, self.prior), (~sparse, Penalty("l2", self.prior_mean))]:
            for i, Y in enumerate(targets if at.any() else ()):
                task = Z, Y.astype(float), lam[:, at], prior
                with threads_for(*Z.shape[1:]):
                    if link == "identity":
                        w[:, at, i] = self._least_squares(*task)
                        continue
                    w[:, at, i], done = self._logistic(*task, None if guess is None else guess[at])
                converged[:, at] &= done
        w = w.reshape(*lam.shape, -1, len(terms) + 1)
        return Fits(basis, w[..., :-1] + self.prior_mean, w[..., -1], converged, link)

    def _units(self, data: Dataset, y: Floats) -> tuple[str, list[np.ndarray]]:
        """The link, and the (folds, units, rows) targets of each problem that is solved apart."""
        if data.task == "regression":
            if self.loss == "log":
                raise InputError("The log loss is for classes: a number takes the squared loss.")
            return "identity", [y[:, None]]
        if data.task == "multilabel":
            return "sigmoids", np.split(y.mT, data.outputs, 1)
        Y = y[:, None] == np.arange(data.outputs)[:, None]
        if data.outputs == 2:
            return "softmax", [Y[:, 1:]]
        if self.loss == "squared":
            return "shares", np.split(Y, data.outputs, 1)
        return "softmax", [Y]

    def _check_size(self, weights: int) -> None:
        if self.prior.r and weights > MOST_SPARSE:
            raise InputError(
                f"An L1 or elastic penalty takes up to {MOST_SPARSE:,} weights, and this model has "
                f"{weights:,}. Use the L2 penalty, fewer inputs or a lower degree."
            )

    def _least_squares(self, Z: Floats, Y: Floats, lam: Floats, prior: Penalty) -> Floats:
        """The weights less the prior mean, then the bias."""
        mean = Y.mean(2)
        y = Y[:, 0] - mean - (prior.m * Z.sum(2) if prior.m else 0)
        v = lasso(Z, y, lam, prior) if prior.r else PrincipalAxes.of(Z, y).ridge(lam)
        bias = np.broadcast_to(mean, lam.shape)[..., None]
        return np.concatenate([v, bias], 2)[:, :, None]

    def _logistic(
        self, Z: Floats, Y: Floats, lam: Floats, prior: Penalty, guess: Floats | None
    ) -> tuple[Floats, Mask]:
        """Likewise, and whether they converged."""
        offset = prior.m * Z.sum(2)[:, None, None] if prior.m else None
        # An L2 penalty is the same along any axes, and the principal ones are well conditioned.
        V = None if prior.r else PrincipalAxes.of(Z, Y[:, 0]).V
        A = np.empty((len(Z), (Z if V is None else V).shape[2] + 1, Z.shape[1]))
        A[:, -1] = 1
        if V is None:
            A[:, :-1], ones = Z.mT, np.ones_like(Z[:, 0])
        else:
            np.matmul(V.mT, Z.mT, out=A[:, :-1])
            ones = V.sum(1)  # weights of 1, along the axes
        if guess is not None:
            guess = _rotated(np.broadcast_to(guess, (len(Z), *guess.shape)), V)
        problem = Logistic(A, Y[:, None], offset, self.loss == "squared")
        w, converged = follow_path(problem, lam, prior.r, -prior.m * ones, guess)
        w = _rotated(w, None if V is None else V.mT)
        if Y.shape[1] > 1:  # a softmax ignores what all its units share
            free = w[..., -1:] if prior.r else w
            free -= free.mean(2, keepdims=True)
        return w, converged


def _rotated(w: Floats, V: Floats | None) -> Floats:
    """(folds, lambdas, units, weights and a bias), with the weights along each fold's axes V."""
    return w if V is None else np.concatenate([w[..., :-1] @ V[:, None], w[..., -1:]], 3)


def _rows(columns: Floats, rows: Ints) -> Floats:
    """(folds, rows, inputs), with the rows innermost in memory, where numpy sums them fastest."""
    return np.moveaxis(columns.take(rows, 1), 0, 2)
