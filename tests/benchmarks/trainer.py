"""The stacked trainer beside JAX and scikit-learn, and beside this machine's limits.

python -m tests.benchmarks.trainer [workloads random tiny sklearn defaults memory limits]
"""

import argparse
import os
import pickle
import subprocess
import sys
import tracemalloc
import warnings
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from statistics import geometric_mean

import numpy as np

import engine
from engine.data.coerce import as_dataset
from engine.threads import cores, one_blas_thread
from tests.benchmarks.timing import best_of, print_table

ROUNDS, REPEATS = 3, 2  # JAX and ours are each timed so many times in so many rounds

# The ways in which users meet the trainer. The app and the command line run it inside a limit.
WAYS = ("A script's first call", "Its later calls", "As in the app")
SCRIPT = """
import pickle, sys, time, timeit
from engine import MLP, KFold, cross_validate, limit_threads

settings, X, y, lambdas, folds, repeats = pickle.load(sys.stdin.buffer)
def seconds(repeats):
    call = lambda: cross_validate(MLP(**settings), X, y, cv=KFold(folds), lambdas=lambdas)
    return min(timeit.repeat(call, number=1, repeat=repeats))
print(seconds(1))
time.sleep(0.3)  # for anything that the first call started to be ready
print(seconds(repeats))
with limit_threads(None):
    print(seconds(repeats))
"""


@dataclass(frozen=True)
class Shape:
    rows: int
    inputs: int
    hidden: int
    classes: int
    folds: int
    lambdas: int
    steps: int
    activation: str = "tanh"

    @property
    def outputs(self):
        return 1 if self.classes == 2 else self.classes

    @property
    def size(self):
        return self.folds * self.lambdas * self.hidden * self.rows

    @property
    def multiplications(self):
        """In the matrix products of plain backpropagation, on the training rows alone."""
        activations = self.size * self.steps * (1 - 1 / self.folds)
        return activations * (2 * (self.inputs + 1) + 3 * self.outputs)

    def __str__(self):
        return (
            f"{self.rows} rows, {self.inputs}-{self.hidden}-{self.outputs} {self.activation}, "
            f"{self.folds} folds × {self.lambdas} λ × {self.steps} steps"
        )

    def problem(self):
        """A network, inputs, noisy labels that it can partly learn, and lambdas."""
        random = np.random.default_rng(0)
        X = random.normal(size=(self.rows, self.inputs))
        scores = X[:, :10] @ random.normal(size=(min(10, self.inputs), self.classes))
        y = (scores + random.normal(size=scores.shape)).argmax(1)
        y[: self.classes] = range(self.classes)
        net = engine.MLP(self.hidden, self.activation, steps=self.steps, rate=0.1, scale=False)
        return net, X, y, np.geomspace(0.01, 10, self.lambdas)

    def ours(self, **settings):
        net, X, y, lambdas = self.problem()
        net, cv = replace(net, **settings), engine.KFold(self.folds)
        return lambda: engine.cross_validate(net, X, y, cv=cv, lambdas=lambdas).errors

    def in_a_script(self, checkout):
        """Seconds for each of the WAYS, in a new process that imports this checkout's engine."""
        net, *data = self.problem()
        script = subprocess.run(
            [sys.executable, "-P", "-c", SCRIPT],
            input=pickle.dumps((asdict(net), *data, self.folds, REPEATS)),
            env=os.environ | {"PYTHONPATH": str(checkout)},
            stdout=subprocess.PIPE,
            check=True,
        )
        return [float(seconds) for seconds in script.stdout.split()]

    def jax(self):
        """Seconds for the quickest first call of any form, and the form that is then fastest."""
        from tests.benchmarks import jax_peer

        net, X, y, lambdas = self.problem()
        start = replace(net, steps=0).fit(as_dataset(X, y))
        splits = list(engine.KFold(self.folds).split(X))
        calls = [jax_peer.prepare(f, net, start, X, y, splits, lambdas) for f in jax_peer.FORMS]
        first = min(best_of(call, 1)[0] for call in calls)
        return first, min(calls, key=lambda call: best_of(call, REPEATS)[0])


WORKLOADS = [
    Shape(100, 2, 8, 2, 100, 1, 500),
    Shape(500, 10, 16, 2, 10, 16, 300),
    Shape(260, 960, 3, 4, 10, 8, 200),
    Shape(1800, 64, 32, 10, 5, 8, 60),
]
TINY = [
    Shape(60, 8, 4, 2, 60, 1, 2000, "sigmoid"),
    Shape(30, 2, 3, 2, 5, 1, 5000),
    Shape(150, 4, 8, 3, 5, 4, 1000),
    Shape(100, 10, 8, 2, 10, 4, 5000),
]


def random_shapes(count, seed=0):
    """Stacks of 50,000 activations or more, with steps enough for about a quarter of a second."""
    random = np.random.default_rng(seed)

    def between(low, high):
        return round(np.exp(random.uniform(np.log(low), np.log(high))))

    while count:
        rows, classes = between(60, 5000), int(random.choice([2, 2, 2, 3, 5, 10]))
        leave_one_out = rows < 300 and random.random() < 0.4
        folds = rows if leave_one_out else int(random.choice([3, 5, 10]))
        lambdas = between(1, 3 if leave_one_out else 20)
        activation = str(random.choice(["tanh", "tanh", "sigmoid", "relu"]))
        shape = Shape(rows, between(2, 300), between(2, 96), classes, folds, lambdas, 1, activation)
        steps = round(1e10 / (shape.multiplications + 50 * shape.size))
        if shape.size >= 50_000 and steps >= 30:
            count -= 1
            yield replace(shape, steps=min(steps, 1000))


def against_jax(title, shapes, beside, compiled=True):
    """Leads over JAX's compiled calls, or its first; and those of another checkout, if given."""
    checkouts = [Path(engine.__file__).parents[1], *([beside] if beside else [])]

    def row(shape):
        jax_first, call = shape.jax()
        theirs, ours = [], []
        for _ in range(ROUNDS):  # in turn, so that a busy moment falls on all alike
            seconds, their_errors = best_of(call, REPEATS)
            theirs.append(seconds)
            ours.append([shape.in_a_script(checkout) for checkout in checkouts])
        leads = (min(theirs) if compiled else jax_first) / np.min(ours, 0)
        gap = np.abs(shape.ours()() - their_errors).max()
        return shape, jax_first, min(theirs), *leads.ravel().tolist(), float(gap)

    names = [f"{whose}{way}" for whose in ("", "Beside: ")[: len(checkouts)] for way in WAYS]
    header = ["Shape", "JAX first call, s", "JAX compiled, s", *names, "Largest gap in error"]
    title += f": leads over its {'compiled calls' if compiled else 'first call'}"
    leads = np.array([row[3:-1] for row in print_table(title, header, map(row, shapes))])
    print()
    for name, each in zip(names, leads.T, strict=True):
        print(f"- {name}: geometric mean {geometric_mean(each):.2f}×, least {each.min():.2f}×")


def against_sklearn():
    from sklearn.model_selection import LeaveOneOut, cross_val_score
    from sklearn.neural_network import MLPClassifier

    def row(shape):
        net, X, y, lambdas = shape.problem()
        peer = MLPClassifier(
            shape.hidden,
            "logistic" if shape.activation == "sigmoid" else shape.activation,
            solver="sgd",
            alpha=2 * lambdas[0],
            batch_size=shape.rows - 1,
            learning_rate_init=net.rate,
            nesterovs_momentum=False,
            shuffle=False,
            max_iter=shape.steps,
            n_iter_no_change=shape.steps,
            random_state=0,
        )
        with warnings.catch_warnings(action="ignore"):
            theirs, scores = best_of(lambda: cross_val_score(peer, X, y, cv=LeaveOneOut()), 2)
        ours, errors = best_of(shape.ours(), 2)
        return shape, theirs, ours, theirs / ours, float(1 - scores.mean()), float(errors[0])

    header = ["Shape", "scikit-learn, s", "Ours, s", "Lead", "Its error", "Our error"]
    shapes = [WORKLOADS[0], Shape(150, 4, 16, 3, 150, 1, 200, "relu")]
    print_table("Leave-one-out against scikit-learn", header, map(row, shapes))


def defaults():
    """What users' own settings cost, beside the plain ones that the peers are timed on."""
    shape = WORKLOADS[1]
    net, X, y, lambdas = shape.problem()
    holes = np.where(np.random.default_rng(1).random(X.shape) < 0.1, np.nan, X)
    big, screen = Shape(100_000, 20, 16, 2, 5, 1, 5), TINY[0]
    stages = tuple(np.geomspace(1, screen.steps, 100).astype(int))
    small, *rows, _ = screen.problem()
    small = replace(small, record=stages, scale=True)
    eight = as_dataset(np.eye(8), np.eye(8))
    calls = {
        shape: shape.ours(),
        "with scaling": shape.ours(scale=True),
        "with scaling and missing values": lambda: engine.cross_validate(
            replace(net, scale=True), holes, y, engine.KFold(10), lambdas
        ),
        "with sigmoid units": shape.ours(activation="sigmoid"),
        "with ReLU units": shape.ours(activation="relu"),
        "with L1": shape.ours(penalty="l1"),
        "with 60 recorded stages": shape.ours(record=range(0, shape.steps, 5)),
        "with two hidden layers": shape.ours(hidden=(16, 16)),
        f"{big}, scaled": big.ours(scale=True),
        "in minibatches of 256": big.ours(scale=True, batch=256),
        "in minibatches of 32": big.ours(scale=True, batch=32),
        f"{screen}, {len(small.stages)} stages": screen.ours(record=stages, scale=True),
        "one such network": lambda: list(small.train(as_dataset(*rows))),
        "8-3-8, 5,000 passes of one example at a time": lambda: engine.MLP(
            3, loss="squared", steps=5000, momentum=0, batch=1
        ).fit(eight),
    }
    timed = ((name, best_of(call)[0]) for name, call in calls.items())
    print_table("Users' settings", ["Job", "Seconds"], timed)


def memory():
    def row(rows):
        call = Shape(rows, 10, 16, 2, rows, 4, 2).ours()
        tracemalloc.start()
        call()
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return rows, 4 * rows, peak / 1e6

    header = ["Rows", "Networks", "Peak MB"]
    print_table("Memory of leave-one-out at 4 λ", header, map(row, [250, 500, 1000, 2000, 4000]))


def limits():
    """The time that the products and the tanh alone would take, at their best, on all cores."""
    square = np.ones((512, 512), np.float32)
    z = np.linspace(-3, 3, 100_000, dtype=np.float32)
    out = np.empty_like(z)
    with one_blas_thread():
        multiplication = best_of(lambda: square @ square, 50)[0] / 512**3
    tanh = best_of(lambda: np.tanh(z, out), 500)[0] / len(z)

    def row(shape):
        tanhs = shape.size * shape.steps * (1 - 1 / shape.folds)
        parts = shape.multiplications * multiplication / cores(), tanhs * tanh / cores()
        ours = best_of(shape.ours())[0]
        return shape, *parts, ours, f"{sum(parts) / ours:.0%}"

    title = f"Limits: {2e-9 / multiplication:.0f} GFLOPS and {tanh * 1e9:.2f} ns a tanh, per core"
    header = ["Shape", "Products, s", "tanh, s", "Ours, s", "Share of the limit"]
    print_table(title, header, map(row, WORKLOADS))
    print("\nTraining in the span of the rows needs fewer products, and so can pass 100%.")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*")
    parser.add_argument("--seed", type=int, default=0, help="picks the random shapes")
    parser.add_argument("--beside", type=Path, help="another checkout to time against JAX")
    asked = parser.parse_args()
    parts = {
        "workloads": lambda: against_jax("Four workloads against JAX", WORKLOADS, asked.beside),
        "random": lambda: against_jax(
            "Random shapes against JAX", random_shapes(16, asked.seed), asked.beside
        ),
        "tiny": lambda: against_jax("Tiny stacks against JAX", TINY, asked.beside, compiled=False),
        "sklearn": against_sklearn,
        "defaults": defaults,
        "memory": memory,
        "limits": limits,
    }
    for part in asked.parts or parts:
        parts[part]()


if __name__ == "__main__":
    main()
