"""The cures lab: honest choices, paired gains, and nothing for nothing."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.stats import ttest_rel

from engine import run_lab
from engine.data.worlds import WORLDS
from engine.errors import InputError
from engine.labs.common.repeats import Repeats
from engine.labs.cures import LAB
from engine.labs.cures.measuring import Bench
from engine.labs.cures.remedies import cures_of
from engine.models.bagging import Bagged, bootstrap
from engine.models.baseline import Baseline
from engine.models.learner import Fold
from engine.models.presets import quick_network
from tests.engine.networks import problem

SMALL = {"steps": 30, "hidden": 4}
NAMES = {"none", "early-stopping", "l2", "l1", "dropout", "input-noise", "bagging", "smaller"}


def written(path, X, y):
    rows = (",".join([*map(str, x), f"c{label}"]) for x, label in zip(X, y, strict=True))
    path.write_text("\n".join([",".join([*(f"x{i}" for i in range(X.shape[1])), "y"]), *rows]))
    return str(path)


def only(monkeypatch, *names):
    def some(*args, **options):
        return [cure for cure in cures_of(*args, **options) if cure.name in ("none", *names)]

    monkeypatch.setattr("engine.labs.cures.cures_of", some)


def test_bagging_is_the_mean_over_bootstrap_samples():
    data, rows = problem("number"), np.arange(20)
    (found,) = Bagged(Baseline(), 3, 5).predict_folds(data, [Fold(rows, rows[:1], np.zeros(1), 2)])
    samples = [bootstrap(rows, 5, index) for index in (6, 7, 8)]
    assert found.item() == pytest.approx(data.y[samples].mean())
    assert all(len(each) == 20 > len(set(each)) and set(each) < set(rows) for each in samples)


def test_gains_are_paired_by_sample_and_ranked():
    run = LAB.result(n=20, samples=6, **SMALL)
    found, errors = run.results()["cures"], {each.name: each.errors for each in run.outcomes}
    assert {each["name"] for each in found} == NAMES | {"more-data"}
    assert [each["error"] for each in found] == sorted(each.mean() for each in errors.values())
    for each in (cure for cure in found if cure["name"] != "none"):
        peer = ttest_rel(errors["none"], errors[each["name"]]).confidence_interval()
        assert_allclose([each["gain"]["low"], each["gain"]["high"]], peer, atol=1e-3)
        assert each["curves"]["true"][-1] == pytest.approx(each["error"])


@pytest.mark.parametrize("n", [40, 80])  # with and without rows to spare
def test_a_fold_s_held_out_rows_touch_neither_its_choice_nor_its_network(n):
    data = problem("number", rows=80)
    repeats = Repeats.of_file(data, n, 4, seed=0, tested=80)
    X, y, held = repeats.rows.X.copy(), repeats.rows.y.copy(), repeats.tests[0]
    X[held[1:]], y[held[1:]] = 5 - X[held[1:]], 30 * y[held[1:]] % 1000  # all but the first
    changed, moved = replace(repeats, rows=replace(repeats.rows, X=X, y=y)), 0
    for cure in cures_of(quick_network("regression", 4, 20, 0), has_more_data=False):
        before, after = (Bench(each, 0).outcome(cure) for each in (repeats, changed))
        assert before.strengths[:1] == after.strengths[:1]
        assert before.errors[0] == pytest.approx(after.errors[0], rel=1e-5)
        moved += before.strengths != after.strengths
    assert moved >= 3  # the other folds train on those rows, and do choose by them


def test_the_truth_has_no_say_in_a_choice():
    world, net = WORLDS["circle"], quick_network("classification", 4, 30, 0)
    repeats = Repeats.of_world(world, 30, 3, 0, folds=5)
    opposite = replace(repeats, world=replace(world, rule=lambda X: 1 - world.rule(X)))
    for cure in cures_of(net, has_more_data=False)[1:3]:
        right, wrong = (Bench(each, 0).outcome(cure) for each in (repeats, opposite))
        assert right.strengths == wrong.strengths
        assert_allclose(right.errors, 1 - wrong.errors)


def test_no_cure_beats_chance_on_pure_noise(tmp_path):
    for each in run_lab("cures", data="bits", noise=0.5, n=20, samples=4, **SMALL)["cures"]:
        assert each["error"] == pytest.approx(0.5) and not each["beats_guessing"]
    errors = []
    for seed in range(6):
        random = np.random.default_rng(seed)
        path = written(tmp_path / f"{seed}.csv", random.normal(size=(80, 5)), np.arange(80) % 2)
        found = run_lab("cures", data=path, **SMALL)["cures"]
        assert {each["name"] for each in found} == NAMES
        assert not any(each["beats_guessing"] or each["effect"] == "helps" for each in found)
        errors += [each["error"] for each in found]
    assert np.mean(errors) > 0.46


def test_a_file_s_interval_covers_the_luck_of_training(tmp_path, monkeypatch):
    only(monkeypatch, "bagging")
    options = {"hidden": 8, "steps": 40}
    truth = LAB.result(data="bits", n=40, samples=100, **options)
    gain, covered = truth.gain(truth.outcomes[1]).error, []
    for seed in range(12):
        sample = WORLDS["bits"].sample(2000, seed)
        run = LAB.result(
            data=written(tmp_path / f"{seed}.csv", sample.X, sample.y), n=50, **options
        )
        covered.append(run.gain(run.outcomes[1]).covers(gain))
    assert len(run.sketch.tested) == 2000 and sum(covered) >= 10


@pytest.mark.parametrize("seed", range(4))
def test_the_opening_network_overfits_and_cures_help(seed, monkeypatch):
    only(monkeypatch, "l2", "more-data")
    run = LAB.result(seed=seed, samples=12)
    none, *cures = run.outcomes
    assert all(
        c.error < none.error - 0.02 and c.train_curve[-1] > none.train_curve[-1] for c in cures
    )
    assert [run.effect(each) for each in cures] == ["helps", "helps"]


def test_a_cure_hurts_a_network_that_has_little_to_spare(monkeypatch):
    only(monkeypatch, "dropout")
    found = run_lab("cures", data="spiral", noise=0, samples=6)["cures"]
    assert [(each["name"], each["effect"]) for each in found][1] == ("dropout", "hurts")


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"n": 4}, "takes 5 or more"),
        ({"n": 20_000, "samples": 500}, "minutes"),
        ({"hidden": 1}, "from 2"),
    ],
)
def test_what_cannot_be_run_is_refused(settings, cause):
    with pytest.raises(InputError, match=cause):
        run_lab("cures", **settings)


def test_too_few_rows_to_nest_are_refused(tmp_path):
    path = written(tmp_path / "t.csv", np.arange(10.0).reshape(5, 2) ** 2, [0, 1, 0, 1, 0])
    with pytest.raises(InputError, match="here there are 4"):
        run_lab("cures", data=path)
