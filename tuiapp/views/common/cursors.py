"""Cursors that several labs have."""

from collections.abc import Callable, Sequence
from typing import Any

from engine.errors import counted
from tuiapp.views.common.view import Cursor


def step_cursor(
    steps_of: Callable[[Any], Sequence[int]], seconds: float, name: str = "step"
) -> Cursor[Any]:
    """Through the steps of training that have been recorded so far."""
    return Cursor(
        name,
        count=lambda run: len(steps_of(run)),
        label=lambda run, at: f"step {steps_of(run)[at]} of {run.settings.steps}",
        seconds=seconds,
    )


def sample_cursor(count: Callable[[Any], int]) -> Cursor[Any]:
    """Through the samples on which an experiment has been repeated so far."""
    return Cursor(
        "sample", count, lambda run, at: counted(min(at + 1, count(run)), "sample"), seconds=3
    )


def measure_cursor(has_loss: Callable[[Any], bool] = lambda run: True) -> Cursor[Any]:
    """At 0 the curves show the error, and at 1 the loss."""
    return Cursor(
        "measure",
        count=lambda run: 2 if has_loss(run) else 1,
        label=lambda run, at: ("error", "loss")[at],
        key="y",
        help="Plot the error, or the loss (without the penalty)",
    )
