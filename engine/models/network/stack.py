"""The fast trainer. It trains a stack: a network, or member, for each fold at each of its lambdas.

It computes what `backprop.descend` does, for all members at once. Their weights lie in one flat
array, so an update takes a few calls however many there are.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import repeat

import numpy as np

from engine.arrays import Floats, Ints, Mask
from engine.models.learner import Fold
from engine.models.network import span
from engine.models.network.backprop import Sigmoid
from engine.models.network.examples import Examples, deal
from engine.models.network.gradient import Gradient, delta_factor, scale_of
from engine.models.network.network import RUNAWAY, Architecture
from engine.models.network.noise import input_noise, kept_units
from engine.models.network.products import buffer
from engine.models.network.settings import Settings
from engine.threads import check_cancelled, one_blas_thread

# A batch goes through the networks a tile of rows at a time. Sizes count float32 numbers.
TILE = 1_500_000  # a stack's activations: many, so as to need few calls, but within the cache
_OPERAND = 120_000  # the largest input to one member's layer that leaves room for a small product
FEWEST_ROWS = 128  # in a tile, since shorter products are slow

_STRONGEST = 1e30  # a penalty past this flattens a network all the same, and overflows float32
_NEGLIGIBLE = 1e-18  # what is smaller is set to 0, before it decays to a slow denormal number
_FLUSH_EVERY = 64  # updates


def tile_rows(architecture: Architecture, n: int, members: int = 1) -> int:
    """The rows in each tile of a batch, when there are n training rows."""
    most = min(_OPERAND // architecture.widest, TILE // (architecture.units * members))
    size = architecture.net.batch_size(n)
    return math.ceil(size / math.ceil(size / max(most, FEWEST_ROWS)))


class _Layout:
    """Where each layer of each member lies in a flat array."""

    def __init__(self, layers: Sequence[Floats], members: tuple[int, ...]) -> None:
        self._shapes = [(w.shape[-2], *members, w.shape[-1]) for w in layers]

    def layers(self, flat: Floats) -> list[Floats]:
        """A view of each layer, as (units, lambdas, folds, inputs + 1)."""
        views, at = [], 0
        for shape in self._shapes:
            views.append(flat[at : (at := at + math.prod(shape))].reshape(shape))
        return views

    def flat(self, by_layer: Iterable[Floats | float]) -> Floats:
        """A flat array from a value for each layer, which is broadcast."""
        flat = buffer(sum(map(math.prod, self._shapes)))
        for layer, value in zip(self.layers(flat), by_layer, strict=True):
            layer[...] = value
        return flat

    def spread(self, by_member: Floats | Mask | float) -> Floats:
        """A flat array with each member's value, from (lambdas, folds), at all its weights."""
        return self.flat(np.asarray(by_member)[..., None] for _ in self._shapes)


class Stack:
    """The folds have equally many lambdas, and under minibatches equally many training rows."""

    @np.errstate(all="ignore")
    def __init__(self, examples: Examples, folds: Sequence[Fold]) -> None:
        architecture, net = examples.architecture, examples.architecture.net
        sizes = np.array([len(fold.train) for fold in folds])
        lambdas = np.array([net.prior.summed(f.lambdas, len(f.train)) for f in folds], float).T
        n = int(sizes.max())
        self._architecture, self._batches = architecture, net.batches(n)
        self.diverged: Mask = np.zeros(lambdas.shape, bool)  # (lambdas, folds)

        # The training rows, as (columns, folds, rows). Those to spare are padding.
        in_span = span.is_cheaper(architecture, n, len(lambdas))
        rows = n if in_span else tile_rows(architecture, n, lambdas.size)
        room = rows * math.ceil(net.batch_size(n) / rows)  # for a batch, in whole tiles
        table = batch = buffer(examples.columns, len(folds), room)
        if self._batches > 1:  # laid out row by row, to be shuffled
            table = buffer(n + 1, examples.columns, len(folds)).transpose(1, 2, 0)
        self.scalings = examples.fill(table, folds)
        if isinstance(architecture.kinds[-1], Sigmoid):  # `Gradient` takes its targets as 2t − 1
            table[architecture.inputs + 1 :] = 2 * table[architecture.inputs + 1 :] - 1
        self._next_batch = _shuffled(net, n, table, batch) if self._batches > 1 else repeat(None)
        self._kept = [buffer(units, 1, 1, room) for units in net.widths if net.dropout]
        if net.dropout:
            self._next_batch = _with_dropout(self._next_batch, net, self._kept)
        if net.input_noise:
            self._next_batch = _with_noise(self._next_batch, architecture, batch, self._batches)

        # The starting weights, as (folds, units, inputs + 1) for each layer.
        drawn = {start: architecture.starting_weights(start) for start in {f.start for f in folds}}
        layers = [np.array(each) for each in zip(*(drawn[f.start] for f in folds), strict=True)]
        self._basis: Floats | None = None
        if in_span:
            with one_blas_thread():
                self._basis, batch, layers[0] = span.enter(table, layers[0])

        # Flat arrays, with a number for each weight of each member.
        self._layout = _Layout(layers, lambdas.shape)
        self._recorded = self._layout.flat(w.swapaxes(0, 1)[:, None] for w in layers)
        self._scale = self._scales()
        self._state = buffer(3, len(self._scale))  # the gradient, the last move, the weights
        self._state[2] = self._recorded * self._scale
        self._factors = self._step_factors(sizes)
        self._pull = self._penalty(net.rate * lambdas / sizes) if lambdas.any() else None

        self._later_gradient = buffer(len(self._scale)) if room > rows else self._state[0]
        self._tiles = self._cut(batch, rows, filled=int(sizes.min()) // self._batches)

    def train(self) -> Iterator[list[Floats]]:
        """Train, and at each stage yield each layer's (lambdas, folds, units, inputs + 1)."""
        done = 0
        for stage in self._architecture.stages:
            with np.errstate(all="ignore"), one_blas_thread():
                np.setbufsize(1024)  # or broadcasting copies any rows that are longer than this
                if not self.diverged.all():
                    self._descend(range(done * self._batches, stage * self._batches))
                    self._record()
                layers = [w.transpose(1, 2, 0, 3) for w in self._layout.layers(self._recorded)]
                if self._basis is not None:
                    layers[0] = span.leave(self._basis, layers[0])
            done = stage
            yield layers

    def _descend(self, updates: range) -> None:
        (first, *others), pull, momentum = self._tiles, self._pull, self._architecture.net.momentum
        gradient, move, w = self._state
        gradient_and_move, downhill = self._state[:2], self._factors[0]
        for update, _ in zip(updates, self._next_batch, strict=False):
            check_cancelled()
            first.compute()
            for tile in others:
                check_cancelled()
                tile.compute()
                gradient += self._later_gradient
            if momentum:
                gradient_and_move *= self._factors  # move = momentum · move − rate · gradient
                move += gradient
            else:
                np.multiply(gradient, downhill, move)
            w += move
            if pull:
                move -= pull(w)  # which moves w too
            if (update + 1) % _FLUSH_EVERY == 0:
                self._state[1:] *= np.abs(self._state[1:]) > _NEGLIGIBLE

    def _record(self) -> None:
        """A member that has diverged runs on, apart from the others, but its record stays."""
        w = self._state[2] / self._scale
        if self.diverged.any() or not np.abs(w).max() < RUNAWAY:
            for layer in self._layout.layers(w):
                self.diverged |= ~(np.abs(layer).max((0, 3)) < RUNAWAY)
            w = np.where(self._layout.spread(self.diverged), self._recorded, w)
        self._recorded = w

    def _cut(self, batch: Floats, rows: int, filled: int) -> list[Gradient]:
        """Tiles that share their buffers. All but the first fill `_later_gradient`.

        In every fold and batch, at least the first `filled` rows are not padding.
        """
        buffers = cache(lambda _, units: buffer(units, *self.diverged.shape, rows, fill=1))
        flat = self._state[0], self._later_gradient, self._state[2]
        gradient, later, w = map(self._layout.layers, flat)
        return [
            Gradient(
                self._architecture,
                w,
                later if at else gradient,
                batch[:, None, :, at : at + rows],
                buffers,
                padded=at + rows > filled,
                in_span=self._basis is not None,
                kept=[layer[..., at : at + rows] for layer in self._kept],
            )
            for at in range(0, batch.shape[-1], rows)
        ]

    def _scales(self) -> Floats:
        """Each weight is held multiplied by the scales of the units at its two ends."""
        scales = [scale_of(unit) for unit in self._architecture.kinds]
        flat = self._layout.flat(scales)
        layers = self._layout.layers(flat)
        for below, layer, scale in zip(layers, layers[1:], scales, strict=False):
            layer[..., : len(below)] *= scale
        return flat

    def _step_factors(self, sizes: Ints) -> Floats:
        """(2, weights): minus the rate, for the objective divided by n, and the momentum."""
        net = self._architecture.net
        rate = net.rate * self._batches / sizes * delta_factor(self._architecture)
        rate = self._layout.spread(rate) * self._scale**2
        if self._basis is not None:  # the starting weights' part in the mix only shrinks
            self._layout.layers(rate)[0][..., sizes.max() : -1] = 0
        return np.stack([-rate, np.full_like(rate, net.momentum)])

    def _penalty(self, strength: Floats) -> Callable[[Floats], Floats]:
        """The penalty's step at (lambdas, folds) strengths, which leaves the biases as they are."""
        penalised = self._layout.spread(1.0)
        for layer in self._layout.layers(penalised):
            layer[..., -1] = 0
        strength = penalised * self._layout.spread(strength.clip(max=_STRONGEST)).astype(float)
        return self._architecture.net.prior.proximal(strength, penalised * self._scale, np.float32)


def _shuffled(net: Settings, n: int, table: Floats, batch: Floats) -> Iterator[None]:
    """Each time that it is advanced, copy the next minibatch from the table into `batch`."""
    by_row, filled = table.transpose(2, 0, 1), batch[..., : net.batch_size(n)]
    at_once = max(1, _OPERAND // batch.size)
    for batches in deal(net, n):
        for i in range(0, len(batches), at_once):
            for rows in by_row.take(batches[i : i + at_once], 0).transpose(0, 2, 3, 1):
                filled[...] = rows
                yield


def _with_dropout(batches: Iterator[None], net: Settings, kept: list[Floats]) -> Iterator[None]:
    """With each batch, fill in what each hidden layer's outputs are to be multiplied by."""
    scale = np.float32(1 / (1 - net.dropout))
    for update, _ in enumerate(batches):
        for layer, drawn in zip(kept, kept_units(net, update, kept[0].shape[-1]), strict=True):
            np.multiply(drawn, scale, layer[:, 0, 0])
        yield


def _with_noise(
    batches: Iterator[None], architecture: Architecture, batch: Floats, in_a_pass: int
) -> Iterator[None]:
    """Add fresh noise to each batch's inputs. A minibatch is clean when it is copied in."""
    net, inputs, rows = architecture.net, architecture.inputs, batch.shape[-1]
    clean, bias = batch if in_a_pass > 1 else batch.copy(), inputs - net.late_inputs
    noise = buffer(len(batch), 1, rows)  # none on the bias or the targets
    columns = np.delete(np.arange(inputs + 1), bias)
    for update, _ in enumerate(batches):
        noise[columns, 0] = input_noise(net, update, rows, inputs)
        np.add(clean, noise, batch)
        yield
