"""What the cures lab says, and the way from it into train."""

import shlex
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from click.testing import CliRunner

from engine.labs import find_lab
from engine.labs.cures import LAB
from tests.tuiapp.sentences import said
from tuiapp.cli import main
from tuiapp.drawing.text import wrap
from tuiapp.printout import as_text
from tuiapp.views.cures.comparing import in_train
from tuiapp.views.cures.words import NAMES

SMALL = {"n": 20, "samples": 10, "steps": 30, "hidden": 4, "noise": 0.2, "seed": 3}


@cache
def small_run():
    return LAB.result(**SMALL)


def test_the_sentence_says_only_what_the_intervals_allow():
    base, kinds = small_run(), set()
    for seed in range(150):  # made-up errors, so that every kind of ranking comes up
        random = np.random.default_rng(seed)
        level = random.choice([0.3, 0.3, 0.6]) + random.normal(0, 0.03, 10)
        size = random.choice([0, 0.01, 0.04])
        outcomes = [
            replace(each, errors=level + random.normal(size * random.normal(), spread, 10))
            for each, spread in zip(base.outcomes, random.choice([0.01, 0.06], 9), strict=True)
        ]
        run = replace(base, outcomes=tuple(outcomes))
        text, found = said("cures", run).lower(), run.results()["cures"]
        best, *others = cures = [c for c in found if c["name"] not in ("none", "more-data")]
        assert len(wrap(text, 78)) <= 2 and NAMES[best["name"]].lower() in text
        is_near = best["error"] > 0.8 * run.guess.mean()
        assert ("beats guessing" in text) == (
            is_near and not any(c["beats_guessing"] for c in cures)
        )
        if "beats guessing" in text:
            kinds.add("guessing")
            continue
        ties = set(best["ties"]) - {"more-data"}
        claims = {
            "no cure clearly helps": all(c["gain"]["low"] <= 0 for c in cures),
            "hardly rises": all(c["gain"]["low"] <= 0 for c in cures)
            and run.outcomes[0].error - min(best["error"], *run.outcomes[0].test_curve) < 0.03,
            "cannot be told": best["gain"]["low"] > 0 and bool(ties),
            "clearly ahead": best["gain"]["low"] > 0 and not ties,
            "maybe by luck": best["gain"]["low"] <= 0 < max(c["gain"]["low"] for c in others),
            " hurt": any(c["gain"]["high"] < 0 for c in cures),
            "without more data": found.index(best) > [c["name"] for c in found].index("more-data"),
        }
        assert {claim: claim in text for claim in claims} == claims
        kinds |= {claim for claim, holds in claims.items() if holds}
        for at, each in enumerate(found[:3]):
            own = said("cures", run, "Regions", cure=at)
            assert (" helps:" in own, " hurts:" in own) == (
                each["gain"]["low"] > 0,
                each["gain"]["high"] < 0,
            )
            assert len(wrap(own, 78)) <= 2
    assert len(kinds) == 8


def test_train_has_the_very_network_that_is_drawn():
    run = small_run()
    for cure in (each for each in run.outcomes if each.name != "bagging"):
        snapshots = find_lab("train").run(find_lab("train").defaults.changed(in_train(run, cure)))
        trained = next(each for each in snapshots if each.steps[-1] == each.settings.steps)
        assert trained.scores.true[-1] == pytest.approx(cure.errors[0], abs=0.002)


def test_enter_opens_the_selected_cure_in_train(opened):
    user = opened(
        "cures",
        compute=lambda lab, s: small_run() if lab == "cures" else find_lab(lab).finish(s),
        **SMALL,
    )
    places = {each.name: at for at, each in enumerate(user.run.ranking)}
    user.go(cure=places["bagging"])
    assert "cannot show bagging" in user.press("enter") and user.run.outcomes
    user.session.is_guided = True
    assert "A lesson stays" in user.click("dropout") + user.press("enter")
    user.session.is_guided = False
    chosen = user.run.ranking[places["dropout"]].network["dropout"]
    assert "Train · circle" in user.press("enter")
    assert (user.settings.dropout, user.settings.n, user.settings.noise, user.settings.seed) == (
        chosen,
        20,
        0.2,
        3,
    )


def test_the_text_has_commands_that_a_shell_takes(tmp_path, monkeypatch):
    sample, path, asked = small_run().sketch.train, tmp_path / "it's --a file.csv", []
    np.savetxt(path, np.c_[sample.y, sample.X], delimiter=",", header="y,a,b", comments="")
    monkeypatch.chdir(tmp_path)
    text = as_text("cures", LAB.result(data=path.name, target="y", steps=8, hidden=2))
    commands = [line for line in text.replace("\\\n", "").splitlines() if "overfit-tui" in line]
    monkeypatch.setattr("tuiapp.launch.launch_lab", lambda *given: asked.append(given[:2]))
    for line in commands:
        CliRunner().invoke(main, shlex.split(line)[1:], catch_exceptions=False)
    assert len(asked) == 7 and "cannot show bagging" in text
    assert {(lab, each["data"], each["target"]) for lab, each in asked} == {
        ("train", path.name, "y")
    }
