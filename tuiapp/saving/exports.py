"""Exporting what is on screen."""

from collections.abc import Sequence
from pathlib import Path

from engine.errors import InputError
from tuiapp.drawing.svg import svg
from tuiapp.drawing.text import Line
from tuiapp.experiment import Experiment
from tuiapp.saving import formats
from tuiapp.saving.files import free_name, write_file

EXPORTS = {
    "svg": "The screen, as a picture",
    "html": "Every pane of this run, as one page",
    "json": "All the numbers, as --json prints them",
    "csv": "The run's main table, for a spreadsheet",
}


def export(experiment: Experiment, kind: str, screen: Sequence[Line], theme: str) -> Path:
    """Write a new file in the working folder."""
    content = svg(screen, theme) if kind == "svg" else _result(experiment, kind)
    path = free_name(f"overfit-{experiment.lab.name}", kind)
    write_file(path, content)
    return path


def _result(experiment: Experiment, kind: str) -> str:
    lab, run = experiment.lab.name, experiment.run
    if run is None or experiment.busy:
        raise InputError("The run has not finished. Export it when it has.")
    if kind == "html":
        return formats.as_html(lab, experiment.accepted, run)
    return formats.as_csv(run) if kind == "csv" else formats.as_json(lab, run) + "\n"
