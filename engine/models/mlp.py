"""The multilayer network."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby, islice

import numpy as np

from engine.arrays import Floats, Mask
from engine.data.dataset import Dataset
from engine.data.scaling import Scaler
from engine.errors import InputError
from engine.models.learner import Fold
from engine.models.network.settings import Settings


def _act(name: str, z: Floats) -> Floats:
    if name == "relu":
        return np.maximum(z, 0)
    return np.tanh(z) if name == "tanh" else 0.5 + 0.5 * np.tanh(0.5 * z)


def _slope(name: str, a: Floats) -> Floats:
    return np.sign(a) if name == "relu" else 1 - a * a if name == "tanh" else a * (1 - a)


def _link(net: Settings, data: Dataset) -> str:
    if data.task == "regression":
        if net.loss == "log":
            raise InputError("The log loss is for classes: use the squared loss for a number.")
        return "linear"
    many = data.task == "classification" and data.outputs > 2
    return "softmax" if many and net.loss != "squared" else "sigmoid"


def _forward(
    net: Settings, link: str, W: list[Floats], b: list[Floats], x: Floats
) -> tuple[list[Floats], Floats]:
    early = x.shape[-2] - net.late_inputs
    inputs = [x[..., :early, :]]
    for i in range(len(W) - 1):
        a = _act(net.activation, W[i] @ inputs[-1] + b[i])
        if i == 0 and net.late_inputs:
            late = np.broadcast_to(x[..., early:, :], (*a.shape[:-2], net.late_inputs, a.shape[-1]))
            a = np.concatenate([a, late], -2)
        inputs.append(a)
    z = W[-1] @ inputs[-1] + b[-1]
    if link == "softmax":
        z = np.exp(z - z.max(-2, keepdims=True))
        return inputs, z / z.sum(-2, keepdims=True)
    return inputs, z if link == "linear" else _act("sigmoid", z)


def _present(data: Dataset, p: Floats, mean: Floats, spread: Floats) -> Floats:
    p = p.astype(float)
    if data.task == "regression":
        return p * spread + mean
    if data.task == "multilabel":
        return p
    if data.outputs == 2:
        return np.concatenate([1 - p, p], -1)
    return (p + 1e-30) / (p + 1e-30).sum(-1, keepdims=True)


@dataclass(frozen=True, eq=False)
class Network:
    """One network as it stood after `step` passes. Its weights apply to scaled inputs."""

    step: int
    weights: tuple[Floats, ...]  # per layer, (inputs, units)
    biases: tuple[Floats, ...]  # per layer, (units,)
    diverged: bool
    settings: Settings
    scaler: Scaler
    target_scale: tuple[Floats, Floats]

    def _run(self, data: Dataset) -> tuple[list[Floats], Floats]:
        W, b = [w.T for w in self.weights], [b[:, None] for b in self.biases]
        x = self.scaler(data.design()).T
        return _forward(self.settings, _link(self.settings, data), W, b, x)

    def activations(self, data: Dataset) -> list[Floats]:
        """For each hidden layer, (rows, units)."""
        return [a[:h].T for a, h in zip(self._run(data)[0][1:], self.settings.widths, strict=True)]

    def predict(self, data: Dataset) -> Floats:
        """(rows, data.outputs): class probabilities, which sum to 1, 0/1 targets' or a number."""
        return _present(data, self._run(data)[1].T, *self.target_scale)


class _Stack:
    def __init__(self, net: Settings, data: Dataset, X: Floats, folds: list[Fold]) -> None:
        self.net, self.link, self.folds = net, _link(net, data), folds
        rows = np.array([fold.train for fold in folds])[:, None]
        self.scaler = Scaler.fit(X[rows], net.scale)
        self.x = np.ascontiguousarray(self.scaler(X[rows]).mT, np.float32)
        t = data.y[rows].astype(float)
        self.mean, self.spread = t.mean(-1)[..., None, None], t.std(-1)[..., None, None]
        if data.task == "regression":
            t = (t[..., None] - self.mean) / np.where(self.spread > 0, self.spread, 1)
        else:
            if data.task == "classification":
                t = 1.0 * (t[..., None] == np.arange(int(data.outputs == 2), data.outputs))
            off = net.soft_targets / (data.outputs - 1 if self.link == "softmax" else 1)
            t = np.where(t > 0, 1 - net.soft_targets, off)
        self.t = np.ascontiguousarray(t.mT, np.float32)
        sizes = [X.shape[1] - net.late_inputs, *net.widths, t.shape[-1]]
        self.W, self.b = [], []
        lam = np.array([fold.lambdas for fold in folds], float)
        for i in range(len(sizes) - 1):
            shape = (sizes[i + 1], sizes[i] + (net.late_inputs if i == 1 else 0) + 1)
            rngs = [np.random.default_rng([net.seed, fold.start, i]) for fold in folds]
            u = np.array([r.uniform(-1, 1, shape[::-1]).T if i else r.uniform(-1, 1, shape)
                          for r in rngs])  # fmt: skip
            u = np.repeat(u[:, None], lam.shape[1], 1).astype(np.float32)
            self.W.append(u[..., 1:] * (net.init or (3 / max(shape[1] - 1, 1)) ** 0.5))
            self.b.append(u[..., :1] * (net.init or 0))
        n = rows.shape[-1]
        self.strength = (net.rate * net.prior.summed(lam, n) / n)[..., None, None].astype("f")
        self.diverged = np.zeros(lam.shape, bool)

    def _step(self, x: Floats, t: Floats, moves: list[Floats]) -> None:
        net, prior = self.net, self.net.prior
        inputs, p = _forward(net, self.link, self.W, self.b, x)
        delta = (p - t) * (net.rate / x.shape[-1])
        if self.link == "linear" or net.loss == "squared":
            delta *= 2 if self.link == "linear" else 2 * p * (1 - p)
        for i in reversed(range(len(self.W))):
            W, b, a = self.W[i], self.b[i], inputs[i]
            new = W + net.momentum * moves[2 * i] - delta @ a.mT
            moves[2 * i + 1] = net.momentum * moves[2 * i + 1] - delta.sum(-1, keepdims=True)
            prior.pull(new, self.strength)
            if i:
                delta = ((W.mT @ delta) * _slope(net.activation, a))[..., : net.widths[i - 1], :]
            self.W[i], self.b[i], moves[2 * i] = new, b + moves[2 * i + 1], new - W

    def run(self) -> Iterator[int]:
        net, n, step = self.net, self.x.shape[-1], 0
        moves = [np.zeros_like(p) for pair in zip(self.W, self.b, strict=True) for p in pair]
        rng = np.random.default_rng([net.seed, 1 << 20])
        for stage in net.stages:
            before = self.W + self.b
            with np.errstate(all="ignore"):
                for _ in range(stage - step):
                    x, t, batch = self.x, self.t, net.batch or n
                    if batch < n:
                        order = rng.permutation(n)
                        x, t = x[..., order], t[..., order]
                    for i in range(0, n, batch):
                        self._step(x[..., i : i + batch], t[..., i : i + batch], moves)
            for p in self.W + self.b:
                self.diverged |= ~(np.abs(p) < 1e6).all((-2, -1))
            for p, old in zip(self.W + self.b, before, strict=True):
                p[self.diverged] = old[self.diverged]
            yield (step := stage)


@dataclass(frozen=True)
class MLP(Settings):
    """A multilayer network, trained by gradient descent with momentum."""

    def train(self, data: Dataset, lam: float | None = None) -> Iterator[Network]:
        """Train one network on all rows, and yield it at each of `stages`."""
        rows = np.arange(len(data))
        fold = Fold(rows, rows[:0], np.array([self.lam if lam is None else lam]))
        s = _Stack(self, data, data.design(), [fold])
        scaler = Scaler(s.scaler.mean[0, 0], s.scaler.centre[0, 0], s.scaler.gain[0, 0])
        for step in s.run():
            W, b = tuple(w[0, 0].T.copy() for w in s.W), tuple(b[0, 0, :, 0].copy() for b in s.b)
            target = s.mean[0, 0], s.spread[0, 0]
            yield Network(step, W, b, bool(s.diverged[0, 0]), self, scaler, target)

    def fit(self, data: Dataset) -> Network:
        """Train one network on all rows."""
        *_, last = self.train(data)
        return last

    def predict_folds(self, data: Dataset, folds: Iterable[Fold]) -> Iterator[Floats]:
        """For each fold in turn, (lambdas, stages, test rows, data.outputs)."""
        return (predictions for predictions, _ in self.train_folds(data, folds))

    def train_folds(self, data: Dataset, folds: Iterable[Fold]) -> Iterator[tuple[Floats, Mask]]:
        """As `predict_folds`, each with (lambdas,): which of the fold's networks diverged."""
        X = data.design()
        for (n, _, count), alike in groupby(
            folds, lambda fold: (len(fold.train), len(fold.test), len(fold.lambdas))
        ):
            size = max(1, 100_000 // (n * count * sum(self.widths)))
            while block := list(islice(alike, size)):
                s = _Stack(self, data, X, block)
                x = s.scaler(X[np.array([fold.test for fold in block])[:, None]]).mT
                p = [_forward(self, s.link, s.W, s.b, x)[1].mT for _ in s.run()]
                stages = np.stack([_present(data, q, s.mean, s.spread) for q in p], 2)
                yield from zip(stages, s.diverged, strict=True)
