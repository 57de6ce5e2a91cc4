"""The trainer's fastest peer: the same cross-validation in JAX, in each of several forms."""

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


def _member(start, x, t, share, pull, net, by_rows):
    """Train one network, with momentum and a proximal L2 step. Returns its outputs on x."""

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
    z = _logits(params, x, net, by_rows)
    return z if by_rows else z.T


def _all_at_once(member, start, x, t, shares, pulls):
    flat = jnp.repeat(shares, pulls.shape[1], 0), pulls.ravel()
    z = jax.vmap(member, (None, None, None, 0, 0))(start, x, t, *flat)
    return z.reshape(*pulls.shape, *z.shape[1:])


def _fold_by_fold(member, start, x, t, shares, pulls):
    lambdas = jax.vmap(member, (None, None, None, None, 0))
    return jax.lax.map(lambda fold: lambdas(start, x, t, *fold), (shares, pulls))


FORMS = {
    "units × rows": (_all_at_once, False),
    "rows × units": (_all_at_once, True),
    "fold by fold": (_fold_by_fold, False),
}


def prepare(form, net, start, X, y, splits, lambdas):
    """A call that returns each lambda's held-out error. It compiles the first time."""
    stack, by_rows = FORMS[form]
    run = jax.jit(partial(stack, partial(_member, net=net, by_rows=by_rows)))
    classes = y.max() + 1
    t = y[:, None] == np.arange(int(classes == 2), classes)
    seen = np.array([np.isin(np.arange(len(y)), train) for train, _ in splits])
    n = seen.sum(1, keepdims=True)
    params = [(w.T, b) for w, b in zip(start.weights, start.biases, strict=True)]
    arrays = params, *((X, t) if by_rows else (X.T, t.T)), seen / n, lambdas / n
    arrays = jax.tree.map(lambda array: jnp.asarray(array, jnp.float32), arrays)

    def errors():
        z = np.asarray(run(*arrays))  # (folds, lambdas, rows, outputs)
        held = np.concatenate([z[i][:, test] for i, (_, test) in enumerate(splits)], 1)
        guess = held[..., 0] > 0 if classes == 2 else held.argmax(-1)
        return (guess != y[np.concatenate([test for _, test in splits])]).mean(-1)

    return errors
