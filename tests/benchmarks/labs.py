"""Each lab from the command line and from Python: as it opens, ten times larger, and at random."""

import random
import subprocess
import sys

import engine
from engine.labs import LABS
from tests.benchmarks.timing import best_of, print_table
from tests.terminal import COMMAND

SIZE_KNOBS = {"encoder": "steps", "concepts": "steps", "faces": "steps", "coin": "flips"}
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


def main():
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
    main()
