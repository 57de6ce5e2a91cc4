"""Run a lab: on the full screen, or to its end with the result printed or saved."""

import os
import sys
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import click

from engine.data.catalogue import is_path
from engine.errors import InputError
from engine.labs import find_lab
from engine.labs.common.knob import Settings
from engine.labs.common.lab import Lab, Snapshot
from engine.threads import limit_threads
from tuiapp.drawing.ascii import to_ascii
from tuiapp.drawing.inks import Look
from tuiapp.printout import as_text
from tuiapp.saving import files, formats
from tuiapp.saving.inputs import is_read
from tuiapp.saving.state import Store
from tuiapp.terminal import has_screen, look_of

_GATE_FAILED = 3  # the exit code


@dataclass(frozen=True)
class Output:
    """The options that say how a run is shown and kept. None of them changes its numbers."""

    as_json: bool = False
    as_text: bool = False
    csv: Path | None = None
    html: Path | None = None
    script: Path | None = None
    fail_on: tuple[str, ...] = ()
    overwrite: bool = False
    resume: bool = False
    at: str | None = None
    ascii: bool = False
    theme: str | None = None
    threads: int | None = None

    def __post_init__(self) -> None:
        if self.as_json and self.as_text:
            raise InputError("Give --json or --text, not both.")
        if len({*map(os.path.realpath, self.files)}) < len(self.files):
            raise InputError("Give --csv, --html and --script a file each.")
        for path in self.files:
            files.check_writable(path, self.overwrite)

    @property
    def files(self) -> list[Path]:
        return [path for path in (self.csv, self.html, self.script) if path]

    @property
    def on_screen(self) -> bool:
        return not (self.as_json or self.as_text or self.files or self.fail_on) and has_screen()

    @property
    def look(self) -> Look:
        return look_of(os.environ, self.ascii, self.theme or "dark")

    def protect(self, inputs: Iterable[str]) -> None:
        """Refuse to write over anything that the run reads."""
        for name in inputs:
            for path in self.files:
                if path.is_file() and is_read(path, name):
                    raise InputError(
                        f"{path} is an input of this run, or holds what was piped in. "
                        "Write to another file."
                    )

    def print(self, text: str) -> None:
        plain = self.ascii or not sys.stdout.encoding.lower().startswith("utf")
        click.echo("\n".join(map(to_ascii, text.split("\n"))) if plain else text)


def launch_lab(lab: str | None, changes: dict[str, Any], output: Output) -> None:
    """`lab` is None if the user named none: that is `train`, or whatever there is to resume."""
    store, saved, place = Store(), {}, ""
    if output.resume:
        state = store.latest(lab)
        if state.lesson is not None:
            from tuiapp.launch_lesson import launch_lesson

            return launch_lesson(None, output)
        lab, saved, place = state.lab, state.settings, state.place
        output = replace(output, theme=output.theme or state.theme)
    lab = lab or "train"
    settings = find_lab(lab).defaults.changed(saved).changed(changes, may_run_code=True)
    for flag, name in settings.inputs().items():
        if flag in saved and flag not in changes:
            _require_still_there(flag, name)
    if output.on_screen:
        from tuiapp.fullscreen import show_lab

        return show_lab(lab, settings, output.at or place, output.look, output.threads, store)
    return _print_lab(find_lab(lab), settings, output)


def _print_lab(lab: Lab[Any, Any], settings: Settings, output: Output) -> None:
    output.protect([*settings.inputs().values(), *settings.code_files()])
    if output.script and _is_piped(settings.inputs()["data"]):
        raise InputError(
            "--script reads the table again each time, so it needs a file, not a pipe."
        )
    with limit_threads(output.threads):
        run = _run_to_end(lab.name, settings)
    if output.csv:
        files.write_file(output.csv, formats.as_csv(run), output.overwrite)
    if output.html:
        files.write_file(output.html, formats.as_html(lab.name, settings, run), output.overwrite)
    if output.script and lab.script:
        files.write_file(output.script, lab.script(settings, run), output.overwrite)
    output.print(formats.as_json(lab.name, run) if output.as_json else as_text(lab.name, run))
    if (verdict := getattr(run, "verdict", None)) in output.fail_on:
        click.echo(f"The verdict is {verdict}, which --fail-on names.", err=True)
        sys.exit(_GATE_FAILED)


def _require_still_there(flag: str, name: str) -> None:
    """What came down a pipe was not saved, and waiting for it would look like a hang."""
    if name == "-":
        gone = sys.stdin.isatty()
    else:
        gone = is_path(name) and not (os.path.isfile(name) or os.path.isdir(name))
    if gone:
        source = "standard input" if name == "-" else name
        how = "LAB FILE" if flag == "data" else f"LAB --{flag} FILE"
        raise InputError(
            f"The saved work read {source}, which is no longer there. Pipe it in again, or name "
            f"the file: overfit-tui {how} --resume."
        )


def _is_piped(name: str) -> bool:
    path = Path(os.path.expanduser(name))
    return name == "-" or (is_path(name) and path.exists() and not path.is_file())


def _run_to_end(lab: str, settings: Settings) -> Snapshot:
    shown = ""
    try:
        for snapshot in find_lab(lab).run(settings):
            progress = f"\r{lab}: {snapshot.progress:.0%}"
            if sys.stderr.isatty() and progress != shown:
                click.echo(shown := progress, err=True, nl=False)
    finally:
        if shown:
            click.echo(f"\r{' ' * len(shown)}\r", err=True, nl=False)
    return snapshot
