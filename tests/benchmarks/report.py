"""The report: its models and its speed against scikit-learn's.

`python -m tests.benchmarks.report [real] [large]` runs the parts named, or all.
"""

import json
import os
import pickle
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import geometric_mean

import numpy as np

from engine.evaluation.metrics import row_losses
from engine.labs.report import LAB
from engine.labs.report.audit import audit
from engine.labs.report.plan import make_plan
from engine.models.families.own import as_table
from engine.threads import cores
from tests.benchmarks.report_rivals import held_out, rivals
from tests.benchmarks.timing import best_of, print_table
from tests.engine import traps

BIKES = {"target": "cnt", "ignore": "casual,registered"}
REAL = {  # each without its known leaks
    "adult_test": {},
    "adult_train": {},
    "bank": {},
    "bike_day": BIKES,
    "bike_hour": BIKES,
    "cnae9": {"target": "X1"},
    "insurance": {},
    "life": {"target": "life expectancy"},
    "mammography": {},
    "oil": {},
    "parkinsons": {"target": "total_UPDRS", "ignore": "motor_UPDRS"},
    "sacramento": {"target": "price"},
    "smarket": {"ignore": "Today"},
    "sms": {"target": "type"},
    "taxis": {"target": "tip", "ignore": "total"},
    "telco": {},
}


def rivals_problem(settings):
    """The report's rows, inputs and folds. The rivals take a date as a number."""
    data = audit(settings).data
    frame = as_table(data)
    for j, feature in enumerate(data.features):
        if feature.is_date:
            frame[feature.name] = data.X[:, j]
    texts = [feature.name for feature in data.features if feature.is_text]
    return data, frame, texts, make_plan(data, settings).splits


def squared_error(data, predictions):
    return float(row_losses(data, predictions, "squared").mean())


def real(folder):
    if "OVERFIT_TEST_DATA" not in os.environ:
        return print("Set OVERFIT_TEST_DATA to compare the report with scikit-learn.")

    def measure(name, options):
        path = Path(os.environ["OVERFIT_TEST_DATA"], "real", f"{name}.csv.gz")
        data, frame, texts, splits = rivals_problem(LAB.defaults.changed({"data": path, **options}))
        problem = data.y, splits, len(data.classes), cores()
        models = rivals(frame, texts, len(data.classes)).values()
        theirs = [squared_error(data, held_out(model, frame, *problem)) for model in models]
        (folder / "problem").write_bytes(pickle.dumps((frame, texts, *problem)))
        stack = [sys.executable, "-m", "tests.benchmarks.report_rivals", folder / "problem"]
        slow, _ = best_of(lambda: subprocess.run(stack, check=True, capture_output=True), 1)
        command = [sys.executable, "-c", "from tuiapp.cli import main; main()", "report", path]
        command += ["--json", *(f"--{flag}={value}" for flag, value in options.items())]
        seconds, printed = best_of(lambda: subprocess.check_output(command), 1)
        held = json.loads(printed)["held_out"]
        columns = [f"chance_{label}" for label in data.classes] or ["predicted"]
        ours = squared_error(data, np.array([held[column] for column in columns]).T)
        return name, len(data), ours, *theirs, ours / min(theirs), seconds, slow, slow / seconds

    header = ["Table", "Rows", "Ours", "Boosting", "Forest", "Linear", "Ours / best"]
    header += ["Our seconds", "The stack's", "Times faster"]
    title = "Held-out squared error (Brier, for classes), and the whole command's time"
    rows = print_table(title, header, (measure(*each) for each in REAL.items()))
    errors, speeds = (geometric_mean(row[column] for row in rows) for column in (6, 9))
    return print(f"\nGeometric means: {errors:.3f} of the error, and {speeds:.2f} times as fast.")


TIMED = """
import time
start = time.perf_counter()
import resource, sys
from engine.labs.report import LAB
from tuiapp.saving.formats import as_json
first = estimate = None
for last in LAB.run(LAB.defaults.changed({"data": sys.argv[1]})):
    first = first or time.perf_counter() - start
    estimate = estimate or (last.entries[1:] and time.perf_counter() - start)
as_json("report", last)
used = resource.getrusage(resource.RUSAGE_SELF)
print(first, estimate, time.perf_counter() - start, time.process_time(), used.ru_maxrss / 1024)
"""


def large(folder, sizes=(10_000, 100_000, 1_000_000)):
    def measure(n, classes):
        random = np.random.default_rng(0)
        x = traps.inputs(random, n, 20)
        y = (x["x1"] + x["x2"] * x["x3"] + random.normal(size=n)).round(4)
        path = traps.write(folder / "large.csv", x | {"y": traps.labels(y > 0) if classes else y})
        printed = subprocess.check_output([sys.executable, "-c", TIMED, path])
        return f"{n:,}", "two classes" if classes else "a number", *map(float, printed.split())

    header = ["Rows", "Target", "Seconds to findings", "To an estimate", "In all", "CPU", "Peak MB"]
    rows = (measure(n, classes) for n in sizes for classes in (True, False))
    print_table("Files of 20 inputs", header, rows)


def main(*names):
    parts = {part.__name__: part for part in (real, large)}
    with tempfile.TemporaryDirectory() as folder:
        for name in names or parts:
            parts[name](Path(folder))


if __name__ == "__main__":
    main(*sys.argv[1:])
