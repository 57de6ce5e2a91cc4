"""Each lab from the command line and from Python: as it opens, larger, and on files of any size.

`python -m tests.benchmarks.labs [built-in] [files]` runs the parts named, or both.
"""

import random
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

import engine
from engine.labs import LABS
from tests.benchmarks.timing import best_of, print_table
from tests.engine import traps
from tests.terminal import COMMAND

SIZE_KNOBS = {"encoder": "steps", "concepts": "steps", "faces": "steps", "coin": "flips"}
FILE_LABS = ("data", "train", "capacity", "cures", "regularize", "tree", "select")
FILE_ROWS = (40, 300, 1_500, 8_000, 30_000, 100_000)
# A child's peak memory starts at its parent's, so the parent is this small program.
STOPWATCH = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def command_line(*args):
    """Seconds and peak megabytes of the whole command."""
    stopwatch = [sys.executable, "-c", STOPWATCH, COMMAND, *map(str, args)]
    seconds, kilobytes = map(float, subprocess.check_output(stopwatch).split())
    return seconds, kilobytes / 1024


def cases(lab, draw):
    knob = SIZE_KNOBS.get(lab, "n")
    usual = engine.run_lab(lab)["settings"].get(knob)
    yield {}
    for factor in (10, draw.uniform(1.5, 8)) if usual else ():
        yield {knob: usual * round(factor) if isinstance(usual, str) else round(usual * factor)}


def rows():
    draw = random.Random(0)
    for lab in LABS:
        for settings in cases(lab, draw):
            flags = [word for name, value in settings.items() for word in (f"--{name}", value)]
            # A new seed, where there is one, keeps a lab's cache from answering.
            fresh = (
                {"seed": 1} if engine.labs.find_lab(lab).defaults.by_flag().get("seed") == 0 else {}
            )
            python, _ = best_of(lambda: engine.run_lab(lab, **settings, **fresh), repeats=1)  # noqa: B023
            as_json, megabytes = command_line(lab, *flags, "--json")
            size = (
                ", ".join(f"{k} {len(v) if isinstance(v, str) else v}" for k, v in settings.items())
                or "default"
            )
            yield lab, size, python, as_json, command_line(lab, *flags, "--text")[0], megabytes


def write_table(path, rows, classes):
    """Twenty inputs, of which three matter. With no classes, the target is a number."""
    random = np.random.default_rng(rows)
    x = traps.inputs(random, rows, 20)
    y = (x["x1"] + x["x2"] * x["x3"] + random.normal(size=rows)).round(4)
    if classes:
        edges = np.quantile(y, np.linspace(0, 1, classes + 1)[1:-1])
        y = np.array([f"c{each}" for each in np.digitize(y, edges)], object)
    return traps.write(path, x | {"y": y})


def files():
    def rows(folder):
        for classes in (0, 2, 10):
            paths = [write_table(Path(folder, f"{n}.csv"), n, classes) for n in FILE_ROWS]
            for lab in FILE_LABS:
                if classes or lab != "tree":
                    seconds = (command_line(lab, path, "--json")[0] for path in paths)
                    yield lab, f"{classes} classes" if classes else "a number", *seconds

    header = ["Lab", "Target", *(f"{n:,} rows" for n in FILE_ROWS)]
    with tempfile.TemporaryDirectory() as folder:
        print_table("Seconds for --json on a file of 20 inputs", header, rows(folder))


def built_in():
    quick = (
        (flag, min(command_line(flag)[0] for _ in range(5))) for flag in ("--help", "--version")
    )
    print_table("Answering at once", ["Option", "Seconds"], quick)
    print_table(
        "Each lab to its end",
        ["Lab", "Size", "Python, s", "--json, s", "--text, s", "Peak MB"],
        rows(),
    )


if __name__ == "__main__":
    parts = {"built-in": built_in, "files": files}
    for name in sys.argv[1:] or parts:
        parts[name]()
