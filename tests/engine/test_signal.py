"""Verdicts, intervals and findings, over many samples from sources whose truth is known."""

from dataclasses import replace

import numpy as np
import pytest

from engine.data.coerce import as_dataset
from engine.evaluation import tested
from engine.evaluation.association import association
from engine.evaluation.findings.drift import drift, persistence
from engine.evaluation.findings.fitted import heavy_tails
from engine.evaluation.findings.sizes import sizes
from engine.evaluation.folds import split_rows
from engine.evaluation.intervals import cv_interval, refit_gain
from engine.evaluation.metrics import auc, row_errors
from engine.evaluation.signal import find_signal
from tests.benchmarks import generators as rules
from tests.benchmarks.generators import Generator
from tests.engine import traps


def least_squares(train, test):
    """Ridge on the targets, or on 0/1 columns for the classes: quick enough for many samples."""
    A, B = (np.column_stack([each.X, np.ones(len(each))]) for each in (train, test))
    answers = B @ np.linalg.solve(A.T @ A + 0.1 * np.eye(A.shape[1]), A.T @ train.targets())
    return answers.clip(0, 1) if train.classes else answers


def held_out(data, seed=0):
    predictions, folds = np.full((len(data), data.outputs), np.nan), np.full(len(data), -1)
    for fold, (train, test) in enumerate(split_rows(data, 5, seed)):
        predictions[test], folds[test] = least_squares(data.take(train), data.take(test)), fold
    return tested.Tested(data.without_inputs(), predictions, folds, refit_gain=0)


def samples(count, rows, rule, **how):
    """Each table, its held-out predictions, and the refitted model's true error."""
    for seed in range(count):
        data, fresh = Generator("", rows, rule, **how).sample(seed, 2000)
        yield data, held_out(data), row_errors(fresh, least_squares(data, fresh)).mean()


def verdicts(*source, **how):
    return [find_signal(data, found).kind for data, found, _ in samples(*source, **how)]


@pytest.mark.parametrize(
    ("rows", "rule"), [(100, rules.one_slope(0.7)), (100, rules.xor(0.25)), (150, rules.line(0.1))]
)
def test_weak_signal_is_often_found_and_seldom_denied(rows, rule):
    said = verdicts(60, rows, rule)
    assert said.count("no-signal") <= 4 and said.count("signal") >= 24


def test_noise_is_seldom_signal_and_on_enough_rows_mostly_no_signal():
    said = verdicts(60, 250, rules.logistic(0))
    assert said.count("signal") <= 4 and said.count("no-signal") >= 30


def test_groups_that_differ_by_luck_are_seldom_signal():
    said = verdicts(40, 200, lambda d, *_: d.shared() + d.noise() / 3, groups=10)
    assert said.count("signal") <= 4 and "no-signal" not in said


def test_the_verdict_on_a_weak_table_seldom_turns_on_the_folds():
    tables = [data for data, _, _ in samples(20, 100, rules.one_slope(0.7))]
    said = [{find_signal(d, held_out(d, seed)).kind for seed in range(3)} for d in tables]
    assert sum(len(each) > 1 for each in said) <= 3


def test_a_model_that_only_guesses_rules_out_no_more_than_its_rows_allow():
    data, found, _ = next(samples(1, 400, rules.logistic(0)))
    guess = replace(found, predictions=np.tile(np.bincount(data.y) / 400, (400, 1)))
    assert 0.05 < find_signal(data, guess).gain.high < 0.09


def test_the_direct_test_sees_labels_gaps_and_a_rare_class_among_many_rows():
    random = np.random.default_rng(0)
    y, x = random.random(200) < 0.5, random.normal(size=200)
    telling = y ^ (random.random(200) < 0.25)
    for column in (np.where(telling, "a", "b"), np.where(telling, x, np.nan)):
        assert association(as_dataset(column, y)).p < 0.01
    rare = np.arange(100_000) < 60
    assert association(as_dataset(random.normal(size=100_000) + rare, rare)).p < 0.01
    assert association(as_dataset(np.ones(200), y)).p == 1


@pytest.mark.parametrize(
    ("rule", "kind"),
    [
        (rules.turning(90, True), "drift"),
        (rules.noise_times(2), "drift"),
        (rules.noise_times(0.3), "improving"),
    ],
)
def test_under_drift_the_interval_holds_the_next_stretch_and_the_trend_is_shown(rule, kind):
    runs = [*samples(50, 400, rule, in_time=True)]
    assert sum(found.estimate.covers(true) for _, found, true in runs) >= 44
    assert [each.kind for data, found, _ in runs for each in drift(data, found)].count(kind) >= 30


def test_a_steady_table_shows_no_trend():
    runs = samples(50, 400, rules.line(0.5), in_time=True)
    assert sum(any(drift(data, found)) for data, found, _ in runs) <= 5


def test_following_a_random_walk_is_no_signal_but_foreseeing_its_steps_is():
    def pushed(d, a, b, *_):
        level = (b + d.noise()).cumsum()
        d.X[:, 0] = np.append(0, level[:-1])
        return level

    assert verdicts(20, 300, pushed, in_time=True).count("signal") >= 14
    runs = [
        (found, find_signal(d, found)) for d, found, _ in samples(30, 300, rules.walk, in_time=True)
    ]
    assert sum(signal.is_walk and any(persistence(found, signal)) for found, signal in runs) >= 28


def test_forward_auc_does_not_flatter_a_random_walk():
    runs = [found for _, found, _ in samples(40, 400, rules.rises_within(30), in_time=True)]
    held = [(f.labels.take(f.rows), f.predictions[f.rows], f.fold_numbers[f.rows]) for f in runs]
    assert np.mean([auc(*each).value for each in held]) < 0.62


def test_r2_says_what_it_is_measured_against(tmp_path):
    random = np.random.default_rng(0)
    level, day = random.normal(size=201).cumsum(), np.arange(200)
    tables = {"y": level[1:]}, {"y": level[:-1] + day / 10 + 5 * random.normal(size=200)}
    walk, trend = (
        traps.report(tmp_path, {"day": day, "x": level[:-1]} | y, time="day", only="linear")
        for y in tables
    )
    assert walk["r2_against"] == "repeating the last value" and walk["r2"] < 0.1
    later = tables[1]["y"][[fold is not None for fold in trend["held_out"]["fold"]]]
    assert trend["r2"] == pytest.approx(1 - trend["estimate"]["error"] / later.var())


def test_an_ordinary_interval_covers_without_being_much_too_wide():
    runs = [*samples(150, 200, rules.logistic(2))]
    error, low, high, true = np.array([(*found.estimate, true) for _, found, true in runs]).T
    assert np.mean((low <= true) & (true <= high)) >= 0.93
    assert np.mean(high - low) < 1.5 * 2 * 1.96 * np.std(error - true)


def test_a_long_tail_is_covered_or_else_named():
    runs = [*samples(100, 100, rules.lognormal(1))]
    missed = [found for _, found, true in runs if not found.estimate.covers(true)]
    assert 0 < len(missed) <= 12 and all(any(heavy_tails(found)) for found in missed)
    assert sum(any(heavy_tails(found)) for _, found, _ in samples(40, 100, rules.line(0.5))) <= 2


def test_an_error_that_is_still_falling_lowers_the_interval():
    data, found, _ = next(samples(1, 1000, rules.line(0.5)))
    flat, steep = (refit_gain(data, (600, inner), (800, 1.0)) for inner in (0.99, 1.1))
    assert flat == 0 < steep
    ends = [cv_interval(data, found.row_errors, found.fold_numbers, g) for g in (flat, steep)]
    assert ends[1].low < 0.93 * ends[0].low and ends[1].high == ends[0].high


@pytest.mark.parametrize(("groups", "is_few"), [(6, True), (40, False)])
def test_few_groups_are_a_finding(groups, is_few):
    data, _ = Generator("", 120, rules.grouped_number, groups=groups).sample(0)
    assert ("few-groups" in [each.kind for each in sizes(data)]) == is_few
