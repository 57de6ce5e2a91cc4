"""Run a lab on the full screen, or print its result."""

import json
import os
import sys
from contextlib import closing
from dataclasses import dataclass

import click

from engine.errors import InputError
from engine.labs import find_lab
from engine.labs.common.knob import Settings
from engine.labs.common.lab import Snapshot
from engine.threads import limit_threads


@dataclass(frozen=True)
class Output:
    """The options that say how a run is shown, and change none of its numbers."""

    as_json: bool = False
    as_text: bool = False
    ascii: bool = False
    theme: str = "dark"
    threads: int | None = None


def launch(lab: str, settings: Settings, output: Output) -> int:
    """Returns the exit code."""
    if output.as_json and output.as_text:
        raise InputError("Give --json or --text, not both.")
    if not (output.as_json or output.as_text) and _has_screen():
        return _open_screen(lab, settings, output)
    with limit_threads(output.threads):
        result = _run_to_end(lab, settings)
    if output.as_json:
        click.echo(json.dumps(find_lab(lab).as_json(result), allow_nan=False))
    else:
        from tuiapp.drawing.ascii import to_ascii
        from tuiapp.printout import as_text

        text = as_text(lab, result)
        click.echo("\n".join(map(to_ascii, text.split("\n"))) if output.ascii else text)
    return 0


def _has_screen() -> bool:
    streams = (sys.stdin, sys.stdout, sys.stderr)
    return all(s and s.isatty() for s in streams) and os.environ.get("TERM") != "dumb"


def _run_to_end(lab: str, settings: Settings) -> Snapshot:
    shown = ""
    try:
        for snapshot in find_lab(lab).run(settings):
            if sys.stderr.isatty() and shown != (shown := f"\r{lab}: {snapshot.progress:.0%}"):
                click.echo(shown, err=True, nl=False)
    finally:
        click.echo(f"\r{' ' * len(shown)}\r" if shown else "", err=True, nl=False)
    return snapshot


def _open_screen(lab: str, settings: Settings, output: Output) -> int:
    from tuiapp.drawing.inks import Look
    from tuiapp.session import Session
    from tuiapp.workbench import Workbench
    from tuiapp.worker import Worker

    look = Look(output.ascii, colour=not os.environ.get("NO_COLOR"), theme=output.theme)
    with closing(Worker(output.threads)) as worker:
        bench = Workbench(Session(lab, settings, look), worker)
        from tuiapp.app import OverfitApp  # loads while the worker computes

        app = OverfitApp(bench)
        reason = app.run()
    if app.return_code == 2:
        raise InputError(reason)
    click.echo(reason or "", err=True, nl=False)
    return app.return_code or 0
