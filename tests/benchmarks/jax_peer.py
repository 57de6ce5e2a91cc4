"""The trainer's fastest peer: the same cross-validation in JAX, in each of several forms.

Each fold is given its own training rows alone, and predicts only its test rows. Like ours, a call
starts from the user's arrays, and ends with each lambda's error.
"""

from functools import partial

import jax
import jax.numpy as jnp
import numpy as np

UNITS = {"tanh": jnp.tanh, "sigmoid": jax.nn.sigmoid, "relu": jax.nn.relu}


def _logits(params, x, net, by_rows):
    """x is (rows, inputs) if `by_rows` and otherwise (inputs, rows); so is the result."""
    for layer, (w, b) in enumerate(params):
        x = UNITS[net.activation](x) if layer else x
        x = x @ w.T + b if by_rows else w @ x + b[:, None]
    return x


def _loss(params, x, t, share, net, by_rows):
    z, axis = _logits(params, x, net, by_rows), int(by_rows)
    spent = jax.nn.softplus(z) if z.shape[axis] == 1 else jax.nn.logsumexp(z, axis, keepdims=True)
    return (share * (spent.sum(axis) - (t * z).sum(axis))).sum()


def _member(start, x, t, share, test, pull, net, by_rows):
    """Train one network, with momentum and a proximal L2 step. Returns (test rows, outputs)."""

    def step(_, state):
        params, moves = state
        slopes = jax.grad(_loss)(params, x, t, share, net, by_rows)
        ahead = jax.tree.map(
            lambda p, v, g: p + net.momentum * v - net.rate * g, params, moves, slopes
        )
        new = [(w / (1 + 2 * net.rate * pull), b) for w, b in ahead]
        return new, jax.tree.map(jnp.subtract, new, params)

    rest = jax.tree.map(jnp.zeros_like, start)
    params, _ = jax.lax.fori_loop(0, net.steps, step, (start, rest))
    z = _logits(params, test, net, by_rows)
    return z if by_rows else z.T


def _all_at_once(fold, *folds):
    return jax.vmap(fold)(*folds)


def _fold_by_fold(fold, *folds):
    return jax.lax.map(lambda each: fold(*each), folds)


FORMS = [(over, by_rows) for over in (_all_at_once, _fold_by_fold) for by_rows in (False, True)]


def _padded(parts):
    """(folds, rows): the shorter folds repeat rows, which are given no share of the loss."""
    return np.array([np.resize(rows, max(map(len, parts))) for rows in parts])


def prepare(form, net, start, X, y, splits, lambdas):
    """A call that returns each lambda's held-out error. It compiles the first time."""
    over_folds, by_rows = form
    member = partial(_member, net=net, by_rows=by_rows)
    fold = jax.vmap(member, (None, None, None, None, None, 0))
    classes = y.max() + 1
    t = y[:, None] == np.arange(int(classes == 2), classes)
    trains, tests = zip(*splits, strict=True)
    train, test, n = _padded(trains), _padded(tests), np.array([[len(rows)] for rows in trains])
    params = [(w.T, b) for w, b in zip(start.weights, start.biases, strict=True)]
    shares, pulls = (np.arange(train.shape[1]) < n) / n, lambdas / n

    @jax.jit
    def gather(X, t, train, test):
        return [each if by_rows else each.mT for each in (X[train], t[train], X[test])]

    @jax.jit
    def run(start, *folds):
        return over_folds(partial(fold, start), *folds)

    def errors():
        x, targets, held = gather(X, t.astype(np.float32), train, test)
        z = np.asarray(run(params, x, targets, shares, held, pulls))
        # z is (folds, lambdas, test rows, outputs)
        z = np.concatenate([z[i, :, : len(rows)] for i, rows in enumerate(tests)], 1)
        guess = z[..., 0] > 0 if classes == 2 else z.argmax(-1)
        return (guess != y[np.concatenate(tests)]).mean(-1)

    return errors
