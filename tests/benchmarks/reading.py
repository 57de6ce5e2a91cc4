"""Reading a table in a fresh process, beside pandas."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from tests.benchmarks.timing import best_of, print_table

OURS = "from engine.data.loading import load_dataset; print(len(load_dataset({path!r})))"
PANDAS = "import pandas; print(len(pandas.read_csv({path!r}, **{options})))"


def numbers(rows, columns):
    values = np.random.default_rng(0).normal(size=(rows, columns))
    return pd.DataFrame(values).add_prefix("x")


def mixed(rows, columns):
    """A quarter each of labels, whole numbers, numbers with gaps, and numbers."""
    random, frame = np.random.default_rng(1), numbers(rows, columns).round(3)
    for name in frame.columns[::4]:
        frame[name] = random.choice(["north", "south", "New York", "a, b"], rows)
    for name in frame.columns[1::4]:
        frame[name] = random.integers(1000, size=rows)
    for name in frame.columns[2::4]:
        frame[name] = frame[name].mask(random.random(rows) < 0.1)
    return frame


WORKLOADS = {
    "1,000 × 20, mixed": (lambda: mixed(1000, 20), {}),
    "100,000 × 20, 4 decimals": (lambda: numbers(100_000, 20).round(4), {}),
    "100,000 × 20, 17 digits": (lambda: numbers(100_000, 20), {}),
    "100,000 × 20, mixed": (lambda: mixed(100_000, 20), {}),
    "100,000 × 20, decimal commas": (lambda: mixed(100_000, 20), {"sep": ";", "decimal": ","}),
    "400 × 5,000, 4 decimals": (lambda: numbers(400, 5000).round(4), {}),
}


def seconds(program, rows, folder):
    # Without cached bytecode pandas takes several times longer to import, which would be unfair.
    cached = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(folder)}
    command = [sys.executable, "-c", program]
    best, printed = best_of(lambda: subprocess.check_output(command, env=cached))
    assert int(printed) == rows
    return best


def measure(path):
    for name, (make, options) in WORKLOADS.items():
        frame = make()
        frame.to_csv(path, index=False, **options)
        ours = seconds(OURS.format(path=str(path)), len(frame), path.parent)
        theirs = seconds(PANDAS.format(path=str(path), options=options), len(frame), path.parent)
        yield name, ours, theirs, ours / theirs


def main():
    with tempfile.TemporaryDirectory() as folder:
        header = ["CSV", "overfit-tui (s)", "pandas (s)", "Ratio (target: at most 2)"]
        print_table("Reading a table, whole process", header, measure(Path(folder, "table.csv")))


if __name__ == "__main__":
    main()
