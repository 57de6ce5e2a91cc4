"""Small problems, and the objective written out plainly in float64, to hold the trainer to."""

import numpy as np

from engine.data.dataset import Dataset, Feature
from engine.models.learner import Fold

KINDS = {
    "two classes": ("classification", 2),
    "four classes": ("classification", 4),
    "targets": ("multilabel", 3),
    "number": ("regression", 0),
}
RULES = {
    "sigmoid": lambda z: 1 / (1 + np.exp(-z)),
    "tanh": np.tanh,
    "relu": lambda z: np.maximum(z, 0),
}


def problem(kind="two classes", rows=30, inputs=3, seed=0):
    random, (task, count) = np.random.default_rng(seed), KINDS[kind]
    X = random.normal(size=(rows, inputs))
    scores = X @ random.normal(size=(inputs, count or 1)) + random.normal(size=(rows, count or 1))
    y = {"classification": scores.argmax(1), "multilabel": 1 * (scores > 0)}.get(task)
    features = tuple(Feature(f"x{i}") for i in range(inputs))
    y = 50 + 10 * scores[:, 0] if y is None else y
    return Dataset(3 * X + 1, y, features, task, tuple("abcd"[:count]))


def some_folds(data, count=5, lambdas=(0.0, 0.3, 3.0)):
    """Folds of unequal sizes, when `count` does not divide the rows."""
    rows = np.arange(len(data))
    return [Fold(rows[rows % count != i], rows[i::count], np.array(lambdas)) for i in range(count)]


def layers_of(network):
    """Each layer as (inputs + 1, units), with the biases last."""
    pairs = zip(network.weights, network.biases, strict=True)
    return [np.vstack([w, b]).astype(float) for w, b in pairs]


def summed_loss(net, data, layers):
    X = (data.X - data.X.mean(0)) / data.X.std(0) if net.scale else data.X
    a, late = np.hsplit(X, [X.shape[1] - net.late_inputs])
    for i, layer in enumerate(layers):
        z = (np.hstack([a, late]) if i == 1 else a) @ layer[:-1] + layer[-1]
        a = RULES[net.activation](z)
    if data.task == "regression":
        return np.square(z[:, 0] - (data.y - data.y.mean()) / data.y.std()).sum()
    on = data.y if data.task == "multilabel" else np.eye(data.outputs)[data.y][:, -z.shape[1] :]
    if data.task == "classification" and data.outputs > 2 and net.loss != "squared":
        t = np.where(on, 1 - net.soft_targets, net.soft_targets / (data.outputs - 1))
        return -(t * (z - np.log(np.exp(z).sum(1, keepdims=True)))).sum()
    t, p = np.where(on, 1 - net.soft_targets, net.soft_targets), RULES["sigmoid"](z)
    if net.loss == "squared":
        return np.square(p - t).sum()
    return -(t * np.log(p) + (1 - t) * np.log(1 - p)).sum()


def slopes(net, data, layers, nudge=1e-6):
    """The summed loss's gradient, by finite differences."""
    gradients = [np.empty_like(layer) for layer in layers]
    for layer, gradient in zip(layers, gradients, strict=True):
        for at, w in np.ndenumerate(layer.copy()):
            layer[at] = w + nudge
            above = summed_loss(net, data, layers)
            layer[at] = w - nudge
            gradient[at] = (above - summed_loss(net, data, layers)) / (2 * nudge)
            layer[at] = w
    return gradients
