"""What holds for every lab."""

import json
import shlex
from contextlib import suppress
from functools import cache
from itertools import product

import pytest
from click.testing import CliRunner

from engine.errors import InputError
from engine.labs import LABS, find_lab
from tuiapp.cli import main
from tuiapp.command import command
from tuiapp.controls import controls
from tuiapp.drawing.ascii import to_ascii
from tuiapp.drawing.inks import Look
from tuiapp.drawing.text import plain
from tuiapp.glossary import glossary
from tuiapp.printout import as_text
from tuiapp.saving import formats
from tuiapp.screens.lab import LabScreen
from tuiapp.views import find_view

every_lab = pytest.mark.parametrize("name", LABS)
PROMISED = {
    "train": "curves.step curves.train curves.validation curves.true hidden.0.hidden loo.error"
    " loo.folds.0.row loo.folds.0.wrong",
    "capacity": "sizes.0 train.0 true.0 median_true.0 bias2.0 variance.0 noise",
    "cures": "cures.0.name cures.0.error cures.0.gain.error cures.0.gain.low cures.0.gain.high",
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
    "report": "estimate.error estimate.low estimate.high baseline_error verdict findings"
    " score.metric score.value score.low score.high reliance.0.column reliance.0.error_without",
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


def pages(opened, name, finished=True, **options):
    """The user at each page of the lab, with the run finished or only just begun."""
    user = opened(name, compute=lambda *asked: first_and_last(*asked)[finished], **options)
    for digit in range(1, len(user.session.viewpoint.pages) + 1):
        user.press(str(digit))
        yield user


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
@pytest.mark.parametrize(
    ("size", "look"),
    [((80, 24), LOOKS[0]), ((160, 45), LOOKS[1]), ((60, 18), LOOKS[2])],
    ids=["usual", "large", "smallest"],
)
def test_no_pane_overflows_and_the_main_keys_show(opened, name, size, look):
    for user in pages(opened, name, size=size, look=look):
        for key in ("home", "end"):
            *_, knobs, keys = user.press(key).split("\n")
            assert not user.overflowing
        assert "q quit" in keys
        tabs = [page.tab for page in user.session.viewpoint.pages]
        assert size[0] < 80 or len(tabs) == 1 or all(f"{tab} " in keys for tab in tabs)
        for each in controls(user.session):
            if each.label in ("lambda", "n") and each.applies:
                assert f" {each.label} {each.value}" in knobs


@every_lab
def test_a_run_that_has_just_begun_can_be_drawn(opened, name):
    for user in pages(opened, name, finished=False):
        assert user.panes and not user.overflowing


@every_lab
def test_every_result_can_be_printed_and_exported(name):
    view, defaults = find_view(name), find_lab(name).defaults
    for settings in {view.at_page(defaults, page.name) for page in view.pages}:
        run = first_and_last(name, settings)[1]
        text = as_text(name, run)
        assert text.isascii() and max(map(len, text.splitlines())) <= 80
        assert len(formats.as_csv(run).splitlines()) > 1
        assert "<svg" in formats.as_html(name, settings, run)
        scene = view.result_scene(run, LOOKS[2])
        panes = (p for page in view.pages_of(run) for row in page.large for p in row.panes)
        drawn = [] if view.page_setting else [plain(p.draw(scene).lines) for p in panes]
        symbols = set(
            "".join([*drawn, view.about, *(t.meaning.replace(" ≠ ", "") for t in glossary())])
        ) - {"?"}
        assert not [symbol for symbol in symbols if "?" in to_ascii(symbol)]


def keys_of(name):
    """Each of a lab's own keys, with the name of what it does."""
    view, knobs = find_view(name), find_lab(name).defaults.knobs().values()
    actions = [*view.actions, *(action for page in view.pages for action in page.actions)]
    found = [(key, knob.flag) for knob in knobs for key in knob.keys]
    found += [(key, c.name) for c in view.cursors if c.key for key in (c.key, c.key.upper())]
    return found + [(action.key, action.label) for action in actions]


def test_a_key_means_one_thing_and_a_thing_has_one_key():
    # Enter is each page's main action. The others are the words that labs have for one idea.
    ideas = ["model algorithm", "noise p", "flips values", "penalty pruning"]
    ideas += ["rule auto", "degree depth", "group", "use identifier fix", "measure metric"]
    idea_of = {word: words for words in ideas for word in words.split()}
    taken = {each.key for each in LabScreen.BINDINGS if not each.action.startswith("press")}
    bound = {each.key for each in LabScreen.BINDINGS}
    pairs = set()
    for name in LABS:
        keys = [key for key, _ in keys_of(name) if key != "enter"]
        assert len(keys) == len(set(keys)) and not taken & set(keys) and bound >= set(keys)
        pairs |= {
            (key.lower(), idea_of.get(does.split()[0], does))
            for key, does in keys_of(name)
            if key not in ("enter", "]", ">")
        }
    assert len(pairs) == len({key for key, _ in pairs}) == len({idea for _, idea in pairs})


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
def test_clicks_anywhere_on_any_pane_ask_for_what_exists(opened, name):
    user = None
    for user in pages(opened, name):
        for view in user.panes:
            if view.pane.selects:
                assert view.picture.click or len(user.panes) > 1
            cells = product(range(0, view.size.width, 5), range(-1, view.size.height))
            for cell in cells if view.picture.click else ():
                asked = view.picture.click(*cell)
                user.settings.changed({k: v for k, v in asked.items() if k not in user.at})
    assert user
