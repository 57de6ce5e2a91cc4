"""The report: its speed against scikit-learn, its cost on a large file, and how often it is right.

`python -m tests.benchmarks.report [speed] [large] [coverage] [noise]` runs the parts named, or all.
"""

import os
import subprocess
import sys
import tempfile
import warnings
from collections import Counter
from pathlib import Path

import numpy as np

from engine.labs.report import LAB
from engine.labs.report.audit import audit
from engine.labs.report.candidates import contest, without_rare_levels
from engine.threads import cores
from tests.benchmarks.timing import best_of, print_table
from tests.engine import traps

SAMPLES = 300
FRESH = 5000  # rows that stand for the truth
REAL = {"titanic_train.csv": "Survived", "Heart.csv": None, "crx.data": None}


def scikit_learn(settings):
    """The nested error of the same search: models, lambdas, outer and inner folds.

    Its network stops when it sees fit, and the choice of a stopping step is spared it.
    """
    from sklearn.impute import SimpleImputer
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_score
    from sklearn.neural_network import MLPClassifier
    from sklearn.pipeline import Pipeline
    from sklearn.preprocessing import StandardScaler
    from sklearn.tree import DecisionTreeClassifier

    data = without_rare_levels(audit(settings).data)
    plan = contest(data, settings)
    lambdas = {candidate.name: candidate.lambdas for candidate in plan.candidates}
    network = MLPClassifier((16,), "tanh", max_iter=plan.steps, random_state=0)
    grid = [
        {"model": [LogisticRegression(max_iter=1000)], "model__C": 1 / (2 * lambdas["linear"])},
        {"model": [DecisionTreeClassifier()], "model__ccp_alpha": lambdas["tree"] / 300},
        {"model": [network], "model__alpha": 2 * lambdas["network"]},
    ]
    steps = [("fill", SimpleImputer()), ("scale", StandardScaler()), ("model", network)]
    inner, outer = (StratifiedKFold(k, shuffle=True, random_state=0) for k in (4, 5))
    search = GridSearchCV(Pipeline(steps), grid, cv=inner)
    with warnings.catch_warnings(action="ignore"):
        return 1 - cross_val_score(search, data.design(), data.y, cv=outer, n_jobs=cores()).mean()


def speed(folder):
    made_up = traps.write(folder / "made-up.csv", traps.honest(np.random.default_rng(0), 500))
    files = {Path(made_up): None}
    if real := os.environ.get("OVERFIT_TEST_DATA"):
        files = {Path(real, "tables", name): target for name, target in REAL.items()} | files

    def measure(path, target):
        settings = LAB.defaults.changed({"data": str(path), "target": target})
        ours, report = best_of(lambda: LAB.finish(settings))
        theirs, error = best_of(lambda: scikit_learn(settings), 1)
        return path.name, report.outcome.estimate.error, error, ours, theirs, theirs / ours

    header = ["File", "Our error", "Its error", "Our seconds", "Its seconds", "Times faster"]
    rows = (measure(*file) for file in files.items())
    print_table("The whole report against scikit-learn's nested search", header, rows)


TIMED = """
import time
start = time.perf_counter()
import resource, sys
from engine.labs.report import LAB
run = LAB.run(LAB.defaults.changed({"data": sys.argv[1]}))
next(run)
first = time.perf_counter() - start
for last in run:
    pass
LAB.as_json(last)
print(first, time.perf_counter() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024)
"""


def large(folder):
    random = np.random.default_rng(0)
    x = traps.inputs(random, 100_000, 20)
    y = (x["x1"] + x["x2"] * x["x3"] + random.normal(size=100_000)).round(4)

    def measure(name, target):
        command = [
            sys.executable,
            "-c",
            TIMED,
            traps.write(folder / "large.csv", x | {"y": target}),
        ]
        return name, *map(float, subprocess.check_output(command).split())

    targets = {"two classes": traps.labels(y > 0), "a number": y}
    header = ["Target", "Seconds to findings", "Seconds in all", "Peak MB"]
    print_table("A file of 100,000 × 20", header, (measure(*each) for each in targets.items()))


def fitted(**settings):
    """The first snapshot in which every model is refitted: the learning curve is not needed."""
    run = LAB.run(LAB.defaults.changed(settings))
    return next(report for report in run if report.entries and report.entries[-1].fit)


def world(name, **settings):
    def sample(folder, n, seed):
        report = fitted(data=name, n=n, seed=seed, **settings)
        return report, report.chosen.true

    return sample


def table(make):
    def sample(folder, n, seed):
        random = np.random.default_rng(seed)
        known, fresh = (traps.write(folder / f"{k}.csv", make(random, k)) for k in (n, FRESH))
        report = fitted(data=known, predict=fresh, seed=seed)
        return report, report.new_rows.error

    return sample


def heavy_tails(random, n):
    x = traps.inputs(random, n)
    return x | {"y": x["x1"] + random.standard_t(5, n)}


def with_patient_id(random, n):
    columns, who = traps.patients(random, n // 5, 5)
    return traps.with_column(columns, "patient_id", who)


COVERAGE = [
    ("bits", 30, world("bits")),
    ("xor", 100, world("xor")),
    ("circle without noise: rare errors", 100, world("circle", noise=0)),
    ("a class of 5%", 200, table(lambda random, n: traps.honest(random, n, shift=5))),
    ("sine", 20, world("sine")),
    ("sine", 100, world("sine")),
    ("a line with heavy-tailed noise", 60, table(heavy_tails)),
]
NOISE = [
    ("two classes", 10, traps.noise),
    ("two classes", 100, traps.noise),
    ("a class of 5%", 200, lambda random, n: traps.noise(random, n, share=0.05)),
    ("a number", 40, traps.numeric_noise),
    ("60 columns", 30, lambda random, n: traps.noise(random, n, 60)),
    (
        "each row three times",
        90,
        lambda random, n: traps.copies(random, traps.noise(random, n // 3)),
    ),
    ("five rows for each patient_id", 100, with_patient_id),
]


def coverage(folder):
    def measure(name, n, sample):
        runs = (sample(folder, n, seed) for seed in range(SAMPLES))
        _, low, high, true = np.array([(*run.outcome.estimate, true) for run, true in runs]).T
        covered, widths = np.mean((low <= true) & (true <= high)), high - low
        return name, n, np.median(true), f"{covered:.1%}", np.median(widths), widths.min()

    header = ["Data", "Rows", "Median true error", "Covered", "Median width", "Least width"]
    rows = (measure(*each) for each in COVERAGE)
    print_table(f"Coverage of the report's 95% interval, {SAMPLES} samples", header, rows)


def noise(folder):
    verdicts = ["signal", "suspected-leak", "cannot-tell", "no-signal"]

    def verdict(make, n, seed):
        path = traps.write(folder / "noise.csv", make(np.random.default_rng(seed), n))
        run = LAB.run(LAB.defaults.changed({"data": path, "seed": seed}))
        return next(report for report in run if report.outcome).verdict

    def measure(name, n, make):
        counts = Counter(verdict(make, n, seed) for seed in range(SAMPLES))
        return name, n, *(f"{counts[each] / SAMPLES:.1%}" for each in verdicts)

    rows = (measure(*each) for each in NOISE)
    print_table(f"Verdicts on random targets, {SAMPLES} samples", ["Data", "Rows", *verdicts], rows)


def main(*names):
    parts = {part.__name__: part for part in (speed, large, coverage, noise)}
    with tempfile.TemporaryDirectory() as folder:
        for name in names or parts:
            parts[name](Path(folder))


if __name__ == "__main__":
    main(*sys.argv[1:])
