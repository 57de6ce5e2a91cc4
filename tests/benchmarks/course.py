"""Every claim and goal of the course over many seeds, and a class of thirty through terminals.

python -m tests.benchmarks.course [claims] [class]
"""

import json
import subprocess
import sys
import tempfile
import time
from functools import lru_cache
from pathlib import Path

from tests.benchmarks.timing import print_table
from tests.terminal import COMMAND
from tests.tuiapp import classroom
from tuiapp.lessons.reading import read_lesson
from tuiapp.lessons.rehearsal import survey
from tuiapp.lessons.trial import finish

SEEDS, CLASS = 30, 30
FEWER_SEEDS = {"estimate": 10, "capacity": 10, "cures": 10}  # each run is many samples already


def claims(steps):
    compute = lru_cache(200)(finish)
    for number, step in steps:
        if step.claims or step.goal:
            found = survey(step, range(1, 1 + FEWER_SEEDS.get(step.lab, SEEDS)), compute)
            goal = [found.reachable, found.met_at_once] if step.goal else ["", ""]
            yield f"{number}. {step.title}", found.seeds, found.as_claimed, *goal


def class_of(size):
    with tempfile.TemporaryDirectory() as name:
        folder, start = Path(name), time.perf_counter()
        lesson, copy = classroom.set_lesson(folder)
        due = {f"Student {i}": i % 8 for i in range(size)}
        for student, points in due.items():
            classroom.sit(copy, student, points)
        sat = time.perf_counter()
        line = [COMMAND, "grade", lesson, folder / "hand-ins", "--json"]
        marked = json.loads(subprocess.run(line, capture_output=True, check=True).stdout)
        right = [each for each in marked["students"] if each["score"] == due[each["name"]]]
        yield size, len(set(due.values())), len(right), sat - start, time.perf_counter() - sat


if __name__ == "__main__":
    wanted = sys.argv[1:] or ["claims", "class"]
    if "claims" in wanted:
        header = ["Step", "Seeds", "Claims hold", "Goal in reach", "Met from the start"]
        print_table("The course on other seeds", header, claims(enumerate(read_lesson().steps, 1)))
    if "class" in wanted:
        header = ["Students", "Distinct scores", "Marked rightly", "Sitting (s)", "Marking (s)"]
        print_table("A graded lesson, through pseudo-terminals", header, class_of(CLASS))
