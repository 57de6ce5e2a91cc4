"""How often the nested 95% interval holds the true error of the model refitted on all rows."""

import sys
from dataclasses import replace

import numpy as np

from engine import MLP, Linear, Tree
from engine.data.dataset import join
from engine.data.worlds import WORLDS
from engine.evaluation.choice import Candidate
from engine.evaluation.metrics import row_errors
from engine.evaluation.selection import nested
from tests.benchmarks.timing import print_table

LAMBDAS = np.array([0.01, 0.1, 1, 10])
FRESH = 20_000  # rows that stand for the truth
CLASSIFIERS = [Candidate("linear", Linear(2), LAMBDAS), Candidate("tree", Tree(), LAMBDAS)]
NETWORK = [Candidate("network", MLP(8, "tanh", steps=200, rate=0.3, record=(20, 60)), LAMBDAS[:3])]
POLYNOMIALS = [Candidate(str(degree), Linear(degree), LAMBDAS) for degree in (1, 3, 5)]


def world(name, noise=None):
    return WORLDS[name].with_noise(noise).sample


def heavy_tails(n, seed, stream):
    clean = world("sine", 0)(n, seed, stream)
    noise = np.random.default_rng([seed, stream, 1]).standard_t(5, n)
    return replace(clean, y=clean.y + 0.3 * noise)


def people(name):
    """Each person gives five rows that are nearly alike."""

    def sample(n, seed, stream):
        who = np.arange(n) // 5
        data = world(name)(n // 5, seed, stream).take(who)
        jitter = np.random.default_rng([seed, stream, 1]).normal(0, 0.02, data.X.shape)
        return replace(data, X=data.X + jitter, groups=who)

    return sample


SETTINGS = [
    ("bits", world("bits"), 30, CLASSIFIERS),
    ("bits, no noise", world("bits", 0), 30, CLASSIFIERS),
    ("xor", world("xor"), 200, CLASSIFIERS),
    ("xor, network", world("xor"), 60, NETWORK),
    ("spiral", world("spiral"), 200, CLASSIFIERS),
    ("circle, rare errors", world("circle", 0), 100, CLASSIFIERS),
    ("pure noise", world("xor", 0.5), 60, CLASSIFIERS),
    ("circle, in groups", people("circle"), 100, CLASSIFIERS),
    ("sine", world("sine"), 20, POLYNOMIALS),
    ("sine", world("sine"), 50, POLYNOMIALS),
    ("sine", world("sine"), 300, POLYNOMIALS),
    ("sine, little noise", world("sine", 0.02), 40, POLYNOMIALS),
    ("sine, heavy tails", heavy_tails, 60, POLYNOMIALS),
    ("sine, in groups", people("sine"), 150, POLYNOMIALS),
]


def one_run(sample, n, candidates, seed):
    data, fresh = sample(n, seed, 0), sample(FRESH, seed, 1)
    found = nested(data, candidates, seed=seed)
    predictions = found.choice.predict(join([data, fresh]), np.arange(n), n + np.arange(FRESH))
    return *found.estimate, row_errors(fresh, predictions).mean()


def measure(samples):
    for name, sample, n, candidates in SETTINGS:
        runs = [one_run(sample, n, candidates, seed) for seed in range(samples)]
        _, low, high, true = np.array(runs).T
        covered = np.mean((low <= true) & (true <= high))
        yield name, n, np.median(true), f"{covered:.1%}", np.median(high - low)


def main(samples=300):
    header = ["Data", "Rows", "Median true error", "Covered", "Median width"]
    print_table(f"Coverage of the nested 95% interval, {samples} samples", header, measure(samples))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
