"""Each lab from the command line and from Python: as it opens, ten times larger, and at random."""

import os
import random
import subprocess
import time

import engine
from engine.labs import LABS
from tests.benchmarks.timing import best_of, print_table
from tests.terminal import COMMAND

SIZE_KNOBS = {"encoder": "steps", "concepts": "steps", "faces": "steps", "coin": "flips"}


def command_line(*args):
    """Seconds and peak megabytes of the whole command."""
    start = time.perf_counter()
    child = subprocess.Popen([COMMAND, *map(str, args)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    assert child.returncode == 0, args
    return time.perf_counter() - start, usage.ru_maxrss / 1024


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
            size = " ".join(map(str, flags))[:24] or "default"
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
