"""Run a lab or a lesson: on the full screen, or to its end with the result printed or saved."""

import getpass
import json
import os
import sys
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import click

from engine.errors import InputError
from engine.labs import find_lab
from engine.labs.common.knob import Settings
from engine.labs.common.lab import Snapshot
from engine.threads import limit_threads
from tuiapp.drawing.ascii import to_ascii
from tuiapp.drawing.inks import Look
from tuiapp.keeping import files, formats
from tuiapp.keeping.state import Store
from tuiapp.printout import as_text
from tuiapp.terminal import has_screen, look_of


@dataclass(frozen=True)
class Output:
    """The options that say how a run is shown and kept. None of them changes its numbers."""

    as_json: bool = False
    as_text: bool = False
    csv: Path | None = None
    html: Path | None = None
    overwrite: bool = False
    resume: bool = False
    at: str | None = None
    ascii: bool = False
    theme: str | None = None
    threads: int | None = None

    def __post_init__(self) -> None:
        if self.as_json and self.as_text:
            raise InputError("Give --json or --text, not both.")
        if self.csv and self.html and self.csv.resolve() == self.html.resolve():
            raise InputError("Give --csv and --html a file each.")
        for path in filter(None, (self.csv, self.html)):
            files.check_free(path, self.overwrite)

    @property
    def on_screen(self) -> bool:
        return not (self.as_json or self.as_text or self.csv or self.html) and has_screen()

    @property
    def look(self) -> Look:
        return look_of(os.environ, self.ascii, self.theme or "dark")

    def print(self, text: str) -> None:
        plain = self.ascii or not sys.stdout.encoding.lower().startswith("utf")
        click.echo("\n".join(map(to_ascii, text.split("\n"))) if plain else text)


def launch_lab(lab: str | None, changes: dict[str, Any], output: Output) -> None:
    """`lab` is None if the user named none: that is `train`, or whatever there is to resume."""
    store, saved, place = Store(), {}, ""
    if output.resume:
        state = store.latest(lab)
        if state.lesson is not None:
            return launch_lesson(state.lesson, output)
        lab, saved, place = state.lab, state.settings, state.place
        output = replace(output, theme=output.theme or state.theme)
    lab = lab or "train"
    settings = find_lab(lab).defaults.changed(saved).changed(changes)
    if output.on_screen:
        from tuiapp.fullscreen import show_lab

        return show_lab(lab, settings, output.at or place, output.look, output.threads, store)
    _spare_the_input(settings, output)
    with limit_threads(output.threads):
        run = _run_to_end(lab, settings)
    if output.csv:
        files.write_file(output.csv, formats.as_csv(run), output.overwrite)
    if output.html:
        files.write_file(output.html, formats.as_html(lab, settings, run), output.overwrite)
    return output.print(formats.as_json(lab, run) if output.as_json else as_text(lab, run))


def launch_lesson(source: str | None, output: Output) -> None:
    from tuiapp.lessons import papers
    from tuiapp.lessons.reading import read_lesson, rehearse

    store, step, resume = Store(), "", output.resume or bool(output.html)
    if resume and source is None:
        source = store.latest("lesson").lesson
    lesson = read_lesson(source or "")
    saved = [state for state in store.states() if state.lesson == lesson.source]
    # Every copy's answers, so that two at once lose nothing.
    answers = {title: answer for state in saved[::-1] for title, answer in state.answers.items()}
    if resume and saved:
        step, output = saved[0].step, replace(output, theme=output.theme or saved[0].theme)
    elif answers:
        store.news.append("This is a fresh start. To go on from your saved answers, add --resume.")
        answers = {}
    with limit_threads(output.threads):
        if lesson.source:
            rehearse(lesson)
        if output.on_screen:
            from tuiapp.fullscreen import show_lesson

            if student := show_lesson(lesson, step, answers, output.look, output.threads, store):
                click.echo("Running your experiments again, for their plots...", err=True)
                page = papers.hand_in(lesson, answers, student)
                output.print(f"Hand in {files.write_new('answers', 'html', page).resolve()}")
        elif output.html:
            page = papers.hand_in(lesson, answers, getpass.getuser())
            files.write_file(output.html, page, output.overwrite)
        else:
            key = papers.answer_key(lesson)
            output.print(json.dumps(key) if output.as_json else papers.key_as_text(key))


def _spare_the_input(settings: Settings, output: Output) -> None:
    named = (
        os.path.expanduser(value) for value in vars(settings).values() if isinstance(value, str)
    )
    inputs = {os.path.realpath(path) for path in named if os.path.isfile(path)}
    for path in filter(None, (output.csv, output.html)):
        if os.path.realpath(path) in inputs:
            raise InputError(f"{path} is an input of this run. Write to another file.")


def _run_to_end(lab: str, settings: Settings) -> Snapshot:
    shown = ""
    try:
        for snapshot in find_lab(lab).run(settings):
            if sys.stderr.isatty() and shown != (shown := f"\r{lab}: {snapshot.progress:.0%}"):
                click.echo(shown, err=True, nl=False)
    finally:
        click.echo(f"\r{' ' * len(shown)}\r" if shown else "", err=True, nl=False)
    return snapshot
