"""What several of the faces lab's panes say."""

from engine.evaluation.intervals import Interval

SEALED = "The test set stays sealed until training has ended."


def with_interval(accuracy: Interval) -> str:
    return f"{accuracy.error:.0%} ({accuracy.low * 100:.0f} to {accuracy.high:.0%})"
