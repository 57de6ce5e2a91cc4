"""How soon each page of the coin, estimate and select labs has a picture, and when it finishes."""

import time

from engine.labs import find_lab
from tests.benchmarks.timing import print_table


def timed(name, **changes):
    lab, first, start = find_lab(name), None, time.perf_counter()
    for snapshot in lab.run(lab.defaults.changed(changes)):
        if first is None and snapshot.progress > 0:  # an empty frame is no picture
            first = time.perf_counter() - start
    total = time.perf_counter() - start
    options = " ".join(f"--{flag} {value}" for flag, value in changes.items())
    return f"{name} {options}", first, total, "yes" if first < 0.5 and total < 5 else "no"


def measure():
    yield timed("coin")
    for name, others in (("estimate", "model"), ("select", "axis")):
        knobs = find_lab(name).defaults.knobs()
        yield from (timed(name, view=view) for view in knobs["view"].words)
        yield from (timed(name, **{others: word}) for word in knobs[others].words[1:])


def main():
    header = ["Page", "First picture (s)", "Finished (s)", "Within 0.5 s and 5 s"]
    print_table("Estimates and selection, at default settings", header, measure())


if __name__ == "__main__":
    main()
