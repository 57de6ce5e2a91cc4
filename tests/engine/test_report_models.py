"""The report's models are strong, and none of them learns anything from the rows that score it."""

import pickle
import warnings

import numpy as np
import pytest
from sklearn.datasets import make_friedman1
from sklearn.ensemble import HistGradientBoostingRegressor, RandomForestRegressor
from sklearn.linear_model import RidgeCV
from sklearn.model_selection import PredefinedSplit, cross_val_predict

import engine
from engine.data.coerce import as_dataset
from engine.evaluation import stacking, tested
from engine.evaluation.folds import split_rows
from engine.evaluation.nesting import ALL_ROWS, NestedSplits
from tests.engine import traps
from tests.engine.traps import estimated, labels

WORDS = ["the", "a", "very", "quite", "film", "plot", "cast", "was", "and", "it", "so", "ending"]


@pytest.fixture
def random():
    return np.random.default_rng(0)


def texts(random, keywords):
    return np.array([" ".join([*random.choice(WORDS, 6), word]) for word in keywords], object)


def mixed(random, n=200):
    """A column of every kind that is encoded, and a long-tailed target that depends on them all."""
    x, shop, good = random.normal(size=n).round(3), random.zipf(1.3, n) % 70, random.random(n) < 0.5
    hours = random.integers(5000, size=n)
    return {
        "x": np.where(random.random(n) < 0.1, np.nan, x),
        "shop": np.array([f"s{i}" for i in shop], object),
        "size": random.choice(["small", "large"], n).astype(object),
        "when": (np.datetime64("2023-01-01T00:00") + 60 * hours).astype(str).astype(object),
        "review": texts(random, np.where(good, "superb", "dull")),
        "y": np.exp(x / 2 + good + shop % 3 / 3 + random.normal(size=n) / 4).round(3),
    }


@pytest.mark.parametrize(
    "settings", [{}, {"folds": 7}, {"folds": 2}, {"time": "when", "metric": "mae"}], ids=str
)
def test_held_out_rows_leave_their_own_model_untouched(tmp_path, random, monkeypatch, settings):
    table, settings = mixed(random), settings | {"steps": 20, "trust": "shop,when"}
    tests = []  # of each model alone, of their blend, and of the choice among them
    monkeypatch.setattr(stacking, "Tested", lambda *a: tests.append(tested.Tested(*a)) or tests[-1])
    folds = estimated(tmp_path, table, **settings).outcome.tested.fold_numbers
    before = [each.predictions for each in tests]
    changed, kept = np.array_split(np.flatnonzero(folds == folds.max()), 2)
    table["x"][changed], table["y"][changed] = -1e4, -1e6 * table["y"][changed]
    table["shop"][changed], table["size"][changed] = "s69", "huge"  # a common level, and a new one
    table["review"][changed] = [f"superb superb words never seen {row}" for row in changed]
    assert (estimated(tmp_path, table, **settings).outcome.tested.fold_numbers == folds).all()
    after = [each.predictions for each in tests[len(before) :]]
    assert len(before) >= 8
    np.testing.assert_array_equal(np.array(after)[:, kept], np.array(before)[:, kept])


def test_a_threshold_is_chosen_without_the_rows_that_it_scores(tmp_path, random):
    table = traps.honest(random, 400, shift=3)
    before = estimated(tmp_path, table, cost=8, only="linear").outcome
    table["x1"] = np.where(before.tested.fold_numbers == 0, table["x1"] - 3, table["x1"])
    after = estimated(tmp_path, table, cost=8, only="linear").outcome
    assert after.alarms.fold_thresholds[0] == before.alarms.fold_thresholds[0]
    assert after.alarms.fold_thresholds[1:] != before.alarms.fold_thresholds[1:]


@pytest.mark.parametrize("thorough", [True, False])
@pytest.mark.parametrize("folds", [2, 3, 5, 12])
@pytest.mark.parametrize("roles", ["", "groups", "time", "groups time"])
def test_a_trial_serves_only_folds_that_train_on_all_its_rows(random, roles, folds, thorough):
    known = {"groups": random.integers(40, size=200), "time": random.permutation(200)}
    data = as_dataset(*random.normal(size=(2, 200)), **{r: known[r] for r in roles.split()})
    plan = NestedSplits(data, split_rows(data, folds))
    served = set()
    for trial in plan.shared_trials(thorough):
        for fold, rows in trial.tests.items():
            served.add(fold)
            assert not np.isin(rows, trial.train).any()
            assert fold == ALL_ROWS or np.isin([*rows, *trial.train], plan.train(fold)).all()
            assert data.time is None or data.time[trial.train].max() < data.time[rows].min()
            assert (
                data.groups is None
                or not np.isin(data.groups[rows], data.groups[trial.train]).any()
            )
    assert served == {ALL_ROWS, *range(len(plan.tests))}


def test_the_blend_beats_scikit_learns_untuned_models_on_the_same_folds(tmp_path):
    X, y = make_friedman1(400, noise=1, random_state=0)
    run = estimated(tmp_path, {f"x{j}": x for j, x in enumerate(X.T)} | {"y": y})
    folds = PredefinedSplit(run.outcome.tested.fold_numbers)
    rivals = HistGradientBoostingRegressor(), RandomForestRegressor(30, random_state=0), RidgeCV()
    with engine.limit_threads(1):
        best = min(np.mean((cross_val_predict(each, X, y, cv=folds) - y) ** 2) for each in rivals)
    assert run.outcome.estimate.error < 0.9 * best
    assert run.outcome.as_good is None


def test_a_simple_model_is_called_as_good_where_it_is_and_the_mean_where_nothing_helps(tmp_path):
    for seed in range(3):
        random = np.random.default_rng(seed)
        straight = estimated(tmp_path, traps.honest_numbers(random), only="linear,forest")
        assert straight.outcome.as_good == "linear"
    noise = [traps.numeric_noise(np.random.default_rng(seed), 100) for seed in range(6)]
    chosen = [
        estimated(tmp_path, table, only="linear,forest").outcome.recipe.name for table in noise
    ]
    assert chosen.count("baseline") >= 5


@pytest.mark.parametrize("part", ["hour", "weekday", "season"])
def test_a_date_gives_its_hour_weekday_and_season(tmp_path, random, part):
    when = np.datetime64("2015-01-01T00:00") + random.integers(8 * 525_600, size=400)
    days = when.astype("datetime64[D]")
    truth = {
        "hour": np.isin((when - days).astype(int) // 60, [7, 8, 17, 18]),
        "weekday": ~np.is_busday(days),
        "season": np.isin(days.astype("datetime64[M]").astype(int) % 12, [5, 6, 7]),
    }[part]
    table = {"when": when.astype(str), "y": truth + random.normal(size=400) / 10}
    run = estimated(tmp_path, table, only="linear")
    assert run.outcome.estimate.error < 0.15 * run.baseline_error


def test_the_dates_of_forward_folds_give_their_hours_unless_new_rows_lack_them(tmp_path, random):
    when = np.datetime64("2024-01-01T00:00") + 60 * np.arange(600)
    x, rush = random.normal(size=600), np.isin(np.arange(600) % 24, [8, 17])
    table = {"when": when.astype(str), "x": x, "y": 3 * rush + random.normal(size=600) / 4}
    later = traps.write(tmp_path / "later.csv", {"when": ["2025-06-02 08:00"], "x": [0]})
    undated = traps.write(tmp_path / "undated.csv", {"x": [0, 1]})
    dated, plain = (
        traps.report(tmp_path, table, time="when", only="forest", predict=path)
        for path in (later, undated)
    )
    assert dated["estimate"]["error"] < 0.3 * dated["baseline_error"] and not dated["findings"]
    assert dated["predictions"]["predicted"][0] > 2
    assert plain["inputs"] == ["x"]


def test_free_text_gives_words_and_random_text_gives_nothing(tmp_path, random):
    good = random.random(300) < 0.5
    table = {"review": texts(random, np.where(good, "superb", "dull")), "y": labels(good)}
    new = {"review": ["What a SUPERB evening", "dull, dull and long", ""], "id": [1, 2, 3]}
    path = traps.write(tmp_path / "new.csv", new)
    result = traps.report(tmp_path, table, only="linear", predict=path)
    assert result["estimate"]["error"] < 0.02
    assert result["predictions"]["predicted"][:2] == ["yes", "no"]
    shuffled = estimated(tmp_path, table | {"y": random.permutation(table["y"])}, only="linear")
    assert shuffled.outcome.estimate.error > 0.4


def test_being_missing_is_an_input(tmp_path, random):
    gap = random.random(300) < 0.3
    table = {"x": np.where(gap, np.nan, random.normal(size=300)), "y": gap + random.random(300)}
    run = estimated(tmp_path, table, only="linear")
    assert run.outcome.estimate.error < 0.35 * run.baseline_error


def test_a_long_category_is_used_beyond_its_commonest_levels(tmp_path, random):
    town = random.integers(300, size=3000)
    table = {
        "town": [f"t{i}" for i in town],
        "y": random.normal(size=300)[town] + random.random(3000),
    }
    run = estimated(tmp_path, table, only="linear", trust="town")
    assert run.outcome.estimate.error < 0.2 * run.baseline_error


def test_a_target_that_is_never_negative_gets_no_negative_prediction(tmp_path, random):
    x = traps.inputs(random, 200)
    y = np.maximum(x["x1"] + 0.5, 0)
    floored, free = (estimated(tmp_path, x | {"y": y + s}, only="linear") for s in (0, -1e-3))
    assert floored.outcome.tested.predictions.min() == 0
    assert free.outcome.tested.predictions.min() < -0.1


def test_a_long_tailed_target_is_modelled_in_logarithms_without_bias(tmp_path, random):
    x = traps.inputs(random, 1000)
    y = np.exp(0.7 * x["x1"] + 0.5 * x["x2"] + 0.4 * random.normal(size=1000))
    run = estimated(tmp_path, x | {"y": y}, only="linear,log-linear")
    errors = {entry.name: entry.nested.error for entry in run.entries}
    assert errors["log-linear"] < 0.75 * errors["linear"]
    assert run.outcome.tested.predictions.mean() == pytest.approx(y.mean(), rel=0.03)
    plain = estimated(tmp_path, traps.honest_numbers(random), only="linear,log-linear")
    assert "log-linear" not in [entry.name for entry in plain.entries]


def test_the_numbers_depend_on_neither_the_cores_nor_where_a_fit_runs(
    tmp_path, random, monkeypatch
):
    def elsewhere(function, tasks):
        sent = pickle.loads(pickle.dumps((function, tasks)))
        return pickle.loads(pickle.dumps([*map(sent[0], sent[1])]))

    table, filters = mixed(random, 120), list(warnings.filters)
    table["y"] = labels(table["y"] > 2)
    with engine.limit_threads(4):
        usual = traps.report(tmp_path, table, steps=20, folds=3)
    assert filters == warnings.filters[-len(filters) :]
    monkeypatch.setattr("engine.evaluation.fitting.parallel_map", elsewhere)
    with engine.limit_threads(1):
        assert traps.report(tmp_path, table, steps=20, folds=3) == usual
