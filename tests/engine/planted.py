"""Tables with a planted leak, and honest ones that resemble them. Each takes a random generator.

The checks' constants were set on those marked TUNED, and not on the others.
"""

from string import ascii_lowercase

import numpy as np

from tests.engine import traps
from tests.engine.traps import days, inputs, labels, take, with_column


def amounts(random, n, names="abc"):
    return {name: random.lognormal(3, 0.6, n).round(2) for name in names}


def computed(formula, n=300, digits=2, slips=0.0, names="abcd"):
    def make(random):
        x = amounts(random, n, names) | {"rate": random.uniform(0, 0.4, n).round(2)}
        y = formula(**x)
        if y.dtype == bool:
            return x | {"y": labels(y)}
        y = np.where(random.random(n) < slips, random.permutation(y), y)
        return x | inputs(random, n, 3) | {"y": y.round(digits)}

    return make


def encoded(encode, n=300, shops=80, number=False, keep=True, effect=0.0):
    """`encode` gets each row's own target, and its shop's total and count."""

    def make(random):
        shop, x = random.integers(shops, size=n), inputs(random, n, 2)
        y = x["x1"] / 2 + effect * random.normal(size=shops)[shop] + random.normal(size=n)
        y = y if number else (y > 0) * 1
        rate = encode(y, np.bincount(shop, y)[shop], np.bincount(shop)[shop]).round(3)
        names = {"shop": [f"S{each}" for each in shop]} if keep else {}
        return names | {"rate": rate} | x | {"y": y}

    return make


def earlier_rate(random, n=400, shops=60):
    """Each shop's rate in other rows than these: strong, and fair."""
    chance, shop = random.beta(2, 2, shops), random.integers(shops, size=n)
    rate = random.binomial(200, chance)[shop] / 200
    return {"rate": rate} | inputs(random, n, 2) | {"y": (random.random(n) < chance[shop]) * 1}


def padded(rare=40, common=200, added=160, count=6, digits=4, neighbours=5, jitter=None):
    """With points between rare rows; or, given `jitter`, with copies of them."""

    def make(random):
        X = random.normal(size=(common + rare, count))
        few, first = X[common:], random.integers(rare, size=added)
        nearest = np.linalg.norm(few[:, None] - few, axis=-1).argsort()[:, 1 : neighbours + 1]
        second = nearest[first, random.integers(neighbours, size=added)]
        made = few[first] + random.random((added, 1)) * (few[second] - few[first])
        if jitter is not None:
            made = few[first] + jitter * random.normal(size=made.shape)
        X = np.vstack([X, made]).round(digits)
        table = {f"x{j + 1}": x for j, x in enumerate(X.T)}
        table["y"] = labels(np.arange(len(X)) >= common)
        return take(table, random.permutation(len(X)))

    return make


def sites(count=40, each=10, likeness=3.0, effect=1.0, spelling="S{}", number=True):
    """The rows of a site share a level of the target, and by `likeness` their inputs."""

    def make(random):
        site = random.permutation(np.arange(count).repeat(each))
        x = inputs(random, len(site))
        y = x["x1"] + effect * random.normal(size=count)[site] + random.normal(size=len(site)) / 2
        for name in ("x2", "x3", "x4"):
            x[name] = x[name] + likeness * random.normal(size=count)[site]
        names = [spelling.format(each) for each in site]
        return {"site": names} | x | {"y": y if number else labels(y > 0)}

    return make


def walks(n=400, dated=False, ahead=0):
    """Unrelated random walks. The target may be whether one will have risen."""

    def make(random):
        table = {name: x.cumsum() for name, x in traps.numeric_noise(random, n + ahead, 3).items()}
        if ahead:
            table["y"] = labels(np.roll(table["x1"], -ahead) > table["x1"])
        table = take(table, np.arange(n))
        return with_column(table, "when", days(n)) if dated else table

    return make


def turning(random, n=600):
    """The rule turns by a right angle, and the file is shuffled."""
    x, angle = inputs(random, n), np.linspace(0, np.pi / 2, n)
    y = 2 * (np.cos(angle) * x["x1"] + np.sin(angle) * x["x2"]) + random.normal(size=n) / 2
    return take({"when": days(n)} | x | {"y": y}, random.permutation(n))


def seasons(random, n=1500):
    """A class grows commoner in waves that one input marks, and there is no date."""
    wave = np.arange(n) * 15 // n
    level, x = (np.linspace(-2, 1, 15) + 1.5 * random.normal(size=15))[wave], inputs(random, n)
    x["index"] = random.normal(size=15).round(2)[wave] + random.normal(size=n) / 100
    return x | {"y": labels(x["x1"] + level + random.logistic(size=n) > 0)}


def dated(make):
    return lambda random: with_column(table := make(random), "when", days(len(table["y"])))


def sorted_by(name, make, parts=1):
    def sort(random):
        table = make(random)
        return take(table, np.lexsort((table[name], random.integers(parts, size=len(table[name])))))

    return sort


def line(*weights, spread, n=300):
    def make(random):
        x = inputs(random, n, len(weights) + 2)
        y = np.dot(weights, [*x.values()][: len(weights)])
        return x | {"y": y + spread * random.normal(size=n)}

    return make


def noisy(make, share):
    def blur(random):
        table = make(random)
        return table | {"y": table["y"] * random.lognormal(0, share, len(table["y"]))}

    return blur


def planned(random):
    dose, plot = (each.ravel() for each in np.meshgrid(1.5 ** np.arange(12), np.arange(20)))
    y = dose / 30 + plot / 3 + random.normal(size=240) / 2
    return take({"dose": dose, "depth": plot, "y": y}, random.permutation(240))


def clusters(random, n=300, count=2, apart=4.5):
    y = random.integers(2, size=n)
    return {k: x + apart * y / count**0.5 for k, x in inputs(random, n, count).items()} | {"y": y}


def counts(random, n=600):
    y = random.random(n) < 0.3
    return {f"x{j}": random.poisson(np.where(y, 3, 8) + j) for j in range(3)} | {"y": labels(y)}


def kinds_of(random, n=500):
    y, centres = (
        random.random(n) < 0.5,
        2 * random.normal(size=(5, 4))[:, random.integers(4, size=n)],
    )
    x = inputs(random, n, 5)
    return {k: np.where(y, c + x[k] / 4, 2 * x[k]) for k, c in zip(x, centres, strict=True)} | {
        "y": y
    }


def small_count(random, n=300):
    adults, children = random.integers(4, size=(2, n))
    return inputs(random, n) | {"adults": adults, "children": children, "y": adults + children}


def mean_of(y, total, count):
    return total / count


def items(random, n=250):
    table = {f"q{j}": random.integers(1, 6, n) for j in range(12)}
    return inputs(random, n) | table | {"y": sum(table.values())}


def stays(random, n=300):
    start, nights = random.integers(700, size=n), random.geometric(0.2, n)
    return inputs(random, n) | {
        "in": days(900)[start],
        "out": days(900)[start + nights],
        "y": nights,
    }


def with_gaps(make, name, share=0.2):
    def blank(random):
        table = make(random)
        return table | {name: np.where(random.random(len(table["y"])) < share, np.nan, table[name])}

    return blank


def panel(random, firms=30, years=12):
    firm, year = (each.ravel() for each in np.meshgrid(np.arange(firms), np.arange(years)))
    x = {k: v / 3 + random.normal(size=firms)[firm] for k, v in inputs(random, len(firm)).items()}
    y = (
        x["x1"]
        + 1.5 * random.normal(size=firms)[firm]
        + year / 10
        + random.normal(size=len(firm)) / 2
    )
    return {"firm": [f"F{each}" for each in firm], "age": year} | x | {"y": y}


def skewed(random, n=500):
    y = random.random(n) < 0.5
    size = random.lognormal(0, np.where(y, 0.3, 1.5))
    x = {f"x{j}": (size * random.lognormal(0, 0.2, n)).round(2) for j in range(4)}
    return x | {"y": labels(y)}


def steps(random, n=500):
    grade = random.integers(15, size=n)
    return inputs(random, n) | {"grade": grade, "y": labels(grade + random.logistic(size=n) > 7)}


def two_padded(random):
    first, second = padded(30, 200, 170)(random), padded(50, 0, 150)(random)
    second["y"] = np.full(200, "maybe")
    return {name: np.append(first[name], second[name]) for name in first}


def significant(random, n=400):
    y = random.random(n) < 0.5
    x = random.lognormal(np.where(y, 2.4, 3), 0.25, (3, n))
    return {f"x{j}": [f"{v:.4g}" for v in each] for j, each in enumerate(x)} | {"y": labels(y)}


def curved(random, n=400):
    y, t = random.random(n) < 0.5, random.uniform(-2, 2, n)
    x, curve = inputs(random, n, 3), (t, t**2 - 1, np.sin(2 * t))
    return {k: np.where(y, c + x[k] / 8, x[k]) for k, c in zip(x, curve, strict=True)} | {"y": y}


FORMULA, MEAN, SYNTHETIC = {"formula"}, {"target-mean"}, {"synthetic"}
GROUP, ORDER = {"group"}, {"date", "sorted"}

TUNED_LEAKS = {  # each with the kinds of finding that would name it
    "a sum": (computed(lambda a, b, **_: a + b), FORMULA),
    "a sum with slips": (computed(lambda a, b, c, **_: a + b - c, slips=0.03), FORMULA),
    "a weighted sum": (
        computed(lambda a, b, c, **_: 0.2 * a + 0.3 * b + 0.5 * c, digits=0),
        FORMULA,
    ),
    "a product": (computed(lambda a, b, **_: a * b), FORMULA),
    "a share": (computed(lambda a, b, **_: a / (a + b)), FORMULA),
    "a share of four": (computed(lambda a, b, c, d, **_: a / (a + b + c + d), digits=3), FORMULA),
    "a small count": (small_count, FORMULA),
    "a discounted product": (computed(lambda a, b, rate, **_: a * b * (1 - rate)), FORMULA),
    "a class from a sum": (computed(lambda a, b, c, **_: a + b + c > 70), FORMULA),
    "a mean by shop": (encoded(mean_of), MEAN),
    "a mean without its labels": (encoded(mean_of, keep=False, number=True), MEAN),
    "a smoothed mean": (encoded(lambda y, total, n: (total + 5 * y.mean()) / (n + 5)), MEAN),
    "a mean of the other rows": (encoded(lambda y, t, n: (t - y) / np.maximum(n - 1, 1)), MEAN),
    "synthetic rows": (padded(), SYNTHETIC),
    "synthetic rows, rounded": (padded(digits=2, added=60), SYNTHETIC),
    "synthetic rows in 3 columns": (padded(30, 400, 370, count=3), SYNTHETIC),
    "synthetic rows in 25 columns": (padded(100, 500, 100, count=25, digits=3), SYNTHETIC),
    "blends of any two rare rows": (padded(60, 300, 240, neighbours=59), SYNTHETIC),
    "thirty loose copies of each": (padded(10, 300, 290, jitter=0.1), SYNTHETIC),
    "copies with jitter": (padded(jitter=0.03), SYNTHETIC),
    "sites": (sites(), GROUP),
    "numbered sites, with classes": (sites(spelling="{}", number=False, effect=2), GROUP),
    "random walks": (walks(), ORDER),
    "a label that looks ahead": (walks(dated=True, ahead=30), ORDER),
    "waves, with no date": (seasons, ORDER),
}
TUNED_HONEST = {
    "noise": traps.noise,
    "one strong column": line(3, 0.2, spread=0.25),
    "a close line": line(2, 1, spread=0.1),
    "a noisy product": noisy(computed(lambda a, b, **_: a * b), 0.1),
    "clusters": clusters,
    "counts": counts,
    "a class along a curve": curved,
    "one skewed class": skewed,
    "an earlier rate": earlier_rate,
    "a planned design": planned,
    "a rare class": lambda random: traps.honest(random, 600, shift=4),
    "sites that do not matter": sites(effect=0),
    "twelve categories": sites(12, 30, likeness=0),
    "dates that do not matter": dated(traps.honest_numbers),
    "sorted by class": sorted_by("y", traps.honest),
    "sorted by a number, in parts": sorted_by("y", traps.honest_numbers, parts=3),
    "sorted by an input": sorted_by("x1", traps.honest_numbers),
}


OTHER_LEAKS = {
    "a sum of twelve answers": (items, FORMULA),
    "a body mass index": (computed(lambda a, b, **_: 400 * a / b**2, digits=1), FORMULA),
    "a percentage of three": (
        computed(lambda a, b, c, **_: 100 * a / (a + b + c), digits=1),
        FORMULA,
    ),
    "a product plus a fee": (computed(lambda a, b, c, **_: a * b + 5 * c, n=120), FORMULA),
    "a margin, with gaps": (with_gaps(computed(lambda a, b, **_: (a - b) / a), "b"), FORMULA),
    "a sum among 28 columns": (
        computed(lambda p, w, **_: p + w, 60, names=ascii_lowercase[:24]),
        FORMULA,
    ),
    "the days between two dates": (stays, FORMULA),
    "a class from a ratio": (computed(lambda a, b, **_: a / b > 1.2, n=500), FORMULA),
    "a total by shop": (encoded(lambda y, total, n: total, n=600, shops=120), MEAN),
    "a mean of 20 real shops": (encoded(mean_of, 1000, 20, number=True, effect=1), MEAN),
    "a mean of 3,000 shops, alone": (encoded(mean_of, 12_000, 3000, keep=False), MEAN),
    "log odds by shop": (encoded(lambda y, t, n: np.log((t + 0.5) / (n - t + 0.5)), 800), MEAN),
    "synthetic rows, ten to one": (padded(50, 550, 500, count=12, digits=3), SYNTHETIC),
    "a few synthetic rows": (padded(60, 300, 40, count=5), SYNTHETIC),
    "synthetic rows of two classes": (two_padded, SYNTHETIC),
    "close copies in 10 columns": (padded(50, 250, 200, count=10, jitter=0.05), SYNTHETIC),
    "12 large sites": (sites(12, 60), GROUP),
    "150 sites of three rows": (sites(150, 3, effect=2), GROUP),
    "sites with unlike inputs": (sites(60, 8, likeness=0), GROUP),
    "a panel of firms": (panel, GROUP),
    "short dated walks": (walks(150, dated=True), ORDER),
    "a look ahead, with no date": (walks(800, ahead=20), ORDER),
    "a rule that turns": (turning, ORDER),
}
OTHER_HONEST = {
    "a closer line of three": line(3, 2, 1, spread=0.1, n=1000),
    "a noisy sum": noisy(computed(lambda a, b, **_: a + b), 0.05),
    "a noisy share": noisy(computed(lambda a, b, **_: a / (a + b)), 0.05),
    "25 rows of a line": line(2, 1, spread=0.5, n=25),
    "a strong class input": lambda random: traps.honest(random, strength=8),
    "far clusters in 6 columns": lambda random: clusters(random, 400, 6, apart=7),
    "four significant figures": significant,
    "a class of four kinds": kinds_of,
    "a graded input": steps,
    "earlier rates of 300 shops": lambda random: earlier_rate(random, 1500, 300),
    "100 sites that do not matter": sites(100, 4, effect=0, number=False),
    "dated classes": dated(lambda random: traps.honest(random, 120)),
    "a dated rare class": dated(lambda random: traps.honest(random, 800, shift=4)),
    "a dated skewed target": dated(noisy(computed(lambda a, b, **_: a * b), 0.5)),
    "sorted by class, in parts": sorted_by("y", traps.honest, parts=4),
    "sorted by a number": sorted_by("y", traps.honest_numbers),
}
