"""The train lab's claims, each over many seeds."""

from collections import Counter
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

import engine
from engine.labs.common.sample import Sample
from engine.labs.train import LAB, find_rivals, plan
from engine.labs.train.rivals import affordable_lambdas
from tests.engine.test_linear import problem

SEEDS = range(20)


@cache
def runs(**settings):
    return [LAB.result(seed=seed, folds=2, **settings) for seed in SEEDS]


def verdicts(**settings):
    return Counter(run.verdicts[-1].kind for run in runs(**settings))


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
    for seed in SEEDS:
        run = LAB.result(data=world, seed=seed, folds=2)
        tried = find_rivals(LAB.defaults.changed({"data": world, "seed": seed}), None).tried
        true = {
            each.name: error for each, (error,) in zip(tried.hypotheses, tried.errors, strict=True)
        }
        none, first, *_, last = (true.get(f"lambda {lam:g}") for lam in run.stops["lam"])
        gains.append((none - first, first - last))
    helped, hurt = np.mean(gains, 0)
    assert helped > 0.02 and hurt < -0.15


def test_overfitting_shows_as_overconfidence():
    assert sum(run.reliability(-1).verdict == "overconfident" for run in runs()) >= 19


def test_each_traced_example_is_predicted_by_a_network_that_never_saw_it():
    run = LAB.result(n=12, steps=100, lam=0.1)
    data, net = run.sample.train, run.settings.network()
    for at, row in enumerate(run.trace.rows):
        alone = net.fit(data.take(np.delete(np.arange(12), row))).predict(data.take([row]))
        assert run.trace.chances[-1, at] == pytest.approx(alone.max(), abs=1e-3)
        assert run.trace.answers[-1, at] == alone.argmax()


def test_turning_lambda_reuses_the_rivals_but_a_changed_file_does_not(tmp_path):
    x, path = np.linspace(0, 1, 200).round(3), tmp_path / "a.csv"
    LAB.result(data=write(path, x=x, y=x > 0.5), steps=20, folds=2)
    trained = find_rivals.cache_info().misses
    LAB.result(data=str(path), steps=20, folds=2, lam=0.3)
    assert find_rivals.cache_info().misses == trained
    LAB.result(data=write(path, x=x[:150], y=x[:150] > 0.5), steps=20, folds=2)
    assert find_rivals.cache_info().misses == trained + 1


@pytest.mark.parametrize("classes", [2, 10])
def test_the_work_of_a_run_is_bounded_and_hardly_greater_on_fewer_rows(classes):
    def work(rows):
        data = problem(0, rows, 20, classes)
        data = data.take(slice(plan.default_rows(data)))
        net = replace(LAB.defaults, **LAB.defaults.suited(data)).network()
        folds, _ = plan.trace_plan(net, Sample(data, data, None, (), {}), None)
        networks = (len(data) if folds == "loo" else folds) + len(affordable_lambdas(net, data))
        return networks * plan.work(net, data)

    costs = np.array([work(rows) for rows in (150, 300, 450, 750, 3000, 10_000, 75_000)])
    assert costs.max() < 2 * plan.STAGE and (costs[:-1] < costs[1:] + plan.STAGE / 2).all()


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
        for seed in range(2)
    ]
    assert np.mean(errors) <= 0.25
