"""The faces and concepts labs against their goals, and reading pictures against Pillow alone.

The real faces are read from OVERFIT_TEST_DATA. No default was chosen on these seeds.
"""

import io
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

from engine import run_lab
from engine.data.images.sources import load_images
from tests.benchmarks.timing import best_of, print_table

SEEDS = range(1000, 1010)
COMMAND = [sys.executable, "-c", "from tuiapp.cli import main; main()"]


def whole_command(*arguments):
    printed = subprocess.run([*COMMAND, *arguments, "--json"], capture_output=True, check=True)
    return json.loads(printed.stdout)


def faces(archive):
    for options in (
        {"target": "pose"},
        {"target": "pose", "n": 260},
        {"target": "pose", "group": "person"},
        {"target": "person"},
        {"target": "eyes"},
        {"target": "expression"},
    ):
        flags = [word for name, value in options.items() for word in (f"--{name}", str(value))]
        seconds, _ = best_of(lambda flags=flags: whole_command("faces", archive, *flags), 2)
        right = [run_lab("faces", data=archive, seed=s, **options)["test_accuracy"] for s in SEEDS]
        yield " ".join(flags), np.mean(right), min(right), max(right), seconds


def concepts():
    seconds, _ = best_of(lambda: whole_command("concepts"), 1)
    parted = [run_lab("concepts", seed=seed, steps=1500)["parted"] for seed in SEEDS]
    epochs = np.array([[epoch or np.inf for epoch in each.values()] for each in parted])
    in_order = (epochs[:, :-1] < epochs[:, 1:]).all(1).sum()
    yield f"{in_order} of {len(SEEDS)}", *np.median(epochs, 0).astype(int), seconds


def encoded(pixels, kind):
    header = b" %d %d 200\n" % pixels.shape[::-1]
    if kind == "binary.pgm":
        return b"P5" + header + pixels.tobytes()
    if kind == "plain.pgm":
        return b"P2" + header + " ".join(map(str, pixels.flat)).encode()
    Image.fromarray(pixels).save(stream := io.BytesIO(), kind.split(".")[1])
    return stream.getvalue()


def reading(kind, count, width, height):
    rng = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, "ab"[i % 2], f"{i}{kind}") for i in range(count)]
        for path in paths:
            path.parent.mkdir(exist_ok=True)
            blurred = Image.fromarray(rng.integers(0, 200, (30, 32), np.uint8))
            path.write_bytes(encoded(np.asarray(blurred.resize((width, height), 2)), kind))
        ours, _ = best_of(lambda: list(load_images(folder)), 1)  # a second read is remembered
        peer, _ = best_of(lambda: [Image.open(p).convert("L").resize((32, 30)) for p in paths], 1)
    return f"{count} {kind} of {width}x{height}", ours, peer, peer / ours


def main():
    archive = str(Path(os.environ["OVERFIT_TEST_DATA"], "faces/faces_4.tar.gz"))
    header = ["Options", "Mean test accuracy", "Lowest", "Highest", "Whole command, s"]
    print_table("The CMU faces", header, faces(archive))
    header = ["In order", "plant/animal", "bird/fish", "robin/canary", "Whole command, s"]
    print_table("Concepts: the median epoch of parting", header, concepts())
    sets = [
        ("binary.pgm", 624, 32, 30),
        ("plain.pgm", 100, 128, 120),
        ("grey.png", 5000, 28, 28),
        ("photo.jpeg", 30, 4000, 3000),
    ]
    header = ["Pictures", "Ours, s", "Pillow alone, s", "Ratio"]
    print_table("Reading a folder", header, (reading(*each) for each in sets))


if __name__ == "__main__":
    main()
