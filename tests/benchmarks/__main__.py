"""Run every benchmark, or those named: python -m tests.benchmarks [trainer ...]"""

import os
import subprocess
import sys
import tempfile

TOPICS = (
    "trainer",
    "linear",
    "trees",
    "reading",
    "report",
    "leaks",
    "estimates",
    "pictures",
    "labs",
    "screen",
    "classroom",
    "course",
    "coverage",
)

with tempfile.TemporaryDirectory() as state:
    for topic in (
        sys.argv[1:] or TOPICS
    ):  # each in a process of its own, so that none slows the next
        command = [sys.executable, "-m", f"tests.benchmarks.{topic}"]
        subprocess.run(command, env=os.environ | {"XDG_STATE_HOME": state}, check=True)
