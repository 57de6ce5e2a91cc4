"""The trainer. It trains a stack: a network for each of some folds at each of their lambdas."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from engine.arrays import Floats, Mask
from engine.models.learner import Fold
from engine.models.network import span
from engine.models.network.backprop import Backprop
from engine.models.network.calls import buffer
from engine.models.network.crew import Check
from engine.models.network.descent import Pull, update
from engine.models.network.examples import Peers, gather
from engine.models.network.job import Job
from engine.models.network.schedule import Schedule
from engine.models.network.units import UNITS
from engine.models.network.weights import Layout, starting_layers
from engine.threads import one_blas_thread

_RUNAWAY = 1e6  # a network with a larger weight has diverged
_NEGLIGIBLE = (
    1e-18  # smaller numbers are set to 0 before they decay to denormal ones, which are slow
)
_FLUSH_EVERY = 64  # updates


class Stack:
    """The folds have equally many lambdas, and under minibatches equally many training rows.

    `check` is called often, and may raise an exception to stop the work.
    """

    def __init__(self, job: Job, folds: Sequence[Fold], check: Check = lambda: None) -> None:
        self.job, self._check = job, check
        summed = job.net.prior.summed
        self._lambdas = np.array([summed(f.lambdas, len(f.train)) for f in folds], float).T
        self._sizes = np.array([len(fold.train) for fold in folds])
        self.diverged: Mask = np.zeros(self._lambdas.shape, bool)  # (lambdas, folds)
        self.peers: list[Peers] = []
        self._tiles_done = 0
        with np.errstate(all="ignore"), one_blas_thread():
            table, layers = self._prepare(folds)
            self._start(layers)
            self._compile(table)

    def stages(self) -> Iterator[int]:
        """Train, pausing at each stage."""
        for stage in self.job.stages:
            with np.errstate(all="ignore"), one_blas_thread():
                np.setbufsize(1024)  # or broadcasting copies rows that are longer than this
                if not self.diverged.all():
                    self._train_until(stage * self._schedule.batches * self._schedule.tiles)
                    self._record()
            yield stage

    def layers(self) -> list[Floats]:
        """The weights at this stage: (lambdas, folds, units, inputs + 1) for each layer."""
        layers = [w.transpose(1, 2, 0, 3) for w in self._layout.layers(self._recorded)]
        if self._basis is not None:
            layers[0] = span.leave(self._basis, layers[0])
        return layers

    def _prepare(self, folds: Sequence[Fold]) -> tuple[Floats, list[Floats]]:
        """The rows to train on, and the weights to start from."""
        job, n = self.job, int(self._sizes.max())
        in_span = span.pays(job, n, len(self._lambdas))
        self._schedule = (
            Schedule(n, 1, 1, n) if in_span else Schedule.of(job, n, self.diverged.size)
        )
        table = self._schedule.table(job.columns, len(folds))
        for peers in gather(job, folds, table):
            self.peers.append(peers)
            self._check()
        layers, self._basis = starting_layers(job, [fold.start for fold in folds]), None
        if in_span:
            self._basis, table, layers[0] = span.enter(table, layers[0], self._check)
        return table, layers

    def _start(self, layers: list[Floats]) -> None:
        """The trainer holds each weight times the scales of the units at its two ends."""
        net, scale = self.job.net, UNITS[self.job.net.activation].scale
        self._layout = Layout([(w.shape[1], *self.diverged.shape, w.shape[2]) for w in layers])
        self._scale = self._layout.flat([*(scale for _ in net.widths), self.job.output.scale])
        for below, layer in zip(net.widths, self._layout.layers(self._scale)[1:], strict=True):
            layer[..., :below] *= scale
        self._recorded = self._layout.flat(w.swapaxes(0, 1)[:, None] for w in layers)
        self._state = buffer(3, len(self._recorded))  # the gradient, the last move, the weights
        self._state[2] = self._recorded * self._scale

    def _compile(self, table: Floats) -> None:
        job, net, layout = self.job, self.job.net, self._layout
        per_row = net.rate * job.output.factor * self._schedule.batches / self._sizes
        rate = layout.spread(per_row) * self._scale**2
        if in_span := self._basis is not None:
            layout.layers(rate)[0][..., self._schedule.n : -1] = 0  # the start only shrinks
        strength = net.rate * self._lambdas / self._sizes
        pull = Pull.of(net.prior, strength, layout, self._scale)
        step = list(update(self._state, rate, net.momentum, pull))
        backprop = Backprop(UNITS[net.activation], job.output, layout, self._state[2], in_span)
        self._calls = self._schedule.calls(table, backprop, self._state[0], step, net.seed)

    def _train_until(self, tiles: int) -> None:
        period, check = _FLUSH_EVERY * self._schedule.tiles, self._check
        while count := min(tiles - self._tiles_done, period - self._tiles_done % period):
            for calls in islice(self._calls, count):
                check()
                for call in calls:
                    call()
            self._tiles_done += count
            if self._tiles_done % period == 0:
                self._state[1:] *= np.abs(self._state[1:]) > _NEGLIGIBLE

    def _record(self) -> None:
        """A member that has diverged runs on, apart from the others, but its record stays."""
        w = self._state[2] / self._scale
        if self.diverged.any() or not np.abs(w).max() < _RUNAWAY:
            for layer in self._layout.layers(w):
                self.diverged |= ~(np.abs(layer).max((0, 3)) < _RUNAWAY)
            w = np.where(self._layout.spread(self.diverged), self._recorded, w)
        self._recorded = w
