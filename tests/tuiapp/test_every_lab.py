"""What holds for every lab."""

import json
import pickle
import random
import shlex
from contextlib import suppress
from functools import cache
from itertools import islice

import pytest
from click.testing import CliRunner

from engine.errors import InputError
from engine.labs import LABS, find_lab
from tuiapp.cli import main
from tuiapp.drawing.ascii import to_ascii
from tuiapp.drawing.inks import Look, style
from tuiapp.drawing.text import measure, plain
from tuiapp.saving import formats
from tuiapp.saving.command import command
from tuiapp.layout import lay_out
from tuiapp.printout import as_text
from tuiapp.screens.lab import LabScreen
from tuiapp.session import Session
from tuiapp.views import find_view

every_lab = pytest.mark.parametrize("name", LABS)
PROMISED = {
    "train": "curves.step curves.train curves.validation curves.true hidden.0.hidden loo.error"
    " loo.folds.0.row loo.folds.0.wrong",
    "encoder": "hidden.0.hidden correct",
    "shrink": "version0 version1 learn0 learn1",
    "regularize": "intercept coefficients train_error loo_error",
    "tree": "root leaves size train_errors rules",
    "coin": "loo.error expected.loo expected.true_m_minus_1 expected.true_m",
    "estimate": " ".join(
        f"estimators.{estimator}.{field}"
        for estimator in ("train", "test", "kfold", "loo")
        for field in ("bias", "standard_error")
    ),
    "select": "best_cv_error nested_error",
    "faces": "test_accuracy",
    "concepts": "snapshots.0.epoch snapshots.0.activations.canary",
    "data": "rows target task columns.0.name columns.0.kind columns.0.role columns.0.missing",
    "report": "estimate.error estimate.low estimate.high baseline_error verdict findings",
}
LOOKS = [Look(), Look(colours=256, theme="light"), Look(ascii=True, colours=0)]


@cache
def first_and_last(name, settings):
    snapshots = find_lab(name).run(settings)
    first = last = next(snapshots)
    for snapshot in snapshots:
        assert last.progress <= snapshot.progress
        last = snapshot
    assert last.progress == 1
    return first, last


def sessions(name):
    """The lab open at each of its pages, both just begun and finished."""
    defaults = find_lab(name).defaults
    for page in find_view(name).pages:
        settings = defaults.changed({"view": page.name} if hasattr(defaults, "view") else {})
        for run in first_and_last(name, settings):
            session = Session(name, settings, Look(), page.name)
            session.receive(pickle.loads(pickle.dumps(run)))
            session.busy = run.progress < 1
            yield session


def screen_of(session, size):
    session.size = size
    lines, _ = lay_out(session)
    assert [measure(line) for line in lines] == [size[0]] * size[1]
    assert all(style(span.ink, session.look) is not None for line in lines for span in line)
    return "\n".join(map(plain, lines))


@every_lab
def test_the_command_prints_the_promised_json_and_python_gives_the_same(name):
    printed = CliRunner().invoke(main, [name, "--json"], catch_exceptions=False)
    result = json.loads(printed.stdout, parse_constant=pytest.fail)
    lab = find_lab(name)
    assert result == lab.as_json(first_and_last(name, lab.defaults)[1])
    assert result["lab"] == name and result["settings"]
    for path in PROMISED[name].split():
        found = result
        for part in path.split("."):
            found = found[int(part) if part.isdigit() else part]
        assert found is not None


@every_lab
def test_every_page_fills_every_window_exactly(name):
    for session in sessions(name):
        for session.look, size in zip(
            LOOKS * 2, [(80, 24), (160, 48), (60, 18), (131, 37)], strict=False
        ):
            for to_end in (False, True):
                session.jump(to_end)
                text = screen_of(session, size)
                assert "q quit" in text
                for flag in ("lambda", "n"):
                    keyed = {k.flag: field for field, k in session.keyed_knobs().items()}
                    if flag in keyed and session.value(keyed[flag]) is not None:
                        assert f" {flag} " in text.splitlines()[-2]


@every_lab
def test_every_symbol_has_an_ascii_stand_in(name):
    for session in sessions(name):
        session.look = LOOKS[-1]
        session.jump(to_end=True)
        symbols = set(screen_of(session, (160, 48)) + session.view.about) - {"?"}
        assert not [symbol for symbol in symbols if "?" in to_ascii(symbol)]


@every_lab
def test_every_result_can_be_printed_and_exported(name):
    for session in (each for each in sessions(name) if not each.busy):
        text = as_text(name, session.run)
        assert text.isascii() and max(map(len, text.splitlines())) <= 80
        assert len(formats.as_csv(session.run).splitlines()) > 1
        assert "<svg" in formats.as_html(name, session.settings, session.run)


@every_lab
def test_every_knob_works_or_is_refused_at_both_ends(name):
    lab = find_lab(name)
    finished = first_and_last(name, lab.defaults)[1]
    for field, knob in lab.defaults.knobs().items():
        stops = finished.stops.get(field) or knob.stops or knob.words
        for value in (stops[0], stops[-1]) if stops and knob.key else ():
            session = Session(name, lab.defaults.changed({field: value}), Look())
            with suppress(InputError):
                *_, run = islice(lab.run(session.settings), 3)
                session.receive(run)
                session.jump(to_end=True)
                assert "q quit" in screen_of(session, (80, 24))


@every_lab
def test_no_key_means_two_things(name):
    view = find_view(name)
    keyed = [*find_lab(name).defaults.knobs().values(), *view.cursors]
    keys = [key for each in keyed if each.key for key in (each.key, each.key.upper())]
    keys += [action.key for action in view.actions] + [b.key for b in LabScreen.BINDINGS]
    assert len(keys) == len(set(keys))


@every_lab
def test_the_copied_command_asks_for_the_same_settings(name, monkeypatch):
    defaults, asked = find_lab(name).defaults, []
    monkeypatch.setattr("tuiapp.launch.launch_lab", lambda _, changes, __: asked.append(changes))
    awkward = {str: "it's $(a) -b; c", float: "0.25", int: "2", bool: True}
    changes = {}
    for field, knob in defaults.knobs().items():
        with suppress(InputError):
            value = knob.words[-1] if knob.words else awkward[knob.kind]
            defaults.changed(changes | {field: value})
            changes[field] = value
    settings = defaults.changed(changes)
    CliRunner().invoke(main, shlex.split(command(name, settings))[1:], catch_exceptions=False)
    assert defaults.changed(asked[0]) == settings != defaults


@every_lab
def test_random_cursors_and_sizes_raise_nothing(name):
    draw = random.Random(name)
    for session in sessions(name):
        keys = [key for c in session.view.cursors if c.key for key in (c.key, c.key.upper())]
        for _ in range(25):
            session.focus, session.zoomed = draw.randrange(6), draw.random() < 0.2
            session.step(draw.randint(-20, 30))
            session.scroll(session.focused, draw.randint(-5, 9), 0, 50)
            session.mark()
            session.press(draw.choice([*keys, "0"]))
            assert screen_of(session, (draw.randint(50, 200), draw.randint(15, 60)))
