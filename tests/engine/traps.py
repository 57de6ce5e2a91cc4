"""Made-up tables, as dicts of columns with the target "y" last. Most hold a planted trap."""

import csv

import numpy as np

import engine
from engine.labs.report import LAB


def write(path, columns):
    cells = (
        [("" if cell != cell else cell) for cell in np.asarray(c).tolist()]
        for c in columns.values()
    )
    with open(path, "w", newline="") as file:
        csv.writer(file).writerows([columns, *zip(*cells, strict=True)])
    return str(path)


def report(folder, columns, **settings):
    return engine.run_lab("report", data=write(folder / "table.csv", columns), **settings)


def estimated(folder, columns, **settings):
    """The report's first snapshot with an estimate, which spares all that comes after."""
    asked = LAB.defaults.changed({"data": write(folder / "table.csv", columns), **settings})
    return next(snapshot for snapshot in LAB.run(asked) if snapshot.outcome)


def inputs(random, n, count=4):
    return {f"x{i + 1}": random.normal(size=n).round(4) for i in range(count)}


def labels(truths):
    return np.where(truths, "yes", "no")


def noise(random, n=200, count=4, share=0.5):
    return inputs(random, n, count) | {"y": labels(random.random(n) < share)}


def numeric_noise(random, n=200, count=4):
    return inputs(random, n, count) | {"y": random.normal(size=n)}


def honest(random, n=300, strength=2.0, shift=0.0):
    x = inputs(random, n)
    return x | {"y": labels(strength * x["x1"] + x["x2"] + random.logistic(size=n) > shift)}


def honest_numbers(random, n=300, spread=1.0):
    x = inputs(random, n)
    return x | {"y": 2 * x["x1"] + x["x2"] + spread * random.normal(size=n)}


def with_column(columns, name, values):
    return {name: values} | columns


def take(columns, rows):
    return {name: np.asarray(values)[rows] for name, values in columns.items()}


def copies(random, columns, times=3):
    return take(columns, random.permutation(np.arange(len(columns["y"])).repeat(times)))


def bits(random, n, count, flipped=0.15):
    X = random.integers(2, size=(count, n))
    y = (X[:3].sum(0) >= 2) ^ (random.random(n) < flipped)
    return {f"b{i}": column for i, column in enumerate(X)} | {"y": labels(y)}


def patients(random, people=40, visits=6, spread=0.1):
    """Each has a random label and visits that look alike. Also returns whose each row is."""
    who = random.permutation(np.arange(people).repeat(visits))
    columns = take(noise(random, people), who)
    for name in list(columns)[:-1]:
        columns[name] = columns[name] + random.normal(0, spread, len(who))
    return columns, who


def days(n):
    return (np.datetime64("2021-01-01") + np.arange(n)).astype(str)
