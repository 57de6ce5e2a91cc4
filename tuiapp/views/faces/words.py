"""What several of the faces lab's panes say."""

from engine.evaluation.intervals import Interval
from engine.labs.faces.snapshot import Run

SEALED = "The test set stays sealed until training has ended."


def with_interval(accuracy: Interval) -> str:
    return f"{accuracy.error:.0%} ({accuracy.low * 100:.0f} to {accuracy.high:.0%})"


def group_name(run: Run) -> str:
    return "people" if run.settings.group == "person" else f"kinds of {run.settings.group}"
