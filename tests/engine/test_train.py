"""The train lab's claims, each over many seeds."""

from collections import Counter
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

import engine
from engine.data.worlds import WORLDS
from engine.evaluation.overfitting import judge, judge_held_out
from engine.labs.train import LAB
from engine.labs.train.scores import Scorer

SEEDS = range(20)


@cache
def runs(**settings):
    return [LAB.result(seed=seed, folds=2, **settings) for seed in SEEDS]


def verdicts(**settings):
    return Counter(run.verdict(len(run.steps) - 1)[0].kind for run in runs(**settings))


def final(name, **settings):
    return np.mean([getattr(run.scores, name)[-1] for run in runs(**settings)])


def write(path, **columns):
    rows = (",".join(map(str, row)) for row in zip(*columns.values(), strict=True))
    path.write_text("\n".join([",".join(columns), *rows]))
    return str(path)


def test_the_default_overfits_a_penalty_helps_and_a_large_one_underfits():
    assert verdicts()["overfit"] >= 16
    assert verdicts(lam=0.3)["fits"] >= 12
    assert verdicts(lam=3)["underfit"] >= 19
    assert final("true", lam=0.3) < final("true") - 0.04


def test_more_data_raises_training_error_and_lowers_true_error():
    assert final("train", n=480) > final("train") + 0.05
    assert final("true", n=480) < final("true") - 0.05


@pytest.mark.parametrize("world", ["bits", "circle", "sine"])
def test_the_first_stop_of_lambda_helps_and_the_last_underfits(world):
    gains = []
    for run in runs(data=world):
        true = dict(zip(run.rival_lambdas, run.rival_scores.true, strict=True))
        _, first, *_, last = run.stops["lam"]
        gains.append((true[0] - true[first], true[first] - true[last]))
    helped, hurt = np.mean(gains, 0)
    assert helped > 0.02 and hurt < -0.15


def test_overfitting_shows_as_overconfidence():
    assert sum(run.reliability(-1).verdict == "overconfident" for run in runs()) >= 19


def test_the_named_rival_is_worse_in_training_and_better_in_truth():
    for run in runs():
        verdict, rival = run.verdict(len(run.steps) - 1)
        if verdict.kind == "overfit" and rival.startswith("step"):
            at = run.steps.index(int(rival.split()[1]))
            assert run.scores.train[at] > run.scores.train[-1]
            assert run.scores.true[at] <= run.scores.true[-1] - 0.03


@pytest.mark.parametrize(
    ("train", "true", "kind"),
    [
        ([0.0, 0.2], [0.3, 0.4], "fits"),  # a gap alone is not overfitting
        ([0.0, 0.2], [0.3, 0.28], "fits"),
        ([0.0, 0.2], [0.3, 0.2], "overfit"),
        ([0.2, 0.1], [0.3, 0.2], "underfit"),
        ([0.3, 0.4], [0.4, 0.5], "falls-short"),
        ([0.0, 0.4], [0.5, 0.5], "falls-short"),
    ],
)
def test_the_verdict_on_the_first_of_two_hypotheses(train, true, kind):
    assert judge(0, np.array(train), np.array(true), WORLDS["bits"]).kind == kind


def test_a_network_that_has_learned_nothing_is_not_said_to_fit(tmp_path):
    x, y = np.random.default_rng(0).normal(size=(2, 400))
    for settings in ({"rate": 1e-6}, {"data": write(tmp_path / "noise.csv", x=x, y=y), "lam": 100}):
        assert (
            engine.run_lab("train", steps=20, folds=2, **settings)["verdict"]["kind"]
            == "falls-short"
        )


def test_a_rival_that_wins_on_held_out_rows_is_nearly_always_truly_better():
    kinds, mistakes = Counter(), 0
    for run in runs() + runs(lam=0.3):
        scores, last = run.scores, len(run.steps) - 1
        verdict = judge_held_out(last, scores.train, scores.validation_rows, run.sample.validation)
        kinds[verdict.kind] += 1
        mistakes += verdict.kind == "overfit" and scores.true[verdict.rival] >= scores.true[last]
    assert kinds["overfit"] >= 10 and kinds["cannot-tell"] >= 5 and mistakes <= 2


def test_each_traced_example_is_predicted_by_a_network_that_never_saw_it():
    run = LAB.result(n=12, steps=100, lam=0.1)
    data, net = run.sample.train, run.settings.network()
    for at, row in enumerate(run.trace.rows):
        alone = net.fit(data.take(np.delete(np.arange(12), row))).predict(data.take([row]))
        assert run.trace.chances[-1, at] == pytest.approx(alone.max(), abs=1e-3)
        assert run.trace.answers[-1, at] == alone.argmax()


def test_each_rival_is_the_run_that_its_lambda_would_give():
    run = LAB.result(steps=100, folds=2)
    at = run.rival_lambdas.index(0.3)
    network = replace(run.settings.network(), lam=0.3).fit(run.sample.train)
    score = Scorer(run.sample, "log")
    assert score(network.predict(score.rows)[None]).true_loss == pytest.approx(
        run.rival_scores.true_loss[at], rel=1e-3
    )


def test_past_500_rows_the_trace_is_ten_fold_and_says_so():
    result = engine.run_lab("train", n=501, steps=5)
    assert result["loo"]["method"] == "10-fold" and "10-fold" in result["notes"][0]
    assert engine.run_lab("train", n=501, steps=5, folds="loo")["loo"]["method"] == "leave-one-out"


def test_a_diverging_run_stops_at_a_finite_state():
    result = engine.run_lab("train", data="sine", rate=50, activation="relu")
    assert result["diverged"] and result["curves"]["step"][-1] < 2000
    assert None not in result["curves"]["train"]


def test_validation_rows_never_influence_the_network(tmp_path):
    x, y = np.random.default_rng(0).normal(size=(2, 80)).round(3)
    before = LAB.result(data=write(tmp_path / "a.csv", x=x, y=y), steps=50)
    held = before.sample.validation.row_numbers
    x[held], y[held] = 1e6 + held, -held
    after = LAB.result(data=write(tmp_path / "b.csv", x=x, y=y), steps=50)
    assert np.array_equal(before.scores.train, after.scores.train)
    assert before.results()["loo"] == after.results()["loo"] and before.stops == after.stops


def test_groups_stay_whole_and_time_runs_forward(tmp_path):
    x, order = np.random.default_rng(0).normal(size=90).round(3), np.arange(90) * 37 % 90
    path = write(tmp_path / "a.csv", who=order % 9, when=order // 2, x=x, y=x > 0)
    sample = LAB.result(data=path, group="who", steps=5).sample
    assert not set(sample.train.groups) & set(sample.validation.groups)
    sample = LAB.result(data=path, time="when", steps=5).sample
    assert sample.train.time.max() < sample.validation.time.min()


@pytest.mark.parametrize(
    ("name", "target", "most"), [("penguins", "species", 0.05), ("titanic_train", "survived", 0.25)]
)
def test_real_tables_train_without_a_true_curve(real_data, name, target, most):
    result = engine.run_lab(
        "train", data=real_data / f"tables/{name}.csv", target=target, lam=0.3, folds=5
    )
    assert result["curves"]["true"] is None and result["loo"]["error"] < most


def test_vowels_of_unheard_speakers_are_three_quarters_right(real_data):
    settings = {"target": "word", "features": "f1,f2", "group": "speaker", "steps": 500}
    path = real_data / "published/peterson_barney.csv"
    errors = [
        engine.run_lab("train", data=path, seed=seed, **settings)["loo"]["error"]
        for seed in range(4)
    ]
    assert np.mean(errors) <= 0.25
